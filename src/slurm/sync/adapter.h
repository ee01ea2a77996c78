/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The adapter between Slurm's records and libberth's. Every call is made under
 * slurmctld's locks, which keep them apart unless lock_index() does.
 */
#ifndef BERTH_SLURM_ADAPTER_H
#define BERTH_SLURM_ADAPTER_H

#include "slurm/compat/release.h"
#include "slurm/sync/request.h"

#include <berth/bitstring.h>
#include <berth/decide.h>
#include <berth/hostlist.h>

/* GRES names on one node, or entries in one job's list. */
#define MAX_GRES_ENTRIES 128

#define SECONDS_PER_MINUTE ((time_t)60)

struct settings {
	struct berth_conf_record conf;
	bool busy_nodes_first, strict_order, reclaim_licences, soft_limits, preempt_by_qos;
	bool foreign_topology, node_features;
	enum berth_network network;
};

struct adapter {
	struct berth_cluster *cluster; /* NULL if memory ran short */
	struct berth_hostlist *names;
	uint32_t node_count;
	uint32_t generation; /* counts rebuilds */
	uint64_t job_changes;
	struct settings settings;
};

extern struct adapter adapter;

/* One call of select_p_job_test(), in terms that are the same on every release. */
struct job_test {
	job_record_t *job;
	bitstr_t *nodes;
	uint32_t min_nodes, max_nodes, wanted_nodes;
	uint16_t mode;
	list_t *candidates;
	list_t **victims;
	/* Cores that are denied: those of the whole cluster end to end, or a bitmap or NULL a node.
	 */
	bitstr_t *reserved_cores;
	bitstr_t **reserved_by_node;
	list_t *forbidden_gres, *granted_gres;
	time_t from, until; /* 0 for no bound */
	time_t now;
};

/* The entries of a GRES list, for plain loops. */
struct gres_entries {
	uint32_t count;
	gres_state_t *at[MAX_GRES_ENTRIES];
};

/* A buffer that only grows; its old content is kept. */
static inline void *room_for(void *buffer, size_t count, size_t size)
{
	if (!buffer || xsize(buffer) < count * size)
		xrecalloc(buffer, 2 * count + 1, size);
	return buffer;
}

/* berth_conf.c */
void report_conf_mistakes(void);

/* index.c */
int index_reset(void);
int index_reload(void);
/* Makes the index anew from the live nodes and the jobs that it holds. */
void index_rebuild(void);
void index_free(void);
/* For the calls that Slurm may make with its nodes locked only for reading. */
void lock_index(void);
void unlock_index(void);

/* nodes.c */
bool describe_node(void *context, uint32_t index, struct berth_node *node);
bool has_devices(const gres_state_t *gres);
bool has_bare_gpus(const gres_state_t *gres);
void nodes_free(void);

/* drift.c: each rebuilds the index if a node is no longer as it knows it, and says so. */
void fingerprints_reset(void);
void fingerprints_expire(void);
/* How many seconds old the last look at every node may be. */
enum freshness {
	THIS_MOMENT = 0,
	THIS_SECOND = 1,
	LATELY = 10
};
bool index_check_nodes(time_t now, enum freshness freshness);
bool index_check_chosen(const struct berth_allocation *allocation);
void fingerprints_free(void);

/* network.c */
struct network {
	uint16_t id;
	enum berth_network kind;
	bool known;
	bool foreign; /* its plugin chooses */
	bool binding; /* and may say no */
};
/* The index learns of a network when it is first asked for. NULL gives the default. */
struct network network_of(const part_record_t *partition);
void networks_forget(void);
void network_mark_blocked(job_record_t *job);
/* Whether the job is of one node, and its topology leaves such jobs alone. */
bool network_is_waived(const struct job_test *test);
/* Puts in the query and its request what the job's topology calls for. */
void apply_topology(const struct job_test *test, struct berth_request *request,
		    struct berth_query *query);
/* Adds a leaf to a description, whose units must in the end be freed. */
void network_add_unit(struct berth_machine *machine, bitstr_t *nodes);
void network_free_units(struct berth_machine *machine);

/* partitions.c */
struct berth_partition_record partition_record(const part_record_t *partition);
struct berth_partition partition_of(const part_record_t *partition);
void partitions_forget(void);

/*
 * What a plugin adds if it gives jobs blocks of a network. A block stays with its
 * job: suspension frees nothing, and jobs cannot merge.
 */
struct placer {
	void (*configure)(void); /* at a start or a reconfigure, before `reset` */
	void (*reset)(void);	 /* every job is about to be committed again */
	void (*free)(void);
	/* May change the request and the query, or say no to them. */
	bool (*frame)(const struct job_test *test, struct job_request *asked,
		      struct berth_query *query);
	void (*amend)(const struct job_test *test, struct berth_decision *decision);
	void (*commit)(job_record_t *job);
	void (*release)(job_record_t *job);
	const struct berth_chooser *(*reservation_chooser)(const uint64_t *candidates);
};

/* NULL unless the plugin defines it. */
extern const struct placer *placer;

/* learn.c */
void learn_job(const struct job_test *test, const struct berth_request *request);
void learn_again(job_record_t *job);

/* penalties.c */
void read_penalties(const struct job_test *test, struct berth_query *query);
void penalties_free(void);

/* exemption.c */
void note_exemption(job_record_t *job);
/* The protected cores, of the whole cluster end to end; or NULL. */
bitstr_t *exempt_cores(const struct job_test *test);
void exemption_forget(void);

/* reserved.c */
void read_reserved(const struct job_test *test, struct berth_query *query);
void reserved_free(void);

/* victims.c */
enum berth_eviction eviction_of(job_record_t *job);
/* False while the controller has yet to try another alternative of the job's constraint. */
bool may_kill(const struct job_test *test);
bool pass_preemptees(const struct job_test *test);
/* True if any must be killed before the job can start. */
bool list_victims(const struct job_test *test, const struct berth_decision *decision);
void victims_free(void);

/* licences.c: may add to the query; *last gets the job that must end first, if any. */
bool await_licences(const struct job_test *test, struct berth_query *query, job_record_t **last);
void licences_free(void);

/* pools.c */
enum berth_status decide_within_hres(const struct job_test *test, const struct berth_query *query,
				     struct berth_decision *decision);

/* job_test.c */
int job_test(struct job_test *test);

/* audit.c: what is wrong with a decision that a job can start, or must wait; or NULL. */
const char *audit_start(const struct job_test *test, const struct job_request *asked,
			const struct berth_query *query, const struct berth_decision *decision);
const char *audit_wait(time_t now);
/* Logs the fault and makes the index anew; false if that has been tried in vain. */
bool audit_rebuild(const struct job_test *test, const char *fault, bool again);
void audit_free(void);

/* write_result.c */
/* Whether limits on GRES will be checked against an answer that starts nothing. */
bool limits_need_gres(const job_record_t *job);
void write_result(const struct job_test *test, const struct job_request *asked,
		  const struct berth_decision *decision);

/* resources.c */
job_resources_t *make_resources(const struct berth_allocation *allocation, uint16_t select_type,
				uint16_t threads_per_core);
/* What a job holds. The result lasts until the next call. */
struct berth_allocation read_resources(const job_record_t *job);
void resources_free(void);

/* gres.c */
void list_gres(list_t *list, struct gres_entries *entries);
/* Whether a slot is of the name and type that an entry of a job's list asks for. */
bool slot_matches(const struct berth_slot *slot, const gres_state_t *entry);
gres_node_state_t *node_gres(const node_record_t *node, uint32_t name);
uint64_t held_count(const gres_job_state_t *state, uint32_t offset);
void select_gres(job_record_t *job, const struct berth_allocation *allocation);
bool gres_is_free(const struct berth_allocation *allocation);
/* Adds to slots[] what one entry holds at `offset` of its arrays, on the given node. */
void add_held_gres(const gres_state_t *entry, uint32_t offset, const struct berth_node *node,
		   uint64_t *slots);

/* ledger.c: Slurm's own count of the GRES in use. */
void charge_gres(job_record_t *job);
/* On one node, or on all if that is NULL. */
void release_gres(job_record_t *job, const node_record_t *only);

/* jobs.c */
bool has_resources(const job_record_t *job);
bool is_tracked(const job_record_t *job);
bool holds_cores(const job_record_t *job);
/* What the index should have for a job. The result lasts until the next call. */
struct berth_allocation allocation_of(const job_record_t *job);
void track_job(job_record_t *job, bool with_cores);
int job_commit(job_record_t *job);
int job_release(job_record_t *job);
int job_set_suspended(job_record_t *job, bool suspended);
int job_ready(const job_record_t *job);

/* resize.c */
int job_drop_node(job_record_t *job, const node_record_t *node);
int job_merge(job_record_t *from, job_record_t *to);
void job_reduce_memory(job_record_t *job);

/* regrid.c: moves a list's arrays from one set of a job's nodes to another. */
void resize_gres(list_t *list, bitstr_t *before, bitstr_t *after);
/* Moves all that `from` holds to *to. Both must be on the same nodes. */
void merge_gres(list_t *from, list_t **to);

/* report.c */
int report_usage(void);

/* reservations.c */
#if !HAVE_RESERVATION_JOBS
bitstr_t *choose_reservation(const resv_desc_msg_t *asked, uint32_t node_count,
			     bitstr_t *candidates, bitstr_t **cores);
#endif

/* A node's usage as Slurm's commands receive it. */
struct select_nodeinfo {
	uint16_t cpus;
	uint64_t memory;
	char *tres;
	double weighted_tres;
};

#endif
