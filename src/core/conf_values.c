/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds keys in a file that has been read, and judges their values. */
#include "berth/conf.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/printable.h"

/* -1 if the word is not there. */
static int position_among(const char *word, const char *words)
{
	for (int position = 0; *words; position++) {
		size_t length = strcspn(words, " ");

		if (length == strlen(word) && strncasecmp(words, word, length) == 0)
			return position;
		words += length + strspn(words + length, " ");
	}
	return -1;
}

bool berth_conf_fail(const struct berth_conf_pair *pair, struct berth_conf_error *error,
		     const char *format, ...)
{
	size_t room = sizeof(error->text), used;
	va_list arguments;

	if (pair->line)
		snprintf(error->text, room, "%s:%lu: ", pair->path, pair->line);
	else
		snprintf(error->text, room, "%s: ", pair->path);
	used = strlen(error->text);
	va_start(arguments, format);
	vsnprintf(error->text + used, room - used, format, arguments);
	va_end(arguments);
	berth_make_printable(error->text);
	error->no_file = false;
	return false;
}

bool berth_conf_is(const struct berth_conf_pair *pair, const char *keys)
{
	return position_among(pair->key, keys) >= 0;
}

const struct berth_conf_pair *berth_conf_find(const struct berth_conf *conf, const char *keys)
{
	for (size_t i = conf ? conf->npairs : 0; i-- > 0;)
		if (berth_conf_is(&conf->pairs[i], keys))
			return &conf->pairs[i];
	return NULL;
}

bool berth_conf_check_keys(const struct berth_conf *conf, const char *keys,
			   struct berth_conf_error *error)
{
	for (size_t i = 0; conf && i < conf->npairs; i++)
		if (!berth_conf_is(&conf->pairs[i], keys))
			return berth_conf_fail(&conf->pairs[i], error, "unknown key %s",
					       conf->pairs[i].key);
	return true;
}

bool berth_conf_number(const struct berth_conf_pair *pair, uint32_t least, uint32_t most,
		       uint32_t *number, struct berth_conf_error *error)
{
	size_t digits = strspn(pair->value, "0123456789");
	unsigned long long value = strtoull(pair->value, NULL, 10); /* saturates */

	if (digits == 0 || pair->value[digits] || value < least || value > most)
		return berth_conf_fail(pair, error,
				       "%s must be a whole number from %" PRIu32 " to %" PRIu32
				       ", not '%s'",
				       pair->key, least, most, pair->value);
	*number = (uint32_t)value;
	return true;
}

bool berth_conf_yes_no(const struct berth_conf_pair *pair, bool *yes,
		       struct berth_conf_error *error)
{
	bool says_yes = position_among(pair->value, "yes true up 1") >= 0;

	if (!says_yes && position_among(pair->value, "no false down 0") < 0)
		return berth_conf_fail(pair, error, "%s must be Yes or No, not '%s'", pair->key,
				       pair->value);
	*yes = says_yes;
	return true;
}

bool berth_conf_choice(const struct berth_conf_pair *pair, const char *words, unsigned *position,
		       struct berth_conf_error *error)
{
	int found = position_among(pair->value, words);

	if (found < 0)
		return berth_conf_fail(pair, error, "%s must be one of %s, not '%s'", pair->key,
				       words, pair->value);
	*position = (unsigned)found;
	return true;
}
