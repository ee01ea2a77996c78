/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Layout modes, small blocks, faults, commands, the saved state, and the files that describe a
 * site.
 */
#include "torus_support.h"

#include "torus/alloc/comment.h"
#include "torus/alloc/inside.h"
#include "torus/alloc/srun_options.h"

#define ROW "1x1x1x4"
#define STARTS(nodes, options, expected) ck_assert_str_eq(start(&rig, nodes, options), expected)
#define WOULD_GET(nodes, options, expected) ck_assert_str_eq(ask(&rig, nodes, options), expected)
#define COUNT(array) ((int)(sizeof(array) / sizeof(*(array))))

static struct rig rig;

static void teardown(void)
{
	free_rig(&rig);
}

static const char *entry_sizes(void)
{
	const struct berth_block_entry *entry;
	char *end = rig.text;

	*end = '\0';
	for (uint32_t i = 0; (entry = berth_block_table_entry(rig.table, i)); i++)
		end += sprintf(end, i ? " %u" : "%u",
			       __builtin_popcount(berth_block_boards(&entry->block)) *
				       BERTH_BOARD_CNODES *
				       berth_block_size(rig.site->pods->torus, &entry->block));
	return rig.text;
}

static bool ends(const char *text, const char *job)
{
	struct berth_block_command parsed;
	struct berth_placement placement = place_called(&rig, job);

	ck_assert_pstr_eq(berth_block_command_parse(rig.site, text, &parsed), NULL);
	return berth_block_command_ends_job(rig.site, &parsed, &placement);
}

START_TEST(small_blocks_split_and_merge)
{
	make_rig(&rig, ROW, DYNAMIC);
	STARTS(1, "cnodes=1", "0000[00000x11111]");
	ck_assert_str_eq(entry_sizes(), "32 32 64 128 256");
	STARTS(1, "cnodes=100", "0000[20000x31331]");
	end_job(&rig, 0);
	STARTS(1, "cnodes=128", "0000[00000x11331]");
	ck_assert_str_eq(entry_sizes(), "128 128 256");
	STARTS(1, "cnodes=64", "0000[02000x13311]");
	STARTS(1, "cnodes=256", "0001[00000x31331]");
	STARTS(1, "", "0002");
}

START_TEST(dynamic_reuses_then_spares_idle_blocks)
{
	make_rig(&rig, ROW, DYNAMIC);
	occupy(&rig, "bgq0001");
	end_job(&rig, 0);
	WOULD_GET(1, "", "0001");
	STARTS(2, "conn=mesh", "0000,0002");
	end_job(&rig, 1);
	STARTS(2, "conn=torus", "0000x0001");
	ck_assert_str_eq(entry_sizes(), "1024");
}

START_TEST(static_has_only_its_blocks_and_the_whole)
{
	make_rig(&rig, ROW, "IONodesPerMP=4\nMPs=[0000x0001] Type=MESH\nMPs=0003");
	WOULD_GET(2, "conn=torus", "refused");
	WOULD_GET(3, "", "refused");
	WOULD_GET(4, "", "0000x0003");
	STARTS(1, "", "0003");
	STARTS(1, "", "waits");
	WOULD_GET(4, "", "waits");
	STARTS(2, "", "0000x0001");
}

START_TEST(overlap_prefers_booted_then_undisturbing_blocks)
{
	make_rig(
		&rig, ROW,
		"LayoutMode=OVERLAP IONodesPerMP=4\nMPs=[0000x0001]\nMPs=0000\nMPs=0002\nMPs=0003");
	STARTS(2, "", "0000x0001");
	end_job(&rig, 0);
	WOULD_GET(1, "", "0002");
	occupy(&rig, "bgq0003");
	end_job(&rig, 1);
	WOULD_GET(1, "", "0003");
}

START_TEST(a_required_start)
{
	make_rig(&rig, ROW, DYNAMIC);
	WOULD_GET(2, "start=0x0x0x3", "0000,0003");
	WOULD_GET(4, "start=0x0x0x1", "refused");
}

START_TEST(an_error_bars_a_block_until_it_resumes)
{
	make_rig(&rig, ROW, DYNAMIC);
	command(&rig, "error bgq[0000x0001]");
	WOULD_GET(1, "", "0002");
	WOULD_GET(2, "conn=mesh", "waits");
	command(&rig, "resume bgq[0000x0001]");
	WOULD_GET(2, "", "0000x0001");
	command(&rig, "remove bgq[0000x0001]");
	ck_assert_str_eq(entry_sizes(), "");
}

START_TEST(a_bad_nodeboard_stops_passing_through)
{
	make_rig(&rig, ROW, DYNAMIC);
	command(&rig, "error bgq0003[0-3]");
	WOULD_GET(2, "", "waits");
	WOULD_GET(2, "conn=mesh", "0000x0001");
	WOULD_GET(1, "cnodes=128", "0003[20000x31331]");
	ck_assert(ends("error bgq0003[0-3]", "bgq:0x0x0x0-1:T"));
	ck_assert(!ends("error bgq0003[0-3]", "bgq:0x0x0x0-1:M"));
	ck_assert(ends("break bgq0000 Z", "bgq:0x0x0x0-1:M"));
	ck_assert(!ends("break bgq0001 Z", "bgq:0x0x0x0-1:M"));
	ck_assert(ends("remove bgq0003[0]", "bgq0003[8-15]"));
	ck_assert(!ends("free bgq0003[0]", "bgq0003[8-15]"));
}

START_TEST(too_many_failed_cnodes_drain_a_block)
{
	make_rig(&rig, "1x1x1x1", SUB_BLOCKS "MaxBlockInError=10");
	STARTS(1, "cnodes=1", "0000[00000]");
	command(&rig, "fail bgq0000[10000x10331]");
	WOULD_GET(1, "cnodes=1", "0000[20000]");
	command(&rig, "fail bgq0000[20000x20331]");
	ck_assert_uint_eq(berth_block_table_error_ratio(rig.table, &rig.last.block), 12);
	WOULD_GET(1, "cnodes=1", "waits");
	end_job(&rig, 0);
	ck_assert_uint_eq(berth_block_table_error_ratio(rig.table, &rig.last.block), 0);
	ck_assert_int_eq(berth_block_table_entry(rig.table, 0)->state, BERTH_BLOCK_FREE);
}

START_TEST(a_step_of_any_size_fits_a_board)
{
	struct berth_cnode_step step;
	struct berth_step_query query = { .job = &rig.last };

	make_rig(&rig, ROW, DYNAMIC);
	occupy(&rig, "bgq0002[7]");
	for (query.cnodes = 1; query.cnodes <= 32; query.cnodes++) {
		ck_assert(berth_block_table_place_step(rig.table, &query, &step));
		ck_assert(step.whole == (query.cnodes > 16));
		ck_assert(step.whole || (berth_cnode_box_size(&step.box) >= query.cnodes &&
					 step.cell == 2 && !step.corner.at[0]));
	}
	ck_assert(!berth_block_table_place_step(rig.table, &query, &step));
}

START_TEST(a_box_inside_a_block_counts_from_its_start_and_skips_its_gaps)
{
	/* The block's row is n6, n7, n0, n2; its ends are joined only in the second. */
	static const char *const blocks[] = { "w:6-0+2:M", "w:6-0+2:T" };
	static const uint32_t row[] = { 6, 7, 0, 2 };
	struct berth_block_spec any = { 0 };
	struct berth_inside inside;
	struct berth_block box;

	make_rig(&rig, NULL, "Torus=w Dims=8 Kind=wired Nodes=n[0-7]");

	struct berth_placement job = place_called(&rig, blocks[_i]);

	ck_assert(berth_inside_init(&inside, rig.site, &job.block));
	for (uint64_t free = 0; free < 256; free++)
		for (uint32_t size = 1; size <= 4; size++) {
			uint32_t starts = _i ? 4 : 5 - size;
			bool fits = false;

			for (uint32_t start = 0; start < starts; start++) {
				uint32_t run = 0;

				while (run < size && free >> row[(start + run) % 4] & 1)
					run++;
				fits |= run == size;
			}
			ck_assert(berth_inside_find(&inside, &any, size, &free, &box) == fits);
			for (uint32_t i = 0; fits && i < size; i++) {
				uint32_t node = berth_inside_node(&inside, &box, i);

				ck_assert(node == row[(box.spans[0].start + i) % 4] &&
					  free >> node & 1);
			}
		}
	berth_inside_free(&inside);
}
END_TEST

START_TEST(failed_cnodes_pass_through_a_comment)
{
	make_rig(&rig, ROW, DYNAMIC);
	occupy(&rig, "bgq[0000x0001]");
	occupy(&rig, "bgq0002");
	command(&rig, "fail bgq0000[00000x00011]");
	command(&rig, "fail bgq0001[33331]");
	command(&rig, "fail bgq0002[00000]");

	struct berth_placement job = place_called(&rig, "bgq[0000x0001]");
	struct berth_block_table *other = berth_block_table_create(rig.site);
	char *written = berth_failures_format(rig.table, &job);

	berth_failures_parse(
		other,
		berth_comment_value(
			"NotFailed=bgq0000:9 Failed=bgq0000:0-3;nowhere:1;bgq0001:512;:;bgq0001:511 more",
			BERTH_COMMENT_FAILED));

	char *read = berth_failures_format(other, &job);

	ck_assert_str_eq(written, "bgq0000:0-3;bgq0001:511");
	ck_assert_str_eq(read, written);
	free(written);
	free(read);
	berth_block_table_destroy(other);
}
END_TEST

static const struct {
	const char *line, *which_nodes, *tasks;
} srun_lines[] = {
	{ "srun -N4 wc -w -n9", NULL, NULL },
	{ "srun -lwn1 -n 2 true", "n1", "2" },
	{ "srun -Jnew -o -w --label /bin/wc -x", NULL, NULL },
	{ "srun -o my file -w n1 wc -n9", "n1", NULL },
	{ "srun -J wc grep -x", "", NULL },
	{ "srun --nodel n1 --ntasks=3 --ntasks-per-core=1 true", "n1", "3" },
	{ "srun --time 5 -I --exclusive --exclude=n2 true", "n2", NULL },
	{ "srun --overlap -- -w", NULL, NULL },
	{ "srun - --= -w", "", NULL },
	{ "", NULL, NULL },
};

START_TEST(options_of_srun_are_told_from_those_of_its_command)
{
	char *line = strdup(srun_lines[_i].line);
	struct berth_srun_options options;

	rig = (struct rig){ 0 };
	ck_assert(berth_srun_options_in(line, "wc", &options));
	ck_assert_pstr_eq(options.values[BERTH_SRUN_WHICH_NODES], srun_lines[_i].which_nodes);
	ck_assert_pstr_eq(options.values[BERTH_SRUN_TASKS], srun_lines[_i].tasks);
	free(line);
}
END_TEST

START_TEST(the_state_is_saved_and_damage_is_noticed)
{
	uint32_t dropped;

	make_rig(&rig, "1x1x2x4", DYNAMIC);
	STARTS(1, "cnodes=64", "0000[00000x11311]");
	command(&rig, "break bgq0011 Z");
	command(&rig, "error bgq0002");
	command(&rig, "fail bgq0003[01230x01231]");

	char *saved = berth_block_table_save(rig.table);

	free_rig(&rig);
	make_rig(&rig, "1x1x2x4", DYNAMIC);
	for (size_t i = 0; saved[i]; i++) {
		char kept = saved[i];

		saved[i] = '\0';
		ck_assert_ptr_nonnull(berth_block_table_restore(rig.table, saved, &dropped));
		saved[i] = (char)(kept ^ 1);
		ck_assert_ptr_nonnull(berth_block_table_restore(rig.table, saved, &dropped));
		saved[i] = kept;
	}
	ck_assert_str_eq(entry_sizes(), "");
	ck_assert_ptr_null(berth_block_table_restore(rig.table, saved, &dropped));
	ck_assert_uint_eq(dropped, 0);
	ck_assert_str_eq(entry_sizes(), "64 64 128 256 512");

	char *again = berth_block_table_save(rig.table);

	ck_assert_str_eq(again, saved);
	free(again);
	free_rig(&rig);
	make_rig(&rig, ROW, DYNAMIC);
	ck_assert_ptr_null(berth_block_table_restore(rig.table, saved, &dropped));
	ck_assert_uint_eq(dropped, 1);
	free(saved);
}

START_TEST(rings_wrap_round_holes_and_pods_take_turns)
{
	make_rig(&rig, NULL,
		 "Torus=a Dims=2x4 Kind=mesh,ring Nodes=a[1-6] Holes=0-1x1\n"
		 "torus=b dims=4 kind=MESH nodes=r[1-2]n[01-02]");
	ck_assert_str_eq(rig.site->names[9], "r2n02");
	STARTS(6, "", "a:0-1x2-0:MM");
	STARTS(3, "", "b:0-2:M");
	STARTS(2, "", "waits");
	STARTS(8, "", "refused");
	rig.last = place_called(&rig, "a[1,3]");
	ck_assert_str_eq(name_of(&rig, &rig.last), "a:0x3-0:TM");
}

START_TEST(switched_cubes_join_wherever_they_are)
{
	make_rig(&rig, NULL,
		 "Torus=v5p Dims=140x2x2x4 Kind=switched,mesh,mesh,mesh Nodes=h[0-2239] "
		 "Shapes=1x1x1x1,1x1x1x2,1x1x2x4,*x2x2x4");
	STARTS(8, "", "v5p:0x0x0-1x0-3:TTMM");
	occupy(&rig, "v5p:2x0x0x0");
	STARTS(32, "", "v5p:1+3x0-1x0-1x0-3:TMMM");
	STARTS(1536, "", "v5p:4-99x0-1x0-1x0-3:TMMM");
	STARTS(1024, "", "waits");
	STARTS(4, "", "refused");
}

START_TEST(long_lines_are_searched_in_bounded_time)
{
	make_rig(&rig, NULL, "Torus=w Dims=64 Kind=wired Nodes=n[0-63]");
	command(&rig, "break n20 1");
	command(&rig, "break n63 1");
	WOULD_GET(30, "conn=mesh", "w:21-50:M");
	WOULD_GET(50, "conn=mesh", "waits");
}

START_TEST(specs)
{
	static const char *const wrong[] = {
		"geometry=",
		"geometry=2x",
		"geometry=2x0",
		"geometry=2y2",
		"geometry=-1",
		"geometry=1x1x1x1x1x1x1",
		"conn=",
		"conn=ring",
		"cnodes=0",
		"geometry=99999999999",
		"conn=TTTTTTT",
		"norotated",
		"geometry=99999x99999x0",
	};
	struct berth_block_spec spec;

	rig = (struct rig){ 0 };
	for (int i = 0; i < COUNT(wrong); i++)
		ck_assert_msg(berth_block_spec_parse(&spec, wrong[i]), "%s", wrong[i]);
	ck_assert_ptr_null(berth_block_spec_parse(
		&spec, "def_txqs=2,Geometry=1,2,3,conn=me,T,nav,norotate,no_vni"));
	ck_assert_uint_eq(berth_point_volume(&spec.geometry), 6);
	ck_assert(spec.no_rotate && spec.conn_count == 3 && spec.conn[0] == BERTH_CONN_MESH &&
		  spec.conn[1] == BERTH_CONN_TORUS);
	ck_assert_ptr_null(berth_block_spec_parse(&spec, "conn=TTMT"));
	ck_assert(spec.conn_count == 4 && spec.conn[2] == BERTH_CONN_MESH);
}

static const struct {
	const char *dims, *text, *message;
} mistakes[] = {
	{ NULL, "", "test.conf: no torus is described" },
	{ NULL, "\nTorus=a Dims=2x2 Nodes=n[0-3]", "test.conf:2: Torus=a lacks Kind" },
	{ NULL, "Torus=a Dims=2x0 Kind=ring Nodes=n", "at least 1 long" },
	{ NULL, "Torus=a Dims=999x999 Kind=ring Nodes=n", "at most 262144" },
	{ NULL, "Torus=a Dims=2x2 Kind=torus Nodes=n", "expected mesh, ring" },
	{ NULL, "Torus=a Dims=2x2x2 Kind=ring,mesh Nodes=n", "one for each of 3" },
	{ NULL, "Torus=a Dims=2x2 Kind=ring Nodes=n[0-2]", "1 short of filling" },
	{ NULL, "Torus=a Dims=2x2 Kind=ring Nodes=n[0-999999999]", "n4: there are more nodes" },
	{ NULL, "Torus=a Dims=2x2 Kind=ring Nodes=n[0-3", "expected a list of nodes" },
	{ NULL, "Torus=a Dims=2x2 Kind=ring Nodes=n[0-3] Shapes=3x1", "\"3x1\" is not" },
	{ NULL, "Torus=a Dims=2 Kind=ring Nodes=n[0-1]\nBlock=a:0", "test.conf:2: Block=a:0" },
	{ NULL, "Torus=a Dims=2 Kind=ring Nodes=n[0-1]\nHoles=0", "begins with Torus=" },
	{ NULL,
	  "Torus=a Dims=2 Kind=ring Nodes=n[00-01] LayoutMode=STATIC\nBlock=n[0,0,0,0][0,0,0,0]",
	  "many times over" },
	{ NULL,
	  "Torus=a Dims=4x2 Kind=ring Nodes=n[0-7] LayoutMode=STATIC\n"
	  "Block=a:0-3x0-1 Block=a:0x0-1 Block=a:1-2x0 Block=a:2-3x0-1",
	  "test.conf:2: the block shares a node or a wire with a:1-2x0" },
	{ NULL, "BootProgram=boot", "full path" },
	{ ROW, "LayoutMode=DYNAMIC", "IONodesPerMP is missing" },
	{ ROW, "IONodesPerMP=4 LayoutMode=fluid", "test.conf:1: LayoutMode" },
	{ ROW, "IONodesPerMP=4\nMPs=[0000x0001]\nMPs=[0002x0003]",
	  "test.conf:3: the block shares" },
	{ ROW, "IONodesPerMP=4\nMPs=[0000x0004]", "outside the machine" },
	{ ROW, "IONodesPerMP=4\nMPs=000a", "0-9 or A-Z" },
	{ ROW, "IONodesPerMP=4\nMPs=0000 32CNBlocks=16", "no block below 128" },
	{ ROW, "IONodesPerMP=4\nMPs=0000 128CNBlocks=3", "384 cnodes, not 512" },
	{ ROW, "IONodesPerMP=4 DenyPassthrough=ALL\nMPs=[0000x0001]", "needs a pass-through" },
	{ ROW, DYNAMIC "SubMidplaneSystem=yes", "SubMidplaneSystem needs" },
	{ ROW, "Numpsets=4 CnloadImage=/x", "Blue Gene/L or /P" },
};

START_TEST(mistakes_are_named)
{
	ck_assert(!try_rig(&rig, mistakes[_i].dims, mistakes[_i].text));
	ck_assert_msg(strstr(rig.error.text, mistakes[_i].message), "%s", rig.error.text);
}

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_checked_fixture(tcase, NULL, teardown);
	tcase_add_test(tcase, small_blocks_split_and_merge);
	tcase_add_test(tcase, dynamic_reuses_then_spares_idle_blocks);
	tcase_add_test(tcase, static_has_only_its_blocks_and_the_whole);
	tcase_add_test(tcase, overlap_prefers_booted_then_undisturbing_blocks);
	tcase_add_test(tcase, a_required_start);
	tcase_add_test(tcase, an_error_bars_a_block_until_it_resumes);
	tcase_add_test(tcase, a_bad_nodeboard_stops_passing_through);
	tcase_add_test(tcase, too_many_failed_cnodes_drain_a_block);
	tcase_add_test(tcase, a_step_of_any_size_fits_a_board);
	tcase_add_loop_test(tcase, a_box_inside_a_block_counts_from_its_start_and_skips_its_gaps, 0,
			    2);
	tcase_add_test(tcase, failed_cnodes_pass_through_a_comment);
	tcase_add_loop_test(tcase, options_of_srun_are_told_from_those_of_its_command, 0,
			    COUNT(srun_lines));
	tcase_add_test(tcase, the_state_is_saved_and_damage_is_noticed);
	tcase_add_test(tcase, rings_wrap_round_holes_and_pods_take_turns);
	tcase_add_test(tcase, switched_cubes_join_wherever_they_are);
	tcase_add_test(tcase, long_lines_are_searched_in_bounded_time);
	tcase_add_test(tcase, specs);
	tcase_add_loop_test(tcase, mistakes_are_named, 0, COUNT(mistakes));
}
