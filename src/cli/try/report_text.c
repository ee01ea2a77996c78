/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdlib.h>
#include <string.h>

#include "cli/try/report.h"
#include "cli/try/words.h"

#define PAGE_WIDTH 100
#define LABEL_WIDTH 30
#define VALUE_WIDTH 12
#define VERDICT_WIDTH 6

/* Breaks lines at spaces, and indents all but the first. */
static void print_wrapped(const char *text, int indent)
{
	for (int margin = 0; *text; margin = indent) {
		size_t length = strlen(text), room = (size_t)(PAGE_WIDTH - margin);
		const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;

		if (length > room)
			length = space ? (size_t)(space - text) : strcspn(text, " ");
		say("%*s%.*s", margin, "", (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

static void print_sentences(const struct sentences *sentences)
{
	for (size_t i = 0; i < sentences->count; i++)
		print_wrapped(sentences->list[i], 2);
	if (sentences->count)
		putchar('\n');
}

static void print_table(const struct trial *trial)
{
	bool is_comparison = trial->only == COLUMNS;

	printf("%*s", LABEL_WIDTH, "");
	for (enum column column = 0; column < COLUMNS; column++)
		if (has_column(trial, column))
			printf("%*s%*s", VALUE_WIDTH, column_names[column].title,
			       is_comparison && column != STOCK ? VERDICT_WIDTH + 1 : 0, "");
	printf("%*s\n", is_comparison ? VALUE_WIDTH : 0, is_comparison ? "noise" : "");
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		if (!has_row(trial, figure))
			continue;
		printf("%-*s", LABEL_WIDTH, figure_kinds[figure].label);
		for (enum column column = 0; column < COLUMNS; column++) {
			if (has_column(trial, column))
				printf("%*s", VALUE_WIDTH,
				       figure_text(figure, trial->figures[column].values[figure])
					       .text);
			if (is_comparison && column != STOCK)
				printf(" %-*s", VERDICT_WIDTH,
				       verdict_text(compare(trial, figure, column, STOCK)));
		}
		if (is_comparison)
			printf("%*s", VALUE_WIDTH, figure_text(figure, trial->noise[figure]).text);
		putchar('\n');
	}
	puts(is_comparison ? "\n" LEGEND "\n" : "");
}

static void print_steps(const struct steps *steps)
{
	puts("To switch Berth on:");
	for (size_t i = 0; i < steps->count; i++) {
		char *copy = steps->list[i].lines ? format_text("%s", steps->list[i].lines) : NULL;
		char *rest = copy;

		say("%zu. %s", i + 1, steps->list[i].instruction);
		for (const char *line; (line = strsep(&rest, "\n"));)
			say("     %s", line);
		free(copy);
	}
}

void report_as_text(const struct report *report)
{
	char *summary = NULL;

	print_sentences(&report->setting);
	print_table(report->trial);
	print_sentences(&report->tuning);
	print_sentences(&report->notes);
	print_steps(&report->steps);
	for (size_t i = 0; i < report->summary.count; i++)
		append_item(&summary, " ", report->summary.list[i]);
	if (summary) {
		puts("\nIn short:");
		print_wrapped(summary, 0);
	}
	free(summary);
}
