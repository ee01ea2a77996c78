/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A difference that could harm a job gets a row only if stock's answer shows what the row
 * describes. For the rules that an old release has of its own, the request's shape must do.
 */
#include "slurm/shadow/known.h"

#include "slurm/shadow/breaches.h"
#include "slurm/shadow/lost_cores.h"
#include "slurm/sync/state.h"

#include "rules/partition.h"

#define KIND(name) (1U << STATS_##name)
#define BILL KIND(OTHER_BILL)
#define STOCK_ALONE (KIND(ONLY_STOCK_STARTS) | KIND(ONLY_STOCK_ACCEPTS) | KIND(LATER_START) | BILL)
#define BERTH_ALONE (KIND(ONLY_BERTH_STARTS) | KIND(ONLY_BERTH_ACCEPTS))

/* What a request has. The low bits are those of enum berth_job_flag. */
#define HAS(name) ((uint64_t)BERTH_JOB_##name)
#define GRES_PER_JOB (UINT64_C(1) << 32)
#define GRES_PER_SOCKET (UINT64_C(1) << 33)
#define GRES_PER_TASK (UINT64_C(1) << 34)
#define GRES_TYPES (UINT64_C(1) << 35)
#define ANY_GRES (UINT64_C(1) << 36)
#define CPUS_PER_GRES (UINT64_C(1) << 37)
#define TASKS_PER_GRES (UINT64_C(1) << 38)
#define TASKS_PER_NODE (UINT64_C(1) << 39)
#define CPU_BOUND (UINT64_C(1) << 40) /* --mincpus or MaxCPUsPerNode */
#define MEMORY_CAP (UINT64_C(1) << 41)
#define PLANE (UINT64_C(1) << 42)
#define WHOLE_NODES (UINT64_C(1) << 43)
#define WHOLE_SOCKETS (UINT64_C(1) << 44)
#define SINGLE_CPUS (UINT64_C(1) << 45)
#define LEAST_LOADED (UINT64_C(1) << 46)
#define CPUS_PER_TASK (UINT64_C(1) << 47)
#define NAMED_NODES (UINT64_C(1) << 48)

static uint64_t if_set(uint64_t condition, uint64_t feature)
{
	return condition ? feature : 0;
}

static uint64_t features_of(const struct job_request *asked)
{
	const struct berth_job_record *record = &asked->record;
	const struct berth_demand *demand = &asked->request.demand;
	uint64_t features =
		record->flags | if_set(record->ntasks_per_node, TASKS_PER_NODE) |
		if_set(demand->min_cpus || demand->partition_cpus, CPU_BOUND) |
		if_set(berth_rules_max_mem_per_cpu(&record->conf, &record->partition), MEMORY_CAP) |
		if_set(record->plane_size, PLANE) |
		if_set(demand->flags & BERTH_WHOLE_NODE, WHOLE_NODES) |
		if_set(demand->grain == BERTH_BY_SOCKET, WHOLE_SOCKETS) |
		if_set(demand->grain == BERTH_BY_CPU, SINGLE_CPUS) |
		if_set(demand->flags & BERTH_LEAST_LOADED_NODE, LEAST_LOADED) |
		if_set(demand->cpus_per_task > 1, CPUS_PER_TASK) |
		if_set(asked->request.required != NULL, NAMED_NODES);

	for (uint32_t i = 0; i < record->gres_count; i++) {
		const struct berth_gres *gres = &record->gres[i];

		features |= ANY_GRES | if_set(gres->per_job, GRES_PER_JOB) |
			    if_set(gres->per_socket, GRES_PER_SOCKET) |
			    if_set(gres->per_task, GRES_PER_TASK) |
			    if_set(gres->cpus_each, CPUS_PER_GRES) |
			    if_set(gres->tasks_each, TASKS_PER_GRES) |
			    if_set(i && gres->per_job, GRES_TYPES);
	}
	return features;
}

static bool both_start(const struct difference *difference)
{
	return difference->stock.starts && difference->berth.starts;
}

static bool stock_gives_more(const struct difference *difference)
{
	const struct bill *stock = &difference->stock.bill, *berth = &difference->berth.bill;

	return both_start(difference) &&
	       (stock->gres > berth->gres ||
		(stock->gres == berth->gres && stock->cpus > berth->cpus));
}

static bool only_cpus_differ(const struct difference *difference)
{
	const struct bill *stock = &difference->stock.bill, *berth = &difference->berth.bill;

	return both_start(difference) && stock->gres == berth->gres && stock->cpus != berth->cpus;
}

static bool is_charged_for_more(const struct difference *difference)
{
	const struct bill *stock = &difference->stock.bill, *berth = &difference->berth.bill;

	return both_start(difference) && stock->cpus == berth->cpus && stock->gres == berth->gres &&
	       has_part_of_a_socket(difference);
}

static bool misses_cpus_per_gres(const struct difference *difference)
{
	const struct bill *stock = &difference->stock.bill;
	uint64_t wanted = stock->gres * difference->asked->record.gres[0].cpus_each;

	return stock->cpus < wanted ||
	       (stock_gives_more(difference) && difference->berth.bill.cpus >= wanted);
}

/* By no more than a core, or with CR_Socket a socket, on each of several nodes. */
static bool differs_by_rounding(const struct difference *difference)
{
	const struct berth_demand *demand = &difference->asked->request.demand;
	uint64_t stock = difference->stock.bill.cpus, berth = difference->berth.bill.cpus;
	uint64_t slack = 0, count = 0;

	if (!only_cpus_differ(difference))
		return false;
	BERTH_FOR_EACH_BIT(index, words_of(difference->stock.nodes), adapter.node_count) {
		const node_record_t *node = node_record_table_ptr[index];

		slack += (uint64_t)node->tpc * (demand->grain == BERTH_BY_SOCKET ? node->cores : 1);
		count++;
	}
	return count > 1 && (slack > count || demand->memory_per_cpu) &&
	       MAX(stock, berth) - MIN(stock, berth) <= slack;
}

static bool lacks_spare_threads(const struct difference *difference)
{
	return difference->asked->request.demand.grain == BERTH_BY_CPU &&
	       only_cpus_differ(difference) && !stock_gives_more(difference) &&
	       difference->berth.bill.cpus <= cpus_of_cores(difference);
}

/* Like and idle nodes in a row, with no network and none named, are met in one order only. */
static bool order_can_differ(const struct difference *difference)
{
	bitstr_t *nodes = difference->stock.nodes;
	const node_record_t *first = node_record_table_ptr[bit_ffs(nodes)];

	if (difference->asked->request.required || adapter.settings.foreign_topology ||
	    adapter.settings.network != BERTH_FLAT ||
	    bit_fls(nodes) - bit_ffs(nodes) >= bit_set_count(nodes))
		return true;
	BERTH_FOR_EACH_BIT(index, words_of(nodes), adapter.node_count) {
		const node_record_t *node = node_record_table_ptr[index];

		if (node->sched_weight != first->sched_weight || node->cpus != first->cpus ||
		    berth_cluster_jobs_on(adapter.cluster, index))
			return true;
	}
	return false;
}

static bool differs_by_order(const struct difference *difference)
{
	return difference->by_order && differs_by_rounding(difference) &&
	       order_can_differ(difference);
}

static bool spreads_gres_otherwise(const struct difference *difference)
{
	return has_more_nodes_than_gres(difference) && both_start(difference) &&
	       difference->stock.bill.gres != difference->berth.bill.gres &&
	       difference->berth.bill.gres == (uint64_t)bit_set_count(difference->stock.nodes);
}

static bool lies_on_lost_cores(const struct difference *difference)
{
	return has_lost_cores(difference->stock.starts ? difference->stock.nodes
						       : difference->berth.nodes);
}

static bool preempts_afterwards(const struct difference *difference)
{
	return difference->berth.victims && has_cores_of_victims(difference);
}

static bool range_lacks_cpus(const struct difference *difference)
{
	const struct berth_job_record *record = &difference->asked->record;

	return !(record->flags & BERTH_JOB_BATCH) && record->max_nodes != record->min_nodes &&
	       lacks_cpus_for_tasks(difference);
}

static const struct row {
	const char *subject;
	uint32_t kinds;
	uint64_t features;				    /* the request has all of these */
	bool (*shows)(const struct difference *difference); /* or NULL */
} rows[] = {
	{ "Start times", KIND(EARLIER_START), 0, NULL },
	{ "Victims", KIND(FEWER_VICTIMS), 0, NULL },
	{ "--contiguous", STOCK_ALONE, HAS(CONTIGUOUS), breaks_contiguity },
	{ "--spread-job with Weight", STOCK_ALONE, HAS(SPREAD), has_too_many_nodes },
	{ "--gpus with --spread-job", STOCK_ALONE, HAS(SPREAD), has_more_nodes_than_gres },
	{ "A request that can never start", KIND(ONLY_STOCK_ACCEPTS), 0, can_never_have_memory },
	{ "--mincpus, MaxCPUsPerNode", STOCK_ALONE, CPU_BOUND, lacks_mincpus },
	{ "--mincpus, MaxCPUsPerNode", BERTH_ALONE, CPU_BOUND, NULL },
	{ "A request that can never start", KIND(ONLY_STOCK_ACCEPTS), ANY_GRES,
	  can_never_have_shares },
	{ "LLN with CR_CPU", STOCK_ALONE, LEAST_LOADED | SINGLE_CPUS, has_cpus_without_cores },
	{ "-m plane with few tasks", STOCK_ALONE, PLANE, has_node_without_cpus },
	{ "A resumed job", STOCK_ALONE, 0, has_resumed_cores },
	{ "Victims with GANG", KIND(ONLY_STOCK_STARTS), 0, preempts_afterwards },
	{ "MaxCPUsPerSocket", STOCK_ALONE, 0, exceeds_socket_cap },
	{ "Shards and MPS", STOCK_ALONE, ANY_GRES, has_shares_in_use },
	{ "--exclusive with -c", STOCK_ALONE, WHOLE_NODES, lacks_cpus_for_tasks },
	{ "--mem-per-cpu above MaxMemPerCPU", STOCK_ALONE, MEMORY_CAP | HAS(MEM_PER_CPU),
	  lacks_cpus_for_tasks },
	{ "--ntasks-per-core", STOCK_ALONE, 0, lacks_cores_for_tasks },
	{ "Whole nodes with memory per CPU or GPU", STOCK_ALONE, WHOLE_NODES, exceeds_node_memory },
	{ "--cpus-per-gpu", BILL | KIND(ONLY_STOCK_STARTS), CPUS_PER_GRES, misses_cpus_per_gres },
	{ "--gpus of several types", STOCK_ALONE, GRES_TYPES, lacks_gres },
	{ "--gpus of several types", BERTH_ALONE, GRES_TYPES, NULL },
	{ "enforce-binding with --gpus or --gpus-per-task", STOCK_ALONE,
	  HAS(ENFORCE_BINDING) | GRES_PER_JOB, has_core_without_device },
	{ "enforce-binding with --gpus or --gpus-per-task", BILL,
	  HAS(ENFORCE_BINDING) | GRES_PER_JOB, stock_gives_more },
	{ "enforce-binding with --gpus or --gpus-per-task", STOCK_ALONE,
	  HAS(ENFORCE_BINDING) | GRES_PER_JOB, lacks_gres },
	{ "enforce-binding with --gpus or --gpus-per-task", STOCK_ALONE,
	  HAS(ENFORCE_BINDING) | GRES_PER_JOB, has_node_without_gres },
	{ "--gpus on more nodes than that", BILL, GRES_PER_JOB, spreads_gres_otherwise },
	{ "CR_Socket with -c", BILL, WHOLE_SOCKETS | CPUS_PER_TASK, is_charged_for_more },
	{ "enforce-binding with --gpus-per-socket", BILL, HAS(ENFORCE_BINDING) | GRES_PER_SOCKET,
	  stock_gives_more },
	{ "--gpus-per-socket", STOCK_ALONE, GRES_PER_SOCKET, lacks_gres_for_sockets },
	{ "--gpus-per-socket", BILL, GRES_PER_SOCKET | CPUS_PER_GRES, stock_gives_more },
	{ "enforce-binding with GPUs on several sockets", STOCK_ALONE, HAS(ENFORCE_BINDING),
	  has_device_without_core },
	{ "enforce-binding", BERTH_ALONE, HAS(ENFORCE_BINDING) | ANY_GRES, NULL },
	{ "--overcommit with -c or --gpus-per-task", BERTH_ALONE, HAS(OVERCOMMIT), NULL },
	{ "-m plane with --contiguous or --gpus-per-task", BERTH_ALONE, PLANE | HAS(CONTIGUOUS),
	  NULL },
	{ "-m plane with --contiguous or --gpus-per-task", BERTH_ALONE, PLANE | GRES_PER_TASK,
	  NULL },
	{ "A job that has shrunk", STOCK_LOSES_SHED_CORES ? BILL | KIND(ONLY_BERTH_STARTS) : 0, 0,
	  lies_on_lost_cores },
	{ "Tasks over nodes that the job does not name", BILL, 0, differs_by_order },
	{ "--gpus with CR_Socket", BILL, GRES_PER_JOB | WHOLE_SOCKETS, has_spare_sockets },
	{ "--gpus with CR_Socket", BERTH_ALONE,
	  GRES_PER_JOB | WHOLE_SOCKETS | TASKS_PER_NODE | NAMED_NODES, NULL },

	{ "-c on several nodes", STOCK_DEALS_BY_OLD_RULES ? STOCK_ALONE : 0, 0,
	  lacks_cpus_for_tasks },
	{ "Tasks over several nodes", STOCK_DEALS_BY_OLD_RULES ? BILL : 0, 0, differs_by_rounding },
	{ "CR_Socket", STOCK_DEALS_BY_OLD_RULES ? BILL : 0, WHOLE_SOCKETS, stock_gives_more },
	{ "CR_Socket", STOCK_DEALS_BY_OLD_RULES ? STOCK_ALONE : 0, WHOLE_SOCKETS,
	  has_cores_in_use },
	{ "CR_Socket", STOCK_DEALS_BY_OLD_RULES ? STOCK_ALONE : 0, WHOLE_SOCKETS,
	  needs_denied_cores },
	{ "enforce-binding with --gpus and CR_CPU", STOCK_SPLITS_BOUND_CORES ? BILL : 0,
	  HAS(ENFORCE_BINDING) | GRES_PER_JOB, lacks_spare_threads },
	{ "enforce-binding with --gres", STOCK_DEALS_BY_OLD_RULES ? BILL : 0,
	  HAS(ENFORCE_BINDING) | ANY_GRES, stock_gives_more },
	{ "enforce-binding with --gres", STOCK_DEALS_BY_OLD_RULES ? STOCK_ALONE : 0,
	  HAS(ENFORCE_BINDING), has_core_without_device },
	{ "--ntasks-per-gpu", STOCK_DEALS_BY_OLD_RULES ? BILL : 0, TASKS_PER_GRES,
	  only_cpus_differ },
	{ "--overcommit with --gpus-per-task", STOCK_DEALS_BY_OLD_RULES ? BILL : 0,
	  HAS(OVERCOMMIT) | GRES_PER_TASK, only_cpus_differ },
	{ "srun or salloc with a range of nodes", STOCK_UNDERCOUNTS_RANGES ? STOCK_ALONE : 0,
	  TASKS_PER_NODE, range_lacks_cpus },
	{ "--gpus with -n and --ntasks-per-node", STOCK_OVERFILLS_GPU_NODES ? BILL : 0,
	  GRES_PER_JOB | TASKS_PER_NODE, differs_by_rounding },
	{ "enforce-binding with -n", STOCK_OVERFILLS_GPU_NODES ? BILL : 0,
	  HAS(ENFORCE_BINDING) | HAS(NTASKS_SET), stock_gives_more },
};

const char *known_row(const struct difference *difference)
{
	uint64_t features = features_of(difference->asked);

	for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++)
		if (row->kinds & 1U << difference->kind && !(row->features & ~features) &&
		    (!row->shows || row->shows(difference)))
			return row->subject;
	return NULL;
}
