/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs to submit, and the reasons why others were not. */
#ifndef BERTH_CLI_TRY_JOBS_H
#define BERTH_CLI_TRY_JOBS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a job asks for. Zero leaves a field to Slurm's defaults. */
struct request {
	uint32_t nodes;
	uint32_t tasks;
	uint32_t cpus_per_task;
	uint32_t gpus; /* in all */
	uint32_t megabytes_per_cpu;
	uint32_t megabytes_per_node;
	uint32_t exclusive;
};

struct job {
	struct request request;
	uint32_t minutes; /* 0 for the partition's default */
};

struct jobs {
	struct job *list;
	size_t count;
};

struct tally {
	struct reason {
		char *text;
		size_t jobs;
	} * reasons;
	size_t nreasons;
	size_t jobs; /* for all reasons together */
};

#define OUT_OF_TIME "More than fit in a minute"

void tally_add(struct tally *tally, const char *reason, size_t jobs);
bool tally_has(const struct tally *tally, const char *reason);

#endif
