/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/lines.h"
#include "cli/text.h"

#define FIRST_CODE 256
#define DIRECTIVE "#SBATCH"
#define MOST_PARTS 128 /* as in Slurm */
#define LONGEST_NAME 32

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

/* A part of a heterogeneous job has these from the part before, unless it sets them. */
static const char inherited[] =
	"account begin clusters deadline dependency exclude hold job-name mem nice qos reservation time time-min";

struct reader {
	struct settings *parts;
	size_t part_count;
	size_t part; /* that is being read */
	struct option *known;
	char *letters;
};

static struct reader make_reader(void)
{
	struct reader reader = { .letters = format_text("+") };
	size_t count = 0;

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

static void turn_to_part(struct reader *reader, size_t part)
{
	if (part == MOST_PARTS)
		refuse(EXIT_USAGE, "a heterogeneous job has at most %d parts", MOST_PARTS);
	reader->part = part;
	if (part < reader->part_count)
		return;

	struct settings *settings = APPEND(reader->parts, reader->part_count);

	for (const struct option *option = reader->known; option->name; option++)
		APPEND(settings->at, settings->count)->name = (char *)option->name;
}

/* How many letters must be added, dropped or changed to make one name of the other. */
static size_t distance(const char *name, size_t length, const char *known)
{
	size_t row[LONGEST_NAME + 1];

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *known; known++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t changed = diagonal + (name[i - 1] != *known);

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

/* A long option that is neither one of sbatch's nor a slip for one is taken for a SPANK plugin's.
 */
static bool is_foreign(const struct reader *reader, const char *word)
{
	if (!starts_with(word, "--") || !isalpha((unsigned char)word[2]))
		return false;

	const char *name = word + 2;
	size_t length = strcspn(name, "=");

	for (const struct option *option = reader->known; option->name && length <= LONGEST_NAME;
	     option++)
		if (strncmp(option->name, name, length) == 0 ||
		    distance(name, length, option->name) <= (length < 5 ? 1 : 2))
			return false;
	return true;
}

static bool is_script(const char *path)
{
	struct stat status;
	FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	char start[8] = { 0 };

	if (!file)
		return false;

	bool any = fread(start, 1, sizeof(start) - 1, file);

	fclose(file);
	return any && strstr(start, "#!");
}

/* Only the plugin knows if the option has a value, so the next word is one unless it is a script.
 */
static void pass_over_foreign(const struct reader *reader, int count, char **words)
{
	const char *word = words[optind++];
	char *name = allocated(strndup(word, strcspn(word, "=")));

	append_item(&reader->parts[reader->part].foreign, ", ", name);
	free(name);
	if (!strchr(word, '=') && optind < count && *words[optind] != '-' &&
	    !is_one_of(words[optind], ":") && !is_script(words[optind]))
		optind++;
}

/* Returns the first word that is no option, or NULL. */
static const char *read_words(struct reader *reader, int count, char **words, enum origin origin)
{
	optind = 0;
	next_option(1, words, reader->letters, reader->known); /* makes getopt start afresh */
	for (int code = 0; optind < count && code != -1;) {
		if (is_one_of(words[optind], origin == SCRIPT ? "hetjob packjob" : ":")) {
			turn_to_part(reader, reader->part + 1);
			optind++;
		} else if (is_foreign(reader, words[optind])) {
			pass_over_foreign(reader, count, words);
		} else if ((code = next_option(count, words, reader->letters, reader->known)) !=
			   -1) {
			const struct option *option = reader->known;

			while (option->val != code)
				option++;
			set(&reader->parts[reader->part], option->name, optarg, origin);
		}
	}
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

static void read_directive(struct reader *reader, const char *path, char *line)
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
static void read_script(struct reader *reader, const char *path)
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

/* `before` is NULL for the first part. */
static void complete(struct settings *part, const struct settings *before, const char *script)
{
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i][0]);

		if (value)
			set(part, variables[i][1], value, ENVIRONMENT);
	}
	for (size_t i = 0; before && i < before->count; i++)
		if (before->at[i].value && is_one_of(before->at[i].name, inherited))
			set(part, before->at[i].name, before->at[i].value, EARLIER_PART);
	if (!setting_called(part, "job-name")->value)
		set(part, "job-name", script ? basename(script) : "wrap", EARLIER_PART);
}

struct settings *settings_read(int argc, char **argv, size_t *count)
{
	struct reader reader = make_reader();
	/* The whole command may have been pasted. */
	int pasted = argc > 1 && strcmp(argv[1], "sbatch") == 0;

	turn_to_part(&reader, 0);

	const char *script = read_words(&reader, argc - pasted, argv + pasted, COMMAND_LINE);

	turn_to_part(&reader, 0);
	if (script)
		read_script(&reader, script);
	for (size_t i = 0; i < reader.part_count; i++)
		complete(&reader.parts[i], i ? &reader.parts[i - 1] : NULL, script);
	free(reader.known);
	free(reader.letters);
	*count = reader.part_count;
	return reader.parts;
}
