/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Switches reservations out and in, and has jobs wait for those of others. */
#ifndef BERTH_BASIL_MIRROR_SWITCH_H
#define BERTH_BASIL_MIRROR_SWITCH_H

#include "basil/mirror.h"

/* Sets the task's method to SWITCH or STATUS, if the entry's reservation needs one. */
bool mirror_choose_switch(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			  int64_t now, struct berth_mirror_task *task);

/* Takes the reply to such a task. */
void mirror_finish_switch(struct berth_mirror *mirror, const struct berth_mirror_task *task,
			  const struct berth_basil_reply *reply, int64_t now);

/* True if another job is still in on the entry's nodes. In the end, one yet to start gives up. */
bool mirror_awaits_nodes(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			 int64_t now);

/* Ends a SWITCH that ALPS refused, if a new inventory shows that there was nothing to do. */
void mirror_decide_switch(struct berth_mirror *mirror, struct berth_mirror_entry *entry);

#endif
