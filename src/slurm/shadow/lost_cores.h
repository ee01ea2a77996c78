/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stock frees the cores that a job has shed only at its next test. If a job of that partition gives
 * up its own before that, stock forgets them, and they stay in use in its books.
 */
#ifndef BERTH_SLURM_SHADOW_LOST_CORES_H
#define BERTH_SLURM_SHADOW_LOST_CORES_H

#include "slurm/compat/release.h"

/* A job is giving up this node. */
void lost_cores_note_shed(const job_record_t *job, const node_record_t *node);
/* A job has ended, or has been suspended. */
void lost_cores_note_release(const job_record_t *job);
/* Stock has tested a job. */
void lost_cores_note_test(void);
/* Stock has made its books anew. */
void lost_cores_forget(void);
/* Whether stock may have lost cores on any of these nodes. */
bool has_lost_cores(bitstr_t *nodes);

#endif
