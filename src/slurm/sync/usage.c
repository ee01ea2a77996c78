/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Publishes what is in use on each node, for sinfo and scontrol. */
#include "slurm/sync/usage.h"

#include "slurm/compat/node_usage.h"
#include "slurm/sync/state.h"

static int report_changes(void)
{
	if (!adapter.cluster || adapter.node_count != (uint32_t)node_record_count)
		return SLURM_SUCCESS;

	uint64_t *changed = berth_cluster_changed(adapter.cluster);

	if (!berth_bits_any(changed, adapter.node_count))
		return SLURM_NO_CHANGE_IN_DATA;

	size_t size = slurmctld_tres_cnt * sizeof(uint64_t);
	uint64_t *counts = xmalloc(size);
	uint64_t *previous_counts = xmalloc(size);
	char *text = NULL;

	BERTH_FOR_EACH_BIT(index, changed, adapter.node_count) {
		node_record_t *node = node_record_table_ptr[index];

		if (!node)
			continue;

		struct berth_usage usage = berth_cluster_usage(adapter.cluster, index);

		memset(counts, 0, size);
		counts[TRES_ARRAY_CPU] = (uint64_t)usage.cores * node->tpc;
		counts[TRES_ARRAY_MEM] = usage.memory;
		if (usage.jobs)
			GRES_CALL(set_node_tres_cnt)(node->gres_list, counts, false);
		/* Neighbours are often alike, and Slurm's formatting is slow. */
		if (memcmp(counts, previous_counts, size) != 0) {
			xfree(text);
			text = assoc_mgr_make_tres_str_from_array(counts, TRES_STR_CONVERT_UNITS,
								  false);
			memcpy(previous_counts, counts, size);
		}
		if (publish_usage(node, counts, text))
			berth_bits_clear(changed, index);
	}
	xfree(text);
	xfree(counts);
	xfree(previous_counts);
	return SLURM_SUCCESS;
}

int report_usage(void)
{
	lock_index();

	int code = report_changes();

	unlock_index();
	return code;
}
