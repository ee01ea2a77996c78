/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the events of a replay add up to, and whether a difference means anything. */
#ifndef BERTH_CLI_TRY_FIGURES_H
#define BERTH_CLI_TRY_FIGURES_H

#include "cli/try/controller.h"
#include "cli/try/workload.h"

#define CHART_POINTS 240
#define WHOLE_LOG INT64_MAX
#define NOT_STARTED INT64_MAX

enum figure {
	CPU_USE,
	GPU_USE,
	CPU_USE_WHILE_WAITING,
	GPU_USE_WHILE_WAITING,
	STRANDED_GPU_HOURS,
	MEAN_WAIT,
	P95_WAIT,
	LARGE_MEAN_WAIT,
	LARGE_P95_WAIT,
	JOBS_PREEMPTED,
	CONTROLLER_SECONDS,
	LONGEST_BACKFILL,
	BACKFILL_DEPTH,
	FIGURES
};

enum unit {
	SHARE,
	SIMULATED_SECONDS,
	CPU_SECONDS,
	COUNT
};

extern const struct figure_kind {
	const char *key; /* in JSON */
	const char *label;
	enum unit unit;
	int better; /* 1 if more is, -1 if less is, 0 if neither */
} figure_kinds[FIGURES];

enum curve {
	CPU_CURVE,
	GPU_CURVE,
	QUEUE_CURVE,
	CURVES
};

struct figures {
	double values[FIGURES];		     /* NAN where there was nothing to measure */
	double curves[CURVES][CHART_POINTS]; /* means over equal parts of the stretch */
	size_t jobs_arrived, jobs_started, jobs_refused;
	int64_t *starts; /* each job's first, or NOT_STARTED; the caller frees them */
	int64_t deepest_cycle_time;
	uint32_t deepest_cycle;
	uint32_t longest_queue;
};

enum verdict {
	WORSE = -1,
	WITHIN_NOISE,
	BETTER
};

/* The seconds over which use is measured, for replays that were followed up to `horizon`. */
int64_t stretch_of(const struct workload *workload, int64_t horizon);

/* Reads an ended controller's events up to `horizon`, for the workload that it was given. */
void measure(struct figures *figures, const struct controller *controller,
	     const struct workload *workload, int64_t horizon);

/* How far two runs may differ in each figure by chance, from runs that differ by chance alone. */
void find_noise(double noise[FIGURES], const struct figures *const *runs, size_t count);

/* Of `value` beside `base`. */
enum verdict judge_difference(enum figure figure, double value, double base,
			      const double noise[FIGURES]);

#endif
