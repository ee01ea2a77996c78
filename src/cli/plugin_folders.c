/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/plugin_folders.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support.h"
#include "cli/text.h"
#include "slurm/compat/libslurm.h"

const struct form berth_forms[] = {
	{ "cons_tres", "/lib/berth/cons" },	   { "cons_tres", SHADOW_FOLDER },
	{ "berth_cons_tres", "/lib/berth/named" }, { "berth_torus", "/lib/berth/torus" },
	{ "berth_alps", "/lib/berth/alps" },
};

const struct form *form_of_folder(const char *folder)
{
	for (size_t i = 0; i < COUNT_OF(berth_forms); i++) {
		const char *tail = strstr(folder, berth_forms[i].folder);

		if (tail && tail[strlen(berth_forms[i].folder)] == '\0')
			return &berth_forms[i];
	}
	return NULL;
}

char **plugin_folders(const struct conf *conf, size_t *count)
{
	const struct setting *setting = conf_find(conf, "PluginDir");
	char *list = copy_text(setting ? setting->value : BERTH_SLURM_PLUGIN_DIR);
	char **folders = NULL;

	*count = 0;
	for (char *rest = list, *folder; (folder = strsep(&rest, ":"));) {
		size_t length = strlen(folder);

		while (length > 1 && folder[length - 1] == '/')
			length--;
		if (length)
			*APPEND(folders, *count) = allocated(strndup(folder, length));
	}
	free(list);
	return folders;
}

void free_plugin_folders(char **folders, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(folders[i]);
	free(folders);
}
