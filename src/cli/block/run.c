/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a step on a box. srun takes this process's place, so signals and the status are its own. */
#include "cli/block/run.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/block/request.h"
#include "cli/block/turn.h"
#include "cli/commands.h"
#include "cli/text.h"

#define FIRST_PAUSE_MICROSECONDS 50000
#define LONGEST_PAUSE_MICROSECONDS 1000000

/* "4", "2x2x1" or a request. On midplanes, a number or five sides count cnodes. */
static void read_shape(struct box_search *search, const char *shape)
{
	bool has_sides = shape[strspn(shape, "0123456789")] == 'x';
	char *text = format_text("%s%s", has_sides ? "geometry=" : "", shape);
	uint32_t number = read_request_words(search->model, text, &search->spec);
	const struct berth_point *sides = &search->spec.geometry;
	bool on_midplanes = search->model->site->midplane;
	uint32_t rank = search->inside.torus->grid.rank;
	uint32_t size = sides->rank ? berth_point_volume(sides) : MAX(number, search->spec.cnodes);
	bool in_cnodes = on_midplanes && sides->rank != rank;

	if (sides->rank && sides->rank != (in_cnodes ? BERTH_CNODE_DIMS : rank))
		refuse(EXIT_USAGE, "'%s': a shape has %s here", shape,
		       on_midplanes ? "five sides in cnodes, or four in midplanes,"
				    : counted(rank, "side").text);
	if (number && number != size)
		refuse(EXIT_USAGE, "'%s' gives two different sizes", shape);
	*(in_cnodes ? &search->cnodes : &search->nodes) = size;
	free(text);
}

/* As with srun's --immediate, which takes no value for "at once". */
static double deadline_of(const struct launch *launch)
{
	const char *seconds = launch->options.values[BERTH_SRUN_IMMEDIATE];

	if (!seconds)
		return INFINITY;
	return seconds_now() +
	       (*seconds ? (double)parse_number("--immediate", seconds, 0, INT32_MAX) : 0);
}

/* On success the turn is kept. */
static bool claim_box(struct box_search *search, const struct launch *launch, struct turn *turn,
		      struct step_box *box)
{
	turn_take(turn, search->job->id);

	bool found = find_free_box(search, box);

	/* Slurm itself keeps steps off each other's whole nodes, but knows nothing of cnodes. */
	if (found && (search->model->site->midplane || !launch->whole_nodes)) {
		free(box->nodes);
		turn_widen(turn);
		found = find_free_box(search, box);
	}
	if (!found)
		turn_end(turn);
	return found;
}

static _Noreturn void refuse_shape(const struct box_search *search, const char *shape)
{
	const struct berth_placement *place = &search->job->place;
	char cnodes[BERTH_CNODE_BOX_TEXT];
	struct berth_cnode_box own = berth_placement_box(place);
	struct berth_block_facts facts = berth_block_facts(search->model->site, &place->block);

	if (!search->model->site->midplane)
		refuse(EXIT_FAILURE, "no box of %s fits in the nodes of job %u, whose block is %s",
		       shape, search->job->id, facts.geometry);
	berth_cnode_box_format(cnodes, &own);
	refuse(EXIT_FAILURE,
	       "no box of %s fits in job %u, which has cnodes %s of %s midplanes, less any that have failed",
	       shape, search->job->id, cnodes, facts.geometry);
}

void run_step(const struct block_model *model, const struct block_options *options,
	      const struct launch *launch)
{
	struct box_search search = { .model = model, .job = named_job(model, options->job) };
	const char *shape = options->words[0];
	double deadline = deadline_of(launch);
	struct turn turn;
	struct step_box box;

	box_search_begin(&search);
	read_shape(&search, shape);
	for (useconds_t pause = FIRST_PAUSE_MICROSECONDS; !claim_box(&search, launch, &turn, &box);
	     pause = MIN(2 * pause, LONGEST_PAUSE_MICROSECONDS)) {
		if (!box_can_be_had(&search))
			refuse_shape(&search, shape);
		if (seconds_now() >= deadline)
			refuse(EXIT_FAILURE, "no box of %s is free in job %u", shape,
			       search.job->id);
		if (pause == FIRST_PAUSE_MICROSECONDS && !launch->options.values[BERTH_SRUN_QUIET])
			warnx("waiting for a free box in job %u", search.job->id);
		usleep(pause);
	}

	char **arguments = prepare_srun(launch, &search, &box, turn.token);

	turn_end_at_launch(&turn);
	execvp(*arguments, arguments);
	err(EXIT_FAILURE, "cannot run srun");
}
