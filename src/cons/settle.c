/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides a job's GRES among its nodes, and makes its shares. */
#include "split.h"
#include "tasks.h"

struct plan {
	enum berth_reach reach;
	bool even; /* GRES totals are split evenly, instead of as much as possible on each node */
};

static uint64_t *limits_of(const struct berth_search *search, uint32_t pick)
{
	return search->scratch->counts + 2 * (size_t)pick * search->shape->outline.want_count;
}

static uint64_t *counts_of(const struct berth_search *search, uint32_t pick)
{
	return limits_of(search, pick) + search->shape->outline.want_count;
}

static bool make_room_for_counts(struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;
	size_t room = 2 * (size_t)search->pick_count * search->shape->outline.want_count;

	if (room <= scratch->count_room)
		return true;

	uint64_t *counts = realloc(scratch->counts, 2 * room * sizeof(*counts));

	if (!counts) {
		search->cluster->short_of_memory = true;
		return false;
	}
	scratch->counts = counts;
	scratch->count_room = 2 * room;
	return true;
}

/* The most of `left` that one of `nodes` nodes may have, if each is to have some. */
static uint64_t part_of(uint64_t left, uint64_t nodes, bool even)
{
	return berth_max(even ? berth_divide_up(left, nodes) : berth_less(left, nodes - 1), 1);
}

/*
 * Gives each node its part of the GRES totals, in order. That fixes how many
 * tasks it can take, which goes in its hand's room, and how many it should,
 * which goes in its hand's tasks.
 */
static bool divide_gres(struct berth_search *search, const struct plan *plan)
{
	const struct berth_shape *shape = search->shape;
	struct berth_fit *fit = &search->scratch->fit;
	uint32_t wants = shape->outline.want_count;
	uint64_t tasks = berth_job_tasks(search);
	uint64_t left[BERTH_MAX_GRES];

	for (uint32_t w = 0; w < wants; w++)
		left[w] = shape->wants[w].basis == BERTH_PER_JOB ? shape->wants[w].each : 0;
	for (uint32_t i = 0; i < search->pick_count; i++) {
		const struct berth_state *state = search->scratch->picks[i].state;
		uint32_t nodes = search->pick_count - i;
		uint64_t *limits = limits_of(search, i);

		for (uint32_t w = 0; w < wants; w++) {
			const struct berth_want *want = &shape->wants[w];

			limits[w] = want->most;
			if (want->basis == BERTH_PER_JOB)
				limits[w] = part_of(left[w], nodes, plan->even);
			else if (want->basis == BERTH_PER_TASK && !search->request->required_tasks)
				limits[w] =
					berth_times(want->each, part_of(tasks, nodes, plan->even));
			limits[w] = berth_max(limits[w], want->least);
		}

		bool as_before = i && state == fit->state &&
				 !memcmp(limits, limits_of(search, i - 1), wants * sizeof(*limits));

		if (!as_before && !(berth_fit_cpus(fit, shape, state) &&
				    berth_fit_gres(fit, plan->reach, limits))) {
			search->culprit = i;
			return false;
		}
		for (uint32_t w = 0; w < wants; w++) {
			counts_of(search, i)[w] = fit->gres[w];
			left[w] = berth_less(left[w], fit->gres[w]);
		}
		search->scratch->hands[i].room = fit->tasks;
		search->scratch->hands[i].tasks = fit->paced_tasks;
		tasks = berth_less(tasks, fit->tasks);
	}
	for (uint32_t w = 0; w < wants; w++)
		if (left[w])
			return false;
	return true;
}

static bool is_untouched(const struct berth_search *search, uint32_t node)
{
	const uint64_t *overlaid = search->query->overlay.nodes;

	return !search->cluster->hosts[node].count &&
	       !(overlaid && berth_bits_test(overlaid, node));
}

static bool make_shares(struct berth_search *search, enum berth_reach reach)
{
	struct berth_scratch *scratch = search->scratch;
	const struct berth_query *query = search->query;
	size_t wants = search->shape->outline.want_count;
	uint64_t *details = scratch->details;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		const struct berth_pick *pick = &scratch->picks[i];
		const struct berth_kind *kind = pick->state->kind;
		struct berth_share *share = &scratch->shares[i];
		struct berth_portion portion = { .reach = reach, .tasks = scratch->hands[i].tasks };

		if (wants) {
			portion.limits = limits_of(search, i);
			portion.counts = counts_of(search, i);
		}
		if (i && pick->state == pick[-1].state && portion.tasks == share[-1].tasks &&
		    (!wants || !memcmp(portion.limits, limits_of(search, i - 1),
				       2 * wants * sizeof(uint64_t)))) {
			*share = share[-1];
			share->node = pick->node;
			if (!share->cores || (is_untouched(search, pick->node) &&
					      is_untouched(search, pick[-1].node)))
				continue;
		} else {
			if (!berth_place(search, pick->state, &portion, share, details)) {
				search->culprit = i;
				return false;
			}
			details += kind->node.slot_count;
		}
		share->node = pick->node;
		share->cores = NULL;
		if (query->question == BERTH_NOW || query->name_cores) {
			struct berth_load *load = berth_load_at(
				search->cluster, pick->node, &search->view->rule, &search->moment);

			berth_load_withhold(load, pick->node, &query->overlay);
			berth_name_cores(&scratch->fit, load, details);
			share->cores = details;
			details += kind->words;
		}
	}
	return true;
}

static bool follow(struct berth_search *search, const struct plan *plan)
{
	search->reach = plan->reach;
	if (search->shape->outline.want_count) {
		if (!divide_gres(search, plan))
			return false;
	} else {
		for (uint32_t i = 0; i < search->pick_count; i++)
			search->scratch->hands[i].tasks = search->scratch->hands[i].room =
				search->scratch->picks[i].offer.tasks;
	}
	return berth_divide_tasks(search) && make_shares(search, plan->reach);
}

static void adopt_part(struct berth_search *search, uint32_t pick, uint32_t tasks,
		       const uint32_t *totals)
{
	for (uint32_t w = 0; w < search->shape->outline.want_count; w++) {
		const struct berth_want *want = &search->shape->wants[w];

		limits_of(search, pick)[w] = counts_of(search, pick)[w] =
			want->total < BERTH_TOTALS ? totals[want->total] : want->most;
	}
	search->scratch->hands[pick].room = search->scratch->hands[pick].tasks = tasks;
}

static bool split_totals(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	const uint16_t *named = request->required ? request->required_tasks : NULL;
	uint32_t count = search->pick_count;
	struct berth_split split;
	bool found = berth_split_begin(&split, search);

	for (uint32_t i = 0; found && named && i < count; i++)
		if (berth_bits_test(request->required, split.nodes[i].node))
			split.nodes[i].least_tasks = *named++;
	found = found && (berth_split_greedily(&split, count) ||
			  berth_split_exactly(&split, count, count, count));
	for (uint32_t i = 0; found && i < count; i++)
		adopt_part(search, i, split.nodes[i].tasks, split.nodes[i].totals);
	berth_split_free(&split);
	return found;
}

/* Gives each node what a search has shown it to hold. */
static bool follow_search(struct berth_search *search)
{
	const struct berth_pick *picks = search->scratch->picks;

	search->reach = BERTH_SEARCH;
	/* If these nodes have no split, that is the fault of none in particular. */
	search->culprit = UINT32_MAX;
	if (!search->need.least.totals[0])
		for (uint32_t i = 0; i < search->pick_count; i++)
			adopt_part(search, i, picks[i].offer.tasks, picks[i].offer.totals);
	else if (!split_totals(search))
		return false;
	return berth_divide_tasks(search) && make_shares(search, BERTH_SEARCH);
}

bool berth_settle(struct berth_search *search)
{
	static const struct plan plans[] = {
		{ BERTH_NEAR, false },
		{ BERTH_FULL, false },
		{ BERTH_FULL, true },
	};

	if (!search->shape->outline.want_count) {
		/* Offers of CPUs alone are exact, so these nodes are known to do. */
		if (search->query->question == BERTH_EVER && !search->request->required_tasks) {
			for (uint32_t i = 0; i < search->pick_count; i++)
				search->scratch->shares[i].node = search->scratch->picks[i].node;
			return true;
		}
		return follow(search, &plans[1]);
	}
	if (!make_room_for_counts(search))
		return false;
	if ((search->request->flags & BERTH_SPREAD_TASKS || berth_has_segments(search)) &&
	    follow(search, &(struct plan){ BERTH_NEAR, true }))
		return true;
	for (size_t i = 0; i < sizeof(plans) / sizeof(*plans); i++) {
		if (follow(search, &plans[i]))
			return true;
		/* No node has promised to be near. */
		if (plans[i].reach == BERTH_NEAR)
			search->culprit = UINT32_MAX;
	}
	for (uint32_t i = 0; i < search->pick_count; i++)
		if (berth_split_matters(search->shape, search->scratch->picks[i].state->kind))
			return follow_search(search);
	return false;
}
