/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/svg.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/text.h"

/* What is used is pale, so that what is idle stands out. The hues suit the colour-blind. */
static const char style[] =
	"text{font-family:sans-serif;font-size:12px;fill:#222}"
	".head{font-size:18px;font-weight:bold}.lead{font-size:14px;font-weight:bold}"
	".number{text-anchor:end}.note{fill:#555}"
	".switch{font-size:10px;font-weight:bold}.node{font-size:10px;fill:#444}"
	".count{font-size:10px;fill:#444;text-anchor:end}"
	".used{fill:#ccd3da}.free{fill:#00a878}.planned{fill:#56b4e9}"
	".reserved{fill:#6a3d9a}.stranded{fill:#f28e1c}.down{fill:#222}";

void svg_begin(FILE *out, int height)
{
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
		"<style>%s</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
		PAGE_WIDTH, height, PAGE_WIDTH, height, style);
}

void svg_text(FILE *out, const char *class, int x, int y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, x, y);
	put_xml(out, text);
	fputs("</text>\n", out);
}

void svg_label(FILE *out, const char *class, struct box box, const char *text)
{
	size_t room = MAX(box.width / LETTER_WIDTH, 2), length = strlen(text);
	char *cut = length > room ? format_text("…%s", text + length - room + 1) : NULL;

	svg_text(out, class, box.x, box.y, cut ? cut : text);
	free(cut);
}

void svg_box(FILE *out, struct box box, enum condition condition)
{
	fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>",
		condition_names[condition], box.x, box.y, box.width, box.height);
}

void svg_bar(FILE *out, struct box box, const uint64_t *parts)
{
	int widths[CONDITIONS];

	apportion(parts, box.width, widths);
	for (int c = 0; c < CONDITIONS; box.x += widths[c++]) {
		box.width = widths[c];
		if (box.width)
			svg_box(out, box, c);
	}
}
