/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the whole answer for one job. */
#ifndef BERTH_CLI_WHY_ANSWER_H
#define BERTH_CLI_WHY_ANSWER_H

#include "cli/why/report.h"
#include "cli/why/submission.h"

/* Explains a job that is waiting, or not yet submitted. It has several parts if it is
 * heterogeneous. */
void answer(struct live *live, const struct submission *parts, size_t count, struct report *report);

#endif
