/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/layout.h>

static uint32_t held_after(const struct berth_hand *hand, uint64_t rounds)
{
	if (!rounds || hand->tasks >= hand->room)
		return hand->tasks;

	uint64_t held = (hand->tasks / hand->stride + rounds) * hand->stride;

	return held < hand->room ? (uint32_t)held : hand->room;
}

static uint64_t dealt_in(const struct berth_hand *hands, uint32_t count, uint64_t rounds)
{
	uint64_t dealt = 0;

	for (uint32_t i = 0; i < count; i++)
		dealt += held_after(&hands[i], rounds) - hands[i].tasks;
	return dealt;
}

static uint64_t play(struct berth_hand *hands, uint32_t count, uint64_t rounds, uint64_t tasks)
{
	for (uint32_t i = 0; i < count && tasks; i++) {
		uint64_t more = held_after(&hands[i], rounds) - hands[i].tasks;

		if (more > tasks)
			more = tasks;
		hands[i].tasks += (uint32_t)more;
		tasks -= more;
	}
	return tasks;
}

uint64_t berth_layout_deal(struct berth_hand *hands, uint32_t count, uint64_t tasks)
{
	uint32_t enough = 0;
	uint32_t whole = 0;

	for (uint32_t i = 0; i < count; i++)
		if (hands[i].room > enough)
			enough = hands[i].room;
	if (count == 1 || dealt_in(hands, count, enough) <= tasks)
		return play(hands, count, enough, tasks);

	/* Whole rounds are played at once; only the last, partial one goes hand by hand. */
	while (enough - whole > 1) {
		uint32_t middle = whole + (enough - whole) / 2;

		if (dealt_in(hands, count, middle) <= tasks)
			whole = middle;
		else
			enough = middle;
	}
	return play(hands, count, 1, play(hands, count, whole, tasks));
}
