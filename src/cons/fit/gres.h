/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of each GRES a node can give, and which sockets that ties the job to. */
#ifndef BERTH_CONS_FIT_GRES_H
#define BERTH_CONS_FIT_GRES_H

#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/machine.h"

#include <berth/request.h>

/* Whether the job is confined to cores beside its devices. A whole node has them all. */
static inline bool berth_binds(const struct berth_demand *demand)
{
	return (demand->flags & (BERTH_ENFORCE_BINDING | BERTH_WHOLE_NODE)) ==
	       BERTH_ENFORCE_BINDING;
}

/* Whether the devices that a job gets on a node decide which cores it may have there. */
static inline bool berth_devices_decide(const struct berth_demand *demand,
					const struct berth_node_class *node_class)
{
	return demand->flags & BERTH_ENFORCE_BINDING || node_class->restricted;
}

/* What a node with `tasks` gets of one GRES. `part` is its part, if that is a job total. */
static inline uint64_t berth_count_for(const struct berth_gres_request *gres_request,
				       uint64_t tasks, uint64_t part)
{
	if (gres_request->basis == BERTH_PER_TASK)
		return tasks * gres_request->each;
	return gres_request->basis == BERTH_PER_JOB ? part : gres_request->least;
}

/* The CPUs that must go with each unit of a GRES; 0 for no rule. */
uint64_t berth_cpus_beside(const struct berth_fit_work *fit,
			   const struct berth_gres_request *gres_request, enum berth_reach reach);

/* Follows berth_fit_cpus(). `limits` caps each GRES, or is NULL. False if too few. */
bool berth_fit_gres(struct berth_fit_work *fit, enum berth_reach reach, const uint64_t *limits);

#endif
