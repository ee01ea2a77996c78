/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/room.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/support.h"

/* NULL stays NULL. */
static void *copy_of(const void *array, size_t size)
{
	return array ? memcpy(allocated(malloc(size + 1)), array, size) : NULL;
}

static struct room keep(const struct live *live, enum berth_question question,
			const struct berth_decision *decision)
{
	const slurm_job_info_t *last = decision->last;
	struct room room = {
		.shares = allocated(calloc(decision->allocation.count + 1, sizeof(*room.shares))),
		.node_count = decision->allocation.count,
		.victims =
			copy_of(decision->victims, decision->victim_count * sizeof(*room.victims)),
		.victim_count = decision->victim_count,
		.free_at = last ? last->end_time : 0,
	};

	for (uint32_t i = 0; i < room.node_count; i++) {
		struct berth_share share = decision->allocation.shares[i];
		const struct berth_node *node = &live->shapes[share.node];

		if (question != BERTH_NOW)
			share = (struct berth_share){ .node = share.node };
		share.cores =
			copy_of(share.cores, BERTH_WORDS(node->sockets * node->cores_per_socket) *
						     sizeof(uint64_t));
		share.slots = copy_of(share.slots, node->slot_count * sizeof(uint64_t));
		room.shares[i] = share;
	}
	return room;
}

void room_free(struct room *room)
{
	for (uint32_t i = 0; i < room->node_count; i++) {
		free((void *)room->shares[i].cores);
		free((void *)room->shares[i].slots);
	}
	free(room->shares);
	free(room->victims);
	*room = (struct room){ 0 };
}

static bool decide(const struct job_trial *trial, const struct berth_query *query,
		   struct berth_decision *decision)
{
	enum berth_status status = berth_decide(trial->live->cluster, query, decision);

	if (status == BERTH_NO_MEMORY)
		allocated(NULL);
	return status == BERTH_OK;
}

/* Adds the nodes for one term with a count. As in Slurm, no node serves two terms. */
static bool pick_for_term(const struct job_trial *trial, struct berth_query query,
			  const struct node_term *term, uint64_t *picked)
{
	size_t count = trial->live->node_count;
	uint64_t *nodes = live_nodes_in(trial->live, NULL);
	struct berth_request part = *query.request;
	struct berth_gres gres[BERTH_MAX_GRES];
	struct berth_decision decision;

	for (uint32_t i = 0; i < part.gres_count; i++) {
		gres[i] = part.gres[i];
		gres[i].per_job = MIN(gres[i].per_job, term->count);
	}
	part.gres = gres;
	part.min_nodes = part.wanted_nodes = part.max_nodes = term->count;
	part.tasks = part.segment = 0;
	part.required = NULL;
	berth_bits_and(nodes, query.candidates, term->nodes, count);
	berth_bits_and_not(nodes, nodes, picked, count);
	query.request = &part;
	query.candidates = nodes;

	bool fits = decide(trial, &query, &decision);

	for (uint32_t i = 0; i < decision.allocation.count; i++)
		berth_bits_set(picked, decision.allocation.shares[i].node);
	free(nodes);
	return fits;
}

static bool find_with_counts(const struct job_trial *trial, struct berth_query query,
			     struct room *room)
{
	size_t count = trial->live->node_count;
	uint64_t *picked = live_nodes_in(trial->live, NULL);
	struct berth_request whole = *query.request;
	struct berth_decision decision;
	bool fits = true;

	for (size_t i = 0; fits && i < trial->term_count; i++)
		fits = !trial->terms[i].count ||
		       pick_for_term(trial, query, &trial->terms[i], picked);
	if (berth_bits_any(picked, count)) {
		if (whole.required)
			berth_bits_or(picked, picked, whole.required, count);
		whole.required = picked;
		whole.min_nodes = MAX(whole.min_nodes, berth_bits_count(picked, count));
		whole.max_nodes = whole.max_nodes ? MAX(whole.max_nodes, whole.min_nodes) : 0;
		whole.tasks = whole.tasks ? MAX(whole.tasks, whole.min_nodes) : 0;
	}
	query.request = &whole;
	fits = fits && decide(trial, &query, &decision);
	if (fits)
		*room = keep(trial->live, query.question, &decision);
	free(picked);
	return fits;
}

/* Of a constraint's choices, takes the first that has room the soonest. */
static bool find_among_choices(const struct job_trial *trial, struct berth_query query,
			       struct room *best)
{
	const uint64_t *candidates = query.candidates;
	uint64_t *nodes = live_nodes_in(trial->live, NULL);
	bool chooses = false, fits = false;

	for (size_t i = 0; i < trial->term_count && (!fits || best->free_at); i++) {
		struct room room = { 0 };

		if (trial->terms[i].count)
			continue;
		chooses = true;
		query.candidates = nodes;
		berth_bits_and(nodes, candidates, trial->terms[i].nodes, trial->live->node_count);
		if (find_with_counts(trial, query, &room) &&
		    (!fits || room.free_at < best->free_at)) {
			room_free(best);
			*best = room;
			fits = true;
		} else {
			room_free(&room);
		}
	}
	if (!chooses)
		fits = find_with_counts(trial, query, best);
	free(nodes);
	return fits;
}

bool find_room(const struct job_trial *trial, const struct berth_query *query, struct room *room)
{
	struct berth_query own = *query;
	struct room best = { 0 };
	uint64_t *uncounted = NULL;

	/* Slurm puts last a node that would add to a limit. */
	if (trial->counted_nodes) {
		uncounted = live_nodes_in(trial->live, NULL);
		berth_bits_not(uncounted, trial->counted_nodes, trial->live->node_count);
		own.penalties[own.penalty_count++] =
			(struct berth_penalty){ uncounted, BERTH_WEIGHT_UNIT / 2 };
	}

	bool fits = find_among_choices(trial, own, &best);

	if (room)
		*room = best;
	else
		room_free(&best);
	free(uncounted);
	return fits;
}
