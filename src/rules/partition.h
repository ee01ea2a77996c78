/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a partition's settings mean for its jobs. */
#ifndef BERTH_RULES_PARTITION_H
#define BERTH_RULES_PARTITION_H

#include "rules/records.h"

/* For a job whose partition is gone, or hidden. */
#define BERTH_UNKNOWN_PARTITION(number)                                    \
	((struct berth_partition_record){ .id = (number),                  \
					  .max_share = 1,                  \
					  .max_cpus_per_node = UINT32_MAX, \
					  .max_cpus_per_socket = UINT32_MAX })

/* How its jobs share cores with other partitions' jobs. */
struct berth_partition berth_rules_partition(const struct berth_conf_record *conf,
					     const struct berth_partition_record *partition);
/* How a job shares cores with others of its partition. */
enum berth_sharing berth_rules_sharing(const struct berth_partition_record *partition,
				       bool oversubscribe);
/* The SelectTypeParameters that hold in it. */
uint16_t berth_rules_select(const struct berth_conf_record *conf,
			    const struct berth_partition_record *partition);
/* MaxMemPerCPU, in MB; 0 for none. */
uint64_t berth_rules_max_mem_per_cpu(const struct berth_conf_record *conf,
				     const struct berth_partition_record *partition);
/* Whether jobs go to the least loaded nodes, by the cluster's setting or the partition's. */
bool berth_rules_least_loaded(const struct berth_conf_record *conf,
			      const struct berth_partition_record *partition);

#endif
