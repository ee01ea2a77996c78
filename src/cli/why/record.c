/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recovers what a waiting job asked for from the controller's record of it. */
#include "cli/why/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/support.h"

/* The record's own count is the controller's guess at what the job will get. */
static uint32_t least_nodes(const slurm_job_info_t *record)
{
	const char *asked = record->tres_req_str ? strstr(record->tres_req_str, ",node=") : NULL;

	return asked ? (uint32_t)strtoul(asked + strlen(",node="), NULL, 10) : record->num_nodes;
}

/* The flags that a user can set. */
#define OPTION_FLAGS                                                                              \
	(JOB_NTASKS_SET | JOB_CPUS_SET | JOB_MEM_SET | GRES_ENFORCE_BIND | GRES_DISABLE_BIND |    \
	 GRES_ONE_TASK_PER_SHARING | GRES_MULT_TASKS_PER_SHARING | SPREAD_JOB | SPREAD_SEGMENTS | \
	 CONSOLIDATE_SEGMENTS | USE_MIN_NODES)

/* A record has 0 for some of what a request leaves unset. */
static uint16_t asked16(uint16_t value)
{
	return value ? value : NO_VAL16;
}

static uint32_t asked32(uint32_t value)
{
	return value ? value : NO_VAL;
}

static char *asked_text(char *text)
{
	return text && *text ? text : NULL;
}

bool is_array_task(const slurm_job_info_t *job, uint32_t array, uint32_t task)
{
	if (job->array_job_id != array)
		return false;
	return job->array_bitmap ? task < slurm_bit_size(job->array_bitmap) &&
					   slurm_bit_test(job->array_bitmap, task)
				 : job->array_task_id == task;
}

uint32_t running_tasks(const struct live *live, const slurm_job_info_t *job)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *task = &live->jobs->job_array[i];
		uint32_t state = base_state(task);

		count += task->array_job_id == job->array_job_id &&
			 (state == JOB_RUNNING || state == JOB_SUSPENDED);
	}
	return count;
}

void submission_from_record(struct submission *submission, const slurm_job_info_t *record)
{
	job_desc_msg_t *job = &submission->job;

	*submission = (struct submission){ .record = record, .heterogeneous = record->het_job_id };
	slurm_init_job_desc_msg(job);
	job->user_id = record->user_id;
	job->group_id = record->group_id;
	job->name = record->name;
	job->bitflags = record->bitflags & OPTION_FLAGS;
	job->account = asked_text(record->account);
	job->qos = asked_text(record->qos);
	job->licenses = asked_text(record->licenses);
	job->comment = asked_text(record->comment);
	job->work_dir = record->work_dir;
	/* A star marks the default. */
	job->wckey = record->wckey && *record->wckey != '*' ? asked_text(record->wckey) : NULL;
	job->dependency = asked_text(record->dependency);
	job->begin_time = record->eligible_time;
	job->priority = record->priority ? NO_VAL : 0;
	job->nice = record->nice;
	job->partition = record->partition;
	job->reservation = asked_text(record->resv_name);
	job->time_limit = record->time_limit;
	job->time_min = asked32(record->time_min);

	job->min_nodes = least_nodes(record);
	job->max_nodes = asked32(record->max_nodes);
	job->num_tasks = record->bitflags & JOB_NTASKS_SET ? record->num_tasks : NO_VAL;
	job->cpus_per_task = record->cpus_per_task > 1 || record->bitflags & JOB_CPUS_SET
				     ? record->cpus_per_task
				     : NO_VAL16;
	/* The controller raises it to what the tasks need. */
	if (record->pn_min_cpus >
	    MAX(given16(record->cpus_per_task), 1) * MAX(given16(record->ntasks_per_node), 1))
		job->pn_min_cpus = record->pn_min_cpus;
	job->ntasks_per_node = asked16(record->ntasks_per_node);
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
	job->ntasks_per_tres = asked16(record->ntasks_per_tres);

	job->features = asked_text(record->features);
	job->network = record->network;
	job->req_nodes = asked_text(record->req_nodes);
	job->exc_nodes = asked_text(record->exc_nodes);
	job->contiguous = record->contiguous;
	job->req_switch = asked32(record->req_switch);
	job->shared = record->shared;
	if (record->shared > JOB_SHARED_USER && record->shared < NO_VAL16)
		append_item(&submission->unexamined, ", ", "--exclusive");
	SET_SEGMENT_SIZE(job, asked16(SEGMENT_SIZE(record)));
}
