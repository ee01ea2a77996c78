/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records what the checks find, and prints it. */
#ifndef BERTH_CLI_DOCTOR_FINDINGS_H
#define BERTH_CLI_DOCTOR_FINDINGS_H

#include "cli/doctor/doctor.h"

/* Records that the running check has passed. */
PRINTF_LIKE(2, 3) void found_good(struct doctor *doctor, const char *format, ...);

/* Records why it does not apply. */
PRINTF_LIKE(2, 3) void found_skipped(struct doctor *doctor, const char *format, ...);

/* Records a fault. Follow it with its fix. */
PRINTF_LIKE(2, 3) void found_fault(struct doctor *doctor, const char *format, ...);

/* Gives the fix for the last fault. */
PRINTF_LIKE(2, 3) void suggest_fix(struct doctor *doctor, const char *format, ...);

/* Records a mistake in a configuration file, with its fix. */
void found_bad_file(struct doctor *doctor, const struct berth_conf_error *error);

/* How many of the findings are faults. */
size_t count_faults(const struct doctor *doctor);

/* Prints them for people. */
void print_findings_as_text(const struct doctor *doctor);

/* Prints them as one JSON document. */
void print_findings_as_json(const struct doctor *doctor);

#endif
