/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job's block in its environment, which Slurm saves, and shows it in its comment. */
#include "slurm/torus/label.h"

#include "slurm/sync/job_env.h"

#define VARIABLE "BERTH_BLOCK"
#define COMMENT "Block="

static void add_fact(job_record_t *job, const char *suffix, const char *value)
{
	add_variable(job, xstrdup_printf(VARIABLE "%s=%s", suffix, value));
}

void unlabel_job(job_record_t *job)
{
	drop_variables(job, VARIABLE);
	if (!xstrncmp(job->system_comment, COMMENT, strlen(COMMENT)))
		xfree(job->system_comment);
}

void label_job(const struct berth_site *site, job_record_t *job,
	       const struct berth_placement *placement)
{
	struct berth_block_facts facts = berth_block_facts(site, &placement->block);
	struct berth_cnode_box box = berth_placement_box(placement);
	char *name = berth_placement_name(site, placement);
	char cnodes[BERTH_CNODE_BOX_TEXT];

	unlabel_job(job);
	if (!name)
		return;

	char *earlier = job->system_comment;

	add_fact(job, "", name);
	add_fact(job, "_START", facts.start);
	add_fact(job, "_GEOMETRY", facts.geometry);
	add_fact(job, "_CONN", facts.conn);
	if (site->midplane) {
		berth_cnode_box_format(cnodes, &box);
		add_fact(job, "_CNODES", cnodes);
	}
	job->system_comment = xstrdup_printf(COMMENT "%s Geometry=%s Start=%s Connection=%s%s%s",
					     name, facts.geometry, facts.start, facts.conn,
					     earlier ? " " : "", earlier ? earlier : "");
	xfree(earlier);
	free(name);
}

bool read_label(const struct berth_site *site, const job_record_t *job,
		struct berth_placement *placement)
{
	const char *name = find_variable(job, VARIABLE "=");

	return name && !berth_placement_parse(site, name, placement);
}
