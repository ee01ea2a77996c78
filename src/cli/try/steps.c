/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/steps.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/installation.h"

#define USUAL_PREFIX "/usr/local"

static struct step *add_step(struct steps *steps, const char *instruction)
{
	steps->list[steps->count] = (struct step){ .instruction = instruction };
	return &steps->list[steps->count++];
}

/* Production must not come to depend on a build folder. */
static bool is_staged(void)
{
	char *marker = format_text("%s/../config.status", install_prefix());
	bool staged = access(marker, F_OK) == 0;

	free(marker);
	return staged;
}

static char *conf_lines(const struct trial *trial, const char *folder, const char *quote)
{
	const struct site *site = &trial->site;
	const char *others = site->plugin_dir ? site->plugin_dir : trial->stock_plugin_dir;
	char *lines = format_text("PluginDir=%s%s:%s%s", quote, folder, others, quote);

	if (site->other_select_type)
		append_item(&lines, "\n", "SelectType=select/cons_tres");
	if (site->new_select_options)
		append_item(&lines, "\nSelectTypeParameters=", site->new_select_options);
	return lines;
}

void steps_plan(struct steps *steps, const struct trial *trial)
{
	const struct site *site = &trial->site;
	bool staged = is_staged();
	char *folder = format_text("%s/" PLUGIN_FOLDER, staged ? USUAL_PREFIX : install_prefix());
	const char *quote = strchr(folder, ' ') ? "\"" : "";

	steps->count = 0;
	if (staged)
		add_step(steps,
			 "Install Berth on the controller's host; this copy is in a build folder:")
			->lines =
			format_text("./configure --prefix=" USUAL_PREFIX " --with-slurm-build=DIR\n"
				    "make && sudo make install");
	add_step(steps,
		 "Create this folder on every host that reads slurm.conf, even if it stays empty:")
		->lines = format_text("mkdir -p %s%s%s", quote, folder, quote);
	if (site->other_select_type && !strcasestr(site->other_select_type, "cons_res"))
		add_step(steps,
			 "Drain the cluster first: jobs do not survive this change of SelectType.");
	add_step(
		steps,
		"Set in slurm.conf (or first let stock decide while Berth watches: see install.md):")
		->lines = conf_lines(trial, folder, quote);
	if (site->whole_nodes)
		add_step(steps, "Keep whole-node jobs by setting on every partition:")->lines =
			format_text("OverSubscribe=EXCLUSIVE");
	add_step(
		steps,
		site->other_select_type
			? "Restart slurmctld and every slurmd."
			: "Hand slurm.conf out, restart slurmctld and any backup, and run scontrol reconfigure. Running jobs carry on.");
	if (tuning_helped(trial))
		add_step(steps, "Once Berth has proved itself, tune Slurm in slurm.conf:")->lines =
			tuning_lines(&trial->tuning);
	free(folder);
}
