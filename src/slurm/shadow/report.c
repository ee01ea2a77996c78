/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of the log for each difference that an admin would want to look at. */
#include "slurm/shadow/report.h"

#include "slurm/shadow/job_notes.h"
#include "slurm/shadow/known.h"
#include "slurm/shadow/options_text.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/state.h"

#include "core/printable.h"

#define LINES_A_MINUTE 30

/* Kinds without a title are only counted: they are common, and in Berth's favour. */
static const char *const titles[STATS_DISAGREEMENTS] = {
	[STATS_ONLY_STOCK_STARTS] = "only stock starts it",
	[STATS_ONLY_BERTH_STARTS] = "only Berth starts it",
	[STATS_OTHER_BILL] = "another bill",
	[STATS_ONLY_STOCK_ACCEPTS] = "only stock accepts it",
	[STATS_ONLY_BERTH_ACCEPTS] = "only Berth accepts it",
	[STATS_MORE_VICTIMS] = "more victims",
	[STATS_LATER_START] = "a later start",
};

struct log_limit {
	time_t minute;
	uint32_t lines;
};

/* Each kind, with a row or without, has its own limit, so that a common one hides no rare one. */
static bool may_log(enum stats_disagreement kind, bool explained, time_t now)
{
	static struct log_limit limits[STATS_DISAGREEMENTS][2];
	struct log_limit *limit = &limits[kind][explained];

	if (limit->minute != now / SECONDS_PER_MINUTE)
		*limit = (struct log_limit){ .minute = now / SECONDS_PER_MINUTE };
	if (++limit->lines == LINES_A_MINUTE + 1)
		info("berth: shadow: further cases of \"%s\" %s a row are only counted this minute",
		     titles[kind], explained ? "with" : "without");
	return limit->lines <= LINES_A_MINUTE;
}

static void append_answer(char **text, const struct answer *answer, time_t now)
{
	if (answer->code) {
		xstrcat(*text, "no");
		return;
	}

	char *nodes = bitmap2node_name(answer->nodes);

	xstrfmtcat(*text, "on %s", nodes);
	xfree(nodes);
	if (answer->starts)
		xstrfmtcat(*text, ", %" PRIu64 " CPUs, %" PRIu64 " MB", answer->bill.cpus,
			   answer->bill.memory);
	if (answer->bill.gres)
		xstrfmtcat(*text, ", %" PRIu64 " GRES", answer->bill.gres);
	if (answer->start)
		xstrfmtcat(*text, ", in %ld s", (long)MAX(answer->start - now, 0));
	if (answer->victims)
		xstrfmtcat(*text, ", preempting %u", answer->victims);
}

static void log_difference(const struct difference *difference, const char *row, time_t now)
{
	char *text = options_text(difference->job, &difference->asked->record);

	xstrcat(text, "; stock: ");
	append_answer(&text, &difference->stock, now);
	xstrcat(text, "; Berth: ");
	append_answer(&text, &difference->berth, now);
	if (row)
		xstrfmtcat(text, "; see \"%s\" in differences.md", row);
	else
		xstrcat(text, "; no row in differences.md");
	info("berth: shadow: %pJ: %s: %s", difference->job, titles[difference->kind],
	     berth_make_printable(text));
	xfree(text);
}

static uint32_t bit_of(enum stats_disagreement kind, bool explained)
{
	return UINT32_C(1) << (2 * kind + explained);
}

/* A row for one harmful difference must not hide a later one that has none. */
bool is_reported(const job_record_t *job, enum stats_disagreement kind)
{
	return note_of(job)->reported &
	       (bit_of(kind, false) | bit_of(kind, !stats_is_harmful(kind)));
}

void report_difference(const struct difference *difference)
{
	const char *row = difference->unread ? NULL : known_row(difference);
	struct job_note *note = note_of(difference->job);
	uint32_t bit = bit_of(difference->kind, row);
	time_t now = time(NULL);

	if (note->reported & bit)
		return;
	note->reported |= bit;
	count_disagreement(difference->kind, row);
	if (titles[difference->kind] && may_log(difference->kind, row, now))
		log_difference(difference, row, now);
}
