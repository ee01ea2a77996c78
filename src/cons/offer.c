/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out a state's offer to a shape, and remembers it. */
#include "binding.h"
#include "preference.h"
#include "search.h"

#define WHOLE_SHORTFALL 16384

/* What one query may spend on searching devices for offers. Later nodes get the quick rules alone.
 */
#define MOST_OFFER_EFFORT (UINT64_C(1) << 21)

static uint32_t shortfall(uint64_t offered, uint64_t share)
{
	return offered >= share ? 0
				: WHOLE_SHORTFALL - berth_times(offered, WHOLE_SHORTFALL) / share;
}

static bool fit_within(struct berth_fit *fit, const struct berth_shape *shape,
		       const struct berth_state *state, enum berth_reach reach)
{
	return berth_fit_cpus(fit, shape, state) &&
	       (!shape->outline.want_count || berth_fit_gres(fit, reach, NULL));
}

/*
 * Where devices decide the cores, counts can promise more than a node can place.
 * Lowers the tasks, and then the job's GRES, until a trial succeeds.
 */
static bool cut_to_placeable(struct berth_fit *fit)
{
	const struct berth_shape *shape = fit->shape;
	const struct berth_state *state = fit->state;
	uint32_t wants = shape->outline.want_count;
	uint32_t tasks = fit->tasks;
	uint64_t counts[BERTH_MAX_GRES];
	struct berth_portion portion = { BERTH_FULL, tasks, counts, counts };

	memcpy(counts, fit->gres, wants * sizeof(*counts));
	while (!berth_can_place(fit, shape, state, &portion)) {
		uint32_t w = 0;

		if (portion.tasks > shape->outline.least_tasks) {
			portion.tasks -= berth_step_down(portion.tasks, shape->outline.least_tasks);
			continue;
		}
		while (w < wants && (shape->wants[w].basis != BERTH_PER_JOB ||
				     counts[w] <= shape->wants[w].least))
			w++;
		if (w == wants)
			return false;
		counts[w] -= berth_step_down(counts[w], shape->wants[w].least);
		portion.tasks = tasks;
	}
	fit->tasks = portion.tasks;
	memcpy(fit->gres, counts, wants * sizeof(*counts));
	return true;
}

/*
 * Raises the fit's tasks and job totals to what any set of devices allows. `fits` says
 * whether it has some to begin with.
 */
static bool raise_by_search(struct berth_fit *fit, const struct berth_shape *shape,
			    const struct berth_state *state, bool fits)
{
	uint32_t wants = shape->outline.want_count;
	uint32_t known = fits ? fit->tasks : 0;
	uint64_t totals[BERTH_MAX_GRES];
	uint32_t tasks = 0;

	if (!berth_fit_cpus(fit, shape, state))
		return false;
	for (uint32_t w = 0; w < wants; w++) {
		const struct berth_want *want = &shape->wants[w];

		totals[w] = berth_min(berth_binding_supply(fit, want), want->most);
		if (totals[w] < want->least && want->basis != BERTH_PER_TASK)
			return false;
	}
	for (;;) {
		uint32_t w = 0;

		while (w < wants && (shape->wants[w].basis != BERTH_PER_JOB ||
				     totals[w] <= (fits ? fit->gres[w] : shape->wants[w].least)))
			w++;
		tasks = berth_binding_most_tasks(fit, shape, state, totals, w == wants ? known : 0);
		if (w == wants || tasks >= berth_max(known, 1))
			break;
		totals[w] -=
			berth_step_down(totals[w], fits ? fit->gres[w] : shape->wants[w].least);
	}
	fit->tasks = tasks;
	for (uint32_t w = 0; w < wants; w++)
		if (shape->wants[w].basis == BERTH_PER_JOB)
			fit->gres[w] = totals[w];
	return tasks;
}

static struct berth_offer offer_of(struct berth_scratch *scratch, const struct berth_shape *shape,
				   const struct berth_state *state)
{
	const struct berth_outline *outline = &shape->outline;
	struct berth_fit *fit = &scratch->fit;

	if (!berth_fit_cpus(fit, shape, state))
		return (struct berth_offer){ 0 };

	enum berth_reach reach =
		outline->demand.flags & BERTH_NEAR_CORES_ONLY ? BERTH_NEAR : BERTH_FULL;
	bool fits = !outline->want_count || berth_fit_gres(fit, reach, NULL);
	bool bound = fit->bound_sockets || !fits;

	if (fits && outline->want_count && berth_devices_decide(&outline->demand, state->kind))
		fits = cut_to_placeable(fit);
	if (reach == BERTH_FULL && berth_binding_is_hard(shape, state->kind) &&
	    scratch->offer_effort < MOST_OFFER_EFFORT) {
		fit->effort = scratch->offer_effort;
		fit->effort_limit = MOST_OFFER_EFFORT;
		fits = raise_by_search(fit, shape, state, fits);
		fit->effort_limit = 0;
		scratch->offer_effort = fit->effort;
	}
	if (!fits)
		return (struct berth_offer){ 0 };

	struct berth_offer offer = {
		.tasks = fit->tasks,
		.shortfall = shortfall(fit->tasks, outline->share_tasks),
		.idles_gpus = outline->flexible && !outline->want_count &&
			      state->flags & BERTH_HAS_FREE_GPU,
	};

	for (uint32_t w = 0; w < outline->want_count; w++) {
		const struct berth_want *want = &shape->wants[w];

		if (want->total < BERTH_TOTALS) {
			offer.totals[want->total] = berth_min(fit->gres[w], INT32_MAX);
			offer.shortfall += shortfall(fit->gres[w], want->share);
		}
	}
	if (bound)
		offer.far = !fit_within(fit, shape, state, BERTH_NEAR) ||
			    fit->tasks < berth_min(offer.tasks, outline->share_tasks);
	return offer;
}

void berth_memos_clear(struct berth_shapes *shapes)
{
	for (size_t i = 0; i < shapes->memo_count; i++)
		shapes->memos[i].state = NULL;
}

struct berth_memo *berth_memo_for(struct berth_cluster *cluster, const struct berth_shape *shape,
				  const struct berth_state *state)
{
	uint64_t address = (uintptr_t)state;
	size_t place = berth_hash(shape->serial << 40, &address, sizeof(address));
	struct berth_memo *memo =
		&cluster->shapes->memos[place & (cluster->shapes->memo_count - 1)];

	if (memo->state != state || memo->shape != shape->serial)
		*memo = (struct berth_memo){
			.state = state,
			.shape = shape->serial,
			.offer = offer_of(cluster->scratch, shape, state),
		};
	return memo;
}

int64_t berth_memo_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			struct berth_memo *memo)
{
	const struct berth_state *state = memo->state;

	if (shape->outline.demand.flags & BERTH_LEAST_LOADED_NODE)
		return -((int64_t)state->free_cpus << 24) /
		       ((int64_t)state->kind->cores * state->kind->node.threads);

	uint64_t epoch = berth_packing_epoch(cluster->packing) + 1;

	if (memo->priced != epoch) {
		memo->priced = epoch;
		memo->cost = berth_preference_cost(cluster, shape, memo, NULL);
	}
	return memo->cost;
}
