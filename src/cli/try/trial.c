/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/trial.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/installation.h"
#include "cli/try/blame.h"
#include "cli/try/client.h"
#include "cli/try/confine.h"
#include "cli/try/controller.h"
#include "cli/try/made_up.h"
#include "cli/try/screen.h"

/* What fits in a minute. Stock's time for a job grows with the number of nodes. Counts, unlike
 * a clock, give the same jobs on every run; the clock is for logs with few repeated requests. */
#define MAX_JOBS 4000
#define MAX_JOBS_TIMES_NODES 12000000
#define SCREENING_SECONDS 10

/* Seconds. The first is enough for the nodes to power up and the main scheduler to begin. */
#define FIRST_BACKFILL_INTERVAL 4
#define LAST_BACKFILL_INTERVAL 32

const char *const side_names[SIDES] = { "stock", "Berth" };

static void show_progress(enum side side, const char *activity)
{
	static double began;

	if (began == 0)
		began = seconds_now();
	fprintf(stderr, "[%3.0f s] %s: %s\n", seconds_now() - began, side_names[side], activity);
}

static void check_libraries(struct trial *trial, enum side side)
{
	char *loopback = controller_library(LOOPBACK_LIBRARY);
	char *plugin = controller_library(PLUGIN_LIBRARY);
	char **expected = &trial->outcomes[side].plugin;

	if (!loopback)
		errx(EXIT_FAILURE,
		     "slurmctld cannot be confined: it did not load " LOOPBACK_LIBRARY);
	if (!plugin)
		errx(EXIT_FAILURE, "slurmctld did not load any " PLUGIN_LIBRARY);
	if (!*expected) {
		*expected = format_text("%s", plugin);
		trial->stock_plugin_dir =
			allocated(strndup(plugin, (size_t)(basename(plugin) - plugin) - 1));
	}
	if (strcmp(plugin, *expected) != 0)
		errx(EXIT_FAILURE,
		     "slurmctld loaded %s instead of %s. Was Berth built for this Slurm?", plugin,
		     *expected);
	if (side == STOCK && strcmp(plugin, trial->outcomes[BERTH].plugin) == 0)
		errx(EXIT_FAILURE, "Berth's plugin and Slurm's own are the same file, %s", plugin);
	free(plugin);
	free(loopback);
}

/* Completes `setup`, which gives the stage and its details. */
static void start_controller(struct trial *trial, enum side side, struct setup setup)
{
	bool is_first = !trial->stock_plugin_dir;
	char *plugin_dir = NULL, *errors;

	if (side == BERTH)
		plugin_dir = format_text("%s/" PLUGIN_FOLDER ":%s", install_prefix(),
					 trial->stock_plugin_dir);
	setup.plugin_dir = plugin_dir;
	setup.sandbox = &trial->sandbox;
	setup.site = &trial->site;
	setup.nstatements = trial->site.conf.nstatements;
	setup.topology_yaml = trial->site.topology_yaml;
	errors = controller_start(&setup);
	if (errors && is_first)
		blame_site(setup, errors);
	if (errors)
		errx(EXIT_FAILURE, "slurmctld does not start with %s's plugin:\n%s",
		     side_names[side], errors);
	check_libraries(trial, side);
	free(plugin_dir);
}

static void screen_with_stock(struct trial *trial)
{
	struct screening screening = {
		.partition = &trial->partition,
		.most_seconds = SCREENING_SECONDS,
		.rejected = &trial->skipped,
	};

	show_progress(STOCK, "checking which jobs it accepts");
	start_controller(trial, STOCK,
			 (struct setup){ .stage = SCREENING, .state = side_names[STOCK] });
	partition_load(&trial->partition);
	if (trial->partition.nnodes == 0)
		fail_at((struct place){ .path = trial->site.name }, "no partition has any nodes");
	if (!trial->job_log)
		make_up_jobs(&trial->jobs, &trial->partition);
	for (size_t i = 0; i < trial->jobs.count; i++)
		trial->jobs.list[i].request.exclusive = trial->site.whole_nodes;

	screening.most_jobs = MIN(MAX_JOBS, MAX_JOBS_TIMES_NODES / trial->partition.cluster_nodes);
	free(screen_jobs(&trial->jobs, &screening));
	controller_kill();
	if (trial->jobs.count == 0)
		fail_at((struct place){ .path = trial->job_log ? trial->job_log
							       : trial->site.name },
			"none of the jobs can run in partition %s: %s", trial->partition.name,
			trial->skipped.reasons[trial->skipped.nreasons - 1].text);
}

static void screen_with_berth(struct trial *trial)
{
	struct screening screening = {
		.partition = &trial->partition,
		.most_jobs = trial->jobs.count,
		.most_seconds = INFINITY,
		.rejected = &trial->refused_by_berth,
	};

	show_progress(BERTH, "checking which jobs it accepts");
	start_controller(trial, BERTH,
			 (struct setup){ .stage = SCREENING, .state = side_names[BERTH] });
	trial->berth_error = screen_jobs(&trial->jobs, &screening);
	controller_kill();
	if (trial->jobs.count == 0)
		errx(EXIT_FAILURE,
		     "Berth refuses all %zu jobs that stock accepts, so do not switch: %s",
		     trial->refused_by_berth.jobs,
		     trial->berth_error ? trial->berth_error
					: trial->refused_by_berth.reasons[0].text);
}

static void queue_jobs(struct trial *trial, enum side side, const char *state)
{
	char *activity = format_text("queueing %zu jobs", trial->jobs.count);

	show_progress(side, activity);
	free(activity);
	start_controller(trial, side, (struct setup){ .stage = QUEUEING, .state = state });
	for (size_t i = 0; i < trial->jobs.count; i++) {
		const char *refusal = client_submit(&trial->jobs.list[i], trial->partition.name);

		if (refusal)
			errx(EXIT_FAILURE, "%s refuses a job that it accepted before: %s",
			     side_names[side], refusal);
	}
	controller_stop();
}

/* A fresh controller waits one interval before it backfills, which lets the main scheduler go
 * first. If the machine is too busy for that, the run is thrown away and done again. */
static void run_side(struct trial *trial, enum side side)
{
	for (int interval = FIRST_BACKFILL_INTERVAL; interval <= LAST_BACKFILL_INTERVAL;
	     interval *= 2) {
		char *state = format_text("%s-%d", side_names[side], interval);
		struct setup setup = { .stage = SCHEDULING,
				       .state = state,
				       .backfill_interval = interval };
		bool in_order;

		queue_jobs(trial, side, state);
		show_progress(side, "starting jobs, then one backfill cycle");
		start_controller(trial, side, setup);
		in_order = measure_schedulers(&trial->outcomes[side].figures, trial->partition.name,
					      trial->jobs.count);
		controller_kill();
		free(state);
		if (in_order)
			return;
		show_progress(side, "backfill came too early; trying again");
	}
	errx(EXIT_FAILURE, "this machine is too busy for a fair comparison");
}

void trial_run(struct trial *trial)
{
	char *plugin = format_text("%s/" PLUGIN_FOLDER "/" PLUGIN_LIBRARY, install_prefix());

	trial->outcomes[BERTH].plugin = realpath(plugin, NULL);
	if (!trial->outcomes[BERTH].plugin)
		err(EXIT_FAILURE, "Berth's plugin is not installed: %s", plugin);
	free(plugin);

	sandbox_open(&trial->sandbox);
	client_init(&trial->sandbox);
	screen_with_stock(trial);
	screen_with_berth(trial);
	if (tally_has(&trial->skipped, OUT_OF_TIME))
		trial->filler = add_filler(&trial->jobs, &trial->partition);
	run_side(trial, STOCK);
	run_side(trial, BERTH);
}
