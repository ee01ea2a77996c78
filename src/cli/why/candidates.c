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
	uint64_t *unreserved;  /* by others, during the job */
	uint64_t *in_sight;    /* in a reservation that has begun, and that this user can see */
	const uint64_t *own;   /* NULL unless it must keep to its reservation */
	uint64_t *other_users; /* NULL unless it shares no node with them */
};

/* Whether the reservation keeps its nodes from the job, while it lasts. */
static bool excludes(const struct job_trial *trial, const reserve_info_t *reservation)
{
	const reserve_info_t *own = live_reservation(trial->live, trial->job->reservation);

	if (!own)
		return true;
	return own != reservation && !(own->flags & RESERVE_FLAG_MAINT) &&
	       (!(own->flags & RESERVE_FLAG_OVERLAP) || reservation->flags & RESERVE_FLAG_MAINT);
}

static bool overlaps(const struct job_trial *trial, const reserve_info_t *reservation, time_t start)
{
	return reservation_meets(reservation, start, start + trial_seconds(trial)) &&
	       excludes(trial, reservation);
}

time_t remove_reserved(const struct job_trial *trial, time_t start, uint64_t *nodes)
{
	struct live *live = trial->live;
	time_t first_end = 0;

	for (uint32_t i = 0; live->reservations && i < live->reservations->record_count; i++) {
		const reserve_info_t *reservation = &live->reservations->reservation_array[i];

		if (reservation->core_spec_cnt || !overlaps(trial, reservation, start))
			continue;
		berth_bits_and_not(nodes, nodes, live_reservation_nodes(live, reservation),
				   live->node_count);
		if (!first_end || reservation->end_time < first_end)
			first_end = reservation->end_time;
	}
	return first_end;
}

static void read_reservation(struct job_trial *trial, const reserve_info_t *reservation,
			     struct marks *marks)
{
	struct live *live = trial->live;
	const uint64_t *nodes = live_reservation_nodes(live, reservation);
	bool confines = reservation == live_reservation(live, trial->job->reservation) &&
			berth_bits_any(nodes, live->node_count) &&
			!(reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES));

	if (reservation->start_time <= live->now)
		berth_bits_or(marks->in_sight, marks->in_sight, nodes, live->node_count);
	if (confines)
		marks->own = nodes;
	if (confines || overlaps(trial, reservation, live->now))
		for (uint32_t i = 0; i < reservation->core_spec_cnt; i++)
			withhold_cores(trial, &reservation->core_spec[i], confines);
}

static void read_terms(struct job_trial *trial)
{
	const struct live *live = trial->live;
	struct constraint_term *terms = constraint_terms(trial->job->features, &trial->term_count);

	trial->terms = allocated(calloc(trial->term_count + 1, sizeof(*trial->terms)));
	for (size_t i = 0; i < trial->term_count; i++) {
		trial->terms[i] = (struct node_term){ live_nodes_in(live, NULL), terms[i].count };
		BERTH_FOR_EACH_BIT(node, trial->eligible, live->node_count)
			if (meets_constraint(live->nodes->node_array[node].features, terms[i].text))
				berth_bits_set(trial->terms[i].nodes, node);
		free(terms[i].text);
	}
	free(terms);
}

static uint64_t *nodes_of_others(const struct live *live, uint32_t user)
{
	uint64_t *all = live_nodes_in(live, NULL);

	berth_bits_copy(all, live->guessed, live->node_count);
	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if (base_state(job) == JOB_RUNNING && job->user_id != user)
			live_add_nodes_of(live, job, all);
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
	if (!berth_bits_test(marks->unreserved, index) ||
	    (live_hides(trial->live, PRIVATE_DATA_RESERVATIONS) &&
	     node->node_state & NODE_STATE_RES && !berth_bits_test(marks->in_sight, index)))
		return BAR_RESERVED;
	if ((node->owner != NO_VAL && node->owner != job->user_id) || IN_EXCLUSIVE_BLOCK(node) ||
	    (marks->other_users && berth_bits_test(marks->other_users, index)))
		return BAR_OTHER_USER;
	return BARS;
}

void find_candidates(struct job_trial *trial)
{
	struct live *live = trial->live;
	const job_desc_msg_t *job = trial->job;
	bool alone = job->shared == JOB_SHARED_USER ||
		     trial->partition->flags & PART_FLAG_EXCLUSIVE_USER;
	bool chooses = !trial->request.required && berth_bits_any(trial->named, live->node_count);
	struct marks marks = {
		.listed = chooses ? trial->named : NULL,
		.excluded = live_nodes_in(live, job->exc_nodes),
		.unreserved = live_nodes_in(live, NULL),
		.in_sight = live_nodes_in(live, NULL),
		.other_users = alone ? nodes_of_others(live, job->user_id) : NULL,
	};

	trial->eligible = live_nodes_in(live, NULL);
	berth_bits_copy(trial->eligible, live_partition_nodes(live, trial->partition),
			live->node_count);
	berth_bits_copy(marks.unreserved, trial->eligible, live->node_count);
	remove_reserved(trial, live->now, marks.unreserved);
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
	read_terms(trial);
	free(marks.excluded);
	free(marks.unreserved);
	free(marks.in_sight);
	free(marks.other_users);
}
