/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's list of steps is the only record of which boxes are taken, so none outlasts its step. */
#include "cli/block/step_box.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"
#include "torus/alloc/srun_options.h"

#define MIDPLANE_SIDE 4 /* cnodes */

/* What the job's steps leave. */
struct room {
	uint64_t *idle;			/* nodes */
	struct berth_cnode_step *taken; /* on midplanes: one for each node of each step */
	size_t taken_count;
};

void box_search_begin(struct box_search *search)
{
	if (!berth_inside_init(&search->inside, search->model->site, &search->job->place.block))
		allocated(NULL);
}

void box_search_end(struct box_search *search)
{
	berth_inside_free(&search->inside);
}

job_step_info_response_msg_t *steps_of(uint32_t job)
{
	job_step_info_response_msg_t *steps;

	if (load_steps(job, &steps) != SLURM_SUCCESS)
		refuse(EXIT_FAILURE, "cannot read the steps of job %u: %s", job,
		       slurm_strerror(errno));
	return steps;
}

/* Also brings the model's failed cnodes up to date. The caller frees the set. */
static uint64_t *present_nodes(const struct box_search *search)
{
	uint32_t id = search->job->id;
	job_info_msg_t *jobs;
	uint64_t *nodes = NULL;

	if (load_job(id, &jobs) != SLURM_SUCCESS)
		refuse(EXIT_FAILURE, "cannot read job %u: %s", id, slurm_strerror(errno));
	for (uint32_t i = 0; i < jobs->record_count && !nodes; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		if (JOB_ID(job) != id || !holds_nodes(job))
			continue;
		model_add_failures(search->model, job);
		nodes = live_nodes_in(search->model->live, job->nodes);
	}
	slurm_free_job_info_msg(jobs);
	if (!nodes)
		refuse(EXIT_FAILURE, "job %u has ended", id);
	return nodes;
}

static void take_nodes(const struct block_model *model, const char *hosts,
		       const struct berth_cnode_box *box, struct room *room)
{
	const struct berth_site *site = model->site;
	uint64_t *busy = live_nodes_in(model->live, hosts);

	berth_bits_and_not(room->idle, room->idle, busy, site->node_count);
	for (uint32_t cell = 0; site->midplane && cell < site->pods->torus->cells; cell++)
		if (site->pods->nodes[cell] != BERTH_HOLE &&
		    berth_bits_test(busy, site->pods->nodes[cell]))
			*APPEND(room->taken, room->taken_count) =
				(struct berth_cnode_step){ .cell = cell, .box = *box };
	free(busy);
}

/* A step that does not tell its cnodes has all those of its midplanes. */
static void take_room(const struct block_model *model, const job_step_info_t *step,
		      struct room *room)
{
	char *line = format_text("%s", step->submit_line ? step->submit_line : "");
	struct berth_srun_options options;
	struct berth_cnode_box box;

	if (!berth_srun_options_in(line, step->name, &options))
		allocated(NULL);

	const char *told =
		berth_comment_value(options.values[BERTH_SRUN_COMMENT], BERTH_COMMENT_BOX);
	const char *hosts = told ? strrchr(told, ':') : NULL;

	if (!told || !berth_cnode_box_parse(&box, &told))
		box = berth_boards_box(0, 0);
	if (hosts && hosts[1])
		take_nodes(model, hosts + 1, &box, room);
	else if (!options.values[BERTH_SRUN_OVERLAP])
		take_nodes(model, step->nodes, &box, room);
	free(line);
}

static struct berth_point sides_of(const struct berth_cnode_box *box)
{
	struct berth_point sides = { .rank = BERTH_CNODE_DIMS };

	for (uint32_t d = 0; d < sides.rank; d++)
		sides.at[d] = box->sides[d];
	return sides;
}

/* Makes a box of midplanes one of all the cnodes that the job has in them. */
static void count_in_cnodes(const struct berth_placement *job, struct step_box *box)
{
	struct berth_cnode_box block = berth_boards_box(job->block.first_board, job->block.boards);
	struct berth_point midplanes = box->sides;

	box->cnodes = berth_placement_box(job);
	box->sides = sides_of(&box->cnodes);
	box->corner.rank = BERTH_CNODE_DIMS;
	for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++) {
		box->sides.at[d] *= d < midplanes.rank ? midplanes.at[d] : 1;
		box->corner.at[d] =
			box->corner.at[d] * MIDPLANE_SIDE + box->cnodes.corner[d] - block.corner[d];
	}
}

static void drop_faulty_midplanes(const struct box_search *search, uint64_t *nodes)
{
	const struct berth_pod *pod = search->model->site->pods;

	for (uint32_t cell = 0; cell < pod->torus->cells; cell++) {
		struct berth_cnodes failed =
			berth_failures_in(search->model->table, &search->job->place, cell);

		if (berth_bits_any(failed.bits, BERTH_CNODES))
			berth_bits_clear(nodes, pod->nodes[cell]);
	}
}

static bool find_nodes(struct box_search *search, uint32_t count, struct room *room,
		       struct step_box *box)
{
	const struct berth_torus *inside = search->inside.torus;
	struct berth_block found;

	if (search->model->site->midplane)
		drop_faulty_midplanes(search, room->idle);
	if (!berth_inside_find(&search->inside, &search->spec, count, room->idle, &found))
		return false;
	*box = (struct step_box){
		.node_count = berth_block_size(inside, &found),
		.corner.rank = inside->grid.rank,
		.sides.rank = inside->grid.rank,
	};
	box->nodes = allocated(calloc(box->node_count, sizeof(uint32_t)));
	for (uint32_t i = 0; i < box->node_count; i++)
		box->nodes[i] = berth_inside_node(&search->inside, &found, i);
	for (uint32_t d = 0; d < inside->grid.rank; d++) {
		box->corner.at[d] = found.spans[d].start;
		box->sides.at[d] = found.spans[d].size;
	}
	if (search->model->site->midplane)
		count_in_cnodes(&search->job->place, box);
	return true;
}

static bool find_cnodes(struct box_search *search, struct room *room, struct step_box *box)
{
	struct berth_step_query query = { &search->job->place, room->taken, room->taken_count,
					  search->cnodes };
	struct berth_cnode_step step;

	if (!berth_place_shaped_step(search->model->table, &query, &search->spec, &step))
		return false;
	if (step.whole)
		return find_nodes(search, search->inside.torus->cells, room, box);
	*box = (struct step_box){
		.node_count = 1,
		.nodes = allocated(malloc(sizeof(uint32_t))),
		.cnodes = step.box,
		.corner = step.corner,
		.sides = sides_of(&step.box),
	};
	*box->nodes = search->model->site->pods->nodes[step.cell];
	return true;
}

/* Midplanes that the job has lost count as taken. */
static struct room room_without_steps(const struct box_search *search)
{
	const struct berth_site *site = search->model->site;
	struct room room = { .idle = present_nodes(search) };

	for (uint32_t cell = 0; site->midplane && cell < site->pods->torus->cells; cell++)
		if (berth_block_has(site->pods->torus, &search->job->place.block, cell) &&
		    !berth_bits_test(room.idle, site->pods->nodes[cell]))
			*APPEND(room.taken, room.taken_count) =
				(struct berth_cnode_step){ .cell = cell,
							   .box = berth_boards_box(0, 0) };
	return room;
}

static bool find_in(struct box_search *search, struct room *room, struct step_box *box)
{
	return search->cnodes ? find_cnodes(search, room, box)
			      : find_nodes(search, search->nodes, room, box);
}

static void take_room_of_steps(const struct box_search *search, struct room *room)
{
	job_step_info_response_msg_t *steps = steps_of(search->job->id);

	/* The batch script and its like take none. A step that waits has a stand-in. */
	for (uint32_t i = 0; i < steps->job_step_count; i++)
		if (steps->job_steps[i].step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID)
			take_room(search->model, &steps->job_steps[i], room);
	slurm_free_job_step_info_response_msg(steps);
}

enum box_outcome find_free_box(struct box_search *search, struct step_box *box)
{
	struct room room = room_without_steps(search);
	enum box_outcome outcome = BOX_NEVER;
	struct step_box without_steps;

	if (find_in(search, &room, &without_steps)) {
		free(without_steps.nodes);
		take_room_of_steps(search, &room);
		outcome = find_in(search, &room, box) ? BOX_FOUND : BOX_TAKEN;
	}
	free(room.idle);
	free(room.taken);
	return outcome;
}
