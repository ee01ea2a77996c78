/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a request into what the job needs in all and what it asks of one node. */
#include "shape.h"

#define WAYS 4
#define MEMOS_PER_NODE 4
#define FEWEST_MEMOS 1024

/* Sums over every node of a cluster must not overflow. */
#define HUGE_AMOUNT (UINT64_C(1) << 60)

struct draft {
	struct berth_outline outline;
	struct berth_want wants[BERTH_MAX_GRES];
};

bool berth_shapes_init(struct berth_cluster *cluster)
{
	struct berth_shapes *shapes = calloc(1, sizeof(*shapes));

	cluster->shapes = shapes;
	if (!shapes)
		return false;
	shapes->memo_count = FEWEST_MEMOS;
	while (shapes->memo_count < (size_t)MEMOS_PER_NODE * cluster->node_count)
		shapes->memo_count *= 2;
	shapes->memos = malloc(shapes->memo_count * sizeof(struct berth_memo));
	if (shapes->memos)
		berth_memos_clear(shapes);
	return shapes->memos;
}

static void forget(struct berth_shapes *shapes, struct berth_shape *shape)
{
	if (!shape)
		return;
	shapes->event_room -= shape->timeline.room;
	free(shape->timeline.events);
	free(shape);
}

void berth_shapes_free(struct berth_cluster *cluster)
{
	if (!cluster->shapes)
		return;
	for (size_t i = 0; i < BERTH_SHAPES; i++)
		forget(cluster->shapes, cluster->shapes->table[i].shape);
	free(cluster->shapes->memos);
	free(cluster->shapes);
}

static enum berth_basis basis_of(const struct berth_gres *gres)
{
	if (gres->per_node)
		return BERTH_PER_NODE;
	if (gres->per_socket)
		return BERTH_PER_SOCKET;
	return gres->per_task ? BERTH_PER_TASK : BERTH_PER_JOB;
}

/* Overcommitted tasks take nothing, unless each has GRES of its own. */
static bool tasks_take_room(const struct berth_request *request)
{
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (basis_of(&request->gres[i]) == BERTH_PER_TASK)
			return true;
	return !(request->demand.flags & BERTH_OVERCOMMIT);
}

struct berth_need berth_need_of(const struct berth_request *request)
{
	uint32_t per_node = request->demand.tasks_per_node;
	uint32_t min = berth_max(request->min_nodes, 1);
	struct berth_need need = {
		.least.tasks = tasks_take_room(request) ? request->tasks : 0,
		.wanted_nodes = request->wanted_nodes,
		.max_nodes = request->max_nodes ? request->max_nodes : UINT32_MAX,
	};
	uint32_t totals = 0;

	if (per_node)
		min = berth_max(min, berth_divide_up(request->tasks, per_node));
	for (uint32_t i = 0; i < request->gres_count; i++) {
		if (!request->gres[i].per_job)
			continue;
		/* More nodes would not bring the job more devices, and each must get one. */
		need.wanted_nodes = request->flags & BERTH_SPREAD_TASKS
					    ? berth_min(request->gres[i].per_job, need.wanted_nodes)
					    : 0;
		if (basis_of(&request->gres[i]) == BERTH_PER_JOB && totals < BERTH_TOTALS)
			need.least.totals[totals++] =
				(int64_t)berth_min(request->gres[i].per_job, HUGE_AMOUNT);
	}
	if (request->tasks && !per_node)
		need.max_nodes = berth_min(need.max_nodes, berth_max(request->tasks, min));
	need.least.nodes = min;
	need.wanted_nodes = berth_min(berth_max(need.wanted_nodes, min), need.max_nodes);
	return need;
}

static void outline_tasks(struct berth_outline *outline, const struct berth_cluster *cluster,
			  const struct berth_request *request, const struct berth_need *need)
{
	const struct berth_demand *demand = &request->demand;
	bool overcommit = demand->flags & BERTH_OVERCOMMIT;
	uint64_t tasks = need->least.tasks;
	/* Beyond what the largest node holds, all sizes of job look the same to a node. */
	uint64_t ceiling = overcommit ? UINT16_MAX : cluster->most.cpus / demand->cpus_per_task;
	uint64_t least = berth_less(tasks, berth_times(berth_less(need->max_nodes, 1), ceiling));
	uint64_t most = tasks > (uint64_t)need->least.nodes ? tasks : 1;

	if (!tasks && request->flags & BERTH_FILL_BOUND_CORES)
		most = ceiling;
	if (demand->tasks_per_node && tasks_take_room(request))
		least = most = demand->tasks_per_node;
	outline->least_tasks = berth_max(least, 1);
	outline->most_tasks = berth_max(berth_min(most, ceiling), outline->least_tasks);
	outline->share_tasks =
		berth_min(berth_max(berth_divide_up(tasks, berth_max(need->wanted_nodes, 1)),
				    outline->least_tasks),
			  outline->most_tasks);
	outline->least_cpus = berth_min(
		berth_max(demand->min_cpus, (uint64_t)(overcommit ? 1 : outline->least_tasks) *
						    demand->cpus_per_task),
		UINT32_MAX);
	/* A whole node may include its specialised cores, but must have all the others free. */
	if (demand->flags & BERTH_WHOLE_NODE)
		outline->least_cpus = cluster->fewest_cpus;
	outline->tasks_given = request->tasks || demand->tasks_per_node;
	outline->flexible =
		need->max_nodes > need->wanted_nodes && outline->most_tasks > outline->least_tasks;
}

static uint32_t pace_of(const struct berth_request *request, uint64_t total)
{
	uint64_t cpus = (uint64_t)request->tasks * request->demand.cpus_per_task;

	// NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the first test rules it out
	if (!total || !cpus || cpus % total || (request->tasks % total && total % request->tasks))
		return 0;
	return berth_min(cpus / total, UINT32_MAX);
}

static struct berth_want want_of(const struct berth_gres *gres, const struct berth_outline *outline,
				 const struct berth_request *request, const struct berth_need *need)
{
	struct berth_want want = {
		.name = gres->name,
		.type = gres->type,
		.memory_each = gres->memory_each,
		.cpus_each = gres->cpus_each,
		.tasks_each = gres->tasks_each,
		.basis = basis_of(gres),
		.total = BERTH_TOTALS,
	};

	switch (basis_of(gres)) {
	case BERTH_PER_NODE:
		want.each = want.least = want.most = want.share = gres->per_node;
		break;
	case BERTH_PER_SOCKET:
		want.each = gres->per_socket;
		want.least = want.share =
			berth_times(want.each, berth_max(outline->demand.sockets, 1));
		want.most = gres->per_job ? berth_max(gres->per_job / need->least.nodes, want.least)
					  : UINT64_MAX;
		break;
	case BERTH_PER_TASK:
		want.each = gres->per_task;
		want.least = berth_times(want.each, outline->least_tasks);
		want.most = berth_times(want.each, outline->most_tasks);
		want.share = berth_times(want.each, outline->share_tasks);
		break;
	case BERTH_PER_JOB:
		want.each = gres->per_job;
		want.least = need->max_nodes == 1 ? berth_max(want.each, 1) : 1;
		want.most = berth_max(berth_less(want.each, need->least.nodes - 1), 1);
		want.share = berth_max(berth_divide_up(want.each, need->least.nodes), 1);
		want.pace = pace_of(request, want.each);
		break;
	}
	return want;
}

static struct berth_shape *remember(struct berth_cluster *cluster, const struct draft *draft)
{
	struct berth_shapes *shapes = cluster->shapes;
	size_t wants = draft->outline.want_count * sizeof(struct berth_want);
	size_t size = sizeof(draft->outline) + wants;
	uint64_t hash = berth_hash(0, draft, size) | 1;
	size_t first = (hash >> 1) % (BERTH_SHAPES / WAYS) * WAYS;
	size_t oldest = first;

	for (size_t i = first; i < first + WAYS; i++) {
		struct berth_shape *shape = shapes->table[i].shape;

		if (shapes->table[i].hash == hash &&
		    !memcmp(&shape->outline, &draft->outline, sizeof(draft->outline)) &&
		    !memcmp(shape->wants, draft->wants, wants))
			return shape;
	}
	for (size_t i = first; i < first + WAYS && shapes->table[oldest].shape; i++)
		if (!shapes->table[i].shape ||
		    shapes->table[i].shape->serial < shapes->table[oldest].shape->serial)
			oldest = i;

	struct berth_shape *shape = malloc(sizeof(*shape) + wants);

	if (!shape)
		return NULL;
	*shape = (struct berth_shape){ .serial = ++cluster->clock, .outline = draft->outline };
	memcpy(shape->wants, draft->wants, wants);
	forget(shapes, shapes->table[oldest].shape);
	shapes->table[oldest].hash = hash;
	shapes->table[oldest].shape = shape;
	return shape;
}

struct berth_shape *berth_shape_of(struct berth_cluster *cluster,
				   const struct berth_request *request,
				   const struct berth_need *need)
{
	struct draft draft;
	uint16_t totals = 0;

	draft.outline.demand = request->demand;
	draft.outline.want_count = request->gres_count;
	outline_tasks(&draft.outline, cluster, request, need);
	for (uint32_t i = 0; i < request->gres_count; i++) {
		draft.wants[i] = want_of(&request->gres[i], &draft.outline, request, need);
		if (draft.wants[i].basis == BERTH_PER_JOB && draft.wants[i].each)
			draft.wants[i].total = totals++;
	}
	return remember(cluster, &draft);
}
