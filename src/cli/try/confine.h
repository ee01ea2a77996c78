/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps this process and its children away from the real cluster. */
#ifndef BERTH_CLI_TRY_CONFINE_H
#define BERTH_CLI_TRY_CONFINE_H

#define LOOPBACK_LIBRARY "berth_loopback.so"

/* Starts the subcommand again with loopback.c preloaded, unless it is already. Then empties
 * the environment of all but a few harmless variables. */
void confine(int argc, char **argv);

#endif
