/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes on Slurm's preemptees, and hands back the victims. */
#include "slurm/job_test/victims.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/preempt_mode.h"

/* How many jobs ahead to prefetch. */
#define AHEAD 8

/* A pass over Slurm's list, which overwrites the remembered one. */
struct comparison {
	job_record_t **next;
	bool changed;
};

static int note_preemptee(void *job, void *state)
{
	struct comparison *comparison = state;

	comparison->changed |= *comparison->next != job;
	*comparison->next++ = job;
	return 0;
}

uint32_t preemption_priority(const job_record_t *job)
{
	if (adapter.settings.preempt_by_qos)
		return job->qos_ptr ? job->qos_ptr->priority : 0;
	return job->part_ptr ? job->part_ptr->priority_tier : 0;
}

/* Priority, then size. Slurm has sorted by these, so it only tells where one rank ends. */
static uint64_t rank_of(const job_record_t *job)
{
	return (uint64_t)preemption_priority(job) << 32 | job->node_cnt;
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

static void add_victim(struct preemptees *preemptees, struct berth_victim victim)
{
	buffer_reserve(&preemptees->victims, preemptees->victim_count + 1);
	preemptees->victims.at[preemptees->victim_count++] = victim;
}

struct het_job {
	struct preemptees *preemptees;
	struct berth_victim leader;
};

static int add_component(void *job, void *state)
{
	const struct het_job *het_job = state;

	if (job != het_job->leader.key)
		add_victim(het_job->preemptees, (struct berth_victim){
							.key = job,
							.eviction = het_job->leader.eviction,
							.attached = true,
							.signalled = het_job->leader.signalled,
						});
	return 0;
}

/* Adds the preemptees that are in their GraceTime, or the others. True if it has left any out. */
static bool add_preemptees(struct preemptees *preemptees, bool signalled)
{
	uint64_t rank = 0;
	bool left_out = false;

	for (uint32_t i = 0; i < preemptees->count; i++) {
		if (i + AHEAD < preemptees->count)
			fetch(preemptees->jobs.at[i + AHEAD]);

		job_record_t *job = preemptees->jobs.at[i];
		enum berth_eviction eviction = eviction_of(job);

		if (!eviction || (eviction == BERTH_KILL && !preemptees->kills))
			continue;
		if (signalled != (eviction == BERTH_KILL && job->preempt_time)) {
			left_out = true;
			continue;
		}
		add_victim(preemptees, (struct berth_victim){
					       .key = job,
					       .eviction = eviction,
					       .next_rank = adapter.settings.strict_order ||
							    rank_of(job) != rank,
					       .signalled = signalled,
				       });
		rank = rank_of(job);
		if (job->het_job_list) {
			struct het_job het_job = {
				preemptees, preemptees->victims.at[preemptees->victim_count - 1]
			};

			list_for_each(job->het_job_list, add_component, &het_job);
		}
	}
	return left_out;
}

/* The flag outlives a start that a limit has stopped, so it means nothing in other modes. */
bool may_kill(const struct job_test *test)
{
	return test->mode != SELECT_MODE_RUN_NOW || !JOB_HAS_MORE_ALTERNATIVES(test->job);
}

bool pass_preemptees(struct preemptees *preemptees, const struct job_test *test)
{
	uint32_t count = list_count(test->preemptees);

	buffer_reserve(&preemptees->jobs, count);

	struct comparison comparison = {
		.next = preemptees->jobs.at,
		.changed = preemptees->count != count || preemptees->time != test->now ||
			   preemptees->job_changes != adapter.job_changes ||
			   preemptees->kills != may_kill(test),
	};

	list_for_each(test->preemptees, note_preemptee, &comparison);
	if (!comparison.changed)
		return preemptees->victim_count;

	preemptees->count = count;
	preemptees->kills = may_kill(test);
	preemptees->time = test->now;
	preemptees->job_changes = adapter.job_changes;
	preemptees->victim_count = 0;
	/* Signalled jobs go first, but are too rare to be worth a pass of their own each time. */
	if (add_preemptees(preemptees, false)) {
		preemptees->victim_count = 0;
		add_preemptees(preemptees, true);
		add_preemptees(preemptees, false);
	}
	if (!berth_set_preemptees(adapter.cluster, preemptees->victims.at,
				  preemptees->victim_count))
		preemptees->victim_count = 0;
	return preemptees->victim_count;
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
	return kills;
}

void preemptees_expire(struct preemptees *preemptees)
{
	preemptees->time = 0;
}

void preemptees_free(struct preemptees *preemptees)
{
	buffer_free(&preemptees->jobs);
	buffer_free(&preemptees->victims);
	preemptees->count = 0;
}
