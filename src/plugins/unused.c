/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Entry points that Slurm insists on, and Berth has little use for. It keeps no data
 * of its own in jobs or in files, and only the torus plugin takes notice of steps.
 */
#include "entry_points.h"
#include "slurm/sync/hooks.h"

#if HAVE_PLUGIN_DATA

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

int select_p_state_save(char *folder)
{
	return SLURM_SUCCESS;
}

int select_p_state_restore(char *folder)
{
	return SLURM_SUCCESS;
}

int select_p_job_init(list_t *jobs)
{
	return SLURM_SUCCESS;
}

bitstr_t *select_p_step_pick_nodes(job_record_t *job, select_jobinfo_t *info, uint32_t count,
				   bitstr_t **nodes)
{
	return NULL;
}

int select_p_step_start(step_record_t *step)
{
	if (plugin_hooks->step_start)
		plugin_hooks->step_start(step);
	return SLURM_SUCCESS;
}

int select_p_step_finish(step_record_t *step, bool killing)
{
	return SLURM_SUCCESS;
}

select_jobinfo_t *select_p_select_jobinfo_alloc(void)
{
	return NULL;
}

int select_p_select_jobinfo_free(select_jobinfo_t *info)
{
	return SLURM_SUCCESS;
}

int select_p_select_jobinfo_set(select_jobinfo_t *info, enum select_jobdata_type what, void *value)
{
	return SLURM_SUCCESS;
}

int select_p_select_jobinfo_get(select_jobinfo_t *info, enum select_jobdata_type what, void *result)
{
	return SLURM_ERROR;
}

select_jobinfo_t *select_p_select_jobinfo_copy(select_jobinfo_t *info)
{
	return NULL;
}

int select_p_select_jobinfo_pack(select_jobinfo_t *info, buf_t *buffer, uint16_t protocol)
{
	return SLURM_SUCCESS;
}

int select_p_select_jobinfo_unpack(select_jobinfo_t **info, buf_t *buffer, uint16_t protocol)
{
	*info = NULL;
	return SLURM_SUCCESS;
}

#if HAVE_NOTICES
char *select_p_select_jobinfo_sprint(select_jobinfo_t *info, char *text, size_t size, int mode)
{
	if (!text || !size)
		return NULL;
	*text = '\0';
	return text;
}

char *select_p_select_jobinfo_xstrdup(select_jobinfo_t *info, int mode)
{
	return NULL;
}
#endif

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)

#endif
