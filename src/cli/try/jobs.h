/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs to replay, and the reasons why others were left out. */
#ifndef BERTH_CLI_TRY_JOBS_H
#define BERTH_CLI_TRY_JOBS_H

#include <stdbool.h>
#include <stddef.h>

#include "cli/try/replay/protocol.h"

#define UNKNOWN_TIME (-1)

/* What a job asks for. Each text has one copy, so equal requests have equal bytes. */
struct request {
	struct job_size size;
	const char *partition;
	const char *gpu_type;
	const char *constraint;
};

struct job {
	struct request request;
	int64_t submit;		 /* in seconds, or UNKNOWN_TIME */
	int64_t start;		 /* in the log; 0 if unknown */
	uint32_t run_seconds;	 /* 0 if unknown */
	uint32_t allocated_cpus; /* 0 if unknown */
	size_t order;		 /* decides among jobs that arrive together */
};

/* Holds one copy of each text. */
struct texts {
	void *tree; /* of tsearch() */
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

/* The one copy of a text, or NULL if it is empty. */
const char *shared_text(struct texts *texts, const char *text);

/* Into order of arrival. */
void sort_jobs(struct jobs *jobs);

/* Counts jobs under a reason. */
void tally_add(struct tally *tally, const char *reason, size_t jobs);

#endif
