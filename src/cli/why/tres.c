/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/tres.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/support.h"
#include "cli/why/caps.h"

/* What follows the name in its item of a list with commas; NULL if it has no item. */
static const char *item_of(const char *list, const char *name, const char *ends)
{
	size_t length = strlen(name);

	for (const char *item = list; item; item = strpbrk(item, ",;"), item += !!item)
		if (strncasecmp(item, name, length) == 0 && strchr(ends, item[length]))
			return item + length;
	return NULL;
}

/* *unit is what its suffix stands for. */
static double number_for(const char *list, const char *name, double *unit)
{
	static const char suffixes[] = "KMGTP";
	const char *value = item_of(list, name, "=");
	char *end = NULL;
	double number = value && *value ? strtod(value + 1, &end) : 0;
	const char *suffix = end && *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;

	*unit = suffix ? (double)(UINT64_C(1) << 10 * (suffix - suffixes + 1)) : 1;
	if (suffix && is_one_of(name, "mem"))
		*unit /= 1 << 20;
	return number;
}

double tres_amount(const char *list, const char *name)
{
	double unit, number = number_for(list, name, &unit);

	return number * unit;
}

double tres_weight(const char *list, const char *name)
{
	double unit, number = number_for(list, name, &unit);

	return number / unit;
}

uint64_t licences_in(const char *list, const char *name)
{
	const char *rest = item_of(list, name, ":=*,;");

	if (!rest)
		return 0;
	return *rest && strchr(":=*", *rest) ? strtoull(rest + 1, NULL, 10) : 1;
}

static uint64_t nodes_asked(const struct berth_request *request)
{
	uint32_t each = request->demand.tasks_per_node;

	return MAX(MAX(request->min_nodes, 1), each ? howmany(request->tasks, each) : 0);
}

static uint64_t tasks_asked(const struct berth_request *request)
{
	return request->tasks ? request->tasks
			      : nodes_asked(request) * MAX(request->demand.tasks_per_node, 1);
}

static uint64_t gres_asked(const struct berth_request *request, const struct berth_gres *gres,
			   uint64_t nodes)
{
	uint64_t each = MAX(gres->per_node, gres->per_socket * MAX(request->demand.sockets, 1));

	return MAX(MAX(gres->per_job, each * nodes), gres->per_task * tasks_asked(request));
}

static bool has_the_memory(const struct job_trial *trial, size_t node)
{
	return trial->live->shapes[node].memory >= trial->request.demand.memory;
}

static uint64_t fewest_cpus_on_a_node(const struct job_trial *trial)
{
	const struct live *live = trial->live;
	uint64_t fewest = 0;

	BERTH_FOR_EACH_BIT(node, trial->eligible, live->node_count)
		if (has_the_memory(trial, node) &&
		    (!fewest || live->nodes->node_array[node].cpus_efctv < fewest))
			fewest = live->nodes->node_array[node].cpus_efctv;
	return fewest;
}

static void count_asked(const struct job_trial *trial, uint64_t nodes, uint64_t *tres)
{
	const struct berth_request *request = &trial->request;
	const struct berth_demand *demand = &request->demand;
	uint64_t cpus = (demand->flags & BERTH_OVERCOMMIT ? nodes : tasks_asked(request)) *
			demand->cpus_per_task;
	uint64_t by_gres = 0;

	if (demand->flags & BERTH_WHOLE_NODE)
		cpus = MAX(cpus, nodes * fewest_cpus_on_a_node(trial));
	for (const struct berth_gres *gres = request->gres;
	     gres < request->gres + request->gres_count; gres++) {
		cpus = MAX(cpus, gres->cpus_each * gres_asked(request, gres, nodes));
		by_gres += gres->memory_each * gres_asked(request, gres, nodes);
	}
	tres[TRES_AT_NODE] = nodes;
	tres[TRES_AT_CPU] = cpus;
	tres[TRES_AT_MEMORY] =
		by_gres ? by_gres : MAX(nodes * demand->memory, cpus * demand->memory_per_cpu);
}

static void count_given(const struct room *room, uint64_t *tres)
{
	tres[TRES_AT_NODE] = room->node_count;
	for (uint32_t i = 0; i < room->node_count; i++) {
		tres[TRES_AT_CPU] += room->shares[i].cpus;
		tres[TRES_AT_MEMORY] += room->shares[i].memory;
	}
}

uint64_t gres_on(const struct berth_node *node, const struct berth_gres *kind,
		 const struct berth_share *share)
{
	uint64_t count = 0;

	for (uint32_t s = 0; s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];

		if (slot->name != kind->name || (kind->type && slot->type != kind->type))
			continue;
		if (share)
			count += share->slots ? share->slots[s] : 0;
		else if (!(slot->flags & (BERTH_SLOT_SHARED | BERTH_SLOT_NO_CONSUME)))
			count += slot->capacity;
	}
	return count;
}

/* How many nodes like this one the job takes, for its tasks and its totals of GRES. */
static uint64_t nodes_like(const struct job_trial *trial, size_t node)
{
	const struct berth_request *request = &trial->request;
	uint64_t tasks = trial->live->nodes->node_array[node].cpus_efctv /
			 MAX(request->demand.cpus_per_task, 1);
	uint64_t nodes = nodes_asked(request);

	if (!(request->demand.flags & BERTH_OVERCOMMIT))
		nodes = tasks ? MAX(nodes, howmany(request->tasks, tasks)) : UINT64_MAX;
	for (const struct berth_gres *gres = request->gres;
	     gres < request->gres + request->gres_count; gres++) {
		uint64_t each = gres_on(&trial->live->shapes[node], gres, NULL);

		if (each)
			nodes = MAX(nodes, howmany(gres_asked(request, gres, 0), each));
	}
	return nodes;
}

/* More than it asks for, if its tasks do not fit on so many of the largest. */
static uint64_t nodes_needed(const struct job_trial *trial)
{
	uint64_t asked = nodes_asked(&trial->request), fewest = UINT64_MAX;

	BERTH_FOR_EACH_BIT(node, trial->eligible, trial->live->node_count) {
		fewest = MIN(fewest, nodes_like(trial, node));
		if (fewest == asked)
			break;
	}
	return fewest == UINT64_MAX ? asked : fewest;
}

static bool is_charged_all_gres(const struct job_trial *trial)
{
	return trial->request.demand.flags & BERTH_WHOLE_NODE && !trial->for_plan;
}

static uint64_t least_gres(const struct job_trial *trial, const struct berth_gres *kind,
			   uint64_t nodes)
{
	const struct berth_request *request = &trial->request;
	uint64_t count = 0, fewest = UINT64_MAX;

	for (uint32_t i = 0; i < request->gres_count; i++)
		if (request->gres[i].name == kind->name &&
		    (!kind->type || request->gres[i].type == kind->type))
			count += gres_asked(request, &request->gres[i], nodes);
	if (!is_charged_all_gres(trial))
		return count;
	BERTH_FOR_EACH_BIT(node, trial->eligible, trial->live->node_count) {
		uint64_t all = gres_on(&trial->live->shapes[node], kind, NULL);

		if ((all || !count) && has_the_memory(trial, node))
			fewest = MIN(fewest, all);
	}
	return fewest == UINT64_MAX ? count : MAX(count, fewest * nodes);
}

/* `text` is such as "gpu" or "gpu:a100". An exclusive job is charged all that its nodes have. */
static uint64_t count_gres(const struct job_trial *trial, const struct room *room, uint64_t nodes,
			   const char *text)
{
	char *copy = format_text("%s", text), *rest = copy;
	struct berth_gres kind = { .name = live_word(trial->live, strsep(&rest, ":")) };
	bool whole = is_charged_all_gres(trial);
	uint64_t count = 0;

	kind.type = live_word(trial->live, rest ? rest : "");
	free(copy);
	if (!room)
		return least_gres(trial, &kind, nodes);
	for (const struct berth_share *share = room->shares;
	     share < room->shares + room->node_count; share++)
		count += gres_on(&trial->live->shapes[share->node], &kind, whole ? NULL : share);
	return count;
}

static uint64_t billing_of(const struct job_trial *trial, const uint64_t *tres)
{
	const struct live *live = trial->live;
	const char *weights = trial->partition->billing_weights_str;
	double sum = 0, largest = 0;

	if (!weights || !*weights)
		return tres[TRES_AT_CPU];
	for (uint32_t i = 0; i < live->accounts->tres_count; i++) {
		const char *name = live->accounts->tres_names[i];
		double part = (double)tres[i] * tres_weight(weights, name);

		if (live->conf->priority_flags & PRIORITY_FLAGS_MAX_TRES &&
		    (i <= TRES_AT_NODE || starts_with(name, "gres/")))
			largest = MAX(largest, part);
		else
			sum += part;
	}
	return (uint64_t)(sum + largest);
}

/* Without a room, on so many nodes. */
static uint64_t *count_all(const struct job_trial *trial, const struct room *room, uint64_t nodes)
{
	const struct live_accounts *accounts = trial->live->accounts;
	uint64_t *tres =
		allocated(calloc(MAX(accounts->tres_count, TRES_AT_BILLING + 1), sizeof(*tres)));

	if (room)
		count_given(room, tres);
	else
		count_asked(trial, nodes, tres);
	for (uint32_t i = 0; i < accounts->tres_count; i++) {
		const char *name = accounts->tres_names[i];

		if (starts_with(name, "gres/"))
			tres[i] = count_gres(trial, room, nodes, name + strlen("gres/"));
		else if (starts_with(name, "license/"))
			tres[i] = licences_in(trial->job->licenses, name + strlen("license/"));
	}
	tres[TRES_AT_BILLING] = billing_of(trial, tres);
	return tres;
}

uint64_t *tres_asked(const struct job_trial *trial)
{
	return count_all(trial, NULL, nodes_asked(&trial->request));
}

uint64_t *tres_of(const struct job_trial *trial, const struct room *room)
{
	return count_all(trial, room, room ? room->node_count : nodes_needed(trial));
}

static bool is_checked_by_gres_total(const struct job_trial *trial)
{
	bool has_total = false;

	for (uint32_t i = 0; i < trial->request.gres_count; i++)
		has_total |= trial->request.gres[i].per_job != 0;
	return LIMITS_TAKE_GRES_TOTAL && has_total && !is_charged_all_gres(trial);
}

uint64_t *tres_checked(const struct job_trial *trial, const struct room *room)
{
	uint64_t *tres = tres_of(trial, room);

	if (!room || !is_checked_by_gres_total(trial))
		return tres;

	const struct live_accounts *accounts = trial->live->accounts;

	for (uint32_t i = 0; i < accounts->tres_count; i++)
		if (starts_with(accounts->tres_names[i], "gres/"))
			tres[i] = count_gres(trial, NULL, room->node_count,
					     accounts->tres_names[i] + strlen("gres/"));
	tres[TRES_AT_BILLING] = billing_of(trial, tres);
	return tres;
}
