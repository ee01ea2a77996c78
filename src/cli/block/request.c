/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tries requests on the model, and says what stands in their way. */
#include "cli/block/block.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"

void read_block_request(const struct floor *floor, const char *text, struct block_request *request)
{
	struct berth_wish *wish = &request->wish;
	char *rest = (char *)text;
	unsigned long nodes = isdigit((unsigned char)*text) ? strtoul(text, &rest, 10) : 0;
	const char *cause = berth_wish_parse(wish, rest);

	if (cause)
		refuse(EXIT_USAGE, "'%s': %s", text, cause);
	if (wish->cnodes && !floor->site->midplane)
		refuse(EXIT_USAGE, "'%s': cnodes are for a machine with a bluegene.conf", text);
	if (!nodes && wish->geometry.rank)
		nodes = berth_point_volume(&wish->geometry);
	if (!nodes && wish->cnodes)
		nodes = berth_cnodes_round_up(wish->cnodes, BERTH_CNODES) / BERTH_CNODES;
	if (!nodes || nodes > UINT32_MAX || (rest != text && *rest && *rest != ','))
		refuse(EXIT_USAGE,
		       "'%s' is not a request, such as 16, 8,conn=mesh or geometry=2x2x4", text);
	request->query = (struct berth_yard_query){
		.wish = wish,
		.least = nodes,
		.wanted = nodes,
		.most = nodes,
		.cnodes = nodes == 1 ? wish->cnodes : 0,
		.usable = floor->usable,
	};
}

static char *describe_wire(const struct floor *floor, const struct berth_hindrance *hindrance)
{
	const struct tenant *holder = hindrance->holder;
	char *nodes = node_list(floor, &hindrance->place.block);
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

char *describe_hindrance(const struct floor *floor, const struct berth_yard_query *query,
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
					   berth_site_round_cnodes(floor->site, query->cnodes));
		berth_site_refusal(refusal, floor->site, query->wish, query->least);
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
		return describe_wire(floor, hindrance);
	}

	char *name = place_name(floor, &hindrance->place);
	char *nodes = node_list(floor, &hindrance->place.block);
	char *text = format_text("fits in %s on %s", name, nodes);

	free(name);
	free(nodes);
	return text;
}

static void try_order(const struct floor *floor, const char *text)
{
	struct berth_order order;
	const char *cause = berth_order_parse(floor->site, text, &order);

	if (cause || (cause = berth_yard_obey(floor->yard, &order)))
		refuse(EXIT_FAILURE, "'%s': %s", text, cause);
}

/* Asks for just the nodes, start and connections of the block. */
static void ask_for_block(const struct floor *floor, const char *name,
			  struct block_request *request)
{
	struct berth_placement place;
	const char *cause = berth_placement_parse(floor->site, name, &place);

	if (cause || place.block.boards || berth_cnode_box_size(&place.box))
		refuse(EXIT_USAGE, "'%s': %s", name, cause ? cause : "at= takes whole nodes");

	struct berth_block_facts facts = berth_block_facts(floor->site, &place.block);
	char *text = format_text("geometry=%s,norotate,start=%s,conn=%s", facts.geometry,
				 facts.start, facts.conn);

	read_block_request(floor, text, request);
	request->query.required = nodes_of_block(floor, &place.block);
	free(text);
}

void try_requests(struct floor *floor, const struct block_options *options)
{
	uint32_t id = 0;

	for (size_t i = 0; i < floor->tenant_count; i++)
		id = floor->tenants[i]->id > id ? floor->tenants[i]->id : id;
	for (int i = 0; i < options->word_count; i++) {
		const char *text = options->words[i];
		struct block_request request;

		if (strchr(text, ' ')) {
			try_order(floor, text);
			continue;
		}
		if (starts_with(text, "at="))
			ask_for_block(floor, text + strlen("at="), &request);
		else
			read_block_request(floor, text, &request);

		struct berth_hindrance found =
			berth_yard_explain(floor->yard, &request.query, floor->site->nodes);
		char *outcome = describe_hindrance(floor, &request.query, &found);

		say("job %u (%s) %s", ++id, text, outcome);
		if (!found.holdup)
			floor_add(floor, id, &found.place);
		free(outcome);
		free((void *)request.query.required);
	}
}
