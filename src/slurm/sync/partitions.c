/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives each partition a number, and says how it shares cores. */
#include "slurm/sync/adapter.h"

static struct {
	const part_record_t **records;
	uint32_t count, last;
} known;

static uint16_t number_of(const part_record_t *partition)
{
	if (known.last >= known.count || known.records[known.last] != partition) {
		known.last = 0;
		while (known.last < known.count && known.records[known.last] != partition)
			known.last++;
	}
	if (known.last == known.count) {
		known.records = room_for(known.records, ++known.count, sizeof(part_record_t *));
		known.records[known.last] = partition;
	}
	return (uint16_t)(known.last % UINT16_MAX + 1);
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
	xfree(known.records);
	known.count = 0;
}
