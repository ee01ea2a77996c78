/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth try's logs of jobs: sacct's and the Standard Workload Format, gzipped or not. */
#include "cli/try/job_log.h"
#include "command.h"

static void read_log(const uint8_t *data, size_t size)
{
	struct tally skipped = { 0 };
	struct texts texts = { 0 };
	struct jobs jobs = { 0 };

	job_log_read(scratch_file("jobs", data, size), &jobs, &texts, &skipped);
	assert(jobs.count);
	for (size_t i = 0; i < jobs.count; i++) {
		const struct job_size *asked = &jobs.list[i].request.size;

		assert(asked->tasks ? asked->tasks >= asked->nodes : asked->nodes);
		assert(!asked->megabytes_per_cpu || !asked->megabytes_per_node);
		/* Slurm keeps the largest values for "not set" and "no limit". */
		assert((asked->tasks | asked->nodes | asked->gpus | asked->megabytes_per_cpu |
			asked->megabytes_per_node) <= INT32_MAX);
		assert(asked->minutes <= INT32_MAX || asked->minutes == NO_TIME_LIMIT);
		assert(jobs.list[i].submit >= UNKNOWN_TIME);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run_part(read_log, data, size);
	return 0;
}
