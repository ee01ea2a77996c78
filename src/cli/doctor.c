/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth doctor: checks that Berth is set up and loaded on this host. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/text.h"
#include "cli/doctor/alps.h"
#include "cli/doctor/controller.h"
#include "cli/doctor/files.h"
#include "cli/doctor/findings.h"
#include "cli/doctor/plugin_dir.h"
#include "cli/doctor/torus.h"

static const char usage[] =
	"Usage: berth doctor [SLURM_CONF] [--json]\n\n"
	"Checks this host: that the configuration files parse, that PluginDir leads to Berth, that\n"
	"Berth was built for this Slurm, and that the running slurmctld has loaded it. It changes\n"
	"nothing. Each fault comes with its fix, and makes the exit status 1.\n\n"
	"  SLURM_CONF    by default $SLURM_CONF, or the slurm.conf in one of the usual places\n"
	"  --json        print the findings as JSON\n";

static const struct {
	const char *name;
	void (*run)(struct doctor *doctor);
} checks[] = {
	{ "berth.conf", check_berth_conf },
	{ "torus", check_torus },
	{ "PluginDir", check_plugin_dir },
	{ "controller", check_controller },
	{ "ALPS", check_alps },
};

int doctor_main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'J' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	static struct doctor doctor = { .check = "slurm.conf" }; /* lives as long as the process */
	bool json = false;

	for (int option; (option = next_option(argc, argv, "h", known)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		json = true;
	}
	if (argc - optind > 1)
		errx(EXIT_USAGE, "doctor takes one slurm.conf");
	doctor.conf_path = argv[optind];

	if (check_slurm_conf(&doctor)) {
		for (size_t i = 0; i < COUNT_OF(checks); i++) {
			doctor.check = checks[i].name;
			checks[i].run(&doctor);
		}
	}
	if (json)
		print_findings_as_json(&doctor);
	else
		print_findings_as_text(&doctor);
	finish_output();
	return count_faults(&doctor) ? EXIT_FAILURE : EXIT_SUCCESS;
}
