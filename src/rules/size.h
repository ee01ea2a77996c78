/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How many nodes, tasks and CPUs a job's record means. This follows the installed release,
 * because its srun and step manager work steps out by that release's rules.
 */
#ifndef BERTH_RULES_SIZE_H
#define BERTH_RULES_SIZE_H

#include "rules/records.h"

/* Sets the request's counts of nodes and tasks, and its floor of CPUs on each node. */
void berth_rules_size(const struct berth_job_record *job, struct berth_request *request);
/* A step that leaves one of its nodes without a task can crash slurmctld. */
uint32_t berth_rules_most_nodes(const struct berth_job_record *job);
/* Whether the job has CPUs for each GPU, its own or the site's default. */
bool berth_rules_cpus_follow_gres(const struct berth_job_record *job);

#endif
