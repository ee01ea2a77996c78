/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the expressions of --constraint, such as "(a100|h100)&ib" and "[rack1|rack2]". */
#ifndef BERTH_CLI_WHY_CONSTRAINT_H
#define BERTH_CLI_WHY_CONSTRAINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one node must have. `features` is the node's, with commas between. Either may be NULL. */
bool meets_constraint(const char *features, const char *constraint);

/* A term that speaks of the job's nodes together. */
struct constraint_term {
	char *text;	/* itself a constraint, for one node */
	uint32_t count; /* so many nodes must meet it; 0 if all must meet it, or all another such
			   term */
};

/* The terms with a count, and the choices in brackets. The caller frees the array and the texts. */
struct constraint_term *constraint_terms(const char *constraint, size_t *count);

#endif
