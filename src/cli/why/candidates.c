/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the nodes that the controller would offer to the select plugin for a job. */
#include "cli/why/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support.h"
#include "cli/why/constraint.h"

static void withhold_cores(struct job_trial *trial, const resv_core_spec_t *part, bool others)
{
	uint32_t node = live_node_called(trial->live, part->node_name);

	if (node == trial->live->node_count)
		return;

	uint64_t *reserved = berth_core_array_node(trial->reserved_cores, node);
	size_t cores = berth_core_array_cores(trial->reserved_cores, node);
	uint64_t *set = allocated(berth_bits_create(cores));

	berth_bits_parse(set, cores, part->core_id ? part->core_id : "");
	if (others)
		berth_bits_not(set, set, cores);
	berth_bits_or(reserved, reserved, set, cores);
	free(set);
	berth_bits_set(trial->partly_reserved, node);
}

struct marks {
	uint64_t *listed; /* by --nodelist, if the job chooses among them */
	uint64_t *excluded;
	uint64_t *reserved;    /* for others, during the job */
	uint64_t *in_sight;    /* in a reservation that has begun, and that this user can see */
	uint64_t *own;	       /* NULL unless it must keep to its reservation */
	uint64_t *other_users; /* NULL unless it shares no node with them */
};

static void read_reservation(struct job_trial *trial, const reserve_info_t *reservation,
			     struct marks *marks)
{
	const struct live *live = trial->live;
	bool own =
		trial->job->reservation && strcmp(trial->job->reservation, reservation->name) == 0;
	uint64_t *nodes = live_nodes_in(live, reservation->node_list);

	if (reservation->start_time <= live->now)
		berth_bits_or(marks->in_sight, marks->in_sight, nodes, live->node_count);
	if (own && !marks->own && berth_bits_any(nodes, live->node_count) &&
	    !(reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES))) {
		for (uint32_t i = 0; i < reservation->core_spec_cnt; i++)
			withhold_cores(trial, &reservation->core_spec[i], true);
		marks->own = nodes;
		return;
	}
	if (!own && reservation->end_time > live->now &&
	    reservation->start_time < live->now + 60 * (time_t)trial->minutes) {
		for (uint32_t i = 0; i < reservation->core_spec_cnt; i++)
			withhold_cores(trial, &reservation->core_spec[i], false);
		if (!reservation->core_spec_cnt)
			berth_bits_or(marks->reserved, marks->reserved, nodes, live->node_count);
		if (reservation->start_time > trial->next_reservation &&
		    reservation->start_time > live->now)
			trial->next_reservation = reservation->start_time;
	}
	free(nodes);
}

static uint64_t *nodes_of_others(const struct live *live, uint32_t user)
{
	uint64_t *all = live_nodes_in(live, NULL);

	berth_bits_copy(all, live->guessed, live->node_count);
	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if ((job->job_state & JOB_STATE_BASE) != JOB_RUNNING || job->user_id == user)
			continue;

		uint64_t *nodes = live_nodes_in(live, job->nodes);

		berth_bits_or(all, all, nodes, live->node_count);
		free(nodes);
	}
	return all;
}

/* BARS if the node is open. */
static enum bar bar_of(const struct job_trial *trial, const struct marks *marks, uint32_t index)
{
	const node_info_t *node = &trial->live->nodes->node_array[index];
	const job_desc_msg_t *job = trial->job;

	if (!meets_constraint(node->features, job->features))
		return BAR_FEATURES;
	if (berth_bits_test(marks->excluded, index) ||
	    (marks->listed && !berth_bits_test(marks->listed, index)))
		return BAR_EXCLUDED;
	if (node->tmp_disk < given32(job->pn_min_tmp_disk))
		return BAR_SMALL_DISK;
	if (marks->own && !berth_bits_test(marks->own, index))
		return BAR_NOT_RESERVED_FOR_IT;
	if (!berth_bits_test(trial->live->up, index))
		return BAR_DOWN;
	if (berth_bits_test(marks->reserved, index) ||
	    (node->node_state & NODE_STATE_RES && !berth_bits_test(marks->in_sight, index)))
		return BAR_RESERVED;
	if ((node->owner != NO_VAL && node->owner != job->user_id) ||
	    (marks->other_users && berth_bits_test(marks->other_users, index)))
		return BAR_OTHER_USER;
	return BARS;
}

void find_candidates(struct job_trial *trial)
{
	const struct live *live = trial->live;
	const job_desc_msg_t *job = trial->job;
	bool alone = job->shared == JOB_SHARED_USER ||
		     trial->partition->flags & PART_FLAG_EXCLUSIVE_USER;
	bool chooses = !trial->request.required && berth_bits_any(trial->named, live->node_count);
	struct marks marks = {
		.listed = chooses ? trial->named : NULL,
		.excluded = live_nodes_in(live, job->exc_nodes),
		.reserved = live_nodes_in(live, NULL),
		.in_sight = live_nodes_in(live, NULL),
		.other_users = alone ? nodes_of_others(live, job->user_id) : NULL,
	};

	trial->eligible = live_nodes_in(live, trial->partition->nodes);
	trial->open = live_nodes_in(live, NULL);
	trial->partly_reserved = live_nodes_in(live, NULL);
	trial->reserved_cores = allocated(berth_cluster_core_array(live->cluster));
	trial->partition_size = berth_bits_count(trial->eligible, live->node_count);
	for (uint32_t i = 0; live->reservations && i < live->reservations->record_count; i++)
		read_reservation(trial, &live->reservations->reservation_array[i], &marks);
	BERTH_FOR_EACH_BIT(node, trial->eligible, live->node_count) {
		enum bar bar = bar_of(trial, &marks, node);

		if (bar == BARS)
			berth_bits_set(trial->open, node);
		else
			trial->barred[bar]++;
		if (bar < LASTING_BARS)
			berth_bits_clear(trial->eligible, node);
	}
	free(marks.excluded);
	free(marks.reserved);
	free(marks.in_sight);
	free(marks.own);
	free(marks.other_users);
}
