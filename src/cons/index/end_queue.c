/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps jobs in order of end. New ones wait at the back until someone needs the order. */
#include "cons/index/end_queue.h"

#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "core/array.h"

#include <berth/cluster.h>

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 1024

static void drop_gone(struct berth_job_table *jobs)
{
	uint32_t kept = 0;
	uint32_t sorted = 0;

	for (uint32_t i = 0; i < jobs->end_count; i++) {
		struct berth_job_end job_end = jobs->end_queue[i];

		if (!job_end.job_entry)
			continue;
		if (kept != i) {
			job_end.job_entry->place = kept;
			jobs->end_queue[kept] = job_end;
		}
		kept++;
		sorted += i < jobs->sorted;
	}
	jobs->end_count = kept;
	jobs->sorted = sorted;
}

bool berth_end_queue_add(struct berth_job_table *jobs, struct berth_job_entry *job_entry)
{
	if (jobs->end_count == jobs->capacity && jobs->count < jobs->capacity / 2)
		drop_gone(jobs);
	if (jobs->end_count == jobs->capacity) {
		uint32_t capacity = jobs->capacity ? 2 * jobs->capacity : FIRST_CAPACITY;
		/* Twice the capacity, so that merging has somewhere to put the new entries. */
		void *end_queue = berth_array_grow(jobs->end_queue, jobs->capacity, capacity,
						   2 * sizeof(struct berth_job_end));

		if (!end_queue)
			return false;
		jobs->end_queue = end_queue;
		jobs->capacity = capacity;
	}
	job_entry->place = jobs->end_count++;
	jobs->end_queue[job_entry->place] = (struct berth_job_end){ job_entry->job.end, job_entry };
	return true;
}

static int by_end(const void *left, const void *right)
{
	const struct berth_job_end *a = left;
	const struct berth_job_end *b = right;

	if (a->end != b->end)
		return a->end < b->end ? -1 : 1;
	return a->job_entry->place < b->job_entry->place ? -1 : 1;
}

void berth_end_queue_sort(struct berth_cluster *cluster)
{
	struct berth_job_table *jobs = &cluster->jobs;

	if (jobs->sorted == jobs->end_count && jobs->count == jobs->end_count)
		return;
	drop_gone(jobs);

	struct berth_job_end *end_queue = jobs->end_queue;
	struct berth_job_end *fresh = end_queue + jobs->capacity;
	uint32_t old = jobs->sorted;
	uint32_t left = jobs->end_count - old;

	memcpy(fresh, end_queue + old, left * sizeof(*fresh));
	qsort(fresh, left, sizeof(*fresh), by_end);
	while (left) {
		uint32_t place = old + left - 1;

		if (old && end_queue[old - 1].end > fresh[left - 1].end)
			end_queue[place] = end_queue[--old];
		else
			end_queue[place] = fresh[--left];
		end_queue[place].job_entry->place = place;
	}
	jobs->sorted = jobs->end_count;
}

void berth_cluster_walk(struct berth_cluster *cluster, bool (*visit)(void *context, void *key),
			void *context)
{
	berth_end_queue_sort(cluster);
	for (uint32_t i = 0; i < cluster->jobs.end_count; i++)
		if (!visit(context, cluster->jobs.end_queue[i].job_entry->job.key))
			return;
}
