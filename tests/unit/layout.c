/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step layouts, against a twin that places one task at a time. */
#include <berth/layout.h>

#include <string.h>

#include "support.h"

#define NODES 8
#define TASKS 150
#define EXAMPLES UINT64_C(50) /* for each seed */

static const char *const names[NODES] = {
	"a", "b1", "b2", "gpu-7", "e", "f", "g", "login.example"
};

struct example {
	struct berth_step step;
	uint32_t cpus[NODES], widths[NODES], hosts[TASKS];
};

struct twin {
	uint32_t nodes, left;
	uint32_t room[NODES], held[NODES];
};

static void make_example(struct example *example, uint64_t seed)
{
	static const char *const kinds[] = { "block",
					     "block,Pack",
					     "block:cyclic,NoPack",
					     "cyclic",
					     "cyclic,Pack",
					     "plane=1",
					     "plane=2",
					     "plane=3",
					     "plane=7",
					     "arbitrary",
					     "" };
	uint32_t nodes = 1 + random_below(&seed, NODES);
	struct berth_step *step = &example->step;

	*step = (struct berth_step){
		.node_count = nodes,
		.names = names,
		.cpus = { nodes, example->cpus, NULL },
		.cpus_per_task = { nodes, example->widths, NULL },
		.hosts = example->hosts,
	};
	step->tasks = 1 + random_below(&seed, random_below(&seed, 3) ? 5 * nodes : TASKS);
	step->tasks_per_node = random_below(&seed, 3) ? 0 : random_below(&seed, 5);
	step->pack_nodes = random_below(&seed, 2);
	EXPECT(!berth_distribution_parse(
		&step->distribution, kinds[random_below(&seed, sizeof(kinds) / sizeof(*kinds))]));
	for (uint32_t i = 0; i < nodes; i++) {
		example->cpus[i] = 1 + random_below(&seed, 3) * (1 + random_below(&seed, 6));
		example->widths[i] = random_below(&seed, 2) ? 1 : 1 + random_below(&seed, 3);
	}
	for (uint32_t task = 0; task < TASKS; task++)
		example->hosts[task] = random_below(&seed, nodes);
}

/* Offers each node up to `stride` tasks, but none beyond `ceiling` or `excess` over its room. */
static bool go_round(struct twin *twin, uint32_t stride, uint32_t excess, uint32_t ceiling)
{
	uint32_t before = twin->left;

	for (uint32_t i = 0; i < twin->nodes; i++) {
		for (uint32_t turn = 0; turn < stride && twin->left && twin->held[i] < ceiling &&
					twin->held[i] < twin->room[i] + excess;
		     turn++) {
			twin->held[i]++;
			twin->left--;
		}
	}
	return twin->left < before;
}

static void lay_out_slowly(const struct example *example, uint32_t *node_of)
{
	const struct berth_step *step = &example->step;
	const struct berth_distribution *how = &step->distribution;
	struct twin twin = { .nodes = step->node_count, .left = step->tasks };
	bool cyclic = how->nodes == BERTH_SPREAD_CYCLIC;
	bool packs = !cyclic && !how->plane &&
		     (how->filling ? how->filling == BERTH_FILL_PACK : step->pack_nodes);
	uint32_t stride = how->plane ? how->plane : 1;
	uint32_t room = 0;
	uint32_t excess = how->plane == 1 ? TASKS : 0;

	for (uint32_t i = 0; i < twin.nodes; i++) {
		uint32_t cap = how->plane ? 0 : step->tasks_per_node * example->widths[i];

		twin.room[i] = example->cpus[i] < example->widths[i]
				       ? 1
				       : example->cpus[i] / example->widths[i];
		twin.room[i] = cap && cap < twin.room[i] ? cap : twin.room[i];
		room += twin.room[i];
	}
	while (cyclic && room + excess * twin.nodes < step->tasks)
		excess++;
	go_round(&twin, 1, 0, TASKS);
	go_round(&twin, stride, 0, stride);
	while (go_round(&twin, packs ? TASKS : stride, excess, TASKS))
		;
	while (go_round(&twin, stride, TASKS, TASKS))
		;
	stride = cyclic || how->plane ? stride : TASKS;
	for (uint32_t task = 0, i = 0; task < step->tasks; i = i + 1 < twin.nodes ? i + 1 : 0)
		for (uint32_t turn = 0; turn < stride && twin.held[i]; turn++, twin.held[i]--)
			node_of[task++] = i;
	if (how->nodes == BERTH_SPREAD_ARBITRARY)
		memcpy(node_of, example->hosts, sizeof(example->hosts));
}

/* Checks every way of looking, and destroys the layout. */
static void check_layout(struct berth_layout *layout, const struct berth_step *step,
			 const uint32_t *node_of)
{
	uint32_t seen[NODES] = { 0 };
	uint32_t count;
	bool same = true;

	EXPECT(berth_layout_node_count(layout) == step->node_count);
	EXPECT(berth_layout_task_count(layout) == step->tasks);
	for (uint32_t task = 0; task < step->tasks; task++) {
		uint32_t node = node_of[task];
		const uint32_t *tasks = berth_layout_tasks_on(layout, node, &count);

		same &= berth_layout_node_of(layout, task) == node &&
			strcmp(berth_layout_host_of(layout, task), names[node]) == 0 &&
			seen[node] < count && tasks[seen[node]++] == task;
	}
	for (uint32_t node = 0; node < step->node_count; node++)
		same &= berth_layout_tasks_on(layout, node, &count) && count == seen[node];
	EXPECT(same);

	struct berth_distribution kept = berth_layout_distribution(layout);

	EXPECT(memcmp(&kept, &step->distribution, sizeof(kept)) == 0);
	EXPECT(!berth_layout_host_of(layout, step->tasks));
	EXPECT(!berth_layout_tasks_on(layout, step->node_count, &count));
	berth_layout_destroy(layout);
}

static void compare_with_twin(uint64_t seed)
{
	struct example example;
	struct berth_layout *layout, *unpacked;
	uint32_t node_of[TASKS] = { 0 };
	unsigned char bytes[1024];

	make_example(&example, seed);
	lay_out_slowly(&example, node_of);
	EXPECT(!berth_layout_create(&layout, &example.step));
	EXPECT(!berth_layout_unpack(&unpacked, bytes,
				    berth_layout_pack(bytes, sizeof(bytes), layout)));

	struct berth_layout *copy = berth_layout_copy(layout);

	check_layout(layout, &example.step, node_of);
	check_layout(copy, &example.step, node_of);
	check_layout(unpacked, &example.step, node_of);
}

START_TEST(agrees_with_the_twin_when_made_copied_and_unpacked)
{
	for (uint64_t i = 0; i < EXAMPLES; i++)
		compare_with_twin(_i * EXAMPLES + i);
}
END_TEST

START_TEST(runs_mean_the_same_as_plain_counts)
{
	struct example example;
	struct berth_layout *layout;
	uint32_t node_of[TASKS] = { 0 }, values[NODES] = { 0 }, repeats[NODES] = { 0 }, runs = 0;

	make_example(&example, _i);
	lay_out_slowly(&example, node_of);
	for (uint32_t i = 0; i < example.step.node_count; i++) {
		runs += !i || example.cpus[i] != example.cpus[i - 1];
		values[runs - 1] = example.cpus[i];
		repeats[runs - 1]++;
	}
	example.step.cpus = (struct berth_counts){ runs, values, repeats };
	ck_assert(!berth_layout_create(&layout, &example.step));
	check_layout(layout, &example.step, node_of);
}
END_TEST

START_TEST(from_bare_counts)
{
	const struct berth_counts counts = { 3, (uint32_t[]){ 2, 0, 1 }, (uint32_t[]){ 2, 1, 1 } };
	struct berth_layout *layout;

	ck_assert(berth_layout_from_counts(&layout, names, 3, &counts));
	ck_assert(!berth_layout_from_counts(&layout, names, 4, &counts));
	check_layout(layout, &(struct berth_step){ .node_count = 4, .tasks = 5 },
		     (uint32_t[]){ 0, 0, 1, 1, 3 });
}
END_TEST

static void fix_checksum(unsigned char *bytes, size_t size)
{
	uint32_t sum = 2166136261U;

	for (size_t i = 0; i < size - 4; i++)
		sum = (sum ^ bytes[i]) * 16777619U;
	for (size_t i = 0; i < 4; i++)
		bytes[size - 4 + i] = (unsigned char)(sum >> 8 * i);
}

START_TEST(damaged_input_is_rejected)
{
	struct example example;
	struct berth_layout *layout, *read = NULL;
	unsigned char bytes[1024] = { 0 }, again[1024];
	bool rejected = true;

	make_example(&example, _i);
	ck_assert(!berth_layout_create(&layout, &example.step));

	size_t size = berth_layout_pack(bytes, sizeof(bytes), layout);

	ck_assert_uint_eq(berth_layout_pack(NULL, 0, layout), size);
	for (size_t cut = 0; cut <= size + 1; cut++)
		rejected &= cut == size || berth_layout_unpack(&read, bytes, cut);
	for (size_t bit = 0; bit < 8 * size; bit++) {
		bytes[bit / 8] ^= 1 << bit % 8;
		rejected &= berth_layout_unpack(&read, bytes, size) != NULL;
		/* With a matching checksum it is either refused or a true layout. */
		fix_checksum(bytes, size);
		if (!berth_layout_unpack(&read, bytes, size)) {
			rejected &= berth_layout_pack(again, sizeof(again), read) == size &&
				    memcmp(again, bytes, size) == 0;
			berth_layout_destroy(read);
		}
		berth_layout_pack(bytes, sizeof(bytes), layout);
	}
	ck_assert(rejected);
	bytes[4]++;
	ck_assert(strstr(berth_layout_unpack(&read, bytes, size), "version"));
	berth_layout_destroy(layout);
}
END_TEST

static const char *const spellings[][2] = {
	{ "block", "block" },
	{ "CYCLIC:fcyclic", "cyclic:fcyclic" },
	{ "*", "block" },
	{ "*:*:*,nopack", "block:cyclic:cyclic,NoPack" },
	{ "cyclic:block:*", "cyclic:block:block" },
	{ "Pack", "Pack" },
	{ "plane=12", "plane=12" },
	{ "hostfile", "arbitrary" },
	{ "plane" },
	{ "plane=0" },
	{ "plane=2x" },
	{ "plane=99999999999" },
	{ "block=2" },
	{ "fcyclic" },
	{ "block:" },
	{ "block:plane" },
	{ "arbitrary:block" },
	{ ",Pack" },
	{ "block,Tight" },
	{ "block:block:block:block" },
	{ "blocks" },
};

START_TEST(names_go_both_ways)
{
	struct berth_distribution first, second;
	char text[64];
	const char *fault = berth_distribution_parse(&first, spellings[_i][0]);

	ck_assert_msg(!fault == !!spellings[_i][1], "%s", spellings[_i][0]);
	if (fault)
		return;
	ck_assert_uint_eq(berth_distribution_format(text, sizeof(text), &first),
			  strlen(spellings[_i][1]));
	ck_assert_str_eq(text, spellings[_i][1]);
	ck_assert(!berth_distribution_parse(&second, text));
	ck_assert_mem_eq(&first, &second, sizeof(first));
}
END_TEST

START_TEST(bad_steps_are_refused)
{
	const uint32_t two[] = { 0, 2 };
	const struct berth_step steps[] = {
		{ .node_count = 0, .names = names, .tasks = 1 },
		{ .node_count = 1, .names = names, .tasks = 0 },
		{ .node_count = 1, .names = names, .tasks = BERTH_LAYOUT_MAX_TASKS + 1 },
		{ .node_count = 1, .tasks = 1 },
		{ .node_count = 3, .names = names, .tasks = 1, .cpus = { 2, two, NULL } },
		{ .node_count = 1, .names = names, .tasks = 1, .cpus_per_task = { 2, two, two } },
		{ .node_count = 1,
		  .names = names,
		  .tasks = 1,
		  .distribution.nodes = BERTH_SPREAD_PLANE },
		{ .node_count = 2,
		  .names = names,
		  .tasks = 2,
		  .distribution.nodes = BERTH_SPREAD_ARBITRARY,
		  .hosts = two },
	};
	struct berth_layout *layout = NULL;

	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++)
		ck_assert_msg(berth_layout_create(&layout, &steps[i]) && !layout, "step %zu", i);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, agrees_with_the_twin_when_made_copied_and_unpacked, 0,
			    seeds(30));
	tcase_add_loop_test(tcase, runs_mean_the_same_as_plain_counts, 0, 100);
	tcase_add_test(tcase, from_bare_counts);
	tcase_add_loop_test(tcase, damaged_input_is_rejected, 0, 20);
	tcase_add_loop_test(tcase, names_go_both_ways, 0, sizeof(spellings) / sizeof(*spellings));
	tcase_add_test(tcase, bad_steps_are_refused);
}
