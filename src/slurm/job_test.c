/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answers select_p_job_test(): now, ever, or when. */
#include "adapter.h"

#define SECONDS_PER_MINUTE ((time_t)60)

/* Not one of Slurm's codes: the index has been made anew, and the question must be put again. */
#define ASK_AGAIN (-2)

/* A job that has outrun its soft limit is given half of what it has left. */
int64_t end_of(void *record)
{
	const job_record_t *job = record;

	if (!adapter.settings.soft_limits || !job->time_min)
		return job->end_time;

	time_t now = time(NULL);
	time_t soft = job->start_time + job->time_min * SECONDS_PER_MINUTE;

	return soft >= now ? soft : now + (job->end_time - now) / 2;
}

/* End times move without notice. Backfill asks so often that it gets a full look once a second. */
static void refresh_ends(const struct job_test *test)
{
	static time_t refreshed;
	bool all = test->now != refreshed || !(test->job->bit_flags & BACKFILL_TEST);

	berth_cluster_retime(adapter.cluster, end_of, all);
	refreshed = test->now;
}

/* A job that is past its end has until Slurm kills it. */
static time_t expected_end(job_record_t *job, time_t now)
{
	uint16_t grace = job->part_ptr && job->part_ptr->over_time_limit != NO_VAL16
				 ? job->part_ptr->over_time_limit
				 : slurm_conf.over_time_limit;

	if (job->end_time > now)
		return MAX(end_of(job), now + 1);
	if (grace == INFINITE16)
		return now + (job->time_limit && job->time_limit < NO_VAL
				      ? job->time_limit * SECONDS_PER_MINUTE
				      : YEAR_SECONDS);
	return MAX(job->end_time + grace * SECONDS_PER_MINUTE + slurm_conf.kill_wait, now + 1);
}

static void frame_question(const struct job_test *test, struct berth_query *query)
{
	const job_record_t *job = test->job;

	query->candidates = words_of(test->nodes);
	query->from = BERTH_AT_ONCE;
	query->until = BERTH_AT_ONCE;
	network_referee(test, query);
	if (test->mode == SELECT_MODE_TEST_ONLY) {
		query->question = BERTH_EVER;
		query->any_nodes = true;
		return;
	}
	if (test->mode == SELECT_MODE_RUN_NOW) {
		query->question = BERTH_NOW;
		query->unready = words_of(cg_node_bitmap);
	} else {
		query->question = BERTH_WHEN;
		query->from = test->from > test->now ? test->from : BERTH_AT_ONCE;
		if (!(job->bit_flags & TEST_NOW_ONLY))
			query->until = test->until ? test->until : INT64_MAX;
		query->name_victims = test->victims;
		query->name_cores = !job->job_id;
	}
	query->may_evict = test->candidates && offer_victims(test);
	read_penalties(test, query);
	read_reserved(test, query);
}

static uint32_t total_cpus(const struct berth_request *request,
			   const struct berth_allocation *allocation)
{
	uint32_t total = 0;

	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];

		total += request->demand.flags & BERTH_WHOLE_NODE
				 ? node_record_table_ptr[share->node]->cpus_efctv
				 : share->cpus;
	}
	return total;
}

static uint32_t needed_cpus(const job_record_t *job, const struct berth_request *request,
			    const struct berth_allocation *allocation)
{
	uint64_t tasks = 0;

	if (job->details->overcommit && request->tasks)
		return MIN(request->tasks, job->total_cpus);
	for (uint32_t i = 0; i < allocation->count; i++)
		tasks += allocation->shares[i].tasks;
	return MIN(MAX(MAX(tasks * request->demand.cpus_per_task, job->details->min_cpus),
		       (uint64_t)allocation->count * job->details->pn_min_cpus),
		   job->total_cpus);
}

static void note_nodes(job_record_t *job, const struct berth_allocation *allocation)
{
#if HAVE_NODE_PROTOCOLS
	for (uint32_t i = 0; i < allocation->count; i++)
		job->start_protocol_ver =
			MIN(job->start_protocol_ver,
			    node_record_table_ptr[allocation->shares[i].node]->protocol_version);
#endif
#if HAVE_NODE_RANKS
	uint32_t count = 0;

	if (allocation->count > 1 && job->part_ptr &&
	    !(slurm_conf.select_type_param & SELECT_NO_DIST_TOPO_BLOCK) &&
	    (topology_g_get_rank(job->job_resrcs->node_bitmap, &job->job_resrcs->node_ranks, &count,
				 job->part_ptr->topology_idx) ||
	     count != allocation->count))
		xfree(job->job_resrcs->node_ranks);
#endif
	(void)job;
	(void)allocation;
}

static void give_resources(job_record_t *job, const struct job_request *asked,
			   const struct berth_allocation *allocation)
{
	static const enum node_cr_state marks[] = {
		[BERTH_OWN_CORES] = NODE_CR_ONE_ROW,
		[BERTH_SHARED_CORES] = NODE_CR_AVAILABLE,
		[BERTH_OWN_NODES] = NODE_CR_RESERVED,
	};

	job->job_resrcs = make_resources(allocation, asked->select_type,
					 job->details->mc_ptr->threads_per_core);
	job->job_resrcs->ncpus = needed_cpus(job, &asked->request, allocation);
	job->job_resrcs->node_req = marks[asked->request.demand.sharing];
	job->job_resrcs->whole_node = job->details->whole_node;
	note_nodes(job, allocation);
	if (job->gres_list_req)
		select_gres(job, allocation);
}

/* Limits on nodes are checked against this while the job has none. */
static void note_planned_nodes(const struct job_test *test)
{
#if HAVE_PLANNED_NODE_COPY
	bitstr_t **copy = &test->job->node_bitmap_preempt;

	if (*copy && size_of_bitmap(*copy) != size_of_bitmap(test->nodes))
		FREE_NULL_BITMAP(*copy);
	if (*copy)
		bit_copybits(*copy, test->nodes);
	else
		*copy = bit_copy(test->nodes);
#else
	(void)test;
#endif
}

static void hand_over(const struct job_test *test, const struct job_request *asked,
		      const struct berth_decision *decision)
{
	const struct berth_allocation *allocation = &decision->allocation;
	job_record_t *job = test->job;

	berth_bits_clear_all(words_of(test->nodes), size_of_bitmap(test->nodes));
	for (uint32_t i = 0; i < allocation->count; i++)
		berth_bits_set(words_of(test->nodes), allocation->shares[i].node);
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return;
	job->total_cpus = total_cpus(&asked->request, allocation);

	bool waits = list_victims(test, decision) || test->mode == SELECT_MODE_WILL_RUN;

	if (waits)
		note_planned_nodes(test);
	if (test->mode == SELECT_MODE_WILL_RUN)
		job->start_time =
			decision->last ? expected_end(decision->last, test->now) : test->now;
	/* A reservation comes as a job without an id, and takes its cores from there. */
	if (!waits || !job->job_id)
		give_resources(job, asked, allocation);
}

/* Nothing is handed over that the live records contradict. */
static bool withstands_check(const struct job_test *test, const struct berth_decision *decision)
{
	/* A reservation comes as a job without an id. */
	if (test->mode == SELECT_MODE_TEST_ONLY ||
	    (test->mode == SELECT_MODE_WILL_RUN && test->job->job_id))
		return true;
	if (drift_check_chosen(&decision->allocation))
		return false;
	if (test->mode != SELECT_MODE_RUN_NOW || !test->job->gres_list_req ||
	    decision->victim_count || gres_is_free(&decision->allocation))
		return true;
	error("berth: the index gave %pJ GRES that Slurm has in use; rebuilding it", test->job);
	index_reload();
	return false;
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

/* End times are slow to read, and a job that can have victims mostly need not wait. */
static enum berth_status decide(const struct job_test *test, struct berth_query *query,
				struct berth_decision *decision)
{
	int64_t until = query->until;

	if (query->question != BERTH_WHEN)
		return decide_within_pools(test, query, decision);
	if (query->may_evict && query->from == BERTH_AT_ONCE && !test->job->license_list) {
		query->until = BERTH_AT_ONCE;

		enum berth_status status = berth_decide(adapter.cluster, query, decision);

		query->until = until;
		if (status == BERTH_OK || until == BERTH_AT_ONCE)
			return status;
	}
	refresh_ends(test);
	return decide_within_pools(test, query, decision);
}

static int ask(const struct job_test *test, struct berth_decision *decision)
{
	struct job_request asked;
	struct berth_query query = { .request = &asked.request };
	job_record_t *licence_holder = NULL;

	if (!adapter.cluster || size_of_bitmap(test->nodes) < adapter.node_count)
		return ESLURM_NODES_BUSY;
	if (!read_request(test, &asked))
		return ESLURM_INVALID_GRES;
	if (!network_serves(test->job))
		return NO_ROUTE_ERROR;
	if (test->mode == SELECT_MODE_RUN_NOW || test->job->bit_flags & BACKFILL_TEST)
		learn_job(test, &asked.request);
	frame_question(test, &query);
	if (placer && !placer->frame(test, &asked, &query))
		return ESLURM_NODES_BUSY;
	if (test->job->license_list && query.question == BERTH_WHEN)
		refresh_ends(test);
	if (!await_licences(test, &query, &licence_holder))
		return NO_LICENCES_ERROR;

	enum berth_status status = decide(test, &query, decision);

	if (status == BERTH_NO_ROOM && !query.chooser &&
	    asks_for_less(test, &asked.request.demand)) {
		asked.request.demand.flags &= ~BERTH_WHOLE_NODE;
		status = decide(test, &query, decision);
	}
	if (status == BERTH_NO_MEMORY)
		error("berth: no memory to place %pJ", test->job);
	/* A "never" refuses the job, so it must not rest on old knowledge. */
	if (status && test->mode == SELECT_MODE_TEST_ONLY && drift_check_all(test->now, true))
		return ASK_AGAIN;
	if (status == BERTH_NO_ROUTE && test->mode == SELECT_MODE_TEST_ONLY)
		return NO_ROUTE_ERROR;
	if (status)
		return ESLURM_NODES_BUSY;
	if (!withstands_check(test, decision))
		return ASK_AGAIN;
	if (!decision->last)
		decision->last = licence_holder;
	if (placer)
		placer->amend(test, decision);
	hand_over(test, &asked, decision);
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

static int answer(struct job_test *test)
{
	job_record_t *job = test->job;
	struct berth_decision decision = { 0 };

	if (!job->details || test->mode > SELECT_MODE_WILL_RUN)
		return EINVAL;
	test->now = time(NULL);
	if (!adapter.cluster)
		index_reload();
	drift_check_all(test->now, false);
	apply_job_defaults(job);
	if (job->job_resrcs)
		free_job_resources(&job->job_resrcs);
	if (!job->details->min_nodes && !test->min_nodes && !test->max_nodes)
		return place_nowhere(test);

	int code = ask(test, &decision);

	if (code == ASK_AGAIN)
		code = ask(test, &decision);
	if (code == ASK_AGAIN)
		code = ESLURM_NODES_BUSY;
	if (slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE)
		log_decision(test, code, &decision);
	return code;
}

int job_test(struct job_test *test)
{
	lock_index();

	int code = answer(test);

	unlock_index();
	return code;
}
