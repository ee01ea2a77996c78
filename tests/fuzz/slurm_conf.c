/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site's slurm.conf and the files beside it, as berth try and berth doctor read them. */
#include "cli/try/allowed.h"
#include "cli/try/site.h"
#include "command.h"
#include "libslurm.h"

#define NEXT_FILE "\n---\n"

/* Written out for the private controller, a setting stays one setting. */
static void check_setting(const struct setting *setting)
{
	assert(!strpbrk(setting->value, "\"\\#\r\n"));
	assert(!strcasestr(setting->key, "Prog") && !strcasestr(setting->key, "Addr") &&
	       !strcasestr(setting->key, "Host") && !is_one_of(setting->key, "Include"));
}

static void read_files(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "slurm.conf", "more.conf", "gres.conf",
					     "topology.conf" };
	const uint8_t *end = data + size;
	struct site site;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const uint8_t *mark =
			data ? memmem(data, (size_t)(end - data), NEXT_FILE, strlen(NEXT_FILE))
			     : NULL;

		scratch_file(names[i], data, data ? (size_t)((mark ? mark : end) - data) : 0);
		data = mark ? mark + strlen(NEXT_FILE) : NULL;
	}
	site_load(&site, format_text("%s%s", scratch_folder(), names[0]));
	for (size_t i = 0; i < site.conf.nstatements; i++) {
		const struct statement *statement = &site.conf.statements[i];

		assert(statement->nsettings);
		for (size_t j = 0; j < statement->nsettings; j++)
			check_setting(&statement->settings[j]);
		if (statement_is(statement, "SchedulerParameters"))
			free(allowed_scheduler_parameters(statement->settings->value));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run_part(read_files, data, size);
	return 0;
}
