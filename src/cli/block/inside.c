/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds boxes for steps inside a job's block. */

#include "cli/block/inside.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/block/request.h"
#include "cli/text.h"

static const struct block_job *named_job(const struct block_model *model,
					 const struct block_options *options)
{
	if (!options->job)
		refuse(EXIT_USAGE, "run this inside a job, or give --job");

	uint64_t id = parse_number("--job", options->job, 1, UINT32_MAX);

	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i]->id == id)
			return model->jobs[i];
	refuse(EXIT_FAILURE, "job %s is not running in a block", options->job);
}

static void drop_busy_nodes(const struct block_model *model, uint32_t job, uint64_t *nodes)
{
	job_step_info_response_msg_t *steps;

	if (load_steps(job, &steps) != SLURM_SUCCESS)
		refuse(EXIT_FAILURE, "cannot read the steps of job %u: %s", job,
		       slurm_strerror(errno));
	for (uint32_t i = 0; i < steps->job_step_count; i++) {
		/* The batch script and its like take no room. */
		if (steps->job_steps[i].step_id.step_id > SLURM_MAX_NORMAL_STEP_ID)
			continue;

		uint64_t *busy = live_nodes_in(model->live, steps->job_steps[i].nodes);

		berth_bits_and_not(nodes, nodes, busy, model->site->node_count);
		free(busy);
	}
	slurm_free_job_step_info_response_msg(steps);
}

/* All the wires are the job's own, so only the shape counts. */
static bool find_inside(const struct block_model *model, const struct block_job *job,
			const struct block_request *request, struct berth_block *box)
{
	const struct berth_pod *pod = &model->site->pods[job->place.block.machine];
	struct berth_grid grid = pod->torus->grid;
	uint64_t *nodes = nodes_of_block(model, &job->place.block);
	uint64_t *cells = allocated(berth_bits_create(pod->torus->cells));

	for (uint32_t d = 0; d < grid.rank; d++)
		grid.dims[d].kind =
			grid.dims[d].kind == BERTH_WIRED ? BERTH_SWITCHED : grid.dims[d].kind;

	struct berth_torus *inside = allocated(berth_torus_create(&grid));
	uint32_t size = berth_torus_next_size(inside, &request->spec, request->query.least);

	drop_busy_nodes(model, job->id, nodes);
	berth_pod_cells(pod, cells, nodes);

	struct berth_torus_query query = { &request->spec, size, pod->torus->cells,
					   .cells = cells };
	bool found = size && berth_torus_find(inside, &query, box);

	box->machine = job->place.block.machine;
	berth_torus_destroy(inside);
	free(cells);
	free(nodes);
	return found;
}

void print_box(const struct block_model *model, const struct block_options *options)
{
	struct block_request request;
	struct berth_placement place;

	read_block_request(model, options->words[0], &request);
	if (options->job ? !find_inside(model, named_job(model, options), &request, &place.block)
			 : !berth_block_table_place(model->table, &request.query, &place))
		refuse(EXIT_FAILURE, "no such box is free%s", options->job ? " in the job" : "");

	char *nodes = node_list(model, &place.block);

	say("%s", nodes);
	free(nodes);
}

static void print_step(const struct block_model *model, const struct berth_cnode_step *step)
{
	uint32_t node = model->site->pods->nodes[step->cell];
	const node_info_t *info = &model->live->nodes->node_array[node];
	size_t each = info->cpus / BERTH_CNODES;
	struct berth_cnodes members = berth_cnode_box_members(&step->box);
	uint64_t *cpus = allocated(berth_bits_create(info->cpus));
	char box[BERTH_CNODE_BOX_TEXT];
	char corner[BERTH_POINT_TEXT];
	char ranges[BERTH_CNODES * sizeof("65535-65535,")];

	BERTH_FOR_EACH_BIT(cnode, members.bits, BERTH_CNODES)
		berth_bits_set_range(cpus, cnode * each, (cnode + 1) * each);
	berth_bits_format(ranges, sizeof(ranges), cpus, info->cpus);
	berth_cnode_box_format(box, &step->box);
	berth_point_format(corner, &step->corner);
	say("%s[%s] Corner=%s CPU_IDs=%s", info->name, box, corner, ranges);
	free(cpus);
}

void print_steps(const struct block_model *model, const struct block_options *options)
{
	if (!model->site->midplane)
		refuse(EXIT_FAILURE, "steps is for a machine with a bluegene.conf; here, use box");

	struct berth_cnode_step *steps = allocated(calloc(options->word_count, sizeof(*steps)));
	struct berth_step_query query = { .job = &named_job(model, options)->place,
					  .running = steps };

	for (int i = 0; i < options->word_count; i++) {
		struct berth_cnode_step *step = &steps[query.running_count];

		query.cnodes = parse_number("a step's size", options->words[i], 1, UINT32_MAX);
		if (!berth_block_table_place_step(model->table, &query, step)) {
			say("no room");
			continue;
		}
		query.running_count++;
		if (step->whole)
			say("the whole job");
		else
			print_step(model, step);
	}
	free(steps);
}
