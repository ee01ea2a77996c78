/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Host lists are spelt as `scontrol show hostlist` spells them. */
#include <berth/hostlist.h>

#include "support.h"

#define MAX_NAMES 8

static const struct {
	const char *text;
	const char *names[MAX_NAMES];
} spellings[] = {
	{ "", { NULL } },
	{ "n1", { "n1" } },
	{ "login", { "login" } },
	{ "n[1-2]", { "n1", "n2" } },
	{ "n[1-3,7],login", { "n1", "n2", "n3", "n7", "login" } },
	{ "n[3,2,1]", { "n3", "n2", "n1" } },
	{ "n[9-10]", { "n9", "n10" } },
	{ "n[08-10]", { "n08", "n09", "n10" } },
	{ "n[9,010]", { "n9", "n010" } },
	{ "n[099-100]", { "n099", "n100" } },
	{ "n[01,2]", { "n01", "n2" } },
	{ "n[0-1]", { "n0", "n1" } },
	{ "n,n[1-2]", { "n", "n1", "n2" } },
	{ "a1,b1,a2", { "a1", "b1", "a2" } },
	{ "r1n[1-2],r2n1", { "r1n1", "r1n2", "r2n1" } },
	{ "n1-ib,n2-ib", { "n1-ib", "n2-ib" } },
	{ "[1-2]", { "1", "2" } },
	{ "a[1,3],b[1,3]", { "a1", "a3", "b1", "b3" } },
};

START_TEST(spelt_as_by_slurm)
{
	uint32_t hosts[MAX_NAMES];
	uint32_t count = 0;

	for (; spellings[_i].names[count]; count++)
		hosts[count] = count;

	struct berth_hostlist *list = berth_hostlist_create(spellings[_i].names, MAX_NAMES);

	ck_assert_ptr_nonnull(list);
	ck_assert_str_eq(berth_hostlist_format(list, hosts, count), spellings[_i].text);
	berth_hostlist_destroy(list);
}
END_TEST

START_TEST(any_hosts_in_any_order)
{
	const char *names[] = { "n1", NULL, "n2", "n3", "m4" };
	struct berth_hostlist *list = berth_hostlist_create(names, 5);

	ck_assert_str_eq(berth_hostlist_format(list, (uint32_t[]){ 4, 0, 2 }, 3), "m4,n[1-2]");
	ck_assert_str_eq(berth_hostlist_format(list, (uint32_t[]){ 3 }, 1), "n3");
	berth_hostlist_destroy(list);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, spelt_as_by_slurm, 0, sizeof(spellings) / sizeof(*spellings));
	tcase_add_test(tcase, any_hosts_in_any_order);
}
