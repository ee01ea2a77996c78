/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the nanoseconds that each bitstring operation takes, by kernel and size. */
#include <berth/bitstring.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/bitstring_kernels.h"

#define LARGEST 50000
#define ROUNDS 25
#define CALLS 1000

enum operation {
	AND,
	AND_NOT,
	OR,
	COUNT,
	COUNT_AND,
	OVERLAP,
	SUBSET,
	OPERATIONS
};

static const char *const names[] = { "and",	  "and_not", "or",    "count",
				     "count_and", "overlap", "subset" };
static const size_t sizes[] = { 128, 256, 512, 1000, 2000, 5000, 10000, LARGEST };

/* `even` and `odd` have no member in common, so no search ends early. */
static uint64_t even[BERTH_WORDS(LARGEST)], odd[BERTH_WORDS(LARGEST)], out[BERTH_WORDS(LARGEST)];
static volatile size_t sink;

static double nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void call(enum operation operation, size_t size)
{
	switch (operation) {
	case AND:
		berth_bits_and(out, even, odd, size);
		break;
	case AND_NOT:
		berth_bits_and_not(out, even, odd, size);
		break;
	case OR:
		berth_bits_or(out, even, odd, size);
		break;
	case COUNT:
		sink = berth_bits_count(even, size);
		break;
	case COUNT_AND:
		sink = berth_bits_count_and(even, odd, size);
		break;
	case OVERLAP:
		sink = berth_bits_overlap(even, odd, size);
		break;
	default:
		sink = berth_bits_subset(even, even, size);
	}
}

/* The best round is the one that other programs disturbed least. */
static double measure(enum operation operation, size_t size)
{
	double best = 0;

	for (size_t i = 0; i < BERTH_WORDS(LARGEST); i++)
		even[i] = odd[i] = 0;
	for (size_t bit = 0; bit < size; bit++)
		berth_bits_set(bit % 2 ? odd : even, bit);

	for (int round = 0; round < ROUNDS; round++) {
		double start = nanoseconds();

		for (int i = 0; i < CALLS; i++)
			call(operation, size);

		double each = (nanoseconds() - start) / CALLS;

		if (!round || each < best)
			best = each;
	}
	return best;
}

int main(void)
{
	printf("%-16s", "bits");
	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
		printf("%8zu", sizes[i]);
	printf("\n");

	for (enum operation operation = 0; operation < OPERATIONS; operation++) {
		for (int plain = 1; plain >= 0; plain--) {
			if (!berth_bits_use_vectors(!plain) && !plain)
				continue;
			printf("%-10s%-6s", names[operation], plain ? "plain" : "vector");
			for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
				printf("%8.1f", measure(operation, sizes[i]));
			printf("\n");
		}
	}
	return EXIT_SUCCESS;
}
