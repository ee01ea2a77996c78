/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the result of a trial on standard output. */
#ifndef BERTH_CLI_TRY_REPORT_H
#define BERTH_CLI_TRY_REPORT_H

#include "cli/try/steps.h"
#include "cli/try/trial.h"

void report_as_text(const struct trial *trial, const struct steps *steps);
void report_as_json(const struct trial *trial, const struct steps *steps);

#endif
