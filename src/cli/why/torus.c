/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explains a wait for a shape or a wire, under the torus plugin. */
#include "cli/why/torus.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/block/request.h"
#include "cli/text.h"
#include "torus/alloc/size.h"

/* NULL unless the job would be placed in a block. */
static const struct block_model *torus_of(const struct job_trial *trial)
{
	static struct block_model model; /* lives as long as the process */
	const uint64_t *places =
		trial->request.required ? trial->request.required : trial->eligible;

	if (!runs_torus(trial->live))
		return NULL;
	if (!model.site)
		model_from_cluster(&model, trial->live);
	return berth_bits_overlap(places, model.site->nodes, trial->live->node_count) ? &model
										      : NULL;
}

/* The torus's nodes are taken to be alike. */
static const node_info_t *first_node(const struct job_trial *trial, const struct berth_site *site)
{
	return &trial->live->nodes->node_array[berth_bits_next(site->nodes, site->node_count, 0)];
}

static struct berth_block_need need_of(const struct job_trial *trial, const struct berth_site *site,
				       const struct berth_block_spec *spec)
{
	const struct berth_request *request = &trial->request;
	uint64_t cpus = request->demand.flags & BERTH_OVERCOMMIT
				? 0
				: (uint64_t)request->tasks * request->demand.cpus_per_task;
	struct berth_job_size size = {
		.nodes = request->min_nodes,
		.tasks = trial->job->bitflags & JOB_NTASKS_SET ? request->tasks : 0,
		.cpus = MIN(cpus, UINT32_MAX),
		.midplane_cpus = MAX(first_node(trial, site)->cpus, 1),
		.whole_nodes = request->demand.flags & BERTH_WHOLE_NODE,
	};

	return berth_size_job(site, spec, &size);
}

void fit_request_to_torus(struct job_trial *trial)
{
	const struct block_model *model = trial->live->nodes ? torus_of(trial) : NULL;
	struct berth_block_spec spec;

	if (!model || berth_block_spec_parse(&spec, trial->job->network))
		return;

	const node_info_t *node = first_node(trial, model->site);
	uint32_t cnodes = need_of(trial, model->site, &spec).cnodes;

	if (!cnodes)
		trial->request.demand.flags |= BERTH_WHOLE_NODE;
	else if (!(trial->record.flags & BERTH_JOB_MEM_SET))
		berth_share_memory(&trial->request.demand, cnodes,
				   node->real_memory -
					   MIN(node->mem_spec_limit, node->real_memory));
}

/* The fewest nodes that have the CPUs and GRES for its tasks. */
static uint32_t fewest_nodes(const struct job_trial *trial)
{
	struct berth_request request = trial->request;
	struct berth_query query = trial_query(trial, BERTH_EVER);
	struct berth_decision decision;

	request.wanted_nodes = request.min_nodes;
	query.request = &request;
	return berth_decide(trial->live->cluster, &query, &decision) ? request.min_nodes
								     : decision.allocation.count;
}

static void size_job(const struct job_trial *trial, const struct berth_site *site,
		     struct berth_block_query *query)
{
	const char *submit_plugins = trial->live->conf->job_submit_plugins;
	struct berth_block_need need = need_of(trial, site, query->spec);

	query->cnodes = need.cnodes;
	query->least = need.cnodes ? need.nodes : MAX(need.nodes, fewest_nodes(trial));
	query->most = trial->request.max_nodes ? trial->request.max_nodes : UINT32_MAX;
	if (submit_plugins && strstr(submit_plugins, "berth_torus")) {
		if (query->spec->geometry.rank)
			query->least = query->most = berth_point_volume(&query->spec->geometry);
		query->least =
			berth_site_next_size(site, query->spec, query->least) ?: query->least;
		query->most = MAX(query->most, query->least);
	}
	query->wanted = MAX(query->least, given32(trial->job->max_nodes));
}

enum block_outcome tell_block(const struct job_trial *trial)
{
	const struct block_model *model = torus_of(trial);
	size_t count = trial->live->node_count;
	struct berth_block_spec spec;

	if (!model)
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
	struct berth_hindrance found;

	berth_bits_and(usable, model->usable, trial->open, count);
	size_job(trial, model->site, &query);

	char *text = explain_job(model, &query, trial->eligible, trial->minutes, &found);

	if (found.holdup)
		say("It %s.", text);
	if (model->state_unread)
		say("Not taken into account: faults of blocks and cables, which you cannot read.");
	free(text);
	free(usable);
	if (found.holdup == BERTH_HOLDUP_NEVER)
		return BLOCK_NEVER;
	return found.holdup ? BLOCK_LATER : BLOCK_FREE;
}
