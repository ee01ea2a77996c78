/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/controller.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cli/support.h"

/* libslurm exports this, but slurm.h leaves it out. */
void slurm_free_will_run_response_msg(void *response);

/* Slurm numbers its errors by kind. These are of transport and authentication, and not of the job.
 */
static bool is_no_answer(int error)
{
	return (error >= SLURM_UNEXPECTED_MSG_ERROR && error < ESLURM_INVALID_PARTITION_NAME) ||
	       (error >= ESLURM_PROTOCOL_INCOMPLETE_PACKET && error <= ESLURM_AUTH_SKIP) ||
	       error == ESLURM_IN_STANDBY_MODE || error == ESLURM_IN_STANDBY_USE_BACKUP;
}

/* Its start time is no estimate: it adds the work of every job ahead, even one that cannot run. */
struct reply ask_controller(const struct live *live, const job_desc_msg_t *job)
{
	will_run_response_msg_t *response = NULL;
	job_desc_msg_t copy = *job; /* libslurm writes to it */
	struct reply reply = { 0 };

	if (job->user_id != getuid() && getuid() && getuid() != live->conf->slurm_user_id)
		return reply;
	/* With no script Slurm takes it for srun's job, and refuses an array. */
	copy.script = "#!/bin/sh\n";
	copy.environment = environ;
	for (copy.env_size = 0; environ[copy.env_size];)
		copy.env_size++;
	if (slurm_job_will_run2(&copy, &response) != SLURM_SUCCESS)
		reply.refusal = errno;
	if (is_no_answer(reply.refusal))
		errx(EXIT_FAILURE, "cannot have slurmctld test the job: %s",
		     slurm_strerror(reply.refusal));
	/* A test considers no nodes beyond those that a job names, though the real job may have
	 * more. */
	if (job->req_nodes && may_be_passing(reply.refusal))
		reply.refusal = 0;
	if (response) {
		reply.nodes = copy_text(response->node_list);
		reply.partition = copy_text(response->part_name);
		reply.at_once = response->start_time <= time(NULL) + 1;
		reply.start = response->start_time;
		reply.preempts = response->preemptee_job_id;
		slurm_free_will_run_response_msg(response);
	}
	return reply;
}

struct reply ask_about_nodes(const struct job_trial *trial, const uint64_t *nodes)
{
	const struct live *live = trial->live;
	job_desc_msg_t job = *trial->job;
	char *excluded = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&excluded, &size));

	if (job.exc_nodes)
		fprintf(out, ",%s", job.exc_nodes);
	BERTH_FOR_EACH_BIT(node, trial->open, job.req_nodes ? 0 : live->node_count)
		if (!berth_bits_test(nodes, node))
			fprintf(out, ",%s", live->nodes->node_array[node].name);
	fclose(out);
	job.exc_nodes = size ? excluded + 1 : NULL;
	job.partition = trial->partition->name;

	struct reply reply = ask_controller(live, &job);

	free(excluded);
	return reply;
}

bool may_be_passing(int refusal)
{
	static const int errors[] = {
		ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE,
		ESLURM_NODES_BUSY,
		ESLURM_NODE_NOT_AVAIL,
		ESLURM_RESERVATION_BUSY,
		ESLURM_RESERVATION_MAINT,
		ESLURM_LICENSES_UNAVAILABLE,
		ESLURM_INVALID_TIME_VALUE, /* before its reservation */
	};

	for (size_t i = 0; i < COUNT_OF(errors); i++)
		if (errors[i] == refusal)
			return true;
	return false;
}

bool is_temporary(int refusal)
{
	return refusal == ESLURM_PARTITION_NOT_AVAIL || refusal == ESLURM_PARTITION_DOWN ||
	       refusal == ESLURM_SUBMISSIONS_DISABLED || refusal == QUEUE_IS_FULL;
}

void reply_free(struct reply *reply)
{
	free(reply->nodes);
	free(reply->partition);
	*reply = (struct reply){ 0 };
}
