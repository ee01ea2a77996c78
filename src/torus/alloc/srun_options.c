/* SPDX-License-Identifier: GPL-2.0-or-later */
/* getopt_long() would need all of srun's options, and is not safe in slurmctld's threads. */
#include "torus/alloc/srun_options.h"

#include <stdlib.h>
#include <string.h>

/* srun's short options: those with no value, and those whose value can only be attached. */
#define PLAIN_LETTERS "EhHlOQsuvVXZ"
#define OPTIONAL_LETTERS "IkK"

static const struct known_option {
	const char *name;
	char letter;
	bool has_value;
	enum berth_srun_option option;
} known[] = {
	{ "nodes", 'N', true, BERTH_SRUN_NODE_COUNT },
	{ "nodelist", 'w', true, BERTH_SRUN_WHICH_NODES },
	{ "nodefile", 'F', true, BERTH_SRUN_WHICH_NODES },
	{ "exclude", 'x', true, BERTH_SRUN_WHICH_NODES },
	{ "relative", 'r', true, BERTH_SRUN_WHICH_NODES },
	{ "constraint", 'C', true, BERTH_SRUN_WHICH_NODES },
	{ "ntasks", 'n', true, BERTH_SRUN_TASKS },
	{ "ntasks-per-node", 0, true, BERTH_SRUN_TASKS_PER_NODE },
	{ "tasks-per-node", 0, true, BERTH_SRUN_TASKS_PER_NODE },
	{ "cpus-per-task", 'c', true, BERTH_SRUN_CPUS_PER_TASK },
	{ "distribution", 'm', true, BERTH_SRUN_DISTRIBUTION },
	{ "mem", 0, true, BERTH_SRUN_MEMORY },
	{ "mem-per-cpu", 0, true, BERTH_SRUN_MEMORY },
	{ "mem-per-gpu", 0, true, BERTH_SRUN_MEMORY },
	{ "export", 0, true, BERTH_SRUN_EXPORT },
	{ "jobid", 0, true, BERTH_SRUN_JOB },
	{ "comment", 0, true, BERTH_SRUN_COMMENT },
	{ "overlap", 0, false, BERTH_SRUN_OVERLAP },
	{ "overcommit", 'O', false, BERTH_SRUN_OVERCOMMIT },
	{ "exact", 0, false, BERTH_SRUN_EXACT },
	{ "exclusive", 0, false, BERTH_SRUN_EXACT },
	{ "cpus-per-gpu", 0, true, BERTH_SRUN_EXACT },
	{ "threads-per-core", 0, true, BERTH_SRUN_EXACT },
	{ "immediate", 'I', false, BERTH_SRUN_IMMEDIATE },
	{ "quiet", 'Q', false, BERTH_SRUN_QUIET },
	/* Common ones that the command may follow at once. */
	{ "label", 0, false, BERTH_SRUN_OPTIONS },
	{ "pty", 0, false, BERTH_SRUN_OPTIONS },
	{ "unbuffered", 0, false, BERTH_SRUN_OPTIONS },
	{ "whole", 0, false, BERTH_SRUN_OPTIONS },
	{ 0 },
};

static void note(struct berth_srun_options *options, const struct known_option *option,
		 const char *value)
{
	/* A step's first comment is the one that tells its box. */
	if (option->name && option->option != BERTH_SRUN_OPTIONS &&
	    !(option->option == BERTH_SRUN_COMMENT && options->values[BERTH_SRUN_COMMENT]))
		options->values[option->option] = value ? value : "";
}

/* These two return whether `next` is the option's value. */

static bool read_long(struct berth_srun_options *options, const char *name, const char *next)
{
	const struct known_option *option = known;
	size_t length = strcspn(name, "=");

	/* srun takes abbreviations too, and has refused any that are ambiguous. */
	while (option->name && strncmp(option->name, name, length) != 0)
		option++;

	bool takes_next =
		!name[length] && next && (option->name ? option->has_value : *next != '-');

	note(options, option, name[length] ? name + length + 1 : takes_next ? next : NULL);
	return takes_next;
}

static bool read_short(struct berth_srun_options *options, const char *letter, const char *next)
{
	for (; *letter; letter++) {
		const struct known_option *option = known;
		bool plain = strchr(PLAIN_LETTERS, *letter);
		bool takes_next =
			!plain && !letter[1] && next && !strchr(OPTIONAL_LETTERS, *letter);

		while (option->name && option->letter != *letter)
			option++;
		note(options, option, plain ? NULL : takes_next ? next : letter + 1);
		if (!plain)
			return takes_next;
	}
	return false;
}

/* Returns the first word that is neither an option nor its value. */
static char *const *read_options(struct berth_srun_options *options, char *const *words)
{
	for (; *words && **words == '-' && strcmp(*words, "--") != 0; words++)
		words += words[0][1] == '-' ? read_long(options, *words + 2, words[1])
					    : read_short(options, *words + 1, words[1]);
	options->command = *words;
	return words;
}

struct berth_srun_options berth_srun_options_of(char *const *words)
{
	struct berth_srun_options options = { 0 };

	read_options(&options, words);
	return options;
}

static bool ends_options(const char *word, const char *step_name)
{
	if (!word || !strcmp(word, "--"))
		return true;

	const char *slash = strrchr(word, '/');

	return step_name && !strcmp(slash ? slash + 1 : word, step_name);
}

bool berth_srun_options_in(char *line, const char *step_name, struct berth_srun_options *options)
{
	char **words = calloc(strlen(line) / 2 + 2, sizeof(char *));
	size_t count = 0;

	if (!words)
		return false;
	for (char *rest, *word = strtok_r(line, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest))
		words[count++] = word;
	*options = (struct berth_srun_options){ 0 };
	for (char *const *word = words; count;) {
		word = read_options(options, word + 1);
		if (ends_options(*word, step_name))
			break;
	}
	free(words);
	return true;
}
