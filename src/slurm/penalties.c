/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which nodes Slurm would rather not use for a job, beyond their weight. */
#include "adapter.h"

/* Bits of a node's sched_weight. Below them is its weight, in Berth's units too. */
#define OUTSIDE_RESERVATION (UINT64_C(1) << 40)
#define NEEDS_BOOT (UINT64_C(1) << 41)

/* Among nodes of one weight. */
#define COMPLETING 1
#define IDLE 2

static uint64_t *marks;

static void penalise(struct berth_query *query, const uint64_t *nodes, uint64_t weight)
{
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

static void read_each_node(const struct job_test *test, struct berth_query *query)
{
	size_t words = BERTH_WORDS(adapter.node_count);

	marks = room_for(marks, 3 * words, sizeof(*marks));
	memset(marks, 0, 3 * words * sizeof(*marks));
	BERTH_FOR_EACH_BIT(index, words_of(test->nodes), adapter.node_count) {
		const node_record_t *node = node_record_table_ptr[index];

		if (!node)
			continue;
		if (node->sched_weight & NEEDS_BOOT)
			berth_bits_set(marks, index);
		if (node->sched_weight & OUTSIDE_RESERVATION)
			berth_bits_set(marks + words, index);
		if ((uint32_t)(node->sched_weight / BERTH_WEIGHT_UNIT) > node->config_ptr->weight)
			berth_bits_set(marks + 2 * words, index);
	}
	penalise(query, marks, NEEDS_BOOT);
	penalise(query, marks + words, OUTSIDE_RESERVATION);
	penalise(query, marks + 2 * words, BERTH_WEIGHT_UNIT);
}

void read_penalties(const struct job_test *test, struct berth_query *query)
{
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return;
	if (test->mode == SELECT_MODE_RUN_NOW && has_own_weights(test->job))
		read_each_node(test, query);
	else
		penalise(query, words_of(POWERED_DOWN_NODES), NEEDS_BOOT);
	if (test->mode == SELECT_MODE_RUN_NOW)
		return;
	if (test->from <= test->now)
		penalise(query, words_of(cg_node_bitmap), COMPLETING);
	if (adapter.settings.busy_nodes_first)
		penalise(query, words_of(idle_node_bitmap), IDLE);
}

void penalties_free(void)
{
	xfree(marks);
}
