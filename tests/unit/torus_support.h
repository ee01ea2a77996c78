/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sites for the torus tests, and jobs asked for in a few words. */
#ifndef BERTH_TESTS_TORUS_SUPPORT_H
#define BERTH_TESTS_TORUS_SUPPORT_H

#include "support.h"

#include <berth/torus_command.h>

#include <string.h>

#define MOST_TEST_NODES 4096
#define DYNAMIC "LayoutMode=DYNAMIC IONodesPerMP=16 "
#define SUB_BLOCKS DYNAMIC "AllowSubBlockAllocations=Yes "

struct rig {
	struct berth_site *site;
	struct berth_block_table *table;
	struct berth_conf_error error;
	struct berth_placement last;
	char jobs[1024]; /* their addresses are the keys */
	uint32_t job_count;
	char text[1024];
};

/* With `dims`, the text is a bluegene.conf for midplanes called bgq0000 and so on. */
static inline bool try_rig(struct rig *rig, const char *dims, const char *text)
{
	static char names[MOST_TEST_NODES][16];
	const char *list[MOST_TEST_NODES];
	struct berth_site_source source = { 0 };
	struct berth_point size;

	*rig = (struct rig){ 0 };

	struct berth_conf *conf = berth_conf_parse(text, "test.conf", &rig->error);

	ck_assert_msg(conf, "%s", rig->error.text);
	if (dims) {
		ck_assert_ptr_null(berth_point_parse(&size, &dims));
		source = (struct berth_site_source){ NULL, conf, list, berth_point_volume(&size) };
		for (uint32_t node = 0; node < source.node_count; node++) {
			list[node] = memcpy(names[node], "bgq....", 8);
			for (uint32_t d = 4, rest = node; d--; rest /= size.at[d])
				names[node][3 + d] =
					"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[rest % size.at[d]];
		}
	} else {
		source.berth = conf;
	}
	rig->site = berth_site_create(&source, &rig->error);
	rig->table = rig->site ? berth_block_table_create(rig->site) : NULL;
	berth_conf_destroy(conf);
	return rig->table;
}

static inline void make_rig(struct rig *rig, const char *dims, const char *text)
{
	bool made = try_rig(rig, dims, text);

	ck_assert_msg(made, "%s", rig->error.text);
}

static inline void free_rig(struct rig *rig)
{
	berth_block_table_destroy(rig->table);
	berth_site_destroy(rig->site);
}

static inline struct berth_placement place_called(const struct rig *rig, const char *name)
{
	struct berth_placement placement;

	ck_assert_pstr_eq(berth_placement_parse(rig->site, name, &placement), NULL);
	return placement;
}

static inline const char *name_of(struct rig *rig, const struct berth_placement *placement)
{
	char *name = berth_placement_name(rig->site, placement);

	snprintf(rig->text, sizeof(rig->text), "%s", name);
	free(name);
	return rig->text;
}

/* Midplanes as "0000x0003", then any cnodes as "[00000x11111]"; other blocks by name. */
static inline const char *describe(struct rig *rig, const struct berth_placement *placement)
{
	struct berth_cnode_box box = berth_placement_box(placement);
	char cnodes[BERTH_CNODE_BOX_TEXT];

	if (!rig->site->midplane)
		return name_of(rig, placement);

	FILE *out = fmemopen(rig->text, sizeof(rig->text), "w");

	berth_print_midplanes(out, rig->site, &placement->block);
	berth_cnode_box_format(cnodes, &box);
	if (berth_cnode_box_size(&box) < BERTH_CNODES)
		fprintf(out, "[%s]", cnodes);
	fclose(out);
	return rig->text;
}

/* Where a job of that many nodes would go, "waits" or "refused". */
static inline const char *ask(struct rig *rig, uint32_t nodes, const char *options)
{
	struct berth_block_spec spec;

	ck_assert_pstr_eq(berth_block_spec_parse(&spec, options), NULL);

	struct berth_block_query query = {
		.spec = &spec,
		.least = nodes,
		.wanted = nodes,
		.most = nodes,
		.cnodes = spec.cnodes,
		.usable = rig->site->nodes,
	};

	if (berth_block_table_place(rig->table, &query, &rig->last))
		return describe(rig, &rig->last);
	query.ever = true;
	return berth_block_table_place(rig->table, &query, &rig->last) ? "waits" : "refused";
}

static inline const char *start(struct rig *rig, uint32_t nodes, const char *options)
{
	const char *answer = ask(rig, nodes, options);

	if (answer == rig->text)
		ck_assert_ptr_nonnull(berth_block_table_add(
			rig->table, &rig->jobs[rig->job_count++], &rig->last));
	return answer;
}

static inline void occupy(struct rig *rig, const char *name)
{
	rig->last = place_called(rig, name);
	ck_assert_ptr_nonnull(
		berth_block_table_add(rig->table, &rig->jobs[rig->job_count++], &rig->last));
}

static inline void end_job(struct rig *rig, uint32_t job)
{
	berth_block_table_remove(rig->table, &rig->jobs[job]);
}

static inline void command(struct rig *rig, const char *text)
{
	struct berth_block_command parsed;

	ck_assert_pstr_eq(berth_block_command_parse(rig->site, text, &parsed), NULL);
	ck_assert_pstr_eq(berth_block_table_apply(rig->table, &parsed), NULL);
}

static inline size_t wires_of(const struct rig *rig, const struct berth_block *block)
{
	uint64_t wires[BERTH_MAX_DIMS * BERTH_WORDS(MOST_TEST_NODES)] = { 0 };

	berth_block_add_wires(berth_site_torus(rig->site, block), block, wires);
	return berth_bits_count(wires, 8 * sizeof(wires));
}

#endif
