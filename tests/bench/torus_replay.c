/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays a trace on Mira's 2x3x4x4 midplanes. All jobs are queued at time 0, run
 * times are exact, and booting is free. Utilisation is counted up to the last start.
 * The trace is CSV with a heading: job,submit_s,runtime_s,cnodes.
 */
#include <berth/torus_table.h>

#include <err.h>
#include <stdlib.h>

#define MIDPLANES 96
#define MOST_JOBS 100000
#define BACKFILL_DEPTH 32

struct job {
	long runtime, end;
	uint32_t midplanes;
	bool started, running;
};

struct replay {
	struct berth_site *site;
	struct berth_block_table *table;
	struct berth_block_spec spec;
	struct job *jobs;
	size_t count, head; /* the first job that waits */
	long now, horizon;  /* jobs that end by the horizon count as gone */
};

static bool has_ended(void *context, const void *key)
{
	return ((const struct job *)key)->end <= ((const struct replay *)context)->horizon;
}

/* Keeps off the nodes and wires of `planned`, if that is set. */
static bool place(struct replay *replay, const struct job *job, const struct berth_block *planned,
		  struct berth_placement *placement)
{
	uint64_t usable[BERTH_WORDS(MIDPLANES)] = { 0 };
	struct berth_block_query query = {
		.spec = &replay->spec,
		.least = job->midplanes,
		.wanted = job->midplanes,
		.most = job->midplanes,
		.usable = usable,
		.planned = planned,
		.gone = has_ended,
		.context = replay,
	};

	if (planned)
		berth_block_add_cells(replay->site->pods->torus, planned, usable);
	berth_bits_not(usable, usable, MIDPLANES);
	return berth_block_table_place(replay->table, &query, placement);
}

static bool start(struct replay *replay, struct job *job, const struct berth_block *planned)
{
	struct berth_placement placement;

	replay->horizon = replay->now;
	if (!place(replay, job, planned, &placement))
		return false;
	if (!berth_block_table_add(replay->table, job, &placement))
		errx(EXIT_FAILURE, "out of memory");
	job->started = job->running = true;
	job->end = replay->now + job->runtime;
	return true;
}

static long next_end(const struct replay *replay, long after)
{
	long next = 0;

	for (const struct job *job = replay->jobs; job < replay->jobs + replay->count; job++)
		if (job->running && job->end > after && (!next || job->end < next))
			next = job->end;
	if (!next)
		errx(EXIT_FAILURE, "job %zu of the trace can never run", replay->head + 1);
	return next;
}

static void backfill(struct replay *replay)
{
	struct berth_placement plan;

	replay->horizon = replay->now;
	do
		replay->horizon = next_end(replay, replay->horizon);
	while (!place(replay, &replay->jobs[replay->head], NULL, &plan));

	long planned_start = replay->horizon;

	for (size_t i = replay->head + 1, tried = 0; i < replay->count && tried < BACKFILL_DEPTH;
	     i++) {
		struct job *job = &replay->jobs[i];

		if (job->started)
			continue;
		tried++;
		start(replay, job, replay->now + job->runtime > planned_start ? &plan.block : NULL);
	}
}

static double utilisation(struct replay *replay, bool backfills)
{
	struct job *jobs = replay->jobs;
	double used = 0;

	for (;;) {
		while (replay->head < replay->count &&
		       (jobs[replay->head].started || start(replay, &jobs[replay->head], NULL)))
			replay->head++;
		if (replay->head == replay->count)
			return 100 * used / ((double)replay->now * MIDPLANES);
		if (backfills)
			backfill(replay);

		long next = next_end(replay, replay->now);

		for (struct job *job = jobs; job < jobs + replay->count; job++) {
			used += job->running ? (double)(next - replay->now) * job->midplanes : 0;
			if (job->running && job->end == next) {
				job->running = false;
				berth_block_table_remove(replay->table, job);
			}
		}
		replay->now = next;
	}
}

static struct berth_site *make_site(bool keeps_idle_blocks)
{
	struct berth_conf_error error;
	char names[MIDPLANES][16];
	const char *list[MIDPLANES];
	struct berth_conf *conf = berth_conf_parse(
		keeps_idle_blocks
			? "LayoutMode=DYNAMIC IONodesPerMP=16"
			: "Torus=mira Dims=2x3x4x4 Kind=wired Nodes=bgq[0-1][0-2][0-3][0-3]",
		"built-in", &error);
	struct berth_site_source source = { .names = list, .node_count = MIDPLANES };

	for (int i = 0; i < MIDPLANES; i++) {
		snprintf(names[i], sizeof(*names), "bgq%d%d%d%d", i / 48, i / 16 % 3, i / 4 % 4,
			 i % 4);
		list[i] = names[i];
	}
	*(keeps_idle_blocks ? &source.bluegene : &source.berth) = conf;

	struct berth_site *site = conf ? berth_site_create(&source, &error) : NULL;

	berth_conf_destroy(conf);
	if (!site)
		errx(EXIT_FAILURE, "%s", error.text);
	return site;
}

static size_t read_trace(const char *path, struct job *jobs)
{
	FILE *file = fopen(path, "r");
	char line[256];
	size_t count = 0;

	if (!file || !fgets(line, sizeof(line), file))
		err(EXIT_FAILURE, "%s", path);
	while (count < MOST_JOBS && fgets(line, sizeof(line), file)) {
		struct job *job = &jobs[count++];
		uint32_t cnodes;

		*job = (struct job){ 0 };
		if (sscanf(line, "%*d,%*d,%9ld,%9u", &job->runtime, &cnodes) != 2 ||
		    job->runtime < 1)
			errx(EXIT_FAILURE, "%s:%zu: expected job,submit_s,runtime_s,cnodes", path,
			     count + 1);
		job->midplanes = berth_cnodes_round_up(cnodes, BERTH_CNODES) / BERTH_CNODES;
	}
	fclose(file);
	return count;
}

int main(int argc, char **argv)
{
	static struct job jobs[MOST_JOBS];

	if (argc != 2)
		errx(2, "usage: torus_replay TRACE.csv");
	printf("%-14s %15s %15s %15s %15s\n", "per cent", "torus, in order", "mesh, in order",
	       "torus, backfill", "mesh, backfill");
	for (int bluegene = 0; bluegene < 2; bluegene++) {
		struct berth_site *site = make_site(bluegene);

		printf("%-14s", bluegene ? "bluegene.conf" : "berth.conf");
		for (int column = 0; column < 4; column++) {
			struct replay replay = { .site = site,
						 .table = berth_block_table_create(site),
						 .jobs = jobs };

			if (!replay.table)
				errx(EXIT_FAILURE, "out of memory");
			replay.count = read_trace(argv[1], jobs);
			berth_block_spec_parse(&replay.spec,
					       column % 2 ? "conn=mesh" : "conn=torus");
			printf(" %15.1f", utilisation(&replay, column >= 2));
			berth_block_table_destroy(replay.table);
		}
		putchar('\n');
		berth_site_destroy(site);
	}
	return EXIT_SUCCESS;
}
