/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands of berth. Each takes its own words, and returns the exit status. */
#ifndef BERTH_CLI_COMMANDS_H
#define BERTH_CLI_COMMANDS_H

#define EXIT_USAGE 2

int block_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int layout_main(int argc, char **argv);
int map_main(int argc, char **argv);
int try_main(int argc, char **argv);
int why_main(int argc, char **argv);

#endif
