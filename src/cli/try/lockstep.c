/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/lockstep.h"

#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/try/words.h"

#define PROGRESS_SECONDS 5
#define MIN_LEAD 3600 /* how far a run may get ahead of the slowest */

void show_progress(const char *format, ...)
{
	static double began;
	va_list arguments;
	char *text;

	if (began == 0)
		began = seconds_now();
	va_start(arguments, format);
	text = format_arguments(format, arguments);
	va_end(arguments);
	fprintf(stderr, "[%3.0f s] %s\n", seconds_now() - began, text);
	free(text);
}

static void poll_run(struct run *run, const struct lockstep *lockstep)
{
	struct controller *controller = &run->controller;
	char *errors = controller_poll(controller);

	if (errors)
		errx(EXIT_FAILURE, "the private slurmctld for \"%s\" %s:\n%s", run->name,
		     controller->plugin ? "died" : "does not start", errors);
	if (controller->plugin && strcmp(controller->plugin, run->plugin) != 0)
		errx(EXIT_FAILURE,
		     "slurmctld loaded %s instead of %s. Was Berth built for this Slurm?",
		     controller->plugin, run->plugin);
	if (lockstep->one_cycle && controller->backfill_cycles) {
		controller->is_finished = true;
		controller_end(controller);
	}
}

/* Whether `a` is at work and has more need of a processor than `b`. */
static bool is_behind(const struct run *a, const struct run *b)
{
	if (a->controller.is_finished)
		return false;
	if (!b || a->controller.reached != b->controller.reached)
		return !b || a->controller.reached < b->controller.reached;
	return a < b;
}

/* No more work at once than there are processors, and none whose work is likely to go unused. */
static void share_processors(struct lockstep *lockstep, int64_t slowest)
{
	struct run *end = lockstep->runs + lockstep->count;
	cpu_set_t set;
	int processors = sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : MAX_RUNS;

	for (struct run *run = lockstep->runs; run < end; run++) {
		int behind = 0;

		for (const struct run *other = lockstep->runs; other < end; other++)
			behind += is_behind(other, run);
		/* One that is starting mostly sleeps, and has a time limit. */
		if (run->controller.plugin)
			controller_pause(&run->controller,
					 behind >= processors ||
						 run->controller.reached - slowest >
							 MAX(MIN_LEAD, slowest / 8));
	}
}

static void show_simulated_time(int64_t reached, int64_t length)
{
	if (reached <= length)
		show_progress("simulated %s of %s", duration_text((double)reached).text,
			      duration_text((double)length).text);
	else
		show_progress("simulated %s; the last jobs are running",
			      duration_text((double)reached).text);
}

const struct run *run_in_lockstep(struct lockstep *lockstep)
{
	struct run *end = lockstep->runs + lockstep->count;
	double next_progress = seconds_now() + PROGRESS_SECONDS;
	const struct run *slowest;

	for (;; pause_briefly()) {
		slowest = NULL;
		for (struct run *run = lockstep->runs; run < end; run++) {
			poll_run(run, lockstep);
			if (is_behind(run, slowest))
				slowest = run;
		}
		if (!slowest || (seconds_now() > lockstep->deadline &&
				 slowest->controller.reached >= lockstep->least))
			break;
		share_processors(lockstep, slowest->controller.reached);
		if (lockstep->length && seconds_now() > next_progress) {
			show_simulated_time(slowest->controller.reached, lockstep->length);
			next_progress = seconds_now() + PROGRESS_SECONDS;
		}
	}
	for (struct run *run = lockstep->runs; run < end; run++)
		controller_end(&run->controller);
	return slowest;
}
