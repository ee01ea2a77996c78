/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job within the hierarchical resources of which it takes some for each node. */
#ifndef BERTH_SLURM_HIERARCHICAL_RESOURCES_H
#define BERTH_SLURM_HIERARCHICAL_RESOURCES_H

#include "slurm/job_test/call.h"

#include <berth/decide.h>

/* berth_decide(), asked again with fewer candidates until there are enough for the nodes chosen. */
enum berth_status decide_within_hres(const struct job_test *test, const struct berth_query *query,
				     struct berth_decision *decision);

#endif
