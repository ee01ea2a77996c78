/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/bitstring.h>

#include <stdlib.h>
#include <string.h>

#include "core/bitstring_kernels.h"

#define ALL (~UINT64_C(0))

static const struct berth_bits_kernels *vectors;

bool berth_bits_use_vectors(bool wanted)
{
	vectors = wanted ? berth_bits_vector_kernels() : NULL;
	return vectors != NULL;
}

__attribute__((constructor)) static void choose_kernels(void)
{
	berth_bits_use_vectors(true);
}

static bool vectors_pay(size_t size)
{
	return BERTH_WORDS(size) >= BERTH_VECTOR_MIN_WORDS && vectors;
}

/* The bits of its own word from `first` up. */
static uint64_t mask_from(size_t first)
{
	return ALL << (first % 64);
}

/* The bits below `end` in the word that holds bit end - 1. */
static uint64_t mask_below(size_t end)
{
	return ALL >> (63 - (end - 1) % 64);
}

static size_t count_word(uint64_t word)
{
	return (size_t)__builtin_popcountll(word);
}

uint64_t *berth_bits_create(size_t size)
{
	/* At least one word, so that NULL always means a failure. */
	return calloc(size / 64 + (size % 64 || !size), sizeof(uint64_t));
}

void berth_bits_clear_all(uint64_t *bits, size_t size)
{
	if (size)
		memset(bits, 0, BERTH_WORDS(size) * sizeof(*bits));
}

void berth_bits_copy(uint64_t *to, const uint64_t *from, size_t size)
{
	if (size)
		memmove(to, from, BERTH_WORDS(size) * sizeof(*to));
}

void berth_bits_set_range(uint64_t *bits, size_t first, size_t end)
{
	if (first >= end)
		return;

	size_t last = (end - 1) / 64;
	uint64_t mask = mask_from(first);

	for (size_t i = first / 64; i < last; i++, mask = ALL)
		bits[i] |= mask;
	bits[last] |= mask & mask_below(end);
}

void berth_bits_clear_range(uint64_t *bits, size_t first, size_t end)
{
	if (first >= end)
		return;

	size_t last = (end - 1) / 64;
	uint64_t mask = mask_from(first);

	for (size_t i = first / 64; i < last; i++, mask = ALL)
		bits[i] &= ~mask;
	bits[last] &= ~(mask & mask_below(end));
}

size_t berth_bits_count_range(const uint64_t *bits, size_t first, size_t end)
{
	if (first >= end)
		return 0;

	size_t last = (end - 1) / 64;
	uint64_t mask = mask_from(first);
	size_t count = 0;

	for (size_t i = first / 64; i < last; i++, mask = ALL)
		count += count_word(bits[i] & mask);
	return count + count_word(bits[last] & mask & mask_below(end));
}

/* From 1 to 64 bits at any offset. Reads no word that holds none of them. */
static uint64_t extract(const uint64_t *bits, size_t first, size_t count)
{
	size_t shift = first % 64;
	uint64_t word = bits[first / 64] >> shift;

	if (shift && shift + count > 64)
		word |= bits[first / 64 + 1] << (64 - shift);
	return word & mask_below(count);
}

void berth_bits_copy_range(uint64_t *to, size_t to_first, const uint64_t *from, size_t from_first,
			   size_t count)
{
	while (count) {
		uint64_t *word = &to[to_first / 64];
		size_t shift = to_first % 64;
		size_t step = count < 64 - shift ? count : 64 - shift;

		*word &= ~(mask_below(step) << shift);
		*word |= extract(from, from_first, step) << shift;
		to_first += step;
		from_first += step;
		count -= step;
	}
}

size_t berth_bits_next_clear(const uint64_t *bits, size_t size, size_t from)
{
	if (from >= size)
		return size;

	size_t index = from / 64;
	uint64_t word = ~bits[index] & mask_from(from);

	while (!word) {
		if (++index == BERTH_WORDS(size))
			return size;
		word = ~bits[index];
	}
	/* The bits past the size are clear, so this is at most `size`. */
	return index * 64 + (size_t)__builtin_ctzll(word);
}

size_t berth_bits_previous(const uint64_t *bits, size_t end)
{
	if (!end)
		return SIZE_MAX;

	size_t index = (end - 1) / 64;
	uint64_t word = bits[index] & mask_below(end);

	while (!word) {
		if (!index)
			return SIZE_MAX;
		word = bits[--index];
	}
	return index * 64 + 63 - (size_t)__builtin_clzll(word);
}

void berth_bits_not(uint64_t *to, const uint64_t *from, size_t size)
{
	for (size_t i = 0; i < size / 64; i++)
		to[i] = ~from[i];
	if (size % 64)
		to[size / 64] = ~from[size / 64] & mask_below(size);
}

void berth_bits_and(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t size)
{
	if (vectors_pay(size)) {
		vectors->both(to, a, b, BERTH_WORDS(size));
		return;
	}
	for (size_t i = 0; i < BERTH_WORDS(size); i++)
		to[i] = a[i] & b[i];
}

void berth_bits_and_not(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t size)
{
	if (vectors_pay(size)) {
		vectors->first_only(to, a, b, BERTH_WORDS(size));
		return;
	}
	for (size_t i = 0; i < BERTH_WORDS(size); i++)
		to[i] = a[i] & ~b[i];
}

void berth_bits_or(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t size)
{
	if (vectors_pay(size)) {
		vectors->either(to, a, b, BERTH_WORDS(size));
		return;
	}
	for (size_t i = 0; i < BERTH_WORDS(size); i++)
		to[i] = a[i] | b[i];
}

size_t berth_bits_count(const uint64_t *bits, size_t size)
{
	return berth_bits_count_and(bits, bits, size);
}

size_t berth_bits_count_and(const uint64_t *a, const uint64_t *b, size_t size)
{
	size_t count = 0;

	if (vectors_pay(size))
		return vectors->count_both(a, b, BERTH_WORDS(size));
	for (size_t i = 0; i < BERTH_WORDS(size); i++)
		count += count_word(a[i] & b[i]);
	return count;
}

bool berth_bits_any(const uint64_t *bits, size_t size)
{
	return berth_bits_overlap(bits, bits, size);
}

bool berth_bits_overlap(const uint64_t *a, const uint64_t *b, size_t size)
{
	if (vectors_pay(size))
		return vectors->overlap(a, b, BERTH_WORDS(size));
	for (size_t i = 0; i < BERTH_WORDS(size); i++)
		if (a[i] & b[i])
			return true;
	return false;
}

bool berth_bits_subset(const uint64_t *part, const uint64_t *whole, size_t size)
{
	if (vectors_pay(size))
		return vectors->subset(part, whole, BERTH_WORDS(size));
	for (size_t i = 0; i < BERTH_WORDS(size); i++)
		if (part[i] & ~whole[i])
			return false;
	return true;
}

bool berth_bits_equal(const uint64_t *a, const uint64_t *b, size_t size)
{
	return !size || memcmp(a, b, BERTH_WORDS(size) * sizeof(*a)) == 0;
}
