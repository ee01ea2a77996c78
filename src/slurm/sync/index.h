/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the index from Slurm's configuration, nodes and jobs. */
#ifndef BERTH_SLURM_INDEX_H
#define BERTH_SLURM_INDEX_H

#include "slurm/sync/fingerprints.h"

/* Reads the settings, and makes an index with no jobs. Slurm's GRES are then all free. */
void index_reset(void);
/* Likewise, but makes none, and has jobs passed over until index_reload(). */
void index_await_reload(void);
/* Makes the index, and Slurm's count of the GRES in use, anew from Slurm's nodes and jobs. */
void index_reload(void);
/* Rebuilds the index, with the jobs that it holds, if any node has changed. True if it did. */
bool index_check_nodes(time_t now, enum freshness freshness);
/* Likewise, but looks at just the nodes of an allocation, which a rebuild invalidates. */
bool index_check_chosen(const struct berth_allocation *allocation);
/* Frees all that `adapter` holds. */
void index_free(void);

#endif
