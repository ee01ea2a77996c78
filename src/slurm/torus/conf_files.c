/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads berth.conf and bluegene.conf, and makes a site of them and Slurm's nodes. */
#include "slurm/torus/conf_files.h"

#include "slurm/compat/release.h"

static bool read_optional(char *name, struct berth_conf **conf, struct berth_conf_error *problem)
{
	char *path = get_extra_conf_path(name);

	*conf = berth_conf_read(path, problem);
	xfree(path);
	return *conf || problem->no_file;
}

static struct berth_site *make_site(const struct berth_conf *berth,
				    const struct berth_conf *bluegene,
				    struct berth_conf_error *problem)
{
	const char **names = xcalloc(node_record_count + 1, sizeof(char *));

	for (int i = 0; i < node_record_count; i++)
		names[i] = node_record_table_ptr[i] ? node_record_table_ptr[i]->name : NULL;

	struct berth_site *site = berth_site_create(
		&(struct berth_site_source){ berth, bluegene, names, node_record_count }, problem);

	xfree(names);
	return site;
}

static void point_out_limits(const struct conf_files *files, const struct berth_site *site)
{
	if (slurm_conf.preempt_mode & (PREEMPT_MODE_SUSPEND | PREEMPT_MODE_GANG))
		error("berth: PreemptMode: a suspended job keeps its block, so only CANCEL and REQUEUE make room");
	if (!site->midplane && files->bluegene)
		error("berth: %s is not used, because berth.conf describes a torus",
		      files->bluegene->path);
	if (site->midplane && berth_conf_find(files->bluegene, "AltMloaderImage"))
		info("berth: AltMloaderImage: jobs cannot choose an image; blocks boot MloaderImage");
	BERTH_FOR_EACH_BIT(index, site->nodes, site->midplane ? site->node_count : 0) {
		if (node_record_table_ptr[index]->tot_cores % BERTH_CNODES) {
			error("berth: the cores of %s are no multiple of 512, so jobs get whole midplanes",
			      site->names[index]);
			break;
		}
	}
}

struct berth_site *conf_files_read(struct conf_files *files, struct berth_conf_error *problem)
{
	struct conf_files read = { 0 };
	struct berth_site *site = NULL;

	if (read_optional("berth.conf", &read.berth, problem) &&
	    read_optional("bluegene.conf", &read.bluegene, problem))
		site = make_site(read.berth, read.bluegene, problem);
	if (!site) {
		conf_files_free(&read);
		return NULL;
	}
	conf_files_free(files);
	*files = read;
	point_out_limits(files, site);
	return site;
}

struct berth_site *conf_files_remake_site(const struct conf_files *files)
{
	struct berth_conf_error problem;

	if (!files->berth && !files->bluegene)
		return NULL;

	struct berth_site *site = make_site(files->berth, files->bluegene, &problem);

	if (!site)
		error("berth: %s", problem.text);
	return site;
}

void conf_files_free(struct conf_files *files)
{
	berth_conf_destroy(files->berth);
	berth_conf_destroy(files->bluegene);
	*files = (struct conf_files){ 0 };
}
