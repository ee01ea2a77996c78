/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what a job asks for. */
#include "adapter.h"

/* What the last request may point to. */
static bitstr_t *named;

/* Slurm has three ways to say "not set". */
static uint16_t given(uint16_t value)
{
	return value >= NO_VAL16 ? 0 : value;
}

static uint32_t given32(uint32_t value)
{
	return value >= NO_VAL ? 0 : value;
}

static int has_type(void *entry, void *type)
{
	return ((job_defaults_t *)entry)->type == *(uint16_t *)type;
}

/* The partition's value wins over the cluster's. */
static uint64_t gpu_default(const job_record_t *job, uint16_t type)
{
	list_t *lists[] = { job->part_ptr ? job->part_ptr->job_defaults_list : NULL,
			    slurm_conf.job_defaults_list };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		const job_defaults_t *found =
			lists[i] ? list_find_first(lists[i], has_type, &type) : NULL;

		if (found)
			return found->value;
	}
	return 0;
}

static void show_default(char **text, uint64_t value)
{
	xfree(*text);
	if (value)
		*text = xstrdup_printf("gpu:%" PRIu64, value);
}

static int apply_gpu_defaults(void *entry, void *record)
{
	const gres_state_t *gres = entry;
	gres_job_state_t *state = gres->gres_data;
	job_record_t *job = record;

	if (gres_id_sharing(gres->plugin_id)) {
		uint16_t cpus = gave_cpus_per_task(job) ? 0 : gpu_default(job, JOB_DEF_CPU_PER_GPU);
		uint64_t memory = gpu_default(job, JOB_DEF_MEM_PER_GPU);

		if (cpus != state->def_cpus_per_gres && !state->cpus_per_gres)
			show_default(&job->cpus_per_tres, cpus);
		if (memory != state->def_mem_per_gres && !state->mem_per_gres)
			show_default(&job->mem_per_tres, memory);
		state->def_cpus_per_gres = cpus;
		state->def_mem_per_gres = memory;
		if (!state->cpus_per_gres && state->gres_per_task < NO_VAL16)
			job->details->cpus_per_task =
				MAX(job->details->cpus_per_task,
				    MIN(state->gres_per_task * cpus, NO_VAL16 - 1));
	}
	if (!(job->bit_flags & JOB_MEM_SET) && (state->mem_per_gres || state->def_mem_per_gres))
		job->details->pn_min_memory = 0;
	/* Slurm only tests whether this is set, when it counts a core's CPUs for steps. */
	job->details->min_gres_cpu = MAX(job->details->min_gres_cpu,
					 MAX(state->cpus_per_gres, state->def_cpus_per_gres));
	return 0;
}

/* The rest of slurmctld expects the select plugin to have filled these in. */
void apply_job_defaults(job_record_t *job)
{
	if (!(slurm_conf.conf_flags & SPEC_RESOURCES_ALLOWED))
		job->details->core_spec = NO_VAL16;
	if (job->details->core_spec != NO_VAL16)
		require_whole_node(job);
	if (!job->details->cpus_per_task)
		job->details->cpus_per_task = 1;
	if (!job->details->mc_ptr) {
		multi_core_data_t *layout = xmalloc(sizeof(*layout));

		layout->sockets_per_node = layout->cores_per_socket = layout->threads_per_core =
			NO_VAL16;
		job->details->mc_ptr = layout;
	}
	job->details->min_gres_cpu = 0;
	if (job->gres_list_req)
		list_for_each(job->gres_list_req, apply_gpu_defaults, job);
}

static uint16_t select_type_of(const part_record_t *partition)
{
	uint16_t type = slurm_conf.select_type_param;

	if (partition && partition->cr_type && type & (CR_CORE | CR_SOCKET))
		type = (type & ~(CR_CORE | CR_SOCKET | CR_MEMORY)) | partition->cr_type;
	return type;
}

static enum berth_sharing sharing_of(const job_record_t *job)
{
	uint16_t share = job->part_ptr ? job->part_ptr->max_share : 1;

	if (!share)
		return BERTH_OWN_NODES;
	return share & SHARED_FORCE || (share > 1 && job->details->share_res == 1)
		       ? BERTH_SHARED_CORES
		       : BERTH_OWN_CORES;
}

static bool read_gres(const job_record_t *job, struct job_request *out)
{
	bool by_gres = out->select_type & CR_MEMORY && !(job->bit_flags & JOB_MEM_SET);
	struct gres_entries entries;

	list_gres(job->gres_list_req, &entries);
	for (uint32_t i = 0; i < entries.count; i++) {
		const gres_job_state_t *state = entries.at[i]->gres_data;
		uint64_t memory =
			state->mem_per_gres ? state->mem_per_gres : state->def_mem_per_gres;

		if (!(state->gres_per_job | state->gres_per_node | state->gres_per_socket |
		      state->gres_per_task))
			continue;
		if (out->request.gres_count == BERTH_MAX_GRES) {
			error("berth: %pJ asks for more than %d kinds of GRES", job,
			      BERTH_MAX_GRES);
			return false;
		}
		out->gres[out->request.gres_count++] = (struct berth_gres){
			.name = entries.at[i]->plugin_id,
			.type = state->type_name && *state->type_name ? state->type_id : 0,
			.per_job = state->gres_per_job,
			.per_node = state->gres_per_node,
			.per_socket = state->gres_per_socket,
			.per_task = state->gres_per_task,
			.memory_each = by_gres ? memory : 0,
			.cpus_each = state->cpus_per_gres ? state->cpus_per_gres
							  : state->def_cpus_per_gres,
			.tasks_each = given(state->ntasks_per_gres),
		};
	}
	return true;
}

static void read_memory(const job_record_t *job, struct job_request *out)
{
	struct berth_demand *demand = &out->request.demand;
	uint64_t memory = job->details->pn_min_memory & ~MEM_PER_CPU;

	for (uint32_t i = 0; i < out->request.gres_count; i++)
		if (out->gres[i].memory_each)
			return;
	if (!memory)
		demand->flags |= BERTH_ALL_MEMORY;
	else if (!(job->details->pn_min_memory & MEM_PER_CPU))
		demand->memory = memory;
	/* Backfill pretends that the job wants whole nodes; it does not want memory for them. */
	else if (job->bit_flags & BF_WHOLE_NODE_TEST)
		demand->memory = MIN(memory, UINT32_MAX) * MAX(job->details->pn_min_cpus, 1);
	else
		demand->memory_per_cpu = memory;
}

static void read_specialisation(const job_record_t *job, struct berth_demand *demand)
{
	uint16_t spare = job->details->core_spec;

	if (spare == NO_VAL16)
		return;
	if (spare & CORE_SPEC_THREAD) {
		demand->spare_threads = spare & ~CORE_SPEC_THREAD;
	} else {
		demand->spare_cores = spare;
		demand->flags |= BERTH_SPECIALISE;
	}
	demand->flags |= adapter.settings.spec_cores_first ? BERTH_SPECIALISE_FIRST : 0;
}

static void read_caps(const job_record_t *job, struct berth_demand *demand)
{
	uint32_t job_cpus = given32(job->details->max_cpus);

	if (job->part_ptr) {
		/* A cap of 0 must not read as no cap, and no node has a core of no CPUs. */
		demand->partition_cpus = given32(job->part_ptr->max_cpus_per_node);
		if (!job->part_ptr->max_cpus_per_node)
			demand->min_cpus = UINT32_MAX;
#if HAVE_SOCKET_CPU_CAP
		demand->partition_socket_cpus = given32(job->part_ptr->max_cpus_per_socket);
#endif
	}
	if (job_cpus && demand->flags & BERTH_WHOLE_NODE &&
	    (!demand->partition_cpus || job_cpus < demand->partition_cpus))
		demand->partition_cpus = job_cpus;
}

static uint32_t demand_flags(const job_record_t *job)
{
	bool whole = is_whole_node(job->details->whole_node) || sharing_of(job) == BERTH_OWN_NODES;
	uint32_t flags =
		(whole ? BERTH_WHOLE_NODE : 0) | (job->details->overcommit ? BERTH_OVERCOMMIT : 0);

	if (!job->gres_list_req)
		return flags;
	flags |= job->bit_flags & GRES_ENFORCE_BIND ? BERTH_ENFORCE_BINDING : 0;
#if HAVE_SHARES_BY_DEVICE
	flags |= slurm_conf.select_type_param & MULTIPLE_SHARING_GRES_PJ ? BERTH_SHARES_SPAN_DEVICES
									 : 0;
	flags |= slurm_conf.select_type_param & LL_SHARED_GRES ? BERTH_LEAST_LOADED_DEVICE : 0;
	if (flags & BERTH_SHARES_SPAN_DEVICES && job->bit_flags & GRES_ONE_TASK_PER_SHARING)
		flags |= BERTH_DEVICE_PER_TASK;
#endif
	return flags;
}

static enum berth_grain grain_of(uint16_t select_type)
{
	if (select_type & CR_SOCKET)
		return BERTH_BY_SOCKET;
	return select_type & CR_CORE ? BERTH_BY_CORE : BERTH_BY_CPU;
}

static struct berth_demand demand_of(const job_record_t *job, uint16_t select_type)
{
	const multi_core_data_t *layout = job->details->mc_ptr;
	struct berth_demand demand = {
		.flags = demand_flags(job),
		/* A held job may have been updated to 0, and not tested since. */
		.cpus_per_task = MAX(job->details->cpus_per_task, 1),
		.tasks_per_node = given(job->details->ntasks_per_node),
		.tasks_per_socket = given(layout->ntasks_per_socket),
		.tasks_per_core = given(layout->ntasks_per_core),
		.threads_per_core = given(layout->threads_per_core),
		.sockets = given(layout->sockets_per_node),
		.cores_per_socket = given(layout->cores_per_socket),
		.grain = grain_of(select_type),
		.sharing = sharing_of(job),
	};

	/* Slurm also works this out from the tasks, and then it is no floor of its own. */
	if (given32(job->details->pn_min_cpus) >
	    (uint32_t)MAX(demand.tasks_per_node, 1) * demand.cpus_per_task)
		demand.min_cpus = job->details->pn_min_cpus;
	/* CPUs that follow GPUs are threads, whatever the default for tasks. */
	if (select_type & CR_ONE_TASK_PER_CORE && job->details->min_gres_cpu)
		demand.tasks_per_core = 0;
	read_specialisation(job, &demand);
	read_caps(job, &demand);
	return demand;
}

static uint32_t tasks_of(const job_record_t *job, const struct berth_request *request)
{
	const struct berth_demand *demand = &request->demand;
	uint32_t tasks = given32(job->details->num_tasks);
	uint32_t cpus = given32(job->details->min_cpus);

	if (demand->flags & BERTH_OVERCOMMIT)
		return tasks;
	/* Slurm is asking for only part of the job, such as the nodes with one feature. */
	if (cpus < tasks)
		return cpus;
	if (tasks && job->bit_flags & JOB_NTASKS_SET)
		return tasks;
	for (uint32_t i = 0; i < request->gres_count; i++)
		if (request->gres[i].per_task || request->gres[i].tasks_each)
			return tasks;
	if (demand->tasks_per_node)
		return 0;
	/* A count of CPUs stands for tasks, unless GRES or a floor account for it. */
	if (job->details->min_gres_cpu || cpus <= (uint64_t)demand->min_cpus * request->min_nodes)
		return tasks;
	cpus = cpus / demand->cpus_per_task + (cpus % demand->cpus_per_task != 0);
	return tasks || cpus > request->min_nodes ? MAX(tasks, cpus) : 0;
}

static bool packs_sockets(uint32_t distribution, uint16_t select_type)
{
	switch (distribution & SLURM_DIST_NODESOCKMASK) {
	case SLURM_DIST_BLOCK_BLOCK:
	case SLURM_DIST_CYCLIC_BLOCK:
	case SLURM_DIST_PLANE:
		return true;
	case SLURM_DIST_ARBITRARY:
	case SLURM_DIST_BLOCK:
	case SLURM_DIST_CYCLIC:
	case SLURM_DIST_UNKNOWN:
		return select_type & CR_CORE_DEFAULT_DIST_BLOCK;
	default:
		return false;
	}
}

/* Of the policies that choose nodes, the first that applies puts the others aside. */
static void read_policy(const struct job_test *test, struct job_request *out)
{
	const job_record_t *job = test->job;
	struct berth_request *request = &out->request;

#if HAVE_SEGMENT_POLICIES
	request->flags |= (job->bit_flags & SPREAD_SEGMENTS ? BERTH_SPREAD_SEGMENTS : 0) |
			  (job->bit_flags & CONSOLIDATE_SEGMENTS ? BERTH_CONSOLIDATE_SEGMENTS : 0);
#endif
	bool spread = job->bit_flags & SPREAD_JOB;
	bool least_loaded = !spread && (out->select_type & CR_LLN ||
					(job->part_ptr && job->part_ptr->flags & PART_FLAG_LLN));
	bool at_end = !spread && !least_loaded && adapter.settings.serial_at_end &&
		      job->details->min_cpus == 1 && test->wanted_nodes == 1;

	if (spread || least_loaded || at_end ||
	    (adapter.settings.topology_optional && !job->req_switch))
		request->flags |= BERTH_IGNORE_NETWORK;
	request->flags |= at_end ? BERTH_LAST_NODES_FIRST : 0;
	request->demand.flags |= least_loaded ? BERTH_LEAST_LOADED_NODE : 0;
}

static uint32_t switch_limit(const struct job_test *test)
{
	job_record_t *job = test->job;

	enum berth_network network = job->req_switch ? network_of(job->part_ptr).kind : BERTH_FLAT;

	if (network == BERTH_FLAT || (network == BERTH_DRAGONFLY && job->req_switch > 1))
		return 0;
	if (!job->wait4switch_start)
		job->wait4switch_start = test->now;
	return test->now - job->wait4switch_start < (time_t)job->wait4switch ? job->req_switch : 0;
}

/*
 * For a contiguous job Slurm fills the gaps in its list of nodes. If that makes
 * the list longer than the job, some releases treat it as a list to choose from,
 * and the job could run without nodes that it named.
 */
static bitstr_t *named_nodes(const job_record_t *job)
{
	if (job->details->req_node_bitmap || !job->details->contiguous || !job->details->req_nodes)
		return job->details->req_node_bitmap;
	FREE_NULL_BITMAP(named);
	named = nodes_called(job->details->req_nodes);
	return (uint32_t)bit_set_count(named) <= job->details->min_nodes ? named : NULL;
}

uint32_t most_usable_nodes(const job_record_t *job)
{
	uint32_t tasks = given32(job->details->num_tasks);

	return tasks && !(HAVE_TASKS_BY_NODES && given(job->details->ntasks_per_node)) ? tasks
										       : UINT32_MAX;
}

static void read_nodes(const struct job_test *test, struct berth_request *request)
{
	const job_record_t *job = test->job;
	bitstr_t *required = named_nodes(job);

	request->min_nodes = test->min_nodes;
	request->wanted_nodes = test->wanted_nodes;
	request->max_nodes = test->max_nodes;
	if (most_usable_nodes(job) < (test->max_nodes ? test->max_nodes : UINT32_MAX))
		request->max_nodes = MAX(most_usable_nodes(job), test->min_nodes);
	request->max_switches = switch_limit(test);
	request->flags |= job->details->contiguous ? BERTH_CONTIGUOUS : 0;
	request->flags |= wants_whole_blocks(job) ? BERTH_WHOLE_BLOCKS : 0;
	if (required && size_of_bitmap(required) >= adapter.node_count)
		request->required = words_of(required);
#if HAVE_ARBITRARY_COUNTS
	request->required_tasks = job->details->arbitrary_tpn;
#endif
#if HAVE_SIZE_LISTS
	if (job->details->job_size_bitmap) {
		request->sizes = words_of(job->details->job_size_bitmap);
		request->size_limit = size_of_bitmap(job->details->job_size_bitmap);
	}
#endif
#if HAVE_TOPOLOGY_INTERFACE
	request->segment = given(job->details->segment_size);
#endif
}

bool read_request(const struct job_test *test, struct job_request *out)
{
	const job_record_t *job = test->job;
	uint32_t distribution = job->details->task_dist;
	struct berth_request *request = &out->request;

	out->select_type = select_type_of(job->part_ptr);
	*request = (struct berth_request){
		.demand = demand_of(job, out->select_type),
		.partition = partition_of(job->part_ptr),
		.flags = packs_sockets(distribution, out->select_type) ? BERTH_PACK_SOCKETS : 0,
		.gres = out->gres,
	};
	if (job->gres_list_req && !read_gres(job, out))
		return false;
	if (out->select_type & CR_MEMORY)
		read_memory(job, out);
	if ((distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE)
		request->plane = given(job->details->mc_ptr->plane_size);
	read_nodes(test, request);
	read_policy(test, out);
	request->tasks = tasks_of(job, request);
	return true;
}

uint32_t needed_cpus(const job_record_t *job, const struct job_request *asked,
		     const struct berth_allocation *allocation)
{
	const struct berth_request *request = &asked->request;
	uint64_t tasks = 0;

	if (job->details->overcommit && request->tasks)
		return MIN(request->tasks, job->total_cpus);
	for (uint32_t i = 0; i < allocation->count; i++)
		tasks += allocation->shares[i].tasks;
	return MIN(MAX(MAX(tasks * request->demand.cpus_per_task, job->details->min_cpus),
		       (uint64_t)allocation->count * job->details->pn_min_cpus),
		   job->total_cpus);
}

void request_free(void)
{
	FREE_NULL_BITMAP(named);
}
