/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compares berth_layout_deal() with dealing one task at a time. The loop index is the seed. */
#include <berth/layout.h>

#include <stdbool.h>
#include <string.h>

#include "support.h"

#define SEEDS 20
#define DEALS 200
#define MAX_QUOTAS 12

static uint64_t deal_slowly(struct berth_task_quota *quotas, uint32_t count, uint64_t tasks)
{
	for (bool dealt = true; dealt;) {
		dealt = false;
		for (struct berth_task_quota *quota = quotas; quota < quotas + count; quota++) {
			while (tasks && quota->tasks < quota->room) {
				dealt = true;
				tasks--;
				if (++quota->tasks % quota->stride == 0)
					break;
			}
		}
	}
	return tasks;
}

START_TEST(deals_as_round_by_round)
{
	uint64_t state = _i;

	for (int deal = 0; deal < DEALS; deal++) {
		struct berth_task_quota quotas[MAX_QUOTAS] = { 0 };
		struct berth_task_quota twins[MAX_QUOTAS];
		uint32_t count = random_below(&state, MAX_QUOTAS + 1);
		uint32_t tasks = random_below(&state, 20 * count + 2);

		for (uint32_t i = 0; i < count; i++) {
			quotas[i].tasks = random_below(&state, 6);
			quotas[i].room = random_below(&state, 40);
			quotas[i].stride = 1 + random_below(&state, 5);
		}
		memcpy(twins, quotas, sizeof(quotas));
		ck_assert_uint_eq(berth_layout_deal(quotas, count, tasks),
				  deal_slowly(twins, count, tasks));
		ck_assert_mem_eq(quotas, twins, sizeof(quotas));
	}
}
END_TEST

START_TEST(the_largest_numbers_do_not_wrap)
{
	struct berth_task_quota quotas[] = { { 1, UINT32_MAX, UINT32_MAX }, { 0, UINT32_MAX, 1 } };

	ck_assert_uint_eq(berth_layout_deal(quotas, 2, UINT64_C(1) << 32), 0);
	ck_assert_uint_eq(quotas[0].tasks, UINT32_MAX);
	ck_assert_uint_eq(quotas[1].tasks, 2);
	ck_assert_uint_eq(berth_layout_deal(quotas, 2, UINT64_MAX), UINT64_MAX - (UINT32_MAX - 2));
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, deals_as_round_by_round, 0, seeds(SEEDS));
	tcase_add_test(tcase, the_largest_numbers_do_not_wrap);
}
