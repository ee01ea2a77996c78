/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/jobs.h"

#include <string.h>

#include "cli/support.h"

/* Returns nreasons for a new one. */
static size_t find_reason(const struct tally *tally, const char *reason)
{
	size_t i = 0;

	while (i < tally->nreasons && strcmp(tally->reasons[i].text, reason) != 0)
		i++;
	return i;
}

bool tally_has(const struct tally *tally, const char *reason)
{
	return find_reason(tally, reason) < tally->nreasons;
}

void tally_add(struct tally *tally, const char *reason, size_t jobs)
{
	size_t i = find_reason(tally, reason);

	if (jobs == 0)
		return;
	if (i == tally->nreasons)
		APPEND(tally->reasons, tally->nreasons)->text = format_text("%s", reason);
	tally->reasons[i].jobs += jobs;
	tally->jobs += jobs;
}
