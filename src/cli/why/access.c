/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/access.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

static bool admits_all(const char *list)
{
	return !list || !*list || is_one_of(list, "ALL");
}

/* Whether a name in a list is the job's, or takes it in. */
typedef bool name_test(const struct job_trial *trial, const char *name);

static bool is_its_user(const struct job_trial *trial, const char *name)
{
	const struct passwd *user = getpwuid(trial->owner.user);

	return user && strcmp(user->pw_name, name) == 0;
}

static bool is_its_qos(const struct job_trial *trial, const char *name)
{
	return trial->owner.qos && strcasecmp(trial->owner.qos->name, name) == 0;
}

static bool is_its_account(const struct job_trial *trial, const char *name)
{
	return trial->owner.account && strcasecmp(trial->owner.account, name) == 0;
}

static bool holds_its_account(const struct job_trial *trial, const char *name)
{
	return live_account_within(trial->live, trial->owner.account, name);
}

static bool is_its_group(const struct job_trial *trial, const char *name)
{
	const struct group *group = getgrnam(name);
	gid_t wanted = group ? group->gr_gid : 0;
	const struct passwd *user = group ? getpwuid(trial->owner.user) : NULL;
	bool member = false;
	int count = 0;

	if (!user)
		return false;
	getgrouplist(user->pw_name, user->pw_gid, NULL, &count);

	gid_t *own = allocated(calloc(count + 1, sizeof(*own)));

	if (getgrouplist(user->pw_name, user->pw_gid, own, &count) >= 0)
		for (int i = 0; i < count; i++)
			member |= own[i] == wanted;
	free(own);
	return member;
}

/* A list of names with '-' before them takes in all but those. */
static bool lists(const struct job_trial *trial, const char *list, name_test *matches)
{
	if (!list || !*list)
		return false;

	char *names = format_text("%s", list);
	bool listed = false;

	for (char *rest = names, *name; !listed && (name = strsep(&rest, ","));)
		listed = matches(trial, name + (*name == '-'));
	free(names);
	return listed != (*list == '-');
}

/* Slurm passes over the list of those denied, if there is one of those allowed. */
static bool admits(const struct job_trial *trial, const char *allowed, const char *denied,
		   name_test *matches)
{
	return admits_all(allowed) ? !lists(trial, denied, matches)
				   : lists(trial, allowed, matches);
}

static struct finding check_admission(const struct job_trial *trial)
{
	const partition_info_t *partition = trial->partition;
	const struct owner *owner = &trial->owner;

	/* The controller knows best about a user who is unknown here. */
	if (owner->user && owner->user != trial->live->conf->slurm_user_id &&
	    !admits(trial, partition->allow_groups, NULL, is_its_group) && getpwuid(owner->user))
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Partition %s is only for the groups %s.", partition->name,
			     partition->allow_groups);
	if (owner->qos && !admits(trial, partition->allow_qos, partition->deny_qos, is_its_qos))
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Partition %s does not take QOS %s%s%s.", partition->name,
			     owner->qos->name, admits_all(partition->allow_qos) ? "" : ", only ",
			     admits_all(partition->allow_qos) ? "" : partition->allow_qos);
	/* If the tree of accounts is hidden, that is left to the controller. */
	if (owner->account &&
	    !(PARTITIONS_ADMIT_SUBACCOUNTS && live_hides(trial->live, PRIVATE_DATA_USAGE)) &&
	    !admits(trial, partition->allow_accounts, partition->deny_accounts,
		    PARTITIONS_ADMIT_SUBACCOUNTS ? holds_its_account : is_its_account))
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Partition %s does not take account %s.", partition->name,
			     owner->account);
	if (partition->flags & PART_FLAG_REQ_RESV && !trial->job->reservation)
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Partition %s takes only jobs with a reservation.", partition->name);
	return (struct finding){ 0 };
}

static struct finding check_size(const struct job_trial *trial)
{
	const partition_info_t *partition = trial->partition;
	const struct berth_request *request = &trial->request;

	if (trial->minutes > partition->max_time && !trial_qos_has(trial, QOS_FLAG_PART_TIME_LIMIT))
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Its time limit is over the %s that partition %s allows.",
			     counted(partition->max_time, "minute").text, partition->name);
	if (request->min_nodes > partition->max_nodes &&
	    !trial_qos_has(trial, QOS_FLAG_PART_MAX_NODE))
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Asks for %u nodes, and partition %s allows a job %u.",
			     request->min_nodes, partition->name, partition->max_nodes);
	if (request->min_nodes < partition->min_nodes && given32(trial->job->max_nodes) &&
	    !trial_qos_has(trial, QOS_FLAG_PART_MIN_NODE))
		return found(VERDICT_NEVER, CAUSE_PARTITION,
			     "Asks for %s, and partition %s takes no job of fewer than %u.",
			     counted(trial->job->max_nodes, "node").text, partition->name,
			     partition->min_nodes);
	return (struct finding){ 0 };
}

static struct finding check_time(const struct job_trial *trial)
{
	const struct live *live = trial->live;
	const reserve_info_t *own = live_reservation(live, trial->job->reservation);
	struct finding finding = { 0 };

	if (!(trial->partition->state_up & PARTITION_SCHED))
		return found(VERDICT_LATER, CAUSE_PARTITION,
			     "Partition %s starts no jobs until an admin opens it.",
			     trial->partition->name);
	if (!trial->submitted && !(trial->partition->state_up & PARTITION_SUBMIT))
		return found(VERDICT_LATER, CAUSE_PARTITION,
			     "Partition %s takes no new jobs until an admin opens it.",
			     trial->partition->name);
	if (own && own->start_time > live->now && !(own->flags & RESERVE_FLAG_FLEX)) {
		finding = found(VERDICT_LATER, CAUSE_RESERVATION,
				"Its reservation, %s, has not begun.", own->name);
		finding.start = own->start_time;
	}
	return finding;
}

struct finding check_access(const struct job_trial *trial)
{
	return worse(check_admission(trial), worse(check_size(trial), check_time(trial)));
}

bool is_member(const struct job_trial *trial, const reserve_info_t *reservation)
{
	bool by_user = !admits_all(reservation->users) || !admits_all(reservation->groups);
	bool by_account = !admits_all(reservation->accounts);

	if (reservation->start_time > trial->live->now || reservation->end_time <= trial->live->now)
		return false;
	if (by_user && !lists(trial, reservation->users, is_its_user) &&
	    !lists(trial, reservation->groups, is_its_group))
		return false;
	return by_account ? lists(trial, reservation->accounts, holds_its_account) : by_user;
}
