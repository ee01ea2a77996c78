/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "rules/partition.h"

struct berth_partition berth_rules_partition(const struct berth_conf_record *conf,
					     const struct berth_partition_record *partition)
{
	struct berth_partition rules = {
		.id = partition->id,
		.tier = partition->priority_tier,
		.depth = partition->max_share ? partition->max_share : 1,
	};

	if (conf->preempt_by_partition)
		rules.flags = BERTH_TIERS_APPLY | (conf->gang ? BERTH_SUSPENDS_LOWER : 0) |
			      (partition->never_preempted ? BERTH_NEVER_YIELDS : 0);
	return rules;
}

enum berth_sharing berth_rules_sharing(const struct berth_partition_record *partition,
				       bool oversubscribe)
{
	if (partition->forces_sharing || (partition->max_share > 1 && oversubscribe))
		return BERTH_SHARED_CORES;
	return partition->max_share ? BERTH_OWN_CORES : BERTH_OWN_NODES;
}

uint16_t berth_rules_select(const struct berth_conf_record *conf,
			    const struct berth_partition_record *partition)
{
	const uint16_t by_cores = BERTH_CR_CORE | BERTH_CR_SOCKET;

	/* Where the cluster is shared out by the CPU, a partition has no say. */
	if (!partition->select || !(conf->select & by_cores))
		return conf->select;
	return (conf->select & ~(by_cores | BERTH_CR_MEMORY)) | partition->select;
}

bool berth_rules_least_loaded(const struct berth_conf_record *conf,
			      const struct berth_partition_record *partition)
{
	return partition->least_loaded || berth_rules_select(conf, partition) & BERTH_CR_LLN;
}

uint64_t berth_rules_max_mem_per_cpu(const struct berth_conf_record *conf,
				     const struct berth_partition_record *partition)
{
	return partition->caps_memory ? partition->max_mem_per_cpu : conf->max_mem_per_cpu;
}
