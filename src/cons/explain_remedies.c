/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the least change that makes a request fit. Each thing that a user could
 * change is a *knob*, turned from 0, which is as asked, up to its last stop.
 */
#include "search.h"

#include <berth/explain.h>

/* Where several must turn, the earlier ones are turned back first. */
enum knob_kind {
	GRES_COUNT,
	TASKS,
	TASKS_PER_NODE,
	CPUS_PER_TASK,
	CPUS_PER_GRES,
	FEWER_NODES,
	MIN_CPUS,
	MEMORY,
	MEMORY_PER_CPU,
	MEMORY_PER_GRES,
	MORE_NODES,
	GRES_TYPE,
	REQUIRED_NODES,
	SOCKET_OPTIONS,
	WHOLE_NODES,
	BINDING,
	CONTIGUITY,
	SWITCHES,
	KNOB_KINDS,
};

#define GRES_KNOBS 4
#define MOST_KNOBS (KNOB_KINDS + GRES_KNOBS * BERTH_MAX_GRES)

/* Giving up an option weighs as much as giving up this part of an amount. */
#define OPTION_WEIGHT 0.3

struct knob {
	enum knob_kind kind;
	uint32_t gres;
	uint64_t asked; /* 0 for an option that is simply on */
	uint64_t last;
	uint64_t turn;
};

struct panel {
	struct berth_cluster *cluster;
	const struct berth_query *query;
	const struct berth_remedy_search *search;
	uint32_t count;
	struct knob knobs[MOST_KNOBS];
};

static uint64_t *count_of(struct berth_gres *gres)
{
	if (gres->per_node)
		return &gres->per_node;
	if (gres->per_socket)
		return &gres->per_socket;
	return gres->per_task ? &gres->per_task : &gres->per_job;
}

/* Slurm refuses counts that are given in two ways and disagree. */
static bool counts_are_tied(const struct berth_request *request)
{
	for (uint32_t i = 0; i < request->gres_count; i++) {
		const struct berth_gres *gres = &request->gres[i];

		if (gres->tasks_each ||
		    !!gres->per_job + !!gres->per_node + !!gres->per_socket + !!gres->per_task > 1)
			return true;
	}
	return request->required_tasks || request->sizes || request->segment;
}

static bool tasks_follow_nodes(const struct berth_request *request)
{
	return request->tasks &&
	       request->tasks == (uint64_t)request->min_nodes * request->demand.tasks_per_node;
}

static void turn_knob(struct berth_remedy *remedy, const struct knob *knob)
{
	struct berth_request *request = &remedy->request;
	struct berth_demand *demand = &request->demand;
	struct berth_gres *gres = &remedy->gres[knob->gres];
	uint64_t value = knob->asked - knob->turn;

	switch (knob->kind) {
	case GRES_COUNT:
		*count_of(gres) = value;
		break;
	case TASKS:
		request->tasks = value;
		break;
	case TASKS_PER_NODE:
		demand->tasks_per_node = value;
		break;
	case CPUS_PER_TASK:
		demand->cpus_per_task = value;
		break;
	case CPUS_PER_GRES:
		gres->cpus_each = value;
		break;
	case FEWER_NODES:
		request->min_nodes = value;
		break;
	case MIN_CPUS:
		demand->min_cpus = value;
		break;
	case MEMORY:
		demand->flags &= ~BERTH_ALL_MEMORY;
		demand->memory = value;
		break;
	case MEMORY_PER_CPU:
		demand->memory_per_cpu = value;
		break;
	case MEMORY_PER_GRES:
		gres->memory_each = value;
		break;
	case MORE_NODES:
		request->max_nodes = knob->asked + knob->turn;
		break;
	case GRES_TYPE:
		gres->type = 0;
		break;
	case REQUIRED_NODES:
		request->required = NULL;
		break;
	case SOCKET_OPTIONS:
		demand->sockets = demand->cores_per_socket = demand->tasks_per_socket = 0;
		break;
	case WHOLE_NODES:
		demand->flags &= ~BERTH_WHOLE_NODE;
		break;
	case BINDING:
		demand->flags &= ~BERTH_ENFORCE_BINDING;
		break;
	case CONTIGUITY:
		request->flags &= ~BERTH_CONTIGUOUS;
		break;
	default:
		request->max_switches = 0;
	}
}

static bool fits(const struct panel *panel, const struct berth_request *request)
{
	struct berth_query query = *panel->query;
	struct berth_request bounded = *request;
	struct berth_decision decision;

	/* Slurm gives a job no more nodes than it has tasks, or of any GRES. */
	if (request->tasks && request->tasks < request->min_nodes)
		return false;
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (request->gres[i].per_job)
			bounded.max_nodes =
				berth_min(bounded.max_nodes ? bounded.max_nodes : UINT32_MAX,
					  request->gres[i].per_job);
	query.request = &bounded;
	return berth_decide(panel->cluster, &query, &decision) == BERTH_OK;
}

/* Makes the request that the knobs stand for. */
static bool try_knobs(const struct panel *panel, struct berth_remedy *remedy)
{
	const struct berth_request *asked = panel->query->request;
	struct berth_request *request = &remedy->request;

	*request = *asked;
	request->gres = remedy->gres;
	request->wanted_nodes = 0;
	for (uint32_t i = 0; i < asked->gres_count; i++)
		remedy->gres[i] = asked->gres[i];
	for (uint32_t i = 0; i < panel->count; i++)
		if (panel->knobs[i].turn)
			turn_knob(remedy, &panel->knobs[i]);
	if (tasks_follow_nodes(asked))
		request->tasks = request->min_nodes * request->demand.tasks_per_node;
	if (tasks_follow_nodes(asked) && request->min_nodes != asked->min_nodes)
		request->max_nodes = request->min_nodes;
	return fits(panel, request);
}

static void add_amount(struct panel *panel, struct knob knob, uint64_t least)
{
	knob.last = berth_less(knob.asked, berth_max(least, 1));
	if (knob.last)
		panel->knobs[panel->count++] = knob;
}

static void add_option(struct panel *panel, struct knob knob, bool is_on)
{
	knob.last = 1;
	if (is_on)
		panel->knobs[panel->count++] = knob;
}

static void add_size_knobs(struct panel *panel)
{
	const struct berth_request *request = panel->query->request;
	uint32_t nodes = panel->cluster->node_count;
	uint64_t named = request->required ? berth_bits_count(request->required, nodes) : 0;
	uint64_t most =
		berth_min(panel->search->max_nodes ? panel->search->max_nodes : nodes, nodes);
	uint64_t parts = request->tasks;

	for (uint32_t i = 0; i < request->gres_count; i++) {
		struct berth_gres gres = request->gres[i];

		add_amount(panel, (struct knob){ GRES_COUNT, i, .asked = *count_of(&gres) },
			   gres.per_job ? request->min_nodes : 1);
		if (!request->tasks)
			parts = berth_max(parts, gres.per_job);
	}
	if (!tasks_follow_nodes(request)) {
		add_amount(panel, (struct knob){ TASKS, .asked = request->tasks },
			   request->min_nodes);
		most = berth_min(most, parts);
		if (request->max_nodes && most > request->max_nodes)
			panel->knobs[panel->count++] =
				(struct knob){ MORE_NODES, .asked = request->max_nodes,
					       .last = most - request->max_nodes };
	}
	if (!request->tasks || tasks_follow_nodes(request) || !request->max_nodes)
		add_amount(
			panel,
			(struct knob){ TASKS_PER_NODE, .asked = request->demand.tasks_per_node },
			berth_divide_up(tasks_follow_nodes(request) ? 0 : request->tasks, nodes));
	add_amount(panel, (struct knob){ FEWER_NODES, .asked = request->min_nodes },
		   berth_max(panel->search->min_nodes, named));
}

static uint64_t most_memory(const struct berth_cluster *cluster)
{
	uint64_t most = 0;

	for (uint32_t i = 0; i < cluster->kind_count; i++)
		most = berth_max(most, cluster->kinds[i]->node.memory);
	return most;
}

static int compare_kinds(const void *a, const void *b)
{
	const struct knob *first = a;
	const struct knob *second = b;

	return first->kind != second->kind ? (int)first->kind - (int)second->kind
					   : (int)first->gres - (int)second->gres;
}

static void add_knobs(struct panel *panel)
{
	const struct berth_request *request = panel->query->request;
	const struct berth_demand *demand = &request->demand;
	uint64_t memory =
		demand->flags & BERTH_ALL_MEMORY ? most_memory(panel->cluster) + 1 : demand->memory;
	bool by_socket = false;

	if (!counts_are_tied(request))
		add_size_knobs(panel);
	for (uint32_t i = 0; i < request->gres_count; i++) {
		const struct berth_gres *gres = &request->gres[i];
		bool alone = true;

		for (uint32_t other = 0; other < request->gres_count; other++)
			alone &= other == i || request->gres[other].name != gres->name;
		add_amount(panel, (struct knob){ CPUS_PER_GRES, i, .asked = gres->cpus_each }, 1);
		add_amount(panel, (struct knob){ MEMORY_PER_GRES, i, .asked = gres->memory_each },
			   1);
		add_option(panel, (struct knob){ GRES_TYPE, .gres = i }, gres->type && alone);
		by_socket |= gres->per_socket != 0;
	}
	add_amount(panel, (struct knob){ CPUS_PER_TASK, .asked = demand->cpus_per_task }, 1);
	add_amount(panel, (struct knob){ MIN_CPUS, .asked = demand->min_cpus }, 1);
	add_amount(panel, (struct knob){ MEMORY, .asked = memory }, 1);
	add_amount(panel, (struct knob){ MEMORY_PER_CPU, .asked = demand->memory_per_cpu }, 1);
	add_option(panel, (struct knob){ .kind = REQUIRED_NODES },
		   request->required && !request->required_tasks);
	add_option(panel, (struct knob){ .kind = SOCKET_OPTIONS },
		   !by_socket && (demand->sockets || demand->cores_per_socket ||
				  demand->tasks_per_socket));
	add_option(panel, (struct knob){ .kind = WHOLE_NODES },
		   demand->flags & BERTH_WHOLE_NODE && demand->sharing != BERTH_OWN_NODES &&
			   !(demand->flags & BERTH_SPECIALISE) && !demand->spare_threads);
	add_option(panel, (struct knob){ .kind = BINDING }, demand->flags & BERTH_ENFORCE_BINDING);
	add_option(panel, (struct knob){ .kind = CONTIGUITY }, request->flags & BERTH_CONTIGUOUS);
	add_option(panel, (struct knob){ .kind = SWITCHES }, request->max_switches);
	qsort(panel->knobs, panel->count, sizeof(struct knob), compare_kinds);
}

/* The request fits as the knobs stand, and still does afterwards. */
static void turn_back(struct panel *panel, struct knob *knob, struct berth_remedy *draft)
{
	uint64_t least = 0;
	uint64_t enough = knob->turn;

	for (knob->turn = 0; least < enough; knob->turn = least + (enough - least) / 2) {
		if (try_knobs(panel, draft))
			enough = knob->turn;
		else
			least = knob->turn + 1;
	}
	knob->turn = enough;
}

/* On more nodes the job still gets all that it asked for. */
static double weight_of(const struct knob *knob)
{
	if (knob->kind == MORE_NODES)
		return OPTION_WEIGHT * (double)knob->turn / (double)(knob->asked + knob->turn);
	return knob->asked ? (double)knob->turn / (double)knob->asked : OPTION_WEIGHT;
}

/* A job that named one number of nodes is given one, if that fits too. */
static void finish(const struct panel *panel, struct berth_remedy *remedy)
{
	const struct berth_request *asked = panel->query->request;
	struct berth_request *request = &remedy->request;

	try_knobs(panel, remedy);

	struct berth_request exact = *request;

	if (asked->min_nodes != asked->max_nodes)
		return;
	if (request->max_nodes > asked->max_nodes)
		exact.min_nodes = exact.max_nodes;
	else
		exact.max_nodes = exact.min_nodes;
	if (fits(panel, &exact))
		*request = exact;
}

static uint32_t turn_one(struct panel *panel)
{
	struct berth_remedy *remedies = panel->search->remedies;
	struct knob found[MOST_KNOBS];
	uint32_t count = 0;

	for (uint32_t i = 0; i < panel->count; i++) {
		struct knob *knob = &panel->knobs[i];

		knob->turn = knob->last;
		if (try_knobs(panel, remedies))
			turn_back(panel, knob, remedies);
		else
			knob->turn = 0;
		found[i] = *knob;
		knob->turn = 0;
	}
	for (; count < panel->search->room; count++) {
		struct knob *mildest = NULL;

		for (uint32_t i = 0; i < panel->count; i++)
			if (found[i].turn &&
			    (!mildest || weight_of(&found[i]) < weight_of(mildest)))
				mildest = &found[i];
		if (!mildest)
			break;
		panel->knobs[mildest - found].turn = mildest->turn;
		finish(panel, &remedies[count]);
		panel->knobs[mildest - found].turn = mildest->turn = 0;
	}
	return count;
}

static bool turn_several(struct panel *panel)
{
	struct berth_remedy *remedy = panel->search->remedies;

	for (uint32_t i = 0; i < panel->count; i++)
		panel->knobs[i].turn = panel->knobs[i].last;
	if (!try_knobs(panel, remedy))
		return false;
	/* First as few knobs as can be, and then each as little as can be. */
	for (uint32_t i = 0; i < panel->count; i++) {
		panel->knobs[i].turn = 0;
		if (!try_knobs(panel, remedy))
			panel->knobs[i].turn = panel->knobs[i].last;
	}
	for (uint32_t i = 0; i < panel->count; i++)
		turn_back(panel, &panel->knobs[i], remedy);
	finish(panel, remedy);
	return true;
}

uint32_t berth_find_remedies(struct berth_cluster *cluster, const struct berth_query *query,
			     const struct berth_remedy_search *search)
{
	struct panel panel = { .cluster = cluster, .query = query, .search = search };
	struct berth_decision decision;

	if (!search->room || !cluster->node_count || !berth_request_valid(query->request) ||
	    berth_decide(cluster, query, &decision) == BERTH_OK)
		return 0;
	add_knobs(&panel);

	uint32_t count = turn_one(&panel);

	return count ? count : turn_several(&panel);
}
