/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/finding.h"

#include <string.h>

#include "slurm/compat/libslurm.h"

static const struct {
	const char *name, *phrase;
} causes[CAUSES] = {
	[CAUSE_NONE] = { "none", "the next scheduling cycle" },
	[CAUSE_ROOM] = { "resources", "too few free CPUs, memory, GPUs or nodes" },
	[CAUSE_QUEUE] = { "queue", "jobs that are ahead in the queue" },
	[CAUSE_LIMIT] = { "limit", "a limit of a QOS or an account" },
	[CAUSE_LICENCES] = { "licenses", "too few licences" },
	[CAUSE_ARRAY_THROTTLE] = { "array_throttle", "an array's limit on running tasks" },
	[CAUSE_DEPENDENCY] = { "dependency", "a dependency" },
	[CAUSE_HOLD] = { "hold", "a hold" },
	[CAUSE_BEGIN_TIME] = { "begin_time", "a begin time" },
	[CAUSE_RESERVATION] = { "reservation", "a reservation" },
	[CAUSE_PARTITION] = { "partition", "a partition's rules or state" },
	[CAUSE_REQUEST] = { "request", "a request that no nodes can meet" },
	[CAUSE_REFUSED] = { "refused", "Slurm's refusal" },
	[CAUSE_OTHER] = { "other", "something else" },
};

struct finding found(enum verdict verdict, enum cause cause, const char *format, ...)
{
	struct finding finding = { .verdict = verdict, .cause = cause };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(finding.reason, sizeof(finding.reason), format, arguments);
	va_end(arguments);
	return finding;
}

struct finding worse(struct finding first, struct finding second)
{
	return second.verdict > first.verdict ? second : first;
}

const char *verdict_name(enum verdict verdict)
{
	return (const char *const[VERDICTS]){ "now", "unknown", "later", "never" }[verdict];
}

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *cause_phrase(enum cause cause)
{
	return causes[cause].phrase;
}

enum cause cause_of_reason(unsigned reason)
{
	switch (reason) {
	case WAIT_NO_REASON:
		return CAUSE_NONE;
	case WAIT_RESOURCES:
	case WAIT_NODE_NOT_AVAIL:
		return CAUSE_ROOM;
	case WAIT_PRIORITY:
		return CAUSE_QUEUE;
	case WAIT_LICENSES:
		return CAUSE_LICENCES;
	case WAIT_ARRAY_TASK_LIMIT:
		return CAUSE_ARRAY_THROTTLE;
	case WAIT_DEPENDENCY:
	case WAIT_DEP_INVALID:
		return CAUSE_DEPENDENCY;
	case WAIT_HELD:
	case WAIT_HELD_USER:
		return CAUSE_HOLD;
	case WAIT_TIME:
		return CAUSE_BEGIN_TIME;
	case WAIT_RESERVATION:
		return CAUSE_RESERVATION;
	case WAIT_QOS:
	case WAIT_ACCOUNT:
		return CAUSE_PARTITION;
	case FAIL_BAD_CONSTRAINTS:
		return CAUSE_REQUEST;
	default:
		break;
	}

	/* There are some 150 of these, and each release has others. */
	const char *name = reason_name(reason);

	if (starts_with(name, "Partition"))
		return CAUSE_PARTITION;
	return strstr(name, "Grp") || starts_with(name, "QOSM") || starts_with(name, "Assoc") ||
			       strstr(name, "PerAccount") || strstr(name, "PerUser")
		       ? CAUSE_LIMIT
		       : CAUSE_OTHER;
}

bool is_final_reason(unsigned reason)
{
	const char *name = reason_name(reason);

	if (cause_of_reason(reason) == CAUSE_LIMIT)
		return strstr(name, "PerJob") || strstr(name, "PerNode") ||
		       starts_with(name, "QOSMin");
	return is_one_of(
		name,
		"DependencyNeverSatisfied BadConstraints PartitionNodeLimit PartitionTimeLimit "
		"PartitionConfig QOSNotAllowed AccountNotAllowed InvalidAccount InvalidQOS "
		"MaxMemPerLimit ReservationDeleted ReservationInvalid");
}

struct short_text time_text(time_t moment, time_t now)
{
	struct short_text result;
	struct tm then, today;

	localtime_r(&moment, &then);
	localtime_r(&now, &today);
	strftime(result.text, sizeof(result.text),
		 then.tm_year == today.tm_year && then.tm_yday == today.tm_yday ? "%H:%M"
										: "%Y-%m-%d %H:%M",
		 &then);
	return result;
}
