/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs BootProgram for each block that is booting. */
#include "slurm/torus/boot.h"

#include <signal.h>
#include <sys/wait.h>

#include "slurm/torus/evict.h"
#include "system/program.h"

#define MOST_TRIES 3
/* How long one try may take. */
#define BASE_SECONDS 600
#define SECONDS_PER_NODE 20

static void drop(struct boots *boots, struct boot *boot)
{
	for (int i = 0; i < BOOT_WORDS; i++)
		xfree(boot->words[i]);
	*boot = boots->at[--boots->count];
}

static void add(struct boots *boots, const struct torus_machine *machine,
		const struct berth_block *block)
{
	char *name =
		berth_placement_name(machine->site, &(struct berth_placement){ .block = *block });
	bool wanted = name;

	for (size_t i = 0; wanted && i < boots->count; i++)
		wanted = strcmp(boots->at[i].words[BOOT_BLOCK], name) != 0;
	if (wanted) {
		bitstr_t *nodes = bit_alloc(node_record_count);

		berth_site_add_nodes(machine->site, block, machine->cells, words_of(nodes));
		boots->at[boots->count++] = (struct boot){
			.words = { xstrdup(machine->site->boot_program), xstrdup(name),
				   bitmap2node_name(nodes),
				   xstrdup(berth_site_image(machine->site, block)) },
			.allowance = BASE_SECONDS + SECONDS_PER_NODE * (time_t)bit_set_count(nodes),
		};
		FREE_NULL_BITMAP(nodes);
	}
	free(name);
}

static void conclude(struct boots *boots, const struct torus_machine *machine, struct boot *boot)
{
	struct berth_block_command command = { .verb = BERTH_COMMAND_BOOTED };
	const struct berth_block_entry *entry =
		berth_placement_parse(machine->site, boot->words[BOOT_BLOCK], &command.place)
			? NULL
			: berth_block_table_find(machine->table, &command.place.block);

	boot->unwanted |= !entry || entry->state != BERTH_BLOCK_BOOTING;
	if (boot->pid || !(boot->unwanted || boot->done || boot->failures == MOST_TRIES))
		return;
	if (!boot->unwanted && boot->done)
		berth_block_table_apply(machine->table, &command);
	else if (!boot->unwanted)
		abandon_block(machine, &command.place.block, boot->words[BOOT_NODES]);
	drop(boots, boot);
}

void boots_review(struct boots *boots, const struct torus_machine *machine)
{
	const struct berth_block_entry *entry;

	for (size_t i = boots->count; i--;)
		conclude(boots, machine, &boots->at[i]);
	for (uint32_t i = 0; machine->site->boot_program && boots->count < MOST_BOOTS &&
			     (entry = berth_block_table_entry(machine->table, i));
	     i++)
		if (entry->state == BERTH_BLOCK_BOOTING)
			add(boots, machine, &entry->block);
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
		      boot->words[BOOT_BLOCK], boot->words[BOOT_PROGRAM], cause, number);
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

bool boots_poll(struct boots *boots)
{
	time_t now = time(NULL);
	bool ended = false;

	for (struct boot *boot = boots->at; boot < boots->at + boots->count; boot++) {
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

void boots_stop(struct boots *boots)
{
	while (boots->count) {
		if (boots->at->pid && !kill(-boots->at->pid, SIGKILL))
			waitpid(boots->at->pid, NULL, 0);
		drop(boots, boots->at);
	}
}
