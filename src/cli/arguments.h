/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a command line. */
#ifndef BERTH_CLI_ARGUMENTS_H
#define BERTH_CLI_ARGUMENTS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Like getopt_long(), but exits with a message at an unknown or incomplete option. */
int next_option(int argc, char **argv, const char *letters, const struct option *known);

/* Likewise, with a hint at the end of that message. */
int next_option_or_hint(int argc, char **argv, const char *letters, const struct option *known,
			const char *hint);

/* Reads the value of an option, or exits with a message that names the option. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most);

/* Likewise for a time limit as sbatch takes it. Gives INFINITE for none, which 0 means too. */
uint32_t parse_minutes(const char *option, const char *text);

/* Takes a user's name or number, as Slurm does. False if it is neither. */
bool find_user(const char *text, uid_t *user);

#endif
