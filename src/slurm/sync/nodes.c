/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Describes a node record to libberth. */
#include "slurm/sync/nodes.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/buffer.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/state.h"

/* A description in the making. */
struct draft {
	const node_record_t *record;
	uint32_t count;	  /* of slots */
	size_t gap_words; /* in use */
};

/* In Slurm's bitmaps a set bit marks a core that is *not* held back. */
static const uint64_t *held_back(uint64_t *cores, bitstr_t *usable, uint32_t count)
{
	if (!usable || size_of_bitmap(usable) != count)
		return NULL;
	berth_bits_not(cores, words_of(usable), count);
	return berth_bits_any(cores, count) ? cores : NULL;
}

static const uint64_t *restricted_cores(const node_record_t *record)
{
	buffer_reserve(&adapter.nodes.restricted, BERTH_WORDS(record->tot_cores));
	return held_back(adapter.nodes.restricted.at, NODE_UNRESTRICTED_CORES(record),
			 record->tot_cores);
}

/* Some releases learn which cores CoreSpecCount means only when the node registers. */
static const uint64_t *specialised_cores(const node_record_t *record)
{
	buffer_reserve(&adapter.nodes.specialised, BERTH_WORDS(record->tot_cores));
	if (record->node_spec_bitmap || !record->core_spec_cnt)
		return held_back(adapter.nodes.specialised.at, record->node_spec_bitmap,
				 record->tot_cores);
	berth_bits_clear_all(adapter.nodes.specialised.at, record->tot_cores);
	for (uint32_t i = 0; i < MIN(record->core_spec_cnt, record->tot_cores); i++) {
		uint32_t core = i % record->tot_sockets * record->cores + i / record->tot_sockets;

		berth_bits_set(adapter.nodes.specialised.at,
			       adapter.settings.conf.spec_cores_first
				       ? core
				       : record->tot_cores - 1 - core);
	}
	return adapter.nodes.specialised.at;
}

static struct berth_slot *add_slot(struct draft *draft, const gres_state_t *gres, uint32_t type,
				   uint64_t capacity)
{
	const gres_node_state_t *state = gres->gres_data;

	buffer_reserve(&adapter.nodes.slots, draft->count + 1);
	adapter.nodes.slots.at[draft->count] = (struct berth_slot){
		.capacity = capacity,
		.name = gres->plugin_id,
		.type = type,
		.device = BERTH_NONE,
		.twin = BERTH_NONE,
		.first_socket = BERTH_NONE,
		.last_socket = BERTH_NONE,
		.flags = (gres_id_sharing(gres->plugin_id) ? BERTH_SLOT_GPU : 0) |
			 (gres_id_shared(gres->config_flags) ? BERTH_SLOT_SHARED : 0) |
			 (gres_id_shared(gres->config_flags) &&
					  gres->config_flags & GRES_CONF_ONE_SHARING
				  ? BERTH_SLOT_ONE_AT_ONCE
				  : 0) |
			 (gres->config_flags & GRES_CONF_COUNT_ONLY ? BERTH_SLOT_COUNT_ONLY : 0) |
			 (state->no_consume ? BERTH_SLOT_NO_CONSUME : 0),
	};
	return &adapter.nodes.slots.at[draft->count++];
}

/* `gaps` has a bit for each slot and socket. This extends it, cleared, to the newest slot. */
static void cover_gaps(struct draft *draft)
{
	size_t words = BERTH_WORDS((size_t)draft->count * draft->record->tot_sockets);

	buffer_reserve(&adapter.nodes.gaps, words);
	while (draft->gap_words < words)
		adapter.nodes.gaps.at[draft->gap_words++] = 0;
}

/* Gives the newest slot the sockets of these cores, or none in particular if that is all. */
static void attach(struct draft *draft, bitstr_t *cores)
{
	const node_record_t *record = draft->record;
	struct berth_slot *slot = &adapter.nodes.slots.at[draft->count - 1];
	size_t row = (size_t)(draft->count - 1) * record->tot_sockets;
	uint32_t sockets = 0;

	if (!cores || size_of_bitmap(cores) != record->tot_cores)
		return;
	for (uint16_t s = 0; s < record->tot_sockets; s++) {
		if (!bit_set_count_range(cores, s * record->cores, (s + 1) * record->cores))
			continue;
		if (sockets && s > slot->last_socket + 1) {
			cover_gaps(draft);
			berth_bits_set_range(adapter.nodes.gaps.at, row + slot->last_socket + 1,
					     row + s);
		}
		slot->first_socket = sockets++ ? slot->first_socket : s;
		slot->last_socket = s;
	}
	if (sockets == record->tot_sockets)
		slot->first_socket = slot->last_socket = BERTH_NONE;
}

/*
 * Devices can be told apart once the node has reported them all, and no job
 * that started before that still holds some by count alone.
 */
bool has_devices(const gres_state_t *gres)
{
	const gres_node_state_t *state = gres->gres_data;
	uint64_t reported = 0;

	if (!state->topo_cnt || !state->topo_gres_bitmap || !state->gres_bit_alloc)
		return false;
	for (uint32_t i = 0; i < state->topo_cnt; i++)
		reported += state->topo_gres_bitmap[i] ? state->topo_gres_cnt_avail[i] : 0;
	return reported == state->gres_cnt_avail &&
	       (gres_id_shared(gres->config_flags) || state->no_consume ||
		state->gres_cnt_alloc <= (uint64_t)bit_set_count(state->gres_bit_alloc));
}

/* Some releases keep no records for GPUs that have files, but neither type nor cores. */
bool has_bare_gpus(const gres_state_t *gres)
{
	const gres_node_state_t *state = gres->gres_data;

	return !state->topo_cnt && !state->type_cnt && state->gres_bit_alloc &&
	       gres_id_sharing(gres->plugin_id) &&
	       size_of_bitmap(state->gres_bit_alloc) == state->gres_cnt_avail &&
	       state->gres_cnt_alloc <= (uint64_t)bit_set_count(state->gres_bit_alloc);
}

static bool shares_devices(const struct gres_entries *entries)
{
	for (uint32_t i = 0; i < entries->count; i++)
		if (gres_id_shared(entries->at[i]->config_flags) && has_devices(entries->at[i]))
			return true;
	return false;
}

/* Left to pick among these itself, Slurm would give out whole a GPU that is shared out. */
static void add_bare_gpus(struct draft *draft, const gres_state_t *gres)
{
	const gres_node_state_t *state = gres->gres_data;

	for (size_t device = 0; device < state->gres_cnt_avail && draft->count < BERTH_NONE;
	     device++)
		add_slot(draft, gres, 0, 1)->device = (uint16_t)device;
}

static void add_devices(struct draft *draft, const gres_state_t *gres)
{
	const gres_node_state_t *state = gres->gres_data;
	bool shared = gres_id_shared(gres->config_flags);
	size_t devices = size_of_bitmap(state->gres_bit_alloc);

	for (size_t device = 0; device < devices && draft->count < BERTH_NONE; device++) {
		for (uint32_t i = 0; i < state->topo_cnt; i++) {
			bitstr_t *members = state->topo_gres_bitmap[i];

			if (!members || device >= size_of_bitmap(members) ||
			    !bit_test(members, (bitoff_t)device))
				continue;

			struct berth_slot *slot =
				add_slot(draft, gres, state->topo_type_id[i],
					 shared ? state->topo_gres_cnt_avail[i] : 1);

			slot->device = (uint16_t)device;
			attach(draft, state->topo_core_bitmap ? state->topo_core_bitmap[i] : NULL);
			break;
		}
	}
}

static void add_counts(struct draft *draft, const gres_state_t *gres)
{
	const gres_node_state_t *state = gres->gres_data;
	uint64_t left = state->gres_cnt_avail;

	for (uint32_t i = 0; i < state->type_cnt && left; i++) {
		uint64_t count = MIN(state->type_cnt_avail[i], left);

		add_slot(draft, gres, state->type_id[i], count);
		left -= count;
	}
	if (left)
		add_slot(draft, gres, 0, left);
}

/* Links the slot of each GPU with that of its shards or MPS. */
static void pair_twins(struct berth_slot *slots, uint32_t count)
{
	for (uint32_t shared = 0; shared < count; shared++) {
		if (!(slots[shared].flags & BERTH_SLOT_SHARED))
			continue;
		for (uint32_t whole = 0; whole < count; whole++) {
			if (slots[whole].flags & BERTH_SLOT_GPU &&
			    slots[whole].device == slots[shared].device) {
				slots[whole].twin = (uint16_t)shared;
				slots[shared].twin = (uint16_t)whole;
			}
		}
	}
}

static const uint8_t *read_links(const struct gres_entries *entries, size_t count)
{
	const uint8_t *links = NULL;

	for (uint32_t i = 0; i < entries->count; i++) {
		const gres_node_state_t *state = entries->at[i]->gres_data;

		for (size_t cell = 0; state->links_cnt && cell < count * count; cell++) {
			const struct berth_slot *a = &adapter.nodes.slots.at[cell / count];
			const struct berth_slot *b = &adapter.nodes.slots.at[cell % count];

			if (a->name != entries->at[i]->plugin_id || b->name != a->name ||
			    a->device >= state->link_len || b->device >= state->link_len ||
			    !state->links_cnt[a->device] ||
			    state->links_cnt[a->device][b->device] <= 0)
				continue;
			if (!links) {
				buffer_reserve(&adapter.nodes.links, count * count);
				links = memset(adapter.nodes.links.at, 0, count * count);
			}
			adapter.nodes.links.at[cell] =
				MIN(state->links_cnt[a->device][b->device], UINT8_MAX);
		}
	}
	return links;
}

/* Only tells sets of features apart. The factor is the first prime beyond ASCII. */
static uint64_t hash_text(const char *text)
{
	uint64_t hash = 0;

	while (text && *text)
		hash = hash * 131 + (unsigned char)*text++;
	return hash;
}

bool describe_node(void *context, uint32_t index, struct berth_node *node)
{
	const node_record_t *record = node_record_table_ptr[index];
	struct draft draft = { .record = record };
	struct gres_entries entries;

	(void)context;
	if (!record || !record->config_ptr)
		return false;
	list_gres(record->gres_list, &entries);
	for (uint32_t i = 0; i < entries.count; i++) {
		if (has_devices(entries.at[i]))
			add_devices(&draft, entries.at[i]);
		else if (has_bare_gpus(entries.at[i]) && shares_devices(&entries))
			add_bare_gpus(&draft, entries.at[i]);
		else
			add_counts(&draft, entries.at[i]);
	}
	pair_twins(adapter.nodes.slots.at, draft.count);
	if (draft.gap_words)
		cover_gaps(&draft);
	*node = (struct berth_node){
		.memory = record->real_memory - MIN(record->mem_spec_limit, record->real_memory),
		.features = hash_text(record->config_ptr->feature),
		/* The node's own copy is not kept up to date. */
		.weight = record->config_ptr->weight,
		.boards = record->boards,
		.sockets = record->tot_sockets,
		.cores_per_socket = record->cores,
		.threads = record->tpc,
		.cores_per_gpu = NODE_CORES_PER_GPU(record),
		.slot_count = (uint16_t)draft.count,
		.specialised = specialised_cores(record),
		.restricted = restricted_cores(record),
		.slots = adapter.nodes.slots.at,
		.links = read_links(&entries, draft.count),
		.gaps = draft.gap_words ? adapter.nodes.gaps.at : NULL,
	};
	return true;
}

void nodes_free(void)
{
	buffer_free(&adapter.nodes.slots);
	buffer_free(&adapter.nodes.links);
	buffer_free(&adapter.nodes.gaps);
	buffer_free(&adapter.nodes.specialised);
	buffer_free(&adapter.nodes.restricted);
}
