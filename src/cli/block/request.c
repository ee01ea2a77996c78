/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tries requests on the model, and says what stands in their way. */

#include "cli/block/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "torus/alloc/size.h"
#include <berth/torus_command.h>

#include "cli/text.h"

void read_block_request(const struct block_model *model, const char *text,
			struct block_request *request)
{
	struct berth_block_spec *spec = &request->spec;
	char *rest = (char *)text;
	unsigned long nodes = isdigit((unsigned char)*text) ? strtoul(text, &rest, 10) : 0;
	const char *cause = berth_block_spec_parse(spec, rest);

	if (cause)
		refuse(EXIT_USAGE, "'%s': %s", text, cause);
	if (spec->cnodes && !model->site->midplane)
		refuse(EXIT_USAGE, "'%s': cnodes are for a machine with a bluegene.conf", text);

	struct berth_block_need need = berth_size_job(
		model->site, spec, &(struct berth_job_size){ .nodes = (uint32_t)nodes });

	if (!need.nodes || nodes > UINT32_MAX || (rest != text && *rest && *rest != ','))
		refuse(EXIT_USAGE,
		       "'%s' is not a request, such as 16, 8,conn=mesh or geometry=2x2x4", text);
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

char *describe_hindrance(const struct block_model *model, const struct berth_block_query *query,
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

		struct berth_hindrance found =
			berth_block_table_explain(model->table, &request.query, model->site->nodes);
		char *outcome = describe_hindrance(model, &request.query, &found);

		say("job %u (%s) %s", ++id, text, outcome);
		if (!found.holdup)
			model_add_job(model, id, &found.place);
		free(outcome);
		free((void *)request.query.required);
	}
}
