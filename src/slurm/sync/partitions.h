/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's partitions, in the terms of the rules and of the index. */
#ifndef BERTH_SLURM_PARTITIONS_H
#define BERTH_SLURM_PARTITIONS_H

#include "slurm/compat/release.h"

/* A partition for the rules to read, with a number that is its own. Accepts NULL. */
struct berth_partition_record partition_record(const part_record_t *partition);
/* How its jobs share cores, for the index. Accepts NULL. */
struct berth_partition partition_of(const part_record_t *partition);
/* Starts the numbering again. The index must then be emptied. */
void partitions_forget(void);

#endif
