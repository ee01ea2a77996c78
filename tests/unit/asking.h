/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Random requests, and the random history that they make. */
#ifndef BERTH_TESTS_ASKING_H
#define BERTH_TESTS_ASKING_H

#include "world.h"

#define LAST_END 40

/* A query with all that it points to. */
struct ask {
	struct berth_query query;
	struct berth_request request;
	struct berth_gres gres[2];
	uint64_t candidates[NODE_WORDS], required[NODE_WORDS], sizes[NODE_WORDS];
};

static inline uint32_t flag_if(struct world *world, uint32_t n, uint32_t flag)
{
	return one_in(world, n) ? flag : 0;
}

static inline void ask_nodes(struct world *world, struct ask *ask)
{
	struct berth_request *request = &ask->request;
	uint32_t count = world->machine.node_count;
	uint32_t named = 0;

	for (uint32_t node = 0; node < count; node++)
		if (!one_in(world, 10))
			berth_bits_set(ask->candidates, node);
	for (uint32_t i = maybe(world, 6, 2); i; i--) {
		uint32_t node = below(world, count);

		if (world->nodes[node] && berth_bits_test(ask->candidates, node)) {
			request->required = ask->required;
			berth_bits_set(ask->required, node);
			named = berth_bits_count(ask->required, count);
		}
	}
	request->min_nodes = 1 + maybe(world, 2, count / 4 + 1);
	if (request->min_nodes < named)
		request->min_nodes = named;
	request->max_nodes = one_in(world, 3) ? 0 : request->min_nodes + maybe(world, 3, 3);
	request->wanted_nodes = request->max_nodes ? request->max_nodes : request->min_nodes;
}

static inline void ask_gres(struct world *world, struct ask *ask)
{
	struct berth_request *request = &ask->request;
	struct berth_gres *gres = &ask->gres[request->gres_count++];

	gres->name = one_in(world, 3) ? GPU + below(world, 4) : GPU;
	gres->type = gres->name == GPU ? maybe(world, 5, 2) : 0;
	if (request->tasks && one_in(world, 4))
		gres->per_task = 1 + below(world, 2);
	else if (gres->name == GPU && one_in(world, 3))
		gres->per_job = request->min_nodes + below(world, 2 * request->min_nodes + 2);
	else
		gres->per_node = 1 + maybe(world, 2, 3);
}

/* What a slow search can decide on its own. */
static inline void ask_plainly(struct world *world, struct ask *ask)
{
	struct berth_request *request = &ask->request;
	struct berth_demand *demand = &request->demand;
	uint16_t id = 1 + below(world, 3);

	memset(ask, 0, sizeof(*ask));
	ask->query = (struct berth_query){
		.request = request,
		.candidates = ask->candidates,
		.from = BERTH_AT_ONCE,
		.until = INT64_MAX,
	};
	if (one_in(world, 5))
		ask->query.overlay =
			(struct berth_overlay){ world->reserved_nodes, withhold, world };
	ask_nodes(world, ask);
	request->partition = (struct berth_partition){ id, id, world->shares_cores ? id : 1, 0 };
	if (request->partition.depth > 1 && !one_in(world, 4))
		demand->sharing = BERTH_SHARED_CORES;
	demand->grain = world->grain;
	demand->cpus_per_task = 1 + maybe(world, 3, 4);
	demand->tasks_per_node = maybe(world, 5, 4);
	demand->threads_per_core = maybe(world, 6, 2);
	demand->flags =
		flag_if(world, 10, BERTH_WHOLE_NODE) | flag_if(world, 8, BERTH_LEAST_LOADED_NODE);
	if (!one_in(world, 4))
		request->tasks = request->min_nodes * demand->tasks_per_node;
	if (!demand->tasks_per_node && !one_in(world, 4))
		request->tasks = request->min_nodes + maybe(world, 1, 5 * request->min_nodes) - 1;
	if (one_in(world, 3))
		demand->memory_per_cpu = 100 * (uint64_t)(1 + below(world, 8));
	else if (one_in(world, 15))
		demand->flags |= BERTH_ALL_MEMORY;
	else
		demand->memory = 500 * (uint64_t)below(world, 6);
	request->flags =
		flag_if(world, 3, BERTH_PACK_SOCKETS) | flag_if(world, 12, BERTH_LAST_NODES_FIRST);
	request->gres = ask->gres;
	if (one_in(world, 2)) {
		ask_gres(world, ask);
		demand->flags |= flag_if(world, 3, BERTH_ENFORCE_BINDING);
	}
}

static inline void fix_size(struct ask *ask)
{
	ask->request.max_nodes = ask->request.wanted_nodes = ask->request.min_nodes;
}

static inline void avoid_restricted_cores(const struct world *world, struct ask *ask)
{
	for (uint32_t node = 0; node < MAX_NODES; node++)
		if (world->nodes[node] && world->nodes[node]->restricted)
			berth_bits_clear(ask->candidates, node);
}

static inline void vary_gres(struct world *world, struct ask *ask)
{
	struct berth_demand *demand = &ask->request.demand;
	struct berth_gres *gres = &ask->gres[0];

	demand->flags |= flag_if(world, 3, BERTH_SHARES_SPAN_DEVICES) |
			 flag_if(world, 4, BERTH_LEAST_LOADED_DEVICE);
	if (gres->per_task && demand->flags & BERTH_SHARES_SPAN_DEVICES)
		demand->flags |= flag_if(world, 2, BERTH_DEVICE_PER_TASK);
	if (gres->name != GPU)
		return;
	if (gres->per_node && one_in(world, 3)) {
		gres->per_node = 0;
		gres->per_socket = 1 + below(world, 2);
		demand->sockets = 1 + below(world, 2);
	}
	if (demand->cpus_per_task == 1)
		gres->cpus_each = maybe(world, 3, 4);
	if (gres->per_job && !gres->cpus_each && !demand->tasks_per_node && one_in(world, 3)) {
		gres->tasks_each = 1 + below(world, 2);
		ask->request.tasks = gres->per_job * gres->tasks_each;
	}
	if (gres->type && one_in(world, 2)) {
		ask->gres[ask->request.gres_count++] =
			(struct berth_gres){ .name = GPU, .type = 3 - gres->type, .per_node = 1 };
		return;
	}
	if (one_in(world, 5)) {
		gres->memory_each = 500 * (uint64_t)(1 + below(world, 4));
		demand->memory = demand->memory_per_cpu = 0;
		demand->flags &= ~BERTH_ALL_MEMORY;
	}
	if (one_in(world, 6))
		ask->gres[ask->request.gres_count++] =
			(struct berth_gres){ .name = STOCK, .per_node = 1 + below(world, 5) };
}

static inline void ask_anything(struct world *world, struct ask *ask)
{
	struct berth_request *request = &ask->request;
	struct berth_demand *demand = &request->demand;

	ask_plainly(world, ask);
	if (request->tasks > request->min_nodes && demand->tasks_per_node)
		request->tasks -= below(world, 2);
	demand->min_cpus = maybe(world, 8, 6);
	demand->tasks_per_core = maybe(world, 8, 2);
	demand->tasks_per_socket = maybe(world, 10, 3);
	demand->sockets = maybe(world, 12, 2);
	demand->cores_per_socket = maybe(world, 12, 3);
	demand->partition_cpus = 4 * maybe(world, 12, 4);
	demand->partition_socket_cpus = 4 * maybe(world, 20, 2);
	demand->flags |= flag_if(world, 15, BERTH_OVERCOMMIT);
	if (demand->flags & BERTH_WHOLE_NODE && one_in(world, 3))
		demand->sharing = BERTH_OWN_NODES;
	if (world->shares_cores)
		request->partition.flags = flag_if(
			world, 2, BERTH_TIERS_APPLY | flag_if(world, 2, BERTH_SUSPENDS_LOWER));
	request->plane = maybe(world, 12, 3);
	request->flags |= flag_if(world, 10, BERTH_CONTIGUOUS);
	if (world->machine.network == BERTH_BLOCKS) {
		request->flags &= ~BERTH_CONTIGUOUS;
		request->flags |= flag_if(world, 6, BERTH_WHOLE_BLOCKS);
		request->segment = maybe(world, 6, 2);
	} else if (world->machine.network != BERTH_FLAT) {
		request->max_switches = maybe(world, 6, 2);
	}
	if (request->max_nodes > request->min_nodes && one_in(world, 3)) {
		request->sizes = ask->sizes;
		request->size_limit = request->max_nodes + 1;
		berth_bits_set(ask->sizes, request->min_nodes);
		berth_bits_set(ask->sizes, request->max_nodes);
	}
	if (request->gres_count)
		vary_gres(world, ask);
}

static inline void stop(struct world *world, struct job *job)
{
	REQUIRE(berth_cluster_remove(world->cluster, job) == job->running);
	job->running = false;
	for (uint32_t i = 0; i < world->preemptee_count; i++)
		if (world->preemptees[i].key == job)
			world->preemptees[i].key = NULL;
}

static inline int64_t random_end(struct world *world, const struct job *job)
{
	if (world->distinct_ends)
		return 1 + index_of(world, job) + (int64_t)MAX_JOBS * below(world, 2);
	return 1 + below(world, LAST_END);
}

static inline void start(struct world *world, struct job *job, const struct berth_request *request,
			 const struct berth_allocation *allocation)
{
	job->job = (struct berth_job){
		.key = job,
		.end = random_end(world, job),
		.partition = request->partition,
		.sharing = request->demand.sharing,
		.whole_blocks = request->flags & BERTH_WHOLE_BLOCKS,
	};
	job->running = true;
	memset(job->nodes, 0, sizeof(job->nodes));
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];
		const struct berth_node *node = world->nodes[share->node];
		struct part *part = &job->parts[share->node];

		berth_bits_set(job->nodes, share->node);
		*part = (struct part){ .memory = share->memory };
		berth_bits_copy(part->cores, share->cores, cores_of(node));
		for (uint32_t slot = 0; share->slots && slot < node->slot_count; slot++)
			part->slots[slot] =
				node->slots[slot].name == LABEL ? 0 : share->slots[slot];
	}
	enter(world, world->cluster, job, false);
}

static inline int64_t end_of(void *key)
{
	return ((struct job *)key)->job.end;
}

/* Offers some of the running jobs, in a few ranks. */
static inline void set_preemptees(struct world *world)
{
	uint32_t first = below(world, MAX_JOBS);

	world->preemptee_count = 0;
	for (uint32_t i = 0; i < MAX_JOBS; i++) {
		struct job *job = &world->jobs[(first + 7 * i) % MAX_JOBS];
		struct berth_victim *victim = &world->preemptees[world->preemptee_count];

		if (!job->running || one_in(world, 4))
			continue;
		*victim = (struct berth_victim){
			.key = job,
			.eviction = one_in(world, 5) ? BERTH_SUSPEND : BERTH_KILL,
			.next_rank = one_in(world, 4),
		};
		if (world->preemptee_count++ && !victim->next_rank && one_in(world, 10)) {
			victim->attached = true;
			victim->eviction = victim[-1].eviction;
		}
	}
	REQUIRE(berth_set_preemptees(world->cluster, world->preemptees, world->preemptee_count));
}

/* One event: mostly a start, so that the cluster stays nearly full. */
static inline void random_event(struct world *world)
{
	struct job *job = &world->jobs[below(world, MAX_JOBS)];
	struct berth_decision decision;
	struct ask ask;

	if (!job->running) {
		ask_anything(world, &ask);
		if (berth_decide(world->cluster, &ask.query, &decision) == BERTH_OK)
			start(world, job, &ask.request, &decision.allocation);
	} else if (one_in(world, 4)) {
		job->job.end = random_end(world, job);
		berth_cluster_retime(world->cluster, end_of, true);
	} else if (one_in(world, 6)) {
		stop(world, job);
		job->running = job->job.suspended = true;
		enter(world, world->cluster, job, false);
	} else {
		stop(world, job);
	}
}

static inline bool says_yes(struct berth_cluster *cluster, const struct berth_query *query)
{
	struct berth_decision decision;

	return berth_decide(cluster, query, &decision) == BERTH_OK;
}

/* Whether the job could start at once, with no victims, if the jobs were as imagined. */
static inline bool fits_afresh(const struct world *world, const struct evictions *evictions,
			       struct berth_query query)
{
	struct berth_cluster *cluster = rebuild(world, evictions);

	query.question = BERTH_NOW;
	query.may_evict = false;

	bool fits = says_yes(cluster, &query);

	berth_cluster_destroy(cluster);
	return fits;
}

#endif
