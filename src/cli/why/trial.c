/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/trial.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

static uint32_t minutes_for(const job_desc_msg_t *job, const partition_info_t *partition)
{
	if (given32(job->time_min))
		return job->time_min;
	if (job->time_limit != NO_VAL)
		return job->time_limit;
	return partition->default_time != NO_VAL ? partition->default_time : partition->max_time;
}

void trial_begin(struct job_trial *trial)
{
	trial->named = live_nodes_in(trial->live, trial->job->req_nodes);
	trial->minutes = minutes_for(trial->job, trial->partition);
	read_job_request(trial);
	find_candidates(trial);
}

void trial_end(struct job_trial *trial)
{
	BERTH_FOR_EACH_BIT(node, trial->partly_reserved, trial->live->node_count)
		free(trial->reserved_cores[node]);
	free(trial->reserved_cores);
	free(trial->partly_reserved);
	free(trial->eligible);
	free(trial->open);
	free(trial->named);
}

static void withhold(void *context, uint32_t node, uint64_t *cores, uint64_t *slots)
{
	const struct job_trial *trial = context;
	const struct berth_node *shape = &trial->live->shapes[node];

	(void)slots;
	berth_bits_or(cores, cores, trial->reserved_cores[node],
		      (size_t)shape->sockets * shape->cores_per_socket);
}

struct berth_query trial_query(const struct job_trial *trial, enum berth_question question)
{
	return (struct berth_query){
		.question = question,
		.request = &trial->request,
		.candidates = question == BERTH_EVER ? trial->eligible : trial->open,
		.from = BERTH_AT_ONCE,
		.until = UNKNOWN_END - 1,
		.overlay = { trial->partly_reserved, withhold, (void *)trial },
	};
}

bool trial_fits(const struct job_trial *trial, const struct berth_request *request,
		enum berth_question question)
{
	struct berth_query query = trial_query(trial, question);
	struct berth_decision decision;

	query.request = request;
	return berth_decide(trial->live->cluster, &query, &decision) == BERTH_OK;
}

/* The controller lets root in anyway, and knows best about a user who is unknown here. */
static bool in_one_of(uid_t uid, const char *groups)
{
	const struct passwd *user =
		uid && groups && *groups && !is_one_of(groups, "ALL") ? getpwuid(uid) : NULL;
	int count = 0;

	if (!user)
		return true;
	getgrouplist(user->pw_name, user->pw_gid, NULL, &count);

	gid_t *own = allocated(calloc(count + 1, sizeof(*own)));
	char *names = format_text("%s", groups);
	bool found = getgrouplist(user->pw_name, user->pw_gid, own, &count) < 0;

	for (char *rest = names, *name; !found && (name = strsep(&rest, ","));) {
		const struct group *group = getgrnam(name);

		for (int i = 0; group && i < count; i++)
			found |= own[i] == group->gr_gid;
	}
	free(names);
	free(own);
	return found;
}

char *broken_limit(const struct job_trial *trial)
{
	const partition_info_t *partition = trial->partition;
	const job_desc_msg_t *job = trial->job;

	if (partition->state_up != PARTITION_UP)
		return format_text("Partition %s is not up", partition->name);
	if (job->user_id != trial->live->conf->slurm_user_id &&
	    !in_one_of(job->user_id, partition->allow_groups))
		return format_text("Partition %s is only for certain groups", partition->name);
	if (trial->minutes > partition->max_time)
		return format_text("Its time limit is over the %s that partition %s allows",
				   counted(partition->max_time, "minute").text, partition->name);
	if (given32(job->min_nodes) > partition->max_nodes)
		return format_text("Asks for %u nodes, and partition %s allows a job %u",
				   job->min_nodes, partition->name, partition->max_nodes);
	if (given32(job->max_nodes) && job->max_nodes < partition->min_nodes)
		return format_text("Asks for %s, and partition %s takes no job of fewer than %u",
				   counted(job->max_nodes, "node").text, partition->name,
				   partition->min_nodes);
	if (partition->flags & PART_FLAG_REQ_RESV && !job->reservation)
		return format_text("Partition %s takes only jobs with a reservation",
				   partition->name);
	return NULL;
}
