/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads commands. */
#include <berth/torus_command.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/out_of_memory.h"
#include "torus/config/settings.h"

static const char *check_cable(const struct berth_site *site, const char *dim,
			       struct berth_block_command *command)
{
	const struct berth_torus *torus = berth_site_torus(site, &command->place.block);

	if (berth_block_size(torus, &command->place.block) > 1 || command->place.block.boards)
		return "a cable is named by the one node that it leads from";
	command->dim = dim && !dim[1] ? berth_dim_called(*dim, torus->grid.rank) : torus->grid.rank;
	if (command->dim == torus->grid.rank)
		return "name the cable's dimension: a number from 1, or A, X, Y or Z of four";
	return torus->grid.dims[command->dim].kind == BERTH_WIRED ? NULL
								  : "that dimension is not wired";
}

static const char *parse_words(const struct berth_site *site, char *text,
			       struct berth_block_command *command)
{
	static const char *const verbs[] = { "error", "resume", "free", "recreate", "remove",
					     "break", "repair", "fail", "idle",	    "booted" };
	const char *words[4];
	char *rest;

	for (int i = 0; i < 4; i++)
		words[i] = strtok_r(i ? NULL : text, " \t\r\n", &rest);
	if (!words[1])
		return "expected an action and a block";
	for (command->verb = 0; strcasecmp(words[0], verbs[command->verb]) != 0; command->verb++)
		if (command->verb == BERTH_COMMAND_BOOTED)
			return "there is no such action";

	bool cable = command->verb == BERTH_COMMAND_BREAK || command->verb == BERTH_COMMAND_REPAIR;
	const char *cause = berth_placement_parse(site, words[1], &command->place);

	if (cause || words[cable ? 3 : 2])
		return cause ? cause : "too many words";
	if ((command->verb == BERTH_COMMAND_FAIL) !=
	    (berth_cnode_box_size(&command->place.box) > 0))
		return "cnodes, such as bgq0000[00000], go with \"fail\" and with nothing else";
	return cable ? check_cable(site, words[2], command) : NULL;
}

const char *berth_block_command_parse(const struct berth_site *site, const char *text,
				      struct berth_block_command *command)
{
	char *copy = strdup(text);
	const char *cause = copy ? parse_words(site, copy, command) : BERTH_OUT_OF_MEMORY;

	free(copy);
	return cause;
}
