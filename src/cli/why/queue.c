/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/queue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ORDER(first, second) (((first) > (second)) - ((first) < (second)))

uint32_t tasks_below(const slurm_job_info_t *job, uint32_t index)
{
	if (!job->array_bitmap)
		return 1;
	if (index >= slurm_bit_size(job->array_bitmap))
		return slurm_bit_set_count(job->array_bitmap);

	uint32_t count = 0;

	for (uint32_t task = 0; task < index; task++)
		count += slurm_bit_test(job->array_bitmap, task) != 0;
	return count;
}

static uint64_t submission_order(const slurm_job_info_t *job)
{
	return (uint64_t)(job->array_job_id ? job->array_job_id : JOB_ID(job)) << 32 |
	       job->array_task_id;
}

/* Negative if the scheduler takes the first before the second. */
static int compare_competitors(const void *a, const void *b, void *live)
{
	const struct competitor *first = a, *second = b;

	if (qos_preempts(live, &first->standing, &second->standing))
		return -1;
	if (qos_preempts(live, &second->standing, &first->standing))
		return 1;

	int by_tier = ORDER(second->standing.partition->priority_tier,
			    first->standing.partition->priority_tier);

	if (first->in_reservation != second->in_reservation &&
	    !(by_tier && ((const struct live *)live)->settings.preempt_by_partition))
		return second->in_reservation - first->in_reservation;
	if (by_tier)
		return by_tier;
	if (first->standing.priority != second->standing.priority)
		return ORDER(second->standing.priority, first->standing.priority);
	if (!first->job || !second->job)
		return !first->job - !second->job;
	if (first->job->submit_time != second->job->submit_time)
		return ORDER(first->job->submit_time, second->job->submit_time);
	return ORDER(submission_order(first->job), submission_order(second->job));
}

/* Backfill tests a job that is over a limit on amounts, but not one over any other. */
static bool may_be_tested_though_limited(const slurm_job_info_t *job)
{
	const char *reason = reason_name(job->state_reason);

	return job->state_reason != WAIT_LICENSES && !strstr(reason, "Jobs") &&
	       !strstr(reason, "Wall") && !strstr(reason, "MaxNode");
}

static bool competes(const struct live *live, const slurm_job_info_t *job, enum cause cause)
{
	const reserve_info_t *reservation = live_reservation(live, job->resv_name);

	if (!job->priority || job->eligible_time > live->now ||
	    (reservation && reservation->start_time > live->now))
		return false;
	return cause <= CAUSE_LICENCES || cause == CAUSE_RESERVATION || cause == CAUSE_BEGIN_TIME ||
	       job->sched_nodes;
}

static void add_competitors(struct queue *queue, const slurm_job_info_t *job, uint32_t tasks)
{
	const struct live *live = queue->live;
	enum cause cause = cause_of_reason(job->state_reason);

	if (!job->partition || !competes(live, job, cause))
		return;

	size_t place = 0;
	/* The two schedulers try other nodes, so one may plan for a job that the other finds over a
	 * limit. */
	bool limited = (cause == CAUSE_LIMIT || cause == CAUSE_LICENCES) && !job->sched_nodes;
	bool tested = !limited || job->start_time;

	for (const partition_info_t *partition;
	     (partition = live_next_partition(live, job, &place));) {
		if (partition->state_up & PARTITION_SCHED)
			*APPEND(queue->at, queue->count) = (struct competitor){
				.job = job,
				.standing = { partition, live_qos(live, job->qos),
					      priority_in(job, partition) },
				.user = job->user_id,
				.association = job->assoc_id,
				.tasks = tasks,
				.in_reservation = job->resv_name,
				.limited = limited,
				.tested = tested,
				.maybe_tested =
					tested ? MIN(tasks, queue->scheduler.plans_for_array) -
							 !!tasks
					       : may_be_tested_though_limited(job),
			};
	}
}

static bool is_part_of(const slurm_job_info_t *job, const slurm_job_info_t *subject)
{
	return subject &&
	       (job == subject || (job->het_job_id && job->het_job_id == subject->het_job_id));
}

static void leave_out(struct queue *queue, struct subject subject)
{
	size_t kept = 0;

	queue->first_moved = SIZE_MAX;
	for (size_t i = 0; i < queue->count; i++) {
		if (is_part_of(queue->at[i].job, subject.job)) {
			queue->first_moved = MIN(queue->first_moved, kept + !!subject.tasks_before);
			queue->plan_left_out |= queue->at[i].job->sched_nodes != NULL;
			queue->at[i].tasks = subject.tasks_before;
		}
		if (queue->at[i].tasks)
			queue->at[kept++] = queue->at[i];
	}
	queue->count = kept;
}

/* The main scheduler counts its queue, and what it and backfill do can show that there is more. */
static bool has_hidden_jobs(const struct queue *queue)
{
	const struct live *live = queue->live;
	bool any_plan = false;

	if (!live_hides(live, PRIVATE_DATA_JOBS))
		return false;
	for (size_t i = 0; i < queue->count; i++)
		any_plan |= queue->at[i].job->sched_nodes != NULL;
	for (uint32_t i = 0; !any_plan && queue->scheduler.queue_length && i < live->named_count;
	     i++)
		if (live->by_name[i]->node_state & NODE_STATE_PLANNED)
			return true;
	return queue->scheduler.queue_length > queue->count ||
	       (queue->count && queue->at[0].job->state_reason == WAIT_PRIORITY);
}

/* Backfill gives each job that it tests a start time, unless the job is over a limit. */
static size_t first_unreached(const struct queue *queue)
{
	size_t first = SIZE_MAX;

	if (queue->scheduler.last_depth < queue->scheduler.depths[DEPTH_ALL] ||
	    queue->first_moved != SIZE_MAX)
		return first;
	for (size_t i = queue->count; i-- && !queue->at[i].job->start_time;)
		if (!queue->at[i].limited && backfill_has_seen(&queue->scheduler, queue->at[i].job))
			first = i;
	return first;
}

/*
 * bf_max_job_test leaves out a job that lacks licences, or nodes to be tried on. That may be so of
 * any that backfill has gone past and not given a start, or given one for another partition.
 */
static void mark_skipped(struct queue *queue)
{
	for (size_t i = queue->count; i--;) {
		const slurm_job_info_t *job = queue->at[i].job;

		if (job->start_time && !queue->past_last_start)
			queue->past_last_start = i + 1;
		queue->at[i].maybe_skipped =
			queue->past_last_start && (!job->start_time || strchr(job->partition, ','));
	}
}

/* Slurm's order is then circular, and what its sort makes of that changes with the queue. */
static bool preempts_higher_tier(const struct queue *queue)
{
	struct standing *kinds = NULL;
	size_t count = 0;
	bool found = false;

	for (const struct competitor *job = queue->at; job < queue->at + queue->count; job++) {
		size_t i = 0;

		while (i < count && (kinds[i].qos != job->standing.qos ||
				     kinds[i].partition != job->standing.partition))
			i++;
		if (i == count)
			*APPEND(kinds, count) = job->standing;
	}
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			found |= kinds[i].partition->priority_tier <
					 kinds[j].partition->priority_tier &&
				 qos_preempts(queue->live, &kinds[i], &kinds[j]);
	free(kinds);
	return found;
}

void queue_load(struct queue *queue, struct live *live, struct subject subject)
{
	*queue = (struct queue){ .live = live,
				 .scheduler = read_scheduler(live),
				 .known = SIZE_MAX };
	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if (is_waiting(job))
			add_competitors(queue, job, tasks_below(job, UINT32_MAX));
	}
	if (queue->count)
		qsort_r(queue->at, queue->count, sizeof(*queue->at), compare_competitors, live);
	queue->partly_hidden = has_hidden_jobs(queue);
	leave_out(queue, subject);
	mark_skipped(queue);
	queue->order_may_change = preempts_higher_tier(queue);
	queue->unreached = first_unreached(queue);
}

/* Preemption by QOS can put a job before one that is itself before another, which leaves doubt. */
struct position position_of(const struct queue *queue, const struct job_trial *trial)
{
	struct priority priority = priority_of(trial, &queue->scheduler);
	struct position position = {
		.least = queue->count,
		.self = {
			.job = trial->submitted,
			.standing = { trial->partition, trial->owner.qos, priority.least },
			.user = trial->owner.user,
			.association = trial->association ? trial->association->id : 0,
			.in_reservation = trial->job->reservation,
		},
	};
	struct competitor best = position.self;

	best.standing.priority = priority.most;
	for (size_t i = 0; i < queue->count; i++) {
		const struct competitor *other = &queue->at[i];
		/* Its own record stands for the earlier tasks of its array, if the subject is left
		 * out. */
		int own = other->job == trial->submitted && queue->first_moved == SIZE_MAX;

		if (compare_competitors(other, &position.self, queue->live) + own <= 0)
			position.most = i + 1;
		if (i < position.least && compare_competitors(other, &best, queue->live) + own > 0)
			position.least = i;
	}
	return position;
}

uint64_t depth_key(const struct queue *queue, const struct competitor *job, enum depth depth)
{
	uint64_t partition = job->standing.partition - queue->live->partitions->partition_array;
	const uint64_t keys[DEPTHS] = {
		[DEPTH_USER] = job->user,
		[DEPTH_PARTITION] = partition,
		[DEPTH_USER_IN_PARTITION] = partition << 32 | job->user,
		[DEPTH_ASSOCIATION] = job->association,
	};

	return keys[depth] * DEPTHS + depth;
}

bool surely_counts(const struct competitor *job, enum depth depth)
{
	return job->tested && !(depth == DEPTH_ALL && job->maybe_skipped);
}

/* How many tests those ahead take of one of the limits, up to that limit. */
static uint64_t tests_ahead(const struct queue *queue, const struct competitor *job, size_t ahead,
			    enum depth depth, bool at_most)
{
	uint64_t key = depth_key(queue, job, depth), count = 0;

	for (size_t i = 0; i < ahead && count < queue->scheduler.depths[depth]; i++)
		if (depth_key(queue, &queue->at[i], depth) == key)
			count += at_most ? queue->at[i].tested + queue->at[i].maybe_tested
					 : surely_counts(&queue->at[i], depth);
	return count;
}

bool backfill_reaches(const struct queue *queue, const struct competitor *job, size_t ahead,
		      bool for_sure)
{
	const struct scheduler *scheduler = &queue->scheduler;

	for (enum depth depth = 0; depth < DEPTHS; depth++) {
		bool at_most = for_sure && (depth != DEPTH_ALL || !scheduler->tests_all);

		if (scheduler->depths[depth] &&
		    tests_ahead(queue, job, ahead, depth, at_most) >= scheduler->depths[depth])
			return false;
	}
	/* The last cycle used up its tests, and may have done so before it came this far. */
	if (for_sure && scheduler->last_depth >= scheduler->depths[DEPTH_ALL] &&
	    ahead >= queue->past_last_start)
		return false;
	/* A job that was tested only for an immediate start has no start time either. */
	return scheduler->backfills &&
	       (ahead <= queue->unreached ||
		tests_ahead(queue, job, ahead, DEPTH_ALL, true) < scheduler->depths[DEPTH_ALL]);
}
