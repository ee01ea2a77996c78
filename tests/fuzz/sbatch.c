/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth why's reader of a batch script and of sbatch's options. */
#include "cli/live/gres_text.h"
#include "cli/why/options.h"
#include "command.h"
#include "libslurm.h"

static void check_part(const job_desc_msg_t *job)
{
	struct gres_item item;

	assert(job->min_nodes && job->min_nodes <= job->max_nodes);
	assert(job->min_cpus && job->min_cpus <= INT32_MAX);
	assert(job->time_limit && job->time_min);
	assert(!job->mem_per_tres || job->pn_min_memory == NO_VAL64);
	if (job->tres_per_node)
		assert(next_gres(&(const char *){ job->tres_per_node }, &item));
}

static void read_script(const uint8_t *data, size_t size)
{
	char *argv[] = { "--", (char *)scratch_file("script", data, size), NULL };
	size_t count;
	const struct submission *parts = submissions_from_options(2, argv, &count);

	assert(count);
	for (size_t i = 0; i < count; i++)
		check_part(&parts[i].job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run_part(read_script, data, size);
	return 0;
}
