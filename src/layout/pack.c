/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The packed form of a layout: the header's words, each task's node, the names
 * with a NUL after each, and a checksum of all that. Words have 32 bits, and are
 * little-endian.
 */
#include "table.h"

#include <string.h>

#define MAGIC UINT32_C(0x59414c42) /* "BLAY" */
#define VERSION 1
#define WORD sizeof(uint32_t)

enum header_word {
	MAGIC_WORD,
	VERSION_WORD,
	NODE_COUNT,
	TASK_COUNT,
	NAME_BYTES,
	OVER_NODES,
	OVER_SOCKETS,
	OVER_CORES,
	FILLING,
	PLANE,
	HEADER_WORDS,
};

static void put_word(unsigned char *bytes, size_t place, uint32_t word)
{
	for (size_t i = 0; i < WORD; i++)
		bytes[place * WORD + i] = (unsigned char)(word >> 8 * i);
}

static uint32_t word_at(const unsigned char *bytes, size_t place)
{
	bytes += place * WORD;
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* 32-bit FNV-1a, with its standard offset and prime. It notices any change to one byte. */
static uint32_t checksum(const unsigned char *bytes, size_t size)
{
	uint32_t sum = UINT32_C(2166136261);

	for (size_t i = 0; i < size; i++)
		sum = (sum ^ bytes[i]) * UINT32_C(16777619);
	return sum;
}

static uint64_t packed_size(const struct berth_layout *layout)
{
	return ((uint64_t)HEADER_WORDS + layout->task_count + 1) * WORD + layout->name_bytes;
}

size_t berth_layout_pack(void *bytes, size_t room, const struct berth_layout *layout)
{
	const uint32_t header[HEADER_WORDS] = {
		[MAGIC_WORD] = MAGIC,
		[VERSION_WORD] = VERSION,
		[NODE_COUNT] = layout->node_count,
		[TASK_COUNT] = layout->task_count,
		[NAME_BYTES] = layout->name_bytes,
		[OVER_NODES] = layout->distribution.nodes,
		[OVER_SOCKETS] = layout->distribution.sockets,
		[OVER_CORES] = layout->distribution.cores,
		[FILLING] = layout->distribution.filling,
		[PLANE] = layout->distribution.plane,
	};
	size_t size = packed_size(layout);

	if (size > room)
		return size;

	unsigned char *end = (unsigned char *)bytes + size - WORD;

	for (size_t i = 0; i < HEADER_WORDS; i++)
		put_word(bytes, i, header[i]);
	for (size_t task = 0; task < layout->task_count; task++)
		put_word(bytes, HEADER_WORDS + task, layout->node_of[task]);
	memcpy(end - layout->name_bytes, layout->names, layout->name_bytes);
	put_word(end, 0, checksum(bytes, size - WORD));
	return size;
}

static const char *read_header(struct berth_layout *head, const unsigned char *bytes, size_t size)
{
	if (size >= WORD && word_at(bytes, MAGIC_WORD) != MAGIC)
		return "this is not a packed layout";
	if (size >= (VERSION_WORD + 1) * WORD && word_at(bytes, VERSION_WORD) != VERSION)
		return "the packed layout is of another version";
	if (size < HEADER_WORDS * WORD)
		return "the packed layout is cut short";
	*head = (struct berth_layout){
		.node_count = word_at(bytes, NODE_COUNT),
		.task_count = word_at(bytes, TASK_COUNT),
		.name_bytes = word_at(bytes, NAME_BYTES),
		.distribution = {
			.nodes = word_at(bytes, OVER_NODES),
			.sockets = word_at(bytes, OVER_SOCKETS),
			.cores = word_at(bytes, OVER_CORES),
			.filling = word_at(bytes, FILLING),
			.plane = word_at(bytes, PLANE),
		},
	};
	if (size != packed_size(head))
		return size < packed_size(head) ? "the packed layout is cut short"
						: "bytes follow the packed layout";
	return NULL;
}

/* A checksum guards against accidents only, so nothing is taken on trust. */
static bool is_sound(const struct berth_layout *head, const unsigned char *bytes, size_t size)
{
	const unsigned char *names = bytes + size - WORD - head->name_bytes;
	uint32_t name_count = 0;

	if (word_at(bytes + size - WORD, 0) != checksum(bytes, size - WORD) ||
	    berth_layout_check_size(head->node_count, head->task_count) ||
	    berth_distribution_check(&head->distribution))
		return false;
	for (size_t task = 0; task < head->task_count; task++)
		if (word_at(bytes, HEADER_WORDS + task) >= head->node_count)
			return false;
	for (uint32_t i = 0; i < head->name_bytes; i++) {
		if (!names[i] && (!i || !names[i - 1]))
			return false;
		name_count += !names[i];
	}
	return name_count == head->node_count && !names[head->name_bytes - 1];
}

const char *berth_layout_unpack(struct berth_layout **layout, const void *bytes, size_t size)
{
	struct berth_layout head;
	const char *fault = read_header(&head, bytes, size);

	if (fault)
		return fault;
	if (!is_sound(&head, bytes, size))
		return "the packed layout is corrupt";

	struct berth_layout *made = berth_layout_allocate(&head);

	if (!made)
		return BERTH_OUT_OF_MEMORY;
	for (size_t task = 0; task < head.task_count; task++)
		made->node_of[task] = word_at(bytes, HEADER_WORDS + task);
	memcpy(made->names, (const char *)bytes + size - WORD - head.name_bytes, head.name_bytes);
	berth_layout_index(made);
	*layout = made;
	return NULL;
}
