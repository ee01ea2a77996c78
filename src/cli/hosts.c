/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/hosts.h"

#include <stdlib.h>

#include "slurm/compat/libslurm.h"
#include "cli/support.h"

char **expand_hosts(const char *list)
{
	host_list hosts = list ? slurm_hostlist_create(list) : NULL;
	char **names = NULL;
	size_t count = 0;

	for (char *name; hosts && (name = slurm_hostlist_shift(hosts));)
		*APPEND(names, count) = name;
	*APPEND(names, count) = NULL;
	if (hosts)
		slurm_hostlist_destroy(hosts);
	return names;
}

void free_hosts(char **names)
{
	for (char **name = names; *name; name++)
		free(*name);
	free(names);
}
