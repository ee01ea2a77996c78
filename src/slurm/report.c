/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Publishes what is in use on each node, for sinfo and scontrol. */
#include "adapter.h"

int report_usage(void)
{
	if (!adapter.cluster || adapter.node_count != (uint32_t)node_record_count)
		return SLURM_SUCCESS;

	uint64_t *changed = berth_cluster_changed(adapter.cluster);

	if (!berth_bits_any(changed, adapter.node_count))
		return SLURM_NO_CHANGE_IN_DATA;

	size_t size = slurmctld_tres_cnt * sizeof(uint64_t);
	uint64_t *counts = xmalloc(size);
	uint64_t *previous_counts = xmalloc(size);
	const char *previous = NULL;

	BERTH_FOR_EACH_BIT(index, changed, adapter.node_count) {
		const node_record_t *node = node_record_table_ptr[index];
		struct select_nodeinfo *info = NULL;

		if (node && node->select_nodeinfo)
			select_g_select_nodeinfo_get(node->select_nodeinfo, SELECT_NODEDATA_PTR, 0,
						     &info);
		if (!info)
			continue;

		struct berth_usage usage = berth_cluster_usage(adapter.cluster, index);

		berth_bits_clear(changed, index);
		memset(counts, 0, size);
		counts[TRES_ARRAY_CPU] = info->cpus = usage.cores * node->tpc;
		counts[TRES_ARRAY_MEM] = info->memory = usage.memory;
		if (usage.jobs)
			GRES_CALL(set_node_tres_cnt)(node->gres_list, counts, false);
		xfree(info->tres);
		/* Neighbours are often alike, and Slurm's formatting is slow. */
		if (!memcmp(counts, previous_counts, size))
			info->tres = xstrdup(previous);
		else
			info->tres = assoc_mgr_make_tres_str_from_array(
				counts, TRES_STR_CONVERT_UNITS, false);
		info->weighted_tres = assoc_mgr_tres_weighted(
			counts, node->config_ptr->tres_weights, slurm_conf.priority_flags, false);
		previous = info->tres;
		memcpy(previous_counts, counts, size);
	}
	xfree(counts);
	xfree(previous_counts);
	return SLURM_SUCCESS;
}
