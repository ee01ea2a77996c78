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
#include "cli/block/run.h"
#include "cli/text.h"

#define ACTIONS "error resume free recreate remove break repair fail"
#define LETTERS "j:t:h"

static const char usage[] =
	"Usage: berth block [list]\n"
	"       berth block draw [--svg FILE]\n"
	"       berth block try [--conf FILE [--dims AxXxYxZ]] [--time TIME] [--reservation NAME]\n"
	"                       [--draw] [--svg FILE] REQUEST...\n"
	"       berth block run [--job ID] SHAPE [SRUN_OPTION...] -- COMMAND\n"
	"       berth block box [--job ID] REQUEST\n"
	"       berth block steps [--job ID] CNODES...\n"
	"       berth block error|resume|free|recreate|remove BLOCK\n"
	"       berth block break|repair NODE DIMENSION\n"
	"       berth block fail CNODES\n\n"
	"list shows blocks and faults, and draw the machine. try places requests one after another,\n"
	"and changes nothing. run starts a step on a free box of the job's block, such as 4 or 2x2x1.\n"
	"box only prints the nodes of such a box, and steps how a job's cnodes divide. The rest are\n"
	"for root and SlurmUser, and can end jobs; see berth-torus(7).\n\n"
	"A REQUEST is a number of nodes, the words of --network, or both: 16,conn=mesh. For try, it\n"
	"may also be at=BLOCK, or an operator's action in quotes.\n\n"
	"  --conf FILE         try an empty machine from this berth.conf, without a cluster\n"
	"  --dims SIZE         the file is a bluegene.conf, for this many midplanes\n"
	"  -t, --time TIME     try jobs with this limit; by default the default partition's\n"
	"  --reservation NAME  try them in this reservation\n"
	"  --draw              draw the machine afterwards\n"
	"  --svg FILE          draw a picture\n"
	"  -j, --job ID        look inside this job; by default $SLURM_JOB_ID\n";

/* Reads options up to the next word that is none, if `letters` begins with +, or else all. */
static void read_options(int argc, char **argv, const char *letters, struct block_options *options)
{
	static const struct option known[] = {
		{ "conf", required_argument, NULL, 'C' },
		{ "dims", required_argument, NULL, 'D' },
		{ "draw", no_argument, NULL, 'd' },
		{ "svg", required_argument, NULL, 'S' },
		{ "job", required_argument, NULL, 'j' },
		{ "time", required_argument, NULL, 't' },
		{ "reservation", required_argument, NULL, 'R' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	for (int option; (option = next_option(argc, argv, letters, known)) != -1;) {
		switch (option) {
		case 'C':
			options->conf = optarg;
			break;
		case 'D':
			options->dims = optarg;
			break;
		case 'd':
			options->draw = true;
			break;
		case 'S':
			options->picture = optarg;
			break;
		case 'j':
			options->job = optarg;
			break;
		case 't':
			options->time = optarg;
			break;
		case 'R':
			options->reservation = optarg;
			break;
		default:
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		}
	}
}

/* Returns the action. What follows the shape of `run` is for srun. */
static const char *parse_options(int argc, char **argv, struct block_options *options)
{
	read_options(argc, argv, "+" LETTERS, options);
	if (optind == argc)
		return "list";
	argc -= optind;
	argv += optind;
	optind = 0; /* begins anew, with the action in the place of the program's name */
	read_options(argc, argv, is_one_of(*argv, "run") ? "+" LETTERS : LETTERS, options);
	options->word_count = argc - optind;
	options->words = argv + optind;
	return *argv;
}

static void check_usage(const char *action, const struct block_options *options)
{
	bool shows = is_one_of(action, "list draw");

	if (!shows && !is_one_of(action, "try run box steps " ACTIONS))
		refuse(EXIT_USAGE, "'%s' is not an action; see 'berth block --help'", action);
	if (shows ? options->word_count
		  : !options->word_count || (is_one_of(action, "box") && options->word_count > 1))
		refuse(EXIT_USAGE, "wrong number of arguments for %s; see 'berth block --help'",
		       action);
	if (options->conf && !shows && !is_one_of(action, "try"))
		refuse(EXIT_USAGE, "--conf goes with list, draw and try");
	if ((options->time || options->reservation) &&
	    (options->conf || !is_one_of(action, "try box")))
		refuse(EXIT_USAGE, "--time and --reservation go with try and box, on a cluster");
	if (options->dims && !options->conf)
		refuse(EXIT_USAGE, "--dims needs --conf, with a bluegene.conf");
}

int block_main(int argc, char **argv)
{
	static struct live live; /* these live as long as the process */
	static struct block_model model;
	struct block_options options = { .job = getenv("SLURM_JOB_ID") };
	const char *action = parse_options(argc, argv, &options);
	struct launch launch = { 0 };

	check_usage(action, &options);
	if (is_one_of(action, "run"))
		launch = read_launch(options.words + 1);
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
	else if (is_one_of(action, "run"))
		run_step(&model, &options, &launch);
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
