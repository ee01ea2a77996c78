/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the controller has published stands, where nothing has changed since. A job that it has not
 * yet looked at is given its turn here, as are the first jobs after a change.
 */
#include "cli/why/rehearsal.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/why/access.h"
#include "cli/why/plans.h"
#include "cli/why/prepare.h"
#include "cli/why/record.h"
#include "cli/why/tres.h"

/* These keep an answer quick, however long the queue. */
#define MOST_TRIALS 200
#define MOST_LIMITED_TRIALS 50
#define MOST_EFFORT 2000

/* A plan that backfill will make anew, for which the plugin may choose other nodes. */
struct guess {
	size_t place;
	struct span span;
	const partition_info_t *partition;
};

struct rehearsal {
	struct guess *guesses;
	size_t guess_count;
	struct queue *queue;
	void *depths;	 /* a tree of struct tally */
	uint32_t *plans; /* in each partition */
	uint64_t *closed;
	uint32_t trials_left, limited_trials_left, effort, guess_effort;
	bool has_doubtful_closure;
	bool upset; /* the published plans from here on were made for another queue */
};

struct tally {
	uint64_t key;
	uint32_t count;
};

static int compare_tallies(const void *a, const void *b)
{
	uint64_t first = ((const struct tally *)a)->key, second = ((const struct tally *)b)->key;

	return (first > second) - (first < second);
}

static struct tally *tally_for(struct rehearsal *rehearsal, uint64_t key)
{
	struct tally **known =
		tfind(&(struct tally){ .key = key }, &rehearsal->depths, compare_tallies);

	if (known)
		return *known;

	struct tally *fresh = allocated(calloc(1, sizeof(*fresh)));

	fresh->key = key;
	return *(struct tally **)allocated(tsearch(fresh, &rehearsal->depths, compare_tallies));
}

/* backfill_reaches() for each job in order, by running counts. */
static bool count_depth(struct rehearsal *rehearsal, struct competitor *job)
{
	const struct scheduler *scheduler = &rehearsal->queue->scheduler;
	struct tally *tallies[DEPTHS] = { 0 };
	bool reached = scheduler->backfills;

	for (enum depth depth = 0; reached && depth < DEPTHS; depth++) {
		if (!scheduler->depths[depth])
			continue;
		tallies[depth] = tally_for(rehearsal, depth_key(rehearsal->queue, job, depth));
		reached = tallies[depth]->count < scheduler->depths[depth];
	}
	job->tested &= reached;
	job->maybe_tested *= reached;
	for (enum depth depth = 0; depth < DEPTHS; depth++)
		if (tallies[depth])
			tallies[depth]->count += surely_counts(job, depth);
	return reached;
}

void add_start(struct queue *queue, size_t place, const struct job_trial *trial, struct room *room)
{
	slurm_job_info_t *key = allocated(calloc(1, sizeof(*key)));

	key->end_time = queue->live->now + trial_seconds(trial);
	*APPEND(queue->starts, queue->start_count) = (struct start){
		.place = place,
		.job = { key, key->end_time, trial->request.partition,
			 trial->request.demand.sharing },
		.room = *room,
		.claim = { trial->owner, tres_of(trial, room), trial->minutes,
			   trial->job->licenses },
	};
	*room = (struct room){ 0 };
}

/* Others need not make way for a job that is too young, or of too low a priority. */
static bool has_right_of_way(const struct queue *queue, const struct competitor *job)
{
	const struct scheduler *scheduler = &queue->scheduler;
	const slurmdb_qos_rec_t *qos = job->standing.qos;
	uint32_t least = qos && given32(qos->min_prio_thresh) ? qos->min_prio_thresh
							      : scheduler->least_priority;

	return job->standing.priority >= least &&
	       queue->live->now - job->job->eligible_time >= scheduler->least_age;
}

/*
 * The main scheduler tries other nodes than backfill, and may find a job over a limit on them.
 * Each cycle of backfill then clears that reason, whether or not it finds a plan.
 */
static bool may_be_over_limit(const struct queue *queue, const slurm_job_info_t *job)
{
	if (!(queue->live->conf->accounting_storage_enforce & ENFORCES_LIMITS))
		return false;
	if (job->state_reason == WAIT_NO_REASON)
		return job->sched_nodes || queue->scheduler.last_backfill >= job->eligible_time;
	return job->sched_nodes && cause_of_reason(job->state_reason) == CAUSE_LIMIT;
}

/*
 * A job that waits for nodes that are down or reserved leaves the others alone, unless one of them
 * is held whole. Its reason is from when it was last tried, which may be before that.
 */
static bool has_stood_aside(const slurm_job_info_t *job)
{
	return job->state_reason == WAIT_NODE_NOT_AVAIL || job->state_reason == WAIT_RESERVATION;
}

/* The main scheduler has failed to start the job. */
static void close_behind(struct rehearsal *rehearsal, const struct competitor *job, bool doubtful)
{
	struct queue *queue = rehearsal->queue;
	struct live *live = queue->live;
	const slurm_job_info_t *record = job->job;
	struct closure closure = { .place = job - queue->at + 1 };
	const uint64_t *partition = live_partition_nodes(live, job->standing.partition);
	bool tried_anew = closure.place > queue->first_moved || queue->start_count;

	if (!record->resv_name && berth_bits_subset(partition, rehearsal->closed, live->node_count))
		return;

	uint64_t *named = record->het_job_id ? NULL : live_named_nodes(live, record);

	if (named) {
		closure.nodes = named;
	} else {
		if ((has_stood_aside(record) && !tried_anew) ||
		    (!record->resv_name && !has_right_of_way(queue, job)))
			return;
		closure.doubtful =
			doubtful || has_stood_aside(record) || may_be_over_limit(queue, record);
		closure.reservation = record->resv_name;
		closure.nodes = record->resv_name ? NULL : partition;
	}
	if (closure.nodes && !closure.doubtful)
		berth_bits_or(rehearsal->closed, rehearsal->closed, closure.nodes,
			      live->node_count);
	rehearsal->has_doubtful_closure |= closure.doubtful;
	*APPEND(queue->closures, queue->closure_count) = closure;
}

static uint32_t *plans_beside(const struct rehearsal *rehearsal, const struct competitor *job)
{
	return &rehearsal->plans[job->standing.partition -
				 rehearsal->queue->live->partitions->partition_array];
}

static bool may_have_plan(const struct rehearsal *rehearsal, const struct competitor *job)
{
	const struct queue *queue = rehearsal->queue;
	uint32_t most = queue->scheduler.plans_in_partition;

	return job->tested && has_right_of_way(queue, job) &&
	       (!most || *plans_beside(rehearsal, job) < most) &&
	       !(job->standing.qos && job->standing.qos->flags & QOS_FLAG_NO_RESERVE);
}

/* Takes over the plan. False if it is none, or lies beyond backfill's window. */
static bool add_plan(struct rehearsal *rehearsal, const struct competitor *job, struct plan plan)
{
	struct queue *queue = rehearsal->queue;

	if (!plan.node_count || plan.start > queue->live->now + queue->scheduler.window) {
		free(plan.nodes);
		return false;
	}
	plan.place = job - queue->at + 1;
	*APPEND(queue->plans, queue->plan_count) = plan;
	++*plans_beside(rehearsal, job);
	return true;
}

/* How many of the job's tasks may yet be started. */
static uint32_t tasks_allowed(const struct live *live, const struct competitor *job)
{
	uint32_t most = job->job->array_max_tasks;

	return most ? MIN(job->tasks, most - MIN(most, running_tasks(live, job->job))) : job->tasks;
}

/* How many backfill plans, once so many more have started. */
static uint32_t tasks_to_plan(const struct live *live, const struct competitor *job,
			      uint32_t started)
{
	uint32_t allowed = tasks_allowed(live, job) - started;

	return allowed && !PLANS_HEED_THROTTLE ? job->tasks - started : allowed;
}

static bool has_several_partitions(const struct competitor *job)
{
	return strchr(job->job->partition, ',');
}

/* Only a guess that begins sooner than the others in its partition adds anything. */
static void note_guess(struct rehearsal *rehearsal, const struct competitor *job,
		       const struct plan *plan)
{
	for (size_t i = 0; i < rehearsal->guess_count; i++)
		if (rehearsal->guesses[i].partition == job->standing.partition &&
		    rehearsal->guesses[i].span.start <= plan->start)
			return;
	*APPEND(rehearsal->guesses, rehearsal->guess_count) = (struct guess){
		job - rehearsal->queue->at + 1, { plan->start, plan->end }, job->standing.partition
	};
}

/* Were the guesses ahead of it given other nodes, the job might be planned sooner than `plan`. */
static void note_sooner_start(struct rehearsal *rehearsal, const struct turn *turn,
			      const struct competitor *job, const struct plan *plan)
{
	const struct queue *queue = rehearsal->queue;
	struct position unhindered = *turn->position;

	unhindered.most = rehearsal->guesses[0].place - 1;

	struct plan soonest = make_plan(queue, turn->trial, &unhindered, &rehearsal->guess_effort);

	if (soonest.node_count && (!plan->node_count || soonest.start < plan->start))
		note_guess(rehearsal, job, &soonest);
	free(soonest.nodes);
}

/* A suggestion for the job that was left out must hold wherever those behind it move to. */
static void widen_guesses(const struct rehearsal *rehearsal)
{
	struct queue *queue = rehearsal->queue;

	for (size_t i = 0; i < rehearsal->guess_count; i++) {
		const struct guess *guess = &rehearsal->guesses[i];
		const uint64_t *nodes = live_partition_nodes(queue->live, guess->partition);
		struct plan plan = { .place = guess->place,
				     .start = guess->span.start,
				     .end = guess->span.end };

		BERTH_FOR_EACH_BIT(node, nodes, queue->live->node_count)
			*APPEND(plan.nodes, plan.node_count) = node;
		*APPEND(queue->plans, queue->plan_count) = plan;
	}
}

/* Where backfill's own plans for an array still stand, they are on nodes that Slurm marks. */
static void note_choice(struct rehearsal *rehearsal, const struct turn *turn,
			const struct competitor *job, struct plan *plan)
{
	struct queue *queue = rehearsal->queue;
	const struct live *live = queue->live;
	size_t place = turn->position->most;
	uint64_t *nodes = find_choice(queue, turn->trial, place, plan, &rehearsal->effort);
	bool marked = !rehearsal->upset && backfill_has_seen(&queue->scheduler, job->job) &&
		      !has_several_partitions(job);

	if (!nodes)
		return;
	for (uint32_t node = 0; marked && node < live->node_count; node++)
		if (!may_be_planned(&live->nodes->node_array[node]))
			berth_bits_clear(nodes, node);
	*APPEND(queue->choices, queue->choice_count) = (struct choice){ place, plan->start, nodes };
}

/* The published plan has the nodes that the plugin really chose, so it stands if it still can. */
static bool plan_task(struct rehearsal *rehearsal, const struct turn *turn,
		      const struct competitor *job, struct plan published)
{
	struct queue *queue = rehearsal->queue;
	bool moved =
		published.node_count && has_several_partitions(job) &&
		correct_start(queue, turn->trial, turn->position, &published, &rehearsal->effort);

	if (published.node_count && !rehearsal->upset && !moved)
		return add_plan(rehearsal, job, published);

	struct plan own = make_plan(queue, turn->trial, turn->position, &rehearsal->effort);
	bool stands =
		published.node_count && plan_is_clear(queue, turn->position->most, &published) &&
		(!own.node_count || published.start <= own.start + queue->scheduler.resolution);

	if (!rehearsal->effort && !stands && !backfill_has_seen(&queue->scheduler, job->job))
		queue->known = MIN(queue->known, (size_t)(job - queue->at));
	if (rehearsal->guess_count)
		note_sooner_start(rehearsal, turn, job, stands ? &published : &own);
	if ((stands ? queue->plan_left_out : own.node_count) &&
	    (size_t)(job - queue->at) >= queue->first_moved)
		note_guess(rehearsal, job, stands ? &published : &own);
	if (!stands && own.node_count && (job->tasks > 1 || has_several_partitions(job)) &&
	    own.start <= queue->live->now + queue->scheduler.window)
		note_choice(rehearsal, turn, job, &own);
	free(stands ? own.nodes : published.nodes);
	return add_plan(rehearsal, job, stands ? published : own);
}

/* Starts as many tasks as can start, and returns what keeps the next. */
static struct finding start_tasks(struct rehearsal *rehearsal, const struct turn *turn,
				  uint32_t *tasks)
{
	struct queue *queue = rehearsal->queue;
	bool doubtful = turn->cautious & DOUBT_PASSED_BY;

	for (; *tasks && rehearsal->effort; --*tasks, rehearsal->effort--) {
		struct outcome outcome = take_turn(turn);

		if (!outcome.finding.verdict)
			add_start(queue, turn->position->most, turn->trial, &outcome.room);
		outcome_free(&outcome);
		if (outcome.finding.verdict)
			return outcome.finding;
		queue->starts[queue->start_count - 1].doubtful = doubtful;
		rehearsal->upset |= !doubtful;
	}
	return (struct finding){ 0 };
}

/* Likewise for the tasks that are left, were the doubtful closures to fall. */
static struct finding start_doubtful_tasks(struct rehearsal *rehearsal, struct turn turn,
					   uint32_t *tasks)
{
	turn.cautious = DOUBT_PASSED_BY;
	return start_tasks(rehearsal, &turn, tasks);
}

static void rehearse_trial(struct rehearsal *rehearsal, const struct turn *turn,
			   const struct competitor *job)
{
	struct queue *queue = rehearsal->queue;
	bool seen = backfill_has_seen(&queue->scheduler, job->job);
	uint32_t allowed = tasks_allowed(queue->live, job), tasks = allowed;
	bool doubtful = false;

	if (check_access(turn->trial).verdict)
		return;
	/* The parts of a heterogeneous job start together, which is left to backfill. */
	if ((rehearsal->upset || !seen) && !job->job->het_job_id) {
		struct finding finding = start_tasks(rehearsal, turn, &tasks);
		uint32_t left = tasks;

		if (rehearsal->has_doubtful_closure)
			finding = start_doubtful_tasks(rehearsal, *turn, &left);
		if (finding.cause > CAUSE_ROOM && job->limited)
			return;
		doubtful = finding.cause == CAUSE_LIMIT || left < tasks;
	}
	tasks = tasks_to_plan(queue->live, job, allowed - tasks);
	if (!tasks)
		return;

	struct claims claims = apply_starts(queue, turn->position->most);

	if (check_licences(turn->trial, claims).verdict && !queue->scheduler.plans_licences)
		return;
	close_behind(rehearsal, job, doubtful || check_limits(turn->trial, NULL, claims).verdict);

	struct plan published = published_plan(queue, job);
	struct job_trial for_plan = *turn->trial;

	for_plan.for_plan = true;
	if ((!published.node_count || has_several_partitions(job)) &&
	    check_limits(&for_plan, NULL, claims).verdict)
		tasks = 0;
	/* An array's record shows the nodes of the last task that was planned, not the first. */
	if (tasks > 1 && rehearsal->effort)
		published.node_count = 0;
	for (uint32_t i = 0;
	     i < MIN(tasks, queue->scheduler.plans_for_array) && may_have_plan(rehearsal, job);
	     i++) {
		bool planned = plan_task(rehearsal, turn, job, published);

		rehearsal->upset |= planned && !seen;
		published = (struct plan){ 0 };
		if (!planned)
			break;
	}
	free(published.nodes);
}

static void give_turn(struct rehearsal *rehearsal, const struct competitor *job, bool reached)
{
	struct queue *queue = rehearsal->queue;
	struct submission *submission = allocated(calloc(1, sizeof(*submission)));
	/* Its own effects count too, for an array's later tasks. */
	size_t ahead = job - queue->at + 1;
	const struct position position = { ahead, ahead, *job };
	struct job_trial trial = { .live = queue->live,
				   .job = &submission->job,
				   .partition = job->standing.partition,
				   .submitted = job->job };

	submission_from_record(submission, job->job);
	trial_begin(&trial);
	rehearse_trial(rehearsal,
		       &(struct turn){ queue, &trial, &position, DOUBT_LIMITED, reached, false },
		       job);
	trial_end(&trial);
	free(submission->unexamined);
	free(submission);
}

static bool has_started(const struct queue *queue, const struct competitor *job)
{
	for (size_t i = 0; has_several_partitions(job) && i < queue->start_count; i++)
		if (queue->starts[i].place && !queue->starts[i].doubtful &&
		    queue->at[queue->starts[i].place - 1].job == job->job)
			return true;
	return false;
}

/* Whether the controller's own word on the job is out of date, or is not all that there is. */
static bool needs_trial(const struct rehearsal *rehearsal, const struct competitor *job,
			bool reached)
{
	const struct queue *queue = rehearsal->queue;
	const slurm_job_info_t *record = job->job;
	bool closed = berth_bits_subset(live_partition_nodes(queue->live, job->standing.partition),
					rehearsal->closed, queue->live->node_count);

	if (!reached && closed)
		return false;
	if (rehearsal->upset || !backfill_has_seen(&queue->scheduler, record))
		return true;
	/* Of the plans for an array, or for a job in several partitions, only one is shown. */
	return record->sched_nodes && (job->tasks > 1 || has_several_partitions(job));
}

static void rehearse_job(struct rehearsal *rehearsal, struct competitor *job)
{
	struct queue *queue = rehearsal->queue;
	size_t index = job - queue->at;
	bool reached = count_depth(rehearsal, job);
	uint32_t *trials = job->limited ? &rehearsal->limited_trials_left : &rehearsal->trials_left;

	rehearsal->upset |= index >= queue->first_moved;
	if (has_started(queue, job))
		return;
	if (*trials && rehearsal->effort && needs_trial(rehearsal, job, reached)) {
		--*trials;
		give_turn(rehearsal, job, reached);
	} else if (!job->limited) {
		close_behind(rehearsal, job, false);
		if (job->job->sched_nodes && tasks_to_plan(queue->live, job, 0) > 1)
			queue->known = MIN(queue->known, index);
		if (!add_plan(rehearsal, job, published_plan(queue, job)) &&
		    may_have_plan(rehearsal, job) &&
		    queue->scheduler.last_backfill <= job->job->eligible_time)
			queue->known = MIN(queue->known, index);
	}
	/* Backfill stops when its table is full, and a plan takes up to two rows. */
	if (2 * queue->plan_count >= queue->scheduler.table_size && job->tested && !job->limited &&
	    !job->job->start_time)
		queue->known = MIN(queue->known, index);
}

void rehearse(struct queue *queue)
{
	struct rehearsal rehearsal = {
		.queue = queue,
		.plans = allocated(
			calloc(queue->live->partitions->record_count + 1, sizeof(uint32_t))),
		.closed = live_nodes_in(queue->live, NULL),
		.trials_left = MOST_TRIALS,
		.limited_trials_left = MOST_LIMITED_TRIALS,
		.effort = MOST_EFFORT,
		.guess_effort = MOST_EFFORT,
		.upset = queue->scheduler.last_change >= queue->scheduler.last_backfill,
	};

	for (size_t i = 0; i < queue->count; i++)
		rehearse_job(&rehearsal, &queue->at[i]);
	widen_guesses(&rehearsal);
	free(rehearsal.guesses);
	tdestroy(rehearsal.depths, free);
	free(rehearsal.plans);
	free(rehearsal.closed);
}
