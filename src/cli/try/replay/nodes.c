/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/replay/nodes.h"

#include "cli/try/replay/files.h"

static struct node {
	struct node_size size;
	const gres_node_state_t *gpus; /* Slurm's own count; NULL if it has none */
	uint32_t cpus;		       /* in use; with oversubscription, more than it has */
	uint64_t megabytes;
	struct cluster_state counted; /* its part of `total` */
} * nodes;

static struct cluster_state total;
static uint32_t cpus_per_gpu, megabytes_per_gpu;

static void recount(struct node *node)
{
	struct cluster_state part = { .cpus = MIN(node->cpus, node->size.cpus) };

	if (node->gpus) {
		uint64_t megabytes_left =
			node->size.megabytes - MIN(node->megabytes, node->size.megabytes);
		uint64_t usable = (node->size.cpus - part.cpus) / cpus_per_gpu;
		uint32_t free_gpus;

		if (megabytes_per_gpu)
			usable = MIN(usable, megabytes_left / megabytes_per_gpu);
		part.gpus = (uint32_t)MIN(node->gpus->gres_cnt_alloc, node->size.gpus);
		free_gpus = node->size.gpus - part.gpus;
		if (part.cpus)
			part.stranded_gpus = free_gpus - (uint32_t)MIN(free_gpus, usable);
	}
	total.cpus += part.cpus - node->counted.cpus;
	total.gpus += part.gpus - node->counted.gpus;
	total.stranded_gpus += part.stranded_gpus - node->counted.stranded_gpus;
	node->counted = part;
}

static void measure_node(struct node *node, const node_record_t *record)
{
	uint32_t gpu_id = gres_build_id("gpu");
	const gres_state_t *gres =
		record->gres_list ? list_find_first(record->gres_list, gres_find_id, &gpu_id)
				  : NULL;

	node->gpus = gres ? gres->gres_data : NULL;
	node->size = (struct node_size){
		.cpus = record->cpus_efctv,
		.megabytes = (uint32_t)MIN(record->real_memory - record->mem_spec_limit, INT32_MAX),
		.gpus = node->gpus ? (uint32_t)node->gpus->gres_cnt_avail : 0,
	};
}

void bring_nodes_up(const struct replay_plan *plan)
{
	node_record_t *record;

	cpus_per_gpu = MAX(1, plan->cpus_per_gpu);
	megabytes_per_gpu = plan->megabytes_per_gpu;
	nodes = xcalloc((size_t)node_record_count, sizeof(*nodes));
	lock_slurmctld(scheduling_locks());
	for (int i = 0; (record = next_node(&i)); i++) {
		record->node_state = NODE_STATE_IDLE;
		record->protocol_version = SLURM_PROTOCOL_VERSION;
		bit_clear(POWERED_DOWN_NODES, i);
		bit_set(up_node_bitmap, i);
		bit_set(idle_node_bitmap, i);
		bit_set(share_node_bitmap, i);
		make_node_avail(record);
		measure_node(&nodes[i], record);
	}
	unlock_slurmctld(scheduling_locks());
}

static int describe_partition(void *record, void *file)
{
	const part_record_t *partition = record;
	uint64_t max_memory = partition->max_mem_per_cpu ? partition->max_mem_per_cpu
							 : slurm_conf.max_mem_per_cpu;
	struct partition_limits limits = {
		.nnodes = partition->node_bitmap ? (uint32_t)bit_set_count(partition->node_bitmap)
						 : 0,
		.is_default = partition == default_part_loc,
		.exclusive = partition->max_share == 0,
		.min_job_nodes = partition->min_nodes,
		.max_job_nodes = partition->max_nodes,
		.max_minutes = partition->max_time,
		.max_cpus_per_node = partition->max_cpus_per_node,
		.max_megabytes_per_cpu = max_memory > MEM_PER_CPU
						 ? (uint32_t)(max_memory - MEM_PER_CPU)
						 : UINT32_MAX,
	};

	fwrite(&limits, sizeof(limits), 1, file);
	for (uint32_t i = 0; limits.nnodes && i < (uint32_t)node_record_count; i++)
		if (bit_test(partition->node_bitmap, i))
			fwrite(&i, sizeof(i), 1, file);
	fwrite(partition->name, strlen(partition->name) + 1, 1, file);
	return 0;
}

void describe_cluster(void)
{
	FILE *file = open_replay_file(CLUSTER_FILE, "we");
	uint32_t count = (uint32_t)node_record_count;

	fwrite(&count, sizeof(count), 1, file);
	for (uint32_t i = 0; i < count; i++)
		fwrite(&nodes[i].size, sizeof(nodes[i].size), 1, file);
	list_for_each(part_list, describe_partition, file);
	if (ferror(file) || fclose(file) != 0)
		fatal("cannot describe the cluster: %s", strerror(errno));
}

struct shares take_shares(const job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	struct shares shares = { .list = xcalloc(resources->nhosts, sizeof(*shares.list)) };

	for (int i = (int)bit_ffs(resources->node_bitmap); shares.count < resources->nhosts; i++) {
		struct share *share = &shares.list[shares.count];

		if (!bit_test(resources->node_bitmap, i))
			continue;
		*share = (struct share){ .node = i, .cpus = resources->cpus[shares.count] };
		if (resources->memory_allocated)
			share->megabytes = resources->memory_allocated[shares.count];
		nodes[i].cpus += share->cpus;
		nodes[i].megabytes += share->megabytes;
		recount(&nodes[i]);
		shares.count++;
	}
	return shares;
}

void return_shares(struct shares *shares)
{
	for (size_t i = 0; i < shares->count; i++) {
		struct node *node = &nodes[shares->list[i].node];

		node->cpus -= shares->list[i].cpus;
		node->megabytes -= shares->list[i].megabytes;
		recount(node);
	}
	xfree(shares->list);
	shares->count = 0;
}

struct cluster_state node_usage(void)
{
	return total;
}
