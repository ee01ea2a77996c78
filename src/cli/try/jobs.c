/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/jobs.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support.h"

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *shared_text(struct texts *texts, const char *text)
{
	const char *const *known;

	if (!*text)
		return NULL;
	known = tfind(text, &texts->tree, compare_texts);
	if (!known)
		known = allocated(tsearch(format_text("%s", text), &texts->tree, compare_texts));
	return *known;
}

static int compare_arrivals(const void *left, const void *right)
{
	const struct job *a = left, *b = right;

	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

void sort_jobs(struct jobs *jobs)
{
	qsort(jobs->list, jobs->count, sizeof(*jobs->list), compare_arrivals);
}

void tally_add(struct tally *tally, const char *reason, size_t jobs)
{
	size_t i = 0;

	if (jobs == 0)
		return;
	while (i < tally->nreasons && strcmp(tally->reasons[i].text, reason) != 0)
		i++;
	if (i == tally->nreasons)
		APPEND(tally->reasons, tally->nreasons)->text = format_text("%s", reason);
	tally->reasons[i].jobs += jobs;
	tally->jobs += jobs;
}
