/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/replay/files.h"

#include <err.h>
#include <stdlib.h>

#include "cli/try/replay/threads.h"

static FILE *plan_file, *event_file;

FILE *open_replay_file(const char *name, const char *mode)
{
	const char *folder = getenv(REPLAY_FOLDER);
	char *path;
	FILE *file;

	if (!folder)
		errx(EXIT_FAILURE, "this library is for berth try alone");
	if (asprintf(&path, "%s/%s", folder, name) < 0)
		errx(EXIT_FAILURE, "out of memory");
	file = fopen(path, mode);
	if (!file)
		err(EXIT_FAILURE, "cannot open %s in %s", name, folder);
	free(path);
	return file;
}

struct replay_plan read_plan(void)
{
	struct replay_plan plan;

	plan_file = open_replay_file(PLAN_FILE, "re");
	event_file = open_replay_file(EVENT_FILE, "ae");
	if (fread(&plan, sizeof(plan), 1, plan_file) != 1)
		errx(EXIT_FAILURE, "the plan is empty");
	return plan;
}

const struct planned_job *read_planned_job(void)
{
	static struct planned_job job;
	static size_t capacities[3];
	static uint32_t count;

	if (fread(&job.numbers, sizeof(job.numbers), 1, plan_file) != 1)
		return NULL;
	if (getdelim(&job.partition, &capacities[0], '\0', plan_file) < 0 ||
	    getdelim(&job.gpu_type, &capacities[1], '\0', plan_file) < 0 ||
	    getdelim(&job.constraint, &capacities[2], '\0', plan_file) < 0)
		errx(EXIT_FAILURE, "the plan is cut short");
	job.index = count++;
	return &job;
}

void add_event(struct replay_event event)
{
	event.time = simulated_time();
	fwrite(&event, sizeof(event), 1, event_file);
}

void flush_events(void)
{
	if (fflush(event_file) != 0 || ferror(event_file))
		err(EXIT_FAILURE, "cannot write the replay's events");
}
