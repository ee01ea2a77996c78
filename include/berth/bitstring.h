/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * bitstring: sets of small integers, held in plain arrays of 64-bit words.
 *
 * Bit i is bit i % 64 of word i / 64. The caller owns the array and passes its
 * size in bits, so a set can live on the stack, inside a larger block, or in
 * another program's bitmap. Bits past the size must be clear, and every
 * operation leaves them so. Destinations come first and may be a source too.
 */
#ifndef BERTH_BITSTRING_H
#define BERTH_BITSTRING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_WORDS(size) (((size_t)(size) + 63) / 64)

/* Whether the bit is a member. */
static inline bool berth_bits_test(const uint64_t *bits, size_t bit)
{
	return bits[bit / 64] >> (bit % 64) & 1;
}

/* Makes it one. */
static inline void berth_bits_set(uint64_t *bits, size_t bit)
{
	bits[bit / 64] |= UINT64_C(1) << (bit % 64);
}

/* Takes it out. */
static inline void berth_bits_clear(uint64_t *bits, size_t bit)
{
	bits[bit / 64] &= ~(UINT64_C(1) << (bit % 64));
}

/* The lowest member that is at least `from`, or `size` if there is none. */
static inline size_t berth_bits_next(const uint64_t *bits, size_t size, size_t from)
{
	if (from >= size)
		return size;

	size_t index = from / 64;
	uint64_t word = bits[index] & ~UINT64_C(0) << (from % 64);

	while (!word) {
		if (++index == BERTH_WORDS(size))
			return size;
		word = bits[index];
	}
	return index * 64 + (size_t)__builtin_ctzll(word);
}

/* Declares `bit` and runs it over the members, lowest first. */
#define BERTH_FOR_EACH_BIT(bit, bits, size)                               \
	for (size_t bit = berth_bits_next(bits, size, 0); (bit) < (size); \
	     (bit) = berth_bits_next(bits, size, (bit) + 1))

/* An empty set, to be released with free(); NULL if memory is short. */
uint64_t *berth_bits_create(size_t size);

/* Empties the set. */
void berth_bits_clear_all(uint64_t *bits, size_t size);

/* Makes `to` equal to `from`. */
void berth_bits_copy(uint64_t *to, const uint64_t *from, size_t size);

/* Adds a range. Ranges are half-open: from `first` up to, but without, `end`. */
void berth_bits_set_range(uint64_t *bits, size_t first, size_t end);

/* Takes a range out. */
void berth_bits_clear_range(uint64_t *bits, size_t first, size_t end);

/* How many members lie in a range. */
size_t berth_bits_count_range(const uint64_t *bits, size_t first, size_t end);

/* Copies `count` bits between any two offsets of different arrays; other bits of `to` stay. */
void berth_bits_copy_range(uint64_t *to, size_t to_first, const uint64_t *from, size_t from_first,
			   size_t count);

/* The lowest non-member that is at least `from`, or `size` if there is none. */
size_t berth_bits_next_clear(const uint64_t *bits, size_t size, size_t from);

/* The highest member below `end`, or SIZE_MAX if there is none. */
size_t berth_bits_previous(const uint64_t *bits, size_t end);

/* What is not in `from`. */
void berth_bits_not(uint64_t *to, const uint64_t *from, size_t size);

/* What is in both. */
void berth_bits_and(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t size);

/* What is in `a`, but not in `b`. */
void berth_bits_and_not(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t size);

/* What is in either. */
void berth_bits_or(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t size);

/* How many members it has. This and the next five take one pass and no temporary. */
size_t berth_bits_count(const uint64_t *bits, size_t size);

/* How many are in both. */
size_t berth_bits_count_and(const uint64_t *a, const uint64_t *b, size_t size);

/* Whether it has a member. */
bool berth_bits_any(const uint64_t *bits, size_t size);

/* Whether they have one in common. */
bool berth_bits_overlap(const uint64_t *a, const uint64_t *b, size_t size);

/* Whether every member of `part` is in `whole`. */
bool berth_bits_subset(const uint64_t *part, const uint64_t *whole, size_t size);

/* Whether they have the same members. */
bool berth_bits_equal(const uint64_t *a, const uint64_t *b, size_t size);

/* Writes ranges such as "0-3,8" as snprintf() would, and returns the whole length. */
size_t berth_bits_format(char *text, size_t room, const uint64_t *bits, size_t size);

/* Reads such ranges. On failure returns the cause, a constant text, and leaves `bits` alone. */
const char *berth_bits_parse(uint64_t *bits, size_t size, const char *text);

#ifdef __cplusplus
}
#endif

#endif
