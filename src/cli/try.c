/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth try: compares Berth with stock on a private copy of a cluster. */
#include <err.h>
#include <getopt.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/text.h"
#include "cli/try/confine.h"
#include "cli/try/job_log.h"
#include "cli/try/report.h"

static const char usage[] =
	"Usage: berth try [SLURM_CONF] [--jobs FILE] [--json]\n\n"
	"Starts a private slurmctld with stock select/cons_tres and then with Berth, gives both\n"
	"the same jobs, and compares them. It takes about a minute, needs no root, and contacts\n"
	"no other host, so a production slurm.conf is safe to name.\n\n"
	"  SLURM_CONF    the cluster to copy; by default, an example of 1,024 nodes\n"
	"  --jobs FILE   'sacct --parsable2' output with its header, or a Standard Workload\n"
	"                Format log, gzipped or not; by default, jobs are made up\n"
	"  --json        print the result as JSON\n";

struct options {
	const char *conf;
	const char *job_log;
	bool json;
};

static struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "jobs", required_argument, NULL, 'j' },
		{ "json", no_argument, NULL, 'J' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct options options = { 0 };

	for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
		switch (option) {
		case 'j':
			options.job_log = optarg;
			break;
		case 'J':
			options.json = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "see 'berth try --help'");
		}
	}
	if (argc - optind > 1)
		errx(EXIT_USAGE, "try takes one slurm.conf; a log of jobs goes after --jobs");
	options.conf = optind < argc ? argv[optind] : NULL;
	return options;
}

int try_main(int argc, char **argv)
{
	static struct trial trial; /* lives as long as the process */
	struct options options = parse_options(argc, argv);
	struct steps steps;

	confine(argc, argv);
	site_load(&trial.site, options.conf);
	trial.job_log = options.job_log;
	if (options.job_log)
		job_log_read(options.job_log, &trial.jobs, &trial.skipped);
	trial_run(&trial);

	steps_plan(&steps, &trial);
	if (options.json)
		report_as_json(&trial, &steps);
	else
		report_as_text(&trial, &steps);
	steps_free(&steps);
	finish_output();
	return EXIT_SUCCESS;
}
