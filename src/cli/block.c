/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth block: shows, tries and operates the blocks of the torus plugin. */
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/block/draw.h"
#include "cli/block/inside.h"
#include "cli/block/list.h"
#include "cli/block/operate.h"
#include "cli/block/request.h"
#include "cli/text.h"

#define ACTIONS "error resume free recreate remove break repair fail"

static const char usage[] =
	"Usage: berth block [list]\n"
	"       berth block draw [--svg FILE]\n"
	"       berth block try [--conf FILE [--dims AxXxYxZ]] [--draw] [--svg FILE] REQUEST...\n"
	"       berth block box [--job ID] REQUEST\n"
	"       berth block steps [--job ID] CNODES...\n"
	"       berth block error|resume|free|recreate|remove BLOCK\n"
	"       berth block break|repair NODE DIMENSION\n"
	"       berth block fail CNODES\n\n"
	"list shows blocks and faults, and draw the machine. try places requests one after another,\n"
	"and changes nothing. box prints the nodes of a free box, for srun -w. steps divides a job's\n"
	"cnodes. The rest are for root and SlurmUser, and can end jobs; see berth-torus(7).\n\n"
	"A REQUEST is a number of nodes, the words of --network, or both: 16,conn=mesh. For try, it\n"
	"may also be at=BLOCK, or an operator's action in quotes.\n\n"
	"  --conf FILE    try an empty machine from this berth.conf, without a cluster\n"
	"  --dims SIZE    the file is a bluegene.conf, for this many midplanes\n"
	"  --draw         draw the machine afterwards\n"
	"  --svg FILE     draw a picture\n"
	"  -j, --job ID   look inside this job; by default $SLURM_JOB_ID\n";

static struct block_options parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "conf", required_argument, NULL, 'C' },
		{ "dims", required_argument, NULL, 'D' },
		{ "draw", no_argument, NULL, 'd' },
		{ "svg", required_argument, NULL, 'S' },
		{ "job", required_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct block_options options = { .job = getenv("SLURM_JOB_ID") };

	for (int option; (option = next_option(argc, argv, "j:h", known)) != -1;) {
		switch (option) {
		case 'C':
			options.conf = optarg;
			break;
		case 'D':
			options.dims = optarg;
			break;
		case 'd':
			options.draw = true;
			break;
		case 'S':
			options.picture = optarg;
			break;
		case 'j':
			options.job = optarg;
			break;
		default:
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
	}
	options.word_count = optind < argc ? argc - optind - 1 : 0;
	options.words = argv + optind + 1;
	return options;
}

static void check_usage(const char *action, const struct block_options *options)
{
	bool shows = is_one_of(action, "list draw");

	if (!shows && !is_one_of(action, "try box steps " ACTIONS))
		refuse(EXIT_USAGE, "'%s' is not an action; see 'berth block --help'", action);
	if (shows ? options->word_count
		  : !options->word_count || (is_one_of(action, "box") && options->word_count > 1))
		refuse(EXIT_USAGE, "wrong number of arguments for %s; see 'berth block --help'",
		       action);
	if (options->conf && !shows && !is_one_of(action, "try"))
		refuse(EXIT_USAGE, "--conf goes with list, draw and try");
	if (options->dims && !options->conf)
		refuse(EXIT_USAGE, "--dims needs --conf, with a bluegene.conf");
}

int block_main(int argc, char **argv)
{
	static struct live live; /* these live as long as the process */
	static struct block_model model;
	struct block_options options = parse_options(argc, argv);
	const char *action = optind < argc ? argv[optind] : "list";

	check_usage(action, &options);
	if (options.conf) {
		model_from_file(&model, options.conf, options.dims);
	} else {
		live_load(&live);
		model_from_cluster(&model, &live);
	}
	if (is_one_of(action, ACTIONS))
		operate(&model, action, &options);
	else if (is_one_of(action, "list"))
		list_blocks(&model);
	else if (is_one_of(action, "try"))
		try_requests(&model, &options);
	else if (is_one_of(action, "box"))
		print_box(&model, &options);
	else if (is_one_of(action, "steps"))
		print_steps(&model, &options);
	if (options.picture)
		draw_as_svg(&model, options.picture);
	if (options.draw || (is_one_of(action, "draw") && !options.picture))
		draw_as_text(&model);
	finish_output();
	return EXIT_SUCCESS;
}
