/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's reservation id where Slurm saves it and users cannot write: in
 * its supplementary environment, and on the first line of its SystemComment.
 */
#include "slurm/alps/label.h"

#include "apbasil/comment.h"
#include "slurm/sync/job_env.h"

#define VARIABLE RESERVATION_VARIABLE "="

uint32_t labelled_reservation(const job_record_t *job)
{
	const char *id = find_variable(job, VARIABLE);

	return id ? strtoul(id, NULL, 10) : 0;
}

void label_environment(job_record_t *job, uint32_t reservation)
{
	if (!job->details)
		return;
	drop_variables(job, VARIABLE);
	if (reservation)
		add_variable(job, xstrdup_printf(VARIABLE "%u", reservation));
}

void label_comment(job_record_t *job, uint32_t reservation, const char *why)
{
	const char *others = job->system_comment ? job->system_comment : "";
	char *comment = reservation ? xstrdup_printf(RESERVATION_LABEL "%u", reservation)
				    : xstrdup(RESERVATION_LABEL "none");

	if (comment_is_labelled(others)) {
		others += strcspn(others, "\n");
		others += *others == '\n';
	}
	if (why)
		xstrfmtcat(comment, " (%s)", why);
	if (*others)
		xstrfmtcat(comment, "\n%s", others);
	xfree(job->system_comment);
	job->system_comment = comment;
	last_job_update = time(NULL);
}

static bool reason_is_wait(const job_record_t *job)
{
	return job->state_desc && !strncmp(job->state_desc, WAIT_LABEL, strlen(WAIT_LABEL));
}

void label_wait(job_record_t *job, const char *cause)
{
	int length;
	const char *old = comment_wait(job->system_comment, &length);

	if (reason_is_wait(job))
		xfree(job->state_desc);
	if (!cause) {
		if (old)
			label_comment(job, comment_reservation(job->system_comment), NULL);
		return;
	}

	char *why = xstrdup_printf(WAIT_LABEL "%s", cause);

	if (!old || strlen(cause) != (size_t)length || strncmp(old, cause, length) != 0)
		label_comment(job,
			      IS_JOB_PENDING(job) ? 0 : comment_reservation(job->system_comment),
			      why);
	/* Slurm's schedulers keep rewriting the reason of a pending job. */
	if (!IS_JOB_PENDING(job) && !job->state_desc)
		job->state_desc = xstrdup(why);
	xfree(why);
}

bool label_note(job_record_t *job)
{
	int length;
	const char *cause = comment_note(job->admin_comment);
	const char *reason = cause ? cause - strlen(WAIT_LABEL) : NULL;
	bool is_taken = comment_wait(job->system_comment, &length) ||
			(job->state_desc && !reason_is_wait(job));

	if (!is_taken && xstrcmp(job->state_desc, reason)) {
		xfree(job->state_desc);
		job->state_desc = xstrdup(reason);
		last_job_update = time(NULL);
	}
	return cause;
}
