/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An allocation can only be read whole, so each job's is read once, however many nodes it shares.
 */
#include "slurm/shadow/neighbours.h"

#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

size_t cores_on(const struct berth_share *share, uint32_t first_socket, uint32_t last_socket)
{
	size_t cores = berth_cluster_node(adapter.cluster, share->node)->cores_per_socket;

	return berth_bits_count_range(share->cores, first_socket * cores,
				      (last_socket + 1) * cores);
}

static size_t cores_of(const struct berth_node *node)
{
	return (size_t)node->sockets * node->cores_per_socket;
}

static struct neighbours no_neighbours(const struct berth_node *node)
{
	uint64_t *words = xcalloc(node->slot_count + node->sockets + BERTH_WORDS(cores_of(node)),
				  sizeof(*words));

	return (struct neighbours){
		.slots = words,
		.socket_cores = words + node->slot_count,
		.cores = words + node->slot_count + node->sockets,
	};
}

static void add_share(struct neighbours *sum, const struct berth_share *share)
{
	const struct berth_node *node = berth_cluster_node(adapter.cluster, share->node);

	for (uint32_t s = 0; s < node->slot_count; s++)
		sum->slots[s] += share->slots[s];
	for (uint32_t s = 0; s < node->sockets; s++)
		sum->socket_cores[s] += cores_on(share, s, s);
	berth_bits_or(sum->cores, sum->cores, share->cores, cores_of(node));
}

static int by_address(const void *one, const void *other)
{
	uintptr_t a = (uintptr_t)(*(void *const *)one), b = (uintptr_t)(*(void *const *)other);

	return (a > b) - (a < b);
}

/* Sorted, so that the repeats of a job lie together. The caller frees it. */
static void **jobs_beside(struct berth_allocation allocation, size_t *count)
{
	*count = 0;
	for (uint32_t i = 0; i < allocation.count; i++)
		*count += berth_cluster_jobs_on(adapter.cluster, allocation.shares[i].node);

	void **jobs = xcalloc(*count + 1, sizeof(*jobs)), **next = jobs;

	for (uint32_t i = 0; i < allocation.count; i++) {
		uint32_t node = allocation.shares[i].node;

		for (uint32_t place = berth_cluster_jobs_on(adapter.cluster, node); place--;)
			*next++ = berth_cluster_job_on(adapter.cluster, node, place);
	}
	qsort(jobs, *count, sizeof(*jobs), by_address);
	return jobs;
}

static void add_job(struct neighbours *by_node, const job_record_t *other)
{
	struct berth_allocation allocation = allocation_of(other);

	for (uint32_t i = 0; i < allocation.count; i++)
		if (by_node[allocation.shares[i].node].slots)
			add_share(&by_node[allocation.shares[i].node], &allocation.shares[i]);
}

bool holds_on_any_node(const struct difference *difference, struct neighbour_test test)
{
	if (!difference->stock.starts)
		return false;

	const job_record_t *job = difference->job;
	struct neighbours *by_node = xcalloc(adapter.node_count, sizeof(*by_node));
	struct berth_allocation allocation = allocation_of(job);
	size_t count;
	void **others = jobs_beside(allocation, &count);
	bool found = false;

	for (uint32_t i = 0; i < allocation.count; i++)
		by_node[allocation.shares[i].node] = no_neighbours(
			berth_cluster_node(adapter.cluster, allocation.shares[i].node));
	for (size_t i = 0; i < count; i++)
		if (others[i] != others[i + 1] && has_resources(others[i]) &&
		    (!test.counts || test.counts(job, others[i])))
			add_job(by_node, others[i]);
	allocation = allocation_of(job);
	for (uint32_t i = 0; i < allocation.count; i++) {
		struct neighbours *neighbours = &by_node[allocation.shares[i].node];

		found = found || test.holds(difference, &allocation.shares[i], neighbours);
		xfree(neighbours->slots);
	}
	xfree(others);
	xfree(by_node);
	return found;
}
