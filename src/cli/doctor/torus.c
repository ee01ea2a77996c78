/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks that the torus plugin can find its machine among the nodes of slurm.conf. */
#include "cli/doctor/torus.h"

#include <stdlib.h>
#include <strings.h>

#include "cli/block/model.h"
#include "cli/doctor/findings.h"
#include "cli/hosts.h"

static char **configured_nodes(const struct conf *conf, size_t *count)
{
	char **names = NULL;

	for (size_t i = 0; i < conf->nstatements; i++) {
		const struct statement *statement = &conf->statements[i];

		if (statement->file != SLURM_CONF || !statement_is(statement, "NodeName") ||
		    !strcasecmp(statement->settings->value, "DEFAULT"))
			continue;

		char **listed = expand_hosts(statement->settings->value);

		for (char **name = listed; *name; name++)
			*APPEND(names, *count) = *name;
		free(listed); /* its names have moved */
	}
	*APPEND(names, *count) = NULL;
	return names;
}

void check_torus(struct doctor *doctor)
{
	if (!is_selected(doctor, "berth_torus"))
		return;
	if (!doctor->is_controller) {
		found_skipped(doctor, "only the controller's host needs the machine's description");
		return;
	}

	size_t count = 0;
	char **names = configured_nodes(&doctor->conf, &count);
	struct berth_conf_error error;
	struct berth_site *site =
		site_beside(doctor->conf_path, (const char *const *)names, count, &error);

	if (!site)
		found_bad_file(doctor, &error);
	for (uint32_t i = 0; site && i < site->pod_count; i++)
		found_good(doctor, "%s has %u places for %s", site->pods[i].name,
			   site->pods[i].torus->cells, site->midplane ? "midplanes" : "nodes");
	berth_site_destroy(site);
	free_hosts(names);
}
