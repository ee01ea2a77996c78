/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/core_array.h>

#include <berth/bitstring.h>

#include <stdio.h>
#include <stdlib.h>

struct slot {
	uint32_t first_word;
	uint32_t cores;
};

struct berth_core_array {
	size_t nodes;
	size_t flat_size;
	size_t padded_size; /* the bits in `words`, which most operations treat as one set */
	uint64_t *words;    /* follows the slots, in the same block */
	struct slot slots[];
};

struct berth_core_array *berth_core_array_create(const uint32_t *cores, size_t nodes)
{
	size_t words = 0;

	for (size_t node = 0; node < nodes; node++) {
		words += BERTH_WORDS(cores[node]);
		/* Keeps every count of bits within 32 bits. */
		if (words > UINT32_MAX / 64)
			return NULL;
	}

	struct berth_core_array *array =
		calloc(1, sizeof(*array) + nodes * sizeof(struct slot) + words * sizeof(uint64_t));

	if (!array)
		return NULL;

	array->nodes = nodes;
	array->words = (void *)&array->slots[nodes];
	for (size_t node = 0; node < nodes; node++) {
		array->slots[node].first_word = (uint32_t)(array->padded_size / 64);
		array->slots[node].cores = cores[node];
		array->flat_size += cores[node];
		array->padded_size += BERTH_WORDS(cores[node]) * 64;
	}
	return array;
}

void berth_core_array_destroy(struct berth_core_array *array)
{
	free(array);
}

size_t berth_core_array_nodes(const struct berth_core_array *array)
{
	return array->nodes;
}

uint32_t berth_core_array_cores(const struct berth_core_array *array, size_t node)
{
	return array->slots[node].cores;
}

/* A hole gives a set of size 0, so loops over the nodes need no special case. */
static uint64_t *set_of(const struct berth_core_array *array, size_t node)
{
	return &array->words[array->slots[node].first_word];
}

uint64_t *berth_core_array_node(const struct berth_core_array *array, size_t node)
{
	return array->slots[node].cores ? set_of(array, node) : NULL;
}

void berth_core_array_add_to(uint64_t *cores, const struct berth_core_array *array, size_t node)
{
	berth_bits_or(cores, cores, set_of(array, node), array->slots[node].cores);
}

void berth_core_array_clear(struct berth_core_array *array)
{
	berth_bits_clear_all(array->words, array->padded_size);
}

void berth_core_array_copy(struct berth_core_array *to, const struct berth_core_array *from)
{
	berth_bits_copy(to->words, from->words, to->padded_size);
}

size_t berth_core_array_count(const struct berth_core_array *array)
{
	return berth_bits_count(array->words, array->padded_size);
}

void berth_core_array_not(struct berth_core_array *to, const struct berth_core_array *from)
{
	/* Node by node, so that the padding stays clear. */
	for (size_t node = 0; node < to->nodes; node++)
		berth_bits_not(set_of(to, node), set_of(from, node), to->slots[node].cores);
}

void berth_core_array_and(struct berth_core_array *to, const struct berth_core_array *a,
			  const struct berth_core_array *b)
{
	berth_bits_and(to->words, a->words, b->words, to->padded_size);
}

void berth_core_array_and_not(struct berth_core_array *to, const struct berth_core_array *a,
			      const struct berth_core_array *b)
{
	berth_bits_and_not(to->words, a->words, b->words, to->padded_size);
}

void berth_core_array_or(struct berth_core_array *to, const struct berth_core_array *a,
			 const struct berth_core_array *b)
{
	berth_bits_or(to->words, a->words, b->words, to->padded_size);
}

size_t berth_core_array_flat_size(const struct berth_core_array *array)
{
	return array->flat_size;
}

void berth_core_array_from_flat(struct berth_core_array *array, const uint64_t *flat)
{
	size_t offset = 0;

	for (size_t node = 0; node < array->nodes; node++) {
		berth_bits_copy_range(set_of(array, node), 0, flat, offset,
				      array->slots[node].cores);
		offset += array->slots[node].cores;
	}
}

void berth_core_array_to_flat(const struct berth_core_array *array, uint64_t *flat)
{
	size_t offset = 0;

	berth_bits_clear_all(flat, array->flat_size);
	for (size_t node = 0; node < array->nodes; node++) {
		berth_bits_copy_range(flat, offset, set_of(array, node), 0,
				      array->slots[node].cores);
		offset += array->slots[node].cores;
	}
}

size_t berth_core_array_format(char *text, size_t room, const struct berth_core_array *array)
{
	size_t length = 0;

	if (room)
		text[0] = '\0';

	for (size_t node = 0; node < array->nodes; node++) {
		const uint64_t *set = set_of(array, node);
		size_t cores = array->slots[node].cores;

		if (!berth_bits_any(set, cores))
			continue;

		size_t left = length < room ? room - length : 0;

		length += (size_t)snprintf(left ? text + length : NULL, left,
					   "%s%zu:", length ? " " : "", node);
		left = length < room ? room - length : 0;
		length += berth_bits_format(left ? text + length : NULL, left, set, cores);
	}
	return length;
}
