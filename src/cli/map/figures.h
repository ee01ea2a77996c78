/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much of each resource is in each condition. */
#ifndef BERTH_CLI_MAP_FIGURES_H
#define BERTH_CLI_MAP_FIGURES_H

#include <stddef.h>
#include <stdint.h>

enum resource {
	CORES,
	MEMORY, /* MB */
	GPUS,
	RESOURCES,
};

enum condition {
	USED,
	FREE,
	PLANNED,  /* kept for a waiting job */
	RESERVED, /* kept for certain users */
	STRANDED, /* lacks cores or memory beside it */
	DOWN,	  /* its node or its partitions take no jobs */
	CONDITIONS,
};

extern const char *const resource_names[RESOURCES];
extern const char *const condition_names[CONDITIONS];

/* The GPUs of one type. */
struct type_figures {
	const char *type; /* NULL for none; equal names have equal addresses */
	uint64_t of[CONDITIONS];
};

struct figures {
	uint64_t of[RESOURCES][CONDITIONS];
	struct type_figures *types; /* in order of name */
	size_t type_count;
};

/* Counts GPUs, both in all and under their type. */
void add_gpus(struct figures *sum, const char *type, enum condition condition, uint64_t count);

/* Adds each figure of `part` to that of `sum`. */
void add_figures(struct figures *sum, const struct figures *part);

/* The sum of one figure for each condition. */
uint64_t total_of(const uint64_t *parts);

/* Divides a width among the conditions. Whatever there is any of gets at least 1. */
void apportion(const uint64_t *parts, int width, int *widths);

/* Orders types by name, with NULL last. */
int compare_types(const char *a, const char *b);

/* What to call a type in a table. */
const char *type_label(const char *type);

struct amount_text {
	char text[24];
};

/* Memory is rounded, and has its unit. */
struct amount_text amount_text(enum resource resource, uint64_t amount);

#endif
