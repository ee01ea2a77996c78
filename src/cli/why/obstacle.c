/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts what binds into words, with numbers. */
#include "cli/why/obstacle.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/text.h"
#include "cli/why/constraint.h"
#include "cli/why/tres.h"

#define MOST_NAMED_NODES 3

struct telling {
	const struct job_trial *trial;
	const struct berth_request *request;
	const struct berth_obstacle *obstacle;
	const uint64_t *candidates;
	bool now;
};

struct phrase {
	char text[400];
};

PRINTF_LIKE(1, 2) static struct phrase phrase(const char *format, ...)
{
	struct phrase result;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.text, sizeof(result.text), format, arguments);
	va_end(arguments);
	return result;
}

static const char *agree(uint64_t count, const char *one, const char *several)
{
	return count == 1 ? one : several;
}

static bool on_one_node(const struct berth_request *request)
{
	return request->max_nodes == 1 || (request->tasks == 1 && request->min_nodes == 1);
}

/* 0 if its tasks may be split in more than one way. */
static uint64_t tasks_on_each(const struct berth_request *request)
{
	if (request->demand.tasks_per_node)
		return request->demand.tasks_per_node;
	if (on_one_node(request))
		return MAX(request->tasks, 1);
	return request->tasks <= request->min_nodes;
}

/* Likewise. */
static uint64_t gres_on_each(const struct berth_request *request, const struct berth_gres *gres)
{
	if (gres->per_node || gres->per_socket)
		return MAX(gres->per_node, gres->per_socket * MAX(request->demand.sockets, 1));
	if (gres->per_task)
		return gres->per_task * tasks_on_each(request);
	return on_one_node(request) ? gres->per_job : gres->per_job == 1;
}

/* Likewise. */
static uint64_t cpus_on_each(const struct berth_request *request)
{
	uint64_t tasks = request->demand.flags & BERTH_OVERCOMMIT ? 1 : tasks_on_each(request);
	uint64_t cpus = MAX(tasks * request->demand.cpus_per_task, request->demand.min_cpus);

	for (uint32_t i = 0; i < request->gres_count; i++) {
		if (request->gres[i].cpus_each && !gres_on_each(request, &request->gres[i]))
			return 0;
		cpus = MAX(cpus,
			   request->gres[i].cpus_each * gres_on_each(request, &request->gres[i]));
	}
	return tasks ? cpus : 0;
}

static struct phrase gres_phrase(const struct telling *telling, uint32_t index,
				 const char *adjective)
{
	const struct berth_gres *gres = &telling->request->gres[index];
	const char *name = telling->trial->live->words[gres->name - 1];
	const char *type = gres->type ? telling->trial->live->words[gres->type - 1] : "";
	uint64_t each = gres_on_each(telling->request, gres);
	uint64_t count = each ? each : MAX(gres->per_job, gres->per_task * telling->request->tasks);

	return phrase("%" PRIu64 " %s%s%s%s%s", count, adjective, type, *type ? " " : "",
		      strcmp(name, "gpu") == 0 ? agree(count, "GPU", "GPUs") : name,
		      each ? "" : " in all");
}

static struct phrase cpu_phrase(const struct berth_request *request, const char *adjective)
{
	uint64_t each = cpus_on_each(request);
	uint32_t width = request->demand.cpus_per_task;

	if (each)
		return phrase("%" PRIu64 " %s%s", each, adjective, agree(each, "CPU", "CPUs"));
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (request->gres[i].cpus_each)
			return phrase("%u %s%s for each GPU", request->gres[i].cpus_each, adjective,
				      agree(request->gres[i].cpus_each, "CPU", "CPUs"));
	return phrase("%" PRIu64 " %sCPUs in all%s%s", (uint64_t)request->tasks * width, adjective,
		      width > 1 ? phrase(" (%u for each task)", width).text : "",
		      request->demand.min_cpus
			      ? phrase(", at least %u on a node", request->demand.min_cpus).text
			      : "");
}

static struct phrase memory_phrase(const struct berth_request *request)
{
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (request->gres[i].memory_each)
			return phrase("%s of memory for each GPU",
				      memory_text(request->gres[i].memory_each).text);
	if (request->demand.memory_per_cpu)
		return phrase("%s of memory for each CPU",
			      memory_text(request->demand.memory_per_cpu).text);
	if (request->demand.flags & BERTH_ALL_MEMORY)
		return phrase("all their memory free, which is what --mem=0 or no default means");
	return phrase("%s of memory", memory_text(request->demand.memory).text);
}

/* What follows "lack". */
static struct phrase lack_phrase(const struct telling *telling)
{
	const char *adjective = telling->now ? "free " : "";

	switch (telling->obstacle->aspect) {
	case BERTH_ASPECT_GRES:
		return gres_phrase(telling, telling->obstacle->gres, adjective);
	case BERTH_ASPECT_CPUS:
		return cpu_phrase(telling->request, adjective);
	case BERTH_ASPECT_MEMORY:
		return memory_phrase(telling->request);
	case BERTH_ASPECT_SOCKETS:
		return phrase("the %ssockets and cores on each that it asks for", adjective);
	case BERTH_ASPECT_PARTITION_CAP:
		return telling->request->demand.partition_cpus
			       ? phrase("room under the partition's MaxCPUsPerNode=%u",
					telling->request->demand.partition_cpus)
			       : phrase("room under the partition's MaxCPUsPerSocket=%u",
					telling->request->demand.partition_socket_cpus);
	case BERTH_ASPECT_BINDING:
		return phrase("%scores on the sockets of enough %sGPUs, as enforce-binding demands",
			      adjective, adjective);
	default:
		return phrase(
			telling->now
				? "all their cores free, as an exclusive job demands"
				: "the memory or the allowance for all their CPUs, which an exclusive job takes");
	}
}

static struct phrase nodes_phrase(const struct telling *telling)
{
	uint32_t least = telling->obstacle->nodes_needed;
	uint32_t most = telling->request->max_nodes;

	if (tasks_on_each(telling->request) &&
	    (most == least || !telling->request->gres_count ||
	     gres_on_each(telling->request, telling->request->gres)))
		return phrase("%s", counted(least, "node").text);
	if (most && most < telling->trial->partition_size)
		return most == least ? phrase("%s", counted(least, "node").text)
				     : phrase("%u to %u nodes", least, most);
	return least > 1 ? phrase("%u or more nodes", least) : phrase("nodes");
}

/* The amount is more than any node has, or than all have together. */
static bool tell_shortage(const struct telling *telling)
{
	const struct berth_obstacle *obstacle = telling->obstacle;
	const struct berth_request *request = telling->request;
	const struct berth_node *best = &telling->trial->live->shapes[obstacle->best_node];
	bool memory = obstacle->aspect == BERTH_ASPECT_MEMORY;
	struct phrase asked, aside = { "" };
	uint64_t each, all = 0;

	if (obstacle->aspect == BERTH_ASPECT_GRES) {
		const struct berth_gres *gres = &request->gres[obstacle->gres];

		asked = gres_phrase(telling, obstacle->gres, "");
		each = gres_on_each(request, gres);
		all = MAX(gres->per_job, gres->per_task * request->tasks);
	} else if (obstacle->aspect == BERTH_ASPECT_CPUS) {
		asked = cpu_phrase(request, "");
		each = cpus_on_each(request);
		all = (uint64_t)request->tasks * request->demand.cpus_per_task;
		if (!telling->now && best->specialised)
			aside = phrase(" after %s",
				       counted(berth_bits_count(best->specialised,
								(size_t)best->sockets *
									best->cores_per_socket),
					       "specialised core")
					       .text);
	} else {
		asked = memory_phrase(request);
		each = memory ? request->demand.memory : 0;
	}

	struct phrase most = memory ? phrase("%s", memory_text(obstacle->most).text)
				    : phrase("%" PRIu64, obstacle->most);

	if (each > obstacle->most)
		say("Asks for %s on %s; %s %s%s.", asked.text,
		    obstacle->nodes_needed == 1
			    ? "one node"
			    : phrase("each of %u nodes", obstacle->nodes_needed).text,
		    telling->now ? "the most free on any is" : "the largest has", most.text,
		    aside.text);
	else if (!each && all > obstacle->total)
		say("Asks for %s; the %s it could have hold %" PRIu64
		    "%s together, and at most %s on one%s.",
		    asked.text,
		    request->max_nodes && request->max_nodes < obstacle->nodes_before
			    ? phrase("best %u nodes that", request->max_nodes).text
			    : "nodes that",
		    obstacle->total, telling->now ? " free" : "", most.text, aside.text);
	else
		return false;
	return true;
}

/* All that came before the obstacle, as in "4 free GPUs and 8 free CPUs"; or NULL. */
static char *earlier_needs(const struct telling *telling)
{
	const struct berth_obstacle *obstacle = telling->obstacle;
	const struct berth_request *request = telling->request;
	const char *adjective = telling->now ? "free " : "";
	uint32_t kinds =
		obstacle->aspect == BERTH_ASPECT_GRES ? obstacle->gres : request->gres_count;
	bool then_memory = obstacle->aspect > BERTH_ASPECT_MEMORY && request->demand.memory;
	char *needs = NULL;

	for (uint32_t i = 0; i < kinds; i++)
		append_item(&needs, " and ", gres_phrase(telling, i, adjective).text);
	if (obstacle->aspect > BERTH_ASPECT_CPUS &&
	    (cpus_on_each(request) != 1 || (!needs && obstacle->aspect > BERTH_ASPECT_MEMORY)))
		append_item(&needs, then_memory ? ", " : " and ",
			    cpu_phrase(request, adjective).text);
	if (then_memory)
		append_item(&needs, " and ", memory_phrase(request).text);
	return needs;
}

/* Empty unless the obstacle is a plain amount. */
static struct phrase best_phrase(const struct telling *telling)
{
	const struct berth_obstacle *obstacle = telling->obstacle;

	if (obstacle->aspect == BERTH_ASPECT_MEMORY)
		return phrase(" (the most is %s)", memory_text(obstacle->most).text);
	if (obstacle->aspect < BERTH_ASPECT_MEMORY)
		return phrase(" (the most is %" PRIu64 ")", obstacle->most);
	return (struct phrase){ "" };
}

/* What follows "but". */
static struct phrase setback(const struct telling *telling)
{
	const struct berth_obstacle *obstacle = telling->obstacle;
	uint32_t lost = obstacle->nodes_before - obstacle->nodes_after;

	if (obstacle->aspect == BERTH_ASPECT_CONTIGUITY)
		return phrase("too few of them are consecutive, as --contiguous demands");
	if (obstacle->aspect == BERTH_ASPECT_NETWORK && telling->request->max_switches)
		return phrase("too few of them are on %u leaf %s, as --switches demands",
			      telling->request->max_switches,
			      agree(telling->request->max_switches, "switch", "switches"));
	if (obstacle->aspect == BERTH_ASPECT_NETWORK && telling->request->segment)
		return phrase("too few blocks of the network have %u of them, as --segment demands",
			      telling->request->segment);
	if (obstacle->aspect == BERTH_ASPECT_NETWORK &&
	    telling->trial->live->network == BERTH_BLOCKS)
		return phrase("too few of them are in one block of the network");
	if (obstacle->aspect == BERTH_ASPECT_NETWORK)
		return phrase("too few of them are connected to each other");
	/* No single node lacks what the job needs in all. */
	bool on_each = !strstr(lack_phrase(telling).text, "in all");

	if (on_each && !obstacle->nodes_after)
		return phrase("%s %s%s", agree(lost, "it lacks", "all of those lack"),
			      lack_phrase(telling).text, best_phrase(telling).text);
	if (on_each && obstacle->nodes_after < obstacle->nodes_needed)
		return phrase("%u of those %s %s", lost, agree(lost, "lacks", "lack"),
			      lack_phrase(telling).text);
	if (obstacle->tasks_after && obstacle->tasks_after < telling->request->tasks)
		return phrase("given %s, there is room for only %" PRIu64 " of its %u tasks",
			      lack_phrase(telling).text, obstacle->tasks_after,
			      telling->request->tasks);
	return phrase("no set of them that it may have offers %s", lack_phrase(telling).text);
}

static void tell_narrowing(const struct telling *telling, const char *needs)
{
	const struct berth_obstacle *obstacle = telling->obstacle;
	uint32_t before = obstacle->nodes_before;
	uint32_t after = obstacle->nodes_after;

	if (needs)
		say("Needs %s with %s. %u %s %s, but %s.", nodes_phrase(telling).text, needs,
		    before, agree(before, "has", "have"), strstr(needs, "in all") ? "some" : "them",
		    setback(telling).text);
	else if (after < obstacle->nodes_needed)
		say("Needs %s with %s%s; %s %s that.", nodes_phrase(telling).text,
		    lack_phrase(telling).text,
		    obstacle->aspect != BERTH_ASPECT_CPUS && telling->now ? " and a free core" : "",
		    after ? phrase("only %u", after).text : "none",
		    agree(MAX(after, 1), "has", "have"));
	else
		say("Needs %s. %u could take a part of it, but %s.", nodes_phrase(telling).text,
		    after, setback(telling).text);
}

static void tell_node_count(const struct telling *telling)
{
	const struct live *live = telling->trial->live;
	const uint64_t *required = telling->request->required;
	const struct berth_obstacle *obstacle = telling->obstacle;

	BERTH_FOR_EACH_BIT(node, required, required ? live->node_count : 0) {
		if (berth_bits_test(telling->candidates, node))
			continue;
		say("Asks for node %s, which is %s.", live->nodes->node_array[node].name,
		    !telling->now ? "outside the partition, or ruled out by its other options"
		    : berth_bits_test(live->up, node) ? "reserved, or kept for another user"
						      : "down or drained");
		return;
	}
	if (telling->request->max_nodes && obstacle->nodes_needed > telling->request->max_nodes)
		say("Its %u tasks, at %u on each, need %u nodes; it may have only %u.",
		    telling->request->tasks, telling->request->demand.tasks_per_node,
		    obstacle->nodes_needed, telling->request->max_nodes);
	else
		say("Needs %s; partition %s has %u%s.",
		    counted(obstacle->nodes_needed, "node").text, telling->trial->partition->name,
		    obstacle->nodes_before,
		    obstacle->nodes_before < telling->trial->partition_size ? " that it may use"
									    : "");
}

static void tell_bars(const struct telling *telling)
{
	static const char *const words[BARS][2] = {
		[BAR_FEATURES] = { "lacks the features of --constraint",
				   "lack the features of --constraint" },
		[BAR_EXCLUDED] = { "is left out by --exclude or --nodelist",
				   "are left out by --exclude or --nodelist" },
		[BAR_SMALL_DISK] = { "has less disk than --tmp", "have less disk than --tmp" },
		[BAR_NOT_RESERVED_FOR_IT] = { "is outside its reservation",
					      "are outside its reservation" },
		[BAR_DOWN] = { "is down or drained", "are down or drained" },
		[BAR_RESERVED] = { "is reserved before it would end",
				   "are reserved before it would end" },
		[BAR_OTHER_USER] = { "is in another user's hands", "are in other users' hands" },
	};
	const struct job_trial *trial = telling->trial;
	uint64_t partly =
		berth_bits_count_and(trial->partly_reserved, trial->open, trial->live->node_count);
	char *list = NULL;

	for (int bar = 0; bar < (telling->now ? BARS : LASTING_BARS); bar++)
		if (trial->barred[bar])
			append_item(&list, ", ",
				    phrase("%u %s", trial->barred[bar],
					   words[bar][trial->barred[bar] > 1])
					    .text);
	if (telling->now && partly)
		append_item(&list, ", ",
			    phrase("%" PRIu64 " %s cores that a reservation keeps from it", partly,
				   agree(partly, "has", "have"))
				    .text);
	if (list)
		say("Of the %s in partition %s, %s.", counted(trial->partition_size, "node").text,
		    trial->partition->name, list);
	free(list);
}

/* Whether the job could use the node's GPUs, were they within reach. */
static bool wants_gpus_of(const struct telling *telling, size_t node)
{
	const struct berth_request *request = telling->request;
	const struct live *live = telling->trial->live;

	if (request->required && !berth_bits_test(request->required, node) &&
	    berth_bits_count(request->required, live->node_count) == request->max_nodes)
		return false;
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (gres_on(&live->shapes[node], &request->gres[i], NULL))
			return true;
	return false;
}

static void tell_stranded_gpus(const struct telling *telling)
{
	const struct live *live = telling->trial->live;
	char *names = NULL;
	uint64_t gpus = 0;
	uint32_t nodes = 0;

	BERTH_FOR_EACH_BIT(node, telling->candidates, live->node_count) {
		struct berth_vacancy vacancy;

		if (!berth_find_vacancy(live->cluster, node, &vacancy) || !vacancy.gpus.stranded ||
		    !wants_gpus_of(telling, node))
			continue;
		gpus += vacancy.gpus.stranded;
		if (nodes++ < MOST_NAMED_NODES)
			append_item(&names, ", ", live->nodes->node_array[node].name);
	}
	if (gpus)
		say("%s on %s%s %s idle but out of reach: no core on %s socket is free, or no memory.",
		    counted(gpus, "GPU").text, names,
		    nodes > MOST_NAMED_NODES ? phrase(" and %u more", nodes - MOST_NAMED_NODES).text
					     : "",
		    agree(gpus, "is", "are"), agree(gpus, "its", "their"));
	free(names);
}

static void tell_found(const struct job_trial *trial, enum berth_question question,
		       const struct berth_obstacle *obstacle)
{
	const struct telling telling = {
		.trial = trial,
		.request = &trial->request,
		.obstacle = obstacle,
		.candidates = trial_query(trial, question).candidates,
		.now = question == BERTH_NOW,
	};

	if (obstacle->aspect == BERTH_ASPECT_NODES) {
		tell_node_count(&telling);
	} else {
		char *needs = earlier_needs(&telling);
		bool narrowed =
			needs && obstacle->nodes_before < berth_bits_count(telling.candidates,
									   trial->live->node_count);

		if (narrowed || !tell_shortage(&telling))
			tell_narrowing(&telling, needs);
		free(needs);
	}
	if (telling.now &&
	    (obstacle->aspect == BERTH_ASPECT_BINDING ||
	     (obstacle->aspect == BERTH_ASPECT_GRES &&
	      obstacle->most >= gres_on_each(telling.request, &trial->gres[obstacle->gres]))))
		tell_stranded_gpus(&telling);
	tell_bars(&telling);
}

/* How many nodes of a set could each take a part of the job. */
static uint32_t nodes_with_room(const struct job_trial *trial, struct berth_query query,
				const uint64_t *set)
{
	struct berth_request part = trial->request;
	struct berth_decision decision;
	uint64_t *nodes = live_nodes_in(trial->live, NULL);

	berth_bits_and(nodes, query.candidates, set, trial->live->node_count);
	part.demand.tasks_per_node = tasks_on_each(&trial->request);
	part.min_nodes = 1;
	part.wanted_nodes = part.max_nodes =
		MAX(berth_bits_count(nodes, trial->live->node_count), 1);
	part.tasks = part.segment = 0;
	part.required = NULL;
	query.request = &part;
	query.candidates = nodes;
	berth_decide(trial->live->cluster, &query, &decision);
	free(nodes);
	return decision.allocation.count;
}

/* The job would fit, but for the counts or the brackets of its constraint. */
static void tell_terms(const struct job_trial *trial, const struct berth_query *query)
{
	size_t count;
	struct constraint_term *terms = constraint_terms(trial->job->features, &count);
	char *list = NULL;

	for (size_t i = 0; i < count; i++) {
		append_item(&list, ", ",
			    phrase("%u with %s",
				   nodes_with_room(trial, *query, trial->terms[i].nodes),
				   terms[i].text)
				    .text);
		free(terms[i].text);
	}
	if (count)
		say("--constraint=%s demands %s. The nodes %s are %s.", trial->job->features,
		    terms[0].count ? "so many nodes of each kind"
				   : "that all its nodes are of one kind",
		    query->question == BERTH_NOW ? "that have room" : "that could serve", list);
	free(terms);
	free(list);
}

void tell_obstacle(const struct job_trial *trial, enum berth_question question)
{
	struct berth_query query = trial_query(trial, question);
	struct berth_obstacle obstacle;
	enum berth_status status = berth_find_obstacle(trial->live->cluster, &query, &obstacle);

	if (status == BERTH_NO_MEMORY)
		allocated(NULL);
	if (status == BERTH_OK)
		tell_terms(trial, &query);
	else
		tell_found(trial, question, &obstacle);
}
