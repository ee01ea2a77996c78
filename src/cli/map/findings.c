/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

const char estimate_note[] =
	"Slurm hides some jobs, plans or reservations, so the causes are an estimate.";

struct finding {
	struct cause cause;
	const struct chart_node *first;
	size_t nodes;
};

static int compare_causes(const struct cause *a, const struct cause *b)
{
	int order = compare_types(a->type, b->type);

	if (!order)
		order = (int)a->condition - (int)b->condition;
	return order ? order : strcmp(a->why, b->why);
}

static int by_cause(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;
	int order = compare_causes(&a->cause, &b->cause);

	return order ? order : (int)a->first->index - (int)b->first->index;
}

static int largest_first(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	if (a->cause.gpus != b->cause.gpus)
		return a->cause.gpus > b->cause.gpus ? -1 : 1;
	return by_cause(a, b);
}

/* One for each cause on each node. */
static size_t gather(const struct chart *chart, struct finding **all)
{
	size_t count = 0;

	for (size_t g = 0; g < chart->group_count; g++) {
		for (size_t i = 0; i < chart->groups[g].node_count; i++) {
			const struct chart_node *node = &chart->groups[g].nodes[i];

			for (size_t c = 0; c < node->use.cause_count; c++)
				*APPEND(*all, count) =
					(struct finding){ node->use.causes[c], node, 1 };
		}
	}
	return count;
}

static size_t merge(struct finding *all, size_t count)
{
	size_t last = 0;

	qsort(all, count, sizeof(*all), by_cause);
	for (size_t i = 1; i < count; i++) {
		if (compare_causes(&all[last].cause, &all[i].cause)) {
			all[++last] = all[i];
			continue;
		}
		all[last].cause.gpus += all[i].cause.gpus;
		all[last].nodes++;
	}
	qsort(all, last + 1, sizeof(*all), largest_first);
	return last + 1;
}

char *cause_text(const struct cause *cause)
{
	return format_text("%" PRIu64 "%s%s %s: %s", cause->gpus, cause->type ? " " : "",
			   cause->type ? cause->type : "", condition_names[cause->condition],
			   cause->why);
}

static char *finding_text(const struct finding *finding)
{
	char *cause = cause_text(&finding->cause);
	char *text = finding->nodes > 1 ? format_text("%s (%s and %zu more)", cause,
						      finding->first->name, finding->nodes - 1)
					: format_text("%s (%s)", cause, finding->first->name);

	free(cause);
	return text;
}

struct findings findings_of(const struct chart *chart)
{
	struct findings findings = { 0 };
	struct finding *all = NULL;
	size_t count = gather(chart, &all);
	uint64_t others = 0;

	count = count ? merge(all, count) : 0;
	for (size_t i = 0; i < count; i++) {
		if (i < MOST_FINDINGS || count == MOST_FINDINGS + 1)
			findings.lines[findings.count++] = finding_text(&all[i]);
		else
			others += all[i].cause.gpus;
	}
	if (others)
		findings.lines[findings.count++] = format_text(
			"%" PRIu64 " more, for %zu lesser causes", others, count - MOST_FINDINGS);
	free(all);
	return findings;
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->lines[i]);
}

char *headline_of(const struct chart *chart)
{
	const uint64_t *gpus = chart->figures.of[GPUS];
	uint64_t idle = total_of(gpus) - gpus[USED];

	if (!idle)
		return format_text("No GPU is idle");
	return format_text("%" PRIu64 " of %s %s idle; %" PRIu64 " of those %s free", idle,
			   counted(total_of(gpus), "GPU").text, idle == 1 ? "is" : "are",
			   gpus[FREE], gpus[FREE] == 1 ? "is" : "are");
}
