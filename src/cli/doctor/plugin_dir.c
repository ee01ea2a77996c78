/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks that SelectType and PluginDir lead Slurm to a Berth that it will accept. */
#include "cli/doctor/plugin_dir.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/findings.h"
#include "cli/doctor/identity.h"
#include "cli/installation.h"
#include "cli/plugin_folders.h"
#include "slurm/compat/libslurm.h"

#define THEN_RESTART ", then restart slurmctld"

struct search {
	const struct form *form;
	char **folders; /* of PluginDir, in order */
	size_t nfolders;
	const char *slurms_folder;
	const char *berths_folder;
	struct identity slurm;
};

static const struct form *selected_form(const struct doctor *doctor)
{
	for (size_t i = 0; i < COUNT_OF(berth_forms); i++)
		if (is_selected(doctor, berth_forms[i].select_type))
			return &berth_forms[i];
	return NULL;
}

static void survey_folders(struct search *search)
{
	for (size_t i = 0; i < search->nfolders; i++) {
		const char *folder = search->folders[i];
		const struct form *form = form_of_folder(folder);
		/* Berth has no select/linear, so that marks Slurm's own folder and version. */
		struct identity linear = identify_in(folder, "linear");

		if (!search->slurms_folder && linear.is_plugin) {
			search->slurms_folder = folder;
			search->slurm = linear;
		}
		if (!search->berths_folder &&
		    (form ? strcmp(form->select_type, search->form->select_type) == 0
			  : identify_in(folder, search->form->select_type).is_berth))
			search->berths_folder = folder;
	}
}

/* The line with Berth's folder first, the site's other folders kept, and Slurm's present. */
static void suggest_line(struct doctor *doctor, const struct search *search)
{
	const char *first = search->berths_folder;
	/* A site that comes from stock should watch Berth before it relies on it. */
	bool shadows = !first && search->form == DROP_IN_FORM;
	char *line = first ? format_text("%s", first)
			   : format_text("%s%s", install_prefix(),
					 shadows ? SHADOW_FOLDER : search->form->folder);

	for (size_t i = 0; i < search->nfolders; i++)
		if (search->folders[i] != first && !form_of_folder(search->folders[i]))
			append_item(&line, ":", search->folders[i]);
	if (!search->slurms_folder && !strstr(line, BERTH_SLURM_PLUGIN_DIR))
		append_item(&line, ":", BERTH_SLURM_PLUGIN_DIR);
	suggest_fix(
		doctor, "set PluginDir=%s in slurm.conf" THEN_RESTART "%s", line,
		shadows ? "; stock still decides, until you put the folder cons in the place of shadow"
			: "");
	free(line);
}

static void check_folders_exist(struct doctor *doctor, const struct search *search)
{
	for (size_t i = 0; i < search->nfolders; i++) {
		const char *folder = search->folders[i];
		struct stat status;
		int cause = stat(folder, &status) != 0 ? errno
			    : S_ISDIR(status.st_mode)  ? 0
						       : ENOTDIR;

		if (!cause)
			continue;
		found_fault(doctor, "%s: %s; every Slurm command on this host will fail", folder,
			    strerror(cause));
		suggest_fix(doctor, "mkdir -p '%s', on every host that reads slurm.conf", folder);
	}
}

/* What is wrong with the list as written, or NULL. */
static const char *flaw_of_order(const struct search *search)
{
	bool past_berth = false;

	if (!search->berths_folder)
		return "none of the folders is Berth's for this SelectType";
	if (!search->slurms_folder)
		return "none of the folders has Slurm's own plugins";
	for (size_t i = 0; i < search->nfolders; i++) {
		const char *folder = search->folders[i];

		if (folder == search->berths_folder)
			past_berth = true;
		else if (form_of_folder(folder))
			return "more than one of the folders is Berth's";
		else if (!past_berth && identify_in(folder, "cons_tres").is_plugin)
			return "Berth's folder must come before Slurm's own";
	}
	return NULL;
}

static void check_version(struct doctor *doctor, const struct search *search)
{
	const char *folder = search->berths_folder, *type = search->form->select_type;
	const char *wanted = search->slurm.slurm_version;
	struct identity berth = identify_in(folder, type);
	bool is_drop_in = search->form == DROP_IN_FORM;
	bool same_version = berth.is_berth && strcmp(berth.slurm_version, wanted) == 0;

	doctor->check = "version";
	doctor->wants_shadow = berth.is_shadow;
	if (same_version && !berth.is_stale) {
		found_good(doctor, "%s/select_%s.so was built for this Slurm, %s", folder, type,
			   wanted);
		return;
	}
	if (same_version) {
		found_fault(doctor, "%s/select_%s.so was built for another %s, and %s", folder,
			    type, berth.replaced,
			    is_drop_in ? "stands aside for stock" : "may misread its records");
	} else if (berth.is_berth) {
		found_fault(doctor,
			    "%s/select_%s.so was built for Slurm %s, but Slurm is %s and %s",
			    folder, type, berth.slurm_version, wanted,
			    is_drop_in ? "passes over it to stock" : "refuses it");
	} else if (doctor->is_controller || (!is_drop_in && EVERY_HOST_LOADS_SELECT)) {
		found_fault(doctor, "%s has no readable select_%s.so of Berth's", folder, type);
	} else {
		found_skipped(doctor, "%s has no plugin; only a controller needs it", folder);
		return;
	}
	suggest_fix(
		doctor,
		"install a Berth built for Slurm %s as it is installed (berth-rebuild does that "
		"for Debian packages)" THEN_RESTART,
		wanted);
}

void check_plugin_dir(struct doctor *doctor)
{
	const struct setting *setting = conf_find(&doctor->conf, "PluginDir");
	struct search search = { .form = selected_form(doctor) };
	const char *flaw;

	if (!search.form) {
		found_fault(doctor, "SelectType is select/%s, which Berth does not provide",
			    doctor->select_type);
		/* Jobs survive the change from cons_res, and from no other. */
		suggest_fix(
			doctor,
			"%sset SelectType=select/cons_tres in slurm.conf, and restart every daemon",
			is_one_of(doctor->select_type, "cons_res") ? "" : "drain the cluster, ");
		search.form = DROP_IN_FORM;
	}
	search.folders = plugin_folders(&doctor->conf, &search.nfolders);
	survey_folders(&search);
	check_folders_exist(doctor, &search);

	flaw = flaw_of_order(&search);
	if (flaw) {
		found_fault(doctor, "%s",
			    setting ? flaw : "it is not set, so Slurm cannot see Berth");
		suggest_line(doctor, &search);
	} else {
		found_good(doctor, "%s comes before Slurm's own folder", search.berths_folder);
	}
	if (search.berths_folder && search.slurms_folder)
		check_version(doctor, &search);
	free_plugin_folders(search.folders, search.nfolders);
}
