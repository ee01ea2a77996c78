/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth stats: shows what the plugin in this host's slurmctld has counted. */
#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/conf_path.h"
#include "cli/doctor/identity.h"
#include "cli/plugin_folders.h"
#include "cli/slurm_conf.h"
#include "cli/stats/as_json.h"
#include "cli/stats/as_prometheus.h"
#include "cli/stats/as_text.h"
#include "cli/text.h"
#include "stats/reader.h"

static const char usage[] =
	"Usage: berth stats [SLURM_CONF] [--json | --prometheus]\n\n"
	"Shows whether the slurmctld on this host has Berth loaded, and what Berth has decided. In\n"
	"shadow mode it also says whether it is safe to switch. Run it as root or SlurmUser.\n\n"
	"  SLURM_CONF    by default $SLURM_CONF, or the slurm.conf in one of the usual places\n"
	"  --json        print the figures as JSON\n"
	"  --prometheus  print them for node_exporter's textfile collector\n";

static const char *setting_or(const struct conf *conf, const char *key, const char *otherwise)
{
	const struct setting *setting = conf_find(conf, key);

	return setting ? setting->value : otherwise;
}

static uid_t slurm_user_of(const struct conf *conf)
{
	const char *name = setting_or(conf, "SlurmUser", "root");
	uid_t user;

	if (!find_user(name, &user))
		refuse(EXIT_FAILURE, "SlurmUser=%s is no user of this host", name);
	return user;
}

/*
 * Slurm does not tell the plugin when a backup hands back. Whichever controller is in charge keeps
 * writing the time and its own place to this file.
 */
static bool has_handed_back(const struct conf *conf, const struct stats_segment *segment)
{
	char path[PATH_MAX];
	struct {
		uint64_t time, place;
	} beat;

	snprintf(path, sizeof(path), "%s/heartbeat",
		 setting_or(conf, "StateSaveLocation", "/var/spool"));

	FILE *file = segment->backup ? fopen(path, "re") : NULL;

	if (!file)
		return false;

	bool whole = fread(&beat, sizeof(beat), 1, file) == 1;

	fclose(file);
	return whole && be64toh(beat.place) != segment->backup;
}

/* The file of Slurm's that has changed since a drop-in along PluginDir was built; or NULL. */
static const char *replaced_file(const struct conf *conf)
{
	static struct identity identity;
	size_t count;
	char **folders = plugin_folders(conf, &count);

	for (size_t i = 0; i < count && !identity.is_plugin; i++)
		identity = identify_in(folders[i], "cons_tres");
	free_plugin_folders(folders, count);
	return identity.is_stale ? identity.replaced : NULL;
}

/* It asks the controller nothing, so it answers while that is stuck. On a backup it reads a file.
 */
static struct figures read_figures(const char *path)
{
	/* These live as long as the process. */
	static struct conf conf;
	static struct stats_segment copy;
	struct berth_conf_error error;

	if (!conf_read(&conf, path, &error))
		refuse(EXIT_FAILURE, "%s", error.text);

	struct figures figures = {
		.controller = stats_controller_of(
			setting_or(&conf, "ClusterName", ""),
			strtoul(setting_or(&conf, "SlurmctldPort", "6817"), NULL, 10)),
	};
	uid_t slurm_user = slurm_user_of(&conf);

	/* To anyone else, Berth would seem to be absent. */
	if (geteuid() != 0 && geteuid() != slurm_user)
		refuse(EXIT_FAILURE, "only root and SlurmUser can read Berth's figures");

	enum stats_finding finding = stats_read(&figures.controller, slurm_user, &copy);

	if (finding == STATS_UNREADABLE)
		refuse(EXIT_FAILURE,
		       "slurmctld's figures are damaged, or from another version of Berth; restart slurmctld");
	if (finding == STATS_FOUND && !has_handed_back(&conf, &copy))
		figures.segment = &copy;
	if (finding == STATS_ABSENT)
		figures.built_for_another = replaced_file(&conf);
	return figures;
}

int stats_main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "json", no_argument, NULL, 'J' },
		{ "prometheus", no_argument, NULL, 'P' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int form = 0;

	for (int option; (option = next_option(argc, argv, "h", known)) != -1; form = option) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (form && form != option)
			refuse(EXIT_USAGE, "give --json or --prometheus, not both");
	}
	if (argc - optind > 1)
		refuse(EXIT_USAGE, "stats takes one slurm.conf");

	struct figures figures = read_figures(optind < argc ? argv[optind] : usual_slurm_conf());

	if (form == 'J')
		print_figures_as_json(&figures);
	else if (form == 'P')
		print_figures_as_prometheus(&figures);
	else
		print_figures_as_text(&figures);
	finish_output();
	return EXIT_SUCCESS;
}
