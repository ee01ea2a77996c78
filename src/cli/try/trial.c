/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/trial.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/installation.h"
#include "cli/try/allowed.h"
#include "cli/try/blame.h"
#include "cli/try/lockstep.h"
#include "cli/try/made_up.h"
#include "cli/try/screen.h"
#include "cli/try/words.h"

/* Shares of the trial's time. */
#define SCREENING_SHARE 0.25
#define TUNED_STOCK_SHARE 0.15

#define SHORT_STRETCH_SECONDS (6L * 3600)
#define MIN_SCREENED_REQUESTS 300 /* however long they take */

const struct column_name column_names[COLUMNS] = {
	[STOCK] = { "stock", "stock" },
	[BERTH] = { "berth", "Berth" },
	[TUNED] = { "tuned", "Berth, tuned" },
};

bool has_column(const struct trial *trial, enum column column)
{
	return trial->only == COLUMNS || trial->only == column;
}

static struct setup sites_setup(const struct trial *trial)
{
	return (struct setup){ .sandbox = &trial->sandbox,
			       .site = &trial->site,
			       .nstatements = trial->site.conf.nstatements,
			       .topology_yaml = trial->site.topology_yaml };
}

/* Starts a controller with the column's plugin. `setup` comes from sites_setup(). */
static void add_run(struct lockstep *lockstep, const struct trial *trial, enum column column,
		    struct setup setup)
{
	struct run *run = &lockstep->runs[lockstep->count++];
	char *plugin_dir =
		format_text("%s/" PLUGIN_FOLDER ":%s", install_prefix(), trial->stock_plugin_dir);

	if (column != STOCK)
		setup.plugin_dir = plugin_dir;
	run->name = column_names[column].title;
	run->plugin = trial->plugins[column];
	controller_start(&run->controller, &setup);
	free(plugin_dir);
}

static void read_cluster(struct trial *trial)
{
	struct setup setup = sites_setup(trial);
	struct controller stock;
	char *errors;

	show_progress("reading the configuration");
	setup.plan.task = TASK_DESCRIBE;
	controller_start(&stock, &setup);
	errors = controller_wait(&stock);
	if (errors)
		blame_site(setup, errors);
	trial->plugins[STOCK] = stock.plugin;
	trial->stock_plugin_dir = allocated(
		strndup(stock.plugin, (size_t)(basename(stock.plugin) - stock.plugin) - 1));
	if (strcmp(stock.plugin, trial->plugins[BERTH]) == 0)
		errx(EXIT_FAILURE, "Berth's plugin and Slurm's own are the same file, %s",
		     stock.plugin);
	cluster_read(&trial->cluster, controller_open(&stock, CLUSTER_FILE));
	if (trial->cluster.npartitions == 0)
		fail_at((struct place){ .path = trial->site.name }, "no partition has any nodes");
	cluster_choose(&trial->cluster, trial->partitions);
}

static void check_any_job_left(const struct trial *trial)
{
	const struct workload *workload = &trial->workload;
	const struct tally *refused = &trial->refused_by_berth;

	if (workload->jobs.count > 0)
		return;
	if (refused->jobs)
		refuse(EXIT_FAILURE,
		       "Berth refuses all %zu jobs that stock accepts, so do not switch: %s",
		       refused->jobs,
		       trial->berth_error ? trial->berth_error : refused->reasons[0].text);
	fail_at((struct place){ .path = workload->log ? workload->log : trial->site.name },
		"none of the jobs can run: %s",
		workload->skipped.reasons[workload->skipped.nreasons - 1].text);
}

/* The first error in its log that has this text, or NULL. The caller frees it. */
static char *find_error(const struct controller *controller, const char *text)
{
	char *errors = controller_errors(controller), *rest = errors, *found = NULL;

	for (const char *line; !found && (line = strsep(&rest, "\n"));)
		if (strcasestr(line, text))
			found = format_text("%s", line);
	free(errors);
	return found;
}

static void screen_jobs(struct trial *trial)
{
	struct lockstep lockstep = { .deadline = seconds_now() + SCREENING_SHARE * trial->seconds,
				     .least = MIN_SCREENED_REQUESTS };
	struct setup setup = sites_setup(trial);
	struct screen screen;

	screen_open(&screen, &trial->workload.jobs);
	show_progress("checking %s", counted(screen.requests.count, "distinct request").text);
	setup.plan.task = TASK_SCREEN;
	setup.jobs = screen.requests;
	add_run(&lockstep, trial, STOCK, setup);
	add_run(&lockstep, trial, BERTH, setup);
	run_in_lockstep(&lockstep);
	screen_read(&screen, &lockstep.runs[STOCK].controller, false);
	screen_read(&screen, &lockstep.runs[BERTH].controller, true);
	screen_apply(&screen, &trial->workload, &trial->refused_by_berth);
	if (trial->refused_by_berth.jobs)
		trial->berth_error = find_error(&lockstep.runs[BERTH].controller, "berth:");
}

static void prepare_jobs(struct trial *trial)
{
	const struct setting *options = conf_find(&trial->site.conf, "SelectTypeParameters");
	struct workload *workload = &trial->workload;

	if (!workload->log)
		make_up_jobs(&workload->jobs, &trial->cluster);
	for (size_t i = 0; i < workload->jobs.count; i++)
		workload->jobs.list[i].request.size.exclusive |= trial->site.whole_nodes;
	workload_drop_lead_in(workload);
	workload_complete(workload, &trial->cluster);
	if (options && strcasestr(options->value, "ONE_TASK_PER_CORE"))
		workload_gather_threads(workload);
	check_any_job_left(trial);
	screen_jobs(trial);
	check_any_job_left(trial);
	workload_set_times(workload, &trial->cluster, trial->speed);
	tuning_plan(&trial->tuning, &trial->site, &workload->jobs);
}

/* Slurm logs a value that is out of range, and goes on with its default. */
static void check_wishes(const struct trial *trial)
{
	struct lockstep lockstep = { .deadline = INFINITY };
	struct setup setup = sites_setup(trial);

	setup.plan.task = TASK_REPLAY;
	setup.jobs = (struct jobs){ trial->workload.jobs.list, 1 };
	setup.tuning = &trial->tuning;
	add_run(&lockstep, trial, TUNED, setup);
	run_in_lockstep(&lockstep);
	for (size_t i = 0; i < trial->tuning.nwishes; i++) {
		const char *wish = trial->tuning.wishes[i];
		char *key = key_of(wish);
		char *error = find_error(&lockstep.runs[0].controller, key);

		if (error)
			refuse(EXIT_FAILURE, "slurmctld refuses --set %s: %s", wish, error);
		free(key);
	}
}

static void measure_noise(struct trial *trial, const struct run *jittered_runs)
{
	struct figures repeats[JITTERED_RUNS];
	const struct figures *all[JITTERED_RUNS + 1] = { [JITTERED_RUNS] = &trial->figures[BERTH] };

	for (unsigned short i = 0; i < JITTERED_RUNS; i++) {
		struct jobs jobs = jittered(&trial->workload.jobs, i);
		struct workload workload = trial->workload;

		workload.jobs = jobs;
		measure(&repeats[i], &jittered_runs[i].controller, &workload, trial->horizon);
		all[i] = &repeats[i];
		free(repeats[i].starts);
		free(jobs.list);
	}
	find_noise(trial->noise, all, COUNT_OF(all));
	for (enum figure figure = 0; figure < FIGURES; figure++)
		if ((is_too_short(trial) || has_uneven_losses(trial)) &&
		    figure_kinds[figure].unit != CPU_SECONDS)
			trial->noise[figure] = NAN;
}

static enum column costliest_column(const struct trial *trial)
{
	enum column found = trial->only == COLUMNS ? STOCK : trial->only;

	for (enum column column = 0; column < COLUMNS; column++)
		if (trial->figures[column].values[CONTROLLER_SECONDS] >
		    trial->figures[found].values[CONTROLLER_SECONDS])
			found = column;
	return found;
}

static void replay_columns(struct trial *trial, double deadline)
{
	const struct workload *workload = &trial->workload;
	struct lockstep lockstep = { .deadline = deadline,
				     .least = 1,
				     .length = workload->seconds };
	struct setup setup = sites_setup(trial);
	const struct run *slowest, *run = lockstep.runs;

	show_progress("replaying %s", counted(workload->jobs.count, "job").text);
	setup.plan = plan_for(&workload->jobs);
	setup.jobs = workload->jobs;
	for (enum column column = 0; column < COLUMNS; column++) {
		setup.tuning = column == TUNED ? &trial->tuning : NULL;
		if (has_column(trial, column))
			add_run(&lockstep, trial, column, setup);
	}
	setup.tuning = NULL;
	for (unsigned short i = 0; trial->only == COLUMNS && i < JITTERED_RUNS; i++) {
		setup.jobs = jittered(&workload->jobs, i);
		add_run(&lockstep, trial, BERTH, setup);
		free(setup.jobs.list);
	}

	slowest = run_in_lockstep(&lockstep);
	trial->horizon = slowest ? slowest->controller.reached : WHOLE_LOG;
	for (enum column column = 0; column < COLUMNS; column++)
		if (has_column(trial, column))
			measure(&trial->figures[column], &run++->controller, workload,
				trial->horizon);
	if (slowest)
		trial->slowest = column_names[costliest_column(trial)].title;
	if (trial->only == COLUMNS)
		measure_noise(trial, run);
	else
		find_noise(trial->noise, NULL, 0);
}

/* The jobs that ran or waited at that moment, all arriving at once, those that ran first. */
static struct jobs jobs_at(const struct jobs *jobs, const int64_t *starts, int64_t moment)
{
	struct jobs present = { 0 };

	for (size_t i = 0; i < jobs->count && jobs->list[i].submit <= moment; i++) {
		struct job job = jobs->list[i];
		int64_t ran = moment - starts[i];

		if (ran >= job.run_seconds)
			continue;
		job.submit = 0;
		if (ran <= 0) {
			job.order += jobs->count;
		} else {
			job.run_seconds -= (uint32_t)ran;
			if (job.request.size.minutes != NO_TIME_LIMIT)
				job.request.size.minutes -= (uint32_t)(ran / 60);
		}
		*APPEND(present.list, present.count) = job;
	}
	sort_jobs(&present);
	return present;
}

/* Times one cycle of stock's with the tuned settings, on the deepest queue that they met. */
static void try_tuned_stock(struct trial *trial)
{
	const struct figures *tuned = &trial->figures[TUNED];
	double seconds = TUNED_STOCK_SHARE * trial->seconds;
	struct lockstep lockstep = { .deadline = seconds_now() + seconds,
				     .least = -1,
				     .one_cycle = true };
	struct setup setup = sites_setup(trial);
	FILE *events;

	show_progress("timing a backfill cycle of stock's with the tuned settings");
	setup.plan.task = TASK_REPLAY;
	setup.tuning = &trial->tuning;
	setup.jobs = jobs_at(&trial->workload.jobs, tuned->starts, tuned->deepest_cycle_time);
	add_run(&lockstep, trial, STOCK, setup);
	if (run_in_lockstep(&lockstep) || lockstep.runs[0].controller.backfill_cycles)
		trial->stock_when_tuned.jobs = tuned->deepest_cycle;
	trial->stock_when_tuned.seconds_allowed = seconds;
	events = controller_open(&lockstep.runs[0].controller, EVENT_FILE);
	for (struct replay_event event; next_event(events, &event);)
		if (event.kind == EVENT_BACKFILL && !trial->stock_when_tuned.cycle.depth)
			trial->stock_when_tuned.cycle = event.cycle;
	fclose(events);
	free(setup.jobs.list);
}

void trial_run(struct trial *trial)
{
	char *plugin = format_text("%s/" PLUGIN_FOLDER "/" PLUGIN_LIBRARY, install_prefix());
	bool is_comparison = trial->only == COLUMNS;
	double deadline =
		seconds_now() + trial->seconds * (is_comparison ? 1 - TUNED_STOCK_SHARE : 1);

	trial->plugins[BERTH] = trial->plugins[TUNED] = realpath(plugin, NULL);
	if (!trial->plugins[BERTH])
		err(EXIT_FAILURE, "Berth's plugin is not installed: %s", plugin);
	free(plugin);

	sandbox_open(&trial->sandbox);
	read_cluster(trial);
	prepare_jobs(trial);
	if (trial->tuning.nwishes)
		check_wishes(trial);
	replay_columns(trial, deadline);
	if (is_comparison && trial->figures[TUNED].deepest_cycle)
		try_tuned_stock(trial);
}

enum verdict compare(const struct trial *trial, enum figure figure, enum column column,
		     enum column base)
{
	return judge_difference(figure, trial->figures[column].values[figure],
				trial->figures[base].values[figure], trial->noise);
}

bool is_too_short(const struct trial *trial)
{
	return trial->horizon < SHORT_STRETCH_SECONDS;
}

size_t jobs_lost(const struct trial *trial, enum column column)
{
	const struct figures *figures = &trial->figures[column];

	return trial->slowest
		       ? figures->jobs_refused
		       : MAX(figures->jobs_refused, figures->jobs_arrived - figures->jobs_started);
}

bool has_uneven_losses(const struct trial *trial)
{
	return jobs_lost(trial, STOCK) != jobs_lost(trial, BERTH) ||
	       jobs_lost(trial, BERTH) != jobs_lost(trial, TUNED);
}

bool tuning_helped(const struct trial *trial)
{
	static const enum figure decisive[] = { CPU_USE, GPU_USE, MEAN_WAIT };
	bool gains = false;

	for (size_t i = 0; i < COUNT_OF(decisive); i++) {
		enum verdict verdict = compare(trial, decisive[i], TUNED, BERTH);

		if (verdict == WORSE)
			return false;
		gains |= verdict == BETTER;
	}
	return gains;
}
