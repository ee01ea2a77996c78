/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entry points that carry a node's usage to Slurm's commands. Stock decodes
 * it on hosts that lack Berth, so the fields and their order are stock's.
 */
#include "entry_points.h"
#include "slurm/compat/node_usage.h"
#include "slurm/compat/arguments.h"

#if HAVE_PLUGIN_DATA

select_nodeinfo_t *select_p_select_nodeinfo_alloc(void)
{
	return xmalloc(sizeof(select_nodeinfo_t));
}

int select_p_select_nodeinfo_free(select_nodeinfo_t *info)
{
	if (info)
		xfree(info->tres);
	xfree(info);
	return SLURM_SUCCESS;
}

int select_p_select_nodeinfo_pack(select_nodeinfo_t *info, buf_t *buffer, uint16_t protocol)
{
	select_nodeinfo_t unused = { 0 };

	(void)protocol;
	info = info ? info : &unused;
	pack16(info->cpus, buffer);
	pack64(info->memory, buffer);
	packstr(info->tres, buffer);
	packdouble(info->weighted_tres, buffer);
	return SLURM_SUCCESS;
}

int select_p_select_nodeinfo_unpack(select_nodeinfo_t **result, buf_t *buffer, uint16_t protocol)
{
	select_nodeinfo_t *info = select_p_select_nodeinfo_alloc();
	uint32_t length;

	(void)protocol;
	if (unpack16(&info->cpus, buffer) || unpack64(&info->memory, buffer) ||
	    unpackstr_xmalloc(&info->tres, &length, buffer) ||
	    unpackdouble(&info->weighted_tres, buffer)) {
		select_p_select_nodeinfo_free(info);
		info = NULL;
	}
	*result = info;
	return info ? SLURM_SUCCESS : SLURM_ERROR;
}

int select_p_select_nodeinfo_get(select_nodeinfo_t *info, enum select_nodedata_type what,
				 enum node_states state, void *result)
{
	if (!info)
		return SLURM_ERROR;
	switch (what) {
	case SELECT_NODEDATA_SUBCNT:
		*(uint16_t *)result = state == NODE_STATE_ALLOCATED ? info->cpus : 0;
		return SLURM_SUCCESS;
	case SELECT_NODEDATA_MEM_ALLOC:
		*(uint64_t *)result = info->memory;
		return SLURM_SUCCESS;
	case SELECT_NODEDATA_TRES_ALLOC_FMT_STR:
		*(char **)result = xstrdup(info->tres);
		return SLURM_SUCCESS;
	case SELECT_NODEDATA_TRES_ALLOC_WEIGHTED:
		*(double *)result = info->weighted_tres;
		return SLURM_SUCCESS;
	case SELECT_NODEDATA_PTR:
		*(select_nodeinfo_t **)result = info;
		return SLURM_SUCCESS;
	default:
		return SLURM_ERROR;
	}
}

int select_p_get_info_from_plugin(enum select_plugindata_info what, job_record_t *job, void *result)
{
	(void)job;
	if (ASKS_SINGLE_JOB_TEST(what)) {
		*(uint32_t *)result = true;
		return SLURM_SUCCESS;
	}
	switch (what) {
	case SELECT_CR_PLUGIN:
		*(uint32_t *)result = SELECT_TYPE_CONS_TRES;
		return SLURM_SUCCESS;
	case SELECT_CONFIG_INFO:
		*(list_t **)result = NULL;
		return SLURM_SUCCESS;
	default:
		return SLURM_ERROR;
	}
}

#endif
