/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/text.h"

int next_option(int argc, char **argv, const char *letters, const struct option *known)
{
	opterr = 0; /* its message would quote control characters */

	int place = optind ? optind : 1;
	int option = getopt_long(argc, argv, letters, known, NULL);

	while (option == '?' && place < argc - 1 && argv[place][0] != '-')
		place++;
	if (option == '?')
		refuse(EXIT_USAGE, "option '%s' is unknown, or its value is missing or not wanted",
		       argv[place]);
	return option;
}

uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	char *end;

	errno = 0;

	uint64_t number = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || errno || number < least || number > most)
		refuse(EXIT_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		       option, least, most, text);
	return number;
}
