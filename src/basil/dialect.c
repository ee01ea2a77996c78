/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which protocol an engine speaks, where it does not say so itself. */
#include <berth/basil.h>

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

bool berth_basil_engine_dialect(const char *version, struct berth_basil_dialect *dialect)
{
	/* Newest first. */
	static const struct {
		unsigned long major, minor;
		struct berth_basil_dialect dialect;
	} since[] = {
		{ 5, 1, { .minor = 3 } },
		{ 4, 0, { .minor = 2 } },
		{ 1, 3, { .minor = 1 } },
		{ 1, 1, { .minor = 1, .cookies = true } },
	};
	char *rest;

	*dialect = (struct berth_basil_dialect){ .cookies = true };
	if (!strcasecmp(version, "latest")) {
		*dialect = since[0].dialect;
		return true;
	}
	if (!isdigit((unsigned char)*version))
		return false;

	unsigned long major = strtoul(version, &rest, 10);

	if (*rest && (*rest != '.' || !isdigit((unsigned char)rest[1])))
		return false;

	unsigned long minor = *rest ? strtoul(rest + 1, NULL, 10) : 0;

	for (size_t i = 0; i < sizeof(since) / sizeof(*since); i++) {
		if (major > since[i].major ||
		    (major == since[i].major && minor >= since[i].minor)) {
			*dialect = since[i].dialect;
			break;
		}
	}
	return true;
}
