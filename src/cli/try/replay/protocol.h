/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files through which `berth try` and the library inside a private slurmctld talk. Both come
 * from one build, so structs are written as they are. Times are seconds from the replay's start.
 */
#ifndef BERTH_CLI_TRY_REPLAY_PROTOCOL_H
#define BERTH_CLI_TRY_REPLAY_PROTOCOL_H

#include <stdint.h>

/* The variable that names the folder of the files. */
#define REPLAY_FOLDER "BERTH_REPLAY_FOLDER"

/* To the library: a struct replay_plan. Then, for each job in order of arrival, a struct
 * job_numbers, and its partition, GPU type and constraint, each with a zero byte after it. */
#define PLAN_FILE "plan"
/* From the library: a struct replay_event for all that happens, in order. */
#define EVENT_FILE "events"
/* From the library: the number of nodes as a uint32_t, and a struct node_size for each. Then, for
 * each partition, a struct partition_limits, its nodes' uint32_t indexes, its name and a zero. */
#define CLUSTER_FILE "cluster"

/* The main scheduler sorts the whole queue. While that is deep, it runs only once a minute. */
#define DEEP_QUEUE_JOBS 1000
#define DEEP_QUEUE_INTERVAL 60

enum replay_task {
	TASK_DESCRIBE, /* write CLUSTER_FILE */
	TASK_SCREEN,   /* accept or refuse each job, and run none */
	TASK_REPLAY,
};

struct replay_plan {
	enum replay_task task;
	/* A free GPU is stranded if its node has less than this left for it. */
	uint32_t cpus_per_gpu;
	uint32_t megabytes_per_gpu;
};

#define NO_TIME_LIMIT UINT32_MAX

/* Zero leaves a field to Slurm's defaults. */
struct job_size {
	uint32_t minutes;
	uint32_t nodes;
	uint32_t tasks;
	uint32_t cpus_per_task;
	uint32_t gpus; /* in all */
	uint32_t megabytes_per_cpu;
	uint32_t megabytes_per_node;
	uint32_t exclusive;
};

struct job_numbers {
	int64_t submit;
	uint32_t run_seconds;
	struct job_size size;
};

struct node_size {
	uint32_t cpus;
	uint32_t megabytes;
	uint32_t gpus;
};

/* A limit that is not set is UINT32_MAX. */
struct partition_limits {
	uint32_t nnodes;
	uint32_t is_default;
	uint32_t exclusive;
	uint32_t min_job_nodes;
	uint32_t max_job_nodes;
	uint32_t max_minutes;
	uint32_t max_cpus_per_node;
	uint32_t max_megabytes_per_cpu;
};

enum event_kind {
	EVENT_STATE,
	EVENT_BACKFILL,
	EVENT_REFUSED, /* also a waiting job that Slurm gave up */
	EVENT_STARTED,
	EVENT_PREEMPTED,
	EVENT_REQUEUED,
	EVENT_FINISHED,
};

/* It holds until the next one. */
struct cluster_state {
	uint32_t cpus; /* in use */
	uint32_t gpus;
	uint32_t stranded_gpus; /* 0 unless a job waits for GPUs */
	uint32_t waiting_jobs;
	double controller_seconds; /* of CPU time so far */
};

struct backfill_cycle {
	double seconds; /* of CPU time */
	uint32_t depth;
};

struct replay_event {
	enum event_kind kind;
	int64_t time;
	union {
		struct cluster_state state;
		struct backfill_cycle cycle;
		struct {
			uint32_t job; /* its place in the plan */
			int code;     /* Slurm's, for a refusal */
		};
	};
};

#endif
