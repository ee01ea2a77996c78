/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's supplementary environment, which Slurm saves and users cannot write. */
#ifndef BERTH_SLURM_JOB_ENV_H
#define BERTH_SLURM_JOB_ENV_H

#include "slurm/compat/release.h"

/* What follows `prefix` in the first variable that begins so, or NULL. */
static inline const char *find_variable(const job_record_t *job, const char *prefix)
{
	for (uint32_t i = 0; job->details && i < job->details->env_cnt; i++)
		if (!xstrncmp(job->details->env_sup[i], prefix, strlen(prefix)))
			return job->details->env_sup[i] + strlen(prefix);
	return NULL;
}

/* The job takes over the text, which must come from xmalloc. */
static inline void add_variable(job_record_t *job, char *assignment)
{
	xrecalloc(job->details->env_sup, job->details->env_cnt + 2, sizeof(char *));
	job->details->env_sup[job->details->env_cnt++] = assignment;
}

/* Removes every variable that begins with `prefix`. */
static inline void drop_variables(job_record_t *job, const char *prefix)
{
	char **variables = job->details->env_sup;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < job->details->env_cnt; i++) {
		char *variable = variables[i];

		variables[i] = NULL;
		if (xstrncmp(variable, prefix, strlen(prefix)))
			variables[kept++] = variable;
		else
			xfree(variable);
	}
	job->details->env_cnt = kept;
}

#endif
