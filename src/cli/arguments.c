/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/text.h"
#include "slurm/compat/libslurm.h"

/* libslurm exports this, but slurm.h leaves it out. */
int slurm_time_str2mins(const char *text);

int next_option_or_hint(int argc, char **argv, const char *letters, const struct option *known,
			const char *hint)
{
	opterr = 0; /* its message would quote control characters */

	int place = optind ? optind : 1;
	int option = getopt_long(argc, argv, letters, known, NULL);

	while (option == '?' && place < argc - 1 && argv[place][0] != '-')
		place++;
	if (option == '?')
		refuse(EXIT_USAGE,
		       "option '%s' is unknown, or its value is missing or not wanted%s%s",
		       argv[place], hint ? "; " : "", hint ? hint : "");
	return option;
}

int next_option(int argc, char **argv, const char *letters, const struct option *known)
{
	return next_option_or_hint(argc, argv, letters, known, NULL);
}

static bool read_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	uint64_t number;

	if (!read_number(text, &number) || number < least || number > most)
		refuse(EXIT_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		       option, least, most, text);
	return number;
}

uint32_t parse_minutes(const char *option, const char *text)
{
	uint32_t minutes = (uint32_t)slurm_time_str2mins(text);

	if (minutes > INT32_MAX && minutes != INFINITE)
		refuse(EXIT_USAGE, "%s takes a time in minutes or as [DAYS-]HH:MM:SS, not '%s'",
		       option, text);
	return minutes ? minutes : INFINITE;
}

bool find_user(const char *text, uid_t *user)
{
	const struct passwd *entry = getpwnam(text);
	uint64_t number = entry ? entry->pw_uid : 0;

	if (!entry && (!read_number(text, &number) || number >= NO_VAL))
		return false;
	*user = (uid_t)number;
	return true;
}
