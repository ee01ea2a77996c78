/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "config.h"

#include "slurm/alps/standing.h"

#include "src/common/slurm_protocol_defs.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"

#include "apbasil/comment.h"
#include "slurm/alps/note.h"
#include "slurm/compat/terms.h"

/* The id of an array's last task stands for all of its tasks. */
static const slurm_job_info_t *find_active(const job_info_msg_t *jobs, uint32_t job_id)
{
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		if (job->job_id == job_id && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
			return job;
	}
	return NULL;
}

bool ask_standing(uint32_t job_id, struct standing *standing)
{
	job_info_msg_t *jobs = NULL;

	*standing = (struct standing){ 0 };
	if (load_one_job(&jobs, job_id, SHOW_ALL))
		return false;

	const slurm_job_info_t *job = find_active(jobs, job_id);

	if (job)
		*standing = (struct standing){
			.reservation = comment_reservation(job->system_comment),
			.needs_none = !comment_is_labelled(job->system_comment),
			.has_note = comment_note(job->admin_comment),
		};
	slurm_free_job_info_msg(jobs);
	return true;
}

/* No request can set SystemComment. */
static bool set_note(const slurm_job_info_t *job, const char *cause)
{
	job_array_resp_msg_t *errors = NULL;
	job_desc_msg_t change;

	slurm_init_job_desc_msg(&change);
	change.job_id_str =
		job->array_task_id == NO_VAL
			? xstrdup_printf("%u", job->job_id)
			: xstrdup_printf("%u_%u", job->array_job_id, job->array_task_id);
	change.admin_comment = with_note(job->admin_comment, cause);

	bool changed = !slurm_update_job2(&change, &errors);

	if (errors)
		slurm_free_job_array_resp(errors);
	xfree(change.job_id_str);
	xfree(change.admin_comment);
	return changed;
}

bool note_job_wait(uint32_t job_id, uint32_t reservation, const char *cause)
{
	job_info_msg_t *jobs = NULL;

	if (load_one_job(&jobs, job_id, SHOW_ALL))
		return false;

	const slurm_job_info_t *job = find_active(jobs, job_id);
	bool noted = !job || comment_reservation(job->system_comment) != reservation ||
		     !xstrcmp(comment_note(job->admin_comment), cause) || set_note(job, cause);

	slurm_free_job_info_msg(jobs);
	return noted;
}
