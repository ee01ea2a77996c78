/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stranger's program, built against the installed libberth. */
#include <stdio.h>

#include <berth/hostlist.h>

int main(void)
{
	const char *const names[] = { "n1", "n2", "n3", "n4" };
	const uint32_t chosen[] = { 0, 1, 3 };
	struct berth_hostlist *list = berth_hostlist_create(names, 4);

	if (!list)
		return 1;
	puts(berth_hostlist_format(list, chosen, 3));
	berth_hostlist_destroy(list);
	return 0;
}
