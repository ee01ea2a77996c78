/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Berth is asked first, because stock writes in the job and reorders its preemptees. */
#include "slurm/shadow/compare.h"

#include "slurm/job_test/job_test.h"
#include "slurm/shadow/follow.h"
#include "slurm/shadow/report.h"
#include "slurm/shadow/test_copy.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/index.h"

#include "system/clock.h"

#define NO_DIFFERENCE STATS_DISAGREEMENTS

/* The test in hand. Slurm's locks keep two apart. */
static struct {
	struct test_copy copy;
	struct answer berth;
	int64_t berth_ns, stock_began;
	/* Set while Berth is asked for its bill; the second only if the first did not suffice. */
	bitstr_t *stocks_nodes;
	const uint16_t *stocks_tasks; /* on each of them */
} current;

bool compare_begin(const struct job_test *test)
{
	int64_t began = monotonic_ns();

	/* A reservation comes as a job without an id. */
	if (!test->job->details || !test->job->job_id || test->mode > SELECT_MODE_WILL_RUN ||
	    !follow_prepare())
		return false;
	test_copy_make(&current.copy, test);
	current.berth = read_answer(&current.copy.test, job_test(&current.copy.test));
	if (!follow_check(test->job)) {
		test_copy_free(&current.copy);
		return false;
	}
	current.stock_began = monotonic_ns();
	current.berth_ns = current.stock_began - began;
	return true;
}

bool hold_to_stocks_nodes(const struct job_test *test, struct job_request *asked,
			  struct berth_query *query)
{
	struct berth_request *request = &asked->request;

	(void)test;
	(void)query;
	if (!current.stocks_nodes)
		return true;

	uint32_t count = bit_set_count(current.stocks_nodes);

	if (count < request->min_nodes || (request->max_nodes && count > request->max_nodes))
		return false;
	/* A segment may have grown, and must not now count as several. */
	if (request->segment >= request->min_nodes)
		request->segment = 0;
	request->flags &= ~(BERTH_SPREAD_SEGMENTS | BERTH_CONSOLIDATE_SEGMENTS);
	request->required = words_of(current.stocks_nodes);
	request->min_nodes = request->wanted_nodes = request->max_nodes = count;
	request->max_switches = 0;
	if (!current.stocks_tasks)
		return true;

	uint64_t tasks = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (!current.stocks_tasks[i])
			return false;
		tasks += current.stocks_tasks[i];
	}
	request->required_tasks = current.stocks_tasks;
	return tasks == request->tasks;
}

static struct answer ask_on(bitstr_t *nodes, const uint16_t *tasks)
{
	test_copy_narrow(&current.copy, nodes);
	current.stocks_nodes = nodes;
	current.stocks_tasks = tasks;

	int code = job_test(&current.copy.test);

	current.stocks_nodes = NULL;
	return read_answer(&current.copy.test, code);
}

static enum stats_disagreement compare_victims(const struct answer *stock,
					       const struct answer *berth)
{
	if (stock->victims == berth->victims)
		return NO_DIFFERENCE;
	return berth->victims > stock->victims ? STATS_MORE_VICTIMS : STATS_FEWER_VICTIMS;
}

static bool names_all_its_nodes(const struct difference *difference)
{
	bitstr_t *named = difference->job->details->req_node_bitmap;

	return named && bit_super_set(difference->stock.nodes, named);
}

static bool agrees_with_stocks_tasks(const struct difference *difference)
{
	const uint16_t *tasks = difference->job->job_resrcs->tasks_per_node;

	if (!tasks)
		return false;

	struct answer answer = ask_on(difference->stock.nodes, tasks);

	return have_same_bill(&difference->stock, &answer);
}

/*
 * If stock has chosen other nodes, this replaces Berth's answer by one on those. The order of that
 * choice also sets how many tasks each node has, and so how CPUs round up to cores.
 */
static bool bills_agree(struct difference *difference)
{
	const struct answer *stock = &difference->stock;
	bool same_nodes = bit_equal(stock->nodes, difference->berth.nodes);

	if (same_nodes && have_same_bill(stock, &difference->berth))
		return true;
	if (same_nodes && names_all_its_nodes(difference))
		return false;

	struct answer held = ask_on(stock->nodes, NULL);

	if (!same_nodes)
		difference->berth = held;
	difference->by_order = have_same_bill(stock, &held) ||
			       (held.starts && agrees_with_stocks_tasks(difference));
	return have_same_bill(stock, &difference->berth);
}

static enum stats_disagreement compare_now(struct difference *difference)
{
	const struct answer *stock = &difference->stock, *berth = &difference->berth;

	if (stock->code)
		return berth->code ? NO_DIFFERENCE : STATS_ONLY_BERTH_STARTS;
	/* Stock starts nothing on a node that is completing, and Berth just waits for that node. */
	if (berth->code && !stock->starts && bit_overlap_any(stock->nodes, cg_node_bitmap))
		return stock->victims ? STATS_FEWER_VICTIMS : NO_DIFFERENCE;
	/* Berth notices a changed node within a second, and would then be asked again. */
	if (berth->code || (stock->starts && !berth->starts))
		return index_check_nodes(time(NULL), THIS_MOMENT) ? NO_DIFFERENCE
								  : STATS_ONLY_STOCK_STARTS;
	if (!stock->starts)
		return compare_victims(stock, berth);
	return bills_agree(difference) ? NO_DIFFERENCE : STATS_OTHER_BILL;
}

static enum stats_disagreement compare_ever(const struct answer *stock, const struct answer *berth)
{
	if (!stock->code == !berth->code)
		return NO_DIFFERENCE;
	return berth->code ? STATS_ONLY_STOCK_ACCEPTS : STATS_ONLY_BERTH_ACCEPTS;
}

static enum stats_disagreement compare_when(const struct answer *stock, const struct answer *berth)
{
	if (stock->code || berth->code)
		return !stock->code  ? STATS_LATER_START
		       : berth->code ? NO_DIFFERENCE
				     : STATS_EARLIER_START;

	/* The clock may have moved on between the two answers. */
	time_t now = time(NULL);

	if (MAX(stock->start, now) == MAX(berth->start, now))
		return NO_DIFFERENCE;
	return berth->start > stock->start ? STATS_LATER_START : STATS_EARLIER_START;
}

static void report(struct difference difference)
{
	struct request_source source = request_source_of(&current.copy.test);
	struct job_request asked = { 0 };

	difference.asked = &asked;
	difference.unread = !read_request(&source, &asked);
	report_difference(&difference);
}

void compare_end(const struct job_test *test, int code)
{
	struct shadow_times times = { monotonic_ns() - current.stock_began, current.berth_ns };
	struct difference difference = {
		.job = test->job,
		.stock = read_answer(test, code),
		.berth = current.berth,
		.denied_cores = test->denied_cores,
	};

	count_decision(test->mode, !current.berth.code, current.berth_ns);
	count_comparison(test->mode, times);
	if (test->mode == SELECT_MODE_RUN_NOW && !code)
		follow_expect_start(test->job);
	if (test->mode == SELECT_MODE_RUN_NOW)
		difference.kind = compare_now(&difference);
	else if (test->mode == SELECT_MODE_TEST_ONLY)
		difference.kind = compare_ever(&difference.stock, &difference.berth);
	else
		difference.kind = compare_when(&difference.stock, &difference.berth);
	if (follow_check(test->job) && difference.kind != NO_DIFFERENCE &&
	    !is_reported(test->job, difference.kind))
		report(difference);
	test_copy_free(&current.copy);
}
