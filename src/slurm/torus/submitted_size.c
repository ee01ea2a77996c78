/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm gives a job no more nodes than it has tasks or GRES, which may be fewer than a block. */
#include "slurm/torus/submitted_size.h"

#include <sys/param.h>

#define GRES_WORD "gres"

/* One item of a list such as "gres/gpu:a100:2,cpu=4". */
struct gres_count {
	char name[128];	   /* with its type; empty if the item is no GRES */
	const char *start; /* of the item */
	int name_end;	   /* from there */
	unsigned long count;
};

static bool next_gres_count(const char **list, struct gres_count *item)
{
	if (!*list || !**list)
		return false;

	const char *start = *list;
	const char *end = start + strcspn(start, ",");
	const char *digits = end;
	int prefix = sizeof(GRES_WORD); /* with the colon or slash that follows it */

	while (digits > start && digits[-1] >= '0' && digits[-1] <= '9')
		digits--;

	bool counted = digits > start && digits < end && strchr(":=", digits[-1]);

	*item = (struct gres_count){
		.start = start,
		.name_end = (int)((counted ? digits - 1 : end) - start),
		.count = counted ? strtoul(digits, NULL, 10) : 1,
	};
	if (item->name_end > prefix && item->count && !strncmp(start, GRES_WORD, prefix - 1))
		snprintf(item->name, sizeof(item->name), "%.*s", item->name_end - prefix,
			 start + prefix);
	*list = end + (*end == ',');
	return true;
}

static uint32_t given(uint16_t count, uint32_t otherwise)
{
	return count && count < NO_VAL16 ? count : otherwise;
}

static uint32_t tasks_of(const job_desc_msg_t *job)
{
	return job->num_tasks == NO_VAL ? 0 : job->num_tasks;
}

static bool overcommits(const job_desc_msg_t *job)
{
	return job->overcommit && job->overcommit != NO_VAL8;
}

static uint64_t tasks_on(const node_record_t *node, const job_desc_msg_t *job)
{
	uint64_t cpus = MIN(node->cpus_efctv,
			    (uint64_t)node->tot_cores * given(job->threads_per_core, UINT16_MAX));
	uint64_t tasks = overcommits(job) ? UINT32_MAX : cpus / given(job->cpus_per_task, 1);
	struct gres_count item;

	tasks = MIN(tasks, given(job->ntasks_per_node, UINT32_MAX));
	tasks = MIN(tasks, (uint64_t)node->tot_sockets * given(job->ntasks_per_socket, UINT32_MAX));
	tasks = MIN(tasks, (uint64_t)node->tot_cores * given(job->ntasks_per_core, UINT32_MAX));
	for (const char *list = job->tres_per_task; next_gres_count(&list, &item);)
		if (*item.name)
			tasks = MIN(tasks,
				    gres_node_config_cnt(node->gres_list, item.name) / item.count);
	return tasks;
}

/* UINT32_MAX if no number would do. */
static uint64_t nodes_for(uint64_t total, uint64_t each)
{
	return each && total < UINT32_MAX ? howmany(total, MIN(each, UINT32_MAX)) : UINT32_MAX;
}

static uint64_t nodes_like(const node_record_t *node, const job_desc_msg_t *job)
{
	uint64_t nodes = nodes_for(tasks_of(job), tasks_on(node, job));
	struct gres_count item;

	for (const char *list = job->tres_per_job; next_gres_count(&list, &item);)
		if (*item.name)
			nodes = MAX(nodes,
				    nodes_for(item.count,
					      gres_node_config_cnt(node->gres_list, item.name)));
	return nodes;
}

uint32_t fewest_nodes_for(const struct torus_machine *machine, const part_record_t *partition,
			  const job_desc_msg_t *job)
{
	const config_record_t *last = NULL;
	uint64_t fewest = UINT32_MAX;

	if (tasks_of(job) <= 1 && !job->tres_per_job)
		return 1;
	BERTH_FOR_EACH_BIT(index, machine->site->nodes, machine->site->node_count) {
		const node_record_t *node = node_record_table_ptr[index];

		if (!node || node->config_ptr == last ||
		    !berth_bits_test(words_of(partition->node_bitmap), index))
			continue;
		last = node->config_ptr;

		uint64_t nodes = nodes_like(node, job);

		fewest = MIN(fewest, nodes);
	}
	return fewest;
}

uint32_t most_nodes_for(const job_desc_msg_t *job)
{
	uint64_t most = job->max_nodes && job->max_nodes != NO_VAL ? job->max_nodes : UINT32_MAX;
	struct gres_count item;

	if (tasks_of(job))
		most = MIN(most, nodes_for(tasks_of(job), given(job->ntasks_per_node, 1)));
	for (const char *list = job->tres_per_job; next_gres_count(&list, &item);)
		if (*item.name)
			most = MIN(most, item.count);
	return most;
}

static void raise_gres(job_desc_msg_t *job, uint32_t nodes)
{
	char *raised = NULL;
	struct gres_count item;

	for (const char *list = job->tres_per_job; next_gres_count(&list, &item);) {
		bool too_few = *item.name && item.count < nodes;

		xstrfmtcat(raised, "%s%.*s", raised ? "," : "",
			   too_few ? item.name_end : (int)strcspn(item.start, ","), item.start);
		if (too_few)
			xstrfmtcat(raised, ":%u", nodes);
	}
	xfree(job->tres_per_job);
	job->tres_per_job = raised;
}

void raise_counts(job_desc_msg_t *job, uint32_t nodes)
{
	uint64_t cpus = (uint64_t)nodes * (overcommits(job) ? 1 : given(job->cpus_per_task, 1));

	if (tasks_of(job) && tasks_of(job) < nodes)
		job->num_tasks = nodes;
	if (job->min_cpus < cpus)
		job->min_cpus = MIN(cpus, INT32_MAX);
	raise_gres(job, nodes);
}
