/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/basil_conf.h>

#include <string.h>

#define DEFAULT_TIMEOUT 60
#define DEFAULT_SYNC_TIMEOUT 3600

#define USED_KEYS \
	"apbasil apkill apbasilTimeout AlpsEngine SyncTimeout SubAllocate NoAPIDSignalOnKill"
#define UNUSED_KEYS "AlpsDir SDBhost SDBport SDBdb SDBuser SDBpass"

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
		return berth_conf_number(pair, 0, UINT16_MAX, &cray->timeout, error);
	if (berth_conf_is(pair, "SyncTimeout"))
		return berth_conf_number(pair, 0, UINT32_MAX, &cray->sync_timeout, error);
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

bool berth_cray_conf_read(const char *path, struct berth_cray_conf *cray,
			  struct berth_conf_error *error)
{
	struct berth_cray_conf read = { .apbasil = "/usr/bin/apbasil",
					.apkill = "/usr/bin/apkill",
					.sync_timeout = DEFAULT_SYNC_TIMEOUT };
	struct berth_conf *conf = berth_conf_read(path, error);
	bool sound = conf ? berth_conf_check_keys(conf, USED_KEYS " " UNUSED_KEYS, error)
			  : error->no_file;

	/* A stray word may be a piece of SDBpass. */
	char *quotation = conf || sound ? NULL : strstr(error->text, ", found '");

	if (quotation)
		*quotation = '\0';
	for (size_t i = 0; sound && conf && i < conf->npairs; i++)
		sound = read_pair(&conf->pairs[i], &read, error);
	berth_conf_destroy(conf);
	if (!read.timeout)
		read.timeout = DEFAULT_TIMEOUT;
	if (sound)
		*cray = read;
	return sound;
}
