/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises backfill's repeated questions about one job, and answers those that need no search. */
#include "slurm/job_test/repeat.h"

#include "slurm/stats/counters.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/state.h"
#include "system/clock.h"

/* Reading the clock takes longer than such an answer, so one in so many is timed for the others. */
#define TIMED_ONE_IN 61

/*
 * All that backfill changes in a job between its questions. Others need the locks, which it gives
 * up only for a sleep; what they change then counts from the next job or second, and for any start.
 */
struct question {
	const job_record_t *job;
	const part_record_t *partition;
	const char *features;
	uint64_t flags;
	time_t now;
	uint32_t job_id, min_nodes, max_nodes, wanted_nodes, generation;
	uint8_t whole_node;
	bool oversubscribes;
};

static struct {
	struct question question; /* its job is NULL if none is expected */
	/* The last call, if backfill had forbidden sharing for it and so will make it again. */
	struct {
		bool due;
		time_t from, until;
		int code;
		BUFFER(uint64_t) candidates, chosen;
	} unshared;
	uint32_t answers;
	int64_t nanoseconds; /* of the last that was timed */
} last;

static bool may_be_repeated(const struct job_test *test)
{
	return only_plans(test) && !test->victims && !test->job->license_list &&
	       !plugin_hooks->wrap_job_test && !plugin_hooks->adjust_query &&
	       !(slurm_conf.debug_flags & DEBUG_FLAG_SELECT_TYPE) &&
	       size_of_bitmap(test->nodes) == adapter.node_count;
}

static bool is_expected(const struct job_test *test)
{
	const struct question *question = &last.question;
	const job_record_t *job = test->job;

	return job == question->job && job->job_id == question->job_id &&
	       job->bit_flags == question->flags && job->part_ptr == question->partition &&
	       job->details && job->details->features_use == question->features &&
	       job->details->whole_node == question->whole_node &&
	       (job->details->share_res == 1) == question->oversubscribes &&
	       test->min_nodes == question->min_nodes && test->max_nodes == question->max_nodes &&
	       test->wanted_nodes == question->wanted_nodes && may_be_repeated(test) &&
	       adapter.cluster && adapter.generation == question->generation &&
	       !adapter.fingerprints.expired && time(NULL) == question->now;
}

/* As refused, until a decision says otherwise. */
static void note_first_try(const struct job_test *test)
{
	last.unshared.due = !test->job->details->share_res;
	last.unshared.from = test->from;
	last.unshared.until = test->until;
	last.unshared.code = ESLURM_NODES_BUSY;
	buffer_reserve(&last.unshared.candidates, BERTH_WORDS(adapter.node_count));
	berth_bits_copy(last.unshared.candidates.at, words_of(test->nodes), adapter.node_count);
}

bool repeat_begin(const struct job_test *test)
{
	bool expected = is_expected(test);

	last.question.job = NULL;
	last.unshared.due = false;
	if (may_be_repeated(test))
		note_first_try(test);
	return expected;
}

void repeat_expect(const struct job_test *test, int code)
{
	if (!may_be_repeated(test))
		return;
	last.question = (struct question){
		.job = test->job,
		.partition = test->job->part_ptr,
		.features = test->job->details->features_use,
		.flags = test->job->bit_flags,
		.now = test->now,
		.job_id = test->job->job_id,
		.min_nodes = test->min_nodes,
		.max_nodes = test->max_nodes,
		.wanted_nodes = test->wanted_nodes,
		.generation = adapter.generation,
		.whole_node = test->job->details->whole_node,
		.oversubscribes = test->job->details->share_res == 1,
	};
	last.unshared.code = code;
	buffer_reserve(&last.unshared.chosen, BERTH_WORDS(adapter.node_count));
	berth_bits_copy(last.unshared.chosen.at, words_of(test->nodes), adapter.node_count);
}

/*
 * Backfill tries a job without sharing, and at once again as it is. Unless the job has asked to
 * share, that is the same question, and its record still holds the rest of the answer.
 */
static bool is_second_try(const struct job_test *test)
{
	return last.unshared.due && test->job->details->share_res &&
	       test->from == last.unshared.from && test->until == last.unshared.until &&
	       berth_bits_equal(last.unshared.candidates.at, words_of(test->nodes),
				adapter.node_count);
}

static bool answer_from_last(const struct job_test *test, int *code)
{
	struct window window = window_of(test, last.question.now);

	if (is_second_try(test)) {
		last.unshared.due = false;
		if (!last.unshared.code)
			berth_bits_copy(words_of(test->nodes), last.unshared.chosen.at,
					adapter.node_count);
	} else if (!test->preemptees && berth_still_no_room(adapter.cluster, words_of(test->nodes),
							    MAX(window.from, window.until))) {
		note_first_try(test);
	} else {
		return false;
	}
	*code = last.unshared.code;
	return true;
}

static bool answer_and_count(const struct job_test *test, int *code)
{
	bool timed = last.answers % TIMED_ONE_IN == 0;
	int64_t began = timed ? monotonic_ns() : 0;

	if (!answer_from_last(test, code))
		return false;
	if (timed)
		last.nanoseconds = monotonic_ns() - began;
	last.answers++;
	count_decision(test->mode, !*code, last.nanoseconds);
	return true;
}

bool repeat_answer(const struct job_test *test, int *code)
{
	if (!only_plans(test))
		return false;
	lock_index();

	bool answered = is_expected(test) && answer_and_count(test, code);

	unlock_index();
	return answered;
}

void repeat_free(void)
{
	last.question.job = NULL;
	buffer_free(&last.unshared.candidates);
	buffer_free(&last.unshared.chosen);
}
