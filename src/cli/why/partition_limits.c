/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applies a partition's limits as the controller does. */
#include "cli/why/partition_limits.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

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
