/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "rules/request.h"

#include <sys/param.h>

#include "rules/partition.h"
#include "rules/size.h"

static void read_memory(const struct berth_job_record *job, uint16_t select,
			struct berth_demand *demand)
{
	bool by_gres = false;

	for (uint32_t i = 0; i < job->gres_count; i++) {
		if (!(select & BERTH_CR_MEMORY) || job->flags & BERTH_JOB_MEM_SET)
			job->gres[i].memory_each = 0;
		by_gres |= job->gres[i].memory_each > 0;
	}
	if (by_gres || !(select & BERTH_CR_MEMORY))
		return;
	if (!job->pn_min_memory)
		demand->flags |= BERTH_ALL_MEMORY;
	else if (!(job->flags & BERTH_JOB_MEM_PER_CPU))
		demand->memory = job->pn_min_memory;
	/* The job does not want memory for the whole nodes that backfill pretends it does. */
	else if (job->flags & BERTH_JOB_WHOLE_NODE_TEST)
		demand->memory = MIN(job->pn_min_memory, UINT32_MAX) * MAX(job->pn_min_cpus, 1);
	else
		demand->memory_per_cpu = job->pn_min_memory;
}

static void read_specialisation(const struct berth_job_record *job, struct berth_demand *demand)
{
	if (job->flags & BERTH_JOB_THREAD_SPEC) {
		demand->spare_threads = job->core_spec;
	} else {
		demand->spare_cores = job->core_spec;
		demand->flags |= BERTH_SPECIALISE;
	}
	demand->flags |=
		BERTH_WHOLE_NODE | bit_if(job->conf.spec_cores_first, BERTH_SPECIALISE_FIRST);
}

static void read_caps(const struct berth_job_record *job, struct berth_demand *demand)
{
	uint32_t node = job->partition.max_cpus_per_node;
	uint32_t socket = job->partition.max_cpus_per_socket;

	if (job->max_cpus && demand->flags & BERTH_WHOLE_NODE)
		node = MIN(node, job->max_cpus);
	demand->partition_cpus = node == UINT32_MAX ? 0 : node;
	demand->partition_socket_cpus = socket == UINT32_MAX ? 0 : socket;
	/* A cap of 0 must not read as no cap, and no node has a core of no CPUs. */
	if (!node || !socket)
		demand->min_cpus = UINT32_MAX;
}

static void read_gres_options(const struct berth_job_record *job, struct berth_demand *demand)
{
	uint16_t select = job->conf.select;
	bool spans = select & BERTH_CR_MULTIPLE_SHARING_GRES;

	demand->flags |=
		bit_if(job->flags & BERTH_JOB_ENFORCE_BINDING, BERTH_ENFORCE_BINDING) |
		bit_if(select & BERTH_CR_LL_SHARED_GRES, BERTH_LEAST_LOADED_DEVICE) |
		bit_if(spans, BERTH_SHARES_SPAN_DEVICES) |
		bit_if(spans && job->flags & BERTH_JOB_ONE_TASK_PER_SHARING, BERTH_DEVICE_PER_TASK);
	/* CPUs that follow GPUs are threads, whatever the default for tasks. */
	if (select & BERTH_CR_ONE_TASK_PER_CORE && berth_rules_cpus_follow_gres(job))
		demand->tasks_per_core = 0;
}

static enum berth_grain grain_of(uint16_t select)
{
	if (select & BERTH_CR_SOCKET)
		return BERTH_BY_SOCKET;
	return select & BERTH_CR_CORE ? BERTH_BY_CORE : BERTH_BY_CPU;
}

static struct berth_demand demand_of(const struct berth_job_record *job, uint16_t select)
{
	enum berth_sharing sharing =
		berth_rules_sharing(&job->partition, job->flags & BERTH_JOB_OVERSUBSCRIBE);

	return (struct berth_demand){
		.flags = bit_if(job->flags & BERTH_JOB_EXCLUSIVE || sharing == BERTH_OWN_NODES,
				BERTH_WHOLE_NODE),
		/* A held job may have been updated to 0, and not tested since. */
		.cpus_per_task = MAX(job->cpus_per_task, 1),
		.tasks_per_node = job->ntasks_per_node,
		.tasks_per_socket = job->ntasks_per_socket,
		.tasks_per_core = job->ntasks_per_core,
		.threads_per_core = job->threads_per_core,
		.sockets = job->sockets_per_node,
		.cores_per_socket = job->cores_per_socket,
		.grain = grain_of(select),
		.sharing = sharing,
	};
}

/* Of the policies that choose nodes, the first that applies puts the others aside. */
static void read_policy(const struct berth_job_record *job, struct berth_request *request)
{
	bool spread = job->flags & BERTH_JOB_SPREAD;
	bool least_loaded = !spread && berth_rules_least_loaded(&job->conf, &job->partition);
	bool at_end = !spread && !least_loaded && job->conf.pack_serial_at_end &&
		      job->min_cpus == 1 && job->req_nodes == 1;
	bool optional = job->conf.topology_optional && !(job->flags & BERTH_JOB_SWITCHES);

	request->flags |=
		bit_if(spread || least_loaded || at_end || optional, BERTH_IGNORE_NETWORK) |
		bit_if(at_end, BERTH_LAST_NODES_FIRST);
	request->demand.flags |= bit_if(least_loaded, BERTH_LEAST_LOADED_NODE);
}

static uint32_t flags_of(const struct berth_job_record *job, uint16_t select)
{
	bool fills_sockets = job->socket_order == BERTH_SOCKETS_BY_DEFAULT
				     ? select & BERTH_CR_DEFAULT_DIST_BLOCK
				     : job->socket_order == BERTH_SOCKETS_FILLED;

	return bit_if(fills_sockets, BERTH_PACK_SOCKETS) |
	       bit_if(job->flags & BERTH_JOB_CONTIGUOUS, BERTH_CONTIGUOUS) |
	       bit_if(job->flags & BERTH_JOB_EXCLUSIVE_TOPO, BERTH_WHOLE_BLOCKS) |
	       bit_if(job->flags & BERTH_JOB_SPREAD_SEGMENTS, BERTH_SPREAD_SEGMENTS) |
	       bit_if(job->flags & BERTH_JOB_CONSOLIDATE_SEGMENTS, BERTH_CONSOLIDATE_SEGMENTS);
}

void berth_rules_request(const struct berth_job_record *job, struct berth_request *request)
{
	uint16_t select = berth_rules_select(&job->conf, &job->partition);

	*request = (struct berth_request){
		.demand = demand_of(job, select),
		.partition = berth_rules_partition(&job->conf, &job->partition),
		.flags = flags_of(job, select),
		.plane = job->plane_size,
		.segment = job->segment_size,
		.gres_count = job->gres_count,
		.gres = job->gres,
	};
	berth_rules_size(job, request);
	if (job->gres_count)
		read_gres_options(job, &request->demand);
	if (job->flags & BERTH_JOB_CORE_SPEC)
		read_specialisation(job, &request->demand);
	read_caps(job, &request->demand);
	read_memory(job, select, &request->demand);
	read_policy(job, request);
}
