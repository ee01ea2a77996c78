/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reduces a request to what it asks of one node, and remembers the shapes met lately. */
#include "cons/fit/shape.h"

#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "core/arithmetic.h"
#include "core/hash.h"

#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

/* A shape may be in any of so many places of the table. The oldest of them makes way. */
#define WAYS 4

struct draft {
	struct berth_shape_key key;
	struct berth_gres_request gres_requests[BERTH_MAX_GRES];
};

bool berth_shapes_init(struct berth_cluster *cluster)
{
	cluster->shapes = calloc(1, sizeof(*cluster->shapes));
	return cluster->shapes;
}

static void forget(struct berth_shape_table *shapes, struct berth_shape *shape)
{
	if (!shape)
		return;
	shapes->event_capacity -= shape->timeline.capacity;
	free(shape->timeline.events);
	free(shape);
}

void berth_shapes_free(struct berth_cluster *cluster)
{
	if (!cluster->shapes)
		return;
	for (size_t i = 0; i < BERTH_SHAPES; i++)
		forget(cluster->shapes, cluster->shapes->table[i].shape);

	free(cluster->shapes);
}

static void set_task_limits(struct berth_shape_key *key, const struct berth_cluster *cluster,
			    const struct berth_request *request,
			    const struct berth_job_totals *job_totals)
{
	const struct berth_demand *demand = &request->demand;
	bool overcommit = demand->flags & BERTH_OVERCOMMIT;
	uint64_t tasks = job_totals->least.tasks;
	/* Beyond what the largest node holds, all sizes of job look the same to a node. */
	uint64_t ceiling = overcommit ? UINT16_MAX : cluster->most.cpus / demand->cpus_per_task;
	uint64_t least =
		berth_less(tasks, berth_times(berth_less(job_totals->max_nodes, 1), ceiling));
	uint64_t most = tasks > (uint64_t)job_totals->least.nodes ? tasks : 1;

	if (!tasks && request->flags & BERTH_FILL_BOUND_CORES)
		most = ceiling;
	/* Such a job gets cores for all its tasks on each node, even if it has one for each. */
	else if (request->flags & BERTH_FILL_BOUND_CORES &&
		 (demand->tasks_per_core || demand->tasks_per_socket))
		most = tasks;
	if (demand->tasks_per_node && berth_tasks_take_room(request))
		least = most = demand->tasks_per_node;
	key->least_tasks = berth_max(least, 1);
	key->most_tasks = berth_max(berth_min(most, ceiling), key->least_tasks);
	key->even_tasks =
		berth_min(berth_max(berth_divide_up(tasks, berth_max(job_totals->wanted_nodes, 1)),
				    key->least_tasks),
			  key->most_tasks);
	key->least_cpus = berth_min(
		berth_max(demand->min_cpus,
			  (uint64_t)(overcommit ? 1 : key->least_tasks) * demand->cpus_per_task),
		UINT32_MAX);
	/* A whole node may include its specialised cores, but must have all the others free. */
	if (demand->flags & BERTH_WHOLE_NODE)
		key->least_cpus = cluster->fewest_cpus;
	key->tasks_given = request->tasks || demand->tasks_per_node;
	key->flexible = job_totals->max_nodes > job_totals->wanted_nodes &&
			key->most_tasks > key->least_tasks;
}

static uint32_t even_cpus_of(const struct berth_request *request, uint64_t total)
{
	uint64_t cpus = (uint64_t)request->tasks * request->demand.cpus_per_task;

	// NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the first test rules it out
	if (!total || !cpus || cpus % total || (request->tasks % total && total % request->tasks))
		return 0;
	return berth_min(cpus / total, UINT32_MAX);
}

static struct berth_gres_request gres_request_of(const struct berth_gres *gres,
						 const struct berth_shape_key *key,
						 const struct berth_request *request,
						 const struct berth_job_totals *job_totals)
{
	struct berth_gres_request gres_request = {
		.name = gres->name,
		.type = gres->type,
		.memory_each = gres->memory_each,
		.cpus_each = gres->cpus_each,
		.tasks_each = gres->tasks_each,
		.basis = berth_basis_of(gres),
		.total = BERTH_TOTALS,
	};

	switch (berth_basis_of(gres)) {
	case BERTH_PER_NODE:
		gres_request.each = gres_request.least = gres_request.most =
			gres_request.even_part = gres->per_node;
		break;
	case BERTH_PER_SOCKET:
		gres_request.each = gres->per_socket;
		gres_request.least = gres_request.even_part =
			berth_times(gres_request.each, berth_max(key->demand.sockets, 1));
		gres_request.most = gres->per_job
					    ? berth_max(gres->per_job / job_totals->least.nodes,
							gres_request.least)
					    : UINT64_MAX;
		break;
	case BERTH_PER_TASK:
		gres_request.each = gres->per_task;
		gres_request.least = berth_times(gres_request.each, key->least_tasks);
		gres_request.most = berth_times(gres_request.each, key->most_tasks);
		gres_request.even_part = berth_times(gres_request.each, key->even_tasks);
		break;
	case BERTH_PER_JOB:
		gres_request.each = gres->per_job;
		gres_request.least =
			job_totals->max_nodes == 1 ? berth_max(gres_request.each, 1) : 1;
		gres_request.most =
			berth_max(berth_less(gres_request.each, job_totals->least.nodes - 1), 1);
		gres_request.even_part =
			berth_max(berth_divide_up(gres_request.each, job_totals->least.nodes), 1);
		gres_request.even_cpus = even_cpus_of(request, gres_request.each);
		break;
	}
	return gres_request;
}

static bool matches(const struct berth_shape *shape, const struct draft *draft)
{
	return !memcmp(&shape->key, &draft->key, sizeof(draft->key)) &&
	       !memcmp(shape->gres_requests, draft->gres_requests,
		       draft->key.gres_count * sizeof(struct berth_gres_request));
}

static struct berth_shape *remember(struct berth_cluster *cluster, const struct draft *draft)
{
	struct berth_shape_table *shapes = cluster->shapes;
	size_t requests_size = draft->key.gres_count * sizeof(struct berth_gres_request);
	size_t size = sizeof(draft->key) + requests_size;
	/* Odd, so that it matches no empty place. */
	uint64_t hash = berth_hash(0, draft, size) | 1;
	size_t first = (hash >> 1) % (BERTH_SHAPES / WAYS) * WAYS;
	size_t oldest = first;

	for (size_t i = first; i < first + WAYS; i++)
		if (shapes->table[i].hash == hash && matches(shapes->table[i].shape, draft))
			return shapes->table[i].shape;
	for (size_t i = first; i < first + WAYS && shapes->table[oldest].shape; i++)
		if (!shapes->table[i].shape ||
		    shapes->table[i].shape->serial < shapes->table[oldest].shape->serial)
			oldest = i;

	struct berth_shape *shape = malloc(sizeof(*shape) + requests_size);

	if (!shape)
		return NULL;
	*shape = (struct berth_shape){ .serial = ++cluster->clock, .key = draft->key };
	memcpy(shape->gres_requests, draft->gres_requests, requests_size);
	forget(shapes, shapes->table[oldest].shape);
	shapes->table[oldest].hash = hash;
	shapes->table[oldest].shape = shape;
	return shape;
}

struct berth_shape *berth_shape_of(struct berth_cluster *cluster,
				   const struct berth_request *request,
				   const struct berth_job_totals *job_totals)
{
	struct draft draft;
	uint16_t totals = 0;

	draft.key.demand = request->demand;
	draft.key.gres_count = request->gres_count;
	set_task_limits(&draft.key, cluster, request, job_totals);
	for (uint32_t i = 0; i < request->gres_count; i++) {
		draft.gres_requests[i] =
			gres_request_of(&request->gres[i], &draft.key, request, job_totals);
		if (draft.gres_requests[i].basis == BERTH_PER_JOB && draft.gres_requests[i].each)
			draft.gres_requests[i].total = totals++;
	}
	if (!cluster->shapes->last || !matches(cluster->shapes->last, &draft))
		cluster->shapes->last = remember(cluster, &draft);
	return cluster->shapes->last;
}
