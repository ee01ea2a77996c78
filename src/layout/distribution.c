/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the distributions. */
#include "table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LEVELS 3

static const char *const spreads[] = {
	[BERTH_SPREAD_UNSET] = "",	  [BERTH_SPREAD_BLOCK] = "block",
	[BERTH_SPREAD_CYCLIC] = "cyclic", [BERTH_SPREAD_FULL_CYCLIC] = "fcyclic",
	[BERTH_SPREAD_PLANE] = "plane",	  [BERTH_SPREAD_ARBITRARY] = "arbitrary",
};

static const char *const fillings[] = {
	[BERTH_FILL_AS_CONFIGURED] = "",
	[BERTH_FILL_PACK] = "Pack",
	[BERTH_FILL_NO_PACK] = "NoPack",
};

const char *berth_distribution_check(const struct berth_distribution *distribution)
{
	unsigned int nodes = distribution->nodes;
	unsigned int sockets = distribution->sockets;
	unsigned int cores = distribution->cores;

	if (nodes > BERTH_SPREAD_ARBITRARY || nodes == BERTH_SPREAD_FULL_CYCLIC)
		return "over nodes, a distribution is block, cyclic, plane=SIZE or arbitrary";
	if (sockets > BERTH_SPREAD_FULL_CYCLIC || cores > BERTH_SPREAD_FULL_CYCLIC ||
	    (cores && !sockets))
		return "over sockets and cores, a distribution is block, cyclic or fcyclic";
	if (sockets && nodes != BERTH_SPREAD_BLOCK && nodes != BERTH_SPREAD_CYCLIC)
		return "only block and cyclic go with a distribution over sockets";
	if ((unsigned int)distribution->filling > BERTH_FILL_NO_PACK)
		return "after the comma comes Pack or NoPack";
	if ((nodes == BERTH_SPREAD_PLANE) != (distribution->plane > 0) ||
	    distribution->plane > INT32_MAX)
		return "plane, and only plane, takes a size from 1 to 2147483647, as in plane=4";
	return NULL;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length && length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* Past the last value if there is no such word. */
static enum berth_spread spread_called(const char *text, size_t length)
{
	enum berth_spread spread = BERTH_SPREAD_BLOCK;

	if (is_word(text, length, "hostfile"))
		return BERTH_SPREAD_ARBITRARY;
	while (spread <= BERTH_SPREAD_ARBITRARY && !is_word(text, length, spreads[spread]))
		spread++;
	return spread;
}

/* Likewise. */
static enum berth_filling filling_called(const char *text)
{
	enum berth_filling filling = BERTH_FILL_PACK;

	while (filling <= BERTH_FILL_NO_PACK && strcasecmp(text, fillings[filling]) != 0)
		filling++;
	return filling;
}

/* Returns what is left of the text. */
static const char *read_levels(struct berth_distribution *distribution, const char *text)
{
	enum berth_spread *levels[LEVELS] = { &distribution->nodes, &distribution->sockets,
					      &distribution->cores };

	for (int level = 0; level < LEVELS && (!level || *text == ':'); level++) {
		const enum berth_spread defaults[LEVELS] = { BERTH_SPREAD_BLOCK,
							     BERTH_SPREAD_CYCLIC,
							     distribution->sockets };

		text += level > 0;

		size_t length = strcspn(text, ":,=");

		*levels[level] =
			is_word(text, length, "*") ? defaults[level] : spread_called(text, length);
		text += length;
	}
	if (*text == '=' && isdigit((unsigned char)text[1])) {
		char *end;
		unsigned long long size = strtoull(text + 1, &end, 10);

		distribution->plane = size && size <= INT32_MAX ? (uint32_t)size : UINT32_MAX;
		text = end;
	}
	return text;
}

const char *berth_distribution_parse(struct berth_distribution *distribution, const char *text)
{
	struct berth_distribution read = { 0 };

	if (filling_called(text) <= BERTH_FILL_NO_PACK) {
		read.filling = filling_called(text);
		text = "";
	} else if (*text) {
		text = read_levels(&read, text);
	}
	if (*text == ',') {
		read.filling = filling_called(text + 1);
		text = "";
	}

	const char *fault = berth_distribution_check(&read);

	if (fault || *text)
		return fault ? fault : "a distribution is NODES[:SOCKETS[:CORES]][,Pack|,NoPack]";
	*distribution = read;
	return NULL;
}

size_t berth_distribution_format(char *text, size_t room,
				 const struct berth_distribution *distribution)
{
	char size[sizeof("=4294967295")] = "";

	if (distribution->plane)
		snprintf(size, sizeof(size), "=%" PRIu32, distribution->plane);
	return (size_t)snprintf(text, room, "%s%s%s%s%s%s%s%s", spreads[distribution->nodes], size,
				distribution->sockets ? ":" : "", spreads[distribution->sockets],
				distribution->cores ? ":" : "", spreads[distribution->cores],
				distribution->nodes && distribution->filling ? "," : "",
				fillings[distribution->filling]);
}
