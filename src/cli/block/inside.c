/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints boxes for steps inside a job's block. */

#include "cli/block/inside.h"

#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/block/request.h"
#include "cli/block/step_box.h"
#include "cli/commands.h"
#include "cli/text.h"

static char *box_in_job(const struct block_model *model, const struct block_options *options,
			const struct block_request *request)
{
	struct box_search search = { .model = model,
				     .job = named_job(model, options->job),
				     .spec = request->spec,
				     .nodes = request->query.least };
	uint64_t *nodes = allocated(berth_bits_create(model->site->node_count));
	struct step_box box;

	box_search_begin(&search);
	if (find_free_box(&search, &box) != BOX_FOUND)
		refuse(EXIT_FAILURE, "no such box is free in the job");
	for (uint32_t i = 0; i < box.node_count; i++)
		berth_bits_set(nodes, box.nodes[i]);

	char *list = host_list_of(model, nodes);

	box_search_end(&search);
	free(box.nodes);
	free(nodes);
	return list;
}

static char *box_in_machine(const struct block_model *model, const struct block_options *options,
			    const struct block_request *request)
{
	struct berth_hindrance found;

	free(explain_new_job(model, options, &request->query, &found));
	if (found.holdup)
		refuse(EXIT_FAILURE, "no such box is free");
	return node_list(model, &found.place.block);
}

void print_box(const struct block_model *model, const struct block_options *options)
{
	struct block_request request;

	read_block_request(model, options->words[0], &request);

	char *nodes = (options->job ? box_in_job : box_in_machine)(model, options, &request);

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
	struct berth_step_query query = { .job = &named_job(model, options->job)->place,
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
