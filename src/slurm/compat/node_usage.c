/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stores a node's usage where this release looks for it. */
#include "slurm/compat/node_usage.h"

#if SLURM_SINCE(26, 5)
#define NODE_USAGE(node) node_select_stats_array[(node)->index]
#else
#define NODE_USAGE(node) (node)
#endif

bool publish_usage(node_record_t *node, uint64_t *counts, const char *text)
{
#if HAVE_PLUGIN_DATA
	struct select_nodeinfo *info = NULL;

	if (node->select_nodeinfo)
		select_g_select_nodeinfo_get(node->select_nodeinfo, SELECT_NODEDATA_PTR, 0, &info);
	if (!info)
		return false;
	info->cpus = counts[TRES_ARRAY_CPU];
	info->memory = counts[TRES_ARRAY_MEM];
	info->weighted_tres = assoc_mgr_tres_weighted(counts, node->config_ptr->tres_weights,
						      slurm_conf.priority_flags, false);
	xfree(info->tres);
	info->tres = xstrdup(text);
#else
	NODE_USAGE(node)->alloc_cpus = counts[TRES_ARRAY_CPU];
	NODE_USAGE(node)->alloc_memory = counts[TRES_ARRAY_MEM];
	xfree(NODE_USAGE(node)->alloc_tres_fmt_str);
	NODE_USAGE(node)->alloc_tres_fmt_str = xstrdup(text);
#endif
	return true;
}
