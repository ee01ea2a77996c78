/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a job into libberth's request, with the defaults that the controller would add. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/live/gres_text.h"
#include "cli/text.h"
#include "cli/why/trial.h"

static uint16_t select_type_of(const struct job_trial *trial)
{
	uint16_t type = trial->live->conf->select_type_param;

	if (trial->partition->cr_type && type & (CR_CORE | CR_SOCKET))
		type = (type & ~(CR_CORE | CR_SOCKET | CR_MEMORY)) | trial->partition->cr_type;
	return type;
}

/* The partition's value wins over the cluster's. */
static uint64_t gpu_default(const struct job_trial *trial, uint16_t type)
{
	void *lists[] = { trial->live->conf->job_defaults_list,
			  trial->partition->job_defaults_list };
	uint64_t value = 0;

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		if (!lists[i])
			continue;

		void *entries = slurm_list_iterator_create(lists[i]);

		for (const job_defaults_t *entry; (entry = slurm_list_next(entries));)
			value = entry->type == type ? entry->value : value;
		slurm_list_iterator_destroy(entries);
	}
	return value;
}

static struct berth_gres *gres_for(struct job_trial *trial, const struct gres_item *item)
{
	uint32_t name = live_word(trial->live, item->name);
	uint32_t type = live_word(trial->live, item->type);
	struct berth_gres *gres = trial->gres;

	for (; gres < trial->gres + trial->request.gres_count; gres++)
		if (gres->name == name && gres->type == type)
			return gres;
	if (trial->request.gres_count++ == BERTH_MAX_GRES)
		refuse(EXIT_USAGE, "a job can ask for at most %d kinds of GRES", BERTH_MAX_GRES);
	*gres = (struct berth_gres){ .name = name, .type = type };
	return gres;
}

/* Slurm lists CPUs and licences among a task's resources too. */
static bool next_count(const char **list, struct gres_item *item)
{
	while (next_gres(list, item))
		if (item->count && !is_one_of(item->name, "cpu") && !strchr(item->name, '/'))
			return true;
	return false;
}

static uint64_t first_count(const char *list)
{
	struct gres_item item;

	return next_count(&list, &item) ? item.count : 0;
}

/* --ntasks-per-gpu gives the GPUs from the tasks, or the tasks from the GPUs. */
static void tie_tasks_to_gpus(struct job_trial *trial, uint32_t each)
{
	struct berth_request *request = &trial->request;
	uint32_t gpu = live_word(trial->live, "gpu");
	struct berth_gres *gres = NULL;

	for (uint32_t i = 0; i < request->gres_count; i++)
		gres = trial->gres[i].name == gpu ? &trial->gres[i] : gres;
	if (!gres) {
		gres = gres_for(trial, &(struct gres_item){ .name = "gpu" });
		gres->per_job = MAX(request->tasks / each, 1);
	}
	gres->tasks_each = each;

	uint64_t gpus = gres->per_job ? gres->per_job : gres->per_node * request->min_nodes;

	if (!request->tasks)
		request->tasks = MIN(MIN(gpus, INT32_MAX) * each, INT32_MAX);
}

static void read_gres(struct job_trial *trial)
{
	const job_desc_msg_t *job = trial->job;
	uint64_t cpus = first_count(job->cpus_per_tres);
	uint64_t memory = first_count(job->mem_per_tres);
	struct gres_item item;

	for (const char *list = job->tres_per_job; next_count(&list, &item);)
		gres_for(trial, &item)->per_job = item.count;
	for (const char *list = job->tres_per_node; next_count(&list, &item);)
		gres_for(trial, &item)->per_node = item.count;
	for (const char *list = job->tres_per_socket; next_count(&list, &item);)
		gres_for(trial, &item)->per_socket = item.count;
	for (const char *list = job->tres_per_task; next_count(&list, &item);)
		gres_for(trial, &item)->per_task = item.count;
	if (given16(job->ntasks_per_tres))
		tie_tasks_to_gpus(trial, job->ntasks_per_tres);

	if (!cpus && !(job->bitflags & JOB_CPUS_SET))
		cpus = gpu_default(trial, JOB_DEF_CPU_PER_GPU);
	if (!memory)
		memory = gpu_default(trial, JOB_DEF_MEM_PER_GPU);
	if (job->pn_min_memory != NO_VAL64 || !(select_type_of(trial) & CR_MEMORY))
		memory = 0;
	for (uint32_t i = 0; i < trial->request.gres_count; i++) {
		if (trial->gres[i].name != live_word(trial->live, "gpu"))
			continue;
		trial->gres[i].cpus_each = (uint32_t)cpus;
		trial->gres[i].memory_each = memory;
	}
}

/* Rather than refuse a job that is over MaxMemPerCPU, Slurm gives it more CPUs. */
static void obey_memory_cap(struct berth_demand *demand, uint64_t cap)
{
	uint64_t times = (demand->memory_per_cpu + cap - 1) / cap;

	if (times > 1) {
		demand->cpus_per_task = MIN(demand->cpus_per_task * times, UINT16_MAX);
		demand->memory_per_cpu = (demand->memory_per_cpu + times - 1) / times;
	}
	demand->min_cpus = MAX(demand->min_cpus, MIN((demand->memory + cap - 1) / cap, UINT16_MAX));
}

static void read_memory(struct job_trial *trial)
{
	const partition_info_t *partition = trial->partition;
	const slurm_conf_t *conf = trial->live->conf;
	struct berth_demand *demand = &trial->request.demand;
	uint64_t cap =
		partition->max_mem_per_cpu ? partition->max_mem_per_cpu : conf->max_mem_per_cpu;
	uint64_t memory = trial->job->pn_min_memory;

	for (uint32_t i = 0; i < trial->request.gres_count; i++)
		if (trial->gres[i].memory_each)
			return;
	if (memory == NO_VAL64)
		memory = partition->def_mem_per_cpu ? partition->def_mem_per_cpu
						    : conf->def_mem_per_cpu;
	if (!(memory & ~MEM_PER_CPU))
		memory = cap;
	if (!(memory & ~MEM_PER_CPU))
		demand->flags |= BERTH_ALL_MEMORY;
	else if (memory & MEM_PER_CPU)
		demand->memory_per_cpu = memory & ~MEM_PER_CPU;
	else
		demand->memory = memory;
	if (cap > MEM_PER_CPU)
		obey_memory_cap(demand, MAX(cap - MEM_PER_CPU, 1));
}

static void read_spare_cores(const struct job_trial *trial, struct berth_demand *demand)
{
	uint16_t spare = trial->job->core_spec;

	if (spare == NO_VAL16 || !(trial->live->conf->conf_flags & SPARE_CORES_ALLOWED))
		return;
	demand->flags |= BERTH_WHOLE_NODE;
	if (spare & CORE_SPEC_THREAD) {
		demand->spare_threads = spare & ~CORE_SPEC_THREAD;
	} else {
		demand->spare_cores = spare;
		demand->flags |= BERTH_SPECIALISE;
	}
}

static struct berth_demand demand_of(const struct job_trial *trial)
{
	const job_desc_msg_t *job = trial->job;
	uint16_t type = select_type_of(trial);
	struct berth_demand demand = {
		.cpus_per_task = MAX(given16(job->cpus_per_task), 1),
		.min_cpus = given16(job->pn_min_cpus),
		.tasks_per_node = given16(job->ntasks_per_node),
		.tasks_per_socket = given16(job->ntasks_per_socket),
		.tasks_per_core = given16(job->ntasks_per_core),
		.threads_per_core = given16(job->threads_per_core),
		.sockets = given16(job->sockets_per_node),
		.cores_per_socket = given16(job->cores_per_socket),
		.partition_cpus = given32(trial->partition->max_cpus_per_node),
		.partition_socket_cpus = given32(SOCKET_CPU_CAP(trial->partition)),
		.grain = type & CR_SOCKET ? BERTH_BY_SOCKET
			 : type & CR_CORE ? BERTH_BY_CORE
					  : BERTH_BY_CPU,
		.sharing = live_sharing(trial->partition, job->shared == JOB_SHARED_OK),
	};

	if (job->shared == JOB_SHARED_NONE || demand.sharing == BERTH_OWN_NODES)
		demand.flags |= BERTH_WHOLE_NODE;
	if (job->overcommit == 1)
		demand.flags |= BERTH_OVERCOMMIT;
	if (type & CR_ONE_TASK_PER_CORE && job->ntasks_per_core == NO_VAL16)
		demand.tasks_per_core = 1;
	read_spare_cores(trial, &demand);
	return demand;
}

static void read_gres_flags(struct job_trial *trial)
{
	struct berth_demand *demand = &trial->request.demand;
	uint16_t type = trial->live->conf->select_type_param;
	uint64_t flags = trial->job->bitflags;

	if (flags & GRES_ENFORCE_BIND ||
	    (type & ENFORCE_BINDING_GRES && !(flags & GRES_DISABLE_BIND)))
		demand->flags |= BERTH_ENFORCE_BINDING;
	if (type & MULTIPLE_SHARING_GRES_PJ)
		demand->flags |= BERTH_SHARES_SPAN_DEVICES;
	for (uint32_t i = 0; i < trial->request.gres_count; i++)
		if (type & CR_ONE_TASK_PER_CORE && trial->gres[i].cpus_each)
			demand->tasks_per_core = 0;
}

static void read_nodes(struct job_trial *trial)
{
	const job_desc_msg_t *job = trial->job;
	struct berth_request *request = &trial->request;
	uint32_t named = berth_bits_count(trial->named, trial->live->node_count);
	uint32_t allowed = given32(trial->partition->max_nodes);

	request->min_nodes = MAX(given32(job->min_nodes), 1);
	request->max_nodes = given32(job->max_nodes);
	/* A list that is longer than the job is one to choose from. */
	if (named && (!request->max_nodes || named <= request->max_nodes)) {
		request->required = trial->named;
		request->min_nodes = MAX(request->min_nodes, named);
	}
	if (!request->max_nodes || request->max_nodes >= trial->partition->min_nodes)
		request->min_nodes = MAX(request->min_nodes, trial->partition->min_nodes);
	if (allowed >= request->min_nodes && (!request->max_nodes || request->max_nodes > allowed))
		request->max_nodes = allowed;
	request->max_switches = trial->live->network == BERTH_FLAT ? 0 : given32(job->req_switch);
	request->flags = given16(job->contiguous) ? BERTH_CONTIGUOUS : 0;
	if (!request->max_switches && trial->live->conf->topology_param &&
	    strcasestr(trial->live->conf->topology_param, "TopoOptional"))
		request->flags |= BERTH_IGNORE_NETWORK;
}

/* Each node must get one of the job's total. */
static void bound_nodes_by_gres(struct berth_request *request)
{
	for (uint32_t i = 0; i < request->gres_count; i++) {
		uint64_t total = request->gres[i].per_job;

		if (total >= request->min_nodes &&
		    total < (request->max_nodes ? request->max_nodes : UINT32_MAX))
			request->max_nodes = (uint32_t)total;
	}
}

void read_job_request(struct job_trial *trial)
{
	struct berth_demand *demand = &trial->request.demand;

	trial->request = (struct berth_request){
		.demand = demand_of(trial),
		.partition = live_partition_rules(trial->live, trial->partition),
		.tasks = given32(trial->job->num_tasks),
		.gres = trial->gres,
	};
	read_nodes(trial);
	read_gres(trial);
	if (trial->request.gres_count) {
		read_gres_flags(trial);
		bound_nodes_by_gres(&trial->request);
	}
	if (select_type_of(trial) & CR_MEMORY)
		read_memory(trial);
	/* Slurm also works this out from the tasks, and then it is no floor of its own. */
	if (demand->min_cpus <= (uint32_t)MAX(demand->tasks_per_node, 1) * demand->cpus_per_task)
		demand->min_cpus = 0;
}
