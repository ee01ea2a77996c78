/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out a state's offer to a shape, and remembers it. */
#include "preference.h"
#include "search.h"

#define WHOLE_SHORTFALL 16384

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

static struct berth_offer offer_of(struct berth_fit *fit, const struct berth_shape *shape,
				   const struct berth_state *state)
{
	const struct berth_outline *outline = &shape->outline;

	if (!fit_within(fit, shape, state, BERTH_FULL))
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
	if (fit->bound_sockets)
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
