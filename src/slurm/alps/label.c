/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's reservation id where Slurm saves it and users cannot write: in
 * its supplementary environment, and on the first line of its SystemComment.
 */
#include "alps.h"
#include "label.h"

#define VARIABLE "BASIL_RESERVATION_ID="

static char **find_variable(const job_record_t *job)
{
	for (uint32_t i = 0; job->details && i < job->details->env_cnt; i++)
		if (!xstrncmp(job->details->env_sup[i], VARIABLE, strlen(VARIABLE)))
			return &job->details->env_sup[i];
	return NULL;
}

uint32_t labelled_reservation(const job_record_t *job)
{
	char **variable = find_variable(job);

	return variable ? strtoul(*variable + strlen(VARIABLE), NULL, 10) : 0;
}

void label_environment(job_record_t *job, uint32_t reservation)
{
	__typeof__(job->details) details = job->details;
	char **variable = find_variable(job);

	if (variable) {
		char **last = &details->env_sup[--details->env_cnt];

		xfree(*variable);
		*variable = *last;
		*last = NULL;
	}
	if (!reservation)
		return;
	xrecalloc(details->env_sup, details->env_cnt + 2, sizeof(char *));
	details->env_sup[details->env_cnt++] = xstrdup_printf(VARIABLE "%u", reservation);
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
