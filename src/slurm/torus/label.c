/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job's block in its environment, which Slurm saves, and shows it in its comment. */
#include "torus.h"

#define VARIABLE "BERTH_BLOCK"
#define COMMENT "Block="

static void add_variable(job_record_t *job, const char *suffix, const char *value)
{
	xrecalloc(job->details->env_sup, job->details->env_cnt + 1, sizeof(char *));
	job->details->env_sup[job->details->env_cnt++] =
		xstrdup_printf(VARIABLE "%s=%s", suffix, value);
}

void unlabel_job(job_record_t *job)
{
	char **variables = job->details->env_sup;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < job->details->env_cnt; i++)
		if (xstrncmp(variables[i], VARIABLE, strlen(VARIABLE)))
			variables[kept++] = variables[i];
		else
			xfree(variables[i]);
	job->details->env_cnt = kept;
	if (!xstrncmp(job->system_comment, COMMENT, strlen(COMMENT)))
		xfree(job->system_comment);
}

void label_job(job_record_t *job, const struct berth_placement *placement)
{
	struct berth_block_facts facts = berth_block_facts(torus.site, &placement->block);
	struct berth_cnode_box box = berth_placement_box(placement);
	char *name = berth_placement_name(torus.site, placement);
	char cnodes[BERTH_CNODE_BOX_TEXT];

	unlabel_job(job);
	if (!name)
		return;

	char *earlier = job->system_comment;

	add_variable(job, "", name);
	add_variable(job, "_START", facts.start);
	add_variable(job, "_GEOMETRY", facts.geometry);
	add_variable(job, "_CONN", facts.conn);
	if (torus.site->midplane) {
		berth_cnode_box_format(cnodes, &box);
		add_variable(job, "_CNODES", cnodes);
	}
	job->system_comment = xstrdup_printf(COMMENT "%s Geometry=%s Start=%s Connection=%s%s%s",
					     name, facts.geometry, facts.start, facts.conn,
					     earlier ? " " : "", earlier ? earlier : "");
	xfree(earlier);
	free(name);
}

bool read_label(const job_record_t *job, struct berth_placement *placement)
{
	for (uint32_t i = 0; job->details && i < job->details->env_cnt; i++) {
		const char *variable = job->details->env_sup[i];

		if (!xstrncmp(variable, VARIABLE "=", strlen(VARIABLE "=")))
			return !berth_placement_parse(torus.site, variable + strlen(VARIABLE "="),
						      placement);
	}
	return false;
}
