/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the jobs in blocks: records them, and holds them back during a boot. */
#include "slurm/compat/controller.h"
#include "torus.h"

/* The ids of the jobs that wait for a boot. Each has raised its count of running prologs. */
static struct {
	uint32_t *ids;
	uint32_t count;
} held;

static bool stop_holding(uint32_t id)
{
	for (uint32_t i = 0; i < held.count; i++)
		if (held.ids[i] == id) {
			held.ids[i] = held.ids[--held.count];
			return true;
		}
	return false;
}

/* Slurm zeroes the count when it restarts or is reconfigured. */
static void hold(job_record_t *job)
{
	if (!stop_holding(job->job_id) || !job->details->prolog_running)
		job->details->prolog_running++;
	held.ids = room_for(held.ids, held.count + 1, sizeof(*held.ids));
	held.ids[held.count++] = job->job_id;
	mark_configuring(job);
}

static bool lies_within(const job_record_t *job, const struct berth_block *block)
{
	bitstr_t *nodes = bit_alloc(node_record_count);
	bool within = berth_site_add_nodes(torus.site, block, torus.cells, words_of(nodes)) &&
		      size_of_bitmap(job->job_resrcs->node_bitmap) == size_of_bitmap(nodes) &&
		      bit_super_set(job->job_resrcs->node_bitmap, nodes);

	FREE_NULL_BITMAP(nodes);
	return within;
}

bool block_of(const job_record_t *job, struct berth_placement *placement)
{
	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && has_resources(job) &&
	       read_label(job, placement) && lies_within(job, &placement->block);
}

/* A job from another plugin, or from before the torus was changed, just keeps its nodes. */
void torus_commit(job_record_t *job)
{
	struct berth_placement placement;

	if (!torus.site || !job->details)
		return;

	bool fresh = take_pending_placement(job, &placement);

	if (fresh) {
		label_job(job, &placement);
	} else if (!block_of(job, &placement)) {
		unlabel_job(job);
		return;
	}
	if (!berth_block_table_needs_jobs(torus.table, placement.block.machine))
		return;

	const struct berth_block_entry *entry = berth_block_table_add(torus.table, job, &placement);

	if (!entry)
		error("berth: no memory to record the block of %pJ", job);
	else if (entry->state == BERTH_BLOCK_BOOTING && (fresh || IS_JOB_CONFIGURING(job)))
		hold(job);
	else if (entry->state == BERTH_BLOCK_BOOTING)
		berth_block_table_apply(torus.table, &(struct berth_block_command){
							     BERTH_COMMAND_BOOTED, placement, 0 });
	agent_wake();
}

void torus_release(job_record_t *job)
{
	if (stop_holding(job->job_id) && job->details && job->details->prolog_running)
		job->details->prolog_running--;
	if (torus.table && berth_block_table_placement_of(torus.table, job)) {
		berth_block_table_remove(torus.table, job);
		agent_wake();
	}
}

void let_jobs_start(void)
{
	for (uint32_t i = held.count; i--;) {
		job_record_t *job = i < held.count ? find_job_record(held.ids[i]) : NULL;
		const struct berth_placement *place =
			berth_block_table_placement_of(torus.table, job);

		if (i >= held.count ||
		    (place && berth_block_table_find(torus.table, &place->block)->state ==
				      BERTH_BLOCK_BOOTING))
			continue;
		held.ids[i] = held.ids[--held.count];
		if (job && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
			prolog_running_decr(job);
	}
}

void held_jobs_free(void)
{
	xfree(held.ids);
	held.count = 0;
}
