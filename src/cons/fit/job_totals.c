/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out what all the nodes of a job must add up to. */
#include "cons/fit/job_totals.h"

#include "core/arithmetic.h"

#include <berth/request.h>

/* Sums over every node of a cluster must not overflow. */
#define HUGE_AMOUNT (UINT64_C(1) << 60)

bool berth_request_valid(const struct berth_request *request)
{
	return request->demand.cpus_per_task && request->gres_count <= BERTH_MAX_GRES &&
	       (request->gres || !request->gres_count) &&
	       request->demand.sharing <= BERTH_OWN_NODES;
}

enum berth_basis berth_basis_of(const struct berth_gres *gres)
{
	if (gres->per_node)
		return BERTH_PER_NODE;
	if (gres->per_socket)
		return BERTH_PER_SOCKET;
	return gres->per_task ? BERTH_PER_TASK : BERTH_PER_JOB;
}

bool berth_tasks_take_room(const struct berth_request *request)
{
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (berth_basis_of(&request->gres[i]) == BERTH_PER_TASK)
			return true;
	return !(request->demand.flags & BERTH_OVERCOMMIT);
}

struct berth_job_totals berth_job_totals_of(const struct berth_request *request)
{
	uint32_t per_node = request->demand.tasks_per_node;
	uint32_t min = berth_max(request->min_nodes, 1);
	uint32_t max = request->max_nodes ? request->max_nodes : UINT32_MAX;
	uint32_t wanted = request->wanted_nodes;
	int64_t first_total = 0, second_total = 0;

	if (per_node)
		min = berth_max(min, berth_divide_up(request->tasks, per_node));
	for (uint32_t i = 0; i < request->gres_count; i++) {
		const struct berth_gres *gres = &request->gres[i];

		if (!gres->per_job)
			continue;
		/* More nodes would not bring the job more devices, and each must get one. */
		wanted = request->flags & BERTH_SPREAD_TASKS ? berth_min(gres->per_job, wanted) : 0;
		if (berth_basis_of(gres) != BERTH_PER_JOB)
			continue;
		if (!first_total)
			first_total = (int64_t)berth_min(gres->per_job, HUGE_AMOUNT);
		else if (!second_total)
			second_total = (int64_t)berth_min(gres->per_job, HUGE_AMOUNT);
	}
	if (request->tasks && !per_node)
		max = berth_min(max, berth_max(request->tasks, min));
	return (struct berth_job_totals){
		.least.nodes = min,
		.least.tasks = berth_tasks_take_room(request) ? request->tasks : 0,
		.least.gres_totals = { first_total, second_total },
		.wanted_nodes = berth_min(berth_max(wanted, min), max),
		.max_nodes = max,
	};
}
