/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json_text.h"
#include "cli/try/report.h"
#include "cli/try/words.h"

static json_t *number_json(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *split_json(const char *list, const char *separator)
{
	char *copy = list ? format_text("%s", list) : NULL, *rest = copy;
	json_t *items = json_array();

	for (const char *item; (item = strsep(&rest, separator));)
		json_array_append_new(items, json_text(item));
	free(copy);
	return items;
}

static json_t *sentences_json(const struct sentences *sentences)
{
	json_t *items = json_array();

	for (size_t i = 0; i < sentences->count; i++)
		json_array_append_new(items, json_text(sentences->list[i]));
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

static json_t *cluster_json(const struct report *report)
{
	const struct trial *trial = report->trial;
	const struct site *site = &trial->site;
	struct capacity capacity = trial->workload.capacity;

	return json_pack(
		"{s:o, s:i, s:o, s:I, s:I, s:I, s:o, s:o, s:o}", "source", json_text(site->name),
		"nodes", (int)trial->cluster.nnodes, "partitions",
		split_json(report->partitions, ","), "partition_nodes", (json_int_t)capacity.nodes,
		"cpus", (json_int_t)capacity.cpus, "gpus", (json_int_t)capacity.gpus, "select_type",
		json_text(site->other_select_type ? site->other_select_type : "select/cons_tres"),
		"left_out", split_json(site->left_out, " "), "notes",
		sentences_json(&report->notes));
}

static json_t *jobs_json(const struct trial *trial)
{
	const struct workload *workload = &trial->workload;

	return json_pack("{s:o, s:i, s:i, s:o, s:o, s:o, s:b, s:o}", "source",
			 json_text(workload->log), "taken", (int)workload->jobs.count, "skipped",
			 (int)(workload->skipped.jobs + trial->refused_by_berth.jobs),
			 "skipped_because", tally_json(&workload->skipped), "refused_by_berth",
			 tally_json(&trial->refused_by_berth), "berth_error",
			 json_text(trial->berth_error), "made_up_times",
			 workload->without_submit || workload->without_run, "load",
			 number_json(workload->load));
}

static json_t *stretch_json(const struct trial *trial)
{
	return json_pack("{s:I, s:b, s:s?}", "seconds",
			 (json_int_t)stretch_of(&trial->workload, trial->horizon), "complete",
			 !trial->slowest && !trial->workload.unchecked, "slowest", trial->slowest);
}

static json_t *figures_json(const double values[FIGURES])
{
	json_t *json = json_object();

	for (enum figure figure = 0; figure < FIGURES; figure++)
		json_object_set_new(json, figure_kinds[figure].key,
				    figure_kinds[figure].unit == COUNT &&
						    figure != STRANDED_GPU_HOURS &&
						    values[figure] == floor(values[figure])
					    ? json_integer((json_int_t)values[figure])
					    : number_json(values[figure]));
	return json;
}

static json_t *column_json(const struct trial *trial, enum column column)
{
	json_t *json, *verdicts;

	if (!has_column(trial, column))
		return json_null();
	json = figures_json(trial->figures[column].values);
	json_object_set_new(json, "jobs_started",
			    json_integer((json_int_t)trial->figures[column].jobs_started));
	json_object_set_new(json, "plugin", json_text(trial->plugins[column]));
	if (column == STOCK)
		return json;
	verdicts = json_object();
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		enum verdict verdict = compare(trial, figure, column, STOCK);

		if (verdict != WITHIN_NOISE)
			json_object_set_new(verdicts, figure_kinds[figure].key,
					    json_string(verdict_text(verdict)));
	}
	json_object_set_new(json, "beside_stock", verdicts);
	return json;
}

static json_t *tuning_json(const struct trial *trial)
{
	const struct backfill_cycle *cycle = &trial->stock_when_tuned.cycle;

	return json_pack("{s:o, s:b, s:o?}", "settings", split_json(trial->tuning.changes, " "),
			 "recommended", tuning_helped(trial), "stock_backfill",
			 cycle->depth ? json_pack("{s:f, s:i}", "seconds", cycle->seconds, "depth",
						  (int)cycle->depth)
				      : NULL);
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

void report_as_json(const struct report *report)
{
	const struct trial *trial = report->trial;
	json_t *json = allocated(json_pack("{s:s, s:o, s:o, s:o}", "slurm", BERTH_SLURM_VERSION,
					   "cluster", cluster_json(report), "jobs",
					   jobs_json(trial), "stretch", stretch_json(trial)));

	for (enum column column = 0; column < COLUMNS; column++)
		json_object_set_new(json, column_names[column].key, column_json(trial, column));
	json_object_set_new(json, "noise", figures_json(trial->noise));
	json_object_set_new(json, "tuning", tuning_json(trial));
	json_object_set_new(json, "summary", sentences_json(&report->summary));
	json_object_set_new(json, "steps", steps_json(&report->steps));
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
	putchar('\n');
	json_decref(json);
}
