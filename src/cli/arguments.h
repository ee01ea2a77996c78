/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a command line. */
#ifndef BERTH_CLI_ARGUMENTS_H
#define BERTH_CLI_ARGUMENTS_H

#include <getopt.h>
#include <stdint.h>

/* Like getopt_long(), but exits with a message at an unknown or incomplete option. */
int next_option(int argc, char **argv, const char *letters, const struct option *known);

/* Reads the value of an option, or exits with a message that names the option. */
uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most);

#endif
