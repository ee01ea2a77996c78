/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/report.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/try/allowed.h"
#include "cli/try/words.h"

#define OVERLOAD 1.5
#define NOTABLE_SHARE 0.05 /* of the jobs */

PRINTF_LIKE(2, 3) static void add(struct sentences *sentences, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_arguments(format, arguments);
	va_end(arguments);
	*APPEND(sentences->list, sentences->count) = printable(text);
	free(text);
}

static const struct figures *first_column(const struct trial *trial)
{
	return &trial->figures[trial->only == COLUMNS ? STOCK : trial->only];
}

static struct short_text value_text(const struct trial *trial, enum column column,
				    enum figure figure)
{
	return figure_text(figure, trial->figures[column].values[figure]);
}

static struct short_text stretch_text(const struct trial *trial)
{
	return duration_text((double)stretch_of(&trial->workload, trial->horizon));
}

bool has_row(const struct trial *trial, enum figure figure)
{
	for (enum column column = 0; column < COLUMNS; column++)
		if (has_column(trial, column) && !isnan(trial->figures[column].values[figure]))
			return true;
	return false;
}

static void describe_setting(struct report *report)
{
	const struct trial *trial = report->trial;
	const struct workload *workload = &trial->workload;
	struct capacity capacity = workload->capacity;

	add(&report->setting,
	    "Cluster: %s, under Slurm " BERTH_SLURM_VERSION ": %s, %s and %s, in %s.",
	    trial->site.name, counted(capacity.nodes, "node").text,
	    counted(capacity.cpus, "CPU").text, counted(capacity.gpus, "GPU").text,
	    report->partitions);
	add(&report->setting, "Jobs: %zu %s%s, over %s.", workload->jobs.count,
	    workload->log ? "from " : "made up to suit the nodes",
	    workload->log ? workload->log : "", duration_text((double)workload->seconds).text);
	if (!isnan(workload->load))
		add(&report->setting,
		    "Load: while jobs arrive, they ask for %.0f%% of what the nodes can do.",
		    100 * workload->load);
	if (trial->speed != 1)
		add(&report->setting, "Arrivals are made %g times as fast by --load.",
		    trial->speed);
	if (workload->unchecked)
		add(&report->setting,
		    "Time ran out while requests were checked, so the last %s are left out. --time "
		    "allows more.",
		    counted(workload->unchecked, "job").text);
	if (trial->slowest)
		add(&report->setting,
		    "Time ran out for %s, so every column covers only the first %s and its %s. "
		    "--time allows more.",
		    trial->slowest, duration_text((double)trial->horizon).text,
		    counted(first_column(trial)->jobs_arrived, "job").text);
}

static void note_gaps_in_log(struct sentences *notes, const struct workload *workload)
{
	size_t gpu_jobs = 0;

	if (workload->without_submit == workload->jobs.count)
		add(notes, "The log has no submit times, so they are made up.");
	else if (workload->without_submit)
		add(notes, "No submit time for %s, which arrive first.",
		    counted(workload->without_submit, "job").text);
	if (workload->carried_over)
		add(notes, "The replay begins with %s from before the log's period.",
		    counted(workload->carried_over, "job").text);
	if (workload->without_run)
		add(notes, "Run times are made up for %s.",
		    counted(workload->without_run, "job").text);
	if (workload->without_limit)
		add(notes, "Time limits are made up for %s.",
		    counted(workload->without_limit, "job").text);
	if (workload->without_partition)
		add(notes, "No partition for %s: each went to the first that could hold it.",
		    counted(workload->without_partition, "job").text);
	for (size_t i = 0; i < workload->jobs.count; i++)
		gpu_jobs += workload->jobs.list[i].request.size.gpus > 0;
	if (workload->capacity.gpus && !gpu_jobs)
		add(notes, "No job asks for a GPU. sacct shows GPUs only in ReqTRES, and only if "
			   "AccountingStorageTRES has gres/gpu.");
	if (workload->load > OVERLOAD)
		add(notes, "The jobs are far more than these nodes can run, so waits only grow. Do "
			   "the log and the configuration belong together?");
}

static void note_refusals(struct sentences *notes, const struct trial *trial)
{
	const struct tally *skipped = &trial->workload.skipped, *refused = &trial->refused_by_berth;

	for (size_t i = 0; i < refused->nreasons; i++)
		add(notes, "WARNING: Berth refuses %s that stock accepts: %s.",
		    counted(refused->reasons[i].jobs, "job").text, refused->reasons[i].text);
	if (trial->berth_error)
		add(notes, "Its log says: %s", trial->berth_error);
	for (size_t i = 0; i < skipped->nreasons; i++)
		add(notes, "Skipped %s: %s.", counted(skipped->reasons[i].jobs, "job").text,
		    skipped->reasons[i].text);
	for (enum column column = 0; column < COLUMNS; column++)
		if (jobs_lost(trial, column))
			add(notes, "WARNING: under %s, %s could never start.",
			    column_names[column].title,
			    counted(jobs_lost(trial, column), "job").text);
}

static void note_scheduling(struct sentences *notes, const struct trial *trial)
{
	bool was_deep = false;

	if (has_user_limits(trial->site.scheduler_parameters))
		add(notes, "Every column ran without your bf_max_job_user, bf_max_job_user_part or "
			   "bf_max_job_assoc, so your backfill may test fewer jobs than here. The "
			   "tuned settings leave them out.");
	for (enum column column = 0; column < COLUMNS; column++)
		was_deep |= trial->figures[column].longest_queue > DEEP_QUEUE_JOBS;
	if (was_deep)
		add(notes,
		    "While over %d jobs waited, the main scheduler ran only once a minute, "
		    "which leaves more to backfill than at your site.",
		    DEEP_QUEUE_JOBS);
}

static void add_notes(struct sentences *notes, const struct trial *trial)
{
	note_refusals(notes, trial);
	if (trial->workload.log)
		note_gaps_in_log(notes, &trial->workload);
	note_scheduling(notes, trial);
	for (size_t i = 0; i < trial->site.nnotes; i++)
		add(notes, "%s", trial->site.notes[i]);
	add(notes, "Not modelled: fair share and other priorities, QOS, per-user limits, "
		   "reservations, licences, outages.");
}

static void describe_tuning(struct sentences *tuning, const struct trial *trial)
{
	const struct backfill_cycle *cycle = &trial->stock_when_tuned.cycle;

	add(tuning, "Tuned means: %s", trial->tuning.changes);
	add(tuning, "These settings are Slurm's own, and stock can use them too.");
	if (cycle->depth)
		add(tuning,
		    "On the deepest queue, one backfill cycle with them took stock %s, for %s.",
		    duration_text(cycle->seconds).text, counted(cycle->depth, "job").text);
	else if (trial->stock_when_tuned.jobs)
		add(tuning,
		    "Given the deepest queue, of %s, stock had not ended one backfill cycle with them "
		    "after %s.",
		    counted(trial->stock_when_tuned.jobs, "job").text,
		    duration_text(trial->stock_when_tuned.seconds_allowed).text);
	if (trial->only == COLUMNS)
		add(tuning, tuning_helped(trial)
				    ? "They helped here, so they are recommended."
				    : "No clear gain was shown here, so keep your own.");
}

/* Such as "the mean wait fell from 3.0 h to 2.0 h", or NULL if none differs. The caller frees. */
static char *list_changes(const struct trial *trial, enum column column, enum column base)
{
	static const char *const subjects[FIGURES] = {
		[CPU_USE] = "the share of CPUs in use",
		[GPU_USE] = "the share of GPUs in use",
		[STRANDED_GPU_HOURS] = "the GPU-hours stranded",
		[MEAN_WAIT] = "the mean wait",
		[P95_WAIT] = "the 95th percentile of waits",
		[LARGE_MEAN_WAIT] = "the mean wait of the largest jobs",
		[LARGE_P95_WAIT] = "the 95th percentile of the largest jobs' waits",
		[JOBS_PREEMPTED] = "the number of jobs preempted",
	};
	char *changes = NULL;

	for (enum figure figure = 0; figure < FIGURES; figure++) {
		enum verdict verdict = compare(trial, figure, column, base);
		char *change;

		if (!subjects[figure] || verdict == WITHIN_NOISE)
			continue;
		change = format_text("%s %s from %s to %s", subjects[figure],
				     verdict == figure_kinds[figure].better ? "rose" : "fell",
				     value_text(trial, base, figure).text,
				     value_text(trial, column, figure).text);
		append_item(&changes, "; ", change);
		free(change);
	}
	return changes;
}

static void sum_up_gains(struct sentences *summary, const struct trial *trial)
{
	char *untuned = list_changes(trial, BERTH, STOCK);
	char *tuned = list_changes(trial, TUNED, BERTH);

	if (untuned)
		add(summary, "With our present settings, %s.", untuned);
	else
		add(summary,
		    "With our present settings, use and waits were the same, within the noise.");
	if (tuning_helped(trial))
		add(summary,
		    "With some of Slurm's own settings changed, which stock can use too, %s.",
		    tuned);
	else if (tuned)
		add(summary, "Tuning Slurm's own settings as well is not advised: %s.", tuned);
	else
		add(summary, "Tuning Slurm's own settings as well brought no clear gain.");
	free(untuned);
	free(tuned);
}

/* These sentences are sent on alone, so they must say how the jobs differed from the real ones. */
static void qualify_jobs(struct sentences *summary, const struct trial *trial)
{
	const struct workload *workload = &trial->workload;
	size_t all = workload->jobs.count + workload->skipped.jobs + trial->refused_by_berth.jobs;

	if (workload->log && (double)MAX(workload->without_submit, workload->without_run) >
				     NOTABLE_SHARE * (double)workload->jobs.count)
		add(summary,
		    "The log lacked times, which were made up, so use and waits are not ours.");
	if (workload->log && (double)workload->skipped.jobs > NOTABLE_SHARE * (double)all)
		add(summary, "Of its %zu jobs, %zu were left out.", all, workload->skipped.jobs);
	if (trial->speed != 1)
		add(summary, "Jobs were made to arrive %g times as fast.", trial->speed);
	if (workload->load > OVERLOAD)
		add(summary, "They were far more than the nodes can run, so waits only grew.");
}

static void sum_up(struct sentences *summary, const struct trial *trial)
{
	add(summary,
	    "We replayed %s of %s jobs in a private copy of the scheduler, with and without Berth.",
	    stretch_text(trial).text, trial->workload.log ? "our own" : "made-up");
	qualify_jobs(summary, trial);
	if (trial->refused_by_berth.jobs)
		add(summary,
		    "Berth refused %s that stock accepts, which must be settled before a switch.",
		    counted(trial->refused_by_berth.jobs, "job").text);
	if (compare(trial, CONTROLLER_SECONDS, BERTH, STOCK) == WITHIN_NOISE)
		add(summary,
		    "The scheduler needed about as much processor time with Berth as without.");
	else
		add(summary, "With Berth the scheduler needed %s of processor time instead of %s.",
		    value_text(trial, BERTH, CONTROLLER_SECONDS).text,
		    value_text(trial, STOCK, CONTROLLER_SECONDS).text);
	if (is_too_short(trial))
		add(summary, "That stretch is too short to say anything about use or waits.");
	else if (has_uneven_losses(trial))
		add(summary,
		    "Some jobs could never start in one of the runs, so use and waits cannot be compared.");
	else
		sum_up_gains(summary, trial);
}

void report_prepare(struct report *report, const struct trial *trial)
{
	*report = (struct report){ .trial = trial };
	for (size_t i = 0; i < trial->cluster.npartitions; i++)
		if (trial->cluster.partitions[i].has_jobs)
			append_item(&report->partitions, ",", trial->cluster.partitions[i].name);
	describe_setting(report);
	add_notes(&report->notes, trial);
	if (has_column(trial, TUNED))
		describe_tuning(&report->tuning, trial);
	if (trial->only == COLUMNS)
		sum_up(&report->summary, trial);
	steps_plan(&report->steps, trial);
}
