/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts between an allocation and Slurm's job_resources, which is what survives a restart. */
#include "slurm/sync/resources.h"

#include "slurm/sync/buffer.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/state.h"

bool has_resources(const job_record_t *job)
{
	return job->job_resrcs && job->job_resrcs->node_bitmap && job->job_resrcs->core_bitmap &&
	       job->job_resrcs->cpus;
}

static uint32_t cores_of(const struct berth_node *node)
{
	return (uint32_t)node->sockets * node->cores_per_socket;
}

static void write_shapes(job_resources_t *resources, const struct berth_allocation *allocation)
{
	uint32_t runs = 0;
	size_t cores = 0;

	resources->sockets_per_node = xcalloc(allocation->count, sizeof(uint16_t));
	resources->cores_per_socket = xcalloc(allocation->count, sizeof(uint16_t));
	resources->sock_core_rep_count = xcalloc(allocation->count, sizeof(uint32_t));
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_node *node =
			berth_cluster_node(adapter.cluster, allocation->shares[i].node);

		if (!runs || resources->sockets_per_node[runs - 1] != node->sockets ||
		    resources->cores_per_socket[runs - 1] != node->cores_per_socket) {
			resources->sockets_per_node[runs] = node->sockets;
			resources->cores_per_socket[runs++] = node->cores_per_socket;
		}
		resources->sock_core_rep_count[runs - 1]++;
		cores += cores_of(node);
	}
	resources->core_bitmap = bit_alloc((bitoff_t)cores);
	resources->core_bitmap_used = bit_alloc((bitoff_t)cores);
}

job_resources_t *make_resources(const struct berth_allocation *allocation, uint16_t select_type,
				uint16_t threads_per_core)
{
	job_resources_t *resources = create_job_resources();
	uint32_t count = allocation->count;
	size_t offset = 0;

	resources->nhosts = count;
	resources->cr_type = select_type;
	resources->threads_per_core = threads_per_core;
	resources->node_bitmap = bit_alloc(node_record_count);
	resources->cpus = xcalloc(count, sizeof(uint16_t));
	resources->cpus_used = xcalloc(count, sizeof(uint16_t));
	resources->tasks_per_node = xcalloc(count, sizeof(uint16_t));
	resources->memory_allocated = xcalloc(count, sizeof(uint64_t));
	resources->memory_used = xcalloc(count, sizeof(uint64_t));
	write_shapes(resources, allocation);

	buffer_reserve(&adapter.resources.nodes, count);
	for (uint32_t i = 0; i < count; i++) {
		const struct berth_share *share = &allocation->shares[i];
		uint32_t cores = cores_of(berth_cluster_node(adapter.cluster, share->node));

		adapter.resources.nodes.at[i] = share->node;
		berth_bits_set(words_of(resources->node_bitmap), share->node);
		berth_bits_copy_range(words_of(resources->core_bitmap), offset, share->cores, 0,
				      cores);
		offset += cores;
		resources->cpus[i] = share->cpus;
		resources->tasks_per_node[i] = MIN(share->tasks, UINT16_MAX);
		resources->memory_allocated[i] = share->memory;
	}
	resources->nodes =
		xstrdup(berth_hostlist_format(adapter.names, adapter.resources.nodes.at, count));
	build_job_resources_cpu_array(resources);
	return resources;
}

/* Walks the runs of like nodes, to find where each node's cores lie in the job's bitmap. */
struct cursor {
	const job_resources_t *resources;
	uint32_t run, used;
	size_t offset;
};

static void read_cores(struct cursor *cursor, uint64_t *cores, uint32_t room)
{
	const job_resources_t *resources = cursor->resources;
	size_t count = (size_t)resources->sockets_per_node[cursor->run] *
		       resources->cores_per_socket[cursor->run];

	if (cursor->offset + count <= size_of_bitmap(resources->core_bitmap))
		berth_bits_copy_range(cores, 0, words_of(resources->core_bitmap), cursor->offset,
				      MIN(count, room));
	cursor->offset += count;
	if (++cursor->used == resources->sock_core_rep_count[cursor->run]) {
		cursor->run++;
		cursor->used = 0;
	}
}

/* Lists a job's nodes, and makes room for its shares. The bitmap is read only as far as need be. */
static uint32_t list_nodes(const job_resources_t *resources)
{
	size_t words = 0;
	uint32_t count = 0;

	buffer_reserve(&adapter.resources.nodes, resources->nhosts + 1);
	BERTH_FOR_EACH_BIT(index, words_of(resources->node_bitmap),
			   size_of_bitmap(resources->node_bitmap)) {
		const struct berth_node *node = berth_cluster_node(adapter.cluster, index);

		words += node ? BERTH_WORDS(cores_of(node)) + node->slot_count : 0;
		adapter.resources.nodes.at[count++] = index;
		if (count >= resources->nhosts)
			break;
	}
	buffer_reserve(&adapter.resources.shares, count);
	buffer_reserve(&adapter.resources.details, words);
	memset(adapter.resources.details.at, 0, words * sizeof(*adapter.resources.details.at));
	return MIN(count, resources->nhosts);
}

static struct berth_allocation read_resources(const job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	struct cursor cursor = { .resources = resources };
	uint32_t hosts = list_nodes(resources);
	uint64_t *details = adapter.resources.details.at;
	struct gres_entries gres;
	uint32_t count = 0;

	list_gres(job->gres_list_alloc, &gres);
	for (uint32_t offset = 0; offset < hosts; offset++) {
		uint32_t index = adapter.resources.nodes.at[offset];
		const struct berth_node *node = berth_cluster_node(adapter.cluster, index);

		read_cores(&cursor, details, node && resources->cpus[offset] ? cores_of(node) : 0);
		if (!node || !resources->cpus[offset])
			continue;

		uint64_t *slots = details + BERTH_WORDS(cores_of(node));

		for (uint32_t i = 0; i < gres.count; i++)
			add_held_gres(gres.at[i], offset, node, slots);
		adapter.resources.shares.at[count++] = (struct berth_share){
			.node = index,
			.tasks = resources->tasks_per_node ? resources->tasks_per_node[offset] : 0,
			.cpus = resources->cpus[offset],
			.memory = resources->memory_allocated ? resources->memory_allocated[offset]
							      : 0,
			.cores = details,
			.slots = slots,
		};
		details = slots + node->slot_count;
	}
	return (struct berth_allocation){ count, adapter.resources.shares.at };
}

/* The cores that a whole-node job leaves to the system are no one else's either. */
struct berth_allocation allocation_of(const job_record_t *job)
{
	struct berth_allocation allocation = read_resources(job);

	for (uint32_t i = 0; is_whole_node(job->job_resrcs->whole_node) && i < allocation.count;
	     i++) {
		const struct berth_share *share = &allocation.shares[i];
		const struct berth_node *node = berth_cluster_node(adapter.cluster, share->node);

		berth_bits_set_range((uint64_t *)share->cores, 0,
				     (size_t)node->sockets * node->cores_per_socket);
	}
	return allocation;
}

void resources_free(void)
{
	buffer_free(&adapter.resources.nodes);
	buffer_free(&adapter.resources.shares);
	buffer_free(&adapter.resources.details);
}
