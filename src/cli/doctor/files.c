/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks that slurm.conf and berth.conf parse. */
#include "cli/doctor/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "berth/torus_site.h"
#include "cli/conf_path.h"
#include "cli/doctor/findings.h"
#include "slurm/compat/libslurm.h"

static bool names_this_host_as_controller(const struct conf *conf)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, HOST_NAME_MAX);
	host[strcspn(host, ".")] = '\0';
	for (size_t i = 0; i < conf->nstatements; i++) {
		const char *name = conf->statements[i].settings[0].value;
		size_t length = strcspn(name, ".(");

		if (statement_is(&conf->statements[i],
				 "SlurmctldHost ControlMachine BackupController") &&
		    ((length == strlen(host) && starts_with(name, host)) ||
		     starts_with(name, "localhost")))
			return true;
	}
	return false;
}

bool check_slurm_conf(struct doctor *doctor)
{
	const struct setting *select_type;
	struct berth_conf_error error;

	if (!doctor->conf_path)
		doctor->conf_path = usual_slurm_conf();
	if (!conf_read(&doctor->conf, doctor->conf_path, &error)) {
		found_fault(doctor, "%s", error.text);
		suggest_fix(doctor, error.no_file ? "name the file: berth doctor PATH/slurm.conf"
						  : "correct the file before Slurm next reads it");
		return false;
	}
	found_good(doctor, "%s and the files of Slurm's beside it parse", doctor->conf_path);

	select_type = conf_find(&doctor->conf, "SelectType");
	doctor->select_type = basename(select_type ? select_type->value : IMPLIED_SELECT_TYPE);
	doctor->is_controller = names_this_host_as_controller(&doctor->conf);
	return true;
}

void check_berth_conf(struct doctor *doctor)
{
	char *path = path_beside(doctor->conf_path, "berth.conf");
	struct berth_conf_error error;
	struct berth_conf *conf = berth_conf_read(path, &error);

	if (conf && berth_site_check_conf(conf, &error))
		found_good(doctor, "%s parses", path);
	else if (error.no_file)
		found_good(doctor, "there is none; it is optional");
	else
		found_bad_file(doctor, &error);
	berth_conf_destroy(conf);
	free(path);
}
