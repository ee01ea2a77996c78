/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets no job start on what Slurm's records contradict, and reloads an index that is wrong. */
#include "slurm/job_test/audit.h"

#include "slurm/stats/counters.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/index.h"
#include "slurm/sync/jobs.h"
#include "slurm/sync/resources.h"

#include "rules/size.h"

/* Once a second, so many of the jobs on the chosen nodes are compared with their records. */
#define SAMPLED_JOBS 16

/* Comparing every node's count of jobs is too slow to do for each job that waits. */
#define SECONDS_BETWEEN_FULL_COUNTS 30

/* A reload that has not helped is not repeated sooner than this, lest it stall the controller. */
#define SECONDS_AFTER_FAILED_RELOAD 60

/* The clock may be set back. */
static bool is_recent(time_t then, time_t now, time_t seconds)
{
	return then <= now && now - then < seconds;
}

static int32_t miscount_of(uint32_t index)
{
	const node_record_t *node = node_record_table_ptr[index];

	return node ? node->run_job_cnt + node->sus_job_cnt -
			       (int32_t)berth_cluster_jobs_on(adapter.cluster, index)
		    : 0;
}

static bool is_recorded_rightly(job_record_t *job)
{
	if (!has_resources(job))
		return false;

	struct berth_allocation allocation = allocation_of(job);

	return berth_cluster_holds_just(adapter.cluster, job, &allocation);
}

static int find_misrecorded(void *record, void *count)
{
	job_record_t *job = record;

	if ((!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)) || !has_resources(job))
		return false;
	/* A job that has been merged into another runs on, with nothing. */
	if (!is_tracked(job))
		return allocation_of(job).count > 0;
	++*(uint32_t *)count;
	return !is_recorded_rightly(job);
}

static bool all_jobs_agree(struct audit *audit)
{
	uint32_t count = 0;

	if (list_find_first(job_list, find_misrecorded, &count) ||
	    count != berth_cluster_job_count(adapter.cluster))
		return false;
	buffer_reserve(&audit->miscounts, adapter.node_count);
	audit->generation = adapter.generation;
	for (uint32_t i = 0; i < adapter.node_count; i++)
		audit->miscounts.at[i] = miscount_of(i);
	return true;
}

static bool is_miscounted(const struct audit *audit, uint32_t node)
{
	return miscount_of(node) !=
	       (audit->generation == adapter.generation ? audit->miscounts.at[node] : 0);
}

static bool counts_agree(struct audit *audit, const struct berth_allocation *allocation)
{
	for (uint32_t i = 0; i < allocation->count; i++)
		if (is_miscounted(audit, allocation->shares[i].node))
			return all_jobs_agree(audit);
	return true;
}

static bool sample_agrees(struct audit *audit, const struct berth_allocation *allocation,
			  time_t now)
{
	uint32_t left = now == audit->sampled ? 0 : SAMPLED_JOBS;

	for (uint32_t i = 0; i < allocation->count && left; i++) {
		uint32_t node = allocation->shares[i].node;

		for (uint32_t place = berth_cluster_jobs_on(adapter.cluster, node); place-- && left;
		     left--) {
			if (!is_recorded_rightly(
				    berth_cluster_job_on(adapter.cluster, node, place)))
				return false;
			audit->sampled = now;
		}
	}
	return true;
}

const char *audit_start(struct audit *audit, const struct job_test *test,
			const struct job_request *asked, const struct berth_query *query,
			const struct berth_decision *decision)
{
	const struct berth_allocation *allocation = &decision->allocation;
	const char *fault = berth_decision_fault(adapter.cluster, query, decision);

	if (fault)
		return fault;
	if (!query->node_selector && allocation->count > berth_rules_most_nodes(&asked->record))
		return "more nodes than it has tasks";
	if (!counts_agree(audit, allocation) || !sample_agrees(audit, allocation, test->now)) {
		audit->sampled = 0;
		return "a node whose jobs are not as Slurm has them";
	}
	if (test->job->gres_list_req && !decision->victim_count && !gres_is_free(allocation))
		return "GRES that Slurm has in use";
	return NULL;
}

/* A node that wrongly seems full is never chosen, so now and then a wait has all nodes counted. */
const char *audit_wait(struct audit *audit, time_t now)
{
	if (is_recent(audit->counted, now, SECONDS_BETWEEN_FULL_COUNTS))
		return NULL;
	audit->counted = now;
	for (uint32_t node = 0; node < adapter.node_count; node++)
		if (is_miscounted(audit, node))
			return all_jobs_agree(audit)
				       ? NULL
				       : "no room, by jobs that are not as Slurm has them";
	return NULL;
}

bool audit_reload(struct audit *audit, const struct job_test *test, const char *fault, bool again)
{
	count_event(STATS_FAILED_CHECK);
	adapter.fault = fault;
	if (plugin_hooks->only_watches)
		return false;
	if (is_recent(audit->reload_failed, test->now, SECONDS_AFTER_FAILED_RELOAD))
		return false;
	if (again) {
		error("berth: a new index too gave %pJ %s; the job must wait", test->job, fault);
		audit->reload_failed = test->now;
		return false;
	}
	error("berth: the index gave %pJ %s; reloading it", test->job, fault);
	count_event(STATS_REBUILD);
	index_reload();
	return true;
}

void audit_free(struct audit *audit)
{
	buffer_free(&audit->miscounts);
	audit->generation = 0;
}
