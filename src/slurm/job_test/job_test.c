/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answers select_p_job_test(): now, ever, or when. */
#include "slurm/job_test/job_test.h"

#include "slurm/job_test/audit.h"
#include "slurm/job_test/hierarchical_resources.h"
#include "slurm/job_test/licences.h"
#include "slurm/job_test/penalties.h"
#include "slurm/job_test/recent.h"
#include "slurm/job_test/repeat.h"
#include "slurm/job_test/reserved.h"
#include "slurm/job_test/topology_error.h"
#include "slurm/job_test/topology_filter.h"
#include "slurm/job_test/victims.h"
#include "slurm/job_test/write_result.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/ends.h"
#include "slurm/sync/exclusive_topo.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/index.h"
#include "slurm/sync/learn.h"
#include "slurm/sync/network.h"
#include "slurm/sync/request.h"
#include "slurm/sync/state.h"

/* The first try, one after a node has changed, and one after a check has failed. */
#define MOST_TRIES 3

/* What is kept from one test to the next, under lock_index(). */
static struct {
	struct audit audit;
	struct job_request asked;
	struct licences licences;
	struct penalties penalties;
	struct preemptees preemptees;
	struct reserved reserved;
} kept;

/* False if memory is short. */
static bool build_query(const struct job_test *test, struct berth_query *query)
{
	const job_record_t *job = test->job;

	query->candidates = words_of(test->nodes);
	query->from = BERTH_AT_ONCE;
	query->until = BERTH_AT_ONCE;
	if (test->mode == SELECT_MODE_TEST_ONLY) {
		query->question = BERTH_EVER;
		query->any_nodes = true;
		return true;
	}
	if (test->mode == SELECT_MODE_RUN_NOW) {
		query->question = BERTH_NOW;
		query->unready = words_of(cg_node_bitmap);
	} else {
		struct window window = window_of(test, test->now);

		query->question = BERTH_WHEN;
		query->from = window.from;
		query->until = window.until;
		query->name_victims = test->victims;
		query->name_cores = !job->job_id || limits_need_gres(job);
	}
	query->may_evict = test->preemptees && pass_preemptees(&kept.preemptees, test);
	read_penalties(&kept.penalties, test, query);
	return read_reserved(&kept.reserved, test, query);
}

static void log_decision(const struct job_test *test, int code,
			 const struct berth_decision *decision)
{
	static const char *const questions[] = {
		[SELECT_MODE_RUN_NOW] = "now",
		[SELECT_MODE_TEST_ONLY] = "ever",
		[SELECT_MODE_WILL_RUN] = "when",
	};
	const job_record_t *job = test->job;

	if (code) {
		log_flag(SELECT_TYPE, "berth: %pJ %s: no, among %d nodes: %s", job,
			 questions[test->mode], bit_set_count(test->nodes), slurm_strerror(code));
		return;
	}

	char *text = bitmap2node_name(test->nodes);

	if (test->mode != SELECT_MODE_TEST_ONLY)
		xstrfmtcat(text, ", %u CPUs", job->total_cpus);
	if (test->mode == SELECT_MODE_WILL_RUN)
		xstrfmtcat(text, ", in %ld s",
			   (long)(MAX(job->start_time, test->from) - test->now));
	if (decision->victim_count)
		xstrfmtcat(text, ", preempting %u", decision->victim_count);
	log_flag(SELECT_TYPE, "berth: %pJ %s: yes, on %s", job, questions[test->mode], text);
	xfree(text);
}

/*
 * sbatch --test-only does not tell the plugin that an exclusive partition gives
 * whole nodes, and is answered for the CPUs that memory would cover.
 */
static bool asks_for_less(const struct job_test *test, const struct berth_demand *demand)
{
	return test->mode == SELECT_MODE_WILL_RUN && !(test->job->bit_flags & BACKFILL_TEST) &&
	       demand->flags & BERTH_WHOLE_NODE && demand->memory_per_cpu &&
	       !is_whole_node(test->job->details->whole_node);
}

/* End times are slow to refresh, so a job that may preempt is first tried for the present. */
static enum berth_status decide(const struct job_test *test, struct berth_query *query,
				struct berth_decision *decision)
{
	int64_t until = query->until;

	if (query->question != BERTH_WHEN || test->job->license_list)
		return decide_within_hres(test, query, decision);
	if (query->may_evict && query->from == BERTH_AT_ONCE) {
		query->until = BERTH_AT_ONCE;

		enum berth_status status = berth_decide(adapter.cluster, query, decision);

		query->until = until;
		if (status == BERTH_OK || until == BERTH_AT_ONCE)
			return status;
	}
	refresh_ends(test->job, test->now);
	return decide_within_hres(test, query, decision);
}

/* One try at an answer. */
struct attempt {
	struct berth_decision decision;
	struct topology_filter filter;
	bool reloaded;	/* a fault has had the index made anew from Slurm's jobs, in this call */
	bool rebuilt;	/* this try has had it made anew for any cause, and its answer is void */
	bool same_job;	/* kept.asked is still its request */
	bool asked;	/* the index has had the query */
	bool undecided; /* it failed for a reason that says nothing of the job */
};

static void reload_after_fault(const struct job_test *test, const char *fault,
			       struct attempt *attempt)
{
	attempt->rebuilt = audit_reload(&kept.audit, test, fault, attempt->reloaded);
	attempt->reloaded |= attempt->rebuilt;
}

static int refuse(const struct job_test *test, const struct berth_query *query,
		  enum berth_status status, struct attempt *attempt)
{
	int code = topology_error(&attempt->filter, test, query, status);
	bool ever = test->mode == SELECT_MODE_TEST_ONLY;

	attempt->undecided = status == BERTH_NO_MEMORY;
	if (status == BERTH_NO_MEMORY) {
		error("berth: no memory to place %pJ", test->job);
		count_event(STATS_NO_MEMORY);
		adapter.fault = "no answer, for lack of memory";
	}
	/* A "never" refuses the job, so it must not rest on old knowledge. */
	attempt->rebuilt = index_check_nodes(test->now, ever ? THIS_MOMENT : THIS_SECOND);

	const char *fault = test->mode == SELECT_MODE_RUN_NOW && !attempt->rebuilt
				    ? audit_wait(&kept.audit, test->now)
				    : NULL;

	if (fault)
		reload_after_fault(test, fault, attempt);
	return code;
}

static bool passes_checks(const struct job_test *test, const struct job_request *asked,
			  const struct berth_query *query, struct attempt *attempt)
{
	const struct berth_decision *decision = &attempt->decision;
	bool starts = test->mode == SELECT_MODE_RUN_NOW;

	/* A node that has grown might spare the wait, or the victims. */
	if (decision->last || (starts && decision->victim_count))
		attempt->rebuilt = index_check_nodes(test->now, THIS_SECOND);
	/* A reservation comes as a job without an id. */
	if (!attempt->rebuilt &&
	    (starts || (test->mode == SELECT_MODE_WILL_RUN && !test->job->job_id)))
		attempt->rebuilt = index_check_chosen(&decision->allocation);
	if (attempt->rebuilt || !starts)
		return !attempt->rebuilt;

	const char *fault = audit_start(&kept.audit, test, asked, query, decision);

	if (fault)
		reload_after_fault(test, fault, attempt);
	return !fault;
}

static int refuse_gres_kinds(const job_record_t *job)
{
	/* In shadow mode stock serves the job, and the difference is reported instead. */
	if (!plugin_hooks->only_watches) {
		error("berth: %pJ asks for more than %d kinds of GRES", job, BERTH_MAX_GRES);
		count_refusal(STATS_GRES_KINDS);
	}
	return ESLURM_INVALID_GRES;
}

/* What points into the job's record is read afresh, since an update may have freed it. */
static bool request_still_holds(const struct attempt *attempt)
{
	const struct berth_request *request = &kept.asked.request;

	return attempt->same_job && !request->required && !request->required_tasks &&
	       !request->sizes;
}

static bool read_job(const struct job_test *test)
{
	struct request_source source = request_source_of(test);

	if (!read_request(&source, &kept.asked))
		return false;
	if (slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE)
		log_request(test->job, &kept.asked);
	if (kept.asked.request.flags & BERTH_WHOLE_BLOCKS && !needs_empty_units(test->job))
		kept.asked.request.flags &= ~BERTH_WHOLE_BLOCKS;
	if (test->mode == SELECT_MODE_RUN_NOW || test->job->bit_flags & BACKFILL_TEST)
		learn_job(test->job, &kept.asked.request);
	return true;
}

static int ask(const struct job_test *test, struct attempt *attempt)
{
	struct berth_decision *decision = &attempt->decision;
	struct job_request *asked = &kept.asked;
	struct berth_query query = { .request = &asked->request };
	job_record_t *licence_holder = NULL;

	attempt->undecided = !adapter.cluster || size_of_bitmap(test->nodes) < adapter.node_count;
	if (attempt->undecided)
		return ESLURM_NODES_BUSY;
	query.network = network_of(test->job->part_ptr).id;
	if (!request_still_holds(attempt) && !read_job(test))
		return refuse_gres_kinds(test->job);
	set_topology_filter(&attempt->filter, test, &query);
	if (!build_query(test, &query))
		return refuse(test, &query, BERTH_NO_MEMORY, attempt);
	if (plugin_hooks->adjust_query && !plugin_hooks->adjust_query(test, asked, &query))
		return ESLURM_NODES_BUSY;
	if (test->job->license_list && query.question == BERTH_WHEN)
		refresh_ends(test->job, test->now);
	if (!await_licences(&kept.licences, test, &query, &licence_holder))
		return NO_LICENCES_ERROR;

	enum berth_status status = decide(test, &query, decision);

	attempt->asked = true;
	if (status == BERTH_NO_ROOM && !query.node_selector &&
	    asks_for_less(test, &asked->request.demand)) {
		asked->request.demand.flags &= ~BERTH_WHOLE_NODE;
		status = decide(test, &query, decision);
	}
	if (status)
		return refuse(test, &query, status, attempt);
	if (!passes_checks(test, asked, &query, attempt))
		return ESLURM_NODES_BUSY;
	if (!decision->last)
		decision->last = licence_holder;
	if (plugin_hooks->adjust_decision)
		plugin_hooks->adjust_decision(test, decision);
	if (test->mode == SELECT_MODE_RUN_NOW)
		recent_note_decision(test, &query, decision, &kept.preemptees);
	if (write_result(test, asked, decision))
		preemptees_expire(&kept.preemptees);
	return SLURM_SUCCESS;
}

/* Such a job only makes or removes a burst buffer. */
static int place_nowhere(const struct job_test *test)
{
	bit_clear_all(test->nodes);
	if (test->mode == SELECT_MODE_WILL_RUN)
		test->job->start_time = test->now;
	return SLURM_SUCCESS;
}

/*
 * A "never" would refuse the job, or hold it for good, so one that cannot be judged
 * is let in. Limits are checked against the count of nodes, which is thus the least.
 */
static int accept_unjudged(const struct job_test *test)
{
	uint32_t count = 0;

	BERTH_FOR_EACH_BIT(node, words_of(test->nodes), size_of_bitmap(test->nodes))
		if (count++ >= MAX(test->min_nodes, 1))
			berth_bits_clear(words_of(test->nodes), node);
	return SLURM_SUCCESS;
}

static int answer(struct job_test *test)
{
	job_record_t *job = test->job;
	struct attempt attempt = { 0 };

	if (!job->details || test->mode > SELECT_MODE_WILL_RUN)
		return EINVAL;
	test->now = time(NULL);
	if (!adapter.cluster)
		index_reload();
	fingerprints_check_configs(test->now, only_plans(test) ? THIS_SECOND : THIS_MOMENT);
	index_check_nodes(test->now, LATELY);
	attempt.same_job = repeat_begin(test);
	if (!attempt.same_job)
		apply_job_defaults(job);
	if (job->job_resrcs)
		free_job_resources(&job->job_resrcs);
	if (!job->details->min_nodes && !test->min_nodes && !test->max_nodes)
		return place_nowhere(test);

	int code = ask(test, &attempt);

	for (int tries = 1; attempt.rebuilt && tries < MOST_TRIES; tries++) {
		attempt = (struct attempt){ .reloaded = attempt.reloaded };
		code = ask(test, &attempt);
	}
	if (test->mode == SELECT_MODE_TEST_ONLY && (attempt.undecided || attempt.rebuilt))
		code = accept_unjudged(test);
	if (slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE)
		log_decision(test, code, &attempt.decision);
	/* Only an answer that makes the job wait has checked whether a node has grown. */
	if ((code || attempt.decision.last) && attempt.asked && !attempt.rebuilt)
		repeat_expect(test, code);
	return code;
}

int job_test(struct job_test *test)
{
	lock_index();

	int code = answer(test);

	unlock_index();
	return code;
}

void job_test_free(void)
{
	audit_free(&kept.audit);
	licences_free(&kept.licences);
	penalties_free(&kept.penalties);
	preemptees_free(&kept.preemptees);
	repeat_free();
	reserved_free(&kept.reserved);
}
