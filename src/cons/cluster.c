/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and destroys a cluster. */
#include "cons/cost/preference.h"
#include "cons/select/topology.h"

#define NODE_SETS 6

static bool make_scratch(struct berth_cluster *cluster)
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
	scratch->fit.sockets = calloc(cluster->most.sockets + 1, sizeof(struct berth_socket));
	scratch->fit.whole = berth_bits_create(cluster->most.cores + 1);
	scratch->fit.slots = calloc(cluster->most.slots + 1, sizeof(uint64_t));
	scratch->groups = malloc(nodes * sizeof(*scratch->groups));
	scratch->heap = malloc(nodes * sizeof(struct berth_candidate_group *));
	scratch->picks = malloc(2 * nodes * sizeof(*scratch->picks));
	scratch->numbers = malloc(nodes * sizeof(*scratch->numbers));
	scratch->sampled = malloc((cluster->class_count + 1) * sizeof(*scratch->sampled));
	scratch->quotas = malloc(nodes * sizeof(*scratch->quotas));
	scratch->shares = malloc(nodes * sizeof(*scratch->shares));
	scratch->details = malloc(details * sizeof(*scratch->details));
	if (!scratch->candidates || !scratch->fit.sockets || !scratch->fit.whole ||
	    !scratch->fit.slots || !scratch->groups || !scratch->heap || !scratch->picks ||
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

static void free_scratch(struct berth_scratch *scratch)
{
	if (!scratch)
		return;
	free(scratch->candidates);
	free(scratch->fit.sockets);
	free(scratch->fit.whole);
	free(scratch->fit.slots);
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

static bool make_views(struct berth_cluster *cluster)
{
	const struct berth_view_key present = { .layer = BERTH_LAYER_IDLE };
	const struct berth_view_key empty = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *view = berth_view_for(cluster, &present);

	view = view ? berth_view_for(cluster, &empty) : NULL;
	return view && !cluster->short_of_memory && berth_preference_init(cluster, view);
}

struct berth_cluster *berth_cluster_create(const struct berth_machine *machine)
{
	struct berth_cluster *cluster = calloc(1, sizeof(*cluster));

	if (cluster && berth_machine_read(cluster, machine) && berth_node_usage_init(cluster) &&
	    berth_states_init(cluster) && berth_shapes_init(cluster) && make_scratch(cluster) &&
	    berth_cluster_add_network(cluster, 0, machine) && make_views(cluster))
		return cluster;
	berth_cluster_destroy(cluster);
	return NULL;
}

void berth_cluster_prepare(struct berth_cluster *cluster)
{
	berth_view_for(cluster, &(struct berth_view_key){ .layer = BERTH_LAYER_IDLE });
	berth_end_queue_sort(cluster);
}

void berth_cluster_destroy(struct berth_cluster *cluster)
{
	if (!cluster)
		return;
	berth_packing_destroy(cluster->packing);
	berth_views_free(cluster);
	berth_topology_free(cluster);
	free_scratch(cluster->scratch);
	berth_shapes_free(cluster);
	berth_states_free(cluster);
	berth_node_usage_free(cluster);
	berth_job_table_free(cluster);
	berth_machine_free(cluster);
	free(cluster->preemptees);
	free(cluster->victims);
	free(cluster);
}
