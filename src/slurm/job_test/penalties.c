/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which nodes Slurm would rather not use for a job, beyond their weight. */
#include "slurm/job_test/penalties.h"

/* Bits of a node's sched_weight. Below them is its weight, in Berth's units too. */
#define SLURM_OUTSIDE_RESERVATION (UINT64_C(1) << 40)
#define SLURM_NOT_UP (UINT64_C(1) << 41)

/* Each outweighs any Weight, and all that come before it. */
#define OUTSIDE_RESERVATION (UINT64_C(1) << 40)
#define BOOTING (UINT64_C(1) << 41)
#define NEEDS_BOOT (UINT64_C(1) << 42)

/* Among nodes of one weight. */
#define DELAYED 1
#define IDLE 2

/* A penalty on all candidates changes no choice, and would keep a sample from sufficing. */
static void penalise(struct berth_query *query, const uint64_t *nodes, uint64_t weight)
{
	if (query->penalty_count == BERTH_MAX_PENALTIES)
		error("berth: a penalty on nodes is left out; BERTH_MAX_PENALTIES is too low");
	else if (berth_bits_overlap(query->candidates, nodes, adapter.node_count) &&
		 !berth_bits_subset(query->candidates, nodes, adapter.node_count))
		query->penalties[query->penalty_count++] = (struct berth_penalty){ nodes, weight };
}

static bool caps_nodes(const uint64_t *limits)
{
	return limits && limits[TRES_ARRAY_NODE] != INFINITE64;
}

static bool qos_caps_nodes(const slurmdb_qos_rec_t *qos)
{
	return qos && (caps_nodes(qos->grp_tres_ctld) || caps_nodes(qos->max_tres_pu_ctld) ||
		       caps_nodes(qos->max_tres_pa_ctld));
}

/* Under such a limit, nodes that the group uses already are preferred. */
static bool has_node_limit(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK, .qos = READ_LOCK };

	if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS))
		return false;
	assoc_mgr_lock(&locks);

	bool limited = qos_caps_nodes(job->qos_ptr) ||
		       (job->part_ptr && qos_caps_nodes(job->part_ptr->qos_ptr));

	for (const slurmdb_assoc_rec_t *assoc = job->assoc_ptr; assoc && assoc->usage && !limited;
	     assoc = assoc->usage->parent_assoc_ptr)
		limited = caps_nodes(assoc->grp_tres_ctld);
	assoc_mgr_unlock(&locks);
	return limited;
}

static bool has_own_weights(const job_record_t *job)
{
	return (job->resv_ptr && job->resv_ptr->flags & RESERVE_FLAG_FLEX) ||
	       (adapter.settings.node_features && job->details->feature_list_use) ||
	       has_node_limit(job);
}

static void read_each_node(struct penalties *kept, const struct job_test *test,
			   struct berth_query *query)
{
	size_t words = BERTH_WORDS(adapter.node_count);

	buffer_reserve(&kept->needs_boot, words);
	buffer_reserve(&kept->outside_reservation, words);
	buffer_reserve(&kept->heavier, words);
	berth_bits_clear_all(kept->needs_boot.at, adapter.node_count);
	berth_bits_clear_all(kept->outside_reservation.at, adapter.node_count);
	berth_bits_clear_all(kept->heavier.at, adapter.node_count);
	BERTH_FOR_EACH_BIT(index, words_of(test->nodes), adapter.node_count) {
		const node_record_t *node = node_record_table_ptr[index];

		if (!node)
			continue;
		if (node->sched_weight & SLURM_NOT_UP &&
		    !berth_bits_test(words_of(booting_node_bitmap), index))
			berth_bits_set(kept->needs_boot.at, index);
		if (node->sched_weight & SLURM_OUTSIDE_RESERVATION)
			berth_bits_set(kept->outside_reservation.at, index);
		if ((uint32_t)(node->sched_weight / BERTH_WEIGHT_UNIT) > node->config_ptr->weight)
			berth_bits_set(kept->heavier.at, index);
	}
	penalise(query, kept->needs_boot.at, NEEDS_BOOT);
	penalise(query, kept->outside_reservation.at, OUTSIDE_RESERVATION);
	penalise(query, kept->heavier.at, BERTH_WEIGHT_UNIT);
}

/* Slurm has no bitmap of these, so after a change to any node all are read, once a second. */
static const uint64_t *rebooting_nodes(struct penalties *kept, time_t now)
{
	if (kept->generation == adapter.generation &&
	    (last_node_update < kept->time || now == kept->time))
		return kept->rebooting.at;
	kept->generation = adapter.generation;
	kept->time = now;
	buffer_reserve(&kept->rebooting, BERTH_WORDS(adapter.node_count));
	berth_bits_clear_all(kept->rebooting.at, adapter.node_count);
	for (uint32_t i = 0; i < adapter.node_count; i++) {
		const node_record_t *node = node_record_table_ptr[i];

		if (node && (IS_NODE_REBOOT_REQUESTED(node) || IS_NODE_REBOOT_ISSUED(node)))
			berth_bits_set(kept->rebooting.at, i);
	}
	return kept->rebooting.at;
}

/* Nodes on which a job that is planned may start late. */
static const uint64_t *delayed_nodes(struct penalties *kept, const struct job_test *test)
{
	const uint64_t *nodes = rebooting_nodes(kept, test->now);

	if (test->from > test->now)
		return nodes;
	buffer_reserve(&kept->delayed, BERTH_WORDS(adapter.node_count));
	berth_bits_or(kept->delayed.at, nodes, words_of(cg_node_bitmap), adapter.node_count);
	return kept->delayed.at;
}

void read_penalties(struct penalties *kept, const struct job_test *test, struct berth_query *query)
{
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return;
	if (test->mode == SELECT_MODE_RUN_NOW && has_own_weights(test->job))
		read_each_node(kept, test, query);
	else
		penalise(query, words_of(POWERED_DOWN_NODES), NEEDS_BOOT);
	penalise(query, words_of(booting_node_bitmap), BOOTING);
	if (test->mode == SELECT_MODE_RUN_NOW)
		return;
	penalise(query, delayed_nodes(kept, test), DELAYED);
	if (adapter.settings.busy_nodes_first)
		penalise(query, words_of(idle_node_bitmap), IDLE);
}

void penalties_free(struct penalties *kept)
{
	buffer_free(&kept->needs_boot);
	buffer_free(&kept->outside_reservation);
	buffer_free(&kept->heavier);
	buffer_free(&kept->delayed);
	buffer_free(&kept->rebooting);
	kept->generation = 0;
}
