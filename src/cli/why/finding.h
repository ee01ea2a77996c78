/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a job would start, and what keeps it. */
#ifndef BERTH_CLI_WHY_FINDING_H
#define BERTH_CLI_WHY_FINDING_H

#include <time.h>

#include "cli/text.h"

/* From the best to the worst. */
enum verdict {
	VERDICT_NOW, /* the next scheduling cycle would start it */
	VERDICT_UNKNOWN,
	VERDICT_LATER,
	VERDICT_NEVER, /* unless the job or the site's settings are changed */
	VERDICTS,
};

enum cause {
	CAUSE_NONE,
	CAUSE_ROOM,
	CAUSE_QUEUE,
	CAUSE_LIMIT,
	CAUSE_LICENCES,
	CAUSE_ARRAY_THROTTLE,
	CAUSE_DEPENDENCY,
	CAUSE_HOLD,
	CAUSE_BEGIN_TIME,
	CAUSE_RESERVATION,
	CAUSE_PARTITION,
	CAUSE_REQUEST, /* no nodes could ever hold it */
	CAUSE_REFUSED,
	CAUSE_OTHER,
	CAUSES,
};

/* All zero, it means that nothing is in the way. */
struct finding {
	enum verdict verdict;
	enum cause cause;
	time_t start;	   /* as expected; 0 for no idea */
	char reason[1000]; /* a sentence, or none; if unknown, one that can follow a colon */
};

/* Makes one. */
PRINTF_LIKE(3, 4)
struct finding found(enum verdict verdict, enum cause cause, const char *format, ...);

/* The first of the two, unless the second has the worse verdict. */
struct finding worse(struct finding first, struct finding second);

/* Its name in JSON. */
const char *verdict_name(enum verdict verdict);

/* Likewise. */
const char *cause_name(enum cause cause);

/* What follows "because of"; for CAUSE_NONE, "at". */
const char *cause_phrase(enum cause cause);

/* What one of Slurm's reasons, such as WAIT_PRIORITY, comes down to. */
enum cause cause_of_reason(unsigned reason);

/* Whether a job waits for that reason until it is changed, or the site's settings are. */
bool is_final_reason(unsigned reason);

/* "14:20" today, and otherwise with the date. */
struct short_text time_text(time_t moment, time_t now);

#endif
