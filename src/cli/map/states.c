/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/states.h"

#include "cli/support.h"

static const char *outage_of(uint32_t state)
{
	if ((state & NODE_STATE_BASE) == NODE_STATE_DOWN)
		return "is down";
	if (state & NODE_STATE_DRAIN)
		return "is drained";
	if (state & NODE_STATE_FAIL)
		return "is failing";
	if (state & NODE_STATE_POWERING_DOWN)
		return "is powering down";
	return state & NODE_STATE_NO_RESPOND ? "does not respond" : "has not registered";
}

static struct claim node_claim(const node_info_t *node, bool up)
{
	if (!up)
		return outright_claim(DOWN,
				      format_text("the node %s%s%s", outage_of(node->node_state),
						  node->reason ? ": " : "",
						  node->reason ? node->reason : ""));
	if (node->node_state & NODE_STATE_COMPLETING)
		return outright_claim(DOWN, "the node is still completing a job");
	if (node->owner != NO_VAL)
		return outright_claim(RESERVED, "the node runs only one user's jobs");
	if (node->mcs_label)
		return outright_claim(RESERVED, "the node runs only jobs of one MCS label");
	if (IN_EXCLUSIVE_BLOCK(node))
		return outright_claim(RESERVED, "a job has --exclusive=topo");
	return outright_claim(FREE, NULL);
}

void claim_by_state(const struct live *live, struct claims *claims)
{
	BERTH_FOR_EACH_BIT(node, live->present, live->node_count) {
		struct claim claim =
			node_claim(&live->nodes->node_array[node], berth_bits_test(live->up, node));

		if (claim.condition != FREE)
			add_claim(&claims[node], claim);
	}
}

struct claim partition_claim(const partition_info_t *partition)
{
	const char *name = partition->name;
	uint16_t state = partition->state_up;

	if (state != PARTITION_UP)
		return outright_claim(DOWN, format_text("partition %s is %s", name,
							state == PARTITION_DOWN	   ? "down"
							: state == PARTITION_DRAIN ? "draining"
										   : "inactive"));
	if (partition->flags & PART_FLAG_ROOT_ONLY)
		return outright_claim(RESERVED, format_text("partition %s is for root", name));
	if (partition->flags & PART_FLAG_REQ_RESV)
		return outright_claim(RESERVED,
				      format_text("partition %s is for reservations", name));
	return outright_claim(FREE, NULL);
}

static bool names_some(const char *list)
{
	return list && *list && !is_one_of(list, "ALL");
}

bool is_for_members(const partition_info_t *partition)
{
	return names_some(partition->allow_groups) || names_some(partition->allow_accounts) ||
	       names_some(partition->allow_qos);
}
