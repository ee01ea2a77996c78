/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explains a wait for a shape or a wire, under the torus plugin. */
#include "cli/why/torus.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cli/block/request.h"
#include "cli/text.h"
#include "torus/alloc/size.h"

/* Takes the torus's nodes to be alike. */
static void size_job(const struct job_trial *trial, const struct berth_site *site,
		     struct berth_block_query *query)
{
	const struct berth_request *request = &trial->request;
	size_t first = berth_bits_next(site->nodes, site->node_count, 0);
	uint32_t node_cpus = MAX(trial->live->nodes->node_array[first].cpus, 1);
	uint64_t cpus = request->demand.flags & BERTH_OVERCOMMIT
				? 0
				: (uint64_t)request->tasks * request->demand.cpus_per_task;
	uint32_t task_cpus = MIN(cpus, UINT32_MAX);
	struct berth_job_size size = {
		.nodes = MAX(request->min_nodes, howmany((uint64_t)task_cpus, node_cpus)),
		.tasks = trial->job->bitflags & JOB_NTASKS_SET ? request->tasks : 0,
		.cpus = task_cpus,
		.midplane_cpus = node_cpus,
		.whole_nodes = request->demand.flags & BERTH_WHOLE_NODE,
	};
	struct berth_block_need need = berth_size_job(site, query->spec, &size);

	query->least = need.nodes;
	query->cnodes = need.cnodes;
	query->wanted = MAX(query->least, given32(trial->job->max_nodes));
	query->most = request->max_nodes ? request->max_nodes : UINT32_MAX;
}

enum block_outcome tell_block(const struct job_trial *trial)
{
	static struct block_model model; /* lives as long as the process */
	const uint64_t *places =
		trial->request.required ? trial->request.required : trial->eligible;
	size_t count = trial->live->node_count;
	struct berth_block_spec spec;

	if (!runs_torus(trial->live))
		return NO_BLOCK_NEEDED;
	if (!model.site)
		model_from_cluster(&model, trial->live);
	if (!berth_bits_overlap(places, model.site->nodes, count))
		return NO_BLOCK_NEEDED;

	const char *cause = berth_block_spec_parse(&spec, trial->job->network);

	if (cause) {
		say("It can never run: --network: %s.", cause);
		return BLOCK_NEVER;
	}

	uint64_t *usable = allocated(berth_bits_create(count));
	struct berth_block_query query = { .spec = &spec,
					   .usable = usable,
					   .required = trial->request.required };

	berth_bits_and(usable, model.usable, trial->open, count);
	size_job(trial, model.site, &query);

	struct berth_hindrance found =
		berth_block_table_explain(model.table, &query, trial->eligible);
	char *text = describe_hindrance(&model, &query, &found);

	if (found.holdup)
		say("It %s.", text);
	if (model.state_unread)
		say("Not taken into account: faults of blocks and cables, which you cannot read.");
	free(text);
	free(usable);
	if (found.holdup == BERTH_HOLDUP_NEVER)
		return BLOCK_NEVER;
	return found.holdup ? BLOCK_LATER : BLOCK_FREE;
}
