/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * basil: the XML protocol of Cray's ALPS, versions 1.0 to 1.4.
 *
 * Requests are written whole. Replies are read piece by piece, and only what a
 * scheduler needs is kept. Nothing here starts a process.
 */
#ifndef BERTH_BASIL_H
#define BERTH_BASIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_BASIL_NIDS (UINT32_C(1) << 20) /* every node id is below this */
#define BERTH_BASIL_MAX_DEPTH 32
#define BERTH_BASIL_MAX_TAG (UINT64_C(1) << 20) /* bytes, like the next two */
#define BERTH_BASIL_MAX_REPLY (UINT64_C(64) << 20)
#define BERTH_BASIL_MAX_INVENTORY (UINT64_C(1) << 30)
#define BERTH_BASIL_MESSAGE_SIZE 256

struct berth_basil_dialect {
	uint8_t minor; /* of protocol 1.x */
	bool cookies;  /* CONFIRM calls the session admin_cookie */
};

/* For an engine version such as "5.2.0" or "latest". Otherwise false, and protocol 1.0. */
bool berth_basil_engine_dialect(const char *version, struct berth_basil_dialect *dialect);

/* Jobs */

struct berth_basil_host {
	uint32_t nid;
	uint16_t cpus, threads; /* threads of each core */
	uint64_t memory_mb;
};

/* Numbers that the user did not give are 0. */
struct berth_basil_job {
	uint32_t id;
	const char *account; /* may be NULL */
	const struct berth_basil_host *hosts;
	uint32_t host_count;
	uint32_t tasks;
	uint16_t tasks_per_node, tasks_per_core, cpus_per_task;
	uint64_t node_memory_mb, cpu_memory_mb, gpu_memory_mb;
	bool gpus;
	bool sub_allocate; /* reserve what the tasks need, rather than whole nodes */
};

/* One ReserveParam, in ALPS's words. */
struct berth_basil_shape {
	uint32_t cpus; /* what tells the job's kinds of node apart */
	uint32_t width, depth, nppn, nppcu;
	uint64_t size_mb; /* 0 claims all memory */
};

/* The CPUs of a host that the job may use. */
uint32_t berth_basil_usable_cpus(const struct berth_basil_job *job,
				 struct berth_basil_dialect dialect, uint32_t host);

/* Steps a zeroed *shape through the job's kinds of node, smallest first. False after the last. */
bool berth_basil_next_shape(const struct berth_basil_job *job, struct berth_basil_dialect dialect,
			    struct berth_basil_shape *shape);

/* Requests */

enum berth_basil_method {
	BERTH_BASIL_ENGINE,
	BERTH_BASIL_INVENTORY,
	BERTH_BASIL_RESERVE,
	BERTH_BASIL_CONFIRM,
	BERTH_BASIL_RELEASE,
	BERTH_BASIL_SWITCH_OUT,
	BERTH_BASIL_SWITCH_IN,
	BERTH_BASIL_STATUS, /* how far a SWITCH has got */
};

struct berth_basil_request {
	enum berth_basil_method method;
	struct berth_basil_dialect dialect;
	const struct berth_basil_job *job; /* RESERVE */
	const char *user;		   /* RESERVE */
	uint32_t reservation;		   /* CONFIRM, RELEASE, SWITCH, STATUS */
	uint32_t job_id;		   /* CONFIRM */
	uint64_t session;		   /* CONFIRM */
};

/* Such as "RESERVE" or "QUERY INVENTORY". */
const char *berth_basil_method_name(enum berth_basil_method method);

/* The document, to be released with free(); NULL if memory is short. */
char *berth_basil_write(const struct berth_basil_request *request);

/* Inventories */

enum berth_basil_condition {
	BERTH_BASIL_USABLE,
	BERTH_BASIL_DOWN,
	BERTH_BASIL_UNAVAILABLE,
	BERTH_BASIL_ROUTING,
	BERTH_BASIL_SUSPECT,
	BERTH_BASIL_ADMIN_DOWN,
	BERTH_BASIL_NOT_UP,
	BERTH_BASIL_NOT_BATCH,
	BERTH_BASIL_NOT_XT,
	BERTH_BASIL_ABSENT,
	BERTH_BASIL_CONDITIONS,
};

struct berth_basil_node {
	uint32_t nid;
	uint32_t cpus, gpus;
	uint32_t held_by; /* the first reservation with an allocation here, or 0 */
	uint64_t memory_mb;
	enum berth_basil_condition condition;
	bool batch;	    /* its role, whatever its state */
	uint32_t gpus_down; /* those of its `gpus` that are not UP */
};

struct berth_basil_reservation {
	uint32_t id;
	uint32_t job_id;	       /* batch_id if that is a number, else 0 */
	bool labelled;		       /* it has a batch_id of any kind */
	size_t first_apid, apid_count; /* in the inventory's apids, less the placeholder */
};

struct berth_basil_inventory {
	struct berth_basil_node *nodes;		      /* in ALPS's order */
	struct berth_basil_reservation *reservations; /* by id */
	uint64_t *apids;
	size_t node_count, reservation_count, apid_count;
	uint32_t *ranks; /* by nid: the place in `nodes` plus one, or 0 */
	size_t rank_count;
	bool lists_gpus; /* as protocols do from 1.2 */
};

/* NULL if the inventory does not list it. */
const struct berth_basil_node *berth_basil_find_node(const struct berth_basil_inventory *inventory,
						     uint32_t nid);

/* NULL if the inventory does not list it. */
const struct berth_basil_reservation *berth_basil_find_reservation(
	const struct berth_basil_inventory *inventory, uint32_t id);

/* Why a node is out of use, as Slurm shows it; NULL if it is usable. */
const char *berth_basil_reason(enum berth_basil_condition condition);

/* Reads 42 from "nid00042". False for any other form of name. */
bool berth_basil_nid_of(const char *name, uint32_t *nid);

/* Replies */

enum berth_basil_outcome {
	BERTH_BASIL_SUCCESS,
	BERTH_BASIL_TRANSIENT,
	BERTH_BASIL_PERMANENT,
	BERTH_BASIL_NO_RESERVATION,
	BERTH_BASIL_UNKNOWN, /* no sound reply: ALPS may or may not have acted */
};

/* What a reservation's applications are doing. */
enum berth_basil_status {
	BERTH_BASIL_STATUS_UNKNOWN,
	BERTH_BASIL_STATUS_RUN,
	BERTH_BASIL_STATUS_SUSPEND,
	BERTH_BASIL_STATUS_SWITCH,
	BERTH_BASIL_STATUS_MIX,
	BERTH_BASIL_STATUS_EMPTY, /* it has none */
	BERTH_BASIL_STATUS_INVALID,
	BERTH_BASIL_STATUSES,
};

/* ALPS's word, such as "RUN". */
const char *berth_basil_status_name(enum berth_basil_status status);

/* All but the outcome and the message is empty unless the request succeeded. */
struct berth_basil_reply {
	enum berth_basil_outcome outcome;
	char message[BERTH_BASIL_MESSAGE_SIZE]; /* one line; never empty after a failure */
	char engine[32];			/* ENGINE */
	struct berth_basil_dialect dialect;	/* ENGINE: the best that both sides speak */
	uint32_t reservation;			/* RESERVE, and where ALPS echoes it */
	uint64_t session;			/* CONFIRM, where ALPS echoes it */
	bool gone;				/* RELEASE: ALPS says that no claim is left */
	uint32_t *nids;				/* RESERVE, where ALPS lists them; ascending */
	size_t nid_count;
	struct berth_basil_inventory inventory;
	enum berth_basil_status status; /* STATUS */
};

struct berth_basil_reader;

/* For the reply to `request`, which must outlive it. NULL if memory is short. */
struct berth_basil_reader *berth_basil_reader_create(const struct berth_basil_request *request);

/* Takes the next piece. False once the reply is beyond use, so that the rest need not be read. */
bool berth_basil_reader_feed(struct berth_basil_reader *reader, const char *bytes, size_t size);

/* Judges what was fed, and frees the reader. The caller clears *reply afterwards. */
void berth_basil_reader_finish(struct berth_basil_reader *reader, struct berth_basil_reply *reply);

/* Frees what the reply holds, with its inventory, and zeroes it. */
void berth_basil_reply_clear(struct berth_basil_reply *reply);

/* Frees what the inventory holds, and zeroes it. */
void berth_basil_inventory_clear(struct berth_basil_inventory *inventory);

#ifdef __cplusplus
}
#endif

#endif
