/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/try/report.h"
#include "cli/try/words.h"

/* A chart's plot, and the room around it for labels. */
#define PLOT_WIDTH 800
#define PLOT_HEIGHT 170
#define LEFT 52
#define TOP 10
#define RIGHT 28
#define BOTTOM 28
#define TIME_TICKS 8

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<title>Berth beside stock Slurm</title>\n<style>\n"
	"body{font:16px/1.45 system-ui,sans-serif;color:#1c2128;background:#fff;max-width:55rem;"
	"margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\n"
	"h2{font-size:1.15rem;margin:1.8rem 0 .4rem}\n"
	".summary{background:#f1f5f9;border-radius:6px;padding:.8rem 1rem}\n"
	"table{border-collapse:collapse;width:100%;overflow-wrap:normal}\n"
	"th,td{padding:.3rem .5rem;border-bottom:1px solid #dde2e8;text-align:right}\n"
	"th[scope=row]{text-align:left;font-weight:400}\n"
	"td small{display:inline-block;width:3em;margin-left:.4em;text-align:left}\n"
	".better{color:#11692c;font-weight:600}.worse{color:#b3261e;font-weight:600}\n"
	".aside{color:#59636e}p.aside{font-size:.9rem}\n"
	"pre{background:#f1f5f9;padding:.4rem .6rem;margin:.3rem 0;white-space:pre-wrap}\n"
	"svg{width:100%}svg text{font-size:12px;fill:#59636e}svg line{stroke:#dde2e8}\n"
	"polyline{fill:none;stroke:currentColor;stroke-width:1.6;stroke-linejoin:round}\n"
	"polyline.stock{stroke-width:3.5;opacity:.6}\n"
	".key b{font-weight:400;margin-right:1.2em;white-space:nowrap}\n"
	".key b:before{content:'';display:inline-block;width:1.5em;margin-right:.4em;"
	"border-top:3px solid;vertical-align:middle}\n"
	".stock{color:#767f89}.berth{color:#0062b1}.tuned{color:#c85200}\n"
	"</style>\n<h1>Berth beside stock Slurm</h1>\n";

static void put_element(FILE *out, const char *tag, const char *text)
{
	fprintf(out, "<%s>", tag);
	put_xml(out, text);
	fprintf(out, "</%s>\n", tag);
}

static void put_section(FILE *out, const char *title, const struct sentences *sentences)
{
	if (!sentences->count)
		return;
	put_element(out, "h2", title);
	fputs("<ul>\n", out);
	for (size_t i = 0; i < sentences->count; i++)
		put_element(out, "li", sentences->list[i]);
	fputs("</ul>\n", out);
}

static void put_row(FILE *out, const struct trial *trial, enum figure figure)
{
	fprintf(out, "<tr><th scope=\"row\">%s</th>", figure_kinds[figure].label);
	for (enum column column = 0; column < COLUMNS; column++) {
		const char *verdict = verdict_text(compare(trial, figure, column, STOCK));

		if (has_column(trial, column))
			fprintf(out, "<td class=\"%s\">%s<small>%s</small></td>", verdict,
				figure_text(figure, trial->figures[column].values[figure]).text,
				verdict);
	}
	fprintf(out, "<td class=\"aside\">%s</td></tr>\n",
		figure_text(figure, trial->noise[figure]).text);
}

static void put_table(FILE *out, const struct trial *trial)
{
	fputs("<h2>Figures</h2>\n<table>\n<tr><td></td>", out);
	for (enum column column = 0; column < COLUMNS; column++)
		if (has_column(trial, column))
			fprintf(out, "<th class=\"%s\" style=\"padding-right:3.3em\">%s</th>",
				column_names[column].key, column_names[column].title);
	fputs("<th class=\"aside\">noise</th></tr>\n", out);
	for (enum figure figure = 0; figure < FIGURES; figure++)
		if (has_row(trial, figure))
			put_row(out, trial, figure);
	fputs("</table>\n<p class=\"aside\">" LEGEND "</p>\n", out);
}

/* The least of 1, 2, 5, 10, 20 and so on that is at least this much. */
static double round_step(double least)
{
	double power = pow(10, floor(log10(fmax(1, least))));

	if (least <= 2 * power)
		return least <= power ? power : 2 * power;
	return least <= 5 * power ? 5 * power : 10 * power;
}

static void put_time_axis(FILE *out, double seconds)
{
	static const struct {
		double seconds;
		const char *name;
	} units[] = { { 86400, "d" }, { 3600, "h" }, { 60, "min" }, { 1, "s" } };
	size_t unit = 0;
	double length, step;

	while (unit + 1 < COUNT_OF(units) && seconds < 3 * units[unit].seconds)
		unit++;
	length = seconds / units[unit].seconds;
	step = round_step(length / TIME_TICKS);
	for (int i = 0; i * step <= length; i++)
		fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f %s</text>\n",
			LEFT + PLOT_WIDTH * i * step / length, TOP + PLOT_HEIGHT + 20, i * step,
			units[unit].name);
}

/* Returns the value at the top of the plot. */
static double put_value_axis(FILE *out, const struct trial *trial, enum curve curve)
{
	bool is_share = curve != QUEUE_CURVE;
	double most = 1, step;
	int steps;

	for (enum column column = 0; !is_share && column < COLUMNS; column++)
		for (size_t i = 0; i < CHART_POINTS; i++)
			most = fmax(most, trial->figures[column].curves[curve][i]);
	step = is_share ? 0.25 : round_step(most / 5);
	steps = (int)ceil(most / step);
	for (int i = 0; i <= steps; i++) {
		int y = TOP + PLOT_HEIGHT - PLOT_HEIGHT * i / steps;

		fprintf(out, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>", LEFT,
			LEFT + PLOT_WIDTH, y, y);
		fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f%s</text>\n",
			LEFT - 6, y + 4, i * step * (is_share ? 100 : 1), is_share ? "%" : "");
	}
	return steps * step;
}

static void put_chart(FILE *out, const struct trial *trial, enum curve curve, const char *title)
{
	double top;

	fprintf(out, "<h2>%s</h2>\n<div class=\"key\">", title);
	for (enum column column = 0; column < COLUMNS; column++)
		if (has_column(trial, column))
			fprintf(out, "<b class=\"%s\">%s</b> ", column_names[column].key,
				column_names[column].title);
	fprintf(out, "</div>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
		LEFT + PLOT_WIDTH + RIGHT, TOP + PLOT_HEIGHT + BOTTOM, title);
	top = put_value_axis(out, trial, curve);
	put_time_axis(out, (double)stretch_of(&trial->workload, trial->horizon));
	for (enum column column = 0; column < COLUMNS; column++) {
		if (!has_column(trial, column))
			continue;
		fprintf(out, "<polyline class=\"%s\" points=\"", column_names[column].key);
		for (int i = 0; i < CHART_POINTS; i++)
			fprintf(out, "%.1f,%.1f ", LEFT + PLOT_WIDTH * (i + 0.5) / CHART_POINTS,
				TOP + PLOT_HEIGHT * (1 - trial->figures[column].curves[curve][i] /
								 top));
		fputs("\"/>\n", out);
	}
	fputs("</svg>\n", out);
}

static void put_steps(FILE *out, const struct steps *steps)
{
	fputs("<h2>To switch Berth on</h2>\n<ol>\n", out);
	for (const struct step *step = steps->list; step < steps->list + steps->count; step++) {
		char *copy = step->lines ? format_text("%s", step->lines) : NULL, *rest = copy;

		fputs("<li>", out);
		put_xml(out, step->instruction);
		fputs(copy ? "<pre>" : "", out);
		for (const char *line; (line = strsep(&rest, "\n"));) {
			put_xml(out, line);
			fputs(rest ? "\n" : "</pre>", out);
		}
		fputs("</li>\n", out);
		free(copy);
	}
	fputs("</ol>\n", out);
}

void report_as_html(const struct report *report, FILE *out)
{
	const struct trial *trial = report->trial;

	fputs(head, out);
	if (report->summary.count) {
		fputs("<p class=\"summary\">", out);
		for (size_t i = 0; i < report->summary.count; i++)
			put_element(out, "span", report->summary.list[i]);
		fputs("</p>\n", out);
	}
	put_section(out, "What was replayed", &report->setting);
	put_table(out, trial);
	put_chart(out, trial, CPU_CURVE, "CPUs in use, over simulated time");
	if (trial->workload.capacity.gpus)
		put_chart(out, trial, GPU_CURVE, "GPUs in use");
	put_chart(out, trial, QUEUE_CURVE, "Jobs waiting");
	put_section(out, "The tuned settings", &report->tuning);
	put_section(out, "Notes", &report->notes);
	put_steps(out, &report->steps);
	fputs("</html>\n", out);
}
