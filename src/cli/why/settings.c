/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/lines.h"
#include "cli/text.h"

#define FIRST_CODE 256
#define DIRECTIVE "#SBATCH"

/* Each is NAME, then '/' and its letter if it has one, then ':' for a value or '::' if that is
 * optional. */
static const char spellings[] =
	"account/A: acctg-freq: array/a: batch: bb: bbf: begin/b: chdir/D: cluster-constraint: "
	"clusters/M: comment: consolidate-segments constraint/C: container: container-id: contiguous "
	"core-spec/S: cores-per-socket: cpu-freq: cpus-per-gpu: cpus-per-task/c: deadline: delay-boot: "
	"dependency/d: distribution/m: error/e: exclude/x: exclusive:: export: export-file: extra: "
	"extra-node-info/B: get-user-env:: gid: gpu-bind: gpu-freq: gpus/G: gpus-per-node: "
	"gpus-per-socket: gpus-per-task: gres: gres-flags: hint: hold/H ignore-pbs input/i: "
	"job-name/J: kill-on-invalid-dep: licenses/L: mail-type: mail-user: mcs-label: mem: mem-bind: "
	"mem-per-cpu: mem-per-gpu: mincpus: network: nice:: no-kill/k:: no-requeue nodefile/F: "
	"nodelist/w: nodes/N: ntasks/n: ntasks-per-core: ntasks-per-gpu: ntasks-per-node: "
	"ntasks-per-socket: oom-kill-step:: open-mode: output/o: overcommit/O oversubscribe/s parsable "
	"partition/p: power: prefer: priority: profile: propagate:: qos/q: quiet/Q reboot requeue "
	"reservation: resv-ports:: segment: signal: sockets-per-node: spread-job spread-segments "
	"stepmgr switches: tasks-per-node: test-only thread-spec: threads-per-core: time/t: time-min: "
	"tmp: tres-bind: tres-per-task: uid: use-min-nodes verbose/v wait/W wait-all-nodes: wckey: wrap:";

static const char *const variables[][2] = {
	{ "SBATCH_ACCOUNT", "account" },
	{ "SBATCH_CONSTRAINT", "constraint" },
	{ "SBATCH_CORE_SPEC", "core-spec" },
	{ "SBATCH_CPUS_PER_GPU", "cpus-per-gpu" },
	{ "SBATCH_EXCLUSIVE", "exclusive" },
	{ "SBATCH_GPUS", "gpus" },
	{ "SBATCH_GPUS_PER_NODE", "gpus-per-node" },
	{ "SBATCH_GPUS_PER_TASK", "gpus-per-task" },
	{ "SBATCH_GRES", "gres" },
	{ "SBATCH_GRES_FLAGS", "gres-flags" },
	{ "SBATCH_HINT", "hint" },
	{ "SBATCH_MEM_PER_CPU", "mem-per-cpu" },
	{ "SBATCH_MEM_PER_GPU", "mem-per-gpu" },
	{ "SBATCH_MEM_PER_NODE", "mem" },
	{ "SBATCH_PARTITION", "partition" },
	{ "SBATCH_QOS", "qos" },
	{ "SBATCH_RESERVATION", "reservation" },
	{ "SBATCH_THREADS_PER_CORE", "threads-per-core" },
	{ "SBATCH_TIMELIMIT", "time" },
};

/* `known` runs parallel to the settings. */
struct reader {
	struct settings *settings;
	struct option *known;
	char *letters;
};

static struct reader make_reader(struct settings *settings)
{
	struct reader reader = { .settings = settings, .letters = format_text("+") };
	size_t count = 0;

	*settings = (struct settings){ 0 };
	for (const char *next = spellings; *next; next += strspn(next, " ")) {
		size_t length = strcspn(next, "/: ");
		char *name = allocated(strndup(next, length));
		bool lettered = next[length] == '/';
		const char *colons = next + length + (lettered ? 2 : 0);
		struct option option = {
			.name = name,
			.has_arg = (int)strspn(colons, ":"),
			.val = lettered ? next[length + 1] : FIRST_CODE + (int)count,
		};

		*APPEND(reader.known, count) = option;
		APPEND(settings->at, settings->count)->name = name;
		next = colons + option.has_arg;
		if (!lettered)
			continue;

		char *letter = format_text("%c%.*s", option.val, option.has_arg, colons);

		append_item(&reader.letters, "", letter);
		free(letter);
	}
	*APPEND(reader.known, count) = (struct option){ 0 };
	return reader;
}

const struct setting *setting_called(const struct settings *settings, const char *name)
{
	const struct setting *setting = settings->at;

	while (strcmp(setting->name, name) != 0)
		setting++;
	return setting;
}

static void set(struct settings *settings, const char *name, const char *value, enum origin origin)
{
	struct setting *setting = (struct setting *)setting_called(
		settings, strcmp(name, "tasks-per-node") == 0 ? "ntasks-per-node" : name);

	if (origin < setting->origin)
		return;
	free(setting->value);
	setting->value = allocated(strdup(value ? value : ""));
	setting->origin = origin;
}

/* Returns the first word that is no option, or NULL. */
static const char *read_words(const struct reader *reader, int count, char **words,
			      enum origin origin)
{
	optind = 0;
	for (int code; (code = next_option(count, words, reader->letters, reader->known)) != -1;) {
		const struct option *option = reader->known;

		while (option->val != code)
			option++;
		set(reader->settings, option->name, optarg, origin);
	}
	if (optind < count && is_one_of(words[optind], ": hetjob packjob"))
		refuse(EXIT_USAGE, "ask about one part of a heterogeneous job at a time");
	return optind < count ? words[optind] : NULL;
}

/* Cuts the next word out of the line, less its quotes. NULL at the end, or at a comment. */
static char *next_word(char **line)
{
	char *word = *line + strspn(*line, " \t\r\n");
	char *from = word, *to = word;
	char quote = '\0';

	if (!*word || *word == '#')
		return NULL;
	for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
		if (quote ? *from == quote : *from == '"' || *from == '\'')
			quote = quote ? '\0' : *from;
		else
			*to++ = *from;
	}
	*line = from + (*from != '\0');
	*to = '\0';
	return word;
}

static void read_directive(const struct reader *reader, const char *path, char *line)
{
	char **words = NULL;
	size_t count = 0;

	*APPEND(words, count) = (char *)path;
	for (char *word; (word = next_word(&line));)
		*APPEND(words, count) = word;

	const char *stray = read_words(reader, (int)count, words, SCRIPT);

	if (stray)
		refuse(EXIT_USAGE, "%s: '%s' after " DIRECTIVE " is not an option", path, stray);
	free(words);
}

/* As in sbatch, directives end at the first command. */
static void read_script(const struct reader *reader, const char *path)
{
	struct lines lines;

	if (!lines_open(&lines, path))
		refuse(EXIT_FAILURE, "cannot read the script %s: %s", path, strerror(errno));
	for (char *line; (line = lines_next(&lines));) {
		if (strncmp(line, DIRECTIVE, strlen(DIRECTIVE)) == 0)
			read_directive(reader, path, line + strlen(DIRECTIVE));
		else if (!strchr("#", *trim(line)))
			break;
	}
	lines_close(&lines);
}

void settings_read(struct settings *settings, int argc, char **argv)
{
	struct reader reader = make_reader(settings);
	const char *script = read_words(&reader, argc, argv, COMMAND_LINE);

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i][0]);

		if (value)
			set(settings, variables[i][1], value, ENVIRONMENT);
	}
	if (script)
		read_script(&reader, script);
	free(reader.known);
	free(reader.letters);
}
