/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the names of blocks. */
#include "torus/config/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/host_syntax.h"
#include "core/out_of_memory.h"
#include "torus/geometry/digits.h"
#include "torus/geometry/span.h"

#define NOT_A_BLOCK "those nodes do not form a block"
#define OUTSIDE "that is outside the machine"

static bool skip(const char **text, const char *word)
{
	bool found = !strncmp(*text, word, strlen(word));

	*text += found ? strlen(word) : 0;
	return found;
}

static bool read_range(const char **text, const char *joint, uint32_t *first, uint32_t *last)
{
	if (!berth_read_digits(text, first))
		return false;
	*last = *first;
	return !skip(text, joint) || berth_read_digits(text, last);
}

static const char *make_span(const struct berth_dim *dim, const uint64_t *positions,
			     struct berth_span *span)
{
	uint32_t size = berth_bits_count(positions, dim->length);
	size_t gap = berth_bits_next_clear(positions, dim->length, 0);
	size_t start = berth_bits_next(positions, dim->length, gap) % dim->length;

	if (berth_dim_scatters(dim)) {
		*span = (struct berth_span){ 0 };
		berth_bits_copy(span->picks, positions, dim->length);
		berth_span_finish(dim, span, BERTH_CONN_NAV);
		return NULL;
	}
	*span = berth_span_run(dim, start, size, BERTH_CONN_NAV);
	BERTH_FOR_EACH_BIT(position, positions, dim->length)
		if (!berth_span_has(dim, span, position))
			return "only a wired or switched dimension can have gaps";
	return dim->kind == BERTH_MESH && start + size > dim->length ? "a mesh does not wrap"
								     : NULL;
}

static const char *read_positions(const struct berth_dim *dim, const char **text,
				  uint64_t *positions)
{
	do {
		uint32_t first;
		uint32_t last;

		if (!read_range(text, "-", &first, &last))
			return "expected positions for each dimension, as in 0-1x4x0+2";
		if (first >= dim->length || last >= dim->length)
			return OUTSIDE;
		berth_bits_set_range(positions, first, last < first ? dim->length : last + 1);
		if (last < first)
			berth_bits_set_range(positions, 0, last + 1);
	} while (skip(text, "+"));
	return NULL;
}

const char *berth_parse_spans(const struct berth_torus *torus, const char **text,
			      struct berth_block *block)
{
	uint64_t *positions = berth_bits_create(torus->cells);
	const char *cause = positions ? NULL : BERTH_OUT_OF_MEMORY;

	*block = (struct berth_block){ 0 };
	for (uint32_t d = 0; !cause && d < torus->grid.rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];

		berth_bits_clear_all(positions, dim->length);
		cause = read_positions(dim, text, positions);
		if (!cause && skip(text, "x") != (d + 1 < torus->grid.rank))
			cause = "the machine has another number of dimensions";
		if (!cause)
			cause = make_span(dim, positions, &block->spans[d]);
	}
	free(positions);
	return cause;
}

static void join_ends(const struct berth_torus *torus, const struct berth_block_spec *spec,
		      struct berth_block *block)
{
	for (uint32_t d = 0; d < torus->grid.rank; d++)
		block->spans[d].mesh = berth_span_is_mesh(&torus->grid.dims[d],
							  block->spans[d].size, spec->conn[d]);
}

static const char *enclose(const struct berth_torus *torus, const uint64_t *cells,
			   struct berth_block *block)
{
	uint64_t *positions = berth_bits_create(torus->cells);
	const char *cause = positions ? NULL : BERTH_OUT_OF_MEMORY;

	for (uint32_t d = 0; !cause && d < torus->grid.rank; d++) {
		berth_bits_clear_all(positions, torus->cells);
		BERTH_FOR_EACH_BIT(cell, cells, torus->cells)
			berth_bits_set(positions, berth_torus_point(torus, cell).at[d]);
		cause = make_span(&torus->grid.dims[d], positions, &block->spans[d]);
	}
	free(positions);
	if (!cause && berth_block_size(torus, block) != berth_bits_count(cells, torus->cells))
		return NOT_A_BLOCK;
	return cause;
}

bool berth_read_midplane(const char *text, struct berth_point *point)
{
	*point = (struct berth_point){ .rank = BERTH_BGQ_DIMS };
	for (uint32_t d = 0; d < point->rank; d++) {
		if (isdigit((unsigned char)text[d]))
			point->at[d] = text[d] - '0';
		else if (text[d] >= 'A' && text[d] <= 'Z')
			point->at[d] = text[d] - 'A' + 10;
		else
			return false;
	}
	return true;
}

static const char *add_midplane_box(const struct berth_torus *torus, const char **text,
				    uint64_t *cells)
{
	struct berth_point corners[2];
	struct berth_block box = { 0 };

	for (int i = 0; i < 2; i++) {
		if (i && !skip(text, "x")) {
			corners[1] = corners[0];
			break;
		}
		if (!berth_read_midplane(*text, &corners[i]))
			return "a midplane has four coordinates, each 0-9 or A-Z";
		*text += BERTH_BGQ_DIMS;
	}
	for (uint32_t d = 0; d < BERTH_BGQ_DIMS; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];

		if (corners[1].at[d] < corners[0].at[d])
			return "a box goes from its low corner to its high one";
		if (corners[1].at[d] >= dim->length)
			return OUTSIDE;
		box.spans[d] =
			berth_span_run(dim, corners[0].at[d],
				       corners[1].at[d] - corners[0].at[d] + 1, BERTH_CONN_NAV);
	}
	berth_block_add_cells(torus, &box, cells);
	return NULL;
}

const char *berth_parse_midplanes(const struct berth_site *site, const char *text,
				  const struct berth_block_spec *spec, struct berth_block *block)
{
	const struct berth_torus *torus = site->pods->torus;
	uint64_t *cells = berth_bits_create(torus->cells);
	const char *cause = cells ? NULL : BERTH_OUT_OF_MEMORY;
	bool bracketed = skip(&text, "[");

	*block = (struct berth_block){ 0 };
	while (!cause && !(cause = add_midplane_box(torus, &text, cells)) && skip(&text, ","))
		;
	if (!cause && strcmp(text, bracketed ? "]" : "") != 0)
		cause = "expected midplanes such as [0000x0013,0020]";
	if (!cause && !(cause = enclose(torus, cells, block)))
		join_ends(torus, spec, block);
	free(cells);
	return cause;
}

/* The smallest block that holds these boards. */
static void cover_boards(const struct berth_site *site, uint32_t first, uint32_t last,
			 struct berth_block *block)
{
	uint32_t boards = site->smallest_block / BERTH_BOARD_CNODES;

	while (first / boards != last / boards)
		boards *= 2;
	block->first_board = first / boards * boards;
	block->boards = boards % BERTH_BOARDS;
}

static const char *parse_inside(const struct berth_site *site, const char *text,
				struct berth_placement *placement)
{
	struct berth_block *block = &placement->block;
	uint32_t first;
	uint32_t last;

	if (*text && (!site->midplane || berth_block_size(site->pods->torus, block) > 1))
		return "unexpected text after the block's name";
	if (skip(&text, ":N")) {
		if (!read_range(&text, "-N", &first, &last) || last < first || last >= BERTH_BOARDS)
			return "expected nodeboards such as N04-N07";
		cover_boards(site, first, last, block);
		if (berth_block_boards(block) != (2U << last) - (1U << first))
			return "no small block has just those nodeboards";
	}
	if (skip(&text, "/") && !berth_cnode_box_parse(&placement->box, &text))
		return "expected cnodes such as 00000x11111";
	return *text ? "unexpected text after the block's name" : NULL;
}

static const char *parse_name(const struct berth_site *site, const char *text,
			      struct berth_placement *placement)
{
	size_t length = strcspn(text, ":");
	uint32_t machine = 0;
	struct berth_block_spec spec = { 0 };

	while (machine < site->pod_count && (strlen(site->pods[machine].name) != length ||
					     strncmp(site->pods[machine].name, text, length) != 0))
		machine++;
	if (machine == site->pod_count)
		return "there is no torus of that name";
	text += length + 1;

	const struct berth_torus *torus = site->pods[machine].torus;
	const char *cause = berth_parse_spans(torus, &text, &placement->block);
	bool boards_next = !strncmp(text, ":N", 2) && isdigit((unsigned char)text[2]);

	if (!cause && !boards_next && skip(&text, ":"))
		cause = berth_conn_parse(&spec, &text);
	if (cause)
		return cause;
	placement->block.machine = machine;
	join_ends(torus, &spec, &placement->block);
	return parse_inside(site, text, placement);
}

/* What follows the name of one midplane: "[00000x11111]" or "[0-3]". */
static const char *parse_midplane_part(const struct berth_site *site, const char *text,
				       struct berth_placement *placement)
{
	char name[BERTH_BGQ_DIMS + 1] = "";
	uint32_t each = site->smallest_block / BERTH_BOARD_CNODES;
	uint32_t first;
	uint32_t last;

	memcpy(name, text, BERTH_BGQ_DIMS);
	text += BERTH_BGQ_DIMS + 1;
	if (!berth_cnode_box_parse(&placement->box, &text)) {
		placement->box = (struct berth_cnode_box){ 0 };
		if (!read_range(&text, "-", &first, &last) || last < first ||
		    last >= BERTH_BOARDS / each)
			return "expected cnodes such as [00000x11111], or I/O nodes such as [0-3]";
	} else {
		first = 0;
		last = BERTH_BOARDS / each - 1;
	}

	const char *cause = berth_parse_midplanes(site, name, &(struct berth_block_spec){ 0 },
						  &placement->block);

	cover_boards(site, first * each, last * each, &placement->block);
	return cause || !strcmp(text, "]") ? cause : "expected ] at the end";
}

struct listing {
	const struct berth_site *site;
	uint64_t *nodes;
	uint32_t next; /* lists mostly go in order */
	uint32_t count;
};

static const char *note_node(void *context, const char *name)
{
	struct listing *listing = context;
	const struct berth_site *site = listing->site;

	/* Brackets multiply, so a short list can name one node without end. */
	if (listing->count++ > 2 * site->node_count)
		return "the list names its nodes many times over";
	for (uint32_t i = 0; i < site->node_count; i++) {
		uint32_t node = (listing->next + i) % site->node_count;

		if (site->names[node] && !strcmp(site->names[node], name)) {
			berth_bits_set(listing->nodes, node);
			listing->next = node + 1;
			return NULL;
		}
	}
	return "that is neither a block nor a list of known nodes";
}

static const char *parse_nodes(const struct berth_site *site, const char *text,
			       struct berth_block *block)
{
	struct listing listing = { .site = site, .nodes = berth_bits_create(site->node_count) };
	uint64_t *cells = berth_bits_create(BERTH_MAX_CELLS);
	const char *cause = listing.nodes && cells ? berth_each_host(text, note_node, &listing)
						   : BERTH_OUT_OF_MEMORY;

	for (; !cause && block->machine < site->pod_count; block->machine++) {
		const struct berth_pod *pod = &site->pods[block->machine];

		berth_pod_cells(pod, cells, listing.nodes);
		if (berth_bits_count(cells, pod->torus->cells) ==
		    berth_bits_count(listing.nodes, site->node_count))
			break;
	}
	if (!cause)
		cause = block->machine < site->pod_count
				? enclose(berth_site_torus(site, block), cells, block)
				: "those nodes are not all in one torus";
	free(listing.nodes);
	free(cells);
	return cause;
}

const char *berth_placement_parse(const struct berth_site *site, const char *text,
				  struct berth_placement *placement)
{
	const char *rest = text;
	struct berth_point point;

	*placement = (struct berth_placement){ 0 };
	if (strchr(text, ':'))
		return parse_name(site, text, placement);
	if (!site->midplane)
		return parse_nodes(site, text, &placement->block);
	skip(&rest, site->pods->name);
	if (berth_read_midplane(rest, &point) && rest[BERTH_BGQ_DIMS] == '[')
		return parse_midplane_part(site, rest, placement);

	const char *cause = berth_parse_midplanes(site, rest, &(struct berth_block_spec){ 0 },
						  &placement->block);

	return cause && parse_nodes(site, text, &placement->block) ? cause : NULL;
}
