/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records which job holds what. */
#include "cons/index/job_table.h"

#include "cons/index/cluster_data.h"
#include "cons/index/end_queue.h"
#include "cons/index/node_entry.h"
#include "cons/index/view.h"
#include "core/arithmetic.h"
#include "core/hash.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <stdlib.h>

#define FIRST_BUCKETS 1024

static struct berth_job_entry **bucket_of(const struct berth_job_table *jobs, const void *key)
{
	uint64_t address = (uintptr_t)key;

	return &jobs->buckets[berth_hash(0, &address, sizeof(address)) & (jobs->bucket_count - 1)];
}

static void link_job(struct berth_job_table *jobs, struct berth_job_entry *job_entry)
{
	struct berth_job_entry **bucket = bucket_of(jobs, job_entry->job.key);

	job_entry->next = *bucket;
	*bucket = job_entry;
}

static bool grow_buckets(struct berth_job_table *jobs)
{
	if (jobs->count < jobs->bucket_count / 2)
		return true;

	uint32_t count = jobs->bucket_count ? 4 * jobs->bucket_count : FIRST_BUCKETS;
	struct berth_job_entry **buckets = calloc(count, sizeof(struct berth_job_entry *));

	if (!buckets)
		return false;
	free(jobs->buckets);
	jobs->buckets = buckets;
	jobs->bucket_count = count;
	for (uint32_t i = 0; i < jobs->end_count; i++)
		if (jobs->end_queue[i].job_entry)
			link_job(jobs, jobs->end_queue[i].job_entry);
	return true;
}

struct berth_job_entry *berth_job_find(const struct berth_cluster *cluster, const void *key)
{
	struct berth_job_entry *job_entry =
		cluster->jobs.count ? *bucket_of(&cluster->jobs, key) : NULL;

	while (job_entry && job_entry->job.key != key)
		job_entry = job_entry->next;
	return job_entry;
}

bool berth_cluster_holds(const struct berth_cluster *cluster, const void *key)
{
	return berth_job_find(cluster, key);
}

uint32_t berth_cluster_job_count(const struct berth_cluster *cluster)
{
	return cluster->jobs.count;
}

uint32_t berth_cluster_jobs_on(const struct berth_cluster *cluster, uint32_t node)
{
	return cluster->nodes[node].count;
}

void *berth_cluster_job_on(const struct berth_cluster *cluster, uint32_t node, uint32_t place)
{
	return berth_node_alloc_at(&cluster->nodes[node], place)->job_entry->job.key;
}

bool berth_cluster_add(struct berth_cluster *cluster, const struct berth_job *job,
		       const struct berth_allocation *allocation)
{
	struct berth_job_table *jobs = &cluster->jobs;

	for (uint32_t i = 0; i < allocation->count; i++)
		if (!berth_node_entry_grow(&cluster->nodes[allocation->shares[i].node]))
			return false;

	struct berth_job_entry *job_entry =
		malloc(sizeof(*job_entry) + allocation->count * sizeof(uint32_t));

	if (!job_entry)
		return false;
	*job_entry = (struct berth_job_entry){ .job = *job, .node_count = allocation->count };
	if (!grow_buckets(jobs) || !berth_end_queue_add(jobs, job_entry)) {
		free(job_entry);
		return false;
	}
	/* Nothing can fail from here on, so the old record may go. */
	berth_cluster_remove(cluster, job->key);
	link_job(jobs, job_entry);
	jobs->count++;
	jobs->allocs += allocation->count;
	jobs->whole_block_jobs += job->whole_blocks;
	for (uint32_t i = 0; i < allocation->count; i++) {
		uint32_t node = allocation->shares[i].node;

		if (i + BERTH_AHEAD < allocation->count)
			berth_node_entry_prefetch(
				&cluster->nodes[allocation->shares[i + BERTH_AHEAD].node]);
		job_entry->nodes[i] = node;
		berth_node_entry_add(&cluster->nodes[node], job_entry, &allocation->shares[i]);
		berth_bits_set(cluster->changed, node);
	}
	berth_views_touch(cluster, job_entry, false);
	return true;
}

bool berth_cluster_remove(struct berth_cluster *cluster, const void *key)
{
	struct berth_job_table *jobs = &cluster->jobs;
	struct berth_job_entry *job_entry = berth_job_find(cluster, key);

	if (!job_entry)
		return false;

	struct berth_job_entry **link = bucket_of(jobs, key);

	while (*link != job_entry)
		link = &(*link)->next;
	*link = job_entry->next;
	jobs->end_queue[job_entry->place].job_entry = NULL;
	jobs->count--;
	jobs->allocs -= job_entry->node_count;
	jobs->whole_block_jobs -= job_entry->job.whole_blocks;
	if (job_entry->eviction)
		cluster->preemptees[job_entry->preemptee_index].job_entry = NULL;
	for (uint32_t i = 0; i < job_entry->node_count; i++) {
		berth_node_entry_remove(&cluster->nodes[job_entry->nodes[i]], job_entry);
		berth_bits_set(cluster->changed, job_entry->nodes[i]);
	}
	berth_views_touch(cluster, job_entry, false);
	free(job_entry);
	return true;
}

static void move_end(struct berth_cluster *cluster, struct berth_job_entry *job_entry, int64_t end)
{
	job_entry->job.end = end;
	for (uint32_t i = 0; i < job_entry->node_count; i++)
		berth_node_entry_retime(&cluster->nodes[job_entry->nodes[i]], job_entry,
					cluster->moving);
	cluster->jobs.end_queue[job_entry->place].end = end;
	cluster->jobs.sorted = berth_min(cluster->jobs.sorted, job_entry->place);
	berth_views_touch(cluster, job_entry, false);
}

void berth_cluster_retime(struct berth_cluster *cluster, int64_t (*end_of)(void *key), bool all)
{
	struct berth_job_table *jobs = &cluster->jobs;

	for (uint32_t i = all ? 0 : jobs->sorted; i < jobs->end_count; i++) {
		struct berth_job_entry *job_entry = jobs->end_queue[i].job_entry;

		if (!job_entry)
			continue;

		int64_t end = end_of(job_entry->job.key);

		if (end != job_entry->job.end)
			move_end(cluster, job_entry, end);
	}
}

uint64_t *berth_cluster_changed(struct berth_cluster *cluster)
{
	return cluster->changed;
}

void berth_job_table_free(struct berth_cluster *cluster)
{
	for (uint32_t i = 0; i < cluster->jobs.end_count; i++)
		free(cluster->jobs.end_queue[i].job_entry);
	free(cluster->jobs.end_queue);
	free(cluster->jobs.buckets);
}
