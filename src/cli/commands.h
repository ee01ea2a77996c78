/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands of berth. Each takes its own words, and returns the exit status. */
#ifndef BERTH_CLI_COMMANDS_H
#define BERTH_CLI_COMMANDS_H

#define EXIT_USAGE 2

/* Shows, tries and operates the blocks of the torus plugin. */
int block_main(int argc, char **argv);

/* Checks that Berth is set up and loaded on this host. */
int doctor_main(int argc, char **argv);

/* Shows which node would run which task. */
int layout_main(int argc, char **argv);

/* Shows what is used, free and stranded. */
int map_main(int argc, char **argv);

/* Shows what the plugin in this host's slurmctld has counted. */
int stats_main(int argc, char **argv);

/* Compares Berth with stock on a private copy of a cluster. */
int try_main(int argc, char **argv);

/* Says what keeps a job from running. */
int why_main(int argc, char **argv);

#endif
