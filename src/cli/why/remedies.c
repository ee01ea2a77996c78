/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the changes that would fit into sbatch's words. */
#include "cli/why/remedies.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"
#include "cli/why/partition_limits.h"
#include "cli/why/prepare.h"

#define MOST_REMEDIES 3
#define MOST_PARTITIONS 2

/* Options to give, in place of any of the same name, and options to leave out. */
struct edit {
	char *with, *without;
};

PRINTF_LIKE(2, 3) static void add_option(char **list, const char *format, ...)
{
	va_list arguments;
	char *option;

	va_start(arguments, format);
	option = format_arguments(format, arguments);
	va_end(arguments);
	append_item(list, " ", option);
	free(option);
}

/* Frees the edit. */
static void tell_edit(struct edit *edit, const struct advice *advice, bool fits_now)
{
	const char *outcome = !fits_now		  ? "it would fit, once there is room"
			      : advice->held_back ? "there would be room for it now"
						  : "it could start now";

	if (edit->with && edit->without)
		say("With %s and without %s %s.", edit->with, edit->without, outcome);
	else
		say("%s %s %s.", edit->with ? "With" : "Without",
		    edit->with ? edit->with : edit->without, outcome);
	free(edit->with);
	free(edit->without);
}

enum gres_option {
	GRES,
	GPUS_PER_NODE,
	GPUS,
	GPUS_PER_SOCKET,
	GPUS_PER_TASK,
	GRES_OPTIONS,
};

/* The value of one option for a whole request; NULL if it would not be given. */
static char *gres_value(const struct job_trial *trial, const struct berth_request *request,
			enum gres_option option, const struct advice *advice)
{
	char *list = NULL;

	for (uint32_t i = 0; i < request->gres_count; i++) {
		const struct berth_gres *gres = &request->gres[i];
		const char *name = trial->live->words[gres->name - 1];
		bool gpus_apart = advice->says_gpus_per_node && strcmp(name, "gpu") == 0;
		const uint64_t counts[GRES_OPTIONS] = {
			[GRES] = gpus_apart ? 0 : gres->per_node,
			[GPUS_PER_NODE] = gpus_apart ? gres->per_node : 0,
			[GPUS] = gres->per_job,
			[GPUS_PER_SOCKET] = gres->per_socket,
			[GPUS_PER_TASK] = gres->per_task,
		};

		if (!counts[option])
			continue;

		char *item = format_text("%s%s%s%s%" PRIu64, option == GRES ? name : "",
					 option == GRES ? ":" : "",
					 gres->type ? trial->live->words[gres->type - 1] : "",
					 gres->type ? ":" : "", counts[option]);

		append_item(&list, ",", item);
		free(item);
	}
	return list;
}

static void compare_gres(struct edit *edit, const struct job_trial *trial,
			 const struct berth_request *changed, const struct advice *advice)
{
	static const char *const names[GRES_OPTIONS] = { "gres", "gpus-per-node", "gpus",
							 "gpus-per-socket", "gpus-per-task" };
	uint64_t cpus = 0, memory = 0;

	for (int option = 0; option < GRES_OPTIONS; option++) {
		char *before = gres_value(trial, &trial->request, option, advice);
		char *after = gres_value(trial, changed, option, advice);

		if (before && after && strcmp(before, after) != 0)
			add_option(&edit->with, "--%s=%s", names[option], after);
		free(before);
		free(after);
	}
	for (uint32_t i = 0; i < changed->gres_count; i++) {
		if (changed->gres[i].cpus_each != trial->gres[i].cpus_each)
			cpus = changed->gres[i].cpus_each;
		if (changed->gres[i].memory_each != trial->gres[i].memory_each)
			memory = changed->gres[i].memory_each;
	}
	if (cpus)
		add_option(&edit->with, "--cpus-per-gpu=%" PRIu64, cpus);
	if (memory)
		add_option(&edit->with, "--mem-per-gpu=%s", memory_text(memory).text);
}

static void compare_amounts(struct edit *edit, const struct job_trial *trial,
			    const struct berth_request *changed)
{
	const struct berth_request *asked = &trial->request;
	bool tasks_implied = asked->tasks && !(trial->job->bitflags & JOB_NTASKS_SET);
	const struct berth_demand *before = &asked->demand;
	const struct berth_demand *after = &changed->demand;
	bool other_nodes =
		changed->min_nodes != asked->min_nodes || changed->max_nodes != asked->max_nodes;

	if (other_nodes && changed->max_nodes > changed->min_nodes)
		add_option(&edit->with, "--nodes=%u-%u", changed->min_nodes, changed->max_nodes);
	else if (other_nodes)
		add_option(&edit->with, "--nodes=%u", changed->min_nodes);
	if (changed->tasks != asked->tasks || (other_nodes && tasks_implied))
		add_option(&edit->with, "--ntasks=%u", changed->tasks);
	if (after->tasks_per_node != before->tasks_per_node)
		add_option(&edit->with, "--ntasks-per-node=%u", after->tasks_per_node);
	if (after->cpus_per_task != before->cpus_per_task)
		add_option(&edit->with, "--cpus-per-task=%u", after->cpus_per_task);
	if (after->min_cpus != before->min_cpus)
		add_option(&edit->with, "--mincpus=%u", after->min_cpus);
	if (after->memory != before->memory)
		add_option(&edit->with, "--mem=%s", memory_text(after->memory).text);
	if (after->memory_per_cpu != before->memory_per_cpu)
		add_option(&edit->with, "--mem-per-cpu=%s",
			   memory_text(after->memory_per_cpu).text);
}

static void compare_options(struct edit *edit, const struct job_trial *trial,
			    const struct berth_request *changed)
{
	const struct berth_request *asked = &trial->request;
	uint32_t dropped = asked->demand.flags & ~changed->demand.flags;

	if (dropped & BERTH_WHOLE_NODE)
		add_option(&edit->without, "--exclusive");
	if (dropped & BERTH_ENFORCE_BINDING &&
	    trial->live->conf->select_type_param & ENFORCE_BINDING_GRES)
		add_option(&edit->with, "--gres-flags=disable-binding");
	else if (dropped & BERTH_ENFORCE_BINDING)
		add_option(&edit->without, "--gres-flags=enforce-binding");
	if (changed->demand.sockets != asked->demand.sockets)
		add_option(&edit->without, "--sockets-per-node");
	if (changed->demand.cores_per_socket != asked->demand.cores_per_socket)
		add_option(&edit->without, "--cores-per-socket");
	if (changed->demand.tasks_per_socket != asked->demand.tasks_per_socket)
		add_option(&edit->without, "--ntasks-per-socket");
	if (asked->flags & ~changed->flags & BERTH_CONTIGUOUS)
		add_option(&edit->without, "--contiguous");
	if (changed->max_switches != asked->max_switches)
		add_option(&edit->without, "--switches");
	if (changed->required == asked->required)
		return;
	add_option(&edit->without, "--nodelist");
	/* The list may have been all that gave their number. */
	if (changed->min_nodes > 1 && changed->min_nodes == asked->min_nodes &&
	    !given32(trial->job->max_nodes))
		add_option(&edit->with, "--nodes=%u", changed->min_nodes);
}

static uint32_t tell_smaller_requests(const struct job_trial *trial, const struct advice *advice)
{
	struct berth_remedy remedies[MOST_REMEDIES];
	const struct berth_remedy_search search = {
		.min_nodes = trial->partition->min_nodes,
		.max_nodes = given32(trial->partition->max_nodes),
		.room = MOST_REMEDIES,
		.remedies = remedies,
	};
	struct berth_query query = trial_query(trial, advice->question);
	uint32_t count = berth_find_remedies(trial->live->cluster, &query, &search);

	for (uint32_t i = 0; i < count; i++) {
		struct edit edit = { 0 };

		compare_amounts(&edit, trial, &remedies[i].request);
		compare_gres(&edit, trial, &remedies[i].request, advice);
		compare_options(&edit, trial, &remedies[i].request);
		tell_edit(&edit, advice, trial_fits(trial, &remedies[i].request, BERTH_NOW));
	}
	return count;
}

/* Tells of the edit if the other job, or the job in the other partition, fits. Frees the edit. */
static bool tell_if_it_fits(struct job_trial other, struct edit edit, const struct advice *advice)
{
	trial_begin(&other);

	char *limit = broken_limit(&other);
	bool fits = !limit && trial_fits(&other, &other.request, advice->question);

	if (fits) {
		tell_edit(&edit, advice, trial_fits(&other, &other.request, BERTH_NOW));
	} else {
		free(edit.with);
		free(edit.without);
	}
	free(limit);
	trial_end(&other);
	return fits;
}

static uint32_t tell_wider_choices(const struct job_trial *trial, const struct advice *advice)
{
	job_desc_msg_t job = *trial->job;
	const struct job_trial other = { .live = trial->live,
					 .job = &job,
					 .partition = trial->partition };
	time_t minutes = (trial->next_reservation - trial->live->now) / 60 - 1;
	uint32_t count = 0;

	if (minutes > 0 && advice->question == BERTH_NOW && !given32(job.time_min)) {
		job.time_limit = (uint32_t)minutes;
		count += tell_if_it_fits(
			other, (struct edit){ .with = format_text("--time=%u", job.time_limit) },
			advice);
	}
	if (trial->barred[BAR_FEATURES]) {
		job = *trial->job;
		job.features = NULL;
		count += tell_if_it_fits(
			other, (struct edit){ .without = format_text("--constraint") }, advice);
	}
	if (trial->barred[BAR_EXCLUDED] && job.exc_nodes) {
		job = *trial->job;
		job.exc_nodes = NULL;
		count += tell_if_it_fits(
			other, (struct edit){ .without = format_text("--exclude") }, advice);
	}
	return count;
}

static bool admits_all(const char *list)
{
	return !list || !*list || is_one_of(list, "ALL");
}

/* Whether this user may use a partition with any list or limit is not for us to guess. */
static bool open_to_all(const partition_info_t *partition)
{
	return admits_all(partition->allow_groups) && admits_all(partition->allow_accounts) &&
	       admits_all(partition->allow_qos) && admits_all(partition->allow_alloc_nodes) &&
	       !partition->deny_accounts && !partition->deny_qos && !partition->qos_char &&
	       !(partition->flags & (PART_FLAG_HIDDEN | PART_FLAG_ROOT_ONLY));
}

static uint32_t tell_other_partitions(const struct job_trial *trial, const struct advice *advice)
{
	const partition_info_msg_t *all = trial->live->partitions;
	uint32_t count = 0;

	if (trial->job->partition && strchr(trial->job->partition, ','))
		return 0;
	for (uint32_t i = 0; i < all->record_count && count < MOST_PARTITIONS; i++) {
		const struct job_trial other = { .live = trial->live,
						 .job = trial->job,
						 .partition = &all->partition_array[i] };

		if (other.partition != trial->partition && open_to_all(other.partition))
			count += tell_if_it_fits(
				other,
				(struct edit){ .with = format_text("--partition=%s",
								   other.partition->name) },
				advice);
	}
	return count;
}

void tell_remedies(const struct job_trial *trial, const struct advice *advice)
{
	uint32_t count = tell_smaller_requests(trial, advice);

	count += tell_wider_choices(trial, advice);
	count += tell_other_partitions(trial, advice);
	if (!count)
		say(advice->question == BERTH_NOW ? "No smaller request would fit now either."
						  : "No smaller request would fit either.");
}
