/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/partition.h"

#include <sys/param.h>

#include <slurm/slurm.h>

#include "cli/live/gres_text.h"
#include "cli/support.h"
#include "cli/try/client.h"

/* Adds up the GPUs in a list like gpu:a100:4(S:0,1),mps:400. */
static uint32_t count_gpus(const char *gres)
{
	uint32_t gpus = 0;

	for (struct gres_item item; next_gres(&gres, &item);)
		if (is_one_of(item.name, "gpu"))
			gpus += (uint32_t)item.count;
	return gpus;
}

static const partition_info_t *choose(const partition_info_msg_t *all)
{
	const partition_info_t *largest = NULL;

	for (uint32_t i = 0; i < all->record_count; i++) {
		const partition_info_t *partition = &all->partition_array[i];

		if (partition->total_nodes == 0)
			continue;
		if (partition->flags & PART_FLAG_DEFAULT)
			return partition;
		if (!largest || partition->total_nodes > largest->total_nodes)
			largest = partition;
	}
	return largest;
}

static void load_nodes(struct partition *partition, const partition_info_t *info)
{
	node_info_msg_t *all;

	client_check(slurm_load_node(0, &all, SHOW_ALL), "list the nodes");
	partition->cluster_nodes = all->record_count;
	for (const int32_t *range = info->node_inx; range[0] >= 0; range += 2) {
		for (int32_t i = range[0]; i <= range[1]; i++) {
			const node_info_t *node = &all->node_array[i];
			uint64_t megabytes = node->real_memory - node->mem_spec_limit;

			*APPEND(partition->nodes, partition->nnodes) = (struct node){
				.cpus = MAX(1, MIN(node->cpus_efctv, info->max_cpus_per_node)),
				.megabytes = (uint32_t)MIN(megabytes, INT32_MAX),
				.gpus = count_gpus(node->gres),
			};
		}
	}
	slurm_free_node_info_msg(all);
}

void partition_load(struct partition *partition)
{
	partition_info_msg_t *all;
	const partition_info_t *info;

	*partition = (struct partition){ .max_megabytes_per_cpu = UINT32_MAX };
	client_check(slurm_load_partitions(0, &all, SHOW_ALL), "list the partitions");
	info = choose(all);
	if (info) {
		partition->name = format_text("%s", info->name);
		partition->exclusive = info->max_share == 0;
		partition->min_job_nodes = info->min_nodes;
		partition->max_job_nodes = info->max_nodes;
		partition->max_minutes = info->max_time;
		if (info->max_mem_per_cpu > MEM_PER_CPU)
			partition->max_megabytes_per_cpu =
				(uint32_t)(info->max_mem_per_cpu - MEM_PER_CPU);
		load_nodes(partition, info);
	}
	slurm_free_partition_info_msg(all);
}
