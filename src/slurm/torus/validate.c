/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fits a job's size to the torus as it is submitted, before limits are checked. */
#include "slurm/torus/validate.h"

#include <berth/torus_explain.h>

#include "slurm/torus/submitted_size.h"
#include "torus/alloc/size.h"

#pragma weak default_part_loc

/* The first of the job's partitions that has a torus, or NULL. */
static const part_record_t *torus_partition(const struct torus_machine *machine,
					    const job_desc_msg_t *job)
{
	if (!job->partition)
		return partition_has_torus(machine, default_part_loc) ? default_part_loc : NULL;

	char *names = xstrdup(job->partition);
	const part_record_t *found = NULL;

	for (char *rest, *name = strtok_r(names, ",", &rest); name && !found;
	     name = strtok_r(NULL, ",", &rest))
		if (partition_has_torus(machine, find_part_record(name)))
			found = find_part_record(name);
	xfree(names);
	return found;
}

static bool names_only_other_nodes(const struct torus_machine *machine, const job_desc_msg_t *job)
{
	if (!job->req_nodes)
		return false;

	bitstr_t *named = nodes_called(job->req_nodes);
	bool outside = !named || !touches_torus(machine, words_of(named));

	FREE_NULL_BITMAP(named);
	return outside;
}

static int refuse(char **message, const char *cause)
{
	*message = xstrdup_printf("berth: %s", cause);
	return ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE;
}

static void resize(job_desc_msg_t *job, uint32_t size, bool exactly)
{
	job->min_nodes = size;
	if (exactly || job->max_nodes < size)
		job->max_nodes = size;
	raise_counts(job, size);
}

static void tell_size(char **message, uint32_t size, uint32_t asked)
{
	*message = xstrdup_printf("berth: the job's block has %u nodes, not %u", size, asked);
}

static int refuse_size(const struct torus_machine *machine, const struct berth_block_spec *spec,
		       uint32_t asked, char **message)
{
	char text[BERTH_REFUSAL_TEXT];

	berth_site_refusal(text, machine->site, spec, asked);
	return refuse(message, text);
}

/* A geometry overrides -N. */
static int take_geometry(const struct torus_machine *machine, const struct berth_block_spec *spec,
			 job_desc_msg_t *job, char **message)
{
	uint32_t size = berth_point_volume(&spec->geometry);

	if (!berth_site_next_size(machine->site, spec, size))
		return refuse_size(machine, spec, size, message);
	if (job->min_nodes != NO_VAL && job->max_nodes != NO_VAL &&
	    (size < job->min_nodes || size > job->max_nodes))
		tell_size(message, size, job->min_nodes);
	resize(job, size, true);
	return SLURM_SUCCESS;
}

static int round_up(const struct torus_machine *machine, const struct berth_block_spec *spec,
		    job_desc_msg_t *job, char **message)
{
	struct berth_job_size said = { .nodes = job->min_nodes == NO_VAL ? 0 : job->min_nodes };
	uint32_t asked = berth_size_job(machine->site, spec, &said).nodes;
	uint32_t needed = fewest_nodes_for(machine, torus_partition(machine, job), job);
	uint32_t most = most_nodes_for(job);
	/* If its own options allow too few nodes for its tasks, the refusal is Slurm's to make. */
	bool by_tasks = needed > asked && needed <= most && needed != UINT32_MAX;

	if (by_tasks)
		asked = needed;
	/* One node may mean a small block. */
	if (asked <= (machine->site->midplane != NULL))
		return SLURM_SUCCESS;

	uint32_t size = berth_site_next_size(machine->site, spec, asked);

	if (!size)
		return refuse_size(machine, spec, asked, message);
	if (size > most && size > asked)
		tell_size(message, size, asked);
	if (by_tasks ? size > most : size != job->min_nodes)
		resize(job, size, by_tasks && job->max_nodes == NO_VAL);
	return SLURM_SUCCESS;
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
	if (!torus_partition(machine, job))
		return spec.geometry.rank
			       ? refuse(message, "the partition has no torus for a geometry")
			       : SLURM_SUCCESS;
	if (spec.geometry.rank)
		return take_geometry(machine, &spec, job, message);
	return names_only_other_nodes(machine, job) ? SLURM_SUCCESS
						    : round_up(machine, &spec, job, message);
}
