/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the jobs in blocks: records them, and holds them back during a boot. */
#include "slurm/torus/jobs.h"

#include <berth/torus_command.h>

#include "slurm/compat/controller.h"
#include "slurm/sync/buffer.h"
#include "slurm/sync/resources.h"
#include "slurm/torus/label.h"

static bool stop_holding(struct held_jobs *held, uint32_t id)
{
	for (uint32_t i = 0; i < held->count; i++)
		if (held->ids[i] == id) {
			held->ids[i] = held->ids[--held->count];
			return true;
		}
	return false;
}

/* Slurm zeroes the count when it restarts or is reconfigured. */
static void hold(struct held_jobs *held, job_record_t *job)
{
	if (!stop_holding(held, job->job_id) || !job->details->prolog_running)
		job->details->prolog_running++;
	held->ids = grow_or_abort(held->ids, held->count, held->count + 1, sizeof(*held->ids));
	held->ids[held->count++] = job->job_id;
	mark_configuring(job);
}

static bool lies_within(const struct torus_machine *machine, const job_record_t *job,
			const struct berth_block *block)
{
	bitstr_t *nodes = bit_alloc(node_record_count);
	bool within = berth_site_add_nodes(machine->site, block, machine->cells, words_of(nodes)) &&
		      size_of_bitmap(job->job_resrcs->node_bitmap) == size_of_bitmap(nodes) &&
		      bit_super_set(job->job_resrcs->node_bitmap, nodes);

	FREE_NULL_BITMAP(nodes);
	return within;
}

bool block_of(const struct torus_machine *machine, const job_record_t *job,
	      struct berth_placement *placement)
{
	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && has_resources(job) &&
	       read_label(machine->site, job, placement) &&
	       lies_within(machine, job, &placement->block);
}

/* Steps inherit this as their --mem. Slurm works it out anew for a job that is requeued. */
static void show_share_of_memory(job_record_t *job)
{
	const uint64_t *held = job->job_resrcs ? job->job_resrcs->memory_allocated : NULL;
	uint64_t *asked = &job->details->pn_min_memory;

	if (held && *held && !(job->bit_flags & JOB_MEM_SET) && !(*asked & MEM_PER_CPU))
		*asked = MIN(*asked, *held);
}

/* A job from another plugin, or from before the torus was changed, just keeps its nodes. */
bool record_job(const struct torus_machine *machine, struct held_jobs *held, job_record_t *job,
		const struct berth_placement *chosen)
{
	struct berth_placement placement;

	if (chosen) {
		placement = *chosen;
		label_job(machine->site, job, chosen);
	} else if (!block_of(machine, job, &placement)) {
		unlabel_job(job);
		return false;
	}
	if (machine->site->midplane)
		show_share_of_memory(job);
	if (!berth_block_table_needs_jobs(machine->table, placement.block.machine))
		return false;

	const struct berth_block_entry *entry =
		berth_block_table_add(machine->table, job, &placement);

	label_failures(machine->table, job);
	if (!entry)
		error("berth: no memory to record the block of %pJ", job);
	else if (entry->state == BERTH_BLOCK_BOOTING && (chosen || IS_JOB_CONFIGURING(job)))
		hold(held, job);
	else if (entry->state == BERTH_BLOCK_BOOTING)
		berth_block_table_apply(
			machine->table,
			&(struct berth_block_command){ BERTH_COMMAND_BOOTED, placement, 0 });
	return true;
}

bool forget_job(const struct torus_machine *machine, struct held_jobs *held, job_record_t *job)
{
	if (stop_holding(held, job->job_id) && job->details && job->details->prolog_running)
		job->details->prolog_running--;
	if (!machine->table || !berth_block_table_placement_of(machine->table, job))
		return false;
	berth_block_table_remove(machine->table, job);
	return true;
}

void show_failures(const struct torus_machine *machine)
{
	void *jobs = list_iterator_create(job_list);

	for (job_record_t *job; machine->site->midplane && (job = list_next(jobs));)
		if (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job))
			label_failures(machine->table, job);
	list_iterator_destroy(jobs);
}

void let_jobs_start(const struct torus_machine *machine, struct held_jobs *held)
{
	/* A job that is let go can end at once, and so shorten the list. */
	for (uint32_t i = held->count; i--;) {
		job_record_t *job = i < held->count ? find_job_record(held->ids[i]) : NULL;
		const struct berth_placement *place =
			berth_block_table_placement_of(machine->table, job);

		if (i >= held->count ||
		    (place && berth_block_table_find(machine->table, &place->block)->state ==
				      BERTH_BLOCK_BOOTING))
			continue;
		held->ids[i] = held->ids[--held->count];
		if (job && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
			prolog_running_decr(job);
	}
}

void held_jobs_free(struct held_jobs *held)
{
	free(held->ids);
	*held = (struct held_jobs){ 0 };
}
