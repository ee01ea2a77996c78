/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the Torus and Block lines of berth.conf. */
#include "torus/config/berth_conf.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/array.h"
#include "core/host_syntax.h"
#include "core/out_of_memory.h"
#include "torus/config/build.h"
#include "torus/config/parse.h"
#include "torus/config/settings.h"

#define TORUS_KEYS "Torus Dims Kind Nodes Holes Shapes LayoutMode DefaultConnType DenyPassthrough"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* DenyPassthrough is left out, because its values add up. */
static const char *const torus_settings[] = {
	"Torus", "Dims", "Kind", "Nodes", "Holes", "Shapes", "LayoutMode", "DefaultConnType", NULL,
};

struct known_node {
	const char *name;
	uint32_t index;
	bool placed;
};

struct reader {
	struct berth_site *site;
	struct berth_conf_error *error;
	struct known_node *known; /* by name; NULL if nodes are added as they are met */
	size_t known_count;
	struct berth_conf line;
	struct berth_pod *pod;
	uint64_t *holes;
	uint32_t cell;	    /* the next to be given a node */
	char bad_node[256]; /* "NAME: ", to go before a cause */
};

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct known_node *)left)->name,
		      ((const struct known_node *)right)->name);
}

static const char *add_node(struct berth_site *site, const char *name)
{
	char **names = berth_array_grow(site->names, site->node_count, site->node_count + 1,
					sizeof(*names));

	if (!names)
		return BERTH_OUT_OF_MEMORY;
	site->names = names;
	return (site->names[site->node_count++] = strdup(name)) ? NULL : BERTH_OUT_OF_MEMORY;
}

static const char *place_node(void *context, const char *name)
{
	struct reader *reader = context;
	uint32_t cells = reader->pod->torus->cells;

	snprintf(reader->bad_node, sizeof(reader->bad_node), "%s: ", name);
	reader->cell = berth_bits_next_clear(reader->holes, cells, reader->cell);
	if (reader->cell == cells)
		return "there are more nodes than Dims has room for";
	if (!reader->known) {
		reader->pod->nodes[reader->cell++] = reader->site->node_count;
		return add_node(reader->site, name);
	}

	struct known_node *node = bsearch(&(struct known_node){ .name = name }, reader->known,
					  reader->known_count, sizeof(*node), by_name);

	if (!node)
		return "slurm.conf has no such node; list empty places in Holes";
	if (node->placed)
		return "the node has a place already";
	node->placed = true;
	reader->pod->nodes[reader->cell++] = node->index;
	*reader->bad_node = '\0';
	return NULL;
}

static bool read_holes(struct reader *reader)
{
	const struct berth_conf_pair *pair = berth_conf_find(&reader->line, "Holes");

	for (const char *text = pair ? pair->value : ""; *text; text += *text == ',') {
		struct berth_block box;
		const char *cause = berth_parse_spans(reader->pod->torus, &text, &box);

		if (cause || (*text && *text != ','))
			return berth_conf_fail(pair, reader->error, "Holes=%s: %s", pair->value,
					       cause ? cause : "expected boxes joined by commas");
		berth_block_add_cells(reader->pod->torus, &box, reader->holes);
	}
	return true;
}

static bool place_nodes(struct reader *reader, const struct berth_conf_pair *pair)
{
	uint32_t cells = reader->pod->torus->cells;
	const char *cause = berth_each_host(pair->value, place_node, reader);

	if (cause)
		return berth_conf_fail(pair, reader->error, "Nodes: %s%s", reader->bad_node, cause);

	size_t left =
		cells - reader->cell - berth_bits_count_range(reader->holes, reader->cell, cells);

	return !left ||
	       berth_conf_fail(pair, reader->error,
			       "Nodes is %zu short of filling Dims; list empty places in Holes",
			       left);
}

static bool read_dims(const struct berth_conf_pair *pair, struct berth_grid *grid,
		      struct berth_conf_error *error)
{
	const char *text = pair->value;
	struct berth_point lengths;
	const char *cause = berth_point_parse(&lengths, &text);

	if (cause || *text)
		return berth_conf_fail(pair, error, "Dims=%s: %s", pair->value,
				       cause ? cause
					     : "expected numbers joined by x, such as 8x8x8");
	grid->rank = lengths.rank;
	for (uint32_t d = 0; d < grid->rank; d++)
		grid->dims[d].length = lengths.at[d];
	return true;
}

static bool read_kinds(const struct berth_conf_pair *pair, struct berth_grid *grid,
		       struct berth_conf_error *error)
{
	static const char *const kinds[] = { "mesh", "ring", "wired", "switched" };
	const char *word = pair->value;
	uint32_t count = 0;

	do {
		size_t length = strcspn(word, ",");
		enum berth_dim_kind kind = BERTH_MESH;

		while (strlen(kinds[kind]) != length || strncasecmp(word, kinds[kind], length) != 0)
			if (kind++ == BERTH_SWITCHED)
				return berth_conf_fail(
					pair, error,
					"Kind=%s: expected mesh, ring, wired or switched",
					pair->value);
		for (uint32_t d = count++; d < grid->rank; d++)
			grid->dims[d].kind = kind;
		word += length;
	} while (*word++);
	return count == 1 || count == grid->rank ||
	       berth_conf_fail(pair, error,
			       "Kind=%s: give one kind, or one for each of %u dimensions",
			       pair->value, grid->rank);
}

static bool read_shapes(const struct berth_conf_pair *pair, struct berth_grid *grid,
			struct berth_point *shapes, struct berth_conf_error *error)
{
	const char *text = pair->value;

	grid->shapes = shapes;
	do {
		char item[BERTH_POINT_TEXT];
		const char *rest = item;
		struct berth_point *shape = &shapes[grid->shape_count++];
		int length = (int)strcspn(text, ",");

		snprintf(item, sizeof(item), "%.*s", length, text);

		bool fits = !berth_point_parse(shape, &rest) && !*rest && shape->rank == grid->rank;

		for (uint32_t d = 0; fits && d < grid->rank; d++)
			fits = shape->at[d] <= grid->dims[d].length;
		if (!fits)
			return berth_conf_fail(pair, error,
					       "Shapes: \"%s\" is not %u sides that fit in Dims",
					       item, grid->rank);
		text += length;
	} while (*text++);
	return true;
}

static bool make_pod(struct reader *reader, struct berth_grid *grid)
{
	const struct berth_conf_pair *name = reader->line.pairs;
	const struct berth_conf_pair *listed = berth_conf_find(&reader->line, "Shapes");
	struct berth_point *shapes =
		calloc(listed ? strlen(listed->value) + 1 : 1, sizeof(*shapes));

	reader->pod = NULL;
	if (!shapes)
		berth_conf_fail(name, reader->error, BERTH_OUT_OF_MEMORY);
	else if (!listed || read_shapes(listed, grid, shapes, reader->error))
		reader->pod = berth_site_add_pod(reader->site, grid, name, reader->error);
	free(shapes);
	return reader->pod;
}

static bool check_name(const struct reader *reader, const struct berth_conf_pair *name)
{
	if (!*name->value || name->value[strspn(name->value, NAME_CHARACTERS)])
		return berth_conf_fail(name, reader->error,
				       "Torus=%s: a name has letters, digits, _, - and . only",
				       name->value);
	for (uint32_t i = 0; i < reader->site->pod_count; i++)
		if (!strcmp(reader->site->pods[i].name, name->value))
			return berth_conf_fail(name, reader->error, "Torus=%s is described twice",
					       name->value);
	return true;
}

static bool read_torus(struct reader *reader)
{
	const struct berth_conf *line = &reader->line;
	const struct berth_conf_pair *dims = berth_conf_find(line, "Dims");
	const struct berth_conf_pair *kind = berth_conf_find(line, "Kind");
	const struct berth_conf_pair *nodes = berth_conf_find(line, "Nodes");
	struct berth_conf_error *error = reader->error;
	struct berth_grid grid = { 0 };

	if (!berth_conf_check_keys(line, TORUS_KEYS, error) ||
	    !berth_check_repeats(line, torus_settings, error) || !check_name(reader, line->pairs))
		return false;
	if (!dims || !kind || !nodes)
		return berth_conf_fail(line->pairs, error, "Torus=%s lacks %s on the same line",
				       line->pairs->value,
				       !dims  ? "Dims"
				       : kind ? "Nodes"
					      : "Kind");
	if (!read_dims(dims, &grid, error) || !read_kinds(kind, &grid, error))
		return false;
	for (size_t i = 0; i < line->npairs; i++)
		if (!berth_read_wiring(&line->pairs[i], &grid, error))
			return false;
	if (!make_pod(reader, &grid) ||
	    !berth_read_layout(berth_conf_find(line, "LayoutMode"), &reader->pod->layout, error))
		return false;
	free(reader->holes);
	reader->holes = berth_bits_create(reader->pod->torus->cells);
	reader->cell = 0;
	if (!reader->holes)
		return berth_conf_fail(nodes, error, BERTH_OUT_OF_MEMORY);
	return read_holes(reader) && place_nodes(reader, nodes);
}

static bool read_block(const struct reader *reader, const struct berth_conf_pair *pair)
{
	struct berth_placement placement;
	const char *cause = berth_placement_parse(reader->site, pair->value, &placement);

	if (!cause && reader->site->pods[placement.block.machine].layout == BERTH_DYNAMIC)
		cause = "its torus needs LayoutMode=STATIC or OVERLAP";
	if (cause)
		return berth_conf_fail(pair, reader->error, "Block=%s: %s", pair->value, cause);
	return berth_site_add_block(reader->site, &placement.block, pair, reader->error);
}

static bool read_other(const struct reader *reader, const struct berth_conf_pair *pair)
{
	if (berth_conf_is(pair, "Block"))
		return read_block(reader, pair);
	if (berth_conf_is(pair, "BootProgram"))
		return true;
	return berth_conf_fail(pair, reader->error,
			       berth_conf_is(pair, TORUS_KEYS)
				       ? "%s belongs on a line that begins with Torus="
				       : "unknown key %s; expected Torus, Block or BootProgram",
			       pair->key);
}

static bool read_other_line(const struct reader *reader, const struct berth_conf_line *line)
{
	for (size_t i = 0; i < line->npairs; i++)
		if (!read_other(reader, &line->pairs[i]))
			return false;
	return berth_check_block_line(line, "Block", "", reader->error);
}

static bool read_lines(struct reader *reader, const struct berth_conf *conf)
{
	if (!berth_check_repeats(conf, (const char *[]){ "BootProgram", NULL }, reader->error))
		return false;
	for (const struct berth_conf_line *line = conf->lines; line < conf->lines + conf->nlines;
	     line++) {
		reader->line =
			(struct berth_conf){ conf->path, line, 1, line->pairs, line->npairs };
		if (berth_conf_is(line->pairs, "Torus") && !read_torus(reader))
			return false;
	}
	for (const struct berth_conf_line *line = conf->lines; line < conf->lines + conf->nlines;
	     line++)
		if (!berth_conf_is(line->pairs, "Torus") && !read_other_line(reader, line))
			return false;
	for (uint32_t machine = 0; machine < reader->site->pod_count; machine++)
		if (!berth_site_imply_whole(reader->site, machine))
			return berth_conf_fail(conf->pairs, reader->error, BERTH_OUT_OF_MEMORY);
	return true;
}

bool berth_read_toruses(struct berth_site *site, const struct berth_site_source *source,
			struct berth_conf_error *error)
{
	struct reader reader = { .site = site, .error = error };

	if (source->names) {
		reader.known = calloc(site->node_count + 1, sizeof(*reader.known));
		if (!reader.known)
			return berth_conf_fail(
				&(struct berth_conf_pair){ .path = source->berth->path }, error,
				BERTH_OUT_OF_MEMORY);
		for (uint32_t node = 0; node < site->node_count; node++)
			if (site->names[node])
				reader.known[reader.known_count++] =
					(struct known_node){ .name = site->names[node],
							     .index = node };
		qsort(reader.known, reader.known_count, sizeof(*reader.known), by_name);
	}

	bool read = read_lines(&reader, source->berth);

	free(reader.known);
	free(reader.holes);
	return read;
}
