/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/confine.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/installation.h"
#include "cli/support.h"

static _Noreturn void restart_preloaded(int argc, char **argv)
{
	const char *preload = getenv("LD_PRELOAD"), *search = getenv("LD_LIBRARY_PATH");
	char *folders = format_text("%s/lib/berth/try", install_prefix());
	char *library = format_text("%s/" LOOPBACK_LIBRARY, folders);
	char *program = realpath("/proc/self/exe", NULL);
	char **words = allocated(calloc((size_t)argc + 2, sizeof(*words)));

	if (access(library, R_OK) != 0)
		err(EXIT_FAILURE, "run berth from where it is installed: %s", library);
	if (preload && strcmp(preload, LOOPBACK_LIBRARY) == 0)
		errx(EXIT_FAILURE, "cannot preload %s", library);

	/* By name and folder, because LD_PRELOAD cannot hold a path with a space. */
	if (search && *search)
		append_item(&folders, ":", search);
	setenv("LD_LIBRARY_PATH", folders, 1);
	setenv("LD_PRELOAD", LOOPBACK_LIBRARY, 1);

	words[0] = program_invocation_name;
	memcpy(words + 1, argv, (size_t)argc * sizeof(*words));
	execv(allocated(program), words);
	err(EXIT_FAILURE, "%s", program);
}

/* SLURM_CONF, SLURM_CLUSTERS, SBATCH_*, NOTIFY_SOCKET and the like all go. */
static void empty_environment(void)
{
	static const char *const kept[] = { "PATH", "TMPDIR", "LD_LIBRARY_PATH", "LD_PRELOAD" };
	char *values[COUNT_OF(kept)];

	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		const char *value = getenv(kept[i]);

		values[i] = value ? format_text("%s", value) : NULL;
	}
	clearenv();
	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		if (values[i])
			setenv(kept[i], values[i], 1);
		free(values[i]);
	}
}

void confine(int argc, char **argv)
{
	if (!dlsym(RTLD_DEFAULT, "berth_loopback_only"))
		restart_preloaded(argc, argv);
	empty_environment();
}
