/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out what a node in some state can give a shape, and remembers it. */
#include "cons/fit/node_fit.h"

#include "cons/fit/binding.h"
#include "cons/fit/cpus.h"
#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/place.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "core/arithmetic.h"
#include "core/hash.h"

#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

/* Puts a shape's serial in the bits of the hash's seed where addresses hardly differ. */
#define SERIAL_SHIFT 40

#define MEMOS_PER_NODE 4
#define FEWEST_MEMOS 1024

/* In fixed point. One for tasks and one for each GRES total must add up within 16 bits. */
#define WHOLE_SHORTFALL 16384

static uint32_t shortfall(uint64_t amount, uint64_t even_part)
{
	return amount >= even_part
		       ? 0
		       : WHOLE_SHORTFALL - berth_times(amount, WHOLE_SHORTFALL) / even_part;
}

static bool fit_within(struct berth_fit_work *fit, const struct berth_shape *shape,
		       const struct berth_state *state, enum berth_reach reach)
{
	return berth_fit_cpus(fit, shape, state) &&
	       (!shape->key.gres_count || berth_fit_gres(fit, reach, NULL));
}

/*
 * Where devices decide the cores, counts can promise more than a node can place.
 * Lowers the tasks, and then the job's GRES, until a trial succeeds.
 */
static bool cut_to_placeable(struct berth_fit_work *fit)
{
	const struct berth_shape *shape = fit->shape;
	const struct berth_state *state = fit->state;
	uint32_t gres_count = shape->key.gres_count;
	uint32_t tasks = fit->tasks;
	uint64_t counts[BERTH_MAX_GRES];
	struct berth_portion portion = {
		.reach = BERTH_FULL,
		.tasks = tasks,
		.limits = counts,
		.counts = counts,
		.preferred_slot = BERTH_NONE,
	};

	memcpy(counts, fit->gres, gres_count * sizeof(*counts));
	while (!berth_can_place(fit, shape, state, &portion)) {
		uint32_t g = 0;

		if (portion.tasks > shape->key.least_tasks) {
			portion.tasks -= berth_step_down(portion.tasks, shape->key.least_tasks);
			continue;
		}
		while (g < gres_count && (shape->gres_requests[g].basis != BERTH_PER_JOB ||
					  counts[g] <= shape->gres_requests[g].least))
			g++;
		if (g == gres_count)
			return false;
		counts[g] -= berth_step_down(counts[g], shape->gres_requests[g].least);
		portion.tasks = tasks;
	}
	fit->tasks = portion.tasks;
	memcpy(fit->gres, counts, gres_count * sizeof(*counts));
	return true;
}

/*
 * Raises the fit's tasks and job totals to what any set of devices allows. `fits` says
 * whether it has some to begin with.
 */
static bool raise_by_search(struct berth_fit_work *fit, const struct berth_shape *shape,
			    const struct berth_state *state, bool fits)
{
	uint32_t gres_count = shape->key.gres_count;
	uint32_t known = fits ? fit->tasks : 0;
	uint64_t totals[BERTH_MAX_GRES];
	uint32_t tasks = 0;

	if (!berth_fit_cpus(fit, shape, state))
		return false;
	for (uint32_t g = 0; g < gres_count; g++) {
		const struct berth_gres_request *gres_request = &shape->gres_requests[g];

		totals[g] = berth_min(berth_binding_supply(fit, gres_request), gres_request->most);
		if (totals[g] < gres_request->least && gres_request->basis != BERTH_PER_TASK)
			return false;
	}
	for (;;) {
		uint32_t g = 0;

		while (g < gres_count &&
		       (shape->gres_requests[g].basis != BERTH_PER_JOB ||
			totals[g] <= (fits ? fit->gres[g] : shape->gres_requests[g].least)))
			g++;
		tasks = berth_binding_most_tasks(fit, shape, state, totals,
						 g == gres_count ? known : 0);
		if (g == gres_count || tasks >= berth_max(known, 1))
			break;
		totals[g] -= berth_step_down(totals[g],
					     fits ? fit->gres[g] : shape->gres_requests[g].least);
	}
	fit->tasks = tasks;
	for (uint32_t g = 0; g < gres_count; g++)
		if (shape->gres_requests[g].basis == BERTH_PER_JOB)
			fit->gres[g] = totals[g];
	return tasks;
}

static struct berth_node_fit node_fit_of(struct berth_fit_work *fit,
					 const struct berth_shape *shape,
					 const struct berth_state *state)
{
	const struct berth_shape_key *key = &shape->key;

	if (!berth_fit_cpus(fit, shape, state))
		return (struct berth_node_fit){ 0 };

	enum berth_reach reach =
		key->demand.flags & BERTH_NEAR_CORES_ONLY ? BERTH_NEAR : BERTH_FULL;
	bool fits = !key->gres_count || berth_fit_gres(fit, reach, NULL);
	bool bound = fit->bound_sockets || !fits;

	if (fits && key->gres_count && berth_devices_decide(&key->demand, state->node_class))
		fits = cut_to_placeable(fit);
	if (reach == BERTH_FULL && berth_binding_is_hard(shape, state->node_class) &&
	    fit->memo_effort < BERTH_MOST_MEMO_EFFORT) {
		fit->effort = fit->memo_effort;
		fit->effort_limit = BERTH_MOST_MEMO_EFFORT;
		fits = raise_by_search(fit, shape, state, fits);
		fit->effort_limit = 0;
		fit->memo_effort = fit->effort;
	}
	if (!fits)
		return (struct berth_node_fit){ 0 };

	struct berth_node_fit node_fit = {
		.tasks = fit->tasks,
		.shortfall = shortfall(fit->tasks, key->even_tasks),
		.idles_gpus =
			key->flexible && !key->gres_count && state->flags & BERTH_HAS_FREE_GPU,
	};

	for (uint32_t g = 0; g < key->gres_count; g++) {
		const struct berth_gres_request *gres_request = &shape->gres_requests[g];

		if (gres_request->total < BERTH_TOTALS) {
			node_fit.gres_totals[gres_request->total] =
				berth_min(fit->gres[g], INT32_MAX);
			node_fit.shortfall += shortfall(fit->gres[g], gres_request->even_part);
		}
	}
	if (bound)
		node_fit.far = !fit_within(fit, shape, state, BERTH_NEAR) ||
			       fit->tasks < berth_min(node_fit.tasks, key->even_tasks);
	return node_fit;
}

bool berth_memos_init(struct berth_cluster *cluster)
{
	cluster->memo_count = FEWEST_MEMOS;
	while (cluster->memo_count < (size_t)MEMOS_PER_NODE * cluster->node_count)
		cluster->memo_count *= 2;
	cluster->memos = malloc(cluster->memo_count * sizeof(*cluster->memos));
	if (cluster->memos)
		berth_memos_clear(cluster);
	return cluster->memos;
}

void berth_memos_clear(struct berth_cluster *cluster)
{
	for (size_t i = 0; i < cluster->memo_count; i++)
		cluster->memos[i].state = NULL;
}

void berth_memos_free(struct berth_cluster *cluster)
{
	free(cluster->memos);
}

struct berth_memo *berth_memo_for(struct berth_cluster *cluster, const struct berth_shape *shape,
				  const struct berth_state *state)
{
	uint64_t address = (uintptr_t)state;
	size_t place = berth_hash(shape->serial << SERIAL_SHIFT, &address, sizeof(address));
	struct berth_memo *memo = &cluster->memos[place & (cluster->memo_count - 1)];

	if (memo->state != state || memo->shape != shape->serial)
		*memo = (struct berth_memo){
			.state = state,
			.shape = shape->serial,
			.node_fit = node_fit_of(cluster->fit, shape, state),
		};
	return memo;
}
