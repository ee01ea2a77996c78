/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds Slurm's own cons_tres along PluginDir, and loads it. */
#include "slurm/shadow/stock.h"

#include <dlfcn.h>

struct stock stock;

static void *library;

/* Slurm passes over a plugin for another version, too. */
static bool is_stock(void *candidate)
{
	const char *name = dlsym(candidate, "plugin_name");
	const uint32_t *version = dlsym(candidate, "plugin_version");

	return name && strncmp(name, "Berth", strlen("Berth")) != 0 && version &&
	       *version == SLURM_VERSION_NUMBER;
}

/*
 * Slurm loads every plugin with RTLD_LOCAL, as this does. So though stock and this plugin export
 * the same names, neither can bind to the other's.
 */
static void *open_stock(void)
{
	char *folders = xstrdup(slurm_conf.plugindir);
	char *rest = folders;
	void *found = NULL;

	for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
		char *path = xstrdup_printf("%s/select_cons_tres.so", folder);
		void *candidate = dlopen(path, RTLD_LAZY | RTLD_LOCAL);

		if (candidate && is_stock(candidate))
			found = candidate;
		else if (candidate)
			dlclose(candidate);
		xfree(path);
	}
	xfree(folders);
	return found;
}

#define FIND_CALL(type, name, parameters, arguments)                            \
	stock.name = (__typeof__(stock.name))dlsym(library, "select_p_" #name); \
	complete &= stock.name != NULL;

static bool start_stock(void)
{
	int (*start)(void) = (int (*)(void))dlsym(library, "init");
	bool complete = start;

	STOCK_CALLS(FIND_CALL)
	return complete && start() == SLURM_SUCCESS;
}

bool stock_load(void)
{
	if (library)
		return true;
	library = open_stock();
	if (library && start_stock())
		return true;
	error("berth: the shadow plugin needs Slurm's own select_cons_tres.so, and found none that works in PluginDir=%s",
	      slurm_conf.plugindir);
	if (library)
		dlclose(library);
	library = NULL;
	return false;
}

void stock_unload(void)
{
	if (!library)
		return;

	void (*stop)(void) = (void (*)(void))dlsym(library, "fini");

	if (stop)
		stop();
	dlclose(library);
	library = NULL;
}
