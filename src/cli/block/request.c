/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tries requests on the model, and says what stands in their way. */

#include "cli/block/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/block/reserved.h"
#include "cli/commands.h"
#include "torus/alloc/size.h"
#include <berth/torus_command.h>

#include "cli/text.h"

uint32_t read_request_words(const struct block_model *model, const char *text,
			    struct berth_block_spec *spec)
{
	char *rest = (char *)text;
	unsigned long number = isdigit((unsigned char)*text) ? strtoul(text, &rest, 10) : 0;
	const char *cause = berth_block_spec_parse(spec, rest);

	if (cause)
		refuse(EXIT_USAGE, "'%s': %s", text, cause);
	if (spec->cnodes && !model->site->midplane)
		refuse(EXIT_USAGE, "'%s': cnodes are for a machine with a bluegene.conf", text);
	if (!(number || spec->cnodes || spec->geometry.rank) || number > UINT32_MAX ||
	    (rest != text && *rest && *rest != ','))
		refuse(EXIT_USAGE,
		       "'%s' is not a request, such as 16, 8,conn=mesh or geometry=2x2x4", text);
	return number;
}

void read_block_request(const struct block_model *model, const char *text,
			struct block_request *request)
{
	struct berth_block_spec *spec = &request->spec;
	struct berth_job_size size = { .nodes = read_request_words(model, text, spec) };
	struct berth_block_need need = berth_size_job(model->site, spec, &size);

	request->query = (struct berth_block_query){
		.spec = spec,
		.least = need.nodes,
		.wanted = need.nodes,
		.most = need.nodes,
		.cnodes = need.cnodes,
		.usable = model->usable,
	};
}

static char *describe_wire(const struct block_model *model, const struct berth_hindrance *hindrance)
{
	const struct block_job *holder = hindrance->holder;
	char *nodes = node_list(model, &hindrance->place.block);
	char *text =
		holder ? format_text(
				 "waits for a wire: %s are free, but job %u has a wire that joins them",
				 nodes, holder->id)
		       : format_text(
				 "waits for a wire: %s are free, but a wire that joins them is broken or in error",
				 nodes);

	free(nodes);
	return text;
}

static char *describe_hindrance(const struct block_model *model,
				const struct berth_block_query *query,
				const struct berth_hindrance *hindrance)
{
	bool small = query->cnodes && query->cnodes < BERTH_CNODES;
	struct short_text free_now = counted(hindrance->free, small ? "cnode" : "node");
	char refusal[BERTH_REFUSAL_TEXT];

	switch (hindrance->holdup) {
	case BERTH_HOLDUP_NONE:
		break;
	case BERTH_HOLDUP_NEVER:
		if (small)
			return format_text("can never run: no block is configured for %u cnodes",
					   berth_site_round_cnodes(model->site, query->cnodes));
		berth_site_refusal(refusal, model->site, query->spec, query->least);
		return format_text("can never run: %s", refusal);
	case BERTH_HOLDUP_NAMED:
		return format_text("waits for nodes that it names, which are not all free");
	case BERTH_HOLDUP_ROOM:
		return format_text("waits for room: it has only %s to choose from", free_now.text);
	case BERTH_HOLDUP_SHAPE:
		return format_text(
			"waits for a shape: it has %s to choose from, but they form no block that it can use",
			free_now.text);
	case BERTH_HOLDUP_WIRE:
		return describe_wire(model, hindrance);
	}

	char *name = place_name(model, &hindrance->place);
	char *nodes = node_list(model, &hindrance->place.block);
	char *text = format_text("fits in %s on %s", name, nodes);

	free(name);
	free(nodes);
	return text;
}

/* Backfill keeps the planned block's nodes, and the plugin its wires. */
static bool fits_beside_plan(const struct block_model *model, struct berth_block_query query,
			     struct berth_placement *place)
{
	uint64_t *usable = nodes_of_block(model, &model->plan.place.block);

	berth_bits_and_not(usable, query.usable, usable, model->site->node_count);
	query.usable = usable;
	query.planned = &model->plan.place.block;

	bool fits = berth_block_table_place(model->table, &query, place);

	free(usable);
	return fits;
}

char *explain_job(const struct block_model *model, const struct berth_block_query *query,
		  const uint64_t *allowed, uint32_t minutes, struct berth_hindrance *found)
{
	const struct block_plan *plan = &model->plan;

	*found = berth_block_table_explain(model->table, query, allowed);
	if (found->holdup || !plan->job || model->live->now + 60 * (time_t)minutes <= plan->start ||
	    fits_beside_plan(model, *query, &found->place))
		return describe_hindrance(model, query, found);

	char *name = place_name(model, &plan->place);
	char *text = format_text(
		"waits behind job %u: it would still have nodes or wires of %s, which are kept for that job from %s",
		plan->job, name, date_text(plan->start).text);

	found->holdup = BERTH_HOLDUP_WIRE;
	free(name);
	return text;
}

char *explain_new_job(const struct block_model *model, const struct block_options *options,
		      const struct berth_block_query *query, struct berth_hindrance *found)
{
	struct reserved_nodes reserved = reserved_nodes_for(model, options, query->usable);
	struct berth_block_query unreserved = *query;
	struct berth_placement place;

	unreserved.usable = reserved.usable;

	char *text = explain_job(model, &unreserved, reserved.allowed, reserved.minutes, found);
	char *name = NULL;

	if (found->holdup && !options->reservation &&
	    !berth_block_table_place(model->table, &unreserved, &place) &&
	    berth_block_table_place(model->table, query, &place))
		name = reservation_on(model, &reserved, &place.block);
	if (name) {
		char *nodes = node_list(model, &place.block);

		free(text);
		text = format_text("waits for a reservation: %s are free, but %s has some of them",
				   nodes, name);
		free(nodes);
	}
	reserved_nodes_free(&reserved);
	return text;
}

static void try_command(const struct block_model *model, const char *text)
{
	struct berth_block_command command;
	const char *cause = berth_block_command_parse(model->site, text, &command);

	if (cause || (cause = berth_block_table_apply(model->table, &command)))
		refuse(EXIT_FAILURE, "'%s': %s", text, cause);
}

/* Asks for just the nodes, start and connections of the block. */
static void ask_for_block(const struct block_model *model, const char *name,
			  struct block_request *request)
{
	struct berth_placement place;
	const char *cause = berth_placement_parse(model->site, name, &place);

	if (cause || place.block.boards || berth_cnode_box_size(&place.box))
		refuse(EXIT_USAGE, "'%s': %s", name, cause ? cause : "at= takes whole nodes");

	struct berth_block_facts facts = berth_block_facts(model->site, &place.block);
	char *text = format_text("geometry=%s,norotate,start=%s,conn=%s", facts.geometry,
				 facts.start, facts.conn);

	read_block_request(model, text, request);
	request->query.required = nodes_of_block(model, &place.block);
	free(text);
}

void try_requests(struct block_model *model, const struct block_options *options)
{
	uint32_t id = 0;

	for (size_t i = 0; i < model->job_count; i++)
		id = model->jobs[i]->id > id ? model->jobs[i]->id : id;
	for (int i = 0; i < options->word_count; i++) {
		const char *text = options->words[i];
		struct block_request request;

		if (strchr(text, ' ')) {
			try_command(model, text);
			continue;
		}
		if (starts_with(text, "at="))
			ask_for_block(model, text + strlen("at="), &request);
		else
			read_block_request(model, text, &request);

		struct berth_hindrance found;
		char *outcome = explain_new_job(model, options, &request.query, &found);

		say("job %u (%s) %s", ++id, text, outcome);
		if (!found.holdup)
			model_add_job(model, id, &found.place);
		free(outcome);
		free((void *)request.query.required);
	}
}
