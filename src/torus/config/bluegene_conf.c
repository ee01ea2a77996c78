/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads bluegene.conf. The machine's size comes from the names of the cluster's nodes. */
#include "torus/config/bluegene_conf.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/array.h"
#include "core/out_of_memory.h"
#include "torus/config/build.h"
#include "torus/config/parse.h"
#include "torus/config/settings.h"

#define SMALL_KEYS "32CNBlocks 64CNBlocks 128CNBlocks 256CNBlocks"
#define KEYS                                                                                    \
	"LayoutMode MidplaneNodeCnt BasePartitionNodeCnt NodeBoardNodeCnt NodeCardNodeCnt "     \
	"IONodesPerMP Numpsets DefaultConnType DenyPassthrough AllowSubBlockAllocations "       \
	"AllowSubBlockAllocation MaxBlockInError RebootQOSList SubMidplaneSystem MloaderImage " \
	"AltMloaderImage Groups BridgeAPILogFile BridgeAPIVerbose MPs BPs Type " SMALL_KEYS
#define OLDER_KEYS                                                                                \
	"BlrtsImage LinuxImage RamDiskImage CnloadImage IoloadImage AltBlrtsImage AltLinuxImage " \
	"AltRamDiskImage AltCnloadImage AltIoloadImage 16CNBlocks"

#define BLOCK_KEYS "Type MloaderImage AltMloaderImage Groups " SMALL_KEYS

/* Each has one value in a file. Those of DenyPassthrough add up. */
static const char *const file_settings[] = {
	"LayoutMode",
	"MidplaneNodeCnt BasePartitionNodeCnt",
	"NodeBoardNodeCnt NodeCardNodeCnt",
	"IONodesPerMP Numpsets",
	"DefaultConnType",
	"AllowSubBlockAllocations AllowSubBlockAllocation",
	"MaxBlockInError",
	"RebootQOSList",
	"SubMidplaneSystem",
	NULL,
};

/* Each has one value on a line. */
static const char *const block_settings[] = {
	"MPs BPs",    "Type",	     "MloaderImage", "32CNBlocks",
	"64CNBlocks", "128CNBlocks", "256CNBlocks",  NULL,
};

struct reader {
	struct berth_site *site;
	const struct berth_conf *conf;
	struct berth_conf_error *error;
	struct berth_conf_pair file;
	bool part_fitted;		     /* SubMidplaneSystem */
	const struct berth_conf_pair *image; /* of blocks that name none */
	char prefix[64];
};

static bool has_prefix(const struct reader *reader, const char *name)
{
	size_t length = strlen(reader->prefix);

	return name && strlen(name) == length + BERTH_BGQ_DIMS &&
	       !strncmp(name, reader->prefix, length);
}

/* Nodes with other names, such as login nodes, are outside the machine. */
static bool find_prefix(struct reader *reader)
{
	for (uint32_t node = 0; node < reader->site->node_count; node++) {
		const char *name = reader->site->names[node];
		size_t length = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz_-") : 0;
		struct berth_point point;

		if (length && length < sizeof(reader->prefix) &&
		    berth_read_midplane(name + length, &point) && !name[length + BERTH_BGQ_DIMS]) {
			memcpy(reader->prefix, name, length);
			return true;
		}
	}
	return berth_conf_fail(
		&reader->file, reader->error,
		"no node is named like a midplane: a lower-case prefix and four coordinates, as in NodeName=bgq[0-1][0-2][0-3][0-3]");
}

static bool measure(const struct reader *reader, struct berth_grid *grid)
{
	for (uint32_t node = 0; node < reader->site->node_count; node++) {
		const char *name = reader->site->names[node];
		struct berth_point point;

		if (!has_prefix(reader, name))
			continue;
		if (!berth_read_midplane(name + strlen(reader->prefix), &point))
			return berth_conf_fail(&reader->file, reader->error,
					       "node %s: a midplane's coordinates are 0-9 and A-Z",
					       name);
		for (uint32_t d = 0; d < grid->rank; d++)
			if (point.at[d] >= grid->dims[d].length)
				grid->dims[d] = (struct berth_dim){ .length = point.at[d] + 1,
								    .kind = BERTH_WIRED };
	}
	return true;
}

static bool read_machine(struct reader *reader)
{
	struct berth_site *site = reader->site;
	struct berth_grid grid = { .rank = BERTH_BGQ_DIMS };

	if (!find_prefix(reader) || !measure(reader, &grid))
		return false;
	for (size_t i = 0; i < reader->conf->npairs; i++)
		if (!berth_read_wiring(&reader->conf->pairs[i], &grid, reader->error))
			return false;
	reader->file.value = reader->prefix;

	struct berth_pod *pod = berth_site_add_pod(site, &grid, &reader->file, reader->error);

	if (!pod)
		return false;
	for (uint32_t node = 0; node < site->node_count; node++) {
		struct berth_point point;

		if (has_prefix(reader, site->names[node]) &&
		    berth_read_midplane(site->names[node] + strlen(reader->prefix), &point))
			pod->nodes[berth_torus_cell(pod->torus, &point)] = node;
	}
	pod->layout = BERTH_STATIC;
	return berth_read_layout(berth_conf_find(reader->conf, "LayoutMode"), &pod->layout,
				 reader->error);
}

static bool read_switch(const struct reader *reader, const char *keys, bool *yes)
{
	const struct berth_conf_pair *pair = berth_conf_find(reader->conf, keys);

	return !pair || berth_conf_yes_no(pair, yes, reader->error);
}

static bool expect_number(const struct reader *reader, const char *keys, uint32_t expected)
{
	const struct berth_conf_pair *pair = berth_conf_find(reader->conf, keys);
	uint32_t number = expected;

	if (pair && !berth_conf_number(pair, 1, UINT32_MAX, &number, reader->error))
		return false;
	return number == expected ||
	       berth_conf_fail(pair, reader->error, "%s=%u: on Blue Gene/Q that is %u", pair->key,
			       number, expected);
}

static bool read_io_nodes(const struct reader *reader)
{
	const struct berth_conf_pair *pair = berth_conf_find(reader->conf, "IONodesPerMP Numpsets");
	uint32_t count;

	if (!pair)
		return berth_conf_fail(
			&reader->file, reader->error,
			"IONodesPerMP is missing; with 16, blocks go down to 32 cnodes");
	if (!berth_conf_number(pair, 1, UINT32_MAX, &count, reader->error))
		return false;
	count = count < BERTH_BOARDS ? count : BERTH_BOARDS;
	reader->site->smallest_block = BERTH_CNODES / count;
	return !(count & (count - 1)) ||
	       berth_conf_fail(pair, reader->error, "%s=%u: expected 1, 2, 4, 8 or 16", pair->key,
			       count);
}

static bool read_settings(struct reader *reader)
{
	struct berth_site *site = reader->site;
	const struct berth_conf *conf = reader->conf;
	const struct berth_conf_pair *older = berth_conf_find(conf, OLDER_KEYS);
	const struct berth_conf_pair *ratio = berth_conf_find(conf, "MaxBlockInError");

	if (older)
		return berth_conf_fail(
			older, reader->error,
			"%s is for Blue Gene/L or /P; describe such a machine in berth.conf, with Kind=wired",
			older->key);
	site->midplane = berth_midplane_create();
	if (!site->midplane ||
	    !berth_copy_setting(&site->reboot_qos, berth_conf_find(conf, "RebootQOSList")))
		return berth_conf_fail(&reader->file, reader->error, BERTH_OUT_OF_MEMORY);
	return berth_conf_check_keys(conf, KEYS, reader->error) &&
	       berth_check_repeats(conf, file_settings, reader->error) && read_io_nodes(reader) &&
	       read_switch(reader, "SubMidplaneSystem", &reader->part_fitted) &&
	       read_switch(reader, "AllowSubBlockAllocations AllowSubBlockAllocation",
			   &site->sub_blocks) &&
	       (reader->part_fitted ||
		expect_number(reader, "MidplaneNodeCnt BasePartitionNodeCnt", BERTH_CNODES)) &&
	       expect_number(reader, "NodeBoardNodeCnt NodeCardNodeCnt", BERTH_BOARD_CNODES) &&
	       (!ratio || berth_conf_number(ratio, 0, 100, &site->max_error_ratio, reader->error));
}

/* Smallest first, from board 0. */
static bool split_midplane(const struct reader *reader, const struct berth_conf *line,
			   struct berth_block block)
{
	static const char *const keys[] = { "32CNBlocks", "64CNBlocks", "128CNBlocks",
					    "256CNBlocks" };
	struct berth_conf_error *error = reader->error;

	if (berth_block_size(reader->site->pods->torus, &block) > 1)
		return berth_conf_fail(line->pairs, error,
				       "small blocks divide one midplane a line");
	for (uint32_t power = 0; power < sizeof(keys) / sizeof(*keys); power++) {
		const struct berth_conf_pair *pair = berth_conf_find(line, keys[power]);
		uint32_t count = 0;

		block.boards = 1U << power;
		if (pair && !berth_conf_number(pair, 0, BERTH_BOARDS, &count, error))
			return false;
		if (count && block.boards * BERTH_BOARD_CNODES < reader->site->smallest_block)
			return berth_conf_fail(pair, error,
					       "%s: IONodesPerMP allows no block below %u cnodes",
					       pair->key, reader->site->smallest_block);
		for (; count--; block.first_board += block.boards) {
			if (block.first_board % block.boards ||
			    block.first_board + block.boards > BERTH_BOARDS)
				return berth_conf_fail(
					pair, error, "the small blocks must add up to 512 cnodes");
			if (!berth_site_add_block(reader->site, &block, pair, error))
				return false;
		}
	}
	return block.first_board == BERTH_BOARDS || reader->part_fitted ||
	       berth_conf_fail(line->pairs, error, "the small blocks add up to %u cnodes, not 512",
			       block.first_board * BERTH_BOARD_CNODES);
}

static bool read_block(const struct reader *reader, const struct berth_conf *line)
{
	const struct berth_conf_pair *range = berth_conf_find(line, "MPs BPs");
	const struct berth_conf_pair *type = berth_conf_find(line, "Type");
	bool counted = berth_conf_find(line, SMALL_KEYS);
	struct berth_block_spec spec = { 0 };
	struct berth_block block;

	if (!range)
		return (!type && !counted) ||
		       berth_conf_fail(line->pairs, reader->error, "the line lacks MPs=");
	if (type && strcasecmp(type->value, "SMALL") != 0 &&
	    !berth_read_conn(type, BERTH_BGQ_DIMS, &spec, reader->error))
		return false;

	const char *cause = berth_parse_midplanes(reader->site, range->value, &spec, &block);

	if (cause)
		return berth_conf_fail(range, reader->error, "%s=%s: %s", range->key, range->value,
				       cause);
	return counted ? split_midplane(reader, line, block)
		       : berth_site_add_block(reader->site, &block, range, reader->error);
}

/* Gives an image, which may be NULL, to the blocks that have been added since the last call. */
static bool name_images(const struct reader *reader, const struct berth_conf_pair *image)
{
	struct berth_site *site = reader->site;

	while (site->block_image_count < site->pods->block_count) {
		char **images = berth_array_grow(site->block_images, site->block_image_count,
						 site->block_image_count + 1, sizeof(*images));

		if (images) {
			site->block_images = images;
			images[site->block_image_count++] = NULL;
		}
		if (!images || !berth_copy_setting(&images[site->block_image_count - 1], image))
			return berth_conf_fail(&reader->file, reader->error, BERTH_OUT_OF_MEMORY);
	}
	return true;
}

static bool read_default_image(struct reader *reader, const struct berth_conf_pair *image)
{
	const struct berth_conf_pair *earlier = reader->image;

	reader->image = image;
	if (earlier)
		return berth_check_repeats(
			&(struct berth_conf){
				.pairs = (struct berth_conf_pair[]){ *earlier, *image },
				.npairs = 2 },
			block_settings, reader->error);
	return berth_copy_setting(&reader->site->image, image) ||
	       berth_conf_fail(image, reader->error, BERTH_OUT_OF_MEMORY);
}

static bool read_line(struct reader *reader, const struct berth_conf_line *pairs)
{
	struct berth_conf line = { reader->conf->path, pairs, 1, pairs->pairs, pairs->npairs };
	const struct berth_conf_pair *image = berth_conf_find(&line, "MloaderImage");

	if (!berth_check_repeats(&line, block_settings, reader->error) ||
	    !berth_check_block_line(pairs, "MPs BPs", BLOCK_KEYS, reader->error))
		return false;
	if (image && !berth_conf_find(&line, "MPs BPs") && !read_default_image(reader, image))
		return false;
	return reader->site->pods->layout == BERTH_DYNAMIC ||
	       (read_block(reader, &line) && name_images(reader, image));
}

bool berth_read_bluegene(struct berth_site *site, const struct berth_conf *conf,
			 struct berth_conf_error *error)
{
	struct reader reader = {
		.site = site, .conf = conf, .error = error, .file.path = conf->path
	};

	if (!read_settings(&reader) || !read_machine(&reader))
		return false;
	for (size_t i = 0; i < conf->nlines; i++)
		if (!read_line(&reader, &conf->lines[i]))
			return false;
	if (reader.part_fitted)
		return site->pods->block_count ||
		       berth_conf_fail(
			       &reader.file, error,
			       "SubMidplaneSystem needs MPs lines, and LayoutMode=STATIC or OVERLAP");
	return berth_site_imply_whole(site, 0) ||
	       berth_conf_fail(&reader.file, error, BERTH_OUT_OF_MEMORY);
}
