/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of the mirror.
 *
 * An inventory takes time, so it proves something about an entry only if it was
 * begun after the entry last changed. Ticks put such events in order.
 */
#ifndef BERTH_BASIL_MIRROR_PRIVATE_H
#define BERTH_BASIL_MIRROR_PRIVATE_H

#include <berth/basil_mirror.h>

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
#define SECOND INT64_C(1000)
#define NEVER INT64_MAX
#define ALWAYS INT64_MIN

enum stage {
	TO_RESERVE,
	IN_DOUBT, /* a RESERVE may have worked */
	TO_CONFIRM,
	RESERVED,
	UNCLAIMED, /* seen once in an inventory, and no job's */
	RELEASING,
	SETTLED, /* it has no reservation, and will get none */
};

/* A SWITCH that has been sent, and is not yet known to have worked. */
struct switching {
	bool active, out;
	bool accepted; /* the last time that it was sent */
	bool polling;  /* with QUERY STATUS, rather than sending it again */
	bool late;
	bool undecided; /* it was refused and the status is EMPTY, so an inventory must tell */
	unsigned failures;
	int64_t began, sent_at;
	int64_t empty_from; /* the time from which the status EMPTY is believed */
};

/* One run of a job, or one orphaned reservation. */
struct berth_mirror_entry {
	struct berth_mirror_entry *next;
	struct berth_mirror_job job; /* owns its hosts and account; an orphan has only an id */
	enum stage stage;
	uint32_t reservation;
	uint64_t changed; /* tick */
	int64_t due;	  /* of the next request, or the next look at an inventory */
	unsigned attempts;
	bool busy; /* a task is out */
	bool orphan, ended, started;
	bool occupying, blocking, unswitched; /* counted in its nodes' `struct node_use` */
	bool switched_out;
	struct switching switching;
	bool missing; /* from the last inventory */

	/* ALPS reuses ids, so only a first RELEASE is sent without proof that the id is ours. */
	bool may_release, released;
	uint64_t proven; /* the tick at which the inventory that gave the proof began, or 0 */
	int64_t release_at, kill_at;
	bool terminate;

	uint64_t wanted_signals, ready_signals; /* the ready ones have their apids */
	uint64_t *apids;
	size_t apid_count;

	enum berth_mirror_verdict result;
	char why[BERTH_BASIL_MESSAGE_SIZE];
	bool delay_is_new;
	char delay[BERTH_BASIL_MESSAGE_SIZE];
};

struct node_use {
	uint32_t occupants; /* reservations that are switched in, or may be */
	uint32_t releasing, unswitched;
	bool foreign;
	bool orphaned; /* that foreign reservation is of a job that has ended */
	int64_t releasing_since, unswitched_since, foreign_since;
};

struct berth_mirror {
	struct berth_mirror_settings settings;
	struct berth_basil_dialect dialect;
	bool knows_dialect;
	struct berth_mirror_entry *entries, **tail; /* oldest first */
	struct node_use *nodes;			    /* by nid */
	size_t node_count;
	struct berth_mirror_counts counts;
	uint64_t tick, last_doubt;
	size_t job_tasks, reserves, proven_releases; /* that are out */
	size_t result_count;
	bool has_delay;
	size_t lingering; /* entries of ended jobs and orphans that are not settled */

	struct berth_basil_inventory inventory;
	bool querying, wants_inventory;
	uint64_t query_tick;
	unsigned query_failures;
	char query_failure[BERTH_BASIL_MESSAGE_SIZE];
	int64_t query_began, query_not_before, inventory_at;
};

/* Adds an entry for the job, at the stage TO_RESERVE. NULL if memory is short. */
struct berth_mirror_entry *mirror_append(struct berth_mirror *mirror, uint32_t job_id);

/* Makes mirror->nodes reach this nid. False if memory is short. */
bool mirror_cover_nid(struct berth_mirror *mirror, uint32_t nid);

/* Moves the entry to a stage, and makes it due at once. */
void mirror_enter(struct berth_mirror *mirror, struct berth_mirror_entry *entry, enum stage stage,
		  int64_t now);
/* Brings the nodes' counts into line with the entry. */
void mirror_recount(struct berth_mirror *mirror, struct berth_mirror_entry *entry, int64_t now);
/* Gives the entry the reservation that ALPS has made for it. */
void mirror_adopt(struct berth_mirror *mirror, struct berth_mirror_entry *entry, uint32_t id,
		  int64_t now);

/* Settles an entry whose reservation has vanished, and has its job requeued. */
void mirror_lose(struct berth_mirror *mirror, struct berth_mirror_entry *entry, int64_t now);

/* Sets the result for the scheduler to take, unless the run has ended. */
void mirror_tell(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
		 enum berth_mirror_verdict verdict, const char *why);
/* Says why the job waits, or with "" that it does not. */
void mirror_explain(struct berth_mirror *mirror, struct berth_mirror_entry *entry, const char *why);
/* Says that it waits because a request has failed. */
void mirror_explain_failure(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			    enum berth_basil_method method, const struct berth_basil_reply *reply);

/* The pause after so many failures in a row: 1, 2, 4, ... 32 seconds. */
int64_t mirror_pause_after(unsigned failures);

/* Drops the settled entries that no inventory to come can show. */
void mirror_forget(struct berth_mirror *mirror);

#endif
