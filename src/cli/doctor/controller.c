/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks which plugin the running controller has really loaded. */
#include "cli/doctor/controller.h"

#include <stdlib.h>
#include <string.h>

#include "cli/doctor/findings.h"
#include "cli/doctor/identity.h"
#include "cli/doctor/process.h"
#include "cli/installation.h"

#define DEFAULT_PORT 6817 /* Slurm's, without SlurmctldPort */

static bool may_be_berth(const char *path)
{
	return strstr(path, DELETED_MARK) || identify_plugin(path).is_berth;
}

static void check_mode(struct doctor *doctor, pid_t controller, const char *path)
{
	bool is_shadow = identify_plugin(path).is_shadow;
	const char *mode = is_shadow ? " in shadow mode, and stock decides" : "";

	if (is_shadow == doctor->wants_shadow) {
		found_good(doctor, "slurmctld (pid %d) runs Berth%s: %s", controller, mode, path);
		return;
	}
	found_fault(doctor,
		    "slurmctld (pid %d) runs Berth%s, but PluginDir %s the shadow plugin: %s",
		    controller, mode, is_shadow ? "does not lead to" : "leads to", path);
	suggest_fix(doctor, "restart slurmctld, so that it follows slurm.conf");
}

static void check_loaded(struct doctor *doctor, pid_t controller)
{
	char *name = format_text("select_%s.so", doctor->select_type);
	/* In shadow mode, stock's file of the same name is loaded too. */
	char *path = mapped_library_if(controller, name, may_be_berth);

	if (!path)
		path = mapped_library(controller, name);
	if (!path) {
		found_fault(doctor, "slurmctld (pid %d) has not loaded %s", controller, name);
		suggest_fix(doctor, "restart slurmctld, so that it follows slurm.conf");
	} else if (strstr(path, DELETED_MARK)) {
		found_fault(doctor, "slurmctld (pid %d) runs a file since replaced or removed: %s",
			    controller, path);
		suggest_fix(doctor, "fix any fault above, then restart slurmctld");
	} else if (!identify_plugin(path).is_berth) {
		found_fault(doctor, "slurmctld (pid %d) runs %s, which is not Berth", controller,
			    path);
		suggest_fix(doctor, "fix any fault above, then restart slurmctld");
	} else {
		check_mode(doctor, controller, path);
	}
	free(path);
	free(name);
}

void check_controller(struct doctor *doctor)
{
	const struct setting *ports = conf_find(&doctor->conf, "SlurmctldPort");
	unsigned long port = ports ? strtoul(ports->value, NULL, 10) : DEFAULT_PORT;
	pid_t controller = find_slurmctld(port);

	if (controller > 0) {
		check_loaded(doctor, controller);
	} else if (!doctor->is_controller) {
		found_skipped(doctor, "this host is no controller; run berth doctor there too");
	} else if (controller == NO_LISTENER) {
		found_fault(doctor, "slurmctld is not running: nothing listens on port %lu", port);
		suggest_fix(doctor, "start slurmctld; if it ends at once, its log says why");
	} else {
		found_fault(doctor, "cannot see into the program that listens on port %lu", port);
		suggest_fix(doctor, "run berth doctor as root");
	}
}
