/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth try: replays a site's jobs under stock and under Berth, on a private copy of the cluster.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/text.h"
#include "cli/try/job_log.h"
#include "cli/try/report.h"

#define DEFAULT_SECONDS 120
#define MAX_SECONDS 1000000
#define MAX_SPEED 100.0

static const char usage[] =
	"Usage: berth try [SLURM_CONF] [--jobs FILE] [OPTION]...\n\n"
	"Replays jobs in simulated time, in private copies of slurmctld: under stock select/cons_tres,\n"
	"under Berth, and under Berth with deep backfill. It needs no root and contacts no other\n"
	"host, so a production slurm.conf is safe to name.\n\n"
	"  SLURM_CONF            the cluster to copy; by default, an example with CPU and GPU nodes\n"
	"  --jobs FILE           sacct's output with its header, or a Standard Workload Format log,\n"
	"                        gzipped or not; by default, jobs are made up\n"
	"  -p, --partition LIST  replay only these partitions\n"
	"  --load FACTOR         let jobs arrive this many times as fast, such as 1.2\n"
	"  --set KEY=VALUE       try a setting of your own in the tuned column; may be repeated\n"
	"  --time SECONDS        stop after about this long; by default, 120\n"
	"  --only COLUMN         run just one of stock, berth and tuned\n"
	"  --html FILE           also write the result as a page with charts\n"
	"  --json                print the result as JSON\n\n"
	"To make a log:\n"
	"  sacct -aXP -S now-14days -o JobID,Partition,Submit,Eligible,Start,Elapsed,Timelimit,\\\n"
	"NNodes,ReqCPUS,AllocCPUS,ReqMem,ReqTRES,Constraints,State > jobs.txt\n";

struct options {
	const char *conf;
	char *html; /* an absolute path */
	bool json;
};

static double parse_speed(const char *text)
{
	char *end;
	double speed = strtod(text, &end);

	if (*end || !(speed >= 1 / MAX_SPEED && speed <= MAX_SPEED))
		refuse(EXIT_USAGE, "--load takes a factor from %g to %g, such as 1.2, not '%s'",
		       1 / MAX_SPEED, MAX_SPEED, text);
	return speed;
}

static enum column parse_column(const char *text)
{
	for (enum column column = 0; column < COLUMNS; column++)
		if (is_one_of(text, column_names[column].key))
			return column;
	refuse(EXIT_USAGE, "--only takes stock, berth or tuned, not '%s'", text);
}

/* The trial works in another folder. A fault shows now, and an old page stays until the end. */
static char *writable_path(const char *name)
{
	char *here = *name == '/' ? NULL : getcwd(NULL, 0);
	char *path = format_text("%s%s%s", here ? here : "", here ? "/" : "", name);
	char *folder = path_beside(path, ".");
	struct stat status;
	bool exists = stat(path, &status) == 0;

	if (exists && S_ISDIR(status.st_mode))
		refuse(EXIT_FAILURE, "cannot write %s: %s", name, strerror(EISDIR));
	if ((*name != '/' && !here) || access(exists ? path : folder, W_OK) != 0)
		refuse(EXIT_FAILURE, "cannot write %s: %s", name, strerror(errno));
	free(folder);
	free(here);
	return path;
}

static void check_not_overwritten(const char *input, const char *html)
{
	struct stat read, written;

	if (input && html && stat(input, &read) == 0 && stat(html, &written) == 0 &&
	    read.st_dev == written.st_dev && read.st_ino == written.st_ino)
		refuse(EXIT_USAGE, "--html would overwrite %s", input);
}

static struct options parse_options(struct trial *trial, int argc, char **argv)
{
	static const struct option known[] = {
		{ "jobs", required_argument, NULL, 'j' },
		{ "partition", required_argument, NULL, 'p' },
		{ "load", required_argument, NULL, 'l' },
		{ "set", required_argument, NULL, 's' },
		{ "time", required_argument, NULL, 't' },
		{ "only", required_argument, NULL, 'o' },
		{ "html", required_argument, NULL, 'H' },
		{ "json", no_argument, NULL, 'J' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct options options = { 0 };

	for (int option; (option = next_option(argc, argv, "hp:", known)) != -1;) {
		switch (option) {
		case 'j':
			trial->workload.log = optarg;
			break;
		case 'p':
			append_item(&trial->partitions, ",", optarg);
			break;
		case 'l':
			trial->speed = parse_speed(optarg);
			break;
		case 's':
			tuning_add_wish(&trial->tuning, optarg);
			break;
		case 't':
			trial->seconds = (double)parse_number("--time", optarg, 1, MAX_SECONDS);
			break;
		case 'o':
			trial->only = parse_column(optarg);
			break;
		case 'H':
			free(options.html);
			options.html = writable_path(optarg);
			break;
		case 'J':
			options.json = true;
			break;
		default:
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
	}
	if (argc - optind > 1)
		refuse(EXIT_USAGE, "try takes one slurm.conf; a log of jobs goes after --jobs");
	if (trial->tuning.nwishes && !has_column(trial, TUNED))
		refuse(EXIT_USAGE, "--set changes the tuned column, which --only leaves out");
	options.conf = optind < argc ? argv[optind] : NULL;
	check_not_overwritten(options.conf, options.html);
	check_not_overwritten(trial->workload.log, options.html);
	return options;
}

int try_main(int argc, char **argv)
{
	/* Both live as long as the process. */
	static struct trial trial = { .speed = 1, .seconds = DEFAULT_SECONDS, .only = COLUMNS };
	static struct report report;
	struct options options = parse_options(&trial, argc, argv);
	mode_t users_mask = umask(077);

	site_load(&trial.site, options.conf);
	if (trial.workload.log)
		job_log_read(trial.workload.log, &trial.workload.jobs, &trial.workload.texts,
			     &trial.workload.skipped);
	trial_run(&trial);

	report_prepare(&report, &trial);
	if (options.json)
		report_as_json(&report);
	else
		report_as_text(&report);
	finish_output();
	if (options.html) {
		FILE *out;

		umask(users_mask);
		out = create_file(options.html);
		report_as_html(&report, out);
		finish_file(out, options.html);
		free(options.html);
	}
	return EXIT_SUCCESS;
}
