/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ends the jobs that must leave a block. */
#include "slurm/torus/evict.h"

#include <signal.h>

#include "slurm/compat/controller.h"
#include "slurm/torus/jobs.h"

static bool yields_to_reboot(const struct torus_machine *machine, const job_record_t *job)
{
	const char *name = job->qos_ptr ? job->qos_ptr->name : NULL;

	for (const char *item = machine->site->reboot_qos; name && *item; item += *item == ',') {
		size_t length = strcspn(item, ",");

		if (length == strlen(name) && !xstrncasecmp(item, name, length))
			return true;
		item += length;
	}
	return false;
}

static void end_job(job_record_t *job, bool requeue)
{
	if (!requeue || !job->batch_flag || requeue_job(job, 0))
		job_signal(job, SIGKILL, 0, slurm_conf.slurm_user_id, false);
}

/* Ending a job changes the list of jobs, so they are listed first. */
static list_t *jobs_hit_by(const struct torus_machine *machine,
			   const struct berth_block_command *command)
{
	list_t *hit = list_create(NULL);
	void *jobs = list_iterator_create(job_list);
	struct berth_placement placement;

	for (job_record_t *job; (job = list_next(jobs));)
		if (block_of(machine, job, &placement) &&
		    berth_block_command_ends_job(machine->site, command, &placement))
			list_append(hit, job);
	list_iterator_destroy(jobs);
	return hit;
}

static list_t *jobs_in(const struct torus_machine *machine, const struct berth_block *block)
{
	return jobs_hit_by(machine, &(struct berth_block_command){ .verb = BERTH_COMMAND_FREE,
								   .place.block = *block });
}

static void end_all(list_t *jobs, bool requeue, const char *cause)
{
	for (job_record_t *job; (job = list_pop(jobs));) {
		info("berth: ending %pJ: %s", job, cause);
		end_job(job, requeue);
	}
	FREE_NULL_LIST(jobs);
}

static int stays_for_reboot(void *job, void *machine)
{
	return !yields_to_reboot(machine, job);
}

void hasten_reboots(const struct torus_machine *machine)
{
	const struct berth_block_entry *entry;

	if (!machine->site->reboot_qos || !machine->site->sub_blocks)
		return;
	for (uint32_t i = 0; (entry = berth_block_table_entry(machine->table, i)); i++) {
		if (!entry->jobs || !berth_block_table_too_faulty(machine->table, &entry->block) ||
		    berth_block_size(machine->site->pods->torus, &entry->block) > 1)
			continue;

		list_t *jobs = jobs_in(machine, &entry->block);

		if (list_find_first(jobs, stays_for_reboot, (void *)machine))
			list_flush(jobs);
		end_all(jobs, true, "its block has failed cnodes, and its QOS is in RebootQOSList");
	}
}

void end_jobs(const struct torus_machine *machine, const struct berth_block_command *command)
{
	end_all(jobs_hit_by(machine, command), false,
		"an operator has acted on its block or its wires");
}

void abandon_block(const struct torus_machine *machine, const struct berth_block *block,
		   const char *nodes)
{
	drain_nodes((char *)nodes, "block failed to boot", slurm_conf.slurm_user_id);
	end_all(jobs_in(machine, block), true, "its block failed to boot");
}
