/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/claim.h"

#include <stdlib.h>

#include "cli/support.h"

struct claim outright_claim(enum condition condition, const char *why)
{
	return (struct claim){ .condition = condition, .why = why, .tier = UINT16_MAX };
}

void add_claim(struct claims *claims, struct claim claim)
{
	*APPEND(claims->at, claims->count) = claim;
}

void claim_nodes(const struct live *live, struct claims *claims, const char *hostlist,
		 struct claim claim)
{
	uint64_t *nodes = live_nodes_in(live, hostlist);

	BERTH_FOR_EACH_BIT(node, nodes, live->node_count)
		add_claim(&claims[node], claim);
	free(nodes);
}

bool is_claimed(const struct claims *claims, enum condition condition, time_t time)
{
	for (size_t i = 0; i < claims->count; i++)
		if (claims->at[i].condition == condition && claims->at[i].from <= time)
			return true;
	return false;
}
