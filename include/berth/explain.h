/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * explain: what keeps a request from fitting, what would fit, and what lies idle.
 *
 * Every answer comes from asking the code of decide.h about a lesser request.
 * Queries are BERTH_NOW or BERTH_EVER, and evict nobody.
 */
#ifndef BERTH_EXPLAIN_H
#define BERTH_EXPLAIN_H

#include <berth/decide.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The parts of a request, in the order in which they are tried. */
enum berth_aspect {
	BERTH_ASPECT_NODES, /* only their number, and that the required ones are candidates */
	BERTH_ASPECT_GRES,  /* one kind at a time, with a core on the same node */
	BERTH_ASPECT_CPUS,
	BERTH_ASPECT_MEMORY,
	BERTH_ASPECT_SOCKETS,
	BERTH_ASPECT_PARTITION_CAP,
	BERTH_ASPECT_BINDING,
	BERTH_ASPECT_WHOLE_NODES,
	BERTH_ASPECT_CONTIGUITY,
	BERTH_ASPECT_NETWORK,
};

/* The first aspect that cannot be had together with those before it. */
struct berth_obstacle {
	enum berth_aspect aspect;
	uint32_t gres; /* its place in the request, for BERTH_ASPECT_GRES */
	uint32_t nodes_needed;
	uint32_t nodes_before, nodes_after; /* that could take a part of the job */
	uint64_t tasks_after;		    /* for which those have room */

	/* For GRES, CPUs and memory: how much is free on the nodes that it was sought on. */
	uint64_t most; /* on one */
	uint32_t best_node;
	uint64_t total; /* on the best of them, as many as the job may have */
};

/* What berth_decide() says. *obstacle is set for BERTH_NO_ROOM and BERTH_NO_ROUTE. */
enum berth_status berth_find_obstacle(struct berth_cluster *cluster,
				      const struct berth_query *query,
				      struct berth_obstacle *obstacle);

/* A request that fits, and is as like another as can be. It points into itself. */
struct berth_remedy {
	struct berth_request request;
	struct berth_gres gres[BERTH_MAX_GRES];
};

struct berth_remedy_search {
	uint32_t min_nodes, max_nodes; /* that a job is allowed; 0 for no limit */
	uint32_t room;		       /* the length of `remedies` */
	struct berth_remedy *remedies;
};

/*
 * For a request that does not fit, fills in remedies that each change one thing,
 * the mildest first; or else one that changes several. Returns how many, which
 * is 0 if memory is short.
 */
uint32_t berth_find_remedies(struct berth_cluster *cluster, const struct berth_query *query,
			     const struct berth_remedy_search *search);

/* Stands in for berth_decide() where more than room counts, such as a limit or a queue. */
struct berth_remedy_test {
	/* What it lets pass it should also let pass with less of any amount. It may use the
	 * cluster. */
	bool (*passes)(void *context, const struct berth_request *request);
	void *context;
};

/* Like berth_find_remedies(), for a request that fails the test and remedies that pass it. */
uint32_t berth_find_remedies_by(const struct berth_cluster *cluster,
				const struct berth_request *request,
				const struct berth_remedy_search *search,
				const struct berth_remedy_test *test);

/* What is neither used nor stranded is free. */
struct berth_stock {
	uint64_t total, used, stranded;
};

/*
 * Cores are stranded on a node with no memory left, and memory on one with no cores.
 * A GPU is stranded if no job that insists on cores beside it could have it.
 */
struct berth_vacancy {
	struct berth_stock cores; /* less the specialised ones */
	struct berth_stock memory;
	struct berth_stock gpus; /* one that is shared out counts as used */
};

/* The node must not be a hole. False if memory is short. */
bool berth_find_vacancy(struct berth_cluster *cluster, uint32_t node,
			struct berth_vacancy *vacancy);

/*
 * Fills in the cores of a node that no job holds, less the specialised ones, and how much of each
 * slot no job holds. A device that is shared out has nothing left. The node must not be a hole.
 */
void berth_find_unused(struct berth_cluster *cluster, uint32_t node, uint64_t *cores,
		       uint64_t *slots);

/*
 * For a query about one task and one GRES by the node: cuts *count down to the most of that GRES
 * that the job could have on the node now. Only the query's request and overlay are read. The
 * node must not be a hole. False if memory is short.
 */
bool berth_find_most_gres(struct berth_cluster *cluster, const struct berth_query *query,
			  uint32_t node, uint64_t *count);

#ifdef __cplusplus
}
#endif

#endif
