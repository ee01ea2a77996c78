/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a count of cores on each socket into the cores of a real node. */
#include "cons/fit/cores.h"

#include "cons/fit/work.h"
#include "cons/index/machine.h"
#include "cons/index/node_usage.h"
#include "core/arithmetic.h"

#include <berth/request.h>

struct core_range {
	uint64_t *cores;
	uint32_t first, end;
};

/* Adds the lowest of `from` less `but`, and returns how many of `count` are still wanted. */
static uint32_t take_lowest(const struct core_range *range, const uint64_t *from,
			    const uint64_t *but, uint32_t count)
{
	for (uint32_t core = range->first; count && core < range->end;) {
		uint32_t word = core / 64;
		uint32_t width = berth_min(64 - core % 64, range->end - core);
		uint64_t open = from[word] & ~but[word] & ~range->cores[word] &
				UINT64_MAX >> (64 - width) << core % 64;
		uint64_t left = open;

		for (; count && left; count--)
			left &= left - 1;
		range->cores[word] |= open & ~left;
		core += width;
	}
	return count;
}

void berth_name_cores(const struct berth_fit_work *fit, const struct berth_node_usage *node_usage,
		      uint64_t *cores)
{
	const struct berth_node_class *node_class = fit->state->node_class;
	uint32_t width = fit->node->cores_per_socket;
	bool capped = node_usage->view_key->counts_partition;

	for (uint32_t word = 0; word < node_class->words; word++) {
		cores[word] = fit->demand->flags & BERTH_WHOLE_NODE ? fit->whole[word] : 0;
		/* Idle cores come before shared ones, unless the partition's own are all it may
		 * have. */
		node_usage->temp[word] =
			node_usage->taken[word] |
			(capped ? ~node_usage->partition[word] : node_usage->busy[word]);
	}
	if (fit->demand->flags & BERTH_WHOLE_NODE)
		return;
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		const struct berth_socket *socket = &fit->sockets[s];
		struct core_range range = { cores, s * width, (s + 1) * width };
		uint32_t restricted = berth_min(socket->taken, socket->restricted);
		uint32_t count = socket->taken - restricted;

		if (restricted)
			count += take_lowest(&range, node_class->restricted, node_usage->taken,
					     restricted);
		count = take_lowest(&range, node_class->general, node_usage->temp, count);
		take_lowest(&range, node_class->general, node_usage->taken, count);
	}
}
