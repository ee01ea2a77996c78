/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rearranges a job's GRES lists, whose arrays run over its nodes, when those nodes change. */
#include "slurm/sync/gres_resize.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/gres.h"

struct node_sets {
	bitstr_t *before, *after;
};

/* Moves one array, if there is one. An element that has no place any more goes to `drop`. */
static void move_array(void *array_address, size_t size, const struct node_sets *sets,
		       void (*drop)(void *))
{
	char *old = NULL;

	if (array_address)
		memcpy(&old, array_address, sizeof(old));
	if (!old)
		return;

	char *new = xcalloc(bit_set_count(sets->after) + 1, size);
	size_t from = 0;
	size_t to = 0;

	for (bitoff_t node = 0; node < bit_size(sets->before); node++) {
		bool was = bit_test(sets->before, node);
		bool stays = bit_test(sets->after, node);

		if (was && stays)
			memcpy(new + to *size, old + from * size, size);
		else if (was && drop)
			drop(old + from * size);
		from += was;
		to += stays;
	}
	xfree(old);
	memcpy(array_address, &new, sizeof(new));
}

static void drop_bitmap(void *element)
{
	FREE_NULL_BITMAP(*(bitstr_t **)element);
}

static void drop_counts(void *element)
{
	xfree(*(uint64_t **)element);
}

static void count_total(gres_job_state_t *state)
{
	if (state->total_gres == NO_CONSUME_VAL64)
		return;
	state->total_gres = 0;
	for (uint32_t i = 0; i < state->node_cnt; i++)
		state->total_gres += held_count(state, i);
}

static int resize_entry_gres(void *entry, void *context)
{
	gres_job_state_t *state = ((gres_state_t *)entry)->gres_data;
	const struct node_sets *sets = context;

	if (state->node_cnt != (uint32_t)bit_set_count(sets->before))
		return 0;
	move_array(&state->gres_bit_alloc, sizeof(bitstr_t *), sets, drop_bitmap);
	move_array(&state->gres_bit_step_alloc, sizeof(bitstr_t *), sets, drop_bitmap);
	move_array(&state->gres_cnt_node_alloc, sizeof(uint64_t), sets, NULL);
	move_array(&state->gres_cnt_step_alloc, sizeof(uint64_t), sets, NULL);
	move_array(SHARES_BY_DEVICE(state, alloc), sizeof(uint64_t *), sets, drop_counts);
	move_array(SHARES_BY_DEVICE(state, step_alloc), sizeof(uint64_t *), sets, drop_counts);
	state->node_cnt = bit_set_count(sets->after);
	count_total(state);
	return 0;
}

void resize_gres(list_t *list, bitstr_t *before, bitstr_t *after)
{
	struct node_sets sets = { before, after };

	if (list)
		list_for_each(list, resize_entry_gres, &sets);
}

static void merge_node(gres_job_state_t *from, gres_job_state_t *to, uint32_t offset)
{
	bitstr_t *devices = from->gres_bit_alloc ? from->gres_bit_alloc[offset] : NULL;

	if (to->gres_cnt_node_alloc[offset] != NO_CONSUME_VAL64)
		to->gres_cnt_node_alloc[offset] += from->gres_cnt_node_alloc[offset];
	if (!devices || !to->gres_bit_alloc)
		return;
	if (!to->gres_bit_alloc[offset])
		to->gres_bit_alloc[offset] = bit_alloc(bit_size(devices));
	if (bit_size(to->gres_bit_alloc[offset]) != bit_size(devices))
		return;
	bit_or(to->gres_bit_alloc[offset], devices);

	uint64_t ***source = SHARES_BY_DEVICE(from, alloc);
	uint64_t ***target = SHARES_BY_DEVICE(to, alloc);

	if (!source || !*source || !(*source)[offset])
		return;
	if (!*target)
		*target = xcalloc(to->node_cnt, sizeof(uint64_t *));
	if (!(*target)[offset])
		(*target)[offset] = xcalloc(bit_size(devices), sizeof(uint64_t));
	for (bitoff_t device = 0; device < bit_size(devices); device++)
		(*target)[offset][device] += (*source)[offset][device];
}

static int same_gres(void *left, void *right)
{
	const gres_state_t *a = left;
	const gres_state_t *b = right;

	return a->plugin_id == b->plugin_id && ((gres_job_state_t *)a->gres_data)->type_id ==
						       ((gres_job_state_t *)b->gres_data)->type_id;
}

void merge_gres(list_t *from, list_t **to)
{
	gres_state_t *entry;

	while (from && (entry = list_pop(from))) {
		if (!*to)
			*to = list_create(gres_job_list_delete);

		const gres_state_t *match = list_find_first(*to, same_gres, entry);

		if (!match) {
			list_append(*to, entry);
			continue;
		}

		gres_job_state_t *source = entry->gres_data;
		gres_job_state_t *target = match->gres_data;

		if (source->node_cnt == target->node_cnt && source->gres_cnt_node_alloc &&
		    target->gres_cnt_node_alloc) {
			for (uint32_t offset = 0; offset < target->node_cnt; offset++)
				merge_node(source, target, offset);
			count_total(target);
		}
		gres_job_list_delete(entry);
	}
}
