/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recovers what a waiting job asked for from the controller's record of it. */
#include "cli/why/record.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support.h"

/* The record's own count is the controller's guess at what the job will get. */
static uint32_t least_nodes(const slurm_job_info_t *record)
{
	const char *asked = record->tres_req_str ? strstr(record->tres_req_str, ",node=") : NULL;

	return asked ? (uint32_t)strtoul(asked + strlen(",node="), NULL, 10) : record->num_nodes;
}

void submission_from_record(struct submission *submission, const slurm_job_info_t *record)
{
	job_desc_msg_t *job = &submission->job;

	slurm_init_job_desc_msg(job);
	job->user_id = record->user_id;
	job->bitflags = record->bitflags;
	job->partition = record->partition;
	job->reservation = record->resv_name;
	job->time_limit = record->time_limit;
	job->time_min = record->time_min;

	job->min_nodes = least_nodes(record);
	job->max_nodes = record->max_nodes;
	job->num_tasks = record->bitflags & JOB_NTASKS_SET ? record->num_tasks : NO_VAL;
	job->cpus_per_task = record->cpus_per_task;
	job->pn_min_cpus = record->pn_min_cpus;
	job->ntasks_per_node = record->ntasks_per_node;
	job->ntasks_per_socket = record->ntasks_per_socket;
	job->ntasks_per_core = record->ntasks_per_core;
	job->sockets_per_node = record->sockets_per_node;
	job->cores_per_socket = record->cores_per_socket;
	job->threads_per_core = record->threads_per_core;
	job->core_spec = record->core_spec;
	/* The record shows --overcommit only by its effect. */
	job->overcommit = record->num_cpus < given32(job->num_tasks);

	job->pn_min_memory = record->mem_per_tres && !(record->bitflags & JOB_MEM_SET)
				     ? NO_VAL64
				     : record->pn_min_memory;
	job->pn_min_tmp_disk = record->pn_min_tmp_disk;
	job->tres_per_job = record->tres_per_job;
	job->tres_per_node = record->tres_per_node;
	job->tres_per_socket = record->tres_per_socket;
	job->tres_per_task = record->tres_per_task;
	job->cpus_per_tres = record->cpus_per_tres;
	job->mem_per_tres = record->mem_per_tres;
	job->ntasks_per_tres = record->ntasks_per_tres;

	job->features = record->features;
	job->network = record->network;
	job->req_nodes = record->req_nodes;
	job->exc_nodes = record->exc_nodes;
	job->contiguous = record->contiguous;
	job->req_switch = record->req_switch;
	job->shared = record->shared;
	if (record->shared > JOB_SHARED_USER && record->shared < NO_VAL16)
		append_item(&submission->unexamined, ", ", "--exclusive");
	if (given16(SEGMENT_SIZE(record)))
		append_item(&submission->unexamined, ", ", "--segment");
}
