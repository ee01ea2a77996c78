/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The vector forms of bitstring's loops over whole sets. Private to libberth and its tests. */
#ifndef BERTH_BITSTRING_KERNELS_H
#define BERTH_BITSTRING_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Below this many words the plain loops are as fast: see tests/bench/bitstring. */
#define BERTH_VECTOR_MIN_WORDS 8

/* Lengths are in words, and at least BERTH_VECTOR_MIN_WORDS. */
struct berth_bits_kernels {
	void (*both)(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t words);
	void (*first_only)(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t words);
	void (*either)(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t words);
	size_t (*count_both)(const uint64_t *a, const uint64_t *b, size_t words);
	bool (*overlap)(const uint64_t *a, const uint64_t *b, size_t words);
	bool (*subset)(const uint64_t *part, const uint64_t *whole, size_t words);
};

#pragma GCC visibility push(hidden)

/* NULL if this CPU has none. */
const struct berth_bits_kernels *berth_bits_vector_kernels(void);

/*
 * Vectors are on from the start where the CPU has them; tests turn them off to reach the plain
 * loops. Returns whether they are now on. Not safe while another thread uses a bitstring.
 */
bool berth_bits_use_vectors(bool wanted);

#pragma GCC visibility pop

#endif
