/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job's block in its environment, which Slurm saves, and shows it in its comment. */
#include "slurm/torus/label.h"

#include "slurm/sync/job_env.h"
#include "torus/alloc/comment.h"

#define VARIABLE "BERTH_BLOCK"

static void add_fact(job_record_t *job, const char *suffix, const char *value)
{
	add_variable(job, xstrdup_printf(VARIABLE "%s=%s", suffix, value));
}

/* Makes "KEY=value" the comment's last word, or with NULL leaves the comment without that key. */
static void set_word(job_record_t *job, const char *key, const char *value)
{
	const char *comment = job->system_comment ? job->system_comment : "";
	const char *old = berth_comment_value(comment, key);
	size_t length = old ? strcspn(old, " ") : 0;

	if (old ? value && strlen(value) == length && !strncmp(old, value, length) : !value)
		return;

	int before = old ? (int)(old - strlen(key) - comment) : (int)strlen(comment);
	const char *after = old ? old + length : "";
	char *changed = xstrdup_printf("%.*s%s", old && before ? before - 1 : before, comment,
				       after + (!before && *after));

	if (value)
		xstrfmtcat(changed, "%s%s%s", *changed ? " " : "", key, value);
	if (!*changed)
		xfree(changed);
	xfree(job->system_comment);
	job->system_comment = changed;
	last_job_update = time(NULL);
}

void label_failures(const struct berth_block_table *table, job_record_t *job)
{
	const struct berth_placement *place = berth_block_table_placement_of(table, job);
	char *failed = place ? berth_failures_format(table, place) : NULL;

	if (failed)
		set_word(job, BERTH_COMMENT_FAILED, *failed ? failed : NULL);
	free(failed);
}

void label_plan(const struct berth_site *site, job_record_t *job, const struct berth_block *block)
{
	char *name =
		block ? berth_placement_name(site, &(struct berth_placement){ .block = *block })
		      : NULL;

	set_word(job, BERTH_COMMENT_PLANNED, name);
	free(name);
}

void unlabel_job(job_record_t *job)
{
	drop_variables(job, VARIABLE);
	if (!xstrncmp(job->system_comment, BERTH_COMMENT_BLOCK, strlen(BERTH_COMMENT_BLOCK)))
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
	label_plan(site, job, NULL);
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
	job->system_comment =
		xstrdup_printf(BERTH_COMMENT_BLOCK "%s Geometry=%s Start=%s Connection=%s%s%s",
			       name, facts.geometry, facts.start, facts.conn, earlier ? " " : "",
			       earlier ? earlier : "");
	xfree(earlier);
	free(name);
}

bool read_label(const struct berth_site *site, const job_record_t *job,
		struct berth_placement *placement)
{
	const char *name = find_variable(job, VARIABLE "=");

	return name && !berth_placement_parse(site, name, placement);
}
