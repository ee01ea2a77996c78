/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every allocation meets its request and overlaps nothing. The loop index is the seed. */
#include "asking.h"
#include "vacancy.h"

#define SEEDS 200
#define STEPS 300

struct audit {
	const struct berth_request *request;
	const struct berth_demand *demand;
	const struct berth_node *node;
	const struct berth_share *share;
	struct vacancy vacancy;
	bool whole;
	uint32_t cores, cpus, sockets;
};

static uint64_t count_of(const struct audit *audit, const struct berth_gres *gres)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < audit->node->slot_count; i++)
		count += serves(&audit->node->slots[i], gres) ? audit->share->slots[i] : 0;
	return count;
}

static void check_cpus(const struct audit *audit)
{
	const struct berth_demand *demand = audit->demand;
	const struct berth_share *share = audit->share;
	const struct berth_node *node = audit->node;
	uint32_t tasks = demand->flags & BERTH_OVERCOMMIT ? 1 : share->tasks;

	REQUIRE(berth_bits_subset(share->cores, audit->vacancy.cores, cores_of(node)));
	REQUIRE(tasks >= 1 && audit->cpus >= tasks * demand->cpus_per_task);
	REQUIRE(share->cpus >= tasks * demand->cpus_per_task && share->cpus >= demand->min_cpus);
	REQUIRE(share->cpus <= audit->cores * node->threads);
	REQUIRE(demand->grain == BERTH_BY_CPU || share->cpus == audit->cores * node->threads);
	REQUIRE(!demand->tasks_per_node || share->tasks <= demand->tasks_per_node);
	REQUIRE(!demand->tasks_per_core || tasks <= audit->cores * demand->tasks_per_core);
	/* As under stock, tasks may have spare threads of a core beyond their socket's number. */
	REQUIRE(!demand->tasks_per_socket ||
		tasks <= (node->threads > 1 ? node->sockets : audit->sockets) *
				 demand->tasks_per_socket);
	if (audit->whole) {
		uint32_t spare =
			node->specialised ? berth_bits_count(node->specialised, cores_of(node)) : 0;

		REQUIRE(audit->cores + spare == cores_of(node) && !audit->vacancy.gres_used);
	} else if (demand->grain == BERTH_BY_SOCKET) {
		REQUIRE(audit->cores == audit->sockets * node->cores_per_socket);
	}
}

/*
 * As under stock, a cap counts a new job's CPUs before they are rounded up to the
 * grain. A job that shares may use what its partition holds, even beyond the cap.
 */
static void check_caps(const struct audit *audit)
{
	const struct berth_demand *demand = audit->demand;
	const struct berth_node *node = audit->node;
	uint32_t tasks = demand->flags & BERTH_OVERCOMMIT ? 1 : audit->share->tasks;
	uint32_t cpus = audit->whole ? audit->cores * node->threads : tasks * demand->cpus_per_task;
	uint64_t held[CORE_WORDS] = { 0 };

	if (demand->sharing != BERTH_SHARED_CORES)
		berth_bits_copy(held, audit->vacancy.partition_cores, cores_of(node));
	cpus += berth_bits_count(held, cores_of(node)) * node->threads;
	REQUIRE(!demand->partition_cpus || cpus <= demand->partition_cpus);
	if (!demand->partition_socket_cpus || demand->grain == BERTH_BY_SOCKET)
		return;
	berth_bits_or(held, held, audit->share->cores, cores_of(node));
	for (uint32_t s = 0; s < node->sockets; s++)
		REQUIRE(!on_socket(node, audit->share->cores, s) ||
			on_socket(node, held, s) * node->threads <= demand->partition_socket_cpus);
}

static void check_memory(const struct audit *audit)
{
	const struct berth_demand *demand = audit->demand;
	const struct berth_share *share = audit->share;
	uint64_t cpus = demand->grain == BERTH_BY_CPU ? share->cpus : audit->cpus;
	uint64_t tasks = demand->flags & BERTH_OVERCOMMIT ? 1 : share->tasks;
	uint64_t memory = demand->flags & BERTH_ALL_MEMORY ? audit->node->memory : demand->memory;

	memory += demand->memory_per_cpu * (audit->whole ? tasks * demand->cpus_per_task : cpus);
	for (uint32_t i = 0; i < audit->request->gres_count; i++)
		memory += audit->request->gres[i].memory_each *
			  count_of(audit, &audit->request->gres[i]);
	REQUIRE(share->memory <= audit->vacancy.memory);
	REQUIRE(audit->whole ? share->memory >= memory : share->memory == memory);
}

static void check_count(const struct audit *audit, const struct berth_gres *gres)
{
	uint64_t count = count_of(audit, gres);

	REQUIRE(count >= 1);
	REQUIRE(!gres->per_node || count == gres->per_node);
	REQUIRE(!gres->per_task || count == gres->per_task * audit->share->tasks);
	REQUIRE(!gres->per_socket || (count % gres->per_socket == 0 &&
				      count >= gres->per_socket * audit->demand->sockets));
	REQUIRE(audit->cpus >= count * gres->cpus_each);
	REQUIRE(!gres->tasks_each || audit->share->tasks <= count * gres->tasks_each);
}

static void check_devices(const struct audit *audit)
{
	const struct berth_node *node = audit->node;
	const uint64_t *slots = audit->share->slots;
	bool bound = audit->demand->flags & BERTH_ENFORCE_BINDING && !audit->whole && slots;
	uint32_t served = 0;
	uint32_t gpus = 0;
	uint64_t unlocked = 0;

	for (uint32_t i = 0; slots && i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];
		bool near = false;

		if (!slots[i])
			continue;
		REQUIRE(slots[i] <= audit->vacancy.slots[i]);
		gpus += slot->name == GPU || slot->name == SHARD;
		if (slot->name == GPU || slot->name == SHARD)
			unlocked += slots[i] * node->cores_per_gpu;
		REQUIRE(slot->name != SHARD || gpus == 1 ||
			(audit->demand->flags & BERTH_SHARES_SPAN_DEVICES &&
			 !(slot->flags & BERTH_SLOT_ONE_AT_ONCE)));
		for (uint32_t s = 0; s < node->sockets; s++) {
			near |= beside(node, i, s) && on_socket(node, audit->share->cores, s);
			if (slot->name == audit->request->gres[0].name)
				served |= beside(node, i, s) << s;
		}
		REQUIRE(!bound || near);
	}
	for (uint32_t s = 0; bound && s < node->sockets; s++)
		REQUIRE(served >> s & 1 || !on_socket(node, audit->share->cores, s));
	if (!node->restricted || audit->whole)
		return;

	size_t kept = berth_bits_count_and(audit->share->cores, node->restricted, cores_of(node));

	REQUIRE(kept <= unlocked || (gpus && audit->demand->grain == BERTH_BY_SOCKET));
}

static void check_nodes(const struct world *world, const struct berth_query *query,
			const struct berth_allocation *allocation)
{
	const struct berth_request *request = query->request;
	uint64_t nodes[NODE_WORDS] = { 0 };
	uint64_t leaves[NODE_WORDS] = { 0 };

	for (uint32_t i = 0; i < allocation->count; i++) {
		uint32_t node = allocation->shares[i].node;

		REQUIRE(world->nodes[node] && berth_bits_test(query->candidates, node));
		REQUIRE(!i || allocation->shares[i - 1].node < node);
		REQUIRE(!(request->flags & BERTH_CONTIGUOUS) ||
			node == allocation->shares[0].node + i);
		berth_bits_set(nodes, node);
		berth_bits_set(leaves, world->leaves[node]);
	}
	REQUIRE(allocation->count >= request->min_nodes);
	REQUIRE(!request->max_nodes || allocation->count <= request->max_nodes);
	REQUIRE(!request->sizes || berth_bits_test(request->sizes, allocation->count));
	REQUIRE(!request->required || berth_bits_subset(request->required, nodes, MAX_NODES));
	/* Segments grow only where the job's tasks or GRES total could need more nodes. */
	REQUIRE(!request->segment || request->segment > request->min_nodes ||
		allocation->count % request->segment == 0 ||
		(request->min_nodes % request->segment == 0 &&
		 (request->tasks > request->min_nodes || request->gres->per_job)));
	REQUIRE(!request->max_switches || request->flags & BERTH_CONTIGUOUS ||
		berth_bits_count(leaves, MAX_NODES) <= request->max_switches);
}

static void check(const struct world *world, const struct berth_query *query,
		  const struct berth_decision *decision)
{
	const struct berth_request *request = query->request;
	const struct berth_allocation *allocation = &decision->allocation;
	struct evictions evictions = evictions_after(world, query, decision);
	uint64_t tasks = 0;
	uint64_t total = 0;

	check_nodes(world, query, allocation);
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];
		struct audit audit = {
			.request = request,
			.demand = &request->demand,
			.node = world->nodes[share->node],
			.share = share,
			.vacancy = vacancy_of(world, &evictions, query, share->node),
			.whole = request->demand.flags & BERTH_WHOLE_NODE,
		};

		audit.cores = berth_bits_count(share->cores, cores_of(audit.node));
		audit.cpus = audit.cores * threads_for(audit.demand, audit.node);
		for (uint32_t s = 0; s < audit.node->sockets; s++)
			audit.sockets += on_socket(audit.node, share->cores, s) > 0;
		REQUIRE(!audit.vacancy.barred);
		check_cpus(&audit);
		check_caps(&audit);
		check_memory(&audit);
		check_devices(&audit);
		for (uint32_t g = 0; g < request->gres_count; g++)
			check_count(&audit, &request->gres[g]);
		tasks += share->tasks;
		total += request->gres_count ? count_of(&audit, &request->gres[0]) : 0;
	}
	if (request->tasks && !(request->demand.flags & BERTH_OVERCOMMIT))
		REQUIRE(tasks ==
			(request->tasks > allocation->count ? request->tasks : allocation->count));
	if (request->gres_count && request->gres[0].per_job)
		REQUIRE(total == (request->gres[0].per_job > allocation->count
					  ? request->gres[0].per_job
					  : allocation->count));
}

/* Adds nodes that are unready or disliked, and a victim that goes in any case. */
static void complicate(struct world *world, struct berth_query *query)
{
	if (one_in(world, 6))
		query->unready = world->reserved_nodes;
	if (one_in(world, 6))
		query->penalties[query->penalty_count++] =
			(struct berth_penalty){ world->reserved_nodes, 1 + below(world, 1000) };
	if (query->may_evict && world->preemptee_count && one_in(world, 6)) {
		query->lost = &world->preemptees[below(world, world->preemptee_count)].key;
		query->lost_count = *query->lost != NULL;
	}
}

static void check_victims(const struct world *world, const struct berth_query *query,
			  const struct berth_decision *decision)
{
	bool lost = !query->lost_count;
	bool kills = false;

	REQUIRE(query->may_evict || !decision->victim_count);
	for (uint32_t i = 0; i < decision->victim_count; i++) {
		lost = lost || decision->victims[i].key == *query->lost;
		kills |= decision->victims[i].eviction == BERTH_KILL;
		REQUIRE(world->jobs[index_of(world, decision->victims[i].key)].running);
	}
	REQUIRE(lost);
	for (uint32_t i = 0; query->unready && !kills && i < decision->allocation.count; i++)
		REQUIRE(!berth_bits_test(query->unready, decision->allocation.shares[i].node));
}

START_TEST(allocations_are_sound)
{
	struct world *world = world_create(_i, _i % 2 ? BERTH_FLAT : _i / 2 % 4);

	if (_i % 3 == 2)
		widen_all_gpus(world);
	for (int step = 0; step < STEPS; step++) {
		struct berth_decision decision;
		struct ask ask;

		random_event(world);
		if (one_in(world, 10))
			set_preemptees(world);
		ask_anything(world, &ask);
		berth_learn(world->cluster, &ask.request, ask.candidates);
		ask.query.question = one_in(world, 3) ? BERTH_WHEN : BERTH_NOW;
		ask.query.may_evict = one_in(world, 3);
		ask.query.name_cores = ask.query.name_victims = true;
		complicate(world, &ask.query);
		if (berth_decide(world->cluster, &ask.query, &decision) != BERTH_OK)
			continue;
		check_victims(world, &ask.query, &decision);
		check(world, &ask.query, &decision);
		REQUIRE(ask.query.question != BERTH_NOW ||
			berth_decision_is_sound(world->cluster, &ask.query, &decision));
	}
	world_destroy(world);
}
END_TEST

/* Whether the decision, with its first share replaced, has a fault that mentions `word`. */
static bool faults_with(struct world *world, const struct berth_query *query,
			struct berth_decision decision, struct berth_share share, const char *word)
{
	struct berth_share shares[MAX_NODES];

	memcpy(shares, decision.allocation.shares, decision.allocation.count * sizeof(share));
	shares[0] = share;
	decision.allocation.shares = shares;

	const char *fault = berth_decision_fault(world->cluster, query, &decision);

	REQUIRE(berth_decision_is_sound(world->cluster, query, &decision) == !fault);
	return fault && strstr(fault, word);
}

static void tamper(struct world *world, const struct berth_query *query,
		   const struct berth_decision *decision)
{
	const struct berth_share first = decision->allocation.shares[0];
	const struct berth_node *node = world->nodes[first.node];
	struct vacancy vacancy = vacancy_of(world, &as_now, query, first.node);
	struct berth_share share = first;

	REQUIRE(!faults_with(world, query, *decision, share, ""));
	share.node = world->machine.node_count;
	REQUIRE(faults_with(world, query, *decision, share, "does not exist"));
	share = first;
	share.memory = vacancy.memory + 1;
	REQUIRE(faults_with(world, query, *decision, share, "memory"));
	share = first;
	share.cpus = berth_bits_count(first.cores, cores_of(node)) * node->threads + 1;
	REQUIRE(faults_with(world, query, *decision, share, "CPUs"));
	for (uint32_t i = 0; i < MAX_JOBS; i++) {
		const struct job *job = &world->jobs[i];
		struct part both = job->parts[first.node];

		if (!job->running || job->job.suspended || !berth_bits_test(job->nodes, first.node))
			continue;
		share = first;
		berth_bits_or(both.cores, both.cores, first.cores, cores_of(node));
		share.cores = both.cores;
		REQUIRE(job->job.sharing == BERTH_SHARED_CORES ||
			faults_with(world, query, *decision, share, "a core"));
		share = first;
		share.slots = both.slots;
		REQUIRE(!node->slot_count || !(node->slots[0].flags & BERTH_SLOT_GPU) ||
			!both.slots[0] || faults_with(world, query, *decision, share, "GRES"));
	}
}

START_TEST(a_second_opinion_catches_what_is_taken)
{
	struct world *world = world_create(_i, BERTH_FLAT);

	for (int step = 0; step < STEPS; step++) {
		struct berth_decision decision;
		struct ask ask;

		random_event(world);
		ask_anything(world, &ask);
		ask.query.overlay.nodes = NULL;
		if (berth_decide(world->cluster, &ask.query, &decision) != BERTH_OK)
			continue;
		tamper(world, &ask.query, &decision);
		decision.allocation.count = ask.request.min_nodes ? ask.request.min_nodes - 1 : 0;
		REQUIRE(!berth_decision_is_sound(world->cluster, &ask.query, &decision));
		REQUIRE(strstr(berth_decision_fault(world->cluster, &ask.query, &decision),
			       "fewer nodes"));
	}
	world_destroy(world);
}
END_TEST

START_TEST(a_job_is_held_just_as_it_was_added)
{
	struct world *world = world_create(_i, BERTH_FLAT);

	for (int step = 0; step < STEPS; step++) {
		struct job *job = &world->jobs[below(world, MAX_JOBS)];
		struct berth_share shares[MAX_NODES];

		random_event(world);

		struct berth_allocation held = allocation_of(world, job, shares);

		REQUIRE(berth_cluster_holds_just(world->cluster, job, &held) == job->running);
		if (!job->running)
			continue;

		struct part other = job->parts[shares[0].node];

		other.cores[0] ^= 1;
		shares[0].cores = other.cores;
		REQUIRE(!berth_cluster_holds_just(world->cluster, job, &held));
		other.cores[0] ^= 1;
		shares[0].memory++;
		REQUIRE(!berth_cluster_holds_just(world->cluster, job, &held));
		shares[0].memory--;
		held.count--;
		REQUIRE(!berth_cluster_holds_just(world->cluster, job, &held));
	}
	world_destroy(world);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, allocations_are_sound, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, a_second_opinion_catches_what_is_taken, 0, seeds(SEEDS / 10));
	tcase_add_loop_test(tcase, a_job_is_held_just_as_it_was_added, 0, seeds(SEEDS / 10));
}
