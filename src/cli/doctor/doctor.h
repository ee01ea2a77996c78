/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the checks of berth doctor share. A check is a function that records findings: declare it
 * at the end of this file, and list it in doctor.c.
 */
#ifndef BERTH_CLI_DOCTOR_H
#define BERTH_CLI_DOCTOR_H

#include "cli/slurm_conf.h"

enum verdict {
	GOOD,
	FAULT,
	SKIPPED
};

struct finding {
	const char *check;
	enum verdict verdict;
	char *text;
	char *fix; /* only of a fault */
};

struct doctor {
	const char *conf_path;
	struct conf conf;
	const char *select_type; /* without "select/", such as "berth_torus" */
	bool is_controller;	 /* slurm.conf names this host as one */
	const char *check;	 /* the name of the check that is running */
	struct finding *findings;
	size_t nfindings;
};

PRINTF_LIKE(2, 3) void found_good(struct doctor *doctor, const char *format, ...);
PRINTF_LIKE(2, 3) void found_skipped(struct doctor *doctor, const char *format, ...);

/* Follow every fault with its fix. */
PRINTF_LIKE(2, 3) void found_fault(struct doctor *doctor, const char *format, ...);
PRINTF_LIKE(2, 3) void suggest_fix(struct doctor *doctor, const char *format, ...);

/* A mistake in a configuration file, with its fix. */
void found_bad_file(struct doctor *doctor, const struct berth_conf_error *error);

size_t count_faults(const struct doctor *doctor);
void print_findings_as_text(const struct doctor *doctor);
void print_findings_as_json(const struct doctor *doctor);

/* Whether SelectType is this one, given without "select/". */
bool is_selected(const struct doctor *doctor, const char *select_type);

/* Reads slurm.conf and fills in the rest of *doctor. No other check can run if it fails. */
bool check_slurm_conf(struct doctor *doctor);

void check_torus(struct doctor *doctor);
void check_plugin_dir(struct doctor *doctor);
void check_controller(struct doctor *doctor);
void check_berth_conf(struct doctor *doctor);
void check_alps(struct doctor *doctor);

#endif
