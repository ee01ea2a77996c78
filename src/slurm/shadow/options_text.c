/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a request as options with which an admin can submit it again. */
#include "slurm/shadow/options_text.h"

#include "slurm/sync/gres.h"

/* A user's text can be of any length. */
#define MOST_CHARACTERS 200

static void add_number(char **text, const char *option, uint64_t value)
{
	if (value)
		xstrfmtcat(*text, " %s=%" PRIu64, option, value);
}

static void add_text(char **text, const char *option, const char *value)
{
	if (value && *value)
		xstrfmtcat(*text, " %s=%.*s", option, MOST_CHARACTERS, value);
}

static void add_size(char **text, const job_record_t *job, const struct berth_job_record *record)
{
	/* Without -N, the record has no most nodes. */
	if (job->details->max_nodes) {
		add_number(text, "--nodes", record->min_nodes);
		if (record->max_nodes > record->min_nodes)
			xstrfmtcat(*text, "-%u", record->max_nodes);
	}
	add_number(text, "--ntasks", record->flags & BERTH_JOB_NTASKS_SET ? record->num_tasks : 0);
	add_number(text, "--cpus-per-task", record->cpus_per_task > 1 ? record->cpus_per_task : 0);
	if (record->pn_min_cpus > (uint32_t)record->cpus_per_task * MAX(record->ntasks_per_node, 1))
		add_number(text, "--mincpus", record->pn_min_cpus);
	add_number(text, "--ntasks-per-node", record->ntasks_per_node);
	add_number(text, "--ntasks-per-socket", record->ntasks_per_socket);
	add_number(text, "--ntasks-per-core", record->ntasks_per_core);
	add_number(text, "--sockets-per-node", record->sockets_per_node);
	add_number(text, "--cores-per-socket", record->cores_per_socket);
	add_number(text, "--threads-per-core", record->threads_per_core);
	add_number(text, record->flags & BERTH_JOB_THREAD_SPEC ? "--thread-spec" : "--core-spec",
		   record->core_spec);
	if (record->flags & BERTH_JOB_MEM_PER_CPU)
		add_number(text, "--mem-per-cpu", record->pn_min_memory);
	else if (record->pn_min_memory || record->flags & BERTH_JOB_MEM_SET)
		xstrfmtcat(*text, " --mem=%" PRIu64, record->pn_min_memory);
}

static void add_gres_count(char **text, const char *option, const gres_state_t *entry,
			   uint64_t count)
{
	const char *type = ((const gres_job_state_t *)entry->gres_data)->type_name;

	if (!count)
		return;
	xstrfmtcat(*text, " %s", option);
	if (type && *type)
		xstrfmtcat(*text, "%.*s:", MOST_CHARACTERS, type);
	xstrfmtcat(*text, "%" PRIu64, count);
}

static void add_gres(char **text, const job_record_t *job, const struct berth_job_record *record)
{
	struct gres_entries entries;

	list_gres(job->gres_list_req, &entries);
	for (uint32_t i = 0; i < entries.count; i++) {
		const gres_state_t *entry = entries.at[i];
		const gres_job_state_t *state = entry->gres_data;
		char *per_node = xstrdup_printf("--gres=%s:", entry->gres_name);
		char *per_task = xstrdup_printf("--tres-per-task=gres/%s:", entry->gres_name);

		add_gres_count(text, per_node, entry, state->gres_per_node);
		add_gres_count(text, "--gpus=", entry, state->gres_per_job);
		add_gres_count(text, "--gpus-per-socket=", entry, state->gres_per_socket);
		add_gres_count(text,
			       gres_id_sharing(entry->plugin_id) ? "--gpus-per-task=" : per_task,
			       entry, state->gres_per_task);
		xfree(per_node);
		xfree(per_task);
	}
	for (uint32_t i = 0; i < record->gres_count; i++) {
		add_number(text, "--cpus-per-gpu", record->gres[i].cpus_each);
		add_number(text, "--mem-per-gpu", record->gres[i].memory_each);
		add_number(text, "--ntasks-per-gpu", record->gres[i].tasks_each);
	}
}

static void add_flags(char **text, const struct berth_job_record *record)
{
	static const struct {
		uint32_t flag;
		const char *option;
	} options[] = {
		{ BERTH_JOB_EXCLUSIVE, "--exclusive" },
		{ BERTH_JOB_EXCLUSIVE_TOPO, "--exclusive=topo" },
		{ BERTH_JOB_OVERSUBSCRIBE, "--oversubscribe" },
		{ BERTH_JOB_OVERCOMMIT, "--overcommit" },
		{ BERTH_JOB_CONTIGUOUS, "--contiguous" },
		{ BERTH_JOB_SPREAD, "--spread-job" },
		{ BERTH_JOB_SPREAD_SEGMENTS, "--spread-segments" },
		{ BERTH_JOB_CONSOLIDATE_SEGMENTS, "--consolidate-segments" },
		{ BERTH_JOB_ENFORCE_BINDING, "--gres-flags=enforce-binding" },
		{ BERTH_JOB_ONE_TASK_PER_SHARING, "--gres-flags=one-task-per-sharing" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (record->flags & options[i].flag)
			xstrfmtcat(*text, " %s", options[i].option);
}

static void add_placement(char **text, const job_record_t *job,
			  const struct berth_job_record *record)
{
	if (record->plane_size)
		add_number(text, "--distribution=plane", record->plane_size);
	else if (record->socket_order)
		add_text(text, "--distribution",
			 record->socket_order == BERTH_SOCKETS_FILLED ? "*:block" : "*:cyclic");
	add_number(text, "--segment", record->segment_size);
	add_number(text, "--switches", job->req_switch);
	add_text(text, "--nodelist", job->details->req_nodes);
	add_text(text, "--exclude", job->details->exc_nodes);
	add_text(text, "--constraint", job->details->features_use);
	add_text(text, "--licenses", job->licenses);
	add_text(text, "--reservation", job->resv_name);
}

char *options_text(const job_record_t *job, const struct berth_job_record *record)
{
	char *text = xstrdup("sbatch");

	add_text(&text, "--partition", job->part_ptr ? job->part_ptr->name : NULL);
	add_size(&text, job, record);
	add_gres(&text, job, record);
	add_flags(&text, record);
	add_placement(&text, job, record);
	return text;
}
