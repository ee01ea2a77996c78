/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "built_for.h"

#include "slurm/compat/release.h"
#include "system/binaries.h"

bool may_load(void)
{
	char path[PATH_MAX];

	/* Slurm's other programs lack this variable, and show the plugin no job or node. */
	if (!&slurmctld_config || !find_binary_not_loaded(slurm_binaries, path))
		return true;

	/* Nothing stands behind a plugin that is selected by name. */
	bool stock_follows = !strstr(slurm_conf.select_type, "berth");

	error("berth: Berth was built for another %s, and must be built again; %s", path,
	      stock_follows ? "stock takes over"
			    : "it is selected by name, so it is loaded anyway");
	return !stock_follows;
}
