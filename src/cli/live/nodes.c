/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Describes each node to libberth. */
#include "cli/live/nodes.h"

#include <stdlib.h>
#include <string.h>

#include "cli/live/gres_text.h"
#include "cli/support.h"

/* More than these of one GRES are only counted. */
#define MOST_DEVICES 1024
#define MOST_SOCKETS 1024

struct slots {
	struct berth_slot *at;
	size_t count;
};

static struct berth_slot *add_slot(struct live *live, struct slots *slots,
				   const struct gres_item *item, uint64_t capacity)
{
	struct berth_slot *slot = APPEND(slots->at, slots->count);

	*slot = (struct berth_slot){
		.capacity = capacity,
		.name = live_word(live, item->name),
		.type = live_word(live, item->type),
		.device = BERTH_NONE,
		.twin = BERTH_NONE,
		.first_socket = BERTH_NONE,
		.last_socket = BERTH_NONE,
		.flags = (strcmp(item->name, "gpu") == 0 ? BERTH_SLOT_GPU : 0) |
			 (item->no_consume ? BERTH_SLOT_NO_CONSUME : 0),
	};
	return slot;
}

/* Slurm names only the sockets of a whole type, so its devices are spread evenly over them. */
static void add_devices(struct live *live, struct slots *slots, const struct gres_item *item,
			uint32_t socket_count)
{
	uint64_t near[BERTH_WORDS(MOST_SOCKETS)] = { 0 };
	uint16_t sockets[MOST_SOCKETS];
	uint32_t name = live_word(live, item->name);
	uint32_t count = 0;
	uint16_t number = 0;

	if (starts_with(item->detail, "S:") && socket_count > 1 && socket_count <= MOST_SOCKETS)
		berth_bits_parse(near, socket_count, item->detail + strlen("S:"));
	BERTH_FOR_EACH_BIT(socket, near, MOST_SOCKETS)
		sockets[count++] = (uint16_t)socket;
	for (size_t i = 0; i < slots->count; i++)
		number += slots->at[i].name == name;
	for (uint64_t i = 0; i < item->count && slots->count < BERTH_NONE; i++) {
		struct berth_slot *slot = add_slot(live, slots, item, 1);

		slot->device = number++;
		if (count && item->count >= count)
			slot->first_socket = slot->last_socket = sockets[i * count / item->count];
	}
}

/* Each GPU of the type gets an even part. */
static void add_shares(struct live *live, struct slots *slots, const struct gres_item *item)
{
	uint32_t type = live_word(live, item->type);
	uint64_t flags =
		BERTH_SLOT_SHARED | (strcmp(item->name, "mps") == 0 ? BERTH_SLOT_ONE_AT_ONCE : 0);
	uint64_t left = item->count;
	size_t gpus = 0;

	for (size_t i = 0; i < slots->count; i++)
		gpus += slots->at[i].flags & BERTH_SLOT_GPU && (!type || slots->at[i].type == type);
	if (!gpus)
		add_slot(live, slots, item, left);
	for (size_t i = 0; gpus && slots->count < BERTH_NONE; i++) {
		struct berth_slot gpu = slots->at[i];

		if (!(gpu.flags & BERTH_SLOT_GPU) || (type && gpu.type != type))
			continue;

		struct berth_slot *share = add_slot(live, slots, item, left / gpus--);

		left -= share->capacity;
		share->device = gpu.device;
		share->first_socket = gpu.first_socket;
		share->last_socket = gpu.last_socket;
		share->flags = flags;
		share->twin = (uint16_t)i;
		slots->at[i].twin = (uint16_t)(slots->count - 1);
	}
}

static struct slots read_slots(struct live *live, const node_info_t *node)
{
	struct slots slots = { 0 };
	struct gres_item item;

	for (const char *list = node->gres; next_gres(&list, &item);) {
		if (!item.count || is_one_of(item.name, "shard mps"))
			continue;
		if (item.count <= MOST_DEVICES && (*item.detail || strcmp(item.name, "gpu") == 0))
			add_devices(live, &slots, &item, node->sockets);
		else
			add_slot(live, &slots, &item, item.count);
	}
	for (const char *list = node->gres; next_gres(&list, &item);)
		if (item.count && is_one_of(item.name, "shard mps"))
			add_shares(live, &slots, &item);
	return slots;
}

/* NULL if there are none. */
static uint64_t *cores_of(const char *ids, uint32_t cores, uint32_t ids_per_core)
{
	if (!ids || !*ids)
		return NULL;

	uint64_t *listed = allocated(berth_bits_create((size_t)cores * ids_per_core));
	uint64_t *set = allocated(berth_bits_create(cores));

	berth_bits_parse(listed, (size_t)cores * ids_per_core, ids);
	BERTH_FOR_EACH_BIT(id, listed, (size_t)cores * ids_per_core)
		berth_bits_set(set, id / ids_per_core);
	free(listed);
	return set;
}

/* Where only their number is given, they are the last of each socket in turn. */
static uint64_t *specialised_cores(const node_info_t *node, uint32_t threads)
{
	uint32_t cores = (uint32_t)node->sockets * node->cores;
	uint64_t *set = cores_of(node->cpu_spec_list, cores, threads);

	if (set || !node->core_spec_cnt)
		return set;
	set = allocated(berth_bits_create(cores));
	for (uint32_t turn = 0; turn < node->core_spec_cnt && turn < cores; turn++)
		berth_bits_set(set, cores - 1 - turn % node->sockets * node->cores -
					    turn / node->sockets);
	return set;
}

void live_describe_nodes(struct live *live)
{
	live->shapes = allocated(calloc(live->node_count + 1, sizeof(*live->shapes)));
	BERTH_FOR_EACH_BIT(index, live->present, live->node_count) {
		const node_info_t *node = &live->nodes->node_array[index];
		uint32_t cores = (uint32_t)node->sockets * node->cores;
		uint16_t threads = node->cpus > cores ? node->cpus / cores : 1;
		struct slots slots = read_slots(live, node);

		live->shapes[index] = (struct berth_node){
			.memory = node->real_memory > node->mem_spec_limit
					  ? node->real_memory - node->mem_spec_limit
					  : 0,
			.weight = node->weight,
			.boards = node->boards,
			.sockets = node->sockets,
			.cores_per_socket = node->cores,
			.threads = threads,
			.cores_per_gpu = CORES_PER_GPU(node),
			.slot_count = (uint16_t)slots.count,
			.specialised = specialised_cores(node, threads),
			.restricted = cores_of(RESTRICTED_CORES(node), cores, 1),
			.slots = slots.at,
		};
	}
}
