/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/try/report.h"
#include "cli/try/setup.h"

#define PAGE_WIDTH 96

static void print_tally(const struct tally *tally)
{
	for (size_t i = 0; i < tally->nreasons; i++)
		printf("          %7zu  %s\n", tally->reasons[i].jobs, tally->reasons[i].text);
}

static void print_left_out(const char *keys)
{
	int column = printf("Left out:");

	while (*keys) {
		int length = (int)strcspn(keys, " ");

		if (column + length >= PAGE_WIDTH)
			column = printf("\n%9s", "") - 1;
		column += printf(" %.*s", length, keys);
		keys += length + (keys[length] == ' ');
	}
	putchar('\n');
}

static void print_inputs(const struct trial *trial)
{
	const struct site *site = &trial->site;

	printf("\nCluster:  %s, %zu nodes, on Slurm " BERTH_SLURM_VERSION "\n", site->name,
	       trial->partition.cluster_nodes);
	for (size_t i = 0; i < site->nnotes; i++)
		printf("          %s\n", site->notes[i]);
	if (site->left_out)
		print_left_out(site->left_out);
	printf("Jobs:     %s, in partition %s of %zu nodes\n",
	       trial->job_log ? trial->job_log : "made up to suit the nodes", trial->partition.name,
	       trial->partition.nnodes);
	printf("          took %zu, skipped %zu\n", trial->jobs.count - trial->filler.jobs,
	       trial->skipped.jobs + trial->refused_by_berth.jobs);
	print_tally(&trial->skipped);
	if (trial->refused_by_berth.jobs)
		printf("          %7zu  Refused by Berth alone\n", trial->refused_by_berth.jobs);
	if (trial->filler.jobs)
		printf("          added %zu wide jobs to hold %zu spare nodes, so that a queue forms\n",
		       trial->filler.jobs, trial->filler.nodes);
}

static void print_counts(const char *label, uint32_t stock, uint32_t berth)
{
	printf("%-28s %9u    %9u\n", label, stock, berth);
}

static void print_time(double seconds)
{
	if (seconds >= 1)
		printf(" %9.2f s ", seconds);
	else if (seconds >= 1e-3)
		printf(" %9.1f ms", seconds * 1e3);
	else
		printf(" %9.0f us", seconds * 1e6);
}

static void print_times(const char *label, double stock, double berth)
{
	printf("%-28s", label);
	print_time(stock);
	print_time(berth);
	if (stock > 0 && berth > 0)
		printf(" %8.1fx", stock / berth);
	putchar('\n');
}

static double seconds_per_job_tested(const struct figures *figures)
{
	return figures->backfill_depth ? figures->backfill_seconds / figures->backfill_depth : 0;
}

static void print_table(const struct figures *stock, const struct figures *berth)
{
	printf("\n%-28s %9s    %9s    %9s\n", "", side_names[STOCK], side_names[BERTH], "speed-up");
	print_counts("Jobs started", stock->jobs_started, berth->jobs_started);
	print_times("Time to start them", stock->start_seconds, berth->start_seconds);
	if (stock->has_backfill || berth->has_backfill) {
		print_times("Time of a backfill cycle", stock->backfill_seconds,
			    berth->backfill_seconds);
		print_counts("  its depth, in jobs", stock->backfill_depth, berth->backfill_depth);
		print_times("  time for each", seconds_per_job_tested(stock),
			    seconds_per_job_tested(berth));
		print_counts("  more jobs that it started", stock->backfilled_jobs,
			     berth->backfilled_jobs);
	}
	puts("\nTimes are the whole controller's, as sdiag shows them.");
}

static void print_caveats(const struct trial *trial)
{
	for (enum side side = STOCK; side < SIDES; side++) {
		const struct figures *figures = &trial->outcomes[side].figures;

		if (!figures->has_backfill)
			printf("With %s every job started, which left backfill nothing to do.\n",
			       side_names[side]);
		/* Slurm counts this limit in whole seconds. */
		if (figures->backfill_seconds > BACKFILL_SECONDS - 1 &&
		    figures->jobs_started + figures->backfill_depth < trial->jobs.count)
			printf("With %s the backfill cycle reached the trial's limit of %d seconds.\n",
			       side_names[side], BACKFILL_SECONDS);
	}
	if (trial->refused_by_berth.jobs) {
		printf("\nWarning: Berth refuses %zu jobs that stock accepts. Both ran without them.\n",
		       trial->refused_by_berth.jobs);
		print_tally(&trial->refused_by_berth);
		if (trial->berth_error)
			printf("It logged: %s\n", trial->berth_error);
	}
}

static void print_steps(const struct steps *steps)
{
	puts("\nTo switch Berth on:");
	for (size_t i = 0; i < steps->count; i++) {
		printf("  %zu. %s\n", i + 1, steps->list[i].instruction);
		for (const char *line = steps->list[i].lines; line && *line;) {
			int length = (int)strcspn(line, "\n");

			printf("       %.*s\n", length, line);
			line += length + (line[length] == '\n');
		}
	}
}

void report_as_text(const struct trial *trial, const struct steps *steps)
{
	print_inputs(trial);
	print_table(&trial->outcomes[STOCK].figures, &trial->outcomes[BERTH].figures);
	print_caveats(trial);
	print_steps(steps);
}
