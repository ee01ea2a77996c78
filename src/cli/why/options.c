/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns sbatch's options into the job that it would submit. */
#include "cli/why/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/live/gres_text.h"
#include "cli/text.h"
#include "cli/why/settings.h"
#include "core/host_syntax.h"

#define MOST_16 (NO_VAL16 - 1)
#define MOST_MEGABYTES (UINT64_C(1) << 50)

/* libslurm exports this, but slurm.h leaves it out. */
time_t slurm_parse_time(const char *text, int past);

static char *text_of(const struct settings *settings, const char *name)
{
	return setting_called(settings, name)->value;
}

static uint64_t number_in(const char *name, const char *text, uint64_t least, uint64_t most)
{
	char option[64];

	snprintf(option, sizeof(option), "--%s", name);
	return parse_number(option, text, least, most);
}

static uint16_t count_of(const struct settings *settings, const char *name)
{
	const char *text = text_of(settings, name);

	return text ? number_in(name, text, 1, MOST_16) : NO_VAL16;
}

static uint64_t megabytes_of(const struct setting *setting)
{
	static const char units[] = "KMGT";
	char *end;
	uint64_t number = strtoull(setting->value, &end, 10);
	const char *unit = strchr(units, *end ? toupper((unsigned char)*end) : 'M');
	/* To kilobytes: each unit is 2^10 of the one before. */
	long shift = unit ? 10 * (unit - units) : 0;

	if (!isdigit((unsigned char)*setting->value) || !unit ||
	    (*end && end[1] && !is_one_of(end + 1, "B")) || number > MOST_MEGABYTES >> shift)
		refuse(EXIT_USAGE, "--%s takes a size such as 500M or 48G, not '%s'", setting->name,
		       setting->value);
	return ((number << shift) + 1023) / 1024;
}

static void read_memory(job_desc_msg_t *job, const struct settings *settings)
{
	static const char *const names[] = { "mem", "mem-per-cpu", "mem-per-gpu" };
	const struct setting *chosen = NULL;

	for (enum origin origin = COMMAND_LINE; origin > NOWHERE && !chosen; origin--) {
		for (size_t i = 0; i < COUNT_OF(names); i++) {
			const struct setting *setting = setting_called(settings, names[i]);

			if (setting->origin == origin && chosen)
				refuse(EXIT_USAGE, "--%s and --%s exclude each other", chosen->name,
				       setting->name);
			chosen = setting->origin == origin ? setting : chosen;
		}
	}
	if (chosen && is_one_of(chosen->name, "mem-per-gpu"))
		job->mem_per_tres = format_text(GRES_PREFIX "gpu:%" PRIu64, megabytes_of(chosen));
	else if (chosen)
		job->pn_min_memory =
			megabytes_of(chosen) | (is_one_of(chosen->name, "mem") ? 0 : MEM_PER_CPU);
	if (text_of(settings, "tmp"))
		job->pn_min_tmp_disk = megabytes_of(setting_called(settings, "tmp"));
}

/* `kind` is "gpu:" for options that leave the name out. */
static void add_gres(char **list, const struct setting *setting, const char *kind)
{
	if (!setting->value || is_one_of(setting->value, "none"))
		return;
	for (const char *word = setting->value; word; word = strchr(word, ',')) {
		word += word != setting->value;
		if (!isalnum((unsigned char)*word))
			refuse(EXIT_USAGE, "--%s cannot be '%s'", setting->name, setting->value);
	}

	char *copy = allocated(strdup(setting->value)), *items = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&items, &size));

	for (char *rest = copy, *word; (word = strsep(&rest, ","));)
		fprintf(out, GRES_PREFIX "%s%s%s", starts_with(word, "gres/") ? "" : kind,
			word + (starts_with(word, "gres/") ? strlen("gres/") : 0), rest ? "," : "");
	fclose(out);
	append_item(list, ",", allocated(items));
	free(items);
	free(copy);
}

static void read_gres(struct submission *submission, const struct settings *settings)
{
	job_desc_msg_t *job = &submission->job;
	const char *flags = text_of(settings, "gres-flags");

	add_gres(&job->tres_per_job, setting_called(settings, "gpus"), "gpu:");
	add_gres(&job->tres_per_node, setting_called(settings, "gpus-per-node"), "gpu:");
	add_gres(&job->tres_per_node, setting_called(settings, "gres"), "");
	add_gres(&job->tres_per_socket, setting_called(settings, "gpus-per-socket"), "gpu:");
	add_gres(&job->tres_per_task, setting_called(settings, "gpus-per-task"), "gpu:");
	submission->says_gpus_per_node = text_of(settings, "gpus-per-node");
	if (text_of(settings, "cpus-per-gpu"))
		job->cpus_per_tres =
			format_text(GRES_PREFIX "gpu:%u", count_of(settings, "cpus-per-gpu"));
	job->ntasks_per_tres = count_of(settings, "ntasks-per-gpu");
	job->bitflags |= has_word(flags, "enforce-binding") ? GRES_ENFORCE_BIND : 0;
	job->bitflags |= has_word(flags, "disable-binding") ? GRES_DISABLE_BIND : 0;
	if (has_word(flags, "one-task-per-sharing"))
		job->bitflags |= GRES_ONE_TASK_PER_SHARING;
	if (has_word(flags, "multiple-tasks-per-sharing"))
		job->bitflags |= GRES_MULT_TASKS_PER_SHARING;
}

static void read_node_count(job_desc_msg_t *job, const char *text)
{
	char *least = allocated(strdup(text));
	char *most = strchr(least + (*least != '\0'), '-');

	if (most)
		*most++ = '\0';
	job->min_nodes = number_in("nodes", least, 1, INT32_MAX);
	job->max_nodes = number_in("nodes", most ? most : least, job->min_nodes, INT32_MAX);
	free(least);
}

static uint64_t or_one(uint16_t count)
{
	return MAX(given16(count), 1);
}

void count_cpus(job_desc_msg_t *job)
{
	uint64_t nodes = given32(job->min_nodes) ? job->min_nodes : 1;
	uint64_t tasks =
		given32(job->num_tasks) ? job->num_tasks : nodes * or_one(job->ntasks_per_node);

	job->min_cpus =
		MIN(job->overcommit == 1 ? nodes : tasks * or_one(job->cpus_per_task), INT32_MAX);
}

static void read_size(job_desc_msg_t *job, const struct settings *settings)
{
	if (text_of(settings, "nodes"))
		read_node_count(job, text_of(settings, "nodes"));
	if (text_of(settings, "cpus-per-task"))
		job->cpus_per_task = count_of(settings, "cpus-per-task");
	job->ntasks_per_node = count_of(settings, "ntasks-per-node");
	job->pn_min_cpus = count_of(settings, "mincpus");
	job->overcommit = text_of(settings, "overcommit") ? 1 : NO_VAL8;
	job->bitflags |= given16(job->cpus_per_task) ? JOB_CPUS_SET : 0;
	if (text_of(settings, "ntasks")) {
		job->num_tasks = number_in("ntasks", text_of(settings, "ntasks"), 1, INT32_MAX);
		job->bitflags |= JOB_NTASKS_SET;
		/* sbatch warns, and does the same. */
		if (job->num_tasks < given32(job->min_nodes))
			job->min_nodes = job->max_nodes = job->num_tasks;
	}

	uint64_t nodes = given32(job->min_nodes) ? job->min_nodes : 1;
	uint64_t units = or_one(job->sockets_per_node) * or_one(job->cores_per_socket) *
			 or_one(job->threads_per_core);

	/* With -N alone, sbatch gives a task to each thread that is asked for. */
	if (given32(job->min_nodes) && !given32(job->num_tasks) && !given16(job->ntasks_per_node) &&
	    units > 1)
		job->num_tasks = MIN(nodes * MIN(units, INT32_MAX), INT32_MAX);
	count_cpus(job);
}

/* -B is sockets[:cores[:threads]], in which '*' is any. */
static void read_node_info(job_desc_msg_t *job, char *text)
{
	uint16_t *counts[] = { &job->sockets_per_node, &job->cores_per_socket,
			       &job->threads_per_core };

	for (size_t i = 0; text && i < COUNT_OF(counts); i++) {
		const char *word = strsep(&text, i + 1 < COUNT_OF(counts) ? ":" : "");

		if (!is_one_of(word, "*") && *counts[i] == NO_VAL16)
			*counts[i] = number_in("extra-node-info", word, 1, MOST_16);
	}
}

/* Such as "cpu=4,gres/gpu:1". */
static void read_tres_per_task(job_desc_msg_t *job, const char *list)
{
	for (struct gres_item item; next_gres(&list, &item);) {
		if (is_one_of(item.name, "cpu")) {
			job->cpus_per_task = MIN(MAX(item.count, 1), MOST_16);
			continue;
		}

		char *text = format_text(GRES_PREFIX "%s%s%s:%" PRIu64, item.name,
					 *item.type ? ":" : "", item.type, item.count);

		append_item(&job->tres_per_task, ",", text);
		free(text);
	}
}

static void read_cores(job_desc_msg_t *job, const struct settings *settings)
{
	const char *hint = text_of(settings, "hint");

	job->sockets_per_node = count_of(settings, "sockets-per-node");
	job->cores_per_socket = count_of(settings, "cores-per-socket");
	job->threads_per_core = count_of(settings, "threads-per-core");
	job->ntasks_per_socket = count_of(settings, "ntasks-per-socket");
	job->ntasks_per_core = count_of(settings, "ntasks-per-core");
	read_node_info(job, text_of(settings, "extra-node-info"));
	if (hint && !is_one_of(hint, "compute_bound memory_bound multithread nomultithread"))
		refuse(EXIT_USAGE, "--hint cannot be '%s'", hint);
	if (hint && is_one_of(hint, "multithread"))
		job->ntasks_per_core = INFINITE16;
	else if (hint)
		job->threads_per_core = 1;
	if (text_of(settings, "core-spec"))
		job->core_spec =
			number_in("core-spec", text_of(settings, "core-spec"), 0, INT16_MAX);
	if (text_of(settings, "thread-spec"))
		job->core_spec = CORE_SPEC_THREAD |
				 number_in("thread-spec", text_of(settings, "thread-spec"), 1,
					   INT16_MAX - 2);
}

static char *hosts_of(const struct settings *settings, const char *name)
{
	char *text = text_of(settings, name);
	const char *excess = text ? berth_excess_of_hosts(text) : NULL;

	if (excess)
		refuse(EXIT_USAGE, "--%s %s", name, excess);
	return text;
}

static void read_placement(struct submission *submission, const struct settings *settings)
{
	job_desc_msg_t *job = &submission->job;
	const char *exclusive = text_of(settings, "exclusive");
	char *switches = text_of(settings, "switches");

	job->partition = text_of(settings, "partition");
	job->features = text_of(settings, "constraint");
	job->req_nodes = hosts_of(settings, "nodelist");
	job->exc_nodes = hosts_of(settings, "exclude");
	job->network = text_of(settings, "network");
	job->reservation = text_of(settings, "reservation");
	job->contiguous = text_of(settings, "contiguous") != NULL;
	if (switches)
		job->req_switch = number_in("switches", strsep(&switches, "@"), 1, INT32_MAX);
	SET_SEGMENT_SIZE(job, count_of(settings, "segment"));
	if (text_of(settings, "spread-segments"))
		job->bitflags |= SPREAD_SEGMENTS;
	if (text_of(settings, "consolidate-segments"))
		job->bitflags |= CONSOLIDATE_SEGMENTS;
	if (has_word(text_of(settings, "distribution"), "arbitrary"))
		append_item(&submission->unexamined, ", ", "--distribution=arbitrary");
	if (text_of(settings, "oversubscribe"))
		job->shared = JOB_SHARED_OK;
	if (exclusive && is_one_of(exclusive, "mcs topo"))
		append_item(&submission->unexamined, ", ", "--exclusive");
	else if (exclusive)
		job->shared = is_one_of(exclusive, "user") ? JOB_SHARED_USER : JOB_SHARED_NONE;
}

static uint32_t minutes_of(const struct settings *settings, const char *option)
{
	const char *text = text_of(settings, option + strlen("--"));

	return text ? parse_minutes(option, text) : NO_VAL;
}

static void read_timing(job_desc_msg_t *job, const struct settings *settings)
{
	const char *begin = text_of(settings, "begin"), *nice = text_of(settings, "nice");

	job->time_limit = minutes_of(settings, "--time");
	job->time_min = minutes_of(settings, "--time-min");
	job->dependency = text_of(settings, "dependency");
	if (text_of(settings, "hold"))
		job->priority = 0;
	if (begin && !(job->begin_time = slurm_parse_time(begin, 0)))
		refuse(EXIT_USAGE, "--begin takes a time such as 16:00 or now+1hour, not '%s'",
		       begin);
	if (!nice)
		return;

	uint32_t by = *nice ? number_in("nice", nice + (*nice == '-'), 0, NICE_OFFSET - 3) : 100;

	job->nice = *nice == '-' ? NICE_OFFSET - by : NICE_OFFSET + by;
}

static void read_part(struct submission *submission, const struct settings *settings)
{
	static const char *const unexamined[] = { "batch",    "bb",	  "bbf",   "deadline",
						  "nodefile", "priority", "reboot" };
	job_desc_msg_t *job = &submission->job;

	if (text_of(settings, "clusters"))
		refuse(EXIT_USAGE,
		       "why answers only for the cluster that it runs on: leave out --clusters");
	slurm_init_job_desc_msg(job);
	job->name = text_of(settings, "job-name");
	job->user_id = getuid();
	job->group_id = getgid();
	job->account = text_of(settings, "account");
	job->qos = text_of(settings, "qos");
	job->licenses = text_of(settings, "licenses");
	job->wckey = text_of(settings, "wckey");
	job->comment = text_of(settings, "comment");
	job->work_dir = text_of(settings, "chdir");
	if (!job->work_dir && !(job->work_dir = getcwd(NULL, 0)))
		job->work_dir = "/";
	job->array_inx = text_of(settings, "array");
	submission->foreign = settings->foreign;
	read_timing(job, settings);
	read_cores(job, settings);
	read_tres_per_task(job, text_of(settings, "tres-per-task"));
	read_size(job, settings);
	read_memory(job, settings);
	read_gres(submission, settings);
	read_placement(submission, settings);
	for (size_t i = 0; i < COUNT_OF(unexamined); i++) {
		char *option = format_text("--%s", unexamined[i]);

		if (text_of(settings, unexamined[i]))
			append_item(&submission->unexamined, ", ", option);
		free(option);
	}
}

struct submission *submissions_from_options(int argc, char **argv, size_t *count)
{
	static struct settings *settings; /* the jobs point into them */

	settings = settings_read(argc, argv, count);

	struct submission *parts = allocated(calloc(*count, sizeof(*parts)));

	for (size_t i = 0; i < *count; i++) {
		parts[i].heterogeneous = *count > 1;
		read_part(&parts[i], &settings[i]);
	}
	return parts;
}
