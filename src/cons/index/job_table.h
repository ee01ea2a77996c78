/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs of a cluster, by key. Its other functions are in <berth/cluster.h>. */
#ifndef BERTH_CONS_INDEX_JOB_TABLE_H
#define BERTH_CONS_INDEX_JOB_TABLE_H

#include <berth/cluster.h>

#include <stddef.h>

/* A running or suspended job. */
struct berth_job_entry {
	struct berth_job job;
	struct berth_job_entry *next; /* in its hash bucket */
	uint32_t place;		      /* in the end queue */
	uint32_t preemptee_index;     /* its place among the preemptees, if eviction is set */
	uint8_t eviction;
	uint8_t mark; /* enum berth_victim_mark */
	uint32_t node_count;
	uint32_t nodes[];
};

struct berth_job_end {
	int64_t end;
	struct berth_job_entry *job_entry; /* NULL once it has gone */
};

/* Jobs by key, and by end. Sorting waits until someone looks ahead. */
struct berth_job_table {
	struct berth_job_entry **buckets;
	uint32_t bucket_count, count;
	struct berth_job_end *end_queue;
	uint32_t end_count, sorted, capacity;
	size_t allocs;
	uint32_t whole_block_jobs;
};

/* The job with this key, or NULL. */
struct berth_job_entry *berth_job_find(const struct berth_cluster *cluster, const void *key);

/* Frees every job. Safe after a failed start, or none. */
void berth_job_table_free(struct berth_cluster *cluster);

#endif
