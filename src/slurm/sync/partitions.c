/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives each partition a number, and says how it shares cores. */
#include "slurm/sync/partitions.h"

#include "slurm/sync/buffer.h"
#include "slurm/sync/state.h"

static uint16_t number_of(const part_record_t *partition)
{
	if (adapter.partitions.last >= adapter.partitions.count ||
	    adapter.partitions.records.at[adapter.partitions.last] != partition) {
		adapter.partitions.last = 0;
		while (adapter.partitions.last < adapter.partitions.count &&
		       adapter.partitions.records.at[adapter.partitions.last] != partition)
			adapter.partitions.last++;
	}
	if (adapter.partitions.last == adapter.partitions.count) {
		buffer_reserve(&adapter.partitions.records, ++adapter.partitions.count);
		adapter.partitions.records.at[adapter.partitions.last] = partition;
	}
	return (uint16_t)(adapter.partitions.last % UINT16_MAX + 1);
}

struct berth_partition_record partition_record(const part_record_t *partition)
{
	return partition ? PARTITION_RECORD(partition, number_of(partition))
			 : BERTH_UNKNOWN_PARTITION(number_of(partition));
}

struct berth_partition partition_of(const part_record_t *partition)
{
	struct berth_partition_record record = partition_record(partition);

	return berth_rules_partition(&adapter.settings.conf, &record);
}

void partitions_forget(void)
{
	buffer_free(&adapter.partitions.records);
	adapter.partitions.count = 0;
}
