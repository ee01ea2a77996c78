/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes on Slurm's candidates for preemption, and quotas back the victims. */
#include "slurm/sync/adapter.h"

/* How many jobs ahead to fetch. */
#define AHEAD 8

/* Backfill offers the same list many times over, so the last one is remembered. */
static struct {
	job_record_t **jobs;
	uint32_t count, next;
	bool changed, kills;
	time_t time;
	uint64_t job_changes;
	struct berth_victim *victims;
	uint32_t victim_count;
} preemptees;

static int note_candidate(void *job, void *unused)
{
	(void)unused;
	preemptees.changed |=
		preemptees.next >= preemptees.count || preemptees.jobs[preemptees.next] != job;
	preemptees.jobs[preemptees.next++] = job;
	return 0;
}

enum berth_eviction eviction_of(job_record_t *job)
{
	switch (slurm_job_preempt_mode(job)) {
	case PREEMPT_MODE_SUSPEND:
		return placer ? BERTH_KEEP : BERTH_SUSPEND;
	case PREEMPT_MODE_CANCEL:
	case PREEMPT_MODE_REQUEUE:
		return BERTH_KILL;
	default:
		return BERTH_KEEP;
	}
}

/* Slurm has sorted by this already; it only tells where one rank ends. */
static uint64_t rank_of(const job_record_t *job)
{
	uint64_t priority = job->part_ptr ? job->part_ptr->priority_tier : 0;

	if (adapter.settings.preempt_by_qos)
		priority = job->qos_ptr ? job->qos_ptr->priority : 0;
	return priority << 32 | job->node_cnt;
}

/* Reading tens of thousands of records is mostly a wait for memory. */
static void fetch(const job_record_t *job)
{
	__builtin_prefetch(&job->het_job_list);
	__builtin_prefetch(&job->node_cnt);
	__builtin_prefetch(&job->part_ptr);
	__builtin_prefetch(&job->preempt_time);
	__builtin_prefetch(&job->qos_ptr);
}

static void add_victim(struct berth_victim victim)
{
	preemptees.victims =
		room_for(preemptees.victims, preemptees.victim_count + 1, sizeof(victim));
	preemptees.victims[preemptees.victim_count++] = victim;
}

static int add_component(void *job, void *leader)
{
	if (job != leader)
		add_victim((struct berth_victim){
			.key = job,
			.eviction = preemptees.victims[preemptees.victim_count - 1].eviction,
			.attached = true,
			.signalled = preemptees.victims[preemptees.victim_count - 1].signalled,
		});
	return 0;
}

/* Adds the candidates that are in their GraceTime, or the others. True if it has left any out. */
static bool add_candidates(bool signalled)
{
	uint64_t rank = 0;
	bool left_out = false;

	for (uint32_t i = 0; i < preemptees.count; i++) {
		if (i + AHEAD < preemptees.count)
			fetch(preemptees.jobs[i + AHEAD]);

		job_record_t *job = preemptees.jobs[i];
		enum berth_eviction eviction = eviction_of(job);

		if (!eviction || (eviction == BERTH_KILL && !preemptees.kills))
			continue;
		if (signalled != (eviction == BERTH_KILL && job->preempt_time)) {
			left_out = true;
			continue;
		}
		add_victim((struct berth_victim){
			.key = job,
			.eviction = eviction,
			.next_rank = adapter.settings.strict_order || rank_of(job) != rank,
			.signalled = signalled,
		});
		rank = rank_of(job);
		if (job->het_job_list)
			list_for_each(job->het_job_list, add_component, job);
	}
	return left_out;
}

/* The flag outlives a start that a limit has stopped, so it means nothing in other modes. */
bool may_kill(const struct job_test *test)
{
#if HAVE_FEATURE_NOTICE
	return test->mode != SELECT_MODE_RUN_NOW || !(test->job->bit_flags & NEED_MORE_FEATURES);
#else
	(void)test;
	return true;
#endif
}

bool pass_preemptees(const struct job_test *test)
{
	preemptees.jobs =
		room_for(preemptees.jobs, list_count(test->candidates), sizeof(job_record_t *));
	preemptees.changed = preemptees.time != test->now ||
			     preemptees.job_changes != adapter.job_changes ||
			     preemptees.kills != may_kill(test);
	preemptees.next = 0;
	list_for_each(test->candidates, note_candidate, NULL);
	if (!preemptees.changed && preemptees.next == preemptees.count)
		return preemptees.victim_count;

	preemptees.count = preemptees.next;
	preemptees.kills = may_kill(test);
	preemptees.time = test->now;
	preemptees.job_changes = adapter.job_changes;
	preemptees.victim_count = 0;
	/* Signalled jobs go first, but are too rare to be worth a pass of their own each time. */
	if (add_candidates(false)) {
		preemptees.victim_count = 0;
		add_candidates(true);
		add_candidates(false);
	}
	if (!berth_offer_victims(adapter.cluster, preemptees.victims, preemptees.victim_count))
		preemptees.victim_count = 0;
	return preemptees.victim_count;
}

/* Jobs to be suspended are not listed for a start: gang scheduling sees the overlap. */
bool list_victims(const struct job_test *test, const struct berth_decision *decision)
{
	bool kills = false;

	for (uint32_t i = 0; i < decision->victim_count; i++) {
		const struct berth_victim *victim = &decision->victims[i];

		kills |= victim->eviction == BERTH_KILL;
		if (!test->victims || victim->attached ||
		    (victim->eviction != BERTH_KILL && test->mode == SELECT_MODE_RUN_NOW))
			continue;
		if (!*test->victims)
			*test->victims = list_create(NULL);
		list_append(*test->victims, victim->key);
	}
	/* Slurm is about to signal them, and will not say so. */
	if (kills && test->mode == SELECT_MODE_RUN_NOW)
		preemptees.time = 0;
	return kills;
}

void victims_free(void)
{
	xfree(preemptees.jobs);
	xfree(preemptees.victims);
	preemptees.count = 0;
}
