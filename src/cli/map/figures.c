/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/figures.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cli/support.h"

const char *const resource_names[RESOURCES] = { "cores", "memory", "GPUs" };
const char *const condition_names[CONDITIONS] = { "used",     "free",	  "planned",
						  "reserved", "stranded", "down" };

int compare_types(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : !a - !b;
}

const char *type_label(const char *type)
{
	return type ? type : "(no type)";
}

static struct type_figures *figures_of_type(struct figures *figures, const char *type)
{
	for (size_t t = 0; t < figures->type_count; t++)
		if (figures->types[t].type == type)
			return &figures->types[t];

	struct type_figures *place = APPEND(figures->types, figures->type_count);

	for (; place > figures->types && compare_types(place[-1].type, type) > 0; place--)
		*place = place[-1];
	*place = (struct type_figures){ .type = type };
	return place;
}

void add_gpus(struct figures *sum, const char *type, enum condition condition, uint64_t count)
{
	if (!count)
		return;
	sum->of[GPUS][condition] += count;
	figures_of_type(sum, type)->of[condition] += count;
}

void add_figures(struct figures *sum, const struct figures *part)
{
	for (int c = 0; c < CONDITIONS; c++) {
		sum->of[CORES][c] += part->of[CORES][c];
		sum->of[MEMORY][c] += part->of[MEMORY][c];
		for (size_t t = 0; t < part->type_count; t++)
			add_gpus(sum, part->types[t].type, c, part->types[t].of[c]);
	}
}

uint64_t total_of(const uint64_t *parts)
{
	uint64_t total = 0;

	for (int c = 0; c < CONDITIONS; c++)
		total += parts[c];
	return total;
}

void apportion(const uint64_t *parts, int width, int *widths)
{
	uint64_t total = total_of(parts), dealt = 0;
	int later = 0, place = 0;

	for (int c = 0; c < CONDITIONS; c++)
		later += parts[c] > 0;
	for (int c = 0; c < CONDITIONS; place += widths[c++]) {
		widths[c] = 0;
		if (!parts[c])
			continue;
		dealt += parts[c];
		later--;

		int end = (int)((double)dealt / (double)total * width + 0.5);

		widths[c] = MAX(MIN(end, width - later) - place, 1);
	}
}

struct amount_text amount_text(enum resource resource, uint64_t amount)
{
	struct amount_text result;
	const char *unit = "MGTP";
	double size = (double)amount;

	if (resource != MEMORY || !amount) {
		snprintf(result.text, sizeof(result.text), "%" PRIu64, amount);
		return result;
	}
	for (; size >= 1000 && unit[1]; unit++)
		size /= 1024;
	snprintf(result.text, sizeof(result.text), "%.3g%c", size, *unit);
	return result;
}
