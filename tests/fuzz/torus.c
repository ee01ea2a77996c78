/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Operators' commands, blocks' names in jobs' comments, saved state, and users' specs. */
#include <berth/torus_explain.h>
#include <berth/torus_command.h>

#include <inttypes.h>

#include "fuzz.h"

#define MIDPLANES 24

enum reading {
	COMMANDS,
	STATE,
	SPEC,
	READINGS
};

static const char *const files[] = {
	"Torus=pod Dims=4x4x3 Kind=ring,mesh,switched Nodes=n[0-46] Holes=3x3x2\n"
	"Torus=line Dims=2x6 Kind=wired Nodes=w[0-11] LayoutMode=OVERLAP\n"
	"Block=line:0x0-2:TM Block=line:0-1x1+4\nBootProgram=/boot",
	"LayoutMode=DYNAMIC IONodesPerMP=16 AllowSubBlockAllocations=Yes",
	"LayoutMode=STATIC IONodesPerMP=4\n"
	"MPs=0000 Type=SMALL 128CNBlocks=2 256CNBlocks=1\n"
	"MPs=[0010x0013]",
};

#define SITES (sizeof(files) / sizeof(*files))

static const struct berth_site *site_from(unsigned index)
{
	static struct berth_site *sites[SITES];
	char text[MIDPLANES][sizeof("bgq0000")];
	const char *names[MIDPLANES];
	struct berth_conf_error error;

	if (sites[index])
		return sites[index];
	for (int i = 0; i < MIDPLANES; i++) {
		snprintf(text[i], sizeof(text[i]), "bgq%d0%d%d", i / 12, i / 4 % 3, i % 4);
		names[i] = text[i];
	}

	struct berth_conf *conf = berth_conf_parse(files[index], "file", &error);
	struct berth_site_source berth = { .berth = conf };
	struct berth_site_source bluegene = { NULL, conf, names, MIDPLANES };

	sites[index] = berth_site_create(index ? &bluegene : &berth, &error);
	assert(sites[index]);
	berth_conf_destroy(conf);
	return sites[index];
}

static void check_name(const struct berth_site *site, const struct berth_placement *place)
{
	struct berth_placement again;
	char *name = berth_placement_name(site, place);
	const char *cause = berth_placement_parse(site, name, &again);

	assert(!cause && memcmp(&place->box, &again.box, sizeof(again.box)) == 0);
	assert(berth_blocks_equal(berth_site_torus(site, &again.block), &place->block,
				  &again.block));
	free(name);
}

static void apply(const struct berth_site *site, struct berth_block_table *table, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		struct berth_placement place;
		struct berth_block_command command;

		/* As after a restart, when jobs' comments say where they are. */
		if (!berth_placement_parse(site, line, &place)) {
			check_name(site, &place);
			berth_block_table_add(table, line, &place);
		} else if (!berth_block_command_parse(site, line, &command)) {
			check_name(site, &command.place);
			berth_block_table_apply(table, &command);
		}
	}
}

/* No mutation would get the checksum right, so the text is tried with that added too. */
static void restore(struct berth_block_table *table, const char *text)
{
	uint64_t sum = UINT64_C(0xcbf29ce484222325);
	uint32_t dropped;
	char *sealed;

	berth_block_table_restore(table, text, &dropped);
	for (const char *next = text; *next; next++)
		sum = (sum ^ (unsigned char)*next) * UINT64_C(0x100000001b3);
	if (asprintf(&sealed, "%send %016" PRIx64 "\n", text, sum) < 0)
		abort();

	const char *cause = berth_block_table_restore(table, sealed, &dropped);

	assert(!cause == (strstr(text, "berth torus state 1\n") == text));
	free(sealed);
}

/* What is saved opens with no line dropped, and is then saved alike. */
static void check_saving(const struct berth_site *site, const struct berth_block_table *table)
{
	struct berth_block_table *twin = berth_block_table_create(site);
	char *saved = berth_block_table_save(table);
	uint32_t dropped;
	const char *cause = berth_block_table_restore(twin, saved, &dropped);
	char *again = berth_block_table_save(twin);

	assert(!cause && !dropped && strcmp(saved, again) == 0);
	free(saved);
	free(again);
	berth_block_table_destroy(twin);
}

static void grant(const struct berth_site *site, struct berth_block_table *table, const char *text)
{
	char refusal[BERTH_REFUSAL_TEXT];
	struct berth_block_spec spec;

	if (berth_block_spec_parse(&spec, text))
		return;
	for (uint32_t d = 0; d < spec.geometry.rank; d++)
		assert(spec.geometry.at[d]);

	uint32_t nodes = spec.geometry.rank ? berth_point_volume(&spec.geometry) : 2;
	struct berth_block_query query = {
		.spec = &spec,
		.least = nodes,
		.wanted = nodes,
		.most = nodes,
		.cnodes = nodes == 1 ? spec.cnodes : 0,
		.usable = site->nodes,
	};
	struct berth_hindrance found = berth_block_table_explain(table, &query, site->nodes);
	const struct berth_block *block = &found.place.block;

	if (found.holdup) {
		berth_site_refusal(refusal, site, &spec, nodes);
		assert(*refusal && is_printable(refusal));
		return;
	}
	assert(berth_block_size(berth_site_torus(site, block), block) == nodes);
	assert(query.cnodes || berth_block_suits(berth_site_torus(site, block), block, &spec));
	check_name(site, &found.place);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum reading reading = take_choice(&data, &size, READINGS);
	const struct berth_site *site = site_from(take_choice(&data, &size, SITES));
	struct berth_block_table *table = berth_block_table_create(site);
	char *text = text_from(data, size);

	if (reading == SPEC) {
		grant(site, table, text);
	} else {
		reading == COMMANDS ? apply(site, table, text) : restore(table, text);
		check_saving(site, table);
	}
	berth_block_table_destroy(table);
	free(text);
	return 0;
}
