/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded histories against a model that lists every block and works out its wires afresh. */
#include "torus_support.h"

#define MOST_CELLS 96
#define MOST_LENGTH 7
#define STEPS 60

struct model {
	const struct berth_torus *torus;
	int cells[MOST_CELLS], wires[BERTH_MAX_DIMS][MOST_CELLS]; /* how many owners */
	bool down[MOST_CELLS];
};

struct candidate {
	uint32_t sets[BERTH_MAX_DIMS]; /* bit masks of positions */
};

static struct rig rig;
static struct model model;

static uint32_t start_of(uint32_t set, uint32_t length)
{
	uint32_t best = 0;
	uint32_t longest = 0;

	for (uint32_t position = 0; position < length; position++) {
		uint32_t gap = 0;

		while (set >> position & 1 && !(set >> (position + length - gap - 1) % length & 1))
			gap++;
		if (gap > longest) {
			longest = gap;
			best = position;
		}
	}
	/* A gap that holds the last position comes before the lowest member, and so won ties. */
	return best;
}

static uint32_t reach_of(uint32_t set, uint32_t length)
{
	uint32_t reach = 0;

	for (uint32_t position = start_of(set, length); set &= ~(1U << position);
	     position = (position + 1) % length)
		reach |= 1U << position;
	return reach;
}

static uint32_t wires_taken(const struct berth_dim *dim, uint32_t set, enum berth_conn conn)
{
	uint32_t all = (1U << dim->length) - 1;

	if (dim->kind != BERTH_WIRED || !(set & (set - 1)))
		return 0;
	if (conn == BERTH_CONN_MESH || (!conn && dim->mesh_by_default && set != all))
		return reach_of(set, dim->length);
	return all;
}

static bool set_is_legal(const struct berth_dim *dim, uint32_t set, enum berth_conn conn)
{
	uint32_t lowered = set >> __builtin_ctz(set);

	if (dim->kind == BERTH_MESH)
		return !(lowered & (lowered + 1));
	if (dim->kind == BERTH_RING)
		return !(reach_of(set, dim->length) & ~set);
	return !dim->no_passthrough || !(wires_taken(dim, set, conn) & ~set);
}

/* Adds `change` to the owners of all that the block takes; true if all of it was free. */
static bool claim(const struct candidate *block, const struct berth_block_spec *spec, int change)
{
	const struct berth_grid *grid = &model.torus->grid;
	uint32_t wires[BERTH_MAX_DIMS];
	bool free = true;

	for (uint32_t d = 0; d < grid->rank; d++)
		wires[d] = wires_taken(&grid->dims[d], block->sets[d], spec->conn[d]);
	for (uint32_t cell = 0; cell < model.torus->cells && (free || change); cell++) {
		struct berth_point point = berth_torus_point(model.torus, cell);
		uint32_t outside = 0;

		for (uint32_t d = 0; d < grid->rank; d++)
			outside |= !(block->sets[d] >> point.at[d] & 1) << d;
		if (!outside) {
			free &= !model.cells[cell] && !model.down[cell];
			model.cells[cell] += change;
		}
		for (uint32_t d = 0; d < grid->rank; d++)
			if (!(outside & ~(1U << d)) && wires[d] >> point.at[d] & 1) {
				free &= !model.wires[d][cell];
				model.wires[d][cell] += change;
			}
	}
	return free;
}

struct job {
	struct berth_block_spec spec;
	uint32_t size;
	uint32_t required; /* a cell, or MOST_CELLS */
	struct candidate block;
	bool running;
};

static bool serves(const struct job *job, const struct candidate *block)
{
	const struct berth_grid *grid = &model.torus->grid;
	struct berth_point required = berth_torus_point(model.torus, job->required);
	struct berth_point sides = { .rank = grid->rank };

	for (uint32_t d = 0; d < grid->rank; d++) {
		sides.at[d] = __builtin_popcount(block->sets[d]);
		if (!set_is_legal(&grid->dims[d], block->sets[d], job->spec.conn[d]) ||
		    (job->required < MOST_CELLS && !(block->sets[d] >> required.at[d] & 1)))
			return false;
	}
	return berth_point_volume(&sides) == job->size &&
	       berth_block_spec_allows(&job->spec, &sides) && claim(block, &job->spec, 0);
}

/* The first that serves, by bit mask with the first dimension fastest; with the sides of `like` if
 * given. */
static bool brute_force(const struct job *job, const struct candidate *like,
			struct candidate *block)
{
	const struct berth_grid *grid = &model.torus->grid;

	for (uint32_t d = 0; d < BERTH_MAX_DIMS; d++)
		block->sets[d] = 1;
	for (;;) {
		bool alike = true;
		uint32_t d = 0;

		for (uint32_t i = 0; like && i < grid->rank; i++)
			alike &= __builtin_popcount(block->sets[i]) ==
				 __builtin_popcount(like->sets[i]);
		if (alike && serves(job, block))
			return true;
		while (++block->sets[d] >> grid->dims[d].length) {
			block->sets[d] = 1;
			if (++d == grid->rank)
				return false;
		}
	}
}

static bool make_machine(uint64_t *seed)
{
	static const char *const kinds[] = { "mesh", "ring", "wired", "switched" };
	char dims[64] = "";
	char kind[128] = "";
	char text[512];
	bool all_wired = !random_below(seed, 3);
	uint32_t cells = 1;
	uint32_t sets = 1;

	for (uint32_t d = 0, rank = 1 + random_below(seed, BERTH_MAX_DIMS); d < rank; d++) {
		uint32_t length = 1 + random_below(seed, MOST_LENGTH);

		while (length > MOST_LENGTH || cells * length > MOST_CELLS ||
		       sets * ((1U << length) - 1) > 5000)
			length--;
		cells *= length;
		sets *= (1U << length) - 1;
		sprintf(strchr(dims, '\0'), d ? "x%u" : "%u", length);
		sprintf(strchr(kind, '\0'), d ? ",%s" : "%s",
			kinds[all_wired ? 2 : random_below(seed, 4)]);
	}
	sprintf(text, "Torus=t Dims=%s Kind=%s Nodes=n[1-%u] DefaultConnType=%s %s", dims, kind,
		cells, random_below(seed, 2) ? "mesh" : "torus",
		random_below(seed, 4) ? "" : "DenyPassthrough=1");
	make_rig(&rig, NULL, text);
	model = (struct model){ .torus = rig.site->pods->torus };
	for (uint32_t cell = 0; cell < cells; cell++) {
		uint32_t d = random_below(seed, model.torus->grid.rank);

		model.down[cell] = !random_below(seed, 30);
		if (random_below(seed, 30) || model.torus->grid.dims[d].kind != BERTH_WIRED)
			continue;
		sprintf(text, "break n%u %u", cell + 1, d + 1);
		command(&rig, text);
		model.wires[d][cell] = 1;
	}
	return all_wired;
}

static struct job make_job(uint64_t *seed)
{
	const struct berth_grid *grid = &model.torus->grid;
	struct job job = { .required = MOST_CELLS, .spec.geometry.rank = grid->rank };

	for (uint32_t d = 0; d < grid->rank; d++) {
		job.spec.geometry.at[d] =
			1 + random_below(seed, 1 + random_below(seed, grid->dims[d].length));
		job.spec.conn[d] = random_below(seed, 3);
	}
	job.size = berth_point_volume(&job.spec.geometry);
	job.spec.no_rotate = random_below(seed, 2);
	if (random_below(seed, 2))
		job.spec.geometry = (struct berth_point){ 0 };
	if (!random_below(seed, 4))
		job.required = random_below(seed, model.torus->cells);
	return job;
}

static void try_job(struct job *job, bool in_order)
{
	const struct berth_grid *grid = &model.torus->grid;
	uint64_t usable[2] = { 0 };
	uint64_t required[2] = { 0 };
	struct berth_block_query query = {
		.spec = &job->spec,
		.least = job->size,
		.wanted = job->size,
		.most = job->size,
		.usable = usable,
		.required = job->required < MOST_CELLS ? required : NULL,
	};
	struct candidate first;

	for (uint32_t cell = 0; cell < model.torus->cells; cell++)
		if (!model.down[cell])
			berth_bits_set(usable, cell);
	berth_bits_set(required, job->required);
	job->running = berth_block_table_place(rig.table, &query, &rig.last);
	if (!job->running) {
		ck_assert(!brute_force(job, NULL, &first));
		return;
	}
	for (uint32_t d = 0; d < grid->rank; d++)
		for (uint32_t position = 0; position < grid->dims[d].length; position++)
			job->block.sets[d] |=
				berth_span_has(&grid->dims[d], &rig.last.block.spans[d], position)
				<< position;
	ck_assert(serves(job, &job->block));
	if (in_order) {
		ck_assert(brute_force(job, &job->block, &first));
		ck_assert_mem_eq(first.sets, job->block.sets, grid->rank * sizeof(uint32_t));
	}
	claim(&job->block, &job->spec, 1);

	struct berth_placement parsed = place_called(&rig, name_of(&rig, &rig.last));

	ck_assert(berth_blocks_equal(model.torus, &parsed.block, &rig.last.block));
	ck_assert_ptr_nonnull(berth_block_table_add(rig.table, job, &rig.last));
}

static void finish(struct job *job)
{
	if (job->running)
		claim(&job->block, &job->spec, -1);
	job->running = false;
	berth_block_table_remove(rig.table, job);
}

START_TEST(any_torus_agrees_with_brute_force)
{
	uint64_t seed = _i;
	bool all_wired = make_machine(&seed);
	struct job jobs[12] = { 0 };
	char *before = berth_block_table_save(rig.table);

	for (int step = 0; step < STEPS; step++) {
		struct job *job = &jobs[random_below(&seed, 12)];

		finish(job);
		*job = make_job(&seed);
		try_job(job, all_wired);
	}
	for (int i = 0; i < 12; i++)
		finish(&jobs[i]);

	char *after = berth_block_table_save(rig.table);

	ck_assert_str_eq(after, before);
	ck_assert_ptr_null(berth_block_table_entry(rig.table, 0));
	free(before);
	free(after);
	free_rig(&rig);
}

static bool box_fits(const struct berth_cnodes *taken, uint32_t size, bool sub_blocks)
{
	for (uint32_t first = 0; !sub_blocks && first < BERTH_BOARDS; first += size / 32) {
		struct berth_cnode_box box = berth_boards_box(first, size / 32);

		if (!berth_bits_overlap(berth_cnode_box_members(&box).bits, taken->bits,
					BERTH_CNODES))
			return true;
	}
	/* Each of A, X, Y and Z has 8 legal runs, and E has 3. */
	for (uint32_t code = 0; sub_blocks && code < 8 * 8 * 8 * 8 * 3; code++) {
		struct berth_cnode_box box;

		for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++) {
			box.corner[d] = "\0\0\1\2\3\1\2\0"[code >> 3 * d & 7];
			box.sides[d] = "\2\1\1\1\1\2\2\4"[code >> 3 * d & 7];
		}
		if (berth_cnode_box_size(&box) == size &&
		    !berth_bits_overlap(berth_cnode_box_members(&box).bits, taken->bits,
					BERTH_CNODES))
			return true;
	}
	return false;
}

START_TEST(cnodes_have_one_owner_and_none_is_wasted)
{
	uint64_t seed = _i;
	bool sub_blocks = _i % 2;
	struct berth_cnodes taken[2] = { 0 };

	make_rig(&rig, "1x1x1x2", sub_blocks ? SUB_BLOCKS : DYNAMIC);
	for (int step = 0; step < STEPS; step++) {
		char *key = &rig.jobs[random_below(&seed, 14)];
		const struct berth_placement *old = berth_block_table_placement_of(rig.table, key);
		uint32_t asked = 1 + random_below(&seed, 2U << random_below(&seed, 9));
		uint32_t size = berth_site_round_cnodes(rig.site, asked);
		char options[32];

		if (old) {
			struct berth_cnode_box box = berth_placement_box(old);
			uint64_t *bits = taken[old->block.spans[3].start].bits;

			berth_bits_and_not(bits, bits, berth_cnode_box_members(&box).bits,
					   BERTH_CNODES);
			berth_block_table_remove(rig.table, key);
		}
		sprintf(options, "cnodes=%u", asked);
		if (ask(&rig, 1, options) != rig.text) {
			ck_assert(!box_fits(&taken[0], size, sub_blocks));
			ck_assert(!box_fits(&taken[1], size, sub_blocks));
			continue;
		}

		struct berth_cnode_box box = berth_placement_box(&rig.last);
		struct berth_cnodes members = berth_cnode_box_members(&box);
		uint64_t *bits = taken[rig.last.block.spans[3].start].bits;

		ck_assert_uint_eq(berth_bits_count(members.bits, BERTH_CNODES), size);
		ck_assert(!berth_bits_overlap(bits, members.bits, BERTH_CNODES));
		berth_bits_or(bits, bits, members.bits, BERTH_CNODES);
		ck_assert_ptr_nonnull(berth_block_table_add(rig.table, key, &rig.last));
	}
	free_rig(&rig);
}

static bool lies_within(const struct berth_torus *torus, const uint64_t *free,
			const struct berth_point *corner, const struct berth_point *sides)
{
	const struct berth_dim *dims = torus->grid.dims;

	for (uint32_t d = 0; d < 3; d++)
		if (dims[d].kind == BERTH_MESH && corner->at[d] + sides->at[d] > dims[d].length)
			return false;
	for (uint32_t x = corner->at[0]; x < corner->at[0] + sides->at[0]; x++)
		for (uint32_t y = corner->at[1]; y < corner->at[1] + sides->at[1]; y++)
			for (uint32_t z = corner->at[2]; z < corner->at[2] + sides->at[2]; z++)
				if (!berth_bits_test(free, x % dims[0].length * torus->strides[0] +
								   y % dims[1].length *
									   torus->strides[1] +
								   z % dims[2].length))
					return false;
	return true;
}

static void compare_corners(struct berth_torus *torus, uint64_t *seed)
{
	const struct berth_dim *dims = torus->grid.dims;
	struct berth_block_spec spec = { .geometry.rank = 3, .no_rotate = true };
	struct berth_block found, expected = { 0 };
	uint64_t free[16] = { 0 };

	for (uint32_t d = 0; d < 3; d++)
		spec.geometry.at[d] = 1 + random_below(seed, dims[d].length);

	uint32_t size = berth_point_volume(&spec.geometry);

	for (uint32_t cell = 0; cell < torus->cells; cell++)
		if (random_below(seed, 1 + size / 3))
			berth_bits_set(free, cell);

	bool fits = berth_torus_find(
		torus, &(struct berth_torus_query){ &spec, size, size, .cells = free }, &found);

	for (uint32_t cell = 0; cell < torus->cells; cell++) {
		struct berth_point corner = berth_torus_point(torus, cell);

		if (!lies_within(torus, free, &corner, &spec.geometry))
			continue;
		for (uint32_t d = 0; d < 3; d++)
			expected.spans[d] =
				berth_span_run(&dims[d], corner.at[d], spec.geometry.at[d], 0);
		EXPECT(fits && berth_blocks_equal(torus, &expected, &found));
		return;
	}
	EXPECT(!fits);
}

/* Wide grids, where a shift spans several words. */
START_TEST(erosion_finds_the_lowest_corner)
{
	static const char *const machines[] = { "Dims=5x13x11 Kind=ring Nodes=n[1-715]",
						"Dims=3x2x150 Kind=ring,mesh,ring Nodes=n[1-900]",
						"Dims=8x8x8 Kind=mesh Nodes=n[1-512]" };
	uint64_t seed = _i;
	char text[128];

	sprintf(text, "Torus=t %s", machines[_i % 3]);
	make_rig(&rig, NULL, text);
	for (int step = 0; step < STEPS; step++)
		compare_corners(rig.site->pods->torus, &seed);
	free_rig(&rig);
}

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, any_torus_agrees_with_brute_force, 0, seeds(200));
	tcase_add_loop_test(tcase, cnodes_have_one_owner_and_none_is_wasted, 0, seeds(200));
	tcase_add_loop_test(tcase, erosion_finds_the_lowest_corner, 0, seeds(200));
}
