/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Worked examples: the blocks that Slurm 17.11's select/bluegene chose, except where noted. */
#include "torus_support.h"

#define ROW "1x1x1x4"
#define MIRA "2x3x4x4"
#define STARTS(nodes, options, expected) ck_assert_str_eq(start(&rig, nodes, options), expected)
#define WOULD_GET(nodes, options, expected) ck_assert_str_eq(ask(&rig, nodes, options), expected)
#define HAS_WIRES(count) ck_assert_uint_eq(wires_of(&rig, &rig.last.block), count)
#define HAS_START(expected) ck_assert_str_eq(facts()->start, expected)

static struct rig rig;

static void teardown(void)
{
	free_rig(&rig);
}

static const struct berth_block_facts *facts(void)
{
	static struct berth_block_facts last;

	last = berth_block_facts(rig.site, &rig.last.block);
	return &last;
}

static uint32_t passed_through(void)
{
	uint32_t cells = 0;

	for (uint32_t cell = 0; cell < rig.site->node_count; cell++)
		cells |= berth_block_passes_through(rig.site->pods->torus, &rig.last.block, cell)
			 << cell;
	return cells;
}

static const char *geometries_of(uint32_t volume)
{
	struct berth_point sides;
	char *end = rig.text;

	for (uint32_t i = 0; berth_torus_geometry(rig.site->pods->torus, volume, i, &sides); i++)
		end += sprintf(end, " %u%u%u%u", sides.at[0], sides.at[1], sides.at[2],
			       sides.at[3]);
	return rig.text + 1;
}

static const char *box_text(struct berth_cnode_box box)
{
	berth_cnode_box_format(rig.text, &box);
	return rig.text;
}

START_TEST(example_01_a_partial_torus_takes_its_whole_line)
{
	make_rig(&rig, ROW, DYNAMIC);
	STARTS(2, "", "0000x0001");
	HAS_WIRES(4);
	ck_assert_uint_eq(passed_through(), 0xc);
	STARTS(2, "", "waits");
	STARTS(2, "conn=mesh", "waits");
	STARTS(1, "", "0002");
	STARTS(1, "", "0003");
}

START_TEST(example_02_meshes_share_a_line)
{
	make_rig(&rig, ROW, DYNAMIC);
	STARTS(2, "conn=mesh", "0000x0001");
	HAS_WIRES(1);
	STARTS(2, "", "waits");
	STARTS(2, "conn=mesh", "0002x0003");
}

START_TEST(example_03_a_mesh_passes_through)
{
	make_rig(&rig, ROW, DYNAMIC);
	occupy(&rig, "bgq0001");
	occupy(&rig, "bgq0003");
	STARTS(2, "conn=mesh", "0000,0002");
	HAS_START("0x0x0x0");
	HAS_WIRES(2);
	ck_assert_uint_eq(passed_through(), 0x2);
}

START_TEST(example_04_unless_that_is_denied)
{
	make_rig(&rig, ROW, DYNAMIC "DenyPassthrough=Z");
	occupy(&rig, "bgq0001");
	occupy(&rig, "bgq0003");
	STARTS(2, "conn=mesh", "waits");
}

START_TEST(example_05_a_mesh_wraps)
{
	make_rig(&rig, ROW, _i ? DYNAMIC "DenyPassthrough=Z" : DYNAMIC);
	occupy(&rig, "bgq0001");
	occupy(&rig, "bgq0002");
	STARTS(2, "conn=mesh", "0000,0003");
	HAS_START("0x0x0x3");
	HAS_WIRES(1);
}

START_TEST(example_06_no_partial_torus_without_passthrough)
{
	make_rig(&rig, ROW, DYNAMIC "DenyPassthrough=Z");
	STARTS(2, "", "refused");
	STARTS(4, "conn=mesh", "0000x0003");
	ck_assert_str_eq(facts()->conn, "TTTM");
	HAS_WIRES(3);
}

START_TEST(example_07_a_broken_cable)
{
	make_rig(&rig, ROW, DYNAMIC);
	command(&rig, "break bgq0000 Z");
	WOULD_GET(2, "conn=mesh", "0001x0002");
	WOULD_GET(2, "", "waits");
	WOULD_GET(4, "conn=mesh", "waits");
	WOULD_GET(1, "", "0000");
}

START_TEST(example_08_possible_sizes)
{
	char *end = rig.text;

	make_rig(&rig, MIRA, DYNAMIC);
	for (uint32_t size = 0;
	     (size = berth_site_next_size(rig.site, &(struct berth_block_spec){ 0 }, size + 1));)
		end += sprintf(end, " %u", size);
	ck_assert_str_eq(rig.text, " 1 2 3 4 6 8 9 12 16 18 24 27 32 36 48 54 64 72 96");
}

START_TEST(example_09_order_of_small_geometries)
{
	make_rig(&rig, MIRA, DYNAMIC);
	ck_assert_str_eq(geometries_of(2), "2111 1211 1112 1121");
	ck_assert_str_eq(geometries_of(4), "1114 1141 2211 2112 2121 1212 1221 1122");
}

START_TEST(example_10_order_of_large_geometries)
{
	make_rig(&rig, MIRA, DYNAMIC);
	ck_assert_str_eq(geometries_of(32), "2144 1244 2224 2242");
	ck_assert_str_eq(geometries_of(48), "1344 2324 2342 2234 2243");
}

START_TEST(example_11_growing_jobs)
{
	static const char *const blocks[] = { "0000",	   "0100x1100", "1000x1003",
					      "0200x1203", "0010x1113", "0020x1133" };
	static const size_t wires[] = { 0, 2, 4, 16, 56, 176 };

	make_rig(&rig, MIRA, DYNAMIC);
	for (uint32_t i = 0; i < 6; i++) {
		STARTS(1U << i, "", blocks[i]);
		HAS_WIRES(wires[i]);
	}
}

START_TEST(example_12_a_full_machine)
{
	make_rig(&rig, MIRA, DYNAMIC);
	STARTS(64, "", "0000x1133");
	HAS_WIRES(288);
	STARTS(32, "", "0200x1233");
	HAS_WIRES(96);
	STARTS(1, "", "waits");
}

/* 17.11 rotated only to match a block that existed. */
START_TEST(example_13_rotation)
{
	make_rig(&rig, MIRA, DYNAMIC);
	WOULD_GET(4, "geometry=4x1x1x1,norotate", "refused");
	WOULD_GET(4, "geometry=4x1x1x1", "0000x0003");
}

START_TEST(example_14_the_first_dimension_changes_fastest)
{
	make_rig(&rig, MIRA, DYNAMIC);
	STARTS(2, "geometry=1x1x2x1", "0000x0010");
	STARTS(2, "geometry=1x1x2x1", "1000x1010");
	STARTS(2, "geometry=1x1x2x1", "0100x0110");
}

/* 17.11 made the dimensions that Type left out MESH. */
START_TEST(example_15_a_static_layout)
{
	static const size_t wires[] = { 12, 4, 4, 0 };
	static const char *const small[] = { "0033[00000x11331]", "0033[20000x31331]",
					     "0033[02000x33331]" };

	make_rig(&rig, "4x3x4x4",
		 "IONodesPerMP=4\nAllowSubBlockAllocation=yes\nMPs=[0000x0013] Type=T,T,M,T\n"
		 "MPs=[0020x0023] Type=TORUS\nMPs=[0030x0031] Type=TORUS\nMPs=[0032] Type=TORUS\n"
		 "MPs=[0033] Type=SMALL 256cnblocks=1 128cnblocks=2");

	const struct berth_block *blocks = rig.site->pods->blocks;

	ck_assert_uint_eq(rig.site->pods->block_count, 8);
	for (int i = 0; i < 4; i++)
		ck_assert_uint_eq(wires_of(&rig, &blocks[i]), wires[i]);
	for (int i = 0; i < 3; i++)
		ck_assert_str_eq(
			describe(&rig, &(struct berth_placement){ .block = blocks[4 + i] }),
			small[i]);
	for (int i = 0; i < 7; i++)
		for (int other = 0; other < i; other++)
			ck_assert(!berth_blocks_conflict(rig.site->pods->torus, &blocks[i],
							 &blocks[other]));
}

START_TEST(example_16_nodeboards)
{
	make_rig(&rig, ROW, DYNAMIC);
	ck_assert_str_eq(box_text(berth_boards_box(0, 1)), "00000x11111");
	ck_assert_str_eq(box_text(berth_boards_box(1, 1)), "00200x11311");
	ck_assert_str_eq(box_text(berth_boards_box(2, 1)), "00020x11131");
	ck_assert_str_eq(box_text(berth_boards_box(4, 1)), "20000x31111");
	ck_assert_str_eq(box_text(berth_boards_box(8, 1)), "02000x13111");
	ck_assert_str_eq(box_text(berth_boards_box(15, 1)), "22220x33331");

	struct berth_cnode_box board = berth_boards_box(7, 1);
	struct berth_cnodes members = berth_cnode_box_members(&board);

	ck_assert(berth_bits_test(members.bits,
				  berth_torus_cell(rig.site->midplane,
						   &(struct berth_point){ 5, { 3, 1, 2, 3, 1 } })));
}

START_TEST(example_17_rounding_up)
{
	static const uint32_t asked[] = { 1, 33, 129, 257, 513, 1025 };
	static const uint32_t given[2][6] = { { 32, 64, 256, 512, 1024, 1536 },
					      { 128, 128, 256, 512, 1024, 1536 } };

	make_rig(&rig, ROW, _i ? "LayoutMode=DYNAMIC IONodesPerMP=4" : DYNAMIC);
	for (int i = 0; i < 6; i++)
		ck_assert_uint_eq(berth_site_round_cnodes(rig.site, asked[i]), given[_i][i]);
}

START_TEST(example_18_sub_block_shapes)
{
	static const uint32_t shapes[] = { 1, 5, 14, 26, 35, 35, 26, 14, 5, 1 };
	struct berth_point sides;

	make_rig(&rig, ROW, SUB_BLOCKS);
	for (uint32_t power = 0; power < 10; power++) {
		uint32_t count = 0;

		while (berth_torus_geometry(rig.site->midplane, 1U << power, count, &sides))
			count++;
		ck_assert_uint_eq(count, shapes[power]);
	}
}

START_TEST(example_19_sub_block_jobs)
{
	make_rig(&rig, "1x1x1x1", SUB_BLOCKS);
	STARTS(1, "cnodes=1", "0000[00000]");
	STARTS(1, "cnodes=3", "0000[10000x10030]");
	STARTS(1, "cnodes=32", "0000[20000x20331]");
	STARTS(1, "cnodes=5", "0000[30000x30031]");
	STARTS(1, "cnodes=100", "0000[01000x31331]");
	STARTS(1, "cnodes=257", "waits");
}

START_TEST(example_20_sixteen_fill_a_midplane)
{
	make_rig(&rig, "1x1x1x1", SUB_BLOCKS);
	for (int job = 0; job < 16; job++) {
		char expected[64];

		sprintf(expected, "0000[%d%d000x%d%d331]", job % 4, job / 4, job % 4, job / 4);
		STARTS(1, "cnodes=32", expected);
	}
	STARTS(1, "cnodes=32", "waits");
}

START_TEST(example_21_steps)
{
	static const uint32_t sizes[] = { 16, 8, 4, 2, 1, 1 };
	static const char *const boxes[] = { "00000x01111", "10000x10111", "11000x11011",
					     "11100x11101", "11110",	   "11111" };
	struct berth_cnode_step steps[7];
	struct berth_step_query query = { .job = &rig.last, .running = steps };

	make_rig(&rig, ROW, DYNAMIC);
	STARTS(1, "cnodes=32", "0000[00000x11111]");
	for (; query.running_count < 6; query.running_count++) {
		query.cnodes = sizes[query.running_count];
		ck_assert(berth_block_table_place_step(rig.table, &query,
						       &steps[query.running_count]));
		ck_assert_str_eq(box_text(steps[query.running_count].box),
				 boxes[query.running_count]);
	}
	ck_assert(!berth_block_table_place_step(rig.table, &query, &steps[6]));
}

START_TEST(example_22_a_failed_cnode)
{
	struct berth_cnodes sound;
	struct berth_cnode_box box;

	make_rig(&rig, "1x1x1x1", SUB_BLOCKS);
	command(&rig, "fail bgq0000[00000]");
	WOULD_GET(1, "cnodes=1", "0000[10000]");
	WOULD_GET(1, "cnodes=256", "0000[00001x33331]");
	ck_assert_uint_eq(berth_block_table_error_ratio(rig.table, &rig.last.block), 1);
	memset(&sound, 0xff, sizeof(sound));
	berth_bits_clear(sound.bits, 0);
	ck_assert(!berth_cnodes_find(rig.site->midplane, &sound, 512, &box));
}

START_TEST(example_23_sub_blocks_do_not_wrap)
{
	struct berth_cnodes free = { 0 };
	struct berth_cnode_box box;

	make_rig(&rig, ROW, SUB_BLOCKS);
	berth_bits_set(free.bits, 0);
	berth_bits_set(free.bits, 3 * rig.site->midplane->strides[0]);
	ck_assert(berth_cnodes_find(rig.site->midplane, &free, 1, &box));
	ck_assert(!berth_cnodes_find(rig.site->midplane, &free, 2, &box));
}

START_TEST(example_24_a_steps_corner)
{
	struct berth_cnode_step step;

	make_rig(&rig, ROW, DYNAMIC);
	occupy(&rig, "bgq:0x0x0x0+3:M");
	ck_assert(berth_block_table_place_step(
		rig.table, &(struct berth_step_query){ .job = &rig.last, .cnodes = 1 }, &step));
	ck_assert_uint_eq(step.cell, 0);
	berth_point_format(rig.text, &step.corner);
	ck_assert_str_eq(rig.text, "0x0x0x4x0");
}

START_TEST(example_25_overcommitted_tasks)
{
	struct berth_cnode_request demand = { .tasks = 32, .tasks_per_cnode = 64 };

	make_rig(&rig, ROW, SUB_BLOCKS);
	ck_assert_uint_eq(berth_site_round_cnodes(rig.site, berth_cnodes_requested(&demand)), 1);
	demand.tasks = 96;
	ck_assert_uint_eq(berth_site_round_cnodes(rig.site, berth_cnodes_requested(&demand)), 2);
}

void add_tests(TCase *tcase)
{
	tcase_add_checked_fixture(tcase, NULL, teardown);
	tcase_add_test(tcase, example_01_a_partial_torus_takes_its_whole_line);
	tcase_add_test(tcase, example_02_meshes_share_a_line);
	tcase_add_test(tcase, example_03_a_mesh_passes_through);
	tcase_add_test(tcase, example_04_unless_that_is_denied);
	tcase_add_loop_test(tcase, example_05_a_mesh_wraps, 0, 2);
	tcase_add_test(tcase, example_06_no_partial_torus_without_passthrough);
	tcase_add_test(tcase, example_07_a_broken_cable);
	tcase_add_test(tcase, example_08_possible_sizes);
	tcase_add_test(tcase, example_09_order_of_small_geometries);
	tcase_add_test(tcase, example_10_order_of_large_geometries);
	tcase_add_test(tcase, example_11_growing_jobs);
	tcase_add_test(tcase, example_12_a_full_machine);
	tcase_add_test(tcase, example_13_rotation);
	tcase_add_test(tcase, example_14_the_first_dimension_changes_fastest);
	tcase_add_test(tcase, example_15_a_static_layout);
	tcase_add_test(tcase, example_16_nodeboards);
	tcase_add_loop_test(tcase, example_17_rounding_up, 0, 2);
	tcase_add_test(tcase, example_18_sub_block_shapes);
	tcase_add_test(tcase, example_19_sub_block_jobs);
	tcase_add_test(tcase, example_20_sixteen_fill_a_midplane);
	tcase_add_test(tcase, example_21_steps);
	tcase_add_test(tcase, example_22_a_failed_cnode);
	tcase_add_test(tcase, example_23_sub_blocks_do_not_wrap);
	tcase_add_test(tcase, example_24_a_steps_corner);
	tcase_add_test(tcase, example_25_overcommitted_tasks);
}
