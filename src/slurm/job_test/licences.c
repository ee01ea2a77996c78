/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds out whether a job's licences are free, or which jobs must go before they are. */
#include "slurm/job_test/licences.h"

#include "slurm/compat/licences.h"
#include "slurm/job_test/victims.h"
#include "slurm/sync/ends.h"
#include "slurm/sync/preempt_mode.h"

void licences_free(struct licences *kept)
{
	buffer_free(&kept->victims);
}

/* A private copy of the cluster's licences, to which jobs give theirs back. */
struct trial {
	struct licences *kept;
	const struct job_test *test;
	struct berth_query *query;
	list_t *licences;
	list_t *lacking;
	job_record_t *last;
	bool enough;
};

static int test_licences(const struct job_test *test, list_t *licences, bool note_lacking)
{
	return TEST_LICENCES(test->job, test->now, licences, note_lacking);
}

static int give_back(void *record, void *state)
{
	job_record_t *job = record;
	struct trial *trial = state;

	if (license_list_overlap(job->license_list, trial->lacking) &&
	    (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job))) {
		return_licences(job, trial->licences);
		trial->enough = test_licences(trial->test, trial->licences, false) == SLURM_SUCCESS;
		trial->last = job;
	}
	return 0;
}

static int evict(void *record, void *state)
{
	job_record_t *job = record;
	struct trial *trial = state;

	if (trial->enough || eviction_of(job) != BERTH_KILL)
		return 0;
	trial->last = NULL;
	if (job->het_job_list)
		list_for_each(job->het_job_list, give_back, trial);
	else
		give_back(job, trial);
	if (trial->last) {
		buffer_reserve(&trial->kept->victims, trial->query->lost_count + 1);
		trial->kept->victims.at[trial->query->lost_count++] = job;
		trial->query->lost = trial->kept->victims.at;
	}
	trial->last = NULL;
	return 0;
}

/* Visits jobs in order of end, and takes back their licences until there are enough. */
static bool await_end(void *state, void *record)
{
	job_record_t *job = record;
	struct trial *trial = state;
	void **victims = trial->kept->victims.at;

	if (end_of(job) > trial->query->until && end_of(job) > trial->query->from)
		return false;
	for (uint32_t i = 0; job->license_list && i < trial->query->lost_count; i++)
		if (victims[i] == job ||
		    (job->het_job_id && job->het_job_id == ((job_record_t *)victims[i])->job_id))
			return true;
	if (job->license_list)
		give_back(job, trial);
	return !trial->enough;
}

static bool find_licences(struct trial *trial)
{
	const struct job_test *test = trial->test;
	struct berth_query *query = trial->query;

	/* Unless the site allows it, a job that lacks licences takes no victims for anything. */
	query->may_evict &= adapter.settings.reclaim_licences && may_kill(test);
	if (query->may_evict)
		list_for_each(test->preemptees, evict, trial);
	if (!trial->enough && test->mode == SELECT_MODE_WILL_RUN)
		berth_cluster_walk(adapter.cluster, await_end, trial);
	return trial->enough;
}

bool await_licences(struct licences *kept, const struct job_test *test, struct berth_query *query,
		    job_record_t **last)
{
	job_record_t *job = test->job;

	if (!JOB_LICENCES(job))
		return true;

	list_t *licences = copy_licences();
	int status = test_licences(test, licences, true);
	bool enough = status == SLURM_SUCCESS ||
		      (status == EAGAIN && test->mode == SELECT_MODE_TEST_ONLY);

	if (!enough && status == EAGAIN &&
	    (query->may_evict || test->mode == SELECT_MODE_WILL_RUN)) {
		struct trial trial = {
			.kept = kept,
			.test = test,
			.query = query,
			.licences = licences,
			.lacking = JOB_LACKING_LICENCES(job) ? JOB_LACKING_LICENCES(job)
							     : job->license_list,
		};

		enough = find_licences(&trial);

		if (enough && trial.last && end_of(trial.last) > query->from) {
			query->from = end_of(trial.last);
			*last = trial.last;
		}
	}
	FREE_NULL_LIST(licences);
	FORGET_LACKING_LICENCES(job);
	return enough;
}
