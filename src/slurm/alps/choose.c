/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Narrows a job's test to whole nodes that ALPS has free, and prefers close ones. */
#include "slurm/alps/choose.h"

#include <berth/basil_rank.h>

#include "slurm/alps/barred.h"
#include "slurm/job_test/recent.h"
#include "slurm/sync/state.h"

void choose_free(struct node_choice *choice)
{
	buffer_free(&choice->free_cpus);
	FREE_NULL_BITMAP(choice->candidates);
}

static void hide(bitstr_t *nodes, bitstr_t *hidden)
{
	berth_bits_and_not(words_of(nodes), words_of(nodes), words_of(hidden),
			   MIN(size_of_bitmap(nodes), size_of_bitmap(hidden)));
}

static void hide_nodes(struct node_choice *choice, struct job_test *test)
{
	int64_t now;
	const struct berth_mirror *mirror = lock_mirror(choice->alps, &now);

	if (mirror)
		node_map_refresh(choice->map, mirror, now);
	pthread_mutex_unlock(&choice->alps->mutex);
	hide(test->nodes, choice->map->unusable);
	/* A release takes moments, so plans may count on those nodes. */
	if (test->mode == SELECT_MODE_RUN_NOW)
		hide(test->nodes, choice->map->releasing);
}

/* ALPS's order is only a preference, and gives way to anything that the job or the site asks. */
static bool may_rank(const struct job_test *test)
{
	const job_record_t *job = test->job;

	return test->mode == SELECT_MODE_RUN_NOW && !job->details->req_node_bitmap &&
	       !job->details->contiguous && !job->req_switch && !(job->bit_flags & SPREAD_JOB) &&
	       !adapter.settings.network && !adapter.settings.foreign_topology;
}

/* Only the lightest of the idle candidates count as free. */
static void list_free_cpus(struct node_choice *choice, const struct job_test *test)
{
	uint64_t lightest = UINT64_MAX;

	buffer_reserve(&choice->free_cpus, choice->map->ranked_count);
	for (uint32_t rank = 0; rank < choice->map->ranked_count; rank++) {
		uint32_t index = choice->map->ranked[rank];

		choice->free_cpus.at[rank] = 0;
		if (!berth_bits_test(words_of(test->nodes), index) ||
		    !berth_bits_test(words_of(idle_node_bitmap), index) ||
		    berth_bits_test(words_of(cg_node_bitmap), index))
			continue;

		const node_record_t *node = node_record_table_ptr[index];

		if (node->sched_weight < lightest) {
			lightest = node->sched_weight;
			memset(choice->free_cpus.at, 0, rank * sizeof(*choice->free_cpus.at));
		}
		if (node->sched_weight == lightest)
			choice->free_cpus.at[rank] = node->cpus_efctv;
	}
}

static bool try_ranks(struct node_choice *choice, struct job_test *test,
		      int (*inner)(struct job_test *test), size_t first, size_t end)
{
	struct job_test narrowed = *test;

	if (choice->candidates && size_of_bitmap(choice->candidates) != size_of_bitmap(test->nodes))
		FREE_NULL_BITMAP(choice->candidates);
	if (!choice->candidates)
		choice->candidates = bit_alloc(size_of_bitmap(test->nodes));
	bit_clear_all(choice->candidates);
	for (size_t rank = first; rank < end; rank++)
		if (choice->free_cpus.at[rank])
			berth_bits_set(words_of(choice->candidates), choice->map->ranked[rank]);
	narrowed.nodes = choice->candidates;
	narrowed.preemptees = NULL;
	/* A job with a range of sizes must not get fewer nodes for being given close ones. */
	if (inner(&narrowed) || (uint32_t)bit_set_count(choice->candidates) < test->wanted_nodes)
		return false;
	bit_copybits(test->nodes, choice->candidates);
	recent_note_alps_order();
	return true;
}

static bool try_close_nodes(struct node_choice *choice, struct job_test *test,
			    int (*inner)(struct job_test *test))
{
	struct berth_rank_need need = { .nodes = MAX(test->min_nodes, test->wanted_nodes),
					.cpus = test->job->details->min_cpus };
	struct berth_rank_span span;

	list_free_cpus(choice, test);
	return berth_rank_choose(choice->free_cpus.at, choice->map->ranked_count, need, &span) &&
	       (try_ranks(choice, test, inner, span.first, span.enough) ||
		(span.end > span.enough && try_ranks(choice, test, inner, span.first, span.end)));
}

int choose_nodes(struct node_choice *choice, struct job_test *test,
		 int (*inner)(struct job_test *test))
{
	job_record_t *job = test->job;

	/* Neither a job without nodes nor one of Slurm's own reservations concerns ALPS. */
	if (!job->details || !job->job_id ||
	    (!job->details->min_nodes && !test->min_nodes && !test->max_nodes))
		return inner(test);
	require_whole_node(job);
	/* Jobs can share a node only by taking turns. */
	if (!adapter.settings.conf.gang)
		job->details->share_res = 0;
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return inner(test);
	hide_nodes(choice, test);
	if (test->mode == SELECT_MODE_RUN_NOW && alps_bars_job(choice->alps, job))
		return ESLURM_NODES_BUSY;
	return may_rank(test) && try_close_nodes(choice, test, inner) ? SLURM_SUCCESS : inner(test);
}
