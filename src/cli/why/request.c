/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes the record that the controller would make of a job, with its defaults, for the rules. */
#include "cli/why/request.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/live/gres_text.h"
#include "cli/text.h"
#include "rules/request.h"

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

	for (; gres < trial->gres + trial->record.gres_count; gres++)
		if (gres->name == name && gres->type == type)
			return gres;
	if (trial->record.gres_count++ == BERTH_MAX_GRES)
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
	struct berth_job_record *record = &trial->record;
	uint32_t gpu = live_word(trial->live, "gpu");
	struct berth_gres *gres = NULL;

	for (uint32_t i = 0; i < record->gres_count; i++)
		gres = trial->gres[i].name == gpu ? &trial->gres[i] : gres;
	if (!gres) {
		gres = gres_for(trial, &(struct gres_item){ .name = "gpu" });
		gres->per_job = MAX(record->num_tasks / each, 1);
	}
	gres->tasks_each = each;

	uint64_t gpus = gres->per_job ? gres->per_job : gres->per_node * record->min_nodes;

	if (!record->num_tasks)
		record->num_tasks = MIN(MIN(gpus, INT32_MAX) * each, INT32_MAX);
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
	for (uint32_t i = 0; i < trial->record.gres_count; i++) {
		if (trial->gres[i].name != live_word(trial->live, "gpu"))
			continue;
		trial->gres[i].cpus_each = (uint32_t)cpus;
		trial->gres[i].memory_each = memory;
	}
}

/* Rather than refuse a job that is over MaxMemPerCPU, Slurm gives it more CPUs. */
static void obey_memory_cap(struct berth_job_record *record, uint64_t cap)
{
	uint64_t times = howmany(record->pn_min_memory, cap);

	if (!(record->flags & BERTH_JOB_MEM_PER_CPU)) {
		record->pn_min_cpus = MAX(record->pn_min_cpus, MIN(times, UINT16_MAX));
	} else if (times > 1) {
		record->cpus_per_task = MIN(record->cpus_per_task * times, UINT16_MAX);
		record->pn_min_memory = howmany(record->pn_min_memory, times);
	}
}

static bool has_memory_by_gres(const struct berth_job_record *record)
{
	for (uint32_t i = 0; i < record->gres_count; i++)
		if (record->gres[i].memory_each)
			return true;
	return false;
}

static void read_memory(struct job_trial *trial)
{
	const partition_info_t *partition = trial->partition;
	const slurm_conf_t *conf = trial->live->conf;
	uint64_t cap =
		partition->max_mem_per_cpu ? partition->max_mem_per_cpu : conf->max_mem_per_cpu;
	uint64_t memory = trial->job->pn_min_memory;

	if (memory != NO_VAL64)
		trial->record.flags |= BERTH_JOB_MEM_SET;
	else if (has_memory_by_gres(&trial->record))
		return;
	else
		memory = partition->def_mem_per_cpu ? partition->def_mem_per_cpu
						    : conf->def_mem_per_cpu;
	record_memory(&trial->record, memory & ~MEM_PER_CPU ? memory : cap);
	if (per_cpu_or_none(cap))
		obey_memory_cap(&trial->record, per_cpu_or_none(cap));
}

static uint32_t flags_of(const job_desc_msg_t *job, uint16_t select)
{
	bool binds = select & ENFORCE_BINDING_GRES && !(job->bitflags & GRES_DISABLE_BIND);
	bool separates = select & ONE_TASK_PER_SHARING_GRES &&
			 !(job->bitflags & GRES_MULT_TASKS_PER_SHARING);

	return (job_flags_of(job->bitflags) & ~BERTH_JOB_MEM_SET) | BERTH_JOB_BATCH |
	       bit_if(binds, BERTH_JOB_ENFORCE_BINDING) |
	       bit_if(separates, BERTH_JOB_ONE_TASK_PER_SHARING) |
	       bit_if(job->shared == JOB_SHARED_NONE, BERTH_JOB_EXCLUSIVE) |
	       bit_if(job->shared == JOB_SHARED_OK, BERTH_JOB_OVERSUBSCRIBE) |
	       bit_if(job->overcommit == 1, BERTH_JOB_OVERCOMMIT) |
	       bit_if(given16(job->contiguous), BERTH_JOB_CONTIGUOUS) |
	       bit_if(given32(job->req_switch), BERTH_JOB_SWITCHES);
}

static void read_counts(struct job_trial *trial)
{
	const job_desc_msg_t *job = trial->job;
	const struct live *live = trial->live;

	trial->record = (struct berth_job_record){
		.conf = live->settings,
		.partition = live_partition_record(live, trial->partition),
		.flags = flags_of(job, live->settings.select),
		.num_tasks = given32(job->num_tasks),
		.pn_min_cpus = given16(job->pn_min_cpus),
		.cpus_per_task = MAX(given16(job->cpus_per_task), 1),
		.ntasks_per_node = given16(job->ntasks_per_node),
		.ntasks_per_socket = given16(job->ntasks_per_socket),
		.ntasks_per_core = given16(job->ntasks_per_core),
		.sockets_per_node = given16(job->sockets_per_node),
		.cores_per_socket = given16(job->cores_per_socket),
		.threads_per_core = given16(job->threads_per_core),
		.segment_size = given16(ASKED_SEGMENT_SIZE(job)),
		.gres = trial->gres,
	};
	if (job->features && strchr(job->features, '*'))
		trial->record.flags |= BERTH_JOB_COUNTS_FEATURES;
	if (live->settings.select & CR_ONE_TASK_PER_CORE && job->ntasks_per_core == NO_VAL16)
		trial->record.ntasks_per_core = 1;
	if (live->conf->conf_flags & SPARE_CORES_ALLOWED)
		record_core_spec(&trial->record, job->core_spec);
}

/* A list that is longer than the job is one to choose from. */
static bool requires_named_nodes(const struct job_trial *trial, uint32_t named)
{
	return named && (!given32(trial->job->max_nodes) || named <= trial->job->max_nodes);
}

static void read_nodes(struct job_trial *trial, uint32_t named)
{
	struct berth_job_record *record = &trial->record;
	uint32_t allowed = trial_qos_has(trial, QOS_FLAG_PART_MAX_NODE)
				   ? 0
				   : given32(trial->partition->max_nodes);
	uint32_t least =
		trial_qos_has(trial, QOS_FLAG_PART_MIN_NODE) ? 0 : trial->partition->min_nodes;

	if (trial->most_nodes && (!allowed || trial->most_nodes < allowed))
		allowed = trial->most_nodes;
	record->min_nodes = MAX(given32(trial->job->min_nodes), 1);
	record->max_nodes = given32(trial->job->max_nodes);
	if (requires_named_nodes(trial, named))
		record->min_nodes = MAX(record->min_nodes, named);
	if (!record->max_nodes || record->max_nodes >= least)
		record->min_nodes = MAX(record->min_nodes, least);
	if (allowed >= record->min_nodes && (!record->max_nodes || record->max_nodes > allowed))
		record->max_nodes = allowed;
}

/* On submission, Slurm cuts a number of nodes that is given down to the job's total of a GRES. */
static void bound_nodes_by_gres(struct berth_job_record *record)
{
	for (uint32_t i = 0; i < record->gres_count; i++) {
		uint64_t total = record->gres[i].per_job;

		if (total >= record->min_nodes &&
		    total < (record->max_nodes ? record->max_nodes : UINT32_MAX))
			record->max_nodes = (uint32_t)total;
	}
}

void read_job_request(struct job_trial *trial)
{
	uint32_t named = berth_bits_count(trial->named, trial->live->node_count);

	read_counts(trial);
	read_nodes(trial, named);
	read_gres(trial);
	if (given32(trial->job->max_nodes) && !trial->submitted)
		bound_nodes_by_gres(&trial->record);
	read_memory(trial);
	berth_rules_request(&trial->record, &trial->request);
	if (requires_named_nodes(trial, named))
		trial->request.required = trial->named;
	if (trial->live->network != BERTH_FLAT)
		trial->request.max_switches = given32(trial->job->req_switch);
}
