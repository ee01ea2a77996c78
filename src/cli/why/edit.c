/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/edit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"
#include "cli/why/options.h"

struct edit edit_of(const struct submission *submission)
{
	struct edit edit = { .changed = *submission };

	/* Slurm's own hold on a job that cannot run goes with that job. */
	if (submission->record && submission->record->state_reason != WAIT_HELD_USER)
		edit.changed.job.priority = NO_VAL;
	edit.changed.replaces = submission->record;
	edit.changed.record = NULL;
	edit.changed.tasks_before = 0;
	count_cpus(&edit.changed.job);
	return edit;
}

void edit_free(struct edit *edit)
{
	free(edit->with);
	free(edit->without);
	edit->with = edit->without = NULL;
}

void add_option(char **list, const char *format, ...)
{
	va_list arguments;
	char *option;

	va_start(arguments, format);
	option = format_arguments(format, arguments);
	va_end(arguments);
	append_item(list, " ", option);
	free(option);
}

enum gres_option {
	GRES,
	GPUS_PER_NODE,
	GPUS,
	GPUS_PER_SOCKET,
	GPUS_PER_TASK,
	GRES_OPTIONS,
};

/* How a list of GRES is written. */
struct gres_style {
	const char *prefix; /* before each name; NULL to leave the names out */
	bool gpus_apart;    /* under --gpus-per-node, and not --gres */
};

/* The value of one option for a whole request; NULL if it would not be given. */
static char *gres_value(const struct live *live, const struct berth_request *request,
			enum gres_option option, struct gres_style style)
{
	char *list = NULL;

	for (uint32_t i = 0; i < request->gres_count; i++) {
		const struct berth_gres *gres = &request->gres[i];
		const char *name = live->words[gres->name - 1];
		bool gpus_apart = style.gpus_apart && strcmp(name, "gpu") == 0;
		const uint64_t counts[GRES_OPTIONS] = {
			[GRES] = gpus_apart ? 0 : gres->per_node,
			[GPUS_PER_NODE] = gpus_apart ? gres->per_node : 0,
			[GPUS] = gres->per_job,
			[GPUS_PER_SOCKET] = gres->per_socket,
			[GPUS_PER_TASK] = gres->per_task,
		};

		if (!counts[option])
			continue;

		char *item = format_text("%s%s%s%s%s%" PRIu64, style.prefix ? style.prefix : "",
					 style.prefix ? name : "", style.prefix ? ":" : "",
					 gres->type ? live->words[gres->type - 1] : "",
					 gres->type ? ":" : "", counts[option]);

		append_item(&list, ",", item);
		free(item);
	}
	return list;
}

static void edit_gres(struct edit *edit, const struct job_trial *trial,
		      const struct berth_request *changed)
{
	static const char *const names[GRES_OPTIONS] = { "gres", "gpus-per-node", "gpus",
							 "gpus-per-socket", "gpus-per-task" };
	job_desc_msg_t *job = &edit->changed.job;
	char **lists[GRES_OPTIONS] = { &job->tres_per_node, &job->tres_per_node, &job->tres_per_job,
				       &job->tres_per_socket, &job->tres_per_task };
	uint64_t cpus = 0, memory = 0;

	for (int option = 0; option < GRES_OPTIONS; option++) {
		const struct gres_style style = { option == GRES ? "" : NULL,
						  edit->changed.says_gpus_per_node };
		char *before = gres_value(trial->live, &trial->request, option, style);
		char *after = gres_value(trial->live, changed, option, style);
		bool differs = before && after && strcmp(before, after) != 0;

		if (differs)
			add_option(&edit->with, "--%s=%s", names[option], after);
		/* The list for each task may have the old number of CPUs in it too. */
		if (differs || option == GPUS_PER_TASK)
			*lists[option] = gres_value(trial->live, changed,
						    option == GPUS_PER_NODE ? GRES : option,
						    (struct gres_style){ .prefix = GRES_PREFIX });
		free(before);
		free(after);
	}
	for (uint32_t i = 0; i < changed->gres_count; i++) {
		if (changed->gres[i].cpus_each != trial->gres[i].cpus_each)
			cpus = changed->gres[i].cpus_each;
		if (changed->gres[i].memory_each != trial->gres[i].memory_each)
			memory = changed->gres[i].memory_each;
	}
	if (cpus) {
		add_option(&edit->with, "--cpus-per-gpu=%" PRIu64, cpus);
		job->cpus_per_tres = format_text(GRES_PREFIX "gpu:%" PRIu64, cpus);
	}
	if (memory) {
		add_option(&edit->with, "--mem-per-gpu=%s", memory_text(memory).text);
		job->mem_per_tres = format_text(GRES_PREFIX "gpu:%" PRIu64, memory);
	}
}

static void edit_size(struct edit *edit, const struct job_trial *trial,
		      const struct berth_request *changed)
{
	const struct berth_request *asked = &trial->request;
	job_desc_msg_t *job = &edit->changed.job;
	bool tasks_implied = asked->tasks && !(job->bitflags & JOB_NTASKS_SET);
	bool other_nodes =
		changed->min_nodes != asked->min_nodes || changed->max_nodes != asked->max_nodes;

	if (other_nodes) {
		job->min_nodes = job->max_nodes = changed->min_nodes;
		if (changed->max_nodes > changed->min_nodes)
			job->max_nodes = changed->max_nodes;
		if (job->max_nodes > job->min_nodes)
			add_option(&edit->with, "--nodes=%u-%u", job->min_nodes, job->max_nodes);
		else
			add_option(&edit->with, "--nodes=%u", job->min_nodes);
	}
	if (changed->tasks != asked->tasks || (other_nodes && tasks_implied)) {
		add_option(&edit->with, "--ntasks=%u", job->num_tasks = changed->tasks);
		job->bitflags |= JOB_NTASKS_SET;
	}
	if (changed->demand.tasks_per_node != asked->demand.tasks_per_node)
		add_option(&edit->with, "--ntasks-per-node=%u",
			   job->ntasks_per_node = changed->demand.tasks_per_node);
}

static void edit_amounts(struct edit *edit, const struct berth_demand *before,
			 const struct berth_demand *after)
{
	job_desc_msg_t *job = &edit->changed.job;

	if (after->cpus_per_task != before->cpus_per_task) {
		add_option(&edit->with, "--cpus-per-task=%u",
			   job->cpus_per_task = after->cpus_per_task);
		job->bitflags |= JOB_CPUS_SET;
	}
	if (after->min_cpus != before->min_cpus)
		add_option(&edit->with, "--mincpus=%u", job->pn_min_cpus = after->min_cpus);
	if (after->memory != before->memory) {
		add_option(&edit->with, "--mem=%s", memory_text(after->memory).text);
		job->pn_min_memory = after->memory;
	}
	if (after->memory_per_cpu != before->memory_per_cpu) {
		add_option(&edit->with, "--mem-per-cpu=%s",
			   memory_text(after->memory_per_cpu).text);
		job->pn_min_memory = after->memory_per_cpu | MEM_PER_CPU;
	}
}

static void drop_count(struct edit *edit, const char *option, uint16_t *count)
{
	add_option(&edit->without, "%s", option);
	*count = NO_VAL16;
}

static void edit_binding(struct edit *edit, const struct live *live)
{
	job_desc_msg_t *job = &edit->changed.job;

	job->bitflags &= ~GRES_ENFORCE_BIND;
	if (live->conf->select_type_param & ENFORCE_BINDING_GRES) {
		add_option(&edit->with, "--gres-flags=disable-binding");
		job->bitflags |= GRES_DISABLE_BIND;
	} else {
		add_option(&edit->without, "--gres-flags=enforce-binding");
	}
}

static void edit_options(struct edit *edit, const struct job_trial *trial,
			 const struct berth_request *changed)
{
	const struct berth_request *asked = &trial->request;
	uint32_t dropped = asked->demand.flags & ~changed->demand.flags;
	job_desc_msg_t *job = &edit->changed.job;

	if (dropped & BERTH_WHOLE_NODE)
		drop_count(edit, "--exclusive", &job->shared);
	if (dropped & BERTH_ENFORCE_BINDING)
		edit_binding(edit, trial->live);
	if (changed->demand.sockets != asked->demand.sockets)
		drop_count(edit, "--sockets-per-node", &job->sockets_per_node);
	if (changed->demand.cores_per_socket != asked->demand.cores_per_socket)
		drop_count(edit, "--cores-per-socket", &job->cores_per_socket);
	if (changed->demand.tasks_per_socket != asked->demand.tasks_per_socket)
		drop_count(edit, "--ntasks-per-socket", &job->ntasks_per_socket);
	if (asked->flags & ~changed->flags & BERTH_CONTIGUOUS)
		drop_count(edit, "--contiguous", &job->contiguous);
	if (changed->max_switches != asked->max_switches) {
		add_option(&edit->without, "--switches");
		job->req_switch = NO_VAL;
	}
	if (changed->required == asked->required)
		return;
	add_option(&edit->without, "--nodelist");
	job->req_nodes = NULL;
	/* The list may have been all that gave their number. */
	if (changed->min_nodes > 1 && changed->min_nodes == asked->min_nodes &&
	    !given32(job->max_nodes))
		add_option(&edit->with, "--nodes=%u",
			   job->min_nodes = job->max_nodes = changed->min_nodes);
}

void edit_request(struct edit *edit, const struct job_trial *trial,
		  const struct berth_request *changed)
{
	edit_size(edit, trial, changed);
	edit_amounts(edit, &trial->request.demand, &changed->demand);
	edit_gres(edit, trial, changed);
	edit_options(edit, trial, changed);
	count_cpus(&edit->changed.job);
}
