/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How this site would switch Berth on. */
#ifndef BERTH_CLI_TRY_STEPS_H
#define BERTH_CLI_TRY_STEPS_H

#include "cli/try/trial.h"

#define MAX_STEPS 7

struct steps {
	struct step {
		const char *instruction;
		char *lines; /* to type or to paste, with newlines between; or NULL */
	} list[MAX_STEPS];
	size_t count;
};

/* For a trial that has run. They last as long as the process. */
void steps_plan(struct steps *steps, const struct trial *trial);

#endif
