/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the least change that makes a request fit. Each thing that a user could ask for less of is
 * one struct change, which goes from 0, as asked, up to `most_by`.
 */
#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>
#include <berth/explain.h>

#include <stdlib.h>

/* Where several changes are needed, the earlier ones are undone first. */
enum change_type {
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
	CHANGE_TYPES,
};

#define GRES_CHANGES 4
#define MOST_CHANGES (CHANGE_TYPES + GRES_CHANGES * BERTH_MAX_GRES)

/* Giving up an option weighs as much as giving up this part of an amount. */
#define OPTION_WEIGHT 0.3

struct change {
	enum change_type what;
	uint32_t gres;
	uint64_t asked; /* 0 for an option that is simply on */
	uint64_t most_by;
	uint64_t by;
};

struct remedy_finder {
	const struct berth_cluster *cluster;
	const struct berth_request *asked;
	const struct berth_remedy_search *search;
	const struct berth_remedy_test *test;
	uint32_t count;
	struct change changes[MOST_CHANGES];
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

static void apply_change(struct berth_remedy *remedy, const struct change *change)
{
	struct berth_request *request = &remedy->request;
	struct berth_demand *demand = &request->demand;
	struct berth_gres *gres = &remedy->gres[change->gres];
	uint64_t value = change->asked - change->by;

	switch (change->what) {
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
		request->max_nodes = change->asked + change->by;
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

static bool fits(struct remedy_finder *finder, const struct berth_request *request)
{
	struct berth_request bounded = *request;

	/* Slurm gives a job no more nodes than it has tasks, or of any GRES. */
	if (request->tasks && request->tasks < request->min_nodes)
		return false;
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (request->gres[i].per_job)
			bounded.max_nodes =
				berth_min(bounded.max_nodes ? bounded.max_nodes : UINT32_MAX,
					  request->gres[i].per_job);
	return finder->test->passes(finder->test->context, &bounded);
}

/* Makes the request that the changes stand for. */
static bool try_changes(struct remedy_finder *finder, struct berth_remedy *remedy)
{
	const struct berth_request *asked = finder->asked;
	struct berth_request *request = &remedy->request;

	*request = *asked;
	request->gres = remedy->gres;
	request->wanted_nodes = 0;
	for (uint32_t i = 0; i < asked->gres_count; i++)
		remedy->gres[i] = asked->gres[i];
	for (uint32_t i = 0; i < finder->count; i++)
		if (finder->changes[i].by)
			apply_change(remedy, &finder->changes[i]);
	if (tasks_follow_nodes(asked))
		request->tasks = request->min_nodes * request->demand.tasks_per_node;
	if (tasks_follow_nodes(asked) && request->min_nodes != asked->min_nodes)
		request->max_nodes = request->min_nodes;
	return fits(finder, request);
}

static void add_amount(struct remedy_finder *finder, struct change change, uint64_t least)
{
	change.most_by = berth_less(change.asked, berth_max(least, 1));
	if (change.most_by)
		finder->changes[finder->count++] = change;
}

static void add_option(struct remedy_finder *finder, struct change change, bool is_on)
{
	change.most_by = 1;
	if (is_on)
		finder->changes[finder->count++] = change;
}

static void add_size_changes(struct remedy_finder *finder)
{
	const struct berth_request *request = finder->asked;
	uint32_t nodes = finder->cluster->node_count;
	uint64_t named = request->required ? berth_bits_count(request->required, nodes) : 0;
	uint64_t most =
		berth_min(finder->search->max_nodes ? finder->search->max_nodes : nodes, nodes);
	uint64_t parts = request->tasks;

	for (uint32_t i = 0; i < request->gres_count; i++) {
		struct berth_gres gres = request->gres[i];

		add_amount(finder, (struct change){ GRES_COUNT, i, .asked = *count_of(&gres) },
			   gres.per_job ? request->min_nodes : 1);
		if (!request->tasks)
			parts = berth_max(parts, gres.per_job);
	}
	if (!tasks_follow_nodes(request)) {
		add_amount(finder, (struct change){ TASKS, .asked = request->tasks },
			   request->min_nodes);
		most = berth_min(most, parts);
		if (request->max_nodes && most > request->max_nodes)
			finder->changes[finder->count++] =
				(struct change){ MORE_NODES, .asked = request->max_nodes,
						 .most_by = most - request->max_nodes };
	}
	if (!request->tasks || tasks_follow_nodes(request) || !request->max_nodes)
		add_amount(
			finder,
			(struct change){ TASKS_PER_NODE, .asked = request->demand.tasks_per_node },
			berth_divide_up(tasks_follow_nodes(request) ? 0 : request->tasks, nodes));
	add_amount(finder, (struct change){ FEWER_NODES, .asked = request->min_nodes },
		   berth_max(finder->search->min_nodes, named));
}

static uint64_t most_memory(const struct berth_cluster *cluster)
{
	uint64_t most = 0;

	for (uint32_t i = 0; i < cluster->class_count; i++)
		most = berth_max(most, cluster->classes[i]->node.memory);
	return most;
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *first = a;
	const struct change *second = b;

	return first->what != second->what ? (int)first->what - (int)second->what
					   : (int)first->gres - (int)second->gres;
}

static void add_changes(struct remedy_finder *finder)
{
	const struct berth_request *request = finder->asked;
	const struct berth_demand *demand = &request->demand;
	uint64_t memory = demand->flags & BERTH_ALL_MEMORY ? most_memory(finder->cluster) + 1
							   : demand->memory;
	bool by_socket = false;

	if (!counts_are_tied(request))
		add_size_changes(finder);
	for (uint32_t i = 0; i < request->gres_count; i++) {
		const struct berth_gres *gres = &request->gres[i];
		bool alone = true;

		for (uint32_t other = 0; other < request->gres_count; other++)
			alone &= other == i || request->gres[other].name != gres->name;
		add_amount(finder, (struct change){ CPUS_PER_GRES, i, .asked = gres->cpus_each },
			   1);
		add_amount(finder,
			   (struct change){ MEMORY_PER_GRES, i, .asked = gres->memory_each }, 1);
		add_option(finder, (struct change){ GRES_TYPE, .gres = i }, gres->type && alone);
		by_socket |= gres->per_socket != 0;
	}
	add_amount(finder, (struct change){ CPUS_PER_TASK, .asked = demand->cpus_per_task }, 1);
	add_amount(finder, (struct change){ MIN_CPUS, .asked = demand->min_cpus }, 1);
	add_amount(finder, (struct change){ MEMORY, .asked = memory }, 1);
	add_amount(finder, (struct change){ MEMORY_PER_CPU, .asked = demand->memory_per_cpu }, 1);
	add_option(finder, (struct change){ .what = REQUIRED_NODES },
		   request->required && !request->required_tasks);
	add_option(finder, (struct change){ .what = SOCKET_OPTIONS },
		   !by_socket && (demand->sockets || demand->cores_per_socket ||
				  demand->tasks_per_socket));
	add_option(finder, (struct change){ .what = WHOLE_NODES },
		   demand->flags & BERTH_WHOLE_NODE && demand->sharing != BERTH_OWN_NODES &&
			   !(demand->flags & BERTH_SPECIALISE) && !demand->spare_threads);
	add_option(finder, (struct change){ .what = BINDING },
		   demand->flags & BERTH_ENFORCE_BINDING);
	add_option(finder, (struct change){ .what = CONTIGUITY },
		   request->flags & BERTH_CONTIGUOUS);
	add_option(finder, (struct change){ .what = SWITCHES }, request->max_switches);
	qsort(finder->changes, finder->count, sizeof(struct change), compare_changes);
}

/* Makes one change as small as it can be. The request fits before, and still does after. */
static void minimise(struct remedy_finder *finder, struct change *change,
		     struct berth_remedy *draft)
{
	uint64_t least = 0;
	uint64_t enough = change->by;

	for (change->by = 0; least < enough; change->by = least + (enough - least) / 2) {
		if (try_changes(finder, draft))
			enough = change->by;
		else
			least = change->by + 1;
	}
	change->by = enough;
}

/* On more nodes the job still gets all that it asked for. */
static double weight_of(const struct change *change)
{
	if (change->what == MORE_NODES)
		return OPTION_WEIGHT * (double)change->by / (double)(change->asked + change->by);
	return change->asked ? (double)change->by / (double)change->asked : OPTION_WEIGHT;
}

/* A job that named one number of nodes is given one, if that fits too. */
static void finish(struct remedy_finder *finder, struct berth_remedy *remedy)
{
	const struct berth_request *asked = finder->asked;
	struct berth_request *request = &remedy->request;

	try_changes(finder, remedy);

	struct berth_request exact = *request;

	if (asked->min_nodes != asked->max_nodes)
		return;
	if (request->max_nodes > asked->max_nodes)
		exact.min_nodes = exact.max_nodes;
	else
		exact.max_nodes = exact.min_nodes;
	if (fits(finder, &exact))
		*request = exact;
}

static uint32_t change_one(struct remedy_finder *finder)
{
	struct berth_remedy *remedies = finder->search->remedies;
	struct change found[MOST_CHANGES];
	uint32_t count = 0;

	for (uint32_t i = 0; i < finder->count; i++) {
		struct change *change = &finder->changes[i];

		change->by = change->most_by;
		if (try_changes(finder, remedies))
			minimise(finder, change, remedies);
		else
			change->by = 0;
		found[i] = *change;
		change->by = 0;
	}
	for (; count < finder->search->room; count++) {
		struct change *mildest = NULL;

		for (uint32_t i = 0; i < finder->count; i++)
			if (found[i].by && (!mildest || weight_of(&found[i]) < weight_of(mildest)))
				mildest = &found[i];
		if (!mildest)
			break;
		finder->changes[mildest - found].by = mildest->by;
		finish(finder, &remedies[count]);
		finder->changes[mildest - found].by = mildest->by = 0;
	}
	return count;
}

static bool change_several(struct remedy_finder *finder)
{
	struct berth_remedy *remedy = finder->search->remedies;

	for (uint32_t i = 0; i < finder->count; i++)
		finder->changes[i].by = finder->changes[i].most_by;
	if (!try_changes(finder, remedy))
		return false;
	/* First as few changes as can be, and then each as little as can be. */
	for (uint32_t i = 0; i < finder->count; i++) {
		finder->changes[i].by = 0;
		if (!try_changes(finder, remedy))
			finder->changes[i].by = finder->changes[i].most_by;
	}
	for (uint32_t i = 0; i < finder->count; i++)
		minimise(finder, &finder->changes[i], remedy);
	finish(finder, remedy);
	return true;
}

uint32_t berth_find_remedies_by(const struct berth_cluster *cluster,
				const struct berth_request *request,
				const struct berth_remedy_search *search,
				const struct berth_remedy_test *test)
{
	struct remedy_finder finder = {
		.cluster = cluster, .asked = request, .search = search, .test = test
	};

	if (!search->room || !cluster->node_count || !berth_request_valid(request) ||
	    test->passes(test->context, request))
		return 0;
	add_changes(&finder);

	uint32_t count = change_one(&finder);

	return count ? count : change_several(&finder);
}

struct room_test {
	struct berth_cluster *cluster;
	struct berth_query query;
	bool short_of_memory; /* some try has had no answer */
};

static bool has_room(void *context, const struct berth_request *request)
{
	struct room_test *room = context;
	struct berth_decision decision;

	room->query.request = request;

	enum berth_status status = berth_decide(room->cluster, &room->query, &decision);

	room->short_of_memory |= status == BERTH_NO_MEMORY;
	return status == BERTH_OK;
}

uint32_t berth_find_remedies(struct berth_cluster *cluster, const struct berth_query *query,
			     const struct berth_remedy_search *search)
{
	struct room_test room = { .cluster = cluster, .query = *query };
	uint32_t count = berth_find_remedies_by(cluster, query->request, search,
						&(struct berth_remedy_test){ has_room, &room });

	return room.short_of_memory ? 0 : count;
}
