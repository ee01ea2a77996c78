/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/json_text.h"

#include <stdlib.h>

#include "cli/support.h"
#include "cli/text.h"

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();

	char *safe = printable(text);
	json_t *value = allocated(json_string(safe));

	free(safe);
	return value;
}
