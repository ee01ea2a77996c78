/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies what a job asks for out of its record, for the rules to read. */
#include "slurm/sync/request.h"

#include "slurm/compat/fields.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/gres.h"
#include "slurm/sync/network.h"
#include "slurm/sync/partitions.h"
#include "slurm/sync/state.h"

#include "rules/request.h"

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

/* A reservation of gpu:big=1 also asks for gpu=1, as the total of all types. No job can. */
static void count_typed_gres_once(struct berth_job_record *record)
{
	struct berth_gres *end = record->gres + record->gres_count;

	for (struct berth_gres *total = record->gres; total < end; total++) {
		for (const struct berth_gres *typed = record->gres; typed < end; typed++) {
			if (total->type || !typed->type || typed->name != total->name)
				continue;
			total->per_job -= MIN(total->per_job, typed->per_job);
			total->per_node -= MIN(total->per_node, typed->per_node);
		}
	}
	record->gres_count = 0;
	for (const struct berth_gres *gres = record->gres; gres < end; gres++)
		if (gres->per_job | gres->per_node | gres->per_socket | gres->per_task)
			record->gres[record->gres_count++] = *gres;
}

static bool record_gres(const job_record_t *job, struct berth_job_record *record)
{
	struct gres_entries entries;

	list_gres(job->gres_list_req, &entries);
	for (uint32_t i = 0; i < entries.count; i++) {
		const gres_job_state_t *state = entries.at[i]->gres_data;

		if (!(state->gres_per_job | state->gres_per_node | state->gres_per_socket |
		      state->gres_per_task))
			continue;
		if (record->gres_count == BERTH_MAX_GRES)
			return false;
		record->gres[record->gres_count++] = (struct berth_gres){
			.name = entries.at[i]->plugin_id,
			.type = state->type_name && *state->type_name ? state->type_id : 0,
			.per_job = state->gres_per_job,
			.per_node = state->gres_per_node,
			.per_socket = state->gres_per_socket,
			.per_task = state->gres_per_task,
			.memory_each =
				state->mem_per_gres ? state->mem_per_gres : state->def_mem_per_gres,
			.cpus_each = state->cpus_per_gres ? state->cpus_per_gres
							  : state->def_cpus_per_gres,
			.tasks_each = given16(state->ntasks_per_gres),
		};
	}
	if (!job->job_id && record->gres_count > 1)
		count_typed_gres_once(record);
	return true;
}

static uint32_t flags_of(const job_record_t *job)
{
	const char *features = job->details->features_use;

	return job_flags_of(job->bit_flags) |
	       bit_if(is_whole_node(job->details->whole_node), BERTH_JOB_EXCLUSIVE) |
	       bit_if(wants_whole_blocks(job), BERTH_JOB_EXCLUSIVE_TOPO) |
	       bit_if(job->details->share_res == 1, BERTH_JOB_OVERSUBSCRIBE) |
	       bit_if(job->details->overcommit, BERTH_JOB_OVERCOMMIT) |
	       bit_if(job->details->contiguous, BERTH_JOB_CONTIGUOUS) |
	       bit_if(job->tres_per_task != NULL, BERTH_JOB_TRES_PER_TASK) |
	       bit_if(job->batch_flag, BERTH_JOB_BATCH) |
	       bit_if(job->req_switch, BERTH_JOB_SWITCHES) |
	       bit_if(features && strchr(features, '*'), BERTH_JOB_COUNTS_FEATURES);
}

static void record_job(const struct request_source *source, struct job_request *out)
{
	const job_record_t *job = source->job;
	const multi_core_data_t *layout = job->details->mc_ptr;
	uint32_t distribution = job->details->task_dist;

	out->record = (struct berth_job_record){
		.conf = adapter.settings.conf,
		.partition = partition_record(job->part_ptr),
		.flags = flags_of(job),
		.min_nodes = source->min_nodes,
		.req_nodes = source->wanted_nodes,
		.max_nodes = source->max_nodes,
		.num_tasks = given32(job->details->num_tasks),
		.min_cpus = given32(job->details->min_cpus),
		.max_cpus = given32(job->details->max_cpus),
		.pn_min_cpus = given32(job->details->pn_min_cpus),
		.cpus_per_task = job->details->cpus_per_task,
		.ntasks_per_node = given16(job->details->ntasks_per_node),
		.ntasks_per_socket = given16(layout->ntasks_per_socket),
		.ntasks_per_core = given16(layout->ntasks_per_core),
		.sockets_per_node = given16(layout->sockets_per_node),
		.cores_per_socket = given16(layout->cores_per_socket),
		.threads_per_core = given16(layout->threads_per_core),
		.socket_order = socket_order_of(distribution),
		.gres = out->gres,
	};
	record_memory(&out->record, job->details->pn_min_memory);
	record_core_spec(&out->record, job->details->core_spec);
	if ((distribution & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE)
		out->record.plane_size = given16(layout->plane_size);
	out->record.segment_size = given16(JOB_SEGMENT_SIZE(job));
}

static uint32_t switch_limit(const struct request_source *source)
{
	job_record_t *job = source->job;

	enum berth_network network = job->req_switch ? network_of(job->part_ptr).kind : BERTH_FLAT;

	if (network == BERTH_FLAT || (network == BERTH_DRAGONFLY && job->req_switch > 1))
		return 0;
	if (!job->wait4switch_start)
		job->wait4switch_start = source->now;
	return source->now - job->wait4switch_start < (time_t)job->wait4switch ? job->req_switch
									       : 0;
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
	FREE_NULL_BITMAP(adapter.request.named);

	bitstr_t *named = nodes_called(job->details->req_nodes);

	adapter.request.named = named;
	return (uint32_t)bit_set_count(named) <= job->details->min_nodes ? named : NULL;
}

static void read_nodes(const struct request_source *source, struct berth_request *request)
{
	const job_record_t *job = source->job;
	bitstr_t *required = named_nodes(job);
	bitstr_t *sizes = JOB_SIZES(job);

	request->max_switches = switch_limit(source);
	if (required && size_of_bitmap(required) >= adapter.node_count)
		request->required = words_of(required);
	request->required_tasks = JOB_TASKS_BY_NODE(job);
	if (sizes) {
		request->sizes = words_of(sizes);
		request->size_limit = size_of_bitmap(sizes);
	}
}

bool read_request(const struct request_source *source, struct job_request *out)
{
	record_job(source, out);
	if (source->job->gres_list_req && !record_gres(source->job, &out->record))
		return false;
	berth_rules_request(&out->record, &out->request);
	out->select_type = berth_rules_select(&out->record.conf, &out->record.partition);
	read_nodes(source, &out->request);
	return true;
}

/* Clients and the controller derive counts of their own, which scontrol does not show. */
void log_request(const job_record_t *job, const struct job_request *asked)
{
	const struct berth_job_record *record = &asked->record;
	char *gres = NULL;

	for (const struct berth_gres *each = record->gres; each < record->gres + record->gres_count;
	     each++)
		xstrfmtcat(gres,
			   " gres(job=%" PRIu64 " node=%" PRIu64 " socket=%" PRIu64 " task=%" PRIu64
			   " cpus=%u tasks=%u)",
			   each->per_job, each->per_node, each->per_socket, each->per_task,
			   each->cpus_each, each->tasks_each);
	debug("berth: %pJ asks nodes=%u/%u/%u num_tasks=%u%s min_cpus=%u max_cpus=%u "
	      "pn_min_cpus=%u cpus_per_task=%u ntasks_per_node=%u%s",
	      job, record->min_nodes, record->req_nodes, record->max_nodes, record->num_tasks,
	      record->flags & BERTH_JOB_NTASKS_SET ? "(set)" : "", record->min_cpus,
	      record->max_cpus, record->pn_min_cpus, record->cpus_per_task, record->ntasks_per_node,
	      gres ? gres : "");
	xfree(gres);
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
	FREE_NULL_BITMAP(adapter.request.named);
}
