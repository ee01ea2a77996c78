/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fits a job's size to the torus as it is submitted, before limits are checked. */
#include "slurm/torus/validate.h"

#include <berth/torus_explain.h>

#include "torus/alloc/size.h"

#pragma weak default_part_loc

static bool goes_to_torus(const struct torus_machine *machine, const job_desc_msg_t *job)
{
	char *names = xstrdup(job->partition);
	bool found = !names && partition_has_torus(machine, default_part_loc);

	for (char *rest, *name = names ? strtok_r(names, ",", &rest) : NULL; name && !found;
	     name = strtok_r(NULL, ",", &rest))
		found = partition_has_torus(machine, find_part_record(name));
	xfree(names);
	return found;
}

static int refuse(char **message, const char *cause)
{
	*message = xstrdup_printf("berth: %s", cause);
	return ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
}

static void resize(job_desc_msg_t *job, uint32_t size, bool exactly, char **message)
{
	if (job->min_nodes != NO_VAL && job->max_nodes != NO_VAL &&
	    (size < job->min_nodes || size > job->max_nodes))
		*message = xstrdup_printf("berth: the job's block has %u nodes, not %u", size,
					  job->min_nodes);
	job->min_nodes = size;
	if (exactly || job->max_nodes < size)
		job->max_nodes = size;
	/* Slurm gives a job no more nodes than it has tasks or CPUs. */
	if (job->num_tasks && job->num_tasks < size)
		job->num_tasks = size;
	if (job->min_cpus < size)
		job->min_cpus = size;
}

int validate_job(const struct torus_machine *machine, job_desc_msg_t *job, char **message)
{
	struct berth_block_spec spec;
	const char *cause = berth_block_spec_parse(&spec, job->network);
	char text[BERTH_REFUSAL_TEXT];

	if (cause) {
		snprintf(text, sizeof(text), "--network: %s", cause);
		return refuse(message, text);
	}
	if (!machine->site)
		return SLURM_SUCCESS;
	if (!goes_to_torus(machine, job))
		return spec.geometry.rank
			       ? refuse(message, "the partition has no torus for a geometry")
			       : SLURM_SUCCESS;

	/* A geometry overrides -N. */
	struct berth_job_size said = { .nodes = spec.geometry.rank || job->min_nodes == NO_VAL
							? 0
							: job->min_nodes };
	uint32_t asked = berth_size_job(machine->site, &spec, &said).nodes;

	/* One node may mean a small block, and named nodes may lie outside the torus. */
	if (!spec.geometry.rank && (asked <= (machine->site->midplane != NULL) || job->req_nodes))
		return SLURM_SUCCESS;

	uint32_t size = berth_site_next_size(machine->site, &spec, asked);

	if (!size) {
		berth_site_refusal(text, machine->site, &spec, asked);
		return refuse(message, text);
	}
	if (size != job->min_nodes || spec.geometry.rank)
		resize(job, size, spec.geometry.rank, message);
	return SLURM_SUCCESS;
}
