/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which of two groups of candidates to take first. */
#include "cons/select/ranking.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"

#include <berth/request.h>

/* The parts of the job's tasks and GRES that a node fit would hold, added up. */
static double size_of(const struct berth_search *search, const struct berth_node_fit *node_fit)
{
	const struct berth_amount *least = &search->job_totals.least;
	double size = least->tasks > least->nodes ? node_fit->tasks / (double)least->tasks : 0;

	for (int i = 0; i < BERTH_TOTALS; i++)
		size += least->gres_totals[i]
				? node_fit->gres_totals[i] / (double)least->gres_totals[i]
				: 0;
	return size;
}

bool berth_is_better(const struct berth_search *search, const struct berth_candidate_group *a,
		     const struct berth_candidate_group *b)
{
	if (search->order) {
		if (search->order == BERTH_BY_SIZE &&
		    size_of(search, &a->node_fit) != size_of(search, &b->node_fit))
			return size_of(search, &a->node_fit) > size_of(search, &b->node_fit);
		if (a->node_fit.shortfall != b->node_fit.shortfall)
			return a->node_fit.shortfall < b->node_fit.shortfall;
	}
	if (a->weight != b->weight)
		return a->weight < b->weight;
	if (search->request->flags & BERTH_LAST_NODES_FIRST)
		return a->word != b->word ? a->word > b->word : a->nodes > b->nodes;
	if (a->grade != b->grade)
		return a->grade < b->grade;
	if (a->cost != b->cost)
		return a->cost < b->cost;
	return a->word != b->word ? a->word < b->word
				  : (a->nodes & -a->nodes) < (b->nodes & -b->nodes);
}
