/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * decide: whether, where and when a request fits a cluster.
 *
 * A decision changes no usage; berth_cluster_add() does that.
 * A pointer may be NULL only where its comment says so, or where its count is 0.
 * Sets of nodes and of cores are bitstrings: see bitstring.h.
 *
 * A whole program, which starts a job on four nodes of eight cores and asks when its like could:
 *
 *	#include <berth/decide.h>
 *
 *	static bool describe(void *context, uint32_t index, struct berth_node *node)
 *	{
 *		*node = (struct berth_node){ .sockets = 2, .cores_per_socket = 4, .threads = 1 };
 *		return true;
 *	}
 *
 *	int main(void)
 *	{
 *		struct berth_machine machine = { .node_count = 4, .describe = describe };
 *		struct berth_cluster *cluster = berth_cluster_create(&machine);
 *		struct berth_request request = {
 *			.demand = { .cpus_per_task = 1, .grain = BERTH_BY_CORE },
 *			.partition = { .id = 1, .depth = 1 },
 *			.tasks = 20,
 *		};
 *		struct berth_job job = { .key = "a", .end = 3600, .partition = request.partition };
 *		struct berth_query now = { .question = BERTH_NOW, .request = &request };
 *		struct berth_query when = {
 *			BERTH_WHEN, &request, .from = BERTH_AT_ONCE, .until = INT64_MAX,
 *		};
 *		struct berth_decision decision;
 *		bool waits_for_a = cluster && berth_decide(cluster, &now, &decision) == BERTH_OK &&
 *				   berth_cluster_add(cluster, &job, &decision.allocation) &&
 *				   berth_decide(cluster, &when, &decision) == BERTH_OK &&
 *				   decision.last == job.key;
 *
 *		berth_cluster_destroy(cluster);
 *		return !waits_for_a;
 *	}
 */
#ifndef BERTH_DECIDE_H
#define BERTH_DECIDE_H

#include <berth/cluster.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_MAX_PENALTIES 4
#define BERTH_AT_ONCE INT64_MIN

/* A penalty of this size counts as one unit of a node's weight. */
#define BERTH_WEIGHT_UNIT (UINT64_C(1) << 8)

enum berth_question {
	BERTH_NOW,  /* can it start, and with what? */
	BERTH_EVER, /* could it, if no job ran on the candidates? */
	BERTH_WHEN, /* which jobs must end first? */
};

enum berth_status {
	BERTH_OK,
	BERTH_NO_ROOM,
	BERTH_NO_ROUTE, /* there is room, but not where the network allows */
	BERTH_NO_MEMORY,
};

enum berth_eviction {
	BERTH_KEEP,
	BERTH_SUSPEND, /* frees its cores */
	BERTH_KILL,    /* frees everything */
};

/* A preemptee; in a decision, a victim. */
struct berth_victim {
	void *key;
	enum berth_eviction eviction;
	bool next_rank; /* to be touched only if those before it do not suffice */
	bool attached;	/* stands or falls with the one before it */
	bool signalled; /* is on its way out, and costs nothing; these must come first */
};

/* Adds to the weight of some nodes. Among nodes that need victims, no weight counts. */
struct berth_penalty {
	const uint64_t *nodes; /* NULL for none */
	uint64_t weight;
};

/* Cores and GRES that are out of bounds for one query. */
struct berth_overlay {
	const uint64_t *nodes; /* where any are; NULL for nowhere */
	/* Adds those of one node to the cores that are taken and to the use of each slot. If NULL,
	 * nothing is withheld. */
	void (*withhold)(void *context, uint32_t node, uint64_t *cores, uint64_t *slots);
	void *context;
};

/* Lets the caller choose among the nodes that have room. */
struct berth_node_filter {
	/* Cuts `nodes` down, given the tasks that each could hold. False to leave the choice. NULL
	 * for no filter. */
	bool (*narrow)(void *context, uint64_t *nodes, const uint32_t *tasks);
	void *context;
	bool binding; /* false from `narrow` means that the job does not fit */
};

/* The cluster at one moment, as a node selector is shown it. */
struct berth_selector_input {
	const uint64_t *nodes; /* those that have room */
	uint32_t least, wanted, most;
	int64_t time; /* BERTH_AT_ONCE for the present */
	struct berth_search *search;
};

/* Whether the job has ended by then, or is taken to be killed. */
bool berth_selector_gone(const struct berth_selector_input *input, const void *key);

/* The cores of a node that are not to be had. They last until the next call. */
const uint64_t *berth_selector_taken(const struct berth_selector_input *input, uint32_t node);

/*
 * Makes the choice of nodes in place of every policy, for a network whose links
 * jobs can own. What it can place it must also place with more jobs gone. A
 * decision has the nodes of its last choice that succeeded.
 */
struct berth_node_selector {
	/* Adds the choice to `chosen`, which is empty. */
	bool (*choose)(void *context, const struct berth_selector_input *input, uint64_t *chosen);
	/* Whether a job is in the way of that choice. If NULL, those on chosen nodes are. */
	bool (*obstructs)(void *context, const void *key, bool on_chosen_node);
	void *context;
};

struct berth_query {
	enum berth_question question;
	const struct berth_request *request;
	const uint64_t *candidates; /* the nodes that the job may use; NULL for every node */
	const uint64_t *unready; /* nodes worth waiting for, that can start nothing yet; or NULL */
	int64_t from;		 /* BERTH_WHEN: jobs that end by then are gone; or BERTH_AT_ONCE */
	int64_t until;		 /* BERTH_WHEN: jobs that end later stay; INT64_MAX for none */
	bool may_evict;		 /* the jobs last given to berth_set_preemptees() */
	bool name_victims;	 /* BERTH_WHEN: find few of them, as BERTH_NOW always does */
	bool name_cores;	 /* BERTH_WHEN: fill in cores and slots, as BERTH_NOW always does */
	bool any_nodes;	  /* BERTH_EVER: only the verdict matters, so the nodes need not be close */
	uint16_t network; /* the one whose rules apply */
	uint32_t lost_count;
	void *const *lost;	/* victims that go in any case */
	uint32_t penalty_count; /* at most BERTH_MAX_PENALTIES */
	struct berth_penalty penalties[BERTH_MAX_PENALTIES];
	struct berth_overlay overlay;
	struct berth_node_filter node_filter;
	const struct berth_node_selector *node_selector; /* or NULL */
};

/*
 * Its arrays last until the next call on the cluster, which may be berth_decision_fault() or
 * berth_cluster_add() with this decision. The job can start when `last` ends, or else at once.
 */
struct berth_decision {
	struct berth_allocation allocation; /* for BERTH_EVER, only the nodes are set */
	void *last;			    /* the last job that must end first, or NULL */
	uint32_t victim_count;
	const struct berth_victim *victims;
};

/*
 * Fills in *decision for BERTH_OK, and otherwise zeroes it. A malformed request gets
 * BERTH_NO_ROOM: one with no cpus_per_task, over BERTH_MAX_GRES GRES, or an unknown sharing.
 * After BERTH_NO_MEMORY the cluster is as before, and may be asked again.
 */
enum berth_status berth_decide(struct berth_cluster *cluster, const struct berth_query *query,
			       struct berth_decision *decision);

/*
 * Repeats the last query, a BERTH_WHEN, for other candidates (NULL for every node) and with `time`
 * as the later of `from` and `until`, in far less time. True if there is surely no room. False if
 * only berth_decide() can tell, as after any change to the jobs.
 */
bool berth_still_no_room(struct berth_cluster *cluster, const uint64_t *candidates, int64_t time);

/*
 * A second opinion on the last answer to BERTH_NOW, from the record of jobs alone:
 * it has the nodes and tasks asked for, and nothing that is taken. NULL if so; else a
 * constant text that completes "the job was given ...". That is a sign of a bug or of damaged
 * memory, and the cluster should be made anew.
 */
const char *berth_decision_fault(struct berth_cluster *cluster, const struct berth_query *query,
				 const struct berth_decision *decision);

/* Whether berth_decision_fault() finds none. */
bool berth_decision_is_sound(struct berth_cluster *cluster, const struct berth_query *query,
			     const struct berth_decision *decision);

/*
 * Says which jobs queries may evict, the first to go first among those of equal price. The list
 * stands until the next one. False, with no job in the list, if memory is short.
 */
bool berth_set_preemptees(struct berth_cluster *cluster, const struct berth_victim *victims,
			  uint32_t count);

/*
 * Tells the packing policy of one real job, and of the nodes that it is allowed: NULL for
 * every node. If memory is short, nothing is learnt.
 */
void berth_learn(struct berth_cluster *cluster, const struct berth_request *request,
		 const uint64_t *allowed);

#ifdef __cplusplus
}
#endif

#endif
