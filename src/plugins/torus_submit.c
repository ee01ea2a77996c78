/* SPDX-License-Identifier: GPL-2.0-or-later */
/* job_submit/berth_torus: hands each new job to the select plugin beside it, which knows the torus.
 */
#include "slurm/torus/companion.h"

#include <dlfcn.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

const char plugin_name[] = "Berth: sizes that a torus can give";
const char plugin_type[] = "job_submit/berth_torus";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void)
{
	return SLURM_SUCCESS;
}

int fini(void)
{
	return SLURM_SUCCESS;
}

/* NULL unless slurmctld has loaded it already. */
static void *open_select_plugin(void)
{
	Dl_info self;

	if (!dladdr((void *)open_select_plugin, &self))
		return NULL;

	const char *slash = strrchr(self.dli_fname, '/');
	char *path = xstrdup_printf("%.*sselect_berth_torus.so",
				    slash ? (int)(slash + 1 - self.dli_fname) : 0, self.dli_fname);
	void *plugin = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

	xfree(path);
	return plugin;
}

int job_submit(job_desc_msg_t *job, uint32_t uid, char **message)
{
	void *plugin = open_select_plugin();
	__typeof__(berth_torus_validate) *validate =
		plugin ? dlsym(plugin, "berth_torus_validate") : NULL;
	int code = validate ? validate(job, message) : SLURM_SUCCESS;

	(void)uid;
	if (plugin)
		dlclose(plugin);
	return code;
}

/* Later releases pass a fourth argument, which does no harm. */
int job_modify(job_desc_msg_t *changes, job_record_t *job, uint32_t uid)
{
	(void)changes;
	(void)job;
	(void)uid;
	return SLURM_SUCCESS;
}
