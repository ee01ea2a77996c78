/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/caps.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "cli/support.h"

/* The first QOS that sets a limit overrides the other QOS, and every association. */
static bool is_overridden(const struct job_trial *trial, const struct cap *cap)
{
	for (const struct cap *first = trial->caps; first < trial->caps + trial->cap_count; first++)
		if (first->qos && first->measure == cap->measure && first->tres == cap->tres &&
		    (first->scope == cap->scope || (cap->association && cap->scope == SCOPE_USER &&
						    first->scope == SCOPE_ACCOUNT)))
			return true;
	return false;
}

static void add_cap(struct job_trial *trial, struct cap cap)
{
	if (!is_overridden(trial, &cap))
		*APPEND(trial->caps, trial->cap_count) = cap;
}

/* One of Slurm's fields that holds a single number. */
struct count_limit {
	enum measure measure;
	enum scope scope;
	uint32_t most;
	uint64_t used;
};

/* One that holds a number for each TRES. Minutes in use are kept as seconds. */
struct tres_limit {
	enum measure measure;
	enum scope scope;
	const uint64_t *most, *used;
	const long double *spent;
};

static void add_count(struct job_trial *trial, struct cap cap, const struct count_limit *limit)
{
	cap.measure = limit->measure;
	cap.scope = limit->scope;
	cap.most = limit->most;
	cap.used = limit->used;
	if (limit->most < NO_VAL)
		add_cap(trial, cap);
}

/* A QOS can scale the amounts that associations allow. */
static double limit_factor(const struct job_trial *trial)
{
	const slurmdb_qos_rec_t *both[] = { trial->owner.partition_qos, trial->owner.qos };

	for (size_t i = 0; i < COUNT_OF(both); i++)
		if (both[i] && both[i]->limit_factor > 0 && both[i]->limit_factor < NO_VAL)
			return both[i]->limit_factor;
	return 1;
}

static void add_tres(struct job_trial *trial, struct cap cap, const struct tres_limit *limit)
{
	bool safely = trial->live->conf->accounting_storage_enforce & ENFORCES_SAFELY;
	bool is_free_of_charge = trial->owner.qos && trial->owner.qos->usage_factor == 0;

	cap.measure = limit->measure;
	cap.scope = limit->scope;
	for (; limit->most && cap.tres < trial->live->accounts->tres_count; cap.tres++) {
		if (limit->most[cap.tres] >= NO_VAL64)
			continue;
		cap.most = limit->most[cap.tres];
		cap.used = limit->used && (safely || !limit->spent) ? limit->used[cap.tres] : 0;
		cap.used += limit->spent ? (uint64_t)limit->spent[cap.tres] : 0;
		if (cap.measure == MEASURE_RUNNING_MINUTES || cap.measure == MEASURE_BUDGET)
			cap.used = is_free_of_charge ? 0 : cap.used / 60;
		if (cap.association && cap.measure == MEASURE_TRES)
			cap.most = (uint64_t)((double)cap.most * limit_factor(trial));
		add_cap(trial, cap);
	}
}

/* A user's use of a QOS, or an account's if one is named. */
static slurmdb_used_limits_t use_in(void *list, uint32_t user, const char *account)
{
	slurmdb_used_limits_t use = { 0 };

	if (!list)
		return use;

	void *entries = slurm_list_iterator_create(list);

	for (const slurmdb_used_limits_t *entry; (entry = slurm_list_next(entries));)
		if (account ? entry->acct && strcasecmp(entry->acct, account) == 0
			    : entry->uid == user)
			use = *entry;
	slurm_list_iterator_destroy(entries);
	return use;
}

static void add_qos(struct job_trial *trial, const slurmdb_qos_rec_t *qos)
{
	if (!qos || !qos->usage)
		return;

	const slurmdb_qos_usage_t *all = qos->usage;
	const slurmdb_used_limits_t user = use_in(all->user_limit_list, trial->owner.user, NULL);
	const slurmdb_used_limits_t account =
		use_in(all->acct_limit_list, 0, trial->owner.account ? trial->owner.account : "");
	const struct count_limit counts[] = {
		{ MEASURE_TIME, SCOPE_JOB, qos->max_wall_pj, 0 },
		{ MEASURE_TIME_BUDGET, SCOPE_ALL, qos->grp_wall,
		  (uint64_t)all->grp_used_wall / 60 },
		{ MEASURE_JOBS, SCOPE_USER, qos->max_jobs_pu, user.jobs },
		{ MEASURE_JOBS, SCOPE_ACCOUNT, qos->max_jobs_pa, account.jobs },
		{ MEASURE_JOBS, SCOPE_ALL, qos->grp_jobs, all->grp_used_jobs },
		{ MEASURE_SUBMITTED_JOBS, SCOPE_USER, qos->max_submit_jobs_pu, user.submit_jobs },
		{ MEASURE_SUBMITTED_JOBS, SCOPE_ACCOUNT, qos->max_submit_jobs_pa,
		  account.submit_jobs },
		{ MEASURE_SUBMITTED_JOBS, SCOPE_ALL, qos->grp_submit_jobs,
		  all->grp_used_submit_jobs },
	};
	const struct tres_limit amounts[] = {
		{ MEASURE_TRES, SCOPE_JOB, qos->max_tres_pj_ctld, NULL, NULL },
		{ MEASURE_TRES, SCOPE_USER, qos->max_tres_pu_ctld, user.tres, NULL },
		{ MEASURE_TRES, SCOPE_ACCOUNT, qos->max_tres_pa_ctld, account.tres, NULL },
		{ MEASURE_TRES, SCOPE_ALL, qos->grp_tres_ctld, all->grp_used_tres, NULL },
		{ MEASURE_LEAST_TRES, SCOPE_JOB, qos->min_tres_pj_ctld, NULL, NULL },
		{ MEASURE_TRES_ON_A_NODE, SCOPE_JOB, qos->max_tres_pn_ctld, NULL, NULL },
		{ MEASURE_RUNNING_MINUTES, SCOPE_JOB, qos->max_tres_mins_pj_ctld, NULL, NULL },
		{ MEASURE_RUNNING_MINUTES, SCOPE_USER, qos->max_tres_run_mins_pu_ctld,
		  RUN_SECONDS(&user), NULL },
		{ MEASURE_RUNNING_MINUTES, SCOPE_ACCOUNT, qos->max_tres_run_mins_pa_ctld,
		  RUN_SECONDS(&account), NULL },
		{ MEASURE_RUNNING_MINUTES, SCOPE_ALL, qos->grp_tres_run_mins_ctld,
		  all->grp_used_tres_run_secs, NULL },
		{ MEASURE_BUDGET, SCOPE_ALL, qos->grp_tres_mins_ctld, all->grp_used_tres_run_secs,
		  all->usage_tres_raw },
	};

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		add_count(trial, (struct cap){ .qos = qos }, &counts[i]);
	for (size_t i = 0; i < COUNT_OF(amounts); i++)
		add_tres(trial, (struct cap){ .qos = qos }, &amounts[i]);
}

/* A user's association has inherited its accounts' limits, but for those that all share. */
static void add_association(struct job_trial *trial, const slurmdb_assoc_rec_t *own)
{
	const slurmdb_assoc_usage_t *all = own->usage;
	const struct count_limit counts[] = {
		{ MEASURE_TIME, SCOPE_JOB, own->max_wall_pj, 0 },
		{ MEASURE_TIME_BUDGET, SCOPE_ALL, own->grp_wall,
		  (uint64_t)all->grp_used_wall / 60 },
		{ MEASURE_JOBS, SCOPE_USER, own->max_jobs, all->used_jobs },
		{ MEASURE_JOBS, SCOPE_ALL, own->grp_jobs, all->used_jobs },
		{ MEASURE_SUBMITTED_JOBS, SCOPE_USER, own->max_submit_jobs, all->used_submit_jobs },
		{ MEASURE_SUBMITTED_JOBS, SCOPE_ALL, own->grp_submit_jobs, all->used_submit_jobs },
	};
	const struct tres_limit amounts[] = {
		{ MEASURE_TRES, SCOPE_JOB, own->max_tres_ctld, NULL, NULL },
		{ MEASURE_TRES, SCOPE_ALL, own->grp_tres_ctld, all->grp_used_tres, NULL },
		{ MEASURE_TRES_ON_A_NODE, SCOPE_JOB, own->max_tres_pn_ctld, NULL, NULL },
		{ MEASURE_RUNNING_MINUTES, SCOPE_JOB, own->max_tres_mins_ctld, NULL, NULL },
		{ MEASURE_RUNNING_MINUTES, SCOPE_ALL, own->grp_tres_run_mins_ctld,
		  all->grp_used_tres_run_secs, NULL },
		{ MEASURE_BUDGET, SCOPE_ALL, own->grp_tres_mins_ctld, all->grp_used_tres_run_secs,
		  all->usage_tres_raw },
	};

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		if (own->user || counts[i].scope == SCOPE_ALL)
			add_count(trial, (struct cap){ .association = own }, &counts[i]);
	for (size_t i = 0; i < COUNT_OF(amounts); i++)
		if (own->user || amounts[i].scope == SCOPE_ALL)
			add_tres(trial, (struct cap){ .association = own }, &amounts[i]);
}

static void read_node_caps(struct job_trial *trial)
{
	for (size_t i = 0; i < trial->cap_count; i++) {
		const struct cap *cap = &trial->caps[i];

		if (cap->measure != MEASURE_TRES || cap->tres != TRES_AT_NODE)
			continue;
		if (!trial->most_nodes || cap->most < trial->most_nodes)
			trial->most_nodes = MIN(cap->most, INT32_MAX);
		if (cap->used && !trial->counted_nodes)
			trial->counted_nodes = nodes_under_cap(trial, cap);
	}
}

void find_caps(struct job_trial *trial)
{
	const struct live *live = trial->live;
	const slurmdb_assoc_rec_t *own =
		trial->association ? trial->association : live_account(live, trial->owner.account);

	if (!(live->conf->accounting_storage_enforce & ENFORCES_LIMITS))
		return;
	if (trial_qos_has(trial, QOS_FLAG_OVER_PART_QOS))
		add_qos(trial, trial->owner.qos);
	add_qos(trial, trial->owner.partition_qos);
	add_qos(trial, trial->owner.qos);
	for (; own && own->usage; own = live_parent(live, own))
		add_association(trial, own);
	read_node_caps(trial);
}

uint32_t most_minutes(const struct job_trial *trial)
{
	for (size_t i = 0; i < trial->cap_count; i++)
		if (trial->caps[i].measure == MEASURE_TIME)
			return (uint32_t)trial->caps[i].most;
	return INFINITE;
}

uint32_t most_minutes_with(const struct job_trial *trial, const uint64_t *tres)
{
	uint64_t most = INFINITE;

	for (const struct cap *cap = trial->caps; cap < trial->caps + trial->cap_count; cap++)
		if ((cap->measure == MEASURE_RUNNING_MINUTES || cap->measure == MEASURE_BUDGET) &&
		    tres[cap->tres])
			most = MIN(most, MAX(cap->most / tres[cap->tres], 1));
	return (uint32_t)most;
}

bool may_submit_no_more(const struct job_trial *trial)
{
	for (const struct cap *cap = trial->caps; cap < trial->caps + trial->cap_count; cap++)
		if (cap->measure == MEASURE_SUBMITTED_JOBS && cap->used == cap->most)
			return true;
	return false;
}

bool cap_covers(const struct job_trial *trial, const struct cap *cap, const struct owner *other)
{
	const char *account = trial->owner.account;
	bool same_user = other->user == trial->owner.user;
	bool same_account = account && other->account && strcasecmp(account, other->account) == 0;

	if (cap->scope == SCOPE_JOB)
		return false;
	if (cap->association)
		return cap->association->user ? same_user && same_account
					      : live_account_within(trial->live, other->account,
								    cap->association->acct);
	return (other->qos == cap->qos || other->partition_qos == cap->qos) &&
	       (cap->scope == SCOPE_ALL || (cap->scope == SCOPE_USER ? same_user : same_account));
}

struct owner owner_of(const struct live *live, const slurm_job_info_t *job)
{
	const partition_info_t *partition = live_partition(live, job->partition);

	return (struct owner){ job->user_id, job->account, live_qos(live, job->qos),
			       partition ? live_qos(live, partition->qos_char) : NULL };
}

uint64_t *nodes_under_cap(const struct job_trial *trial, const struct cap *cap)
{
	const struct live *live = trial->live;
	uint64_t *nodes = live_nodes_in(live, NULL);

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];

		if (base_state(job) != JOB_RUNNING ||
		    (cap->scope == SCOPE_USER && job->user_id != trial->owner.user))
			continue;

		const struct owner owner = owner_of(live, job);

		if (cap_covers(trial, cap, &owner))
			live_add_nodes_of(live, job, nodes);
	}
	return nodes;
}
