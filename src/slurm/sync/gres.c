/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts between a node's slots and the entries of Slurm's GRES lists. */
#include "slurm/sync/gres.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/state.h"

static int add_entry(void *entry, void *list)
{
	struct gres_entries *entries = list;

	if (entries->count < MAX_GRES_ENTRIES && ((gres_state_t *)entry)->gres_data)
		entries->at[entries->count++] = entry;
	return 0;
}

void list_gres(list_t *list, struct gres_entries *entries)
{
	entries->count = 0;
	if (list)
		list_for_each(list, add_entry, entries);
}

static bool has_type(const gres_state_t *entry)
{
	const gres_job_state_t *state = entry->gres_data;

	return state->type_name && *state->type_name;
}

bool slot_matches(const struct berth_slot *slot, const gres_state_t *entry)
{
	const gres_job_state_t *state = entry->gres_data;

	return slot->name == entry->plugin_id && (!has_type(entry) || slot->type == state->type_id);
}

gres_node_state_t *node_gres(const node_record_t *node, uint32_t name)
{
	gres_state_t *entry =
		node->gres_list ? list_find_first(node->gres_list, gres_find_id, &name) : NULL;

	return entry ? entry->gres_data : NULL;
}

void forget_selection(gres_job_state_t *state)
{
	for (uint32_t i = 0; state->gres_bit_select && i < state->total_node_cnt; i++)
		FREE_NULL_BITMAP(state->gres_bit_select[i]);
	xfree(state->gres_bit_select);
	xfree(state->gres_cnt_node_select);

	uint64_t ***shares = SHARES_BY_DEVICE(state, select);

	if (!shares)
		return;
	for (uint32_t i = 0; *shares && i < state->total_node_cnt; i++)
		xfree((*shares)[i]);
	xfree(*shares);
}

static void select_device(gres_job_state_t *state, uint32_t node, const struct berth_slot *slot,
			  uint64_t amount)
{
	if (!state->gres_bit_select)
		state->gres_bit_select = xcalloc(state->total_node_cnt, sizeof(bitstr_t *));
	if (!state->gres_bit_select[node])
		state->gres_bit_select[node] = bit_alloc(bit_size(
			node_gres(node_record_table_ptr[node], slot->name)->gres_bit_alloc));
	bit_set(state->gres_bit_select[node], slot->device);

	uint64_t ***shares = SHARES_BY_DEVICE(state, select);

	if (!shares || !(slot->flags & BERTH_SLOT_SHARED))
		return;
	if (!*shares)
		*shares = xcalloc(state->total_node_cnt, sizeof(uint64_t *));
	if (!(*shares)[node])
		(*shares)[node] = xcalloc(bit_size(state->gres_bit_select[node]), sizeof(uint64_t));
	(*shares)[node][slot->device] = amount;
}

static int select_entry(void *entry, void *chosen)
{
	const struct berth_allocation *allocation = chosen;
	gres_job_state_t *state = ((gres_state_t *)entry)->gres_data;

	forget_selection(state);
	state->total_node_cnt = node_record_count;
	state->gres_cnt_node_select = xcalloc(node_record_count, sizeof(uint64_t));
	state->total_gres = 0;
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];
		const struct berth_node *node = berth_cluster_node(adapter.cluster, share->node);

		for (uint32_t s = 0; share->slots && s < node->slot_count; s++) {
			if (!share->slots[s] || !slot_matches(&node->slots[s], entry))
				continue;
			state->gres_cnt_node_select[share->node] += share->slots[s];
			state->total_gres += share->slots[s];
			if (node->slots[s].device != BERTH_NONE)
				select_device(state, share->node, &node->slots[s], share->slots[s]);
		}
	}
	return 0;
}

void select_gres(job_record_t *job, const struct berth_allocation *allocation)
{
	list_for_each(job->gres_list_req, select_entry, (void *)allocation);
}

static bool share_is_free(const struct berth_share *share)
{
	const struct berth_node *node = berth_cluster_node(adapter.cluster, share->node);
	const gres_node_state_t *state = NULL;
	uint64_t wanted = 0;
	uint32_t name = 0;

	for (uint32_t s = 0; share->slots && s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];

		if (!share->slots[s] || slot->flags & BERTH_SLOT_NO_CONSUME)
			continue;
		if (!state || slot->name != name) {
			name = slot->name;
			state = node_gres(node_record_table_ptr[share->node], name);
			wanted = 0;
		}
		wanted += share->slots[s];
		if (!state || state->gres_cnt_alloc + wanted > state->gres_cnt_avail)
			return false;
		if (slot->device != BERTH_NONE && !(slot->flags & BERTH_SLOT_SHARED) &&
		    bit_test(state->gres_bit_alloc, slot->device))
			return false;
	}
	return true;
}

bool gres_is_free(const struct berth_allocation *allocation)
{
	for (uint32_t i = 0; i < allocation->count; i++)
		if (!share_is_free(&allocation->shares[i]))
			return false;
	return true;
}

uint64_t held_count(const gres_job_state_t *state, uint32_t offset)
{
	if (offset >= state->node_cnt || !state->gres_cnt_node_alloc ||
	    state->gres_cnt_node_alloc[offset] == NO_CONSUME_VAL64)
		return 0;
	return state->gres_cnt_node_alloc[offset];
}

static uint64_t held_of_device(const gres_job_state_t *state, uint32_t offset,
			       const struct berth_slot *slot)
{
	bitstr_t *devices = state->gres_bit_alloc[offset];

	if (slot->device >= size_of_bitmap(devices) ||
	    !berth_bits_test(words_of(devices), slot->device))
		return 0;
	if (!(slot->flags & BERTH_SLOT_SHARED))
		return 1;

	uint64_t **const *shares = SHARES_BY_DEVICE(state, alloc);

	if (shares && *shares && (*shares)[offset])
		return (*shares)[offset][slot->device];
	return held_count(state, offset) / bit_set_count(devices);
}

/* With `is_total`, the entry includes what the slots have of its name already. */
static void add_held(const gres_state_t *entry, uint32_t offset, const struct berth_node *node,
		     uint64_t *slots, bool is_total)
{
	const gres_job_state_t *state = entry->gres_data;
	uint64_t left = held_count(state, offset);
	bool by_device = left && state->gres_bit_alloc && state->gres_bit_alloc[offset];

	for (uint32_t s = 0; is_total && s < node->slot_count; s++)
		if (node->slots[s].name == entry->plugin_id)
			left -= MIN(slots[s], left);
	for (uint32_t s = 0; left && s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];
		uint64_t amount = 0;

		if (by_device && slot->device != BERTH_NONE && slot->name == entry->plugin_id) {
			amount = held_of_device(state, offset, slot);
			amount -= is_total ? MIN(slots[s], amount) : 0;
		} else if (slot_matches(slot, entry) && slots[s] < slot->capacity) {
			amount = MIN(left, slot->capacity - slots[s]);
		}
		slots[s] += amount;
		left -= MIN(amount, left);
	}
}

void add_held_gres(const gres_state_t *entry, uint32_t offset, const struct berth_node *node,
		   uint64_t *slots)
{
	add_held(entry, offset, node, slots, false);
}

/* A reservation of bw:fast=4 also has bw=4, as the total of all types. */
void add_reserved_gres(const struct gres_entries *entries, uint32_t index,
		       const struct berth_node *node, uint64_t *slots)
{
	for (uint32_t i = 0; i < entries->count; i++)
		if (has_type(entries->at[i]))
			add_held(entries->at[i], index, node, slots, false);
	for (uint32_t i = 0; i < entries->count; i++)
		if (!has_type(entries->at[i]))
			add_held(entries->at[i], index, node, slots, true);
}
