/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and frees the memory that queries work in. */
#include "cons/select/scratch.h"

#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/select/candidates.h"

#include <berth/cluster.h>

#include <stdlib.h>

#define NODE_SETS 6

bool berth_scratch_init(struct berth_cluster *cluster)
{
	struct berth_scratch *scratch = calloc(1, sizeof(*scratch));
	size_t nodes = cluster->node_count + 1;
	size_t words = cluster->words;
	size_t details = 1;

	cluster->scratch = scratch;
	if (!scratch)
		return false;
	for (uint32_t i = 0; i < cluster->class_count; i++) {
		const struct berth_node_class *node_class = cluster->classes[i];

		details += (size_t)node_class->node_count *
			   (node_class->words + node_class->node.slot_count);
	}
	scratch->candidates = calloc(NODE_SETS * words + 1, sizeof(uint64_t));
	scratch->groups = malloc(nodes * sizeof(*scratch->groups));
	scratch->heap = malloc(nodes * sizeof(struct berth_candidate_group *));
	scratch->picks = malloc(2 * nodes * sizeof(*scratch->picks));
	scratch->numbers = malloc(nodes * sizeof(*scratch->numbers));
	scratch->sampled = malloc((cluster->class_count + 1) * sizeof(*scratch->sampled));
	scratch->quotas = malloc(nodes * sizeof(*scratch->quotas));
	scratch->shares = malloc(nodes * sizeof(*scratch->shares));
	scratch->details = malloc(details * sizeof(*scratch->details));
	if (!scratch->candidates || !scratch->groups || !scratch->heap || !scratch->picks ||
	    !scratch->numbers || !scratch->sampled || !scratch->quotas || !scratch->shares ||
	    !scratch->details)
		return false;
	scratch->ungathered = scratch->candidates + words;
	scratch->chosen = scratch->ungathered + words;
	scratch->scope = scratch->chosen + words;
	scratch->narrowed = scratch->scope + words;
	scratch->touched = scratch->narrowed + words;
	scratch->spare_picks = scratch->picks + nodes;
	return true;
}

void berth_scratch_free(struct berth_scratch *scratch)
{
	if (!scratch)
		return;
	free(scratch->candidates);
	free(scratch->groups);
	free(scratch->heap);
	free(scratch->picks);
	free(scratch->numbers);
	free(scratch->sampled);
	free(scratch->quotas);
	free(scratch->shares);
	free(scratch->details);
	free(scratch->counts);
	free(scratch);
}
