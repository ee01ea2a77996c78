/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks what stock has given a job against what the job asked for. */
#include "slurm/shadow/breaches.h"

#include "slurm/job_test/victims.h"
#include "slurm/shadow/neighbours.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/preempt_mode.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

#include <sys/param.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_SHARE(share, allocation)                           \
	for (const struct berth_share *share = (allocation).shares; \
	     (share) < (allocation).shares + (allocation).count; (share)++)
// NOLINTEND(bugprone-macro-parentheses)

static const struct berth_node *node_at(size_t index)
{
	return berth_cluster_node(adapter.cluster, index);
}

static uint32_t count_nodes(const struct difference *difference)
{
	return difference->stock.nodes ? bit_set_count(difference->stock.nodes) : 0;
}

static struct berth_allocation stocks_allocation(const struct difference *difference)
{
	static const struct berth_share none;

	return difference->stock.starts ? allocation_of(difference->job)
					: (struct berth_allocation){ 0, &none };
}

/* Of the CPUs that it is charged for, those that its tasks may use. */
static uint32_t usable_cpus(const struct berth_demand *demand, const struct berth_share *share)
{
	uint32_t threads = node_at(share->node)->threads;

	if (!demand->threads_per_core || demand->grain == BERTH_BY_CPU)
		return share->cpus;
	return share->cpus / threads * MIN(demand->threads_per_core, threads);
}

static uint64_t tasks_asked(const struct difference *difference)
{
	const struct berth_request *request = &difference->asked->request;

	if (request->demand.flags & BERTH_OVERCOMMIT)
		return 0;
	return request->tasks
		       ? request->tasks
		       : (uint64_t)count_nodes(difference) * MAX(request->demand.tasks_per_node, 1);
}

static uint64_t gres_asked(const struct difference *difference)
{
	const struct berth_request *request = &difference->asked->request;
	uint64_t count = 0;

	for (uint32_t i = 0; i < request->gres_count; i++)
		count += request->gres[i].per_job;
	return count;
}

bool breaks_contiguity(const struct difference *difference)
{
	const struct berth_request *request = &difference->asked->request;
	bitstr_t *nodes = difference->stock.nodes;

	if (!nodes || !(request->flags & BERTH_CONTIGUOUS))
		return false;
	return bit_fls(nodes) - bit_ffs(nodes) >= count_nodes(difference) ||
	       (request->required &&
		!berth_bits_subset(request->required, words_of(nodes), adapter.node_count));
}

bool has_too_many_nodes(const struct difference *difference)
{
	uint32_t most = difference->asked->record.max_nodes;

	return most && count_nodes(difference) > most;
}

bool has_more_nodes_than_gres(const struct difference *difference)
{
	return gres_asked(difference) && count_nodes(difference) > gres_asked(difference);
}

bool can_never_have_memory(const struct difference *difference)
{
	const struct berth_demand *demand = &difference->asked->request.demand;
	uint64_t tasks = 0;

	if (!difference->stock.nodes || !demand->memory_per_cpu)
		return false;
	BERTH_FOR_EACH_BIT(index, words_of(difference->stock.nodes), adapter.node_count) {
		const struct berth_node *node = node_at(index);

		if (!node)
			continue;

		uint64_t cpus = node->memory / demand->memory_per_cpu;

		if (demand->flags & BERTH_WHOLE_NODE &&
		    cpus < node_record_table_ptr[index]->cpus_efctv)
			return true;
		if (demand->grain != BERTH_BY_CPU && !demand->threads_per_core)
			cpus -= cpus % node->threads;
		tasks += cpus / demand->cpus_per_task;
	}
	return tasks < tasks_asked(difference);
}

static bool fits_no_device(const struct berth_node *node, const struct berth_gres *gres)
{
	bool shared = false;

	for (uint32_t s = 0; node && s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];

		if (slot->name != gres->name || !(slot->flags & BERTH_SLOT_SHARED))
			continue;
		if (slot->capacity >= gres->per_node)
			return false;
		shared = true;
	}
	return shared;
}

bool can_never_have_shares(const struct difference *difference)
{
	const struct berth_request *request = &difference->asked->request;

	if (!difference->stock.nodes || request->demand.flags & BERTH_SHARES_SPAN_DEVICES)
		return false;
	BERTH_FOR_EACH_BIT(index, words_of(difference->stock.nodes), adapter.node_count)
		for (uint32_t i = 0; i < request->gres_count; i++)
			if (fits_no_device(node_at(index), &request->gres[i]))
				return true;
	return false;
}

/* On stock's nodes only. NULL for lack of memory. */
static struct berth_core_array *denied_cores_of(const struct difference *difference)
{
	const uint64_t *nodes = words_of(difference->stock.nodes);
	uint32_t *sizes = xcalloc(adapter.node_count, sizeof(*sizes));

	BERTH_FOR_EACH_BIT(index, nodes, adapter.node_count)
		if (node_at(index))
			sizes[index] = node_at(index)->sockets * node_at(index)->cores_per_socket;

	struct berth_core_array *denied = berth_core_array_create(sizes, adapter.node_count);

	BERTH_FOR_EACH_BIT(index, nodes, adapter.node_count)
		if (denied && sizes[index])
			copy_denied_cores(denied, index, difference->denied_cores);
	xfree(sizes);
	return denied;
}

static bool lacks_open_sockets(const struct difference *difference,
			       const struct berth_core_array *denied)
{
	const struct berth_demand *demand = &difference->asked->request.demand;
	uint64_t tasks = 0;

	BERTH_FOR_EACH_BIT(index, words_of(difference->stock.nodes), adapter.node_count) {
		const struct berth_node *node = node_at(index);
		struct berth_share closed = { .node = index,
					      .cores = berth_core_array_node(denied, index) };
		struct berth_share open = { .node = index };

		if (!node)
			continue;
		for (uint32_t socket = 0; socket < node->sockets; socket++)
			if (!cores_on(&closed, socket, socket))
				open.cpus += node->cores_per_socket * node->threads;

		uint32_t fit = usable_cpus(demand, &open) / demand->cpus_per_task;

		if (fit < MAX(demand->tasks_per_node, 1))
			return true;
		tasks += fit;
	}
	return tasks < tasks_asked(difference);
}

bool needs_denied_cores(const struct difference *difference)
{
	if (!difference->stock.nodes || !has_denied_cores(difference->denied_cores))
		return false;

	struct berth_core_array *denied = denied_cores_of(difference);
	struct berth_allocation allocation = stocks_allocation(difference);
	bool needs = denied && !difference->stock.starts && berth_core_array_count(denied) &&
		     lacks_open_sockets(difference, denied);

	FOR_EACH_SHARE(share, allocation)
		needs |= denied && berth_bits_overlap(share->cores,
						      berth_core_array_node(denied, share->node),
						      berth_core_array_cores(denied, share->node));
	berth_core_array_destroy(denied);
	return needs;
}

bool lacks_mincpus(const struct difference *difference)
{
	const struct berth_demand *demand = &difference->asked->request.demand;
	struct berth_allocation allocation = stocks_allocation(difference);

	FOR_EACH_SHARE(share, allocation)
		if (usable_cpus(demand, share) < demand->min_cpus)
			return !(demand->flags & BERTH_MIN_CPUS_UNCHARGED);
	return false;
}

bool lacks_cpus_for_tasks(const struct difference *difference)
{
	const struct berth_demand *demand = &difference->asked->request.demand;
	struct berth_allocation allocation = stocks_allocation(difference);
	uint64_t tasks = 0;

	FOR_EACH_SHARE(share, allocation)
		tasks += usable_cpus(demand, share) / demand->cpus_per_task;
	return allocation.count && tasks < tasks_asked(difference);
}

bool lacks_cores_for_tasks(const struct difference *difference)
{
	const struct berth_demand *demand = &difference->asked->request.demand;
	struct berth_allocation allocation = stocks_allocation(difference);
	uint64_t tasks = 0;

	FOR_EACH_SHARE(share, allocation) {
		const struct berth_node *node = node_at(share->node);
		size_t cores = berth_bits_count(share->cores,
						(size_t)node->sockets * node->cores_per_socket);

		/* Tasks that may not share a core each round up to whole ones. */
		tasks += demand->tasks_per_core == 1
				 ? cores / howmany(demand->cpus_per_task, node->threads)
				 : cores * demand->tasks_per_core;
	}
	return allocation.count && demand->tasks_per_core && tasks < tasks_asked(difference);
}

bool has_part_of_a_socket(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);
	uint64_t cpus = 0;

	FOR_EACH_SHARE(share, allocation)
		cpus += share->cpus;
	return cpus < difference->stock.bill.cpus;
}

/* The CPUs of the sockets that a share has beyond those that would hold its tasks. */
static uint64_t spare_socket_cpus(const struct berth_demand *demand,
				  const struct berth_share *share)
{
	const struct berth_node *node = node_at(share->node);
	uint64_t each = (uint64_t)node->cores_per_socket * node->threads;
	uint64_t cpus = MAX((uint64_t)share->tasks * demand->cpus_per_task, demand->min_cpus);
	uint64_t needed = howmany(cpus, each), used = 0;

	for (uint32_t socket = 0; socket < node->sockets; socket++)
		used += cores_on(share, socket, socket) > 0;
	return share->tasks && used > needed ? (used - needed) * each : 0;
}

bool has_spare_sockets(const struct difference *difference)
{
	const struct berth_request *request = &difference->asked->request;
	const struct bill *stock = &difference->stock.bill, *berth = &difference->berth.bill;
	struct berth_allocation allocation = stocks_allocation(difference);
	uint64_t spare = 0;

	FOR_EACH_SHARE(share, allocation)
		if (!request->required || !berth_bits_test(request->required, share->node))
			spare += spare_socket_cpus(&request->demand, share);
	return allocation.count > 1 && difference->berth.starts && stock->gres == berth->gres &&
	       stock->cpus > berth->cpus && stock->cpus - berth->cpus <= spare;
}

static uint64_t threads_of(const struct berth_share *share)
{
	const struct berth_node *node = node_at(share->node);

	return cores_on(share, 0, node->sockets - 1) * node->threads;
}

uint64_t cpus_of_cores(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);
	uint64_t cpus = 0;

	FOR_EACH_SHARE(share, allocation)
		cpus += threads_of(share);
	return cpus;
}

bool has_cpus_without_cores(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);

	FOR_EACH_SHARE(share, allocation)
		if (share->cpus > threads_of(share))
			return true;
	return false;
}

bool has_node_without_cpus(const struct difference *difference)
{
	return difference->stock.starts &&
	       stocks_allocation(difference).count < count_nodes(difference);
}

bool exceeds_node_memory(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);

	FOR_EACH_SHARE(share, allocation)
		if (share->memory > node_at(share->node)->memory)
			return true;
	return false;
}

bool lacks_gres(const struct difference *difference)
{
	return difference->stock.bill.gres && difference->stock.bill.gres < gres_asked(difference);
}

bool has_node_without_gres(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);
	struct gres_entries entries;

	list_gres(difference->job->gres_list_req, &entries);
	FOR_EACH_SHARE(share, allocation) {
		uint64_t given = 0;

		for (uint32_t i = 0; i < entries.count; i++)
			given += gres_given(entries.at[i]->gres_data, share->node);
		if (!given)
			return true;
	}
	return false;
}

bool lacks_gres_for_sockets(const struct difference *difference)
{
	const struct berth_request *request = &difference->asked->request;
	uint64_t each = 0;

	for (uint32_t i = 0; i < request->gres_count; i++)
		each += request->gres[i].per_socket * request->demand.sockets;
	return difference->stock.bill.gres &&
	       difference->stock.bill.gres < each * count_nodes(difference);
}

/* How many the job has on the node of the slot's GRES, if it has that device; else 0. */
static uint64_t given_with(const struct gres_entries *entries, uint32_t node,
			   const struct berth_slot *slot)
{
	for (uint32_t i = 0; i < entries->count; i++) {
		const gres_job_state_t *state = entries->at[i]->gres_data;
		bitstr_t *devices = state->gres_bit_select && node < state->total_node_cnt
					    ? state->gres_bit_select[node]
					    : NULL;

		if (devices && slot->name == entries->at[i]->plugin_id &&
		    slot->device < size_of_bitmap(devices) && bit_test(devices, slot->device))
			return MAX(gres_given(state, node), 1);
	}
	return 0;
}

static bool takes_shares_in_use(const struct difference *difference,
				const struct berth_share *share,
				const struct neighbours *neighbours)
{
	const struct berth_node *node = node_at(share->node);
	bool spans = difference->asked->request.demand.flags & BERTH_SHARES_SPAN_DEVICES;
	struct gres_entries entries;

	list_gres(difference->job->gres_list_req, &entries);
	for (uint32_t s = 0; s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];
		uint64_t given = given_with(&entries, share->node, slot);

		if (!given || slot->twin == BERTH_NONE)
			continue;
		if (neighbours->slots[slot->twin] ||
		    (slot->flags & BERTH_SLOT_SHARED &&
		     neighbours->slots[s] + (spans ? 1 : given) > slot->capacity))
			return true;
	}
	return false;
}

bool has_shares_in_use(const struct difference *difference)
{
	return holds_on_any_node(difference, (struct neighbour_test){ NULL, takes_shares_in_use });
}

static bool takes_cores(const struct difference *difference, const struct berth_share *share,
			const struct neighbours *neighbours)
{
	const struct berth_node *node = node_at(share->node);

	(void)difference;
	return berth_bits_overlap(share->cores, neighbours->cores,
				  (size_t)node->sockets * node->cores_per_socket);
}

/* With gang scheduling, that is how a job is suspended. */
static bool may_overlap(const struct difference *difference)
{
	return adapter.settings.conf.gang ||
	       difference->asked->request.demand.sharing == BERTH_SHARED_CORES;
}

static bool runs(const job_record_t *job, job_record_t *other)
{
	(void)job;
	return IS_JOB_RUNNING(other);
}

bool has_cores_in_use(const struct difference *difference)
{
	return !may_overlap(difference) &&
	       holds_on_any_node(difference, (struct neighbour_test){ runs, takes_cores });
}

static bool is_resumed(const job_record_t *job, job_record_t *other)
{
	return runs(job, other) && other->suspend_time;
}

bool has_resumed_cores(const struct difference *difference)
{
	return !may_overlap(difference) &&
	       holds_on_any_node(difference, (struct neighbour_test){ is_resumed, takes_cores });
}

static bool gang_will_kill(const job_record_t *job, job_record_t *other)
{
	return preemption_priority(other) < preemption_priority(job) &&
	       eviction_of(other) == BERTH_KILL;
}

bool has_cores_of_victims(const struct difference *difference)
{
	return adapter.settings.conf.gang &&
	       holds_on_any_node(difference,
				 (struct neighbour_test){ gang_will_kill, takes_cores });
}

static bool runs_in_partition(const job_record_t *job, job_record_t *other)
{
	return runs(job, other) && other->part_ptr == job->part_ptr;
}

static bool passes_cap(const struct difference *difference, const struct berth_share *share,
		       const struct neighbours *neighbours)
{
	const struct berth_node *node = node_at(share->node);
	uint32_t cap = difference->asked->request.demand.partition_socket_cpus;

	for (uint32_t socket = 0; socket < node->sockets; socket++) {
		size_t cores = cores_on(share, socket, socket);

		if (cores && (cores + neighbours->socket_cores[socket]) * node->threads > cap)
			return true;
	}
	return false;
}

bool exceeds_socket_cap(const struct difference *difference)
{
	return difference->asked->request.demand.partition_socket_cpus &&
	       holds_on_any_node(difference,
				 (struct neighbour_test){ runs_in_partition, passes_cap });
}

bool has_device_without_core(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);
	struct gres_entries entries;

	list_gres(difference->job->gres_list_req, &entries);
	FOR_EACH_SHARE(share, allocation) {
		const struct berth_node *node = node_at(share->node);

		for (uint32_t s = 0; s < node->slot_count; s++) {
			const struct berth_slot *slot = &node->slots[s];

			if (slot->first_socket != BERTH_NONE &&
			    given_with(&entries, share->node, slot) &&
			    !cores_on(share, slot->first_socket, slot->last_socket))
				return true;
		}
	}
	return false;
}

/* False too if the job has no devices there that belong to some sockets only. */
static bool is_far_from_devices(const struct gres_entries *entries, uint32_t index, uint32_t socket)
{
	const struct berth_node *node = node_at(index);
	bool any = false;

	for (uint32_t s = 0; s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];

		if (!given_with(entries, index, slot))
			continue;
		if (slot->first_socket == BERTH_NONE ||
		    (slot->first_socket <= socket && socket <= slot->last_socket))
			return false;
		any = true;
	}
	return any;
}

bool has_core_without_device(const struct difference *difference)
{
	struct berth_allocation allocation = stocks_allocation(difference);
	struct gres_entries entries;

	list_gres(difference->job->gres_list_req, &entries);
	FOR_EACH_SHARE(share, allocation)
		for (uint32_t socket = 0; socket < node_at(share->node)->sockets; socket++)
			if (cores_on(share, socket, socket) &&
			    is_far_from_devices(&entries, share->node, socket))
				return true;
	return false;
}
