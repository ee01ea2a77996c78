/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs ALPS's two programs, for the plugins and the command. These calls wait,
 * which is why they are no part of libberth. Any thread may make them.
 */
#ifndef BERTH_APBASIL_H
#define BERTH_APBASIL_H

#include "apbasil/link.h"

/* Always fills *reply, which the caller clears. */
void run_apbasil(const struct alps_link *link, const struct berth_basil_request *request,
		 struct berth_basil_reply *reply);

/* False, with the cause in trouble[BERTH_BASIL_MESSAGE_SIZE], unless apkill succeeds. */
bool run_apkill(const struct alps_link *link, int signal, uint64_t apid, char *trouble);

#endif
