/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the site from its files and Slurm's nodes, and the block table from the saved state. */
#include "torus.h"

#include <sys/stat.h>

struct torus_state torus;

static struct {
	struct berth_conf *berth, *bluegene;
	bool tried;
} files;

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

static void point_out_limits(const struct berth_site *site)
{
	if (slurm_conf.preempt_mode & (PREEMPT_MODE_SUSPEND | PREEMPT_MODE_GANG))
		error("berth: PreemptMode: a suspended job keeps its block, so only CANCEL and REQUEUE make room");
	if (!site->midplane && files.bluegene)
		error("berth: %s is not used, because berth.conf describes a torus",
		      files.bluegene->path);
	if (site->midplane && berth_conf_find(files.bluegene, "AltMloaderImage"))
		info("berth: AltMloaderImage: jobs cannot choose an image; blocks boot MloaderImage");
	BERTH_FOR_EACH_BIT(index, site->nodes, site->midplane ? site->node_count : 0) {
		if (node_record_table_ptr[index]->tot_cores % BERTH_CNODES) {
			error("berth: the cores of %s are no multiple of 512, so jobs get whole midplanes",
			      site->names[index]);
			break;
		}
	}
}

/* A damaged file is kept for the operator to look at. */
static void load_state(struct berth_block_table *table)
{
	char *path = xstrdup_printf("%s/" BERTH_TORUS_STATE, torus.folder);
	char *text = read_file(path);
	const char *cause = text || errno == ENOENT ? NULL : slurm_strerror(errno);
	uint32_t dropped = 0;

	if (text)
		cause = berth_block_table_restore(table, text, &dropped);
	if (cause) {
		char *aside = xstrdup_printf("%s.damaged", path);

		error("berth: cannot use %s: %s. It is set aside as %s. Running jobs keep their blocks; faults and idle blocks are forgotten",
		      path, cause, aside);
		if (rename(path, aside))
			error("berth: cannot rename %s: %m", path);
		xfree(aside);
	}
	if (dropped)
		info("berth: %u lines of %s no longer suit the configuration", dropped, path);
	xfree(text);
	xfree(path);
}

static void drop_site(void)
{
	berth_block_table_destroy(torus.table);
	berth_site_destroy(torus.site);
	torus.table = NULL;
	torus.site = NULL;
	xfree(torus.cells);
	xfree(torus.outside);
}

/* Starts a block table with the last one's blocks and faults, but no jobs. The site may be the
 * same. */
static void adopt(struct berth_site *site)
{
	bool stood_by = __atomic_exchange_n(&torus.stood_by, false, __ATOMIC_RELAXED);
	char *saved = torus.table && !stood_by ? berth_block_table_save(torus.table) : NULL;
	struct berth_block_table *table = site ? berth_block_table_create(site) : NULL;
	uint32_t dropped;

	if (table && (!saved || berth_block_table_restore(table, saved, &dropped)))
		load_state(table);
	free(saved);
	if (site == torus.site) {
		berth_block_table_destroy(torus.table);
		torus.table = NULL;
		torus.site = NULL;
	}
	drop_site();
	if (!table) {
		berth_site_destroy(site);
		error("berth: there is no usable torus; no job starts until that is corrected and slurmctld is reconfigured");
		return;
	}
	torus.site = site;
	torus.table = table;
	torus.cells = xcalloc(BERTH_WORDS(BERTH_MAX_CELLS), sizeof(uint64_t));
	torus.outside = xcalloc(BERTH_WORDS(site->node_count), sizeof(uint64_t));
	berth_bits_not(torus.outside, site->nodes, site->node_count);
}

static bool is_first_start(void)
{
	return !files.tried && !getenv("SLURMCTLD_RECONF");
}

void torus_configure(void)
{
	struct berth_conf *berth = NULL;
	struct berth_conf *bluegene = NULL;
	struct berth_conf_error problem;
	struct berth_site *site = NULL;

	if (!torus.folder)
		torus.folder =
			xstrdup_printf("%s/" BERTH_TORUS_FOLDER, slurm_conf.state_save_location);
	if (mkdir(torus.folder, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH) && errno != EEXIST)
		error("berth: cannot make %s: %m", torus.folder);
	if (read_optional("berth.conf", &berth, &problem) &&
	    read_optional("bluegene.conf", &bluegene, &problem))
		site = make_site(berth, bluegene, &problem);
	if (!site && is_first_start())
		fatal("berth: %s", problem.text);
	files.tried = true;
	berth_conf_destroy(site ? files.berth : berth);
	berth_conf_destroy(site ? files.bluegene : bluegene);
	if (site) {
		files.berth = berth;
		files.bluegene = bluegene;
		point_out_limits(site);
		adopt(site);
	} else {
		error("berth: %s%s", problem.text,
		      torus.site ? "; keeping the last good settings" : "");
	}
	agent_start();
}

static bool nodes_are_as_known(void)
{
	if (!torus.site || torus.site->node_count != (uint32_t)node_record_count)
		return false;
	for (int i = 0; i < node_record_count; i++)
		if (xstrcmp(torus.site->names[i],
			    node_record_table_ptr[i] ? node_record_table_ptr[i]->name : NULL))
			return false;
	return true;
}

void torus_reset(void)
{
	struct berth_site *site = torus.site;
	struct berth_conf_error problem;

	if (!nodes_are_as_known()) {
		site = NULL;
		if ((files.berth || files.bluegene) &&
		    !(site = make_site(files.berth, files.bluegene, &problem)))
			error("berth: %s", problem.text);
	}
	adopt(site);
	selection_reset();
	plan_forget();
	agent_wake();
}

void torus_free(void)
{
	agent_stop();
	drop_site();
	held_jobs_free();
	berth_conf_destroy(files.berth);
	berth_conf_destroy(files.bluegene);
	files.berth = files.bluegene = NULL;
	xfree(torus.folder);
}
