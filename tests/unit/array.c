/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The growable array. Under ASan this also shows that there is as much room as was asked for. */
#include "core/array.h"
#include "support.h"

START_TEST(it_keeps_the_old_and_zeroes_the_new)
{
	uint64_t state = _i;
	size_t *array = NULL;
	size_t count = 0;

	for (int turn = 0; turn < 200; turn++) {
		size_t wanted = 1 + random_below(&state, count + 20);

		array = berth_array_grow(array, count, wanted, sizeof(*array));
		ck_assert_ptr_nonnull(array);
		for (size_t i = 0; i < wanted; i++) {
			EXPECT(array[i] == (i < count ? i + 1 : 0));
			array[i] = i + 1;
		}
		count = wanted;
	}
	free(array);
}

START_TEST(an_impossible_size_leaves_it_intact)
{
	int *array = berth_array_grow(NULL, 0, 1, sizeof(*array));

	*array = 7;
	ck_assert_ptr_null(berth_array_grow(array, 1, SIZE_MAX, sizeof(*array)));
	ck_assert_int_eq(*array, 7);
	free(array);
}

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, it_keeps_the_old_and_zeroes_the_new, 0, seeds(10));
	tcase_add_test(tcase, an_impossible_size_leaves_it_intact);
}
