/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A change to a job, both in sbatch's words and as the job that would then be submitted. */
#ifndef BERTH_CLI_WHY_EDIT_H
#define BERTH_CLI_WHY_EDIT_H

#include "cli/support.h"
#include "cli/why/submission.h"
#include "cli/why/trial.h"

struct edit {
	char *with;    /* options to give, in place of any of the same name; or NULL */
	char *without; /* options to leave out; or NULL */
	struct submission changed;
};

/* One that changes nothing, except that a waiting job is cancelled and submitted anew. */
struct edit edit_of(const struct submission *submission);

/* Adds to `with` or `without`. */
PRINTF_LIKE(2, 3) void add_option(char **list, const char *format, ...);

/* Makes the changes that turn the trial's request into the other. */
void edit_request(struct edit *edit, const struct job_trial *trial,
		  const struct berth_request *changed);

/* Frees its options. */
void edit_free(struct edit *edit);

#endif
