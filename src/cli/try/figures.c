/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/figures.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/try/numbers.h"

#define WARM_UP_SHARE 0.1 /* of the stretch: the cluster begins empty */
#define LARGE_SHARE 0.05  /* of the jobs */

/* Student's t for five runs at 95%, times the root of 2 since both sides of a difference vary. */
#define DEVIATIONS_IN_NOISE 3.9

const struct figure_kind figure_kinds[FIGURES] = {
	[CPU_USE] = { "cpu_utilisation", "CPUs in use", SHARE, 1 },
	[GPU_USE] = { "gpu_utilisation", "GPUs in use", SHARE, 1 },
	[CPU_USE_WHILE_WAITING] = { "cpu_utilisation_while_waiting",
				    "CPUs in use while jobs waited", SHARE, 1 },
	[GPU_USE_WHILE_WAITING] = { "gpu_utilisation_while_waiting",
				    "GPUs in use while jobs waited", SHARE, 1 },
	[STRANDED_GPU_HOURS] = { "stranded_gpu_hours", "GPU-hours stranded", COUNT, -1 },
	[MEAN_WAIT] = { "mean_wait_seconds", "Wait, mean", SIMULATED_SECONDS, -1 },
	[P95_WAIT] = { "p95_wait_seconds", "Wait, 95th percentile", SIMULATED_SECONDS, -1 },
	[LARGE_MEAN_WAIT] = { "large_jobs_mean_wait_seconds", "Largest jobs' wait, mean",
			      SIMULATED_SECONDS, -1 },
	[LARGE_P95_WAIT] = { "large_jobs_p95_wait_seconds", "Largest jobs' wait, 95th pct.",
			     SIMULATED_SECONDS, -1 },
	[JOBS_PREEMPTED] = { "jobs_preempted", "Jobs preempted", COUNT, -1 },
	[CONTROLLER_SECONDS] = { "controller_seconds", "Controller's CPU time", CPU_SECONDS, -1 },
	[LONGEST_BACKFILL] = { "longest_backfill_seconds", "Longest backfill cycle", CPU_SECONDS,
			       -1 },
	[BACKFILL_DEPTH] = { "longest_backfill_depth", "Its depth, in jobs", COUNT, 0 },
};

/* The least noise, as an amount and as a share of the figure: five runs may agree by luck. */
static const struct {
	double amount, share;
} least_noise[] = {
	[SHARE] = { 0.002, 0 },
	[SIMULATED_SECONDS] = { 60, 0.02 },
	[CPU_SECONDS] = { 0.005, 0.3 },
	[COUNT] = { 1, 0.02 },
};

struct sums {
	double seconds, cpu_seconds, gpu_seconds;
};

struct reading {
	struct figures *figures;
	const struct workload *workload;
	double stretch;
	struct cluster_state state;
	int64_t state_time;
	struct sums all, while_waiting;
	struct fate {
		int64_t waiting_since; /* or NOT_STARTED while it does not wait */
		int64_t waited;
		bool is_preempted, is_refused;
	} * fates;
};

int64_t stretch_of(const struct workload *workload, int64_t horizon)
{
	return MAX(1, MIN(workload->seconds, horizon));
}

static double overlap(double from, double to, double start, double end)
{
	return fmax(0, fmin(to, end) - fmax(from, start));
}

static void add_to(struct sums *sums, const struct cluster_state *state, double seconds)
{
	sums->seconds += seconds;
	sums->cpu_seconds += seconds * state->cpus;
	sums->gpu_seconds += seconds * state->gpus;
}

/* Counts the last state as lasting until this time. */
static void pass_time(struct reading *reading, double to)
{
	const struct capacity *capacity = &reading->workload->capacity;
	const struct cluster_state *state = &reading->state;
	double from = (double)reading->state_time, step = reading->stretch / CHART_POINTS;
	double counted = overlap(from, to, WARM_UP_SHARE * reading->stretch, reading->stretch);
	struct figures *figures = reading->figures;

	add_to(&reading->all, state, counted);
	if (state->waiting_jobs)
		add_to(&reading->while_waiting, state, counted);
	figures->values[STRANDED_GPU_HOURS] += counted * state->stranded_gpus / 3600;
	for (size_t i = (size_t)(from / step); i < CHART_POINTS && (double)i * step < to; i++) {
		double weight = overlap(from, to, (double)i * step, (double)(i + 1) * step) / step;

		figures->curves[CPU_CURVE][i] += weight * state->cpus / (double)capacity->cpus;
		figures->curves[GPU_CURVE][i] +=
			weight * state->gpus / (double)MAX(1, capacity->gpus);
		figures->curves[QUEUE_CURVE][i] += weight * state->waiting_jobs;
	}
}

static void note_cycle(struct figures *figures, const struct replay_event *event)
{
	if (!(event->cycle.seconds <= figures->values[LONGEST_BACKFILL])) {
		figures->values[LONGEST_BACKFILL] = event->cycle.seconds;
		figures->values[BACKFILL_DEPTH] = event->cycle.depth;
	}
	if (event->cycle.depth > figures->deepest_cycle) {
		figures->deepest_cycle = event->cycle.depth;
		figures->deepest_cycle_time = event->time;
	}
}

static void note_job(struct reading *reading, const struct replay_event *event)
{
	struct fate *fate = &reading->fates[event->job];
	int64_t *start = &reading->figures->starts[event->job];

	if (event->kind == EVENT_STARTED) {
		fate->waited += event->time - fate->waiting_since;
		fate->waiting_since = NOT_STARTED;
		*start = MIN(*start, event->time);
	}
	if (event->kind == EVENT_REQUEUED)
		fate->waiting_since = event->time;
	fate->is_preempted |= event->kind == EVENT_PREEMPTED;
	fate->is_refused |= event->kind == EVENT_REFUSED;
}

static double least_large_share(const struct workload *workload, int64_t horizon)
{
	struct numbers negated = { 0 };
	double share;

	for (size_t i = 0; i < workload->jobs.count && workload->jobs.list[i].submit <= horizon;
	     i++)
		*APPEND(negated.list, negated.count) =
			-job_share(&workload->jobs.list[i], workload->capacity);
	share = -percentile(&negated, LARGE_SHARE);
	free(negated.list);
	return share;
}

/* A job that still waits at the end counts with its wait so far. */
static void sum_up_jobs(const struct reading *reading, int64_t end)
{
	const struct workload *workload = reading->workload;
	double large_share = least_large_share(workload, end), *values = reading->figures->values;
	struct numbers waits = { 0 }, large_waits = { 0 };
	struct figures *figures = reading->figures;

	for (size_t i = 0; i < workload->jobs.count && workload->jobs.list[i].submit <= end; i++) {
		const struct fate *fate = &reading->fates[i];
		double wait = (double)(fate->waited + MAX(0, end - fate->waiting_since));

		figures->jobs_arrived++;
		figures->jobs_started += figures->starts[i] != NOT_STARTED;
		figures->jobs_refused += fate->is_refused;
		values[JOBS_PREEMPTED] += fate->is_preempted;
		if (fate->is_refused)
			continue;
		*APPEND(waits.list, waits.count) = wait;
		if (job_share(&workload->jobs.list[i], workload->capacity) >= large_share)
			*APPEND(large_waits.list, large_waits.count) = wait;
	}
	values[MEAN_WAIT] = mean(&waits);
	values[P95_WAIT] = percentile(&waits, 0.95);
	values[LARGE_MEAN_WAIT] = mean(&large_waits);
	values[LARGE_P95_WAIT] = percentile(&large_waits, 0.95);
	free(waits.list);
	free(large_waits.list);
}

static double use_of(double used_seconds, uint64_t capacity, double seconds)
{
	return capacity && seconds > 0 ? used_seconds / (double)capacity / seconds : NAN;
}

static void sum_up_use(const struct reading *reading)
{
	const struct sums *all = &reading->all, *waiting = &reading->while_waiting;
	struct capacity capacity = reading->workload->capacity;
	double *values = reading->figures->values;

	values[CPU_USE] = use_of(all->cpu_seconds, capacity.cpus, all->seconds);
	values[GPU_USE] = use_of(all->gpu_seconds, capacity.gpus, all->seconds);
	values[CPU_USE_WHILE_WAITING] =
		use_of(waiting->cpu_seconds, capacity.cpus, waiting->seconds);
	values[GPU_USE_WHILE_WAITING] =
		use_of(waiting->gpu_seconds, capacity.gpus, waiting->seconds);
	if (!capacity.gpus)
		values[STRANDED_GPU_HOURS] = NAN;
	values[CONTROLLER_SECONDS] = reading->state.controller_seconds;
}

void measure(struct figures *figures, const struct controller *controller,
	     const struct workload *workload, int64_t horizon)
{
	size_t count = workload->jobs.count;
	struct reading reading = { .figures = figures,
				   .workload = workload,
				   .stretch = (double)stretch_of(workload, horizon),
				   .fates = allocated(calloc(count, sizeof(*reading.fates))) };
	FILE *events = controller_open(controller, EVENT_FILE);

	*figures = (struct figures){ .values = { [LONGEST_BACKFILL] = NAN, [BACKFILL_DEPTH] = NAN },
				     .starts = allocated(calloc(count, sizeof(*figures->starts))) };
	for (size_t i = 0; i < count; i++) {
		reading.fates[i].waiting_since = workload->jobs.list[i].submit;
		figures->starts[i] = NOT_STARTED;
	}
	for (struct replay_event event; next_event(events, &event) && event.time <= horizon;) {
		if (event.kind == EVENT_STATE) {
			pass_time(&reading, (double)event.time);
			reading.state = event.state;
			reading.state_time = event.time;
			figures->longest_queue =
				MAX(figures->longest_queue, event.state.waiting_jobs);
		} else if (event.kind == EVENT_BACKFILL) {
			note_cycle(figures, &event);
		} else if (event.kind != EVENT_FINISHED) {
			note_job(&reading, &event);
		}
	}
	pass_time(&reading, reading.stretch);
	sum_up_use(&reading);
	sum_up_jobs(&reading, horizon == WHOLE_LOG ? reading.state_time : horizon);
	fclose(events);
	free(reading.fates);
}

void find_noise(double noise[FIGURES], const struct figures *const *runs, size_t count)
{
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		enum unit unit = figure_kinds[figure].unit;
		struct numbers values = { 0 };

		for (size_t i = 0; i < count; i++)
			if (!isnan(runs[i]->values[figure]))
				*APPEND(values.list, values.count) = runs[i]->values[figure];
		noise[figure] = DEVIATIONS_IN_NOISE * standard_deviation(&values);
		if (!figure_kinds[figure].better)
			noise[figure] = NAN;
		if (!isnan(noise[figure]))
			noise[figure] =
				fmax(noise[figure], fmax(least_noise[unit].amount,
							 least_noise[unit].share * mean(&values)));
		free(values.list);
	}
}

enum verdict judge_difference(enum figure figure, double value, double base,
			      const double noise[FIGURES])
{
	double gain = (value - base) * figure_kinds[figure].better;

	if (gain > noise[figure])
		return BETTER;
	return gain < -noise[figure] ? WORSE : WITHIN_NOISE;
}
