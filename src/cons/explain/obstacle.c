/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds what binds, by putting a request together one aspect at a time. */
#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/fit/slots.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/node_usage.h"
#include "cons/index/state.h"
#include "cons/index/view_key.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>
#include <berth/explain.h>

#include <stdlib.h>

/* An id that has no network. */
#define FLAT_NETWORK UINT16_MAX
#define SPARES_CORES(demand) ((demand)->flags & BERTH_SPECIALISE || (demand)->spare_threads)

struct inquiry {
	struct berth_cluster *cluster;
	struct berth_query query; /* about `part` */
	const struct berth_request *whole;
	struct berth_remedy part;
	uint64_t *before, *after; /* the nodes that can serve, without and with the last aspect */
	uint64_t *amounts;
};

static void drop_cpus(struct berth_remedy *part)
{
	struct berth_demand *demand = &part->request.demand;

	demand->flags |= BERTH_OVERCOMMIT;
	demand->cpus_per_task = 1;
	demand->min_cpus = demand->tasks_per_core = demand->threads_per_core = 0;
	demand->grain = BERTH_BY_CPU;
	part->request.required_tasks = NULL;
	for (uint32_t i = 0; i < part->request.gres_count; i++)
		part->gres[i].cpus_each = 0;
}

static void drop_memory(struct berth_remedy *part)
{
	struct berth_demand *demand = &part->request.demand;

	demand->flags &= ~BERTH_ALL_MEMORY;
	demand->memory = demand->memory_per_cpu = 0;
	for (uint32_t i = 0; i < part->request.gres_count; i++)
		part->gres[i].memory_each = 0;
}

/* Leaves out all that comes after the obstacle's aspect. */
static void cut_request(struct inquiry *inquiry, const struct berth_obstacle *last)
{
	struct berth_request *request = &inquiry->part.request;
	struct berth_demand *demand = &request->demand;

	*request = *inquiry->whole;
	for (uint32_t i = 0; i < request->gres_count; i++)
		inquiry->part.gres[i] = request->gres[i];
	request->gres = inquiry->part.gres;
	if (last->aspect == BERTH_ASPECT_GRES)
		request->gres_count = last->gres + 1;
	if (last->aspect < BERTH_ASPECT_CPUS)
		drop_cpus(&inquiry->part);
	if (last->aspect < BERTH_ASPECT_MEMORY)
		drop_memory(&inquiry->part);
	if (last->aspect < BERTH_ASPECT_SOCKETS)
		demand->sockets = demand->cores_per_socket = demand->tasks_per_socket = 0;
	if (last->aspect < BERTH_ASPECT_PARTITION_CAP)
		demand->partition_cpus = demand->partition_socket_cpus = 0;
	if (last->aspect < BERTH_ASPECT_BINDING)
		demand->flags &= ~BERTH_ENFORCE_BINDING;
	/* A job that specialises its own cores may have more of a whole node than of a part. */
	if (last->aspect < BERTH_ASPECT_WHOLE_NODES && !SPARES_CORES(demand)) {
		demand->flags &= ~BERTH_WHOLE_NODE;
		if (demand->sharing == BERTH_OWN_NODES)
			demand->sharing = BERTH_OWN_CORES;
	}
	if (last->aspect < BERTH_ASPECT_CONTIGUITY)
		request->flags &= ~BERTH_CONTIGUOUS;
	if (last->aspect < BERTH_ASPECT_NETWORK) {
		request->flags = (request->flags & ~BERTH_WHOLE_BLOCKS) | BERTH_IGNORE_NETWORK;
		request->max_switches = request->segment = 0;
	}
}

static uint64_t amount_free(const struct berth_shape *shape, const struct berth_state *state,
			    const struct berth_obstacle *obstacle)
{
	const struct berth_fit_work fit = {
		.demand = &shape->key.demand,
		.state = state,
		.node = &state->node_class->node,
	};
	uint64_t spare = 0;

	if (obstacle->aspect == BERTH_ASPECT_CPUS)
		return state->free_cpus;
	if (obstacle->aspect == BERTH_ASPECT_MEMORY)
		return berth_less(fit.node->memory, state->memory_used);
	for (uint32_t s = 0; obstacle->aspect == BERTH_ASPECT_GRES && s < fit.node->slot_count; s++)
		spare = berth_plus(
			spare, berth_slot_spare(&fit, &shape->gres_requests[obstacle->gres], s));
	return spare;
}

static int larger_first(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a;
	uint64_t second = *(const uint64_t *)b;

	return (first < second) - (first > second);
}

/* Asks each node that has served so far what it can give now. False if memory is short. */
static bool survey(struct inquiry *inquiry, struct berth_obstacle *obstacle)
{
	struct berth_cluster *cluster = inquiry->cluster;
	const struct berth_request *request = &inquiry->part.request;
	struct berth_job_totals job_totals = berth_job_totals_of(request);
	struct berth_view_key view_key =
		inquiry->query.question == BERTH_EVER
			? (struct berth_view_key){ .layer = BERTH_LAYER_EMPTY }
			: berth_loosest_view_key(request);
	const struct berth_shape *shape = berth_shape_of(cluster, request, &job_totals);

	if (!shape)
		return false;
	berth_bits_clear_all(inquiry->after, cluster->node_count);
	BERTH_FOR_EACH_BIT(node, inquiry->before, cluster->node_count) {
		struct berth_node_usage *node_usage =
			berth_node_usage_at(cluster, node, &view_key, &BERTH_PRESENT);

		if (inquiry->query.question != BERTH_EVER)
			berth_node_usage_withhold(node_usage, node, &inquiry->query.overlay);

		const struct berth_state *state = berth_state_of(cluster, node_usage);

		if (cluster->short_of_memory)
			return false;

		uint32_t tasks = berth_memo_for(cluster, shape, state)->node_fit.tasks;
		uint64_t amount = amount_free(shape, state, obstacle);

		if (!obstacle->nodes_before || amount > obstacle->most) {
			obstacle->most = amount;
			obstacle->best_node = node;
		}
		inquiry->amounts[obstacle->nodes_before++] = amount;
		if (tasks)
			berth_bits_set(inquiry->after, node);
		obstacle->nodes_after += tasks > 0;
		obstacle->tasks_after += tasks;
	}
	qsort(inquiry->amounts, obstacle->nodes_before, sizeof(uint64_t), larger_first);
	for (uint32_t i = 0; i < obstacle->nodes_before && i < job_totals.max_nodes; i++)
		obstacle->total = berth_plus(obstacle->total, inquiry->amounts[i]);
	return true;
}

static bool enough_nodes(struct inquiry *inquiry, struct berth_obstacle *obstacle)
{
	const struct berth_cluster *cluster = inquiry->cluster;
	const uint64_t *required = inquiry->whole->required;
	struct berth_job_totals job_totals = berth_job_totals_of(inquiry->whole);

	berth_bits_and(inquiry->before, berth_nodes_or_all(cluster, inquiry->query.candidates),
		       cluster->present, cluster->node_count);
	if (required && berth_bits_count(required, cluster->node_count) >= job_totals.max_nodes)
		berth_bits_and(inquiry->before, inquiry->before, required, cluster->node_count);
	*obstacle = (struct berth_obstacle){
		.nodes_needed = (uint32_t)job_totals.least.nodes,
		.nodes_before = berth_bits_count(inquiry->before, cluster->node_count),
	};
	obstacle->nodes_after = obstacle->nodes_before;
	return obstacle->nodes_needed <= berth_min(obstacle->nodes_before, job_totals.max_nodes) &&
	       (!required || berth_bits_subset(required, inquiry->before, cluster->node_count));
}

static void next_aspect(struct berth_obstacle *obstacle, uint32_t gres_count)
{
	struct berth_obstacle next = {
		.aspect = obstacle->aspect + 1,
		.nodes_needed = obstacle->nodes_needed,
	};

	if (obstacle->aspect == BERTH_ASPECT_GRES && obstacle->gres + 1 < gres_count) {
		next.aspect = BERTH_ASPECT_GRES;
		next.gres = obstacle->gres + 1;
	} else if (next.aspect == BERTH_ASPECT_GRES && !gres_count) {
		next.aspect = BERTH_ASPECT_CPUS;
	}
	*obstacle = next;
}

/* With the last aspect the request is whole, and that is known not to fit. */
static bool inquire(struct inquiry *inquiry, struct berth_obstacle *obstacle)
{
	enum berth_status status = enough_nodes(inquiry, obstacle) ? BERTH_OK : BERTH_NO_ROOM;
	struct berth_decision decision;
	uint16_t network = inquiry->query.network;

	inquiry->query.request = &inquiry->part.request;
	while (status == BERTH_OK && obstacle->aspect < BERTH_ASPECT_NETWORK) {
		next_aspect(obstacle, inquiry->whole->gres_count);
		cut_request(inquiry, obstacle);
		/* Blocks bind even a request that ignores the network. */
		inquiry->query.network =
			obstacle->aspect < BERTH_ASPECT_NETWORK ? FLAT_NETWORK : network;
		status = berth_decide(inquiry->cluster, &inquiry->query, &decision);
		if (status == BERTH_NO_MEMORY || !survey(inquiry, obstacle))
			return false;
		berth_bits_copy(inquiry->before, inquiry->after, inquiry->cluster->node_count);
	}
	return true;
}

enum berth_status berth_find_obstacle(struct berth_cluster *cluster,
				      const struct berth_query *query,
				      struct berth_obstacle *obstacle)
{
	struct berth_decision decision;
	enum berth_status status = berth_decide(cluster, query, &decision);

	*obstacle = (struct berth_obstacle){ 0 };
	if (status == BERTH_OK || status == BERTH_NO_MEMORY || !berth_request_valid(query->request))
		return status;

	size_t words = cluster->words;
	uint64_t *block = calloc(2 * words + cluster->node_count + 1, sizeof(uint64_t));

	if (!block)
		return BERTH_NO_MEMORY;

	struct inquiry inquiry = {
		.cluster = cluster,
		.query = *query,
		.whole = query->request,
		.before = block,
		.after = block + words,
		.amounts = block + 2 * words,
	};

	if (!inquire(&inquiry, obstacle))
		status = BERTH_NO_MEMORY;
	free(block);
	return status;
}
