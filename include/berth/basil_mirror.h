/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * basil_mirror: keeps one ALPS reservation for each running job, and no other.
 *
 * The mirror never talks to ALPS. The scheduler tells it what jobs do; workers
 * take tasks from it, carry them out, and bring the replies; and the scheduler
 * collects the results. Times are milliseconds on any clock that never goes back.
 * Callers serialise every call, and no call waits.
 */
#ifndef BERTH_BASIL_MIRROR_H
#define BERTH_BASIL_MIRROR_H

#include <berth/basil.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The most tasks that are ever out at once. One place is kept for inventories. */
#define BERTH_MIRROR_WORKERS 8
/* How often a request that fails for a passing reason is sent. */
#define BERTH_MIRROR_ATTEMPTS 6

struct berth_mirror;

struct berth_mirror_settings {
	int64_t inventory_interval, request_timeout, kill_wait;
	bool assume_dialect; /* rather than ask the engine */
	struct berth_basil_dialect dialect;
	bool spare_batch_applications; /* never send them TERM or KILL */
};

/* NULL if memory is short. */
struct berth_mirror *berth_mirror_create(const struct berth_mirror_settings *settings);
/* No task may be out. Accepts NULL. */
void berth_mirror_destroy(struct berth_mirror *mirror);
/* Takes new settings, and looks at ALPS afresh. */
void berth_mirror_configure(struct berth_mirror *mirror,
			    const struct berth_mirror_settings *settings);

/* What jobs do */

enum berth_mirror_past {
	BERTH_MIRROR_NEW,
	/* The others are for jobs that a restarted scheduler finds. */
	BERTH_MIRROR_WAS_STARTING, /* a reservation may have been made */
	BERTH_MIRROR_WAS_RUNNING,  /* in `reservation`, or if that is 0 perhaps in none */
};

struct berth_mirror_job {
	struct berth_basil_job basil;
	uint32_t uid;
	uint64_t session;    /* to confirm; 0 for a batch job, whose first node does that */
	const char *refusal; /* if not NULL, why the job can have no reservation */
	enum berth_mirror_past past;
	uint32_t reservation;
	bool suspended, ever_suspended;
};

/* Copies the job, which needs a host, and ends any earlier run of it. False if memory is short. */
bool berth_mirror_begin(struct berth_mirror *mirror, const struct berth_mirror_job *job,
			int64_t now);
/* Releases the reservation and ends its applications. True if the job was never told to start. */
bool berth_mirror_end(struct berth_mirror *mirror, uint32_t job_id, int64_t now);
/* False, with nothing changed, if the protocol has no way to suspend. */
bool berth_mirror_suspend(struct berth_mirror *mirror, uint32_t job_id, bool suspended);
/* Passes a signal to the job's applications. True if it costs the job its reservation. */
bool berth_mirror_signal(struct berth_mirror *mirror, uint32_t job_id, int signal, int64_t now);
/* Writes the ids of up to `room` jobs that have begun and not ended, and counts them all. */
size_t berth_mirror_jobs(const struct berth_mirror *mirror, uint32_t *ids, size_t room);
/* True while ALPS holds a reservation of an earlier run under this id. */
bool berth_mirror_lingers(const struct berth_mirror *mirror, uint32_t job_id);

/* Tasks */

/* Either a request, or signals for applications. Its pointers last until it is finished. */
struct berth_mirror_task {
	struct berth_basil_request request; /* RESERVE lacks the user's name */
	uint32_t uid;
	bool orphan;

	uint8_t signals[64]; /* in the order in which to send them */
	size_t signal_count; /* 0 for a request */
	uint64_t *apids;
	size_t apid_count;

	struct berth_mirror_entry *entry; /* the mirror's own */
};

/* False if nothing is due. Ask again after any other call, and a few times a second. */
bool berth_mirror_next(struct berth_mirror *mirror, int64_t now, struct berth_mirror_task *task);
/* May take the inventory out of *reply, which is ignored for signals. */
void berth_mirror_finish(struct berth_mirror *mirror, struct berth_mirror_task *task,
			 struct berth_basil_reply *reply, int64_t now);

/* How many tasks have been taken and are not yet finished. */
size_t berth_mirror_tasks_out(const struct berth_mirror *mirror);

/* Results */

enum berth_mirror_verdict {
	BERTH_MIRROR_START = 1,
	/* After these the scheduler must end the job. */
	BERTH_MIRROR_REQUEUE, /* another run may fare better */
	BERTH_MIRROR_HOLD,    /* it will not */
};

struct berth_mirror_result {
	uint32_t job_id, reservation;
	enum berth_mirror_verdict verdict;
	char why[BERTH_BASIL_MESSAGE_SIZE];
};

/* Whether there is a result to take. */
bool berth_mirror_has_result(const struct berth_mirror *mirror);
/* Gives each one once, and none about a run that has ended. */
bool berth_mirror_take_result(struct berth_mirror *mirror, struct berth_mirror_result *result);

/* Why a job waits for ALPS: to start, or to be switched out or in. */
struct berth_mirror_delay {
	uint32_t job_id;
	char why[BERTH_BASIL_MESSAGE_SIZE]; /* empty once it no longer does */
};

/* Whether there may be a delay to take. They are only for show, and need never be taken. */
bool berth_mirror_has_delay(const struct berth_mirror *mirror);
/* Gives a job's latest once, and none about a run that has ended. */
bool berth_mirror_take_delay(struct berth_mirror *mirror, struct berth_mirror_delay *delay);

/* Nodes */

enum berth_mirror_hold {
	BERTH_MIRROR_CLEAR,
	BERTH_MIRROR_RELEASING,	 /* by the reservation of a job that has ended or is unknown */
	BERTH_MIRROR_FOREIGN,	 /* by a reservation that names no job */
	BERTH_MIRROR_UNSWITCHED, /* by a suspended job that ALPS is late in switching out */
};

/* *since is set unless the node is clear. */
enum berth_mirror_hold berth_mirror_hold_on(const struct berth_mirror *mirror, uint32_t nid,
					    int64_t *since);

/* Each number rises when its subject may have changed. */
struct berth_mirror_counts {
	uint64_t inventories, holds;
};

/* Compare them with an earlier call's to learn whether to look again. */
struct berth_mirror_counts berth_mirror_counts(const struct berth_mirror *mirror);

/* The latest, or NULL. It lasts until a task is next finished. */
const struct berth_basil_inventory *berth_mirror_inventory(const struct berth_mirror *mirror);
/* False if there is none, or ALPS has missed too many: no job should start then. */
bool berth_mirror_is_fresh(const struct berth_mirror *mirror, int64_t now);
/* How the last query of the engine or the inventory failed; empty if it did not. */
const char *berth_mirror_query_failure(const struct berth_mirror *mirror);

#ifdef __cplusplus
}
#endif

#endif
