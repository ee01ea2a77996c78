/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets Slurm's nodes beside the mirror's inventory: their order, and which to hide. */
#include "slurm/alps/node_map.h"

#include <berth/bitstring.h>

#include "slurm/sync/gres.h"

void node_map_free(struct node_map *map)
{
	xfree(map->nodes);
	xfree(map->ranked);
	FREE_NULL_BITMAP(map->unusable);
	FREE_NULL_BITMAP(map->releasing);
	*map = (struct node_map){ 0 };
}

void node_map_reset(struct node_map *map)
{
	struct node_map old = *map;

	*map = (struct node_map){
		.nodes = xcalloc(node_record_count + 1, sizeof(*map->nodes)),
		.count = node_record_count,
		.ranked = xcalloc(node_record_count + 1, sizeof(*map->ranked)),
		.unusable = bit_alloc(MAX(node_record_count, 1)),
		.releasing = bit_alloc(MAX(node_record_count, 1)),
		.unlisted = old.unlisted,
	};
	for (uint32_t i = 0; i < map->count; i++) {
		const node_record_t *record = node_record_table_ptr[i];
		struct alps_node *node = &map->nodes[i];

		node->has_nid = record && berth_basil_nid_of(record->name, &node->nid);
		/* Every edit of a partition comes here, and must not restart a node's clock. */
		if (i < old.count && old.nodes[i].has_nid == node->has_nid &&
		    old.nodes[i].nid == node->nid)
			*node = old.nodes[i];
	}
	xfree(old.nodes);
	xfree(old.ranked);
	FREE_NULL_BITMAP(old.unusable);
	FREE_NULL_BITMAP(old.releasing);
}

static void compare_node(struct alps_node *node, const node_record_t *record,
			 const struct berth_basil_node *listed, int64_t now)
{
	enum berth_basil_condition condition = listed ? listed->condition : BERTH_BASIL_ABSENT;
	bool differs = !condition &&
		       (listed->cpus != record->cpus || listed->memory_mb < record->real_memory);

	if (condition && condition != node->condition)
		info("berth: %s is out of use: %s", record->name, berth_basil_reason(condition));
	if (differs && !node->differs)
		error("berth: %s is out of use: ALPS finds %u CPUs and %" PRIu64
		      " MB, but slurm.conf says %u and %" PRIu64,
		      record->name, listed->cpus, listed->memory_mb, record->cpus,
		      record->real_memory);
	if (!node->condition)
		node->unusable_since = now;
	node->condition = condition;
	node->differs = differs;
}

static void compare_gpus(struct alps_node *node, const node_record_t *record,
			 const struct berth_basil_node *listed)
{
	const gres_node_state_t *gpus =
		listed && !listed->condition ? node_gres(record, gres_build_id("gpu")) : NULL;
	bool lacks_gpus = gpus && listed->gpus - listed->gpus_down < gpus->gres_cnt_config;

	if (lacks_gpus && !node->lacks_gpus)
		error("berth: %s is out of use: ALPS finds %u of its GPUs UP, but slurm.conf says %" PRIu64,
		      record->name, listed->gpus - listed->gpus_down, gpus->gres_cnt_config);
	node->lacks_gpus = lacks_gpus;
}

static void read_inventory(struct node_map *map, const struct berth_basil_inventory *inventory,
			   int64_t now)
{
	/* Slurm's index plus one, by ALPS's rank. */
	uint32_t *indexes = xcalloc(inventory->node_count + 1, sizeof(*indexes));
	size_t unlisted = 0;
	uint32_t first_unlisted = 0;

	for (uint32_t i = 0; i < map->count; i++) {
		struct alps_node *node = &map->nodes[i];
		const struct berth_basil_node *listed =
			node->has_nid ? berth_basil_find_node(inventory, node->nid) : NULL;

		if (!node_record_table_ptr[i])
			continue;
		/* Of two names for one nid, such as nid7 and nid007, only the first counts. */
		if (listed && indexes[listed - inventory->nodes])
			listed = NULL;
		if (listed)
			indexes[listed - inventory->nodes] = i + 1;
		compare_node(node, node_record_table_ptr[i], listed, now);
		compare_gpus(node, node_record_table_ptr[i], inventory->lists_gpus ? listed : NULL);
	}
	map->ranked_count = 0;
	for (size_t rank = 0; rank < inventory->node_count; rank++) {
		if (inventory->nodes[rank].batch && indexes[rank])
			map->ranked[map->ranked_count++] = indexes[rank] - 1;
		else if (inventory->nodes[rank].batch && !unlisted++)
			first_unlisted = inventory->nodes[rank].nid;
	}
	if (unlisted && unlisted != map->unlisted)
		info("berth: slurm.conf lacks %zu of ALPS's batch nodes, such as nid%05u", unlisted,
		     first_unlisted);
	map->unlisted = unlisted;
	xfree(indexes);
}

static void read_holds(struct node_map *map, const struct berth_mirror *mirror)
{
	bit_clear_all(map->unusable);
	bit_clear_all(map->releasing);
	for (uint32_t i = 0; i < map->count; i++) {
		struct alps_node *node = &map->nodes[i];

		node->hold = node->has_nid
				     ? berth_mirror_hold_on(mirror, node->nid, &node->held_since)
				     : BERTH_MIRROR_CLEAR;
		if (node->condition || node->differs || node->lacks_gpus ||
		    node->hold == BERTH_MIRROR_FOREIGN)
			berth_bits_set(words_of(map->unusable), i);
		else if (node->hold)
			berth_bits_set(words_of(map->releasing), i);
	}
}

void node_map_refresh(struct node_map *map, const struct berth_mirror *mirror, int64_t now)
{
	struct berth_mirror_counts counts = berth_mirror_counts(mirror);

	if (map->count != (uint32_t)node_record_count)
		node_map_reset(map);
	if (counts.inventories != map->seen.inventories)
		read_inventory(map, berth_mirror_inventory(mirror), now);
	if (counts.holds != map->seen.holds)
		read_holds(map, mirror);
	map->seen = counts;
}
