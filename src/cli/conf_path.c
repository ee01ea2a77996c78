/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Knows where sites keep slurm.conf. */
#include "cli/conf_path.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/support.h"

const char *usual_slurm_conf(void)
{
	static const char *const places[] = {
		"/etc/slurm/slurm.conf", BERTH_SLURM_PLUGIN_DIR "/../../etc/slurm.conf",
		"/run/slurm/conf/slurm.conf", /* slurmd's copy, in a configless cluster */
	};
	const char *named = getenv("SLURM_CONF");

	if (named && *named)
		return named;
	for (size_t i = 0; i < COUNT_OF(places); i++)
		if (access(places[i], F_OK) == 0)
			return places[i];
	return places[0];
}
