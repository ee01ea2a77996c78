/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and frees the memory that queries work in. */
#include "cons/select/scratch.h"

#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/select/candidates.h"

#include <berth/cluster.h>

#include <stdlib.h>

static bool make_sets(struct berth_scratch *scratch, size_t words)
{
	uint64_t **sets[] = {
		&scratch->candidates,	  &scratch->chosen,	     &scratch->ungathered,
		&scratch->touched,	  &scratch->to_price,	     &scratch->leaf_scope,
		&scratch->segment_scope,  &scratch->run_scope,	     &scratch->split_scope,
		&scratch->split_nodes,	  &scratch->filtered,	     &scratch->selector_shown,
		&scratch->selector_trial, &scratch->selector_choice,
	};
	size_t count = sizeof(sets) / sizeof(*sets);

	scratch->sets = calloc(count * words + 1, sizeof(uint64_t));
	for (size_t i = 0; scratch->sets && i < count; i++)
		*sets[i] = scratch->sets + i * words;
	return scratch->sets;
}

bool berth_scratch_init(struct berth_cluster *cluster)
{
	struct berth_scratch *scratch = calloc(1, sizeof(*scratch));
	size_t nodes = cluster->node_count + 1;
	size_t details = 1;

	cluster->scratch = scratch;
	if (!scratch)
		return false;
	for (uint32_t i = 0; i < cluster->class_count; i++) {
		const struct berth_node_class *node_class = cluster->classes[i];

		details += (size_t)node_class->node_count *
			   (node_class->words + node_class->node.slot_count);
	}
	scratch->group_of_node = malloc(nodes * sizeof(*scratch->group_of_node));
	scratch->pick_of_node = malloc(nodes * sizeof(*scratch->pick_of_node));
	scratch->filter_tasks = malloc(nodes * sizeof(*scratch->filter_tasks));
	scratch->filter_fits = malloc(nodes * sizeof(*scratch->filter_fits));
	scratch->groups = malloc(nodes * sizeof(*scratch->groups));
	scratch->heap = malloc(nodes * sizeof(struct berth_candidate_group *));
	scratch->sampled = malloc((cluster->class_count + 1) * sizeof(*scratch->sampled));
	scratch->picks = malloc(nodes * sizeof(*scratch->picks));
	scratch->unsorted_picks = malloc(nodes * sizeof(*scratch->unsorted_picks));
	scratch->quotas = malloc(nodes * sizeof(*scratch->quotas));
	scratch->most_tasks = malloc(nodes * sizeof(*scratch->most_tasks));
	scratch->turns = malloc(nodes * sizeof(*scratch->turns));
	scratch->shares = malloc(nodes * sizeof(*scratch->shares));
	scratch->details = malloc(details * sizeof(*scratch->details));
	return scratch->group_of_node && scratch->pick_of_node && scratch->filter_tasks &&
	       scratch->filter_fits && scratch->groups && scratch->heap && scratch->sampled &&
	       scratch->picks && scratch->unsorted_picks && scratch->quotas &&
	       scratch->most_tasks && scratch->turns && scratch->shares && scratch->details &&
	       make_sets(scratch, cluster->words);
}

void berth_scratch_free(struct berth_scratch *scratch)
{
	if (!scratch)
		return;
	free(scratch->sets);
	free(scratch->group_of_node);
	free(scratch->pick_of_node);
	free(scratch->filter_tasks);
	free(scratch->filter_fits);
	free(scratch->groups);
	free(scratch->heap);
	free(scratch->sampled);
	free(scratch->picks);
	free(scratch->unsorted_picks);
	free(scratch->quotas);
	free(scratch->most_tasks);
	free(scratch->turns);
	free(scratch->shares);
	free(scratch->details);
	free(scratch->counts);
	free(scratch);
}
