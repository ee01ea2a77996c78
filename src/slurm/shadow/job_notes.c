/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table of fixed size, so that no job's end need be noticed. */
#include "slurm/shadow/job_notes.h"

/* Ids are given out in turn, so two jobs meet only if this many were submitted between them. */
#define NOTES (1 << 18)

struct job_note *note_of(const job_record_t *job)
{
	static struct job_note notes[NOTES];
	struct job_note *note = &notes[job->job_id % NOTES];

	if (note->job_id != job->job_id)
		*note = (struct job_note){ .job_id = job->job_id };
	return note;
}
