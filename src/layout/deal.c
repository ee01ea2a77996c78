/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/layout.h>

static uint32_t held_after(const struct berth_task_quota *quota, uint64_t rounds)
{
	if (!rounds || quota->tasks >= quota->room)
		return quota->tasks;

	uint64_t held = (quota->tasks / quota->stride + rounds) * quota->stride;

	return held < quota->room ? (uint32_t)held : quota->room;
}

static uint64_t dealt_in(const struct berth_task_quota *quotas, uint32_t count, uint64_t rounds)
{
	uint64_t dealt = 0;

	for (uint32_t i = 0; i < count; i++)
		dealt += held_after(&quotas[i], rounds) - quotas[i].tasks;
	return dealt;
}

static uint64_t deal_rounds(struct berth_task_quota *quotas, uint32_t count, uint64_t rounds,
			    uint64_t tasks)
{
	for (uint32_t i = 0; i < count && tasks; i++) {
		uint64_t more = held_after(&quotas[i], rounds) - quotas[i].tasks;

		if (more > tasks)
			more = tasks;
		quotas[i].tasks += (uint32_t)more;
		tasks -= more;
	}
	return tasks;
}

uint64_t berth_layout_deal(struct berth_task_quota *quotas, uint32_t count, uint64_t tasks)
{
	uint32_t enough = 0;
	uint32_t whole = 0;

	for (uint32_t i = 0; i < count; i++)
		if (quotas[i].room > enough)
			enough = quotas[i].room;
	if (count == 1 || dealt_in(quotas, count, enough) <= tasks)
		return deal_rounds(quotas, count, enough, tasks);

	/* Whole rounds are dealt at once; only the last, partial one goes quota by quota. */
	while (enough - whole > 1) {
		uint32_t middle = whole + (enough - whole) / 2;

		if (dealt_in(quotas, count, middle) <= tasks)
			whole = middle;
		else
			enough = middle;
	}
	return deal_rounds(quotas, count, 1, deal_rounds(quotas, count, whole, tasks));
}
