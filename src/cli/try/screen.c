/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/screen.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/try/client.h"
#include "cli/try/controller.h"

struct verdict {
	struct request request; /* first, so that a request can stand for its verdict */
	const char *refusal;
};

struct screen {
	const struct partition *partition;
	void *verdicts;
	char *first_error;
};

static int compare_requests(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct request));
}

static const char *refusal_of(struct screen *screen, const struct job *job)
{
	struct verdict *const *known = tfind(&job->request, &screen->verdicts, compare_requests);
	struct verdict *verdict;
	char *errors;

	if (job->minutes > screen->partition->max_minutes)
		return "Time limit is above the partition's MaxTime";
	if (known)
		return (*known)->refusal;

	verdict = allocated(malloc(sizeof(*verdict)));
	verdict->request = job->request;
	verdict->refusal = client_submit(job, screen->partition->name);
	allocated(tsearch(verdict, &screen->verdicts, compare_requests));

	errors = controller_new_errors();
	if (errors && verdict->refusal && !screen->first_error)
		screen->first_error = allocated(strndup(errors, strcspn(errors, "\n")));
	free(errors);
	return verdict->refusal;
}

char *screen_jobs(struct jobs *jobs, const struct screening *screening)
{
	struct screen screen = { .partition = screening->partition };
	double deadline = seconds_now() + screening->most_seconds;
	size_t seen = 0, kept = 0;

	free(controller_new_errors());
	for (; seen < jobs->count && kept < screening->most_jobs && seconds_now() < deadline;
	     seen++) {
		const char *refusal = refusal_of(&screen, &jobs->list[seen]);

		if (refusal)
			tally_add(screening->rejected, refusal, 1);
		else
			jobs->list[kept++] = jobs->list[seen];
	}
	tally_add(screening->rejected, OUT_OF_TIME, jobs->count - seen);
	jobs->count = kept;
	tdestroy(screen.verdicts, free);
	return screen.first_error;
}
