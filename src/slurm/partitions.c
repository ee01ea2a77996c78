/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives each partition a number, and says how it shares cores. */
#include "adapter.h"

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

struct berth_partition partition_of(const part_record_t *partition)
{
	struct berth_partition result = { .id = number_of(partition), .depth = 1 };

	if (!partition)
		return result;
	result.tier = partition->priority_tier;
	result.depth = MAX(partition->max_share & ~SHARED_FORCE, 1);
	if (adapter.settings.preempt_by_partition)
		result.flags =
			BERTH_TIERS_APPLY | (adapter.settings.gang ? BERTH_SUSPENDS_LOWER : 0) |
			(partition->preempt_mode == PREEMPT_MODE_OFF ? BERTH_NEVER_YIELDS : 0);
	return result;
}

void partitions_forget(void)
{
	xfree(known.records);
	known.count = 0;
}
