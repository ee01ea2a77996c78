/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out a state's offer to a shape, and remembers it. */
#include "preference.h"
#include "search.h"

#define WHOLE_SHORTFALL 16384
#define SINGLE_STEPS 64

static uint32_t shortfall(uint64_t offered, uint64_t share)
{
	return offered >= share ? 0
				: WHOLE_SHORTFALL - berth_times(offered, WHOLE_SHORTFALL) / share;
}

/* One at a time, unless the gap is so wide that this would stall. */
static uint64_t step_down(uint64_t amount, uint64_t least)
{
	return amount - least > SINGLE_STEPS ? (amount - least) / 2 : 1;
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
			portion.tasks -= step_down(portion.tasks, shape->outline.least_tasks);
			continue;
		}
		while (w < wants && (shape->wants[w].basis != BERTH_PER_JOB ||
				     counts[w] <= shape->wants[w].least))
			w++;
		if (w == wants)
			return false;
		counts[w] -= step_down(counts[w], shape->wants[w].least);
		portion.tasks = tasks;
	}
	fit->tasks = portion.tasks;
	memcpy(fit->gres, counts, wants * sizeof(*counts));
	return true;
}

static struct berth_offer offer_of(struct berth_fit *fit, const struct berth_shape *shape,
				   const struct berth_state *state)
{
	const struct berth_outline *outline = &shape->outline;

	if (!fit_within(fit, shape, state,
			outline->demand.flags & BERTH_NEAR_CORES_ONLY ? BERTH_NEAR : BERTH_FULL))
		return (struct berth_offer){ 0 };

	bool bound = fit->bound_sockets;

	if (outline->want_count && berth_devices_decide(&outline->demand, state->kind) &&
	    !cut_to_placeable(fit))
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
			.offer = offer_of(&cluster->scratch->fit, shape, state),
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
