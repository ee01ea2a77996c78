/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/site.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/plugin_folders.h"
#include "cli/try/allowed.h"
#include "slurm/compat/libslurm.h"

#define DEFAULT_MAX_JOB_COUNT 10000

size_t count_hosts(const char *hosts)
{
	host_list list = slurm_hostlist_create(hosts);
	int count = list ? slurm_hostlist_count(list) : 0;

	if (list)
		slurm_hostlist_destroy(list);
	return count > 0 ? (size_t)count : 0;
}

static void add_note(struct site *site, const char *note)
{
	*APPEND(site->notes, site->nnotes) = note;
}

/* Removes global settings, and settings of records other than the first. */
static void remove_keys(struct conf *conf, const char *keys)
{
	size_t kept = 0;

	for (size_t i = 0; i < conf->nstatements; i++) {
		struct statement *statement = &conf->statements[i];

		for (size_t j = statement->nsettings; j-- > 1;) {
			if (!is_one_of(statement->settings[j].key, keys))
				continue;
			setting_free(&statement->settings[j]);
			statement->settings[j] = statement->settings[--statement->nsettings];
		}
		if (statement_is(statement, keys))
			statement_free(statement);
		else
			conf->statements[kept++] = *statement;
	}
	conf->nstatements = kept;
}

/* The site may be in shadow mode, and PluginDir may name only one of Berth's folders. */
static char *folders_but_berths(const struct conf *conf)
{
	size_t count;
	char **folders = plugin_folders(conf, &count);
	char *others = NULL;

	for (size_t i = 0; i < count; i++)
		if (!form_of_folder(folders[i]))
			append_item(&others, ":", folders[i]);
	free_plugin_folders(folders, count);
	return others;
}

/* Rewrites the SelectTypeParameters of a plugin that allocates whole nodes. */
static void allocate_cores(struct site *site)
{
	const struct setting *options = conf_find(&site->conf, "SelectTypeParameters");
	const char *old = options ? options->value : "";
	char *line;

	if (strcasestr(old, "CR_Core") || strcasestr(old, "CR_CPU") || strcasestr(old, "CR_Socket"))
		return;
	site->whole_nodes = true;
	site->new_select_options =
		format_text("%s", strcasestr(old, "CR_Memory") ? "CR_Core_Memory" : "CR_Core");
	remove_keys(&site->conf, "SelectTypeParameters");
	line = format_text("SelectTypeParameters=%s", site->new_select_options);
	conf_add_line(&site->conf, SLURM_CONF, (struct place){ .path = site->name }, line);
	free(line);
}

static void adapt_select_type(struct site *site)
{
	const struct setting *setting = conf_find(&site->conf, "SelectType");
	const char *type = setting ? setting->value : IMPLIED_SELECT_TYPE;

	if (is_one_of(type, "select/cons_tres cons_tres"))
		return;
	site->other_select_type = format_text("%s", type);
	if (!strcasestr(type, "cons_"))
		allocate_cores(site);
	add_note(site, site->whole_nodes
			       ? "Run as select/cons_tres, with whole nodes for every job."
			       : "Run as select/cons_tres.");
}

static void adapt_to_no_database(struct site *site)
{
	const struct setting *preempt = conf_find(&site->conf, "PreemptType");

	if (preempt && strcasestr(preempt->value, "qos")) {
		remove_keys(&site->conf, "PreemptType PreemptMode PreemptExemptTime");
		add_note(site,
			 "Run without preemption: preempt/qos needs the accounting database.");
	}
}

static void check_nodes_and_partitions(const struct site *site)
{
	size_t nodes = 0, partitions = 0;

	for (size_t i = 0; i < site->conf.nstatements; i++) {
		const struct statement *statement = &site->conf.statements[i];
		const char *name = statement->settings[0].value;

		if (is_one_of(name, "DEFAULT"))
			continue;
		partitions += statement_is(statement, "PartitionName");
		if (statement_is(statement, "NodeName")) {
			size_t count = count_hosts(name);

			if (count == 0)
				fail_at(statement->place, "'%s' is not a list of node names", name);
			nodes += count;
			if (nodes > MAX_NODES)
				fail_at(statement->place, "there are more than %d nodes",
					MAX_NODES);
		}
	}
	if (nodes == 0 || partitions == 0)
		fail_at((struct place){ .path = site->name }, "there is no %s line",
			nodes ? "PartitionName" : "NodeName");
}

/* slurmctld would wait a minute for the file. */
static void check_topology(const struct conf *conf)
{
	const struct statement *plugin = NULL;

	for (size_t i = 0; i < conf->nstatements; i++) {
		if (conf->statements[i].file == TOPOLOGY_CONF)
			return;
		if (statement_is(&conf->statements[i], "TopologyPlugin"))
			plugin = &conf->statements[i];
	}
	if (plugin && is_one_of(basename(plugin->settings[0].value), "tree block"))
		fail_at(plugin->place, "%s needs a topology.conf beside slurm.conf",
			plugin->settings[0].value);
}

/* It names only nodes and shapes, so it is safe to hand over unread. */
static void find_topology_yaml(struct site *site)
{
	char *path = path_beside(site->name, TOPOLOGY_YAML);

	if (HAVE_TOPOLOGY_YAML)
		site->topology_yaml = realpath(path, NULL);
	free(path);
}

void site_load(struct site *site, const char *path)
{
	const struct setting *scheduler, *parameters, *job_count;
	struct berth_conf_error error;

	*site = (struct site){ .name = path ? path : EXAMPLE_NAME };
	if (!path)
		example_read(&site->conf);
	else if (!conf_read(&site->conf, path, &error))
		errx(EXIT_FAILURE, "%s", error.text);

	if (conf_find(&site->conf, "PluginDir"))
		site->plugin_dir = folders_but_berths(&site->conf);
	parameters = conf_find(&site->conf, "SchedulerParameters");
	site->scheduler_parameters = format_text("%s", parameters ? parameters->value : "");
	job_count = conf_find(&site->conf, "MaxJobCount");
	site->max_job_count =
		job_count ? strtoul(job_count->value, NULL, 10) : DEFAULT_MAX_JOB_COUNT;
	scheduler = conf_find(&site->conf, "SchedulerType");
	if (scheduler && !strcasestr(scheduler->value, "backfill"))
		add_note(site, "Run with sched/backfill, which this site does not use.");
	adapt_select_type(site);
	adapt_to_no_database(site);
	remove_keys(&site->conf, "SelectType SchedulerType");

	keep_allowed_settings(&site->conf, &site->left_out);
	check_nodes_and_partitions(site);
	if (path)
		find_topology_yaml(site);
	if (!site->topology_yaml)
		check_topology(&site->conf);
}
