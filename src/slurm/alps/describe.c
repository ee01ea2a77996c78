/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies from a job's record what ALPS must be told. */
#include "slurm/alps/describe.h"

#include <berth/bitstring.h>

#define BYTES_PER_MB (UINT64_C(1) << 20)

static uint16_t given(uint16_t value)
{
	return value >= NO_VAL16 ? 0 : value;
}

/* The count of a GRES in a list such as "gres/gpu:k20:2,gres/gpu_mem=2G". */
static uint64_t count_in(const char *list, const char *name)
{
	char *copy = xstrdup(list), *rest = copy;
	uint64_t total = 0;

	for (char *item; (item = strsep(&rest, ","));) {
		if (!strncmp(item, "gres", 4) && (item[4] == '/' || item[4] == ':'))
			item += 5;
		if (strcmp(strsep(&item, ":="), name) != 0)
			continue;

		char *last = "", *suffix;

		while (item)
			last = strsep(&item, ":=");

		uint64_t count = strtoull(last, &suffix, 10), unit = suffix_mult(suffix);

		total += suffix == last || unit == NO_VAL64 ? 1 : count * unit;
	}
	xfree(copy);
	return total;
}

/* From the user's words, since Slurm has by now put all GRES of the nodes in the job's list. */
static void describe_gres(const job_record_t *job, struct berth_basil_job *basil)
{
	uint64_t memory = count_in(job->tres_per_node, "gpu_mem");

	basil->gpus = count_in(job->tres_per_job, "gpu") || count_in(job->tres_per_node, "gpu") ||
		      count_in(job->tres_per_socket, "gpu") ||
		      count_in(job->tres_per_task, "gpu") || given(job->details->ntasks_per_tres);
	/* gpu_mem:2G counts bytes, and gpu_mem:2048 can only mean megabytes. */
	basil->gpu_memory_mb = memory >= BYTES_PER_MB ? memory / BYTES_PER_MB : memory;
}

/* By now Slurm has put --hint and CR_ONE_TASK_PER_CORE in these two fields. */
static uint16_t tasks_per_core(const multi_core_data_t *layout)
{
	uint16_t tasks = given(layout->ntasks_per_core), threads = given(layout->threads_per_core);

	return tasks && threads ? MIN(tasks, threads) : MAX(tasks, threads);
}

static void describe_tasks(const job_record_t *job, struct berth_basil_job *basil)
{
	const multi_core_data_t *layout = job->details->mc_ptr;
	uint64_t memory = job->details->pn_min_memory;

	if (job->bit_flags & JOB_NTASKS_SET && job->details->num_tasks < NO_VAL)
		basil->tasks = job->details->num_tasks;
	basil->tasks_per_node = given(job->details->ntasks_per_node);
	basil->cpus_per_task = given(job->details->cpus_per_task);
	basil->tasks_per_core = layout ? tasks_per_core(layout) : 0;
	if (memory == NO_VAL64)
		return;
	if (memory & MEM_PER_CPU)
		basil->cpu_memory_mb = memory & ~MEM_PER_CPU;
	else
		basil->node_memory_mb = memory;
}

struct berth_mirror_job describe_job(const job_record_t *job, const struct berth_cray_conf *conf)
{
	bitstr_t *nodes = job->job_resrcs->node_bitmap;
	struct berth_basil_host *hosts = xcalloc(bit_set_count(nodes) + 1, sizeof(*hosts));
	struct berth_mirror_job described = {
		.basil = { .id = job->job_id,
			   .account = job->account,
			   .hosts = hosts,
			   .sub_allocate = conf->sub_allocate },
		.uid = job->user_id,
		.session = job->batch_flag ? 0 : job->alloc_sid,
	};

	BERTH_FOR_EACH_BIT(index, words_of(nodes), size_of_bitmap(nodes)) {
		const node_record_t *node = node_record_table_ptr[index];
		uint32_t nid;

		if (node && berth_basil_nid_of(node->name, &nid))
			hosts[described.basil.host_count++] =
				(struct berth_basil_host){ nid, node->cpus, node->tpc,
							   node->real_memory };
		else
			described.refusal = "a node's name is not like nid00042";
	}
	if (job->het_job_id)
		described.refusal =
			"a heterogeneous job would need several reservations in one session";
	if (!job->batch_flag && (!job->alloc_sid || job->alloc_sid == NO_VAL))
		described.refusal = "the job has no session to confirm";
	describe_tasks(job, &described.basil);
	describe_gres(job, &described.basil);
	return described;
}
