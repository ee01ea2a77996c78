/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/basil_conf.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT 60
#define DEFAULT_SYNC_TIMEOUT 3600
#define MAX_INCLUDES 64

#define USED_KEYS \
	"apbasil apkill apbasilTimeout AlpsEngine SyncTimeout SubAllocate NoAPIDSignalOnKill"
#define UNUSED_KEYS "AlpsDir SDBhost SDBport SDBdb SDBuser SDBpass"

struct reader {
	const char *main_path;
	unsigned includes;
	struct berth_cray_conf cray;
	struct berth_conf_error *error;
};

/* In any form that Slurm takes: 90, 0x5a, 2K, and INFINITE or UNLIMITED, which give `most`. */
static bool read_seconds(const struct berth_conf_pair *pair, uint32_t most, uint32_t *seconds,
			 struct berth_conf_error *error)
{
	const char *text = pair->value + (*pair->value == '+');
	char *end;
	unsigned long long number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	uint32_t unit = strcasecmp(end, "K") ? 1 : 1024;

	if (!strcasecmp(text, "INFINITE") || !strcasecmp(text, "UNLIMITED"))
		*seconds = most;
	else if (isdigit((unsigned char)*text) && (!*end || unit > 1) && number <= most / unit)
		*seconds = number * unit;
	else
		return berth_conf_fail(pair, error,
				       "%s must be a number of seconds up to %" PRIu32
				       ", or INFINITE, not '%s'",
				       pair->key, most, pair->value);
	return true;
}

static bool read_program(const struct berth_conf_pair *pair, char *path, size_t room,
			 struct berth_conf_error *error)
{
	size_t size = strlen(pair->value) + 1;

	if (*pair->value != '/' || size > room)
		return berth_conf_fail(pair, error,
				       "%s must be an absolute path of less than %zu bytes",
				       pair->key, room);
	memcpy(path, pair->value, size);
	return true;
}

static bool read_pair(const struct berth_conf_pair *pair, struct berth_cray_conf *cray,
		      struct berth_conf_error *error)
{
	if (berth_conf_is(pair, "apbasil"))
		return read_program(pair, cray->apbasil, sizeof(cray->apbasil), error);
	if (berth_conf_is(pair, "apkill"))
		return read_program(pair, cray->apkill, sizeof(cray->apkill), error);
	if (berth_conf_is(pair, "apbasilTimeout"))
		return read_seconds(pair, UINT16_MAX, &cray->timeout, error);
	if (berth_conf_is(pair, "SyncTimeout"))
		return read_seconds(pair, UINT32_MAX, &cray->sync_timeout, error);
	if (berth_conf_is(pair, "SubAllocate"))
		return berth_conf_yes_no(pair, &cray->sub_allocate, error);
	if (berth_conf_is(pair, "NoAPIDSignalOnKill"))
		return berth_conf_yes_no(pair, &cray->no_apid_signal_on_kill, error);
	if (berth_conf_is(pair, "AlpsEngine") &&
	    !(cray->has_engine = berth_basil_engine_dialect(pair->value, &cray->dialect)))
		return berth_conf_fail(
			pair, error, "%s must be a version such as 5.2.0, or latest, not \"%.40s\"",
			pair->key, pair->value);
	return true;
}

static bool read_file(struct reader *reader, const char *path);

/* As in Slurm, a relative path starts at the first file's folder, whichever file gives it. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded */
static bool include(struct reader *reader, const struct berth_conf_pair *pair)
{
	const char *slash = *pair->value == '/' ? NULL : strrchr(reader->main_path, '/');
	int folder_length = slash ? (int)(slash + 1 - reader->main_path) : 0;
	char *path;

	if (++reader->includes > MAX_INCLUDES)
		return berth_conf_fail(pair, reader->error,
				       "Include lines go round in a circle, or are more than %d",
				       MAX_INCLUDES);
	if (asprintf(&path, "%.*s%s", folder_length, reader->main_path, pair->value) < 0)
		return berth_conf_fail(pair, reader->error, "out of memory");

	bool sound = read_file(reader, path);

	if (!sound && reader->error->no_file)
		berth_conf_fail(pair, reader->error, "cannot include %s: there is no such file",
				path);
	free(path);
	return sound;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded */
static bool read_file(struct reader *reader, const char *path)
{
	struct berth_conf_error *error = reader->error;
	struct berth_conf *conf = berth_conf_read(path, error);

	if (!conf) {
		/* A stray word may be a piece of SDBpass. */
		char *quotation = strstr(error->text, ", found '");

		if (quotation)
			*quotation = '\0';
		return false;
	}

	bool sound = berth_conf_check_keys(conf, "Include " USED_KEYS " " UNUSED_KEYS, error);

	for (size_t i = 0; sound && i < conf->npairs; i++)
		sound = berth_conf_is(&conf->pairs[i], "Include")
				? include(reader, &conf->pairs[i])
				: read_pair(&conf->pairs[i], &reader->cray, error);
	berth_conf_destroy(conf);
	return sound;
}

bool berth_cray_conf_read(const char *path, struct berth_cray_conf *cray,
			  struct berth_conf_error *error)
{
	struct reader reader = {
		.main_path = path,
		.cray = { .apbasil = "/usr/bin/apbasil",
			  .apkill = "/usr/bin/apkill",
			  .sync_timeout = DEFAULT_SYNC_TIMEOUT },
		.error = error,
	};

	if (!read_file(&reader, path) && !error->no_file)
		return false;
	*cray = reader.cray;
	if (!cray->timeout)
		cray->timeout = DEFAULT_TIMEOUT;
	if (cray->sync_timeout == UINT32_MAX)
		cray->sync_timeout = 0;
	return true;
}
