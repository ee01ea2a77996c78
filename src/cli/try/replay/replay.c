/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into a private, unmodified slurmctld, this moves the simulated clock from event to
 * event, and runs Slurm's schedulers when the site's settings say that they are due. A pass that
 * would find nothing changed since the last one is left out.
 */
#include <sys/param.h>

#include "cli/try/replay/nodes.h"
#include "cli/try/replay/queue.h"
#include "cli/try/replay/threads.h"

#define DEFAULT_QUEUE_DEPTH 100
#define QUEUE_DEPTH_KEY "default_queue_depth="

struct replay {
	const struct planned_job *arriving; /* the next, or NULL */
	double cpu_seconds_before;
	uint32_t queue_depth; /* of the main scheduler's quick pass */
	bool defers;
	bool limits_starts; /* in one pass */
	bool left_untested; /* the last pass may have stopped short of jobs that fit */
	int64_t last_pass;
	/* When each is next wanted, or NEVER. */
	int64_t quick_pass, full_pass;
	bool backfill_has_news;
};

static double cpu_seconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void want_full_pass(struct replay *replay, int64_t earliest)
{
	int64_t interval = MAX(1, sched_interval);

	replay->full_pass = MIN(replay->full_pass, roundup(earliest, interval));
}

static void want_passes(struct replay *replay, int64_t quick_pass)
{
	if (queue_counts().waiting > DEEP_QUEUE_JOBS)
		quick_pass = roundup(quick_pass, DEEP_QUEUE_INTERVAL);
	replay->quick_pass = MIN(replay->quick_pass, quick_pass);
	want_full_pass(replay, simulated_time());
	replay->backfill_has_news = true;
}

static void follow(struct replay *replay)
{
	if (follow_jobs())
		want_passes(replay, simulated_time() + 1);
}

static void end_and_submit(struct replay *replay)
{
	int64_t now = simulated_time(), delayed = MAX(now, replay->last_pass + batch_sched_delay);

	if (end_due_jobs())
		want_passes(replay, replay->defers ? delayed : now);
	if (!replay->arriving || replay->arriving->numbers.submit > now)
		return;
	for (; replay->arriving && replay->arriving->numbers.submit <= now;
	     replay->arriving = read_planned_job())
		submit_job(replay->arriving);
	want_passes(replay, delayed);
	follow(replay);
}

static void run_main_scheduler(struct replay *replay)
{
	int64_t now = simulated_time();
	uint32_t waiting = queue_counts().waiting;
	bool is_quick = replay->quick_pass <= now;
	bool is_deep = waiting > replay->queue_depth;
	bool is_full = replay->full_pass <= now && (is_deep || replay->left_untested);
	bool is_requested = waiting && (is_quick || is_full);

	if (is_quick)
		replay->quick_pass = NEVER;
	if (replay->full_pass <= now)
		replay->full_pass = NEVER;
	if (is_requested) {
		replay->last_pass = now;
		schedule(is_full);
	}
	/* It has a wake time when sched_min_interval holds a request back. */
	if (is_requested || wake_time(MAIN_SCHEDULER) <= now) {
		bool has_started;

		run_scheduler(MAIN_SCHEDULER);
		follow(replay);
		has_started = queue_counts().waiting != waiting;
		replay->backfill_has_news |= has_started;
		replay->left_untested =
			(is_deep && !is_full) || (has_started && replay->limits_starts);
		if (replay->left_untested)
			want_full_pass(replay, now + 1);
	}
}

static int64_t next_backfill(const struct replay *replay)
{
	return replay->backfill_has_news && queue_counts().waiting ? wake_time(BACKFILL) : NEVER;
}

static void run_backfill(struct replay *replay)
{
	uint32_t waiting = queue_counts().waiting, cycles = slurmctld_diag_stats.bf_cycle_counter;
	double began = cpu_seconds();

	last_job_update = time(NULL); /* the news may be older than its last cycle's own changes */
	run_scheduler(BACKFILL);
	if (slurmctld_diag_stats.bf_cycle_counter != cycles)
		add_event((struct replay_event){
			.kind = EVENT_BACKFILL,
			.cycle = { cpu_seconds() - began, slurmctld_diag_stats.bf_last_depth } });
	replay->backfill_has_news = false;
	follow(replay);
	/* Each start brings another job within its depth. */
	replay->backfill_has_news |= queue_counts().waiting != waiting;
}

static void add_state(const struct replay *replay)
{
	struct replay_event event = { .kind = EVENT_STATE, .state = node_usage() };
	struct queue_counts counts = queue_counts();

	event.state.waiting_jobs = counts.waiting;
	if (!counts.waiting_for_gpus)
		event.state.stranded_gpus = 0;
	event.state.controller_seconds = cpu_seconds() - replay->cpu_seconds_before;
	add_event(event);
	flush_events();
}

/* Moves the clock on to when there is next something to do. False if there never is. */
static bool advance_clock(const struct replay *replay)
{
	const int64_t appointments[] = {
		replay->arriving ? replay->arriving->numbers.submit : NEVER,
		next_due_time(),
		queue_counts().waiting ? MIN(replay->quick_pass, replay->full_pass) : NEVER,
		wake_time(MAIN_SCHEDULER),
		next_backfill(replay),
	};
	int64_t soonest = NEVER;

	for (size_t i = 0; i < ARRAY_SIZE(appointments); i++)
		soonest = MIN(soonest, appointments[i]);
	if (soonest == NEVER)
		return false;
	/* Each second has one turn, so what is overdue waits for the next. */
	set_simulated_time(soonest > simulated_time() ? soonest : simulated_time() + 1);
	return true;
}

static void replay_jobs(void)
{
	const char *depth = xstrcasestr(slurm_conf.sched_params, QUEUE_DEPTH_KEY);
	struct replay replay = {
		.arriving = read_planned_job(),
		.cpu_seconds_before = cpu_seconds(),
		.queue_depth = depth ? (uint32_t)strtoul(depth + strlen(QUEUE_DEPTH_KEY), NULL, 10)
				     : DEFAULT_QUEUE_DEPTH,
		.defers = xstrcasestr(slurm_conf.sched_params, "defer") &&
			  !xstrcasestr(slurm_conf.sched_params, "defer_batch"),
		.limits_starts = xstrcasestr(slurm_conf.sched_params, "sched_max_job_start="),
		.last_pass = INT32_MIN,
		.quick_pass = NEVER,
		.full_pass = NEVER,
	};

	do {
		end_and_submit(&replay);
		run_main_scheduler(&replay);
		if (next_backfill(&replay) <= simulated_time())
			run_backfill(&replay);
		add_state(&replay);
	} while (advance_clock(&replay));
}

/* The clock counts the jobs, which also lets those refused grow old enough to be purged. */
static void screen_jobs(void)
{
	for (const struct planned_job *job; (job = read_planned_job());) {
		set_simulated_time(job->index);
		screen_job(job);
		add_event((struct replay_event){ .kind = EVENT_STATE });
		flush_events();
	}
}

static void follow_plan(void)
{
	struct replay_plan plan = read_plan();

	ensure_association_list();
	bring_nodes_up(&plan);
	if (plan.task == TASK_DESCRIBE)
		describe_cluster();
	else if (plan.task == TASK_SCREEN)
		screen_jobs();
	else
		replay_jobs();
	add_event((struct replay_event){ .kind = EVENT_FINISHED });
	flush_events();
}

__attribute__((constructor)) static void prepare(void)
{
	take_over_with(follow_plan);
}
