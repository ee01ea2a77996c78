/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns decisions into the ring's records. */
#include "slurm/job_test/recent.h"

#include "cons/reason.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/hooks.h"

/* How far down Slurm's list to look for a job that was spared. */
#define MOST_LOOKED_AT 64

static struct {
	const job_record_t *job; /* NULL if no start is expected */
	struct stats_start start;
	/* By job id: where in the ring a victim's last record may be. */
	uint16_t places[4 * STATS_PREEMPTIONS];
} noted;

static void name_node(char name[STATS_NAME_SIZE], uint32_t index)
{
	const node_record_t *node =
		index < (uint32_t)node_record_count ? node_record_table_ptr[index] : NULL;

	strncpy(name, node && node->name ? node->name : "", STATS_NAME_SIZE - 1);
}

static void describe_ranked(struct stats_node *record, const struct berth_ranked_node *ranked)
{
	name_node(record->name, ranked->node);
	record->weight = ranked->weight;
	record->free_cpus = ranked->free_cpus;
}

static struct stats_preemptee describe_preemptee(const job_record_t *job)
{
	return (struct stats_preemptee){
		.job_id = job->job_id,
		.priority = preemption_priority(job),
		.nodes = job->node_cnt,
		.cpus = job->total_cpus,
	};
}

static bool is_victim(const struct berth_decision *decision, const void *key)
{
	for (uint32_t i = 0; i < decision->victim_count; i++)
		if (decision->victims[i].key == key)
			return true;
	return false;
}

static struct stats_preemptee first_spared(const struct berth_decision *decision,
					   const struct preemptees *preemptees)
{
	for (uint32_t i = 0; i < MIN(preemptees->victim_count, MOST_LOOKED_AT); i++)
		if (!is_victim(decision, preemptees->victims.at[i].key))
			return describe_preemptee(preemptees->victims.at[i].key);
	return (struct stats_preemptee){ 0 };
}

static uint32_t node_in_common(const job_record_t *job, const struct berth_allocation *allocation)
{
	for (uint32_t i = 0; job->node_bitmap && i < allocation->count; i++) {
		uint32_t node = allocation->shares[i].node;

		if (node < size_of_bitmap(job->node_bitmap) &&
		    berth_bits_test(words_of(job->node_bitmap), node))
			return node;
	}
	return BERTH_NONE;
}

static uint16_t *place_of(const job_record_t *victim)
{
	return &noted.places[victim->job_id % (sizeof(noted.places) / sizeof(*noted.places))];
}

/* Slurm asks again and again until the victims have gone. */
static bool is_recorded(const struct stats_ring *ring, const job_record_t *victim,
			const job_record_t *job)
{
	const struct stats_preemption *last = &ring->preemptions[*place_of(victim)];

	return last->victim.job_id == victim->job_id && last->restarts == victim->restart_cnt &&
	       last->for_job_id == job->job_id;
}

static void record_victims(struct stats_ring *ring, const struct job_test *test,
			   const struct berth_decision *decision,
			   const struct preemptees *preemptees)
{
	struct stats_preemption record = {
		.time = test->now,
		.spared = first_spared(decision, preemptees),
		.for_job_id = test->job->job_id,
		.victim_count = decision->victim_count,
		.preemptee_count = preemptees->victim_count,
	};

	for (uint32_t i = 0; i < decision->victim_count; i++) {
		const struct berth_victim *victim = &decision->victims[i];
		const job_record_t *job = victim->key;

		if (victim->signalled || is_recorded(ring, job, test->job))
			continue;
		record.victim = describe_preemptee(job);
		record.restarts = job->restart_cnt;
		record.flags = (victim->eviction == BERTH_SUSPEND ? STATS_SUSPENDED : 0) |
			       (adapter.settings.preempt_by_qos ? STATS_BY_QOS : 0) |
			       (adapter.settings.strict_order ? STATS_STRICT_ORDER : 0) |
			       (victim->attached ? STATS_WITH_LEADER : 0);
		name_node(record.node, node_in_common(job, &decision->allocation));
		*place_of(job) = stats_ring_add_preemption(ring, &record);
		count_event(STATS_VICTIM);
	}
}

void recent_note_decision(const struct job_test *test, const struct berth_query *query,
			  const struct berth_decision *decision,
			  const struct preemptees *preemptees)
{
	struct stats_ring *ring = stats_ring();

	/* Answers that stock overrules would explain nothing. */
	if (!ring || plugin_hooks->only_watches)
		return;

	struct berth_reason reason = berth_decision_reason(adapter.cluster, query, decision);

	noted.job = test->job;
	noted.start.rule = reason.rule;
	noted.start.offered = berth_bits_count(query->candidates, adapter.node_count);
	noted.start.by_alps_order = false;
	describe_ranked(&noted.start.chosen, &reason.chosen);
	describe_ranked(&noted.start.runner_up, &reason.runner_up);
	if (decision->victim_count)
		record_victims(ring, test, decision, preemptees);
}

void recent_note_alps_order(void)
{
	noted.start.by_alps_order = true;
}

void recent_note_start(const job_record_t *job)
{
	struct stats_ring *ring = stats_ring();

	if (!ring || job != noted.job || !IS_JOB_RUNNING(job))
		return;
	noted.job = NULL;
	/* An array's task has only now been given its own id. */
	noted.start.job_id = job->job_id;
	noted.start.time = job->start_time;
	stats_ring_add_start(ring, &noted.start);
	count_event(STATS_START);
}
