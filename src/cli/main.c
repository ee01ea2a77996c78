/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth: hands the command line to a subcommand. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/support.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "try", try_main, "compare Berth with stock Slurm on a private copy of a cluster" },
	{ "doctor", doctor_main, "check that Berth is set up and loaded on this host" },
	{ "stats", stats_main, "show whether Berth is loaded, and what it has decided" },
	{ "why", why_main, "say what keeps a job from running, and what would fit" },
	{ "map", map_main, "show what is used, free and stranded on each node" },
	{ "layout", layout_main, "show which node srun would give each task" },
	{ "block", block_main, "list, draw, try and operate the blocks of a torus" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: berth COMMAND [ARGUMENT...]\n"
	      "       berth [COMMAND] --help | --version\n\n"
	      "Commands:\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
	fputs("\n'berth COMMAND --help' describes one command.\n", out);
}

static int print_version(void)
{
	puts("berth " BERTH_VERSION " for Slurm " BERTH_SLURM_VERSION);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	switch (getopt_long(argc, argv, "+hV", options, NULL)) {
	case 'h':
		print_usage(stdout);
		return EXIT_SUCCESS;
	case 'V':
		return print_version();
	case '?':
		print_usage(stderr);
		return EXIT_USAGE;
	default:
		break;
	}
	if (optind == argc) {
		print_usage(stderr);
		return EXIT_USAGE;
	}

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		int first = optind;

		if (strcmp(argv[first], commands[i].name) != 0)
			continue;
		if (first + 1 < argc && strcmp(argv[first + 1], "--version") == 0)
			return print_version();
		optind = 0; /* makes getopt start afresh */
		return commands[i].main(argc - first, argv + first);
	}
	errx(EXIT_USAGE, "'%s' is not a command; see 'berth --help'", argv[optind]);
}
