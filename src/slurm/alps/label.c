/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's reservation id where Slurm saves it and users cannot write: in
 * its supplementary environment, and on the first line of its SystemComment.
 */
#include "slurm/alps/label.h"

#include "slurm/alps/comment.h"
#include "slurm/sync/job_env.h"

#define VARIABLE "BASIL_RESERVATION_ID="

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

	if (!strncmp(others, RESERVATION_LABEL, strlen(RESERVATION_LABEL))) {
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
