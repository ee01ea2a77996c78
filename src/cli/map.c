/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth map: shows what is used on each node, and why the rest is idle. */
#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/map/as_json.h"
#include "cli/map/as_svg.h"
#include "cli/map/as_text.h"
#include "cli/text.h"

#define MOST_ROWS 64

static const char usage[] =
	"Usage: berth map [-p PARTITION] [-t TIME] [--long] [--svg FILE] [--json]\n\n"
	"Shows each node's cores, memory and GPUs, and why each idle GPU is idle: it is\n"
	"free, planned for a job, reserved, stranded (no cores or memory beside it), or\n"
	"down. Free means that a job with the partition's defaults could have it now.\n\n"
	"  -p, --partition NAME  only this partition\n"
	"  -t, --time TIME       that job's time limit, as for sbatch\n"
	"  -l, --long            a row for each node, even if there are more than 64\n"
	"  --svg FILE            draw a picture instead\n"
	"  --json                print the figures as JSON\n";

struct options {
	struct chart_options chart;
	const char *picture;
	bool json, rows;
};

static struct options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "partition", required_argument, NULL, 'p' },
		{ "time", required_argument, NULL, 't' },
		{ "long", no_argument, NULL, 'l' },
		{ "svg", required_argument, NULL, 'S' },
		{ "json", no_argument, NULL, 'J' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct options options = { 0 };

	for (int option; (option = next_option(argc, argv, "p:t:lh", known)) != -1;) {
		switch (option) {
		case 'p':
			options.chart.partition = optarg;
			break;
		case 't':
			options.chart.minutes = parse_minutes("--time", optarg);
			break;
		case 'l':
			options.rows = true;
			break;
		case 'S':
			options.picture = optarg;
			break;
		case 'J':
			options.json = true;
			break;
		default:
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
	}
	if (optind < argc)
		refuse(EXIT_USAGE, "map takes only options, not '%s'; a partition goes after -p",
		       argv[optind]);
	return options;
}

static void draw(const struct chart *chart, const char *path)
{
	FILE *out = create_file(path);

	chart_as_svg(chart, out);
	finish_file(out, path);
}

int map_main(int argc, char **argv)
{
	static struct chart chart; /* lives as long as the process */
	struct options options = parse_options(argc, argv);

	chart_load(&chart, &options.chart);
	if (options.picture)
		draw(&chart, options.picture);
	if (options.json)
		chart_as_json(&chart);
	else if (!options.picture)
		chart_as_text(&chart, options.rows || chart.node_count <= MOST_ROWS);
	finish_output();
	return EXIT_SUCCESS;
}
