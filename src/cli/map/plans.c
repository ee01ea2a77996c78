/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/plans.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/text.h"

static bool is_queued(const slurm_job_info_t *job)
{
	return is_waiting(job) && job->priority;
}

static uint32_t number_of(const slurm_job_info_t *job)
{
	return job->array_job_id ? job->array_job_id : JOB_ID(job);
}

static void claim_planned_nodes(const struct live *live, const slurm_job_info_t *job,
				struct claims *claims)
{
	struct claim claim = {
		.condition = PLANNED,
		.why = format_text("for job %u, at %s", number_of(job),
				   date_text(job->start_time).text),
		.from = job->start_time,
	};
	size_t place = 0;

	for (const partition_info_t *partition;
	     (partition = live_next_partition(live, job, &place));)
		claim.tier = MAX(claim.tier, partition->priority_tier);
	claim_nodes(live, claims, job->sched_nodes, claim);
}

/* Slurm flags the nodes of plans that no record shows: hidden jobs', and later array tasks'. */
static void claim_flagged_nodes(const struct live *live, struct claims *claims)
{
	struct claim claim = outright_claim(PLANNED, "for a waiting job");

	claim.unsure = true;
	BERTH_FOR_EACH_BIT(node, live->present, live->node_count)
		if (live->nodes->node_array[node].node_state & NODE_STATE_PLANNED &&
		    !is_claimed(&claims[node], PLANNED, UNKNOWN_END))
			add_claim(&claims[node], claim);
}

static void claim_for_backfill(const struct live *live, struct claims *claims)
{
	bool any = false;

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if (!is_queued(job) || !job->sched_nodes || !job->start_time)
			continue;
		claim_planned_nodes(live, job, claims);
		any = true;
	}
	/* A flag outlasts its job until the next cycle. */
	if (any || live_hides(live, PRIVATE_DATA_JOBS))
		claim_flagged_nodes(live, claims);
}

/* Without backfill, no job passes one that waits for resources, on the nodes that it may use. */
static void claim_for_first_jobs(const struct live *live, struct claims *claims)
{
	bool *blocked = allocated(calloc(live->partitions->record_count + 1, sizeof(bool)));

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];
		size_t place = 0;

		if (!is_queued(job) || job->state_reason != WAIT_RESOURCES || job->resv_name)
			continue;

		uint64_t *named = live_named_nodes(live, job);
		bool names_all = named;

		free(named);
		for (const partition_info_t *its; (its = live_next_partition(live, job, &place));) {
			bool *done = &blocked[its - live->partitions->partition_array];

			if (*done)
				continue;
			*done = !names_all;

			struct claim claim = outright_claim(
				PLANNED, format_text("for job %u, which is next", number_of(job)));

			claim.tier = its->priority_tier;
			claim_nodes(live, claims, names_all ? job->req_nodes : its->nodes, claim);
		}
	}
	free(blocked);
}

void claim_by_plans(const struct live *live, struct claims *claims)
{
	if (live_backfills(live))
		claim_for_backfill(live, claims);
	else if (live->partitions)
		claim_for_first_jobs(live, claims);
}
