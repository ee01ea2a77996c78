/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compares core_array with one flat bitstring. The loop index of a test is its seed. */
#include <berth/core_array.h>

#include <berth/bitstring.h>

#include <string.h>

#include "support.h"

#define SEEDS 150
#define MAX_NODES 20
#define MAX_CORES 200
#define MAX_WORDS (MAX_NODES * BERTH_WORDS(MAX_CORES))

struct shape {
	uint32_t cores[MAX_NODES];
	size_t nodes;
	size_t size;
};

static struct shape random_shape(uint64_t *state)
{
	struct shape shape = { .nodes = random_below(state, MAX_NODES + 1) };

	for (size_t node = 0; node < shape.nodes; node++) {
		/* Half of the nodes are holes or end exactly on a word. */
		shape.cores[node] = random_below(state, 2) ? 64 * random_below(state, 3)
							   : random_below(state, MAX_CORES + 1);
		shape.size += shape.cores[node];
	}
	return shape;
}

/* Stores the array's twin in `flat`, which must be empty. */
static struct berth_core_array *random_array(uint64_t *state, const struct shape *shape,
					     uint64_t *flat)
{
	struct berth_core_array *array = berth_core_array_create(shape->cores, shape->nodes);
	size_t bit = 0;

	ck_assert_ptr_nonnull(array);
	for (size_t node = 0; node < shape->nodes; node++) {
		for (size_t core = 0; core < shape->cores[node]; core++, bit++) {
			if (random_below(state, 2)) {
				berth_bits_set(berth_core_array_node(array, node), core);
				berth_bits_set(flat, bit);
			}
		}
	}
	return array;
}

static void expect_twin(const struct berth_core_array *array, const uint64_t *twin, size_t size)
{
	uint64_t flat[MAX_WORDS];

	memset(flat, 0xff, sizeof(flat));
	berth_core_array_to_flat(array, flat);
	EXPECT(berth_bits_equal(flat, twin, size));
	EXPECT(berth_core_array_count(array) == berth_bits_count(twin, size));
}

START_TEST(a_new_array_is_empty_and_has_its_shape)
{
	uint64_t state = _i;
	struct shape shape = random_shape(&state);
	struct berth_core_array *array = berth_core_array_create(shape.cores, shape.nodes);

	ck_assert_uint_eq(berth_core_array_count(array), 0);
	ck_assert_uint_eq(berth_core_array_nodes(array), shape.nodes);
	ck_assert_uint_eq(berth_core_array_flat_size(array), shape.size);
	for (size_t node = 0; node < shape.nodes; node++) {
		ck_assert_uint_eq(berth_core_array_cores(array, node), shape.cores[node]);
		ck_assert(!berth_core_array_node(array, node) == !shape.cores[node]);
	}
	berth_core_array_destroy(array);
}
END_TEST

START_TEST(random_history)
{
	uint64_t state = _i;
	struct shape shape = random_shape(&state);
	struct berth_core_array *arrays[3];
	uint64_t twins[3][MAX_WORDS] = { 0 };

	for (int i = 0; i < 3; i++)
		arrays[i] = random_array(&state, &shape, twins[i]);

	for (int step = 0; step < 20; step++) {
		uint32_t to = random_below(&state, 3);
		uint32_t a = random_below(&state, 3);
		uint32_t b = random_below(&state, 3);

		switch (random_below(&state, 7)) {
		case 0:
			berth_core_array_clear(arrays[to]);
			berth_bits_clear_all(twins[to], shape.size);
			break;
		case 1:
			berth_core_array_copy(arrays[to], arrays[a]);
			berth_bits_copy(twins[to], twins[a], shape.size);
			break;
		case 2:
			berth_core_array_from_flat(arrays[to], twins[a]);
			berth_bits_copy(twins[to], twins[a], shape.size);
			break;
		case 3:
			berth_core_array_not(arrays[to], arrays[a]);
			berth_bits_not(twins[to], twins[a], shape.size);
			break;
		case 4:
			berth_core_array_and(arrays[to], arrays[a], arrays[b]);
			berth_bits_and(twins[to], twins[a], twins[b], shape.size);
			break;
		case 5:
			berth_core_array_and_not(arrays[to], arrays[a], arrays[b]);
			berth_bits_and_not(twins[to], twins[a], twins[b], shape.size);
			break;
		default:
			berth_core_array_or(arrays[to], arrays[a], arrays[b]);
			berth_bits_or(twins[to], twins[a], twins[b], shape.size);
		}
		expect_twin(arrays[to], twins[to], shape.size);
	}

	for (int i = 0; i < 3; i++)
		berth_core_array_destroy(arrays[i]);
}
END_TEST

START_TEST(format_skips_empty_nodes_and_truncates)
{
	static const char expected[] = "0:0-3,8 3:69";
	struct berth_core_array *array = berth_core_array_create((uint32_t[]){ 9, 0, 4, 70 }, 4);
	char text[sizeof(expected)] = "x";

	ck_assert_uint_eq(berth_core_array_format(text, sizeof(text), array), 0);
	ck_assert_str_eq(text, "");

	berth_bits_parse(berth_core_array_node(array, 0), 9, "0-3,8");
	berth_bits_set(berth_core_array_node(array, 3), 69);
	ck_assert_uint_eq(berth_core_array_format(NULL, 0, array), strlen(expected));
	for (size_t room = 1; room <= sizeof(text); room++) {
		ck_assert_uint_eq(berth_core_array_format(text, room, array), strlen(expected));
		ck_assert_uint_eq(strlen(text), room - 1);
		ck_assert(strncmp(text, expected, room - 1) == 0);
	}
	berth_core_array_destroy(array);
}
END_TEST

START_TEST(too_many_cores_are_refused)
{
	struct berth_core_array *array =
		berth_core_array_create((uint32_t[]){ UINT32_MAX, UINT32_MAX }, 2);

	ck_assert_ptr_null(array);
	berth_core_array_destroy(array);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, a_new_array_is_empty_and_has_its_shape, 0, seeds(SEEDS / 3));
	tcase_add_loop_test(tcase, random_history, 0, seeds(SEEDS));
	tcase_add_test(tcase, format_skips_empty_nodes_and_truncates);
	tcase_add_test(tcase, too_many_cores_are_refused);
}
