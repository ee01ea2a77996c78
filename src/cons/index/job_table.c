/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records which job holds what. */
#include "cons/index.h"

#define FIRST_BUCKETS 1024
#define FIRST_ALLOCS 4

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

static bool grow_allocs(struct berth_node_entry *node_entry)
{
	if (node_entry->count < node_entry->capacity)
		return true;

	uint32_t capacity = node_entry->capacity ? 2 * node_entry->capacity : FIRST_ALLOCS;
	char *allocs =
		realloc(node_entry->allocs, (size_t)capacity * node_entry->node_class->alloc_size);

	if (!allocs)
		return false;
	node_entry->allocs = allocs;
	node_entry->capacity = capacity;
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

/* Opens a gap where a node allocation with this end belongs. There must be room. */
static struct berth_node_alloc *insert_alloc(struct berth_node_entry *node_entry, int64_t end)
{
	uint32_t index = node_entry->count;

	while (index && berth_node_alloc_at(node_entry, index - 1)->end > end)
		index--;
	if (index < node_entry->count)
		memmove(berth_node_alloc_at(node_entry, index + 1),
			berth_node_alloc_at(node_entry, index),
			(size_t)(node_entry->count - index) * node_entry->node_class->alloc_size);
	node_entry->count++;
	return berth_node_alloc_at(node_entry, index);
}

/* Takes a job's node allocation out of the list, for good unless `saved` is set to get a copy. */
static void remove_alloc(struct berth_node_entry *node_entry,
			 const struct berth_job_entry *job_entry, void *saved)
{
	uint32_t index = 0;

	while (berth_node_alloc_at(node_entry, index)->job_entry != job_entry)
		index++;
	if (saved)
		memcpy(saved, berth_node_alloc_at(node_entry, index),
		       node_entry->node_class->alloc_size);
	else
		node_entry->checksum -= berth_node_alloc_checksum(
			node_entry, berth_node_alloc_at(node_entry, index));
	node_entry->count--;
	memmove(berth_node_alloc_at(node_entry, index), berth_node_alloc_at(node_entry, index + 1),
		(size_t)(node_entry->count - index) * node_entry->node_class->alloc_size);
}

static void add_alloc(struct berth_node_entry *node_entry, struct berth_job_entry *job_entry,
		      const struct berth_share *share)
{
	const struct berth_node_class *node_class = node_entry->node_class;
	struct berth_node_alloc *alloc = insert_alloc(node_entry, job_entry->job.end);

	*alloc = (struct berth_node_alloc){
		.job_entry = job_entry,
		.end = job_entry->job.end,
		.memory = share->memory,
		.partition = job_entry->job.partition,
		.sharing = (uint8_t)job_entry->job.sharing,
		.suspended = job_entry->job.suspended,
		.whole_blocks = job_entry->job.whole_blocks,
	};
	for (uint32_t word = 0; word < node_class->words; word++)
		alloc->data[word] = share->cores[word];
	for (uint32_t slot = 0; slot < node_class->node.slot_count; slot++)
		alloc->data[node_class->words + slot] = berth_consumed(node_class, share, slot);
	node_entry->checksum += berth_node_alloc_checksum(node_entry, alloc);
}

bool berth_cluster_add(struct berth_cluster *cluster, const struct berth_job *job,
		       const struct berth_allocation *allocation)
{
	struct berth_job_table *jobs = &cluster->jobs;

	berth_cluster_remove(cluster, job->key);
	for (uint32_t i = 0; i < allocation->count; i++)
		if (!grow_allocs(&cluster->nodes[allocation->shares[i].node]))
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
	link_job(jobs, job_entry);
	jobs->count++;
	jobs->allocs += allocation->count;
	jobs->whole_block_jobs += job->whole_blocks;
	for (uint32_t i = 0; i < allocation->count; i++) {
		uint32_t node = allocation->shares[i].node;

		job_entry->nodes[i] = node;
		add_alloc(&cluster->nodes[node], job_entry, &allocation->shares[i]);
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
		remove_alloc(&cluster->nodes[job_entry->nodes[i]], job_entry, NULL);
		berth_bits_set(cluster->changed, job_entry->nodes[i]);
	}
	berth_views_touch(cluster, job_entry, false);
	free(job_entry);
	return true;
}

static void move_end(struct berth_cluster *cluster, struct berth_job_entry *job_entry, int64_t end)
{
	/* The draft state is idle here, and is never smaller than a node allocation. */
	struct berth_node_alloc *saved = (void *)cluster->states.draft;

	for (uint32_t i = 0; i < job_entry->node_count; i++) {
		struct berth_node_entry *node_entry = &cluster->nodes[job_entry->nodes[i]];

		remove_alloc(node_entry, job_entry, saved);
		saved->end = end;
		memcpy(insert_alloc(node_entry, end), saved, node_entry->node_class->alloc_size);
	}
	job_entry->job.end = end;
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

struct berth_usage berth_cluster_usage(struct berth_cluster *cluster, uint32_t node)
{
	const struct berth_view_key idle = { 0 };
	const struct berth_node_usage *node_usage =
		berth_node_usage_at(cluster, node, &idle, &BERTH_PRESENT);
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;

	return (struct berth_usage){
		.cores = berth_min(berth_bits_count(node_usage->busy, node_class->cores),
				   node_class->usable_cores),
		.jobs = node_usage->node_entry->count,
		.memory = node_usage->memory,
	};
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
