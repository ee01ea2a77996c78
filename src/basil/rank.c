/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/basil_rank.h>

static bool best_run(const uint16_t *free_cpus, size_t count, struct berth_rank_need need,
		     struct berth_rank_span *best)
{
	bool found = false;

	for (size_t at = 0; at < count; at++) {
		struct berth_rank_span run = { .first = at };
		uint64_t cpus = 0;

		for (; at < count && free_cpus[at]; at++) {
			cpus += free_cpus[at];
			if (!run.enough && cpus >= need.cpus && at + 1 - run.first >= need.nodes)
				run.enough = at + 1;
		}
		run.end = at;
		if (run.enough && (!found || run.end - run.first < best->end - best->first)) {
			*best = run;
			found = true;
		}
	}
	return found;
}

static bool narrowest_span(const uint16_t *free_cpus, size_t count, struct berth_rank_need need,
			   struct berth_rank_span *best)
{
	size_t first = 0, nodes = 0;
	uint64_t cpus = 0;
	bool found = false;

	for (size_t end = 1; end <= count; end++) {
		cpus += free_cpus[end - 1];
		nodes += free_cpus[end - 1] != 0;
		for (; nodes && nodes >= need.nodes && cpus >= need.cpus; first++) {
			if (!found || end - first < best->end - best->first)
				*best = (struct berth_rank_span){ first, end, end };
			found = true;
			cpus -= free_cpus[first];
			nodes -= free_cpus[first] != 0;
		}
	}
	return found;
}

bool berth_rank_choose(const uint16_t *free_cpus, size_t count, struct berth_rank_need need,
		       struct berth_rank_span *span)
{
	return best_run(free_cpus, count, need, span) ||
	       narrowest_span(free_cpus, count, need, span);
}
