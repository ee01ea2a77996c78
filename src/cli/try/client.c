/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/client.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/support.h"
#include "cli/try/setup.h"
#include "slurm/compat/libslurm.h"

#define GPU_RESOURCE GRES_PREFIX "gpu"

#define POWER_UP_SECONDS 120

/* libslurm exports this, but slurm.h leaves it out. */
void slurm_free_stats_response_msg(stats_info_response_msg_t *message);

void client_init(const struct sandbox *sandbox)
{
	char *conf = write_client_conf(sandbox);

	setenv("SLURM_CONF", conf, 1);
	slurm_init(conf);
	free(conf);
}

void client_check(int result, const char *action)
{
	if (result != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "the private slurmctld cannot %s: %s", action,
		     slurm_strerror(errno));
}

static void describe_size(job_desc_msg_t *message, const struct request *request)
{
	if (request->nodes)
		message->min_nodes = message->max_nodes = message->min_cpus = request->nodes;
	if (request->tasks) {
		message->num_tasks = message->min_cpus = request->tasks;
		message->bitflags |= JOB_NTASKS_SET;
	}
	if (request->cpus_per_task > 1) {
		message->cpus_per_task = message->pn_min_cpus = (uint16_t)request->cpus_per_task;
		message->min_cpus *= request->cpus_per_task;
		message->bitflags |= JOB_CPUS_SET;
	}
	if (request->megabytes_per_cpu)
		message->pn_min_memory = request->megabytes_per_cpu | MEM_PER_CPU;
	if (request->megabytes_per_node)
		message->pn_min_memory = request->megabytes_per_node;
	if (request->exclusive)
		message->shared = JOB_SHARED_NONE;
}

const char *client_submit(const struct job *job, char *partition)
{
	const struct request *request = &job->request;
	char *environment[] = { "PATH=/bin", NULL };
	char gpus[sizeof(GPU_RESOURCE ":4294967295")];
	submit_response_msg_t *response = NULL;
	job_desc_msg_t message;

	slurm_init_job_desc_msg(&message);
	message.name = "try";
	message.script = "#!/bin/true\n"; /* never launched: no node ever comes up */
	message.work_dir = "/";
	message.environment = environment;
	message.env_size = 1;
	message.user_id = getuid();
	message.group_id = getgid();
	message.partition = partition;
	if (job->minutes)
		message.time_limit = job->minutes;
	describe_size(&message, request);
	if (request->gpus) {
		bool is_even = request->nodes && request->gpus % request->nodes == 0;

		snprintf(gpus, sizeof(gpus), GPU_RESOURCE ":%u",
			 request->gpus / (is_even ? request->nodes : 1));
		*(is_even ? &message.tres_per_node : &message.tres_per_job) = gpus;
	}

	if (slurm_submit_batch_job(&message, &response) != SLURM_SUCCESS)
		return slurm_strerror(errno);
	slurm_free_submit_response_response_msg(response);
	return NULL;
}

void client_open_partition(char *partition)
{
	update_part_msg_t message;

	slurm_init_part_desc_msg(&message);
	message.name = partition;
	message.state_up = PARTITION_UP;
	client_check(slurm_update_partition(&message), "open the partition");
}

static bool all_nodes_are_booting(void)
{
	node_info_msg_t *nodes;
	bool all = true;

	client_check(slurm_load_node(0, &nodes, SHOW_ALL), "list the nodes");
	for (uint32_t i = 0; i < nodes->record_count; i++)
		if (nodes->node_array[i].name)
			all &= (nodes->node_array[i].node_state & NODE_STATE_POWERING_UP) != 0;
	slurm_free_node_info_msg(nodes);
	return all;
}

void client_power_up_nodes(void)
{
	double deadline = seconds_now() + POWER_UP_SECONDS;
	update_node_msg_t message;

	slurm_init_update_node_msg(&message);
	message.node_names = "ALL";
	message.node_state = NODE_STATE_POWER_UP;
	client_check(slurm_update_node(&message), "power up its nodes");
	while (!all_nodes_are_booting()) {
		if (seconds_now() > deadline)
			errx(EXIT_FAILURE, "the private slurmctld does not power up its nodes");
		usleep(100000);
	}
}

struct statistics client_statistics(void)
{
	stats_info_request_msg_t request = { .command_id = STAT_COMMAND_GET };
	stats_info_response_msg_t *answer;
	struct statistics statistics;

	client_check(slurm_get_statistics(&answer, &request), "give its statistics");
	statistics = (struct statistics){
		.jobs_started = answer->jobs_started,
		.passes = answer->schedule_cycle_counter,
		.longest_pass_seconds = answer->schedule_cycle_max / 1e6,
		.backfill_cycles = answer->bf_cycle_counter,
		.backfilled_jobs = answer->bf_backfilled_jobs,
		.backfill_depth = answer->bf_last_depth,
		.backfill_seconds = answer->bf_cycle_last / 1e6,
	};
	slurm_free_stats_response_msg(answer);
	return statistics;
}

void client_reset_statistics(void)
{
	stats_info_request_msg_t request = { .command_id = STAT_COMMAND_RESET };

	client_check(slurm_reset_statistics(&request), "reset its statistics");
}
