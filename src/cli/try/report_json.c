/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <err.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli/try/report.h"

static json_t *split_json(const char *list, const char *separator)
{
	json_t *items = json_array();

	while (list && *list) {
		size_t length = strcspn(list, separator);

		json_array_append_new(items, json_stringn(list, length));
		list += length + (list[length] != '\0');
	}
	return items;
}

static json_t *tally_json(const struct tally *tally)
{
	json_t *reasons = json_object();

	for (size_t i = 0; i < tally->nreasons; i++)
		json_object_set_new(reasons, tally->reasons[i].text,
				    json_integer((json_int_t)tally->reasons[i].jobs));
	return reasons;
}

static json_t *cluster_json(const struct trial *trial)
{
	const struct site *site = &trial->site;
	json_t *notes = json_array();

	for (size_t i = 0; i < site->nnotes; i++)
		json_array_append_new(notes, json_string(site->notes[i]));
	return json_pack("{s:s, s:i, s:s, s:i, s:s, s:o, s:o}", "source", site->name, "nodes",
			 (int)trial->partition.cluster_nodes, "partition", trial->partition.name,
			 "partition_nodes", (int)trial->partition.nnodes, "select_type",
			 site->other_select_type ? site->other_select_type : "select/cons_tres",
			 "left_out", split_json(site->left_out, " "), "notes", notes);
}

static json_t *jobs_json(const struct trial *trial)
{
	json_int_t skipped =
		(json_int_t)trial->skipped.jobs + (json_int_t)trial->refused_by_berth.jobs;

	return json_pack("{s:s?, s:i, s:i, s:I, s:o, s:o, s:s?}", "source", trial->job_log, "taken",
			 (int)(trial->jobs.count - trial->filler.jobs), "filler",
			 (int)trial->filler.jobs, "skipped", skipped, "skipped_because",
			 tally_json(&trial->skipped), "refused_by_berth",
			 tally_json(&trial->refused_by_berth), "berth_error", trial->berth_error);
}

static json_t *outcome_json(const struct outcome *outcome)
{
	const struct figures *figures = &outcome->figures;
	json_t *backfill = NULL;

	if (figures->has_backfill)
		backfill = json_pack("{s:f, s:i, s:i}", "seconds", figures->backfill_seconds,
				     "depth", (int)figures->backfill_depth, "jobs_started",
				     (int)figures->backfilled_jobs);
	return json_pack("{s:s, s:i, s:f, s:o?}", "plugin", outcome->plugin, "jobs_started",
			 (int)figures->jobs_started, "start_seconds", figures->start_seconds,
			 "backfill", backfill);
}

static json_t *steps_json(const struct steps *steps)
{
	json_t *list = json_array();

	for (size_t i = 0; i < steps->count; i++)
		json_array_append_new(list, json_pack("{s:s, s:o}", "instruction",
						      steps->list[i].instruction, "lines",
						      split_json(steps->list[i].lines, "\n")));
	return list;
}

void report_as_json(const struct trial *trial, const struct steps *steps)
{
	json_t *report =
		json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "slurm", BERTH_SLURM_VERSION, "cluster",
			  cluster_json(trial), "jobs", jobs_json(trial), "stock",
			  outcome_json(&trial->outcomes[STOCK]), "berth",
			  outcome_json(&trial->outcomes[BERTH]), "steps", steps_json(steps));

	if (!report)
		errx(EXIT_FAILURE, "cannot write JSON: a file's or partition's name is not UTF-8");
	json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
	putchar('\n');
	json_decref(report);
}
