/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the allocations on one node in order of end. */
#include "cons/index/node_entry.h"

#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "core/array.h"

#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

#define FIRST_ALLOCS 4

bool berth_node_entry_grow(struct berth_node_entry *node_entry)
{
	if (node_entry->count < node_entry->capacity)
		return true;

	uint32_t capacity = node_entry->capacity ? 2 * node_entry->capacity : FIRST_ALLOCS;
	char *allocs = berth_array_grow(node_entry->allocs, node_entry->capacity, capacity,
					node_entry->node_class->alloc_size);

	if (!allocs)
		return false;
	node_entry->allocs = allocs;
	node_entry->capacity = capacity;
	return true;
}

/* Opens a gap where a node allocation with this end belongs. There must be room. */
static struct berth_node_alloc *insert_alloc(struct berth_node_entry *node_entry, int64_t end)
{
	uint32_t index = node_entry->count;

	while (index && berth_node_alloc_at(node_entry, index - 1)->end > end)
		index--;
	if (index < node_entry->count)
		memmove(berth_node_alloc_at(node_entry, index + 1),
			berth_node_alloc_at(node_entry, index),
			(size_t)(node_entry->count - index) * node_entry->node_class->alloc_size);
	node_entry->count++;
	return berth_node_alloc_at(node_entry, index);
}

/* Takes a job's node allocation out of the list, for good unless `saved` is set to get a copy. */
static void remove_alloc(struct berth_node_entry *node_entry,
			 const struct berth_job_entry *job_entry, void *saved)
{
	uint32_t index = 0;

	while (berth_node_alloc_at(node_entry, index)->job_entry != job_entry)
		index++;
	if (saved)
		memcpy(saved, berth_node_alloc_at(node_entry, index),
		       node_entry->node_class->alloc_size);
	else
		node_entry->checksum -= berth_node_alloc_checksum(
			node_entry, berth_node_alloc_at(node_entry, index));
	node_entry->count--;
	memmove(berth_node_alloc_at(node_entry, index), berth_node_alloc_at(node_entry, index + 1),
		(size_t)(node_entry->count - index) * node_entry->node_class->alloc_size);
}

void berth_node_entry_add(struct berth_node_entry *node_entry, struct berth_job_entry *job_entry,
			  const struct berth_share *share)
{
	const struct berth_node_class *node_class = node_entry->node_class;
	struct berth_node_alloc *alloc = insert_alloc(node_entry, job_entry->job.end);

	*alloc = (struct berth_node_alloc){
		.job_entry = job_entry,
		.end = job_entry->job.end,
		.memory = share->memory,
		.partition = job_entry->job.partition,
		.sharing = (uint8_t)job_entry->job.sharing,
		.suspended = job_entry->job.suspended,
		.whole_blocks = job_entry->job.whole_blocks,
	};
	for (uint32_t word = 0; word < node_class->words; word++)
		alloc->data[word] = share->cores ? share->cores[word] : 0;
	for (uint32_t slot = 0; slot < node_class->node.slot_count; slot++)
		alloc->data[node_class->words + slot] = berth_consumed(node_class, share, slot);
	node_entry->checksum += berth_node_alloc_checksum(node_entry, alloc);
}

void berth_node_entry_remove(struct berth_node_entry *node_entry,
			     const struct berth_job_entry *job_entry)
{
	remove_alloc(node_entry, job_entry, NULL);
}

void berth_node_entry_retime(struct berth_node_entry *node_entry,
			     const struct berth_job_entry *job_entry,
			     struct berth_node_alloc *buffer)
{
	remove_alloc(node_entry, job_entry, buffer);
	buffer->end = job_entry->job.end;
	memcpy(insert_alloc(node_entry, buffer->end), buffer, node_entry->node_class->alloc_size);
}
