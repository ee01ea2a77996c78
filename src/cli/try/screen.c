/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/screen.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "slurm/compat/libslurm.h"

/* Time limits are checked beforehand, and would multiply the requests. */
static int compare_requests(const void *left, const void *right)
{
	struct request a = ((const struct job *)left)->request;
	struct request b = ((const struct job *)right)->request;

	a.size.minutes = b.size.minutes = 0;
	return memcmp(&a, &b,
		      sizeof(a)); /* NOLINT(bugprone-suspicious-memory-comparison): no padding */
}

static void keep_job(void *job)
{
	(void)job;
}

void screen_open(struct screen *screen, const struct jobs *jobs)
{
	size_t *request_of = allocated(calloc(jobs->count, sizeof(*request_of)));
	void *seen = NULL;

	*screen = (struct screen){ .request_of = request_of };
	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *const *first =
			allocated(tsearch(&jobs->list[i], &seen, compare_requests));

		if (*first == &jobs->list[i]) {
			request_of[i] = screen->requests.count;
			*APPEND(screen->requests.list, screen->requests.count) = jobs->list[i];
		} else {
			request_of[i] = request_of[*first - jobs->list];
		}
	}
	tdestroy(seen, keep_job);
	screen->answered = screen->requests.count;
	screen->answers = allocated(calloc(screen->answered + 1, sizeof(*screen->answers)));
}

void screen_read(struct screen *screen, const struct controller *controller, bool is_berth)
{
	FILE *events = controller_open(controller, EVENT_FILE);

	for (struct replay_event event; next_event(events, &event);)
		if (event.kind == EVENT_REFUSED && !screen->answers[event.job].error)
			screen->answers[event.job] = (struct answer){ event.code, is_berth };
	screen->answered = MIN(screen->answered, (size_t)controller->reached + 1);
	fclose(events);
}

void screen_apply(struct screen *screen, struct workload *workload, struct tally *refused_by_berth)
{
	struct jobs *jobs = &workload->jobs;
	size_t seen = 0, kept = 0;

	for (; seen < jobs->count && screen->request_of[seen] < screen->answered; seen++) {
		const struct answer *answer = &screen->answers[screen->request_of[seen]];

		if (answer->error)
			tally_add(answer->is_berths_alone ? refused_by_berth : &workload->skipped,
				  slurm_strerror(answer->error), 1);
		else
			jobs->list[kept++] = jobs->list[seen];
	}
	workload->unchecked = jobs->count - seen;
	tally_add(&workload->skipped, "Beyond what there was time to check", workload->unchecked);
	jobs->count = kept;
	free(screen->requests.list);
	free(screen->request_of);
	free(screen->answers);
}
