/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the checks of berth doctor share. A check is a function that records findings, and is
 * listed in doctor.c.
 */
#ifndef BERTH_CLI_DOCTOR_DOCTOR_H
#define BERTH_CLI_DOCTOR_DOCTOR_H

#include <string.h>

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
	bool wants_shadow;	 /* PluginDir leads to the shadow plugin */
	const char *check;	 /* the name of the check that is running */
	struct finding *findings;
	size_t nfindings;
};

/* Whether SelectType is this one, given without "select/". */
static inline bool is_selected(const struct doctor *doctor, const char *select_type)
{
	return strcmp(doctor->select_type, select_type) == 0;
}

#endif
