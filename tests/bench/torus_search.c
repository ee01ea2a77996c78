/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times the search for a block on half-full rings of 64 to 65,536 cells. */
#include <berth/torus.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SECONDS_EACH 0.2

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Fills the machine with blocks of 1 to 1/32 of it, and frees about every other one. */
static void fragment(struct berth_torus *torus, uint64_t *free_cells, uint64_t *left,
		     uint64_t *members)
{
	struct berth_block_spec spec = { 0 };
	struct berth_torus_query query = { .spec = &spec, .cells = left };
	struct berth_block block;
	unsigned seed = 1;

	berth_bits_set_range(left, 0, torus->cells);
	while (berth_bits_any(left, torus->cells)) {
		query.least = query.most = 1U << rand_r(&seed) % (__builtin_ctz(torus->cells) - 4);
		if (!berth_torus_find(torus, &query, &block))
			continue;
		berth_bits_clear_all(members, torus->cells);
		berth_block_add_cells(torus, &block, members);
		berth_bits_and_not(left, left, members, torus->cells);
		if (rand_r(&seed) % 2)
			berth_bits_or(free_cells, free_cells, members, torus->cells);
	}
}

static void time_search(struct berth_torus *torus, const uint64_t *free_cells, uint32_t size)
{
	struct berth_block_spec spec = { 0 };
	struct berth_torus_query query = { &spec, size, size, .cells = free_cells };
	struct berth_block block;
	double start = seconds();
	double searches = 0;
	bool found = false;

	while (seconds() - start < SECONDS_EACH)
		for (int i = 0; i < 16; i++, searches++)
			found = berth_torus_find(torus, &query, &block);
	printf(" %9.2f %-3s", 1e6 * (seconds() - start) / searches, found ? "yes" : "no");
}

int main(void)
{
	static const uint32_t sizes[][3] = {
		{ 4, 4, 4 }, { 8, 8, 8 }, { 16, 16, 16 }, { 16, 32, 32 }, { 32, 32, 64 },
	};

	puts("Microseconds for one search over every geometry of a size, and whether it fits");
	printf("%6s %5s %13s %13s %13s %13s\n", "cells", "free", "1 cell", "8 cells", "1/32 of all",
	       "1/4 of all");
	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		struct berth_grid grid = { .rank = 3 };

		for (int d = 0; d < 3; d++)
			grid.dims[d] =
				(struct berth_dim){ .length = sizes[i][d], .kind = BERTH_RING };

		struct berth_torus *torus = berth_torus_create(&grid);
		uint64_t *sets = torus ? calloc(3 * (size_t)torus->words, sizeof(uint64_t)) : NULL;

		if (!sets)
			return EXIT_FAILURE;
		fragment(torus, sets, sets + torus->words, sets + 2 * (size_t)torus->words);
		printf("%6u %4zu%%", torus->cells,
		       100 * berth_bits_count(sets, torus->cells) / torus->cells);
		time_search(torus, sets, 1);
		time_search(torus, sets, 8);
		time_search(torus, sets, torus->cells / 32);
		time_search(torus, sets, torus->cells / 4);
		putchar('\n');
		free(sets);
		berth_torus_destroy(torus);
	}
	return EXIT_SUCCESS;
}
