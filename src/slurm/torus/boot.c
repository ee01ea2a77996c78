/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs BootProgram for each block that is booting. */
#include "system/program.h"
#include "torus.h"

#include <signal.h>
#include <sys/wait.h>

#define MOST_BOOTS 64
#define MOST_TRIES 3
#define BASE_SECONDS 600
#define SECONDS_PER_NODE 20

enum {
	PROGRAM,
	BLOCK,
	NODES,
	IMAGE,
	WORDS
};

struct boot {
	char *words[WORDS + 1];
	time_t allowance, deadline;
	pid_t pid; /* 0 unless it is running */
	int failures;
	bool done, unwanted;
};

static struct boot boots[MOST_BOOTS];
static size_t boot_count;

static void drop(struct boot *boot)
{
	for (int i = 0; i < WORDS; i++)
		xfree(boot->words[i]);
	*boot = boots[--boot_count];
}

static void add(const struct berth_block *block)
{
	char *name = berth_placement_name(torus.site, &(struct berth_placement){ .block = *block });
	bool wanted = name;

	for (size_t i = 0; wanted && i < boot_count; i++)
		wanted = strcmp(boots[i].words[BLOCK], name) != 0;
	if (wanted) {
		bitstr_t *nodes = bit_alloc(node_record_count);

		berth_site_add_nodes(torus.site, block, torus.cells, words_of(nodes));
		boots[boot_count++] = (struct boot){
			.words = { xstrdup(torus.site->boot_program), xstrdup(name),
				   bitmap2node_name(nodes), xstrdup(torus.site->image) },
			.allowance = BASE_SECONDS + SECONDS_PER_NODE * (time_t)bit_set_count(nodes),
		};
		FREE_NULL_BITMAP(nodes);
	}
	free(name);
}

static void conclude(struct boot *boot)
{
	struct berth_block_command command = { .verb = BERTH_COMMAND_BOOTED };
	const struct berth_block_entry *entry =
		berth_placement_parse(torus.site, boot->words[BLOCK], &command.place)
			? NULL
			: berth_block_table_find(torus.table, &command.place.block);

	boot->unwanted |= !entry || entry->state != BERTH_BLOCK_BOOTING;
	if (boot->pid || !(boot->unwanted || boot->done || boot->failures == MOST_TRIES))
		return;
	if (!boot->unwanted && boot->done)
		berth_block_table_apply(torus.table, &command);
	else if (!boot->unwanted)
		abandon_block(&command.place.block, boot->words[NODES]);
	drop(boot);
}

void boots_review(void)
{
	const struct berth_block_entry *entry;

	for (size_t i = boot_count; i--;)
		conclude(&boots[i]);
	for (uint32_t i = 0; torus.site->boot_program && boot_count < MOST_BOOTS &&
			     (entry = berth_block_table_entry(torus.table, i));
	     i++)
		if (entry->state == BERTH_BLOCK_BOOTING)
			add(&entry->block);
}

/* Returns an errno. */
static int start(struct boot *boot)
{
	struct program program = {
		.arguments = (const char *const *)boot->words,
		.environment = (char *[]){ "PATH=/usr/local/bin:/usr/bin:/bin", NULL },
		.fds = { NULL_FD, INHERITED_FD, INHERITED_FD, NO_FD },
	};

	return start_program(&program, &boot->pid);
}

static void note_failure(struct boot *boot, const char *cause, int number)
{
	boot->pid = 0;
	boot->failures++;
	if (!boot->unwanted)
		error("berth: boot %d of %d of %s failed: %s: %s %d", boot->failures, MOST_TRIES,
		      boot->words[BLOCK], boot->words[PROGRAM], cause, number);
}

static void watch(struct boot *boot, time_t now)
{
	int status = -1;

	if (!waitpid(boot->pid, &status, WNOHANG)) {
		if (boot->unwanted || now > boot->deadline)
			kill(-boot->pid, SIGKILL);
	} else if (!status) {
		boot->pid = 0;
		boot->done = true;
	} else if (WIFEXITED(status)) {
		note_failure(boot, "exit status", WEXITSTATUS(status));
	} else {
		note_failure(boot, now > boot->deadline ? "out of time, so signal" : "signal",
			     WTERMSIG(status));
	}
}

bool boots_poll(void)
{
	time_t now = time(NULL);
	bool ended = false;

	for (struct boot *boot = boots; boot < boots + boot_count; boot++) {
		if (boot->pid) {
			watch(boot, now);
		} else if (boot->done || boot->unwanted || boot->failures == MOST_TRIES) {
			ended = true;
		} else {
			int failure = start(boot);

			boot->deadline = now + boot->allowance;
			if (failure)
				note_failure(boot, "cannot be run, errno", failure);
		}
	}
	return ended;
}

void boots_stop(void)
{
	while (boot_count) {
		if (boots->pid && !kill(-boots->pid, SIGKILL))
			waitpid(boots->pid, NULL, 0);
		drop(boots);
	}
}
