/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Boxes of compute nodes inside one midplane. */
#include "torus/geometry/cnodes.h"

enum {
	A,
	X,
	Y,
	Z,
	E
};

static const uint8_t lengths[BERTH_CNODE_DIMS] = { 4, 4, 4, 4, 2 };

struct berth_torus *berth_midplane_create(void)
{
	struct berth_grid grid = {
		.rank = BERTH_CNODE_DIMS,
		.power_of_two_sides = true,
		.first_dim_fastest = true,
	};

	for (uint32_t d = 0; d < grid.rank; d++)
		grid.dims[d] = (struct berth_dim){ .length = lengths[d], .kind = BERTH_MESH };
	return berth_torus_create(&grid);
}

bool berth_cnodes_find_shaped(struct berth_torus *midplane, const struct berth_cnodes *free,
			      const struct berth_block_spec *spec, uint32_t count,
			      struct berth_cnode_box *box)
{
	uint32_t size = berth_cnodes_round_up(count, 1);
	struct berth_torus_query query = {
		.spec = spec, .least = size, .most = size, .cells = free->bits
	};
	struct berth_block found;

	if (!berth_torus_find(midplane, &query, &found))
		return false;
	for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++) {
		box->corner[d] = (uint8_t)found.spans[d].start;
		box->sides[d] = (uint8_t)found.spans[d].size;
	}
	return true;
}

bool berth_cnodes_find(struct berth_torus *midplane, const struct berth_cnodes *free,
		       uint32_t count, struct berth_cnode_box *box)
{
	return berth_cnodes_find_shaped(midplane, free, &(struct berth_block_spec){ 0 }, count,
					box);
}

/* The count, raised until `amount` fits at `each` apiece. An `each` of 0 sets no limit. */
static uint32_t at_least(uint32_t count, uint32_t amount, uint32_t each)
{
	uint32_t needed = each ? amount / each + (amount % each != 0) : 0;

	return needed > count ? needed : count;
}

uint32_t berth_cnodes_requested(const struct berth_cnode_request *request)
{
	uint32_t count = at_least(1, request->cnodes, 1);

	count = at_least(count, request->cpus, request->cpus_per_cnode);
	return at_least(count, request->tasks, request->tasks_per_cnode);
}

uint32_t berth_cnodes_round_up(uint32_t count, uint32_t smallest)
{
	if (count > BERTH_CNODES)
		return count > UINT32_MAX - BERTH_CNODES
			       ? UINT32_MAX - BERTH_CNODES + 1
			       : at_least(0, count, BERTH_CNODES) * BERTH_CNODES;
	while (smallest < count)
		smallest *= 2;
	return smallest;
}

struct berth_cnode_box berth_boards_box(uint32_t first, uint32_t boards)
{
	/* The dimension that each bit of a board's number halves. */
	static const int halved[] = { Y, Z, A, X };
	struct berth_cnode_box box = { .sides[E] = 2 };

	for (uint32_t bit = 0; bit < 4; bit++) {
		box.corner[halved[bit]] = first >> bit & 1 ? 2 : 0;
		box.sides[halved[bit]] = !boards || boards > 1U << bit ? 4 : 2;
	}
	return box;
}

uint32_t berth_cnode_box_size(const struct berth_cnode_box *box)
{
	uint32_t size = 1;

	for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++)
		size *= box->sides[d];
	return size;
}

struct berth_cnode_box berth_cnode_in(const struct berth_cnode_box *box, uint32_t index)
{
	struct berth_cnode_box one;

	for (uint32_t d = BERTH_CNODE_DIMS; d--; index /= box->sides[d]) {
		one.corner[d] = (uint8_t)(box->corner[d] + index % box->sides[d]);
		one.sides[d] = 1;
	}
	return one;
}

struct berth_cnodes berth_cnode_box_members(const struct berth_cnode_box *box)
{
	struct berth_cnodes members = { 0 };

	for (uint32_t index = berth_cnode_box_size(box); index--;) {
		uint32_t cnode = 0;

		for (uint32_t d = 0, rest = index; d < BERTH_CNODE_DIMS; rest /= box->sides[d++])
			cnode = cnode * lengths[d] + box->corner[d] + rest % box->sides[d];
		berth_bits_set(members.bits, cnode);
	}
	return members;
}

void berth_cnode_box_format(char text[BERTH_CNODE_BOX_TEXT], const struct berth_cnode_box *box)
{
	for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++) {
		text[d] = (char)('0' + box->corner[d]);
		text[BERTH_CNODE_DIMS + 1 + d] = (char)(text[d] + box->sides[d] - 1);
	}
	text[BERTH_CNODE_DIMS] = berth_cnode_box_size(box) > 1 ? 'x' : '\0';
	text[BERTH_CNODE_BOX_TEXT - 1] = '\0';
}

static bool is_cnode(const char *text)
{
	for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++)
		if (text[d] < '0' || text[d] >= '0' + lengths[d])
			return false;
	return true;
}

bool berth_cnode_box_parse(struct berth_cnode_box *box, const char **text)
{
	const char *low = *text;

	if (!is_cnode(low))
		return false;

	const char *high = low[BERTH_CNODE_DIMS] == 'x' ? low + BERTH_CNODE_DIMS + 1 : low;

	if (!is_cnode(high))
		return false;
	for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++) {
		if (high[d] < low[d])
			return false;
		box->corner[d] = (uint8_t)(low[d] - '0');
		box->sides[d] = (uint8_t)(high[d] - low[d] + 1);
	}
	*text = high + BERTH_CNODE_DIMS;
	return true;
}
