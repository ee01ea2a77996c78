/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses victims for a query with a node selector, where a job can be in the way without being on
 * any chosen node. It marks the fewest of the first preemptees that make room, then keeps only
 * those in the way, then unmarks each that the job can do without.
 */
#include "cons/plan/selector_preempt.h"

#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/preemptees.h"
#include "cons/index/view_key.h"
#include "cons/select/candidates.h"
#include "cons/select/choose.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

/* Victims to try doing without: each try is a whole choice of nodes. */
#define MOST_TO_RETRY 64

static struct berth_job_entry *preemptee_at(const struct berth_search *search, uint32_t place)
{
	return search->cluster->preemptees[place].job_entry;
}

static void set_mark(const struct berth_search *search, struct berth_job_entry *job_entry,
		     bool marked)
{
	if (job_entry && job_entry->mark != BERTH_MARKED_FINAL)
		berth_mark_victim(search->cluster, job_entry,
				  marked ? BERTH_MARKED : BERTH_UNMARKED);
}

static bool fits_without_marked(struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;

	berth_bits_clear_all(scratch->touched, count);
	for (uint32_t i = 0; i < search->cluster->preemptee_count; i++) {
		const struct berth_job_entry *job_entry = preemptee_at(search, i);

		for (uint32_t n = 0; job_entry && job_entry->mark && n < job_entry->node_count; n++)
			berth_bits_set(scratch->touched, job_entry->nodes[n]);
	}
	berth_bits_and(scratch->touched, scratch->touched, scratch->candidates, count);
	berth_candidates_gather(search, scratch->touched);
	BERTH_FOR_EACH_BIT(node, scratch->touched, count)
		berth_candidates_add(search, berth_state_at(search, node, &search->moment),
				     node / 64, UINT64_C(1) << node % 64);
	return berth_choose(search);
}

static void unmark_all(const struct berth_search *search)
{
	for (uint32_t i = 0; i < search->cluster->preemptee_count; i++)
		set_mark(search, preemptee_at(search, i), false);
}

static bool fits_without_first(struct berth_search *search, uint32_t count)
{
	unmark_all(search);
	for (uint32_t i = 0; i < count; i++)
		set_mark(search, preemptee_at(search, i), true);
	return fits_without_marked(search);
}

static bool is_on_chosen(const struct berth_search *search, const struct berth_job_entry *job_entry)
{
	for (uint32_t n = 0; n < job_entry->node_count; n++)
		if (berth_bits_test(search->scratch->chosen, job_entry->nodes[n]))
			return true;
	return false;
}

static bool obstructs(const struct berth_search *search, const struct berth_job_entry *job_entry,
		      bool on_chosen)
{
	const struct berth_node_selector *selector = search->query->node_selector;

	return selector->obstructs
		       ? selector->obstructs(selector->context, job_entry->job.key, on_chosen)
		       : on_chosen;
}

/* With `neighbours`, also the jobs that only share a node: they may hold its memory. */
static bool fits_without_obstacles(struct berth_search *search, uint32_t count, bool neighbours)
{
	if (!fits_without_first(search, count))
		return false;
	unmark_all(search);
	for (uint32_t i = 0; i < count; i++) {
		struct berth_job_entry *job_entry = preemptee_at(search, i);
		bool near = job_entry && is_on_chosen(search, job_entry);

		if ((near && neighbours) || (job_entry && obstructs(search, job_entry, near)))
			set_mark(search, job_entry, true);
	}
	return fits_without_marked(search);
}

static bool mark_few(struct berth_search *search)
{
	uint32_t enough = search->cluster->preemptee_count;
	uint32_t retried = 0;

	if (!fits_without_first(search, enough))
		return false;
	for (uint32_t low = 0; low < enough;) {
		uint32_t middle = low + (enough - low) / 2;

		if (fits_without_first(search, middle))
			enough = middle;
		else
			low = middle + 1;
	}
	if (!fits_without_obstacles(search, enough, false) &&
	    !fits_without_obstacles(search, enough, true))
		fits_without_first(search, enough);
	for (uint32_t i = enough; i-- && retried < MOST_TO_RETRY;) {
		struct berth_job_entry *job_entry = preemptee_at(search, i);

		if (!job_entry || job_entry->mark != BERTH_MARKED)
			continue;
		retried++;
		set_mark(search, job_entry, false);
		set_mark(search, job_entry, !fits_without_marked(search));
	}
	return fits_without_marked(search);
}

bool berth_preempt_for_selector(struct berth_search *search, struct berth_decision *decision)
{
	struct berth_cluster *cluster = search->cluster;
	struct berth_moment moment = search->moment;

	for (uint32_t i = 0; i < search->query->lost_count; i++) {
		const struct berth_job_entry *job_entry =
			berth_job_find(cluster, search->query->lost[i]);

		if (job_entry && job_entry->eviction)
			berth_mark_victim(cluster, job_entry, BERTH_MARKED_FINAL);
	}
	search->moment = (struct berth_moment){ .time = moment.time, .marked = true };

	bool fits = mark_few(search);

	berth_marks_clear(cluster, cluster->preemptee_count, fits ? decision : NULL);
	search->moment = moment;
	return fits;
}
