/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a step on a box. srun takes this process's place, so signals and the status are its own. */
#include "cli/block/run.h"

#include <err.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/block/request.h"
#include "cli/block/turn.h"
#include "cli/commands.h"
#include "cli/text.h"

/* Looks for a box ever less often, so that many long waits are no burden to slurmctld. */
#define SHORTEST_PAUSE_SECONDS 0.05
#define LONGEST_PAUSE_SECONDS 5.0
#define PAUSE_PER_SECOND_WAITED 0.1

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

/* Slurm keeps steps off each other's whole nodes, but knows nothing of cnodes or of idle nodes. */
static bool slurm_guards(const struct launch *launch, const struct step_box *box)
{
	return launch->whole_nodes && !berth_cnode_box_size(&box->cnodes) &&
	       (!launch->tasks || launch->tasks >= box->node_count);
}

/* If a box is found, the turn is kept. */
static enum box_outcome claim_box(struct box_search *search, const struct launch *launch,
				  struct turn *turn, struct step_box *box)
{
	turn_take(turn, search->job->id);

	enum box_outcome outcome = find_free_box(search, box);

	if (outcome == BOX_FOUND && (turn->lock < 0 || !slurm_guards(launch, box))) {
		free(box->nodes);
		turn_widen(turn);
		outcome = find_free_box(search, box);
	}
	if (outcome != BOX_FOUND)
		turn_end(turn);
	return outcome;
}

static void pause_after(double seconds_waited)
{
	double seconds = MAX(seconds_waited * PAUSE_PER_SECOND_WAITED, SHORTEST_PAUSE_SECONDS);

	poll(NULL, 0, (int)(1000 * MIN(seconds, LONGEST_PAUSE_SECONDS)));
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
	double began = seconds_now();
	bool told = launch->options.values[BERTH_SRUN_QUIET];
	enum box_outcome outcome;
	struct turn turn;
	struct step_box box;

	box_search_begin(&search);
	read_shape(&search, shape);
	while ((outcome = claim_box(&search, launch, &turn, &box)) != BOX_FOUND) {
		if (outcome == BOX_NEVER)
			refuse_shape(&search, shape);
		if (seconds_now() >= deadline)
			refuse(EXIT_FAILURE, "no box of %s is free in job %u", shape,
			       search.job->id);
		if (!told)
			warnx("waiting for a free box in job %u", search.job->id);
		told = true;
		pause_after(seconds_now() - began);
	}

	char **arguments = prepare_srun(launch, &search, &box, turn.token);

	turn_end_at_launch(&turn, arguments[1]);
	execvp(*arguments, arguments);
	err(EXIT_FAILURE, "cannot run srun");
}
