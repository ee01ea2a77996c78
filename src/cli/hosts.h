/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Expands lists of hosts through libslurm, so that they mean just what they mean to Slurm. */
#ifndef BERTH_CLI_HOSTS_H
#define BERTH_CLI_HOSTS_H

/*
 * The names, with a NULL after the last; none if the list is NULL or libslurm cannot read it.
 * A list from a user must pass berth_excess_of_hosts() first, or memory may run out.
 */
char **expand_hosts(const char *list);

/* Releases such an array, and its names. */
void free_hosts(char **names);

#endif
