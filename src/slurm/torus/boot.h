/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Boots of blocks. Only the agent's thread uses them, and only boots_review() under Slurm's locks.
 */
#ifndef BERTH_SLURM_TORUS_BOOT_H
#define BERTH_SLURM_TORUS_BOOT_H

#include "slurm/torus/machine.h"

#define MOST_BOOTS 64

/* BootProgram's arguments. */
enum {
	BOOT_PROGRAM,
	BOOT_BLOCK,
	BOOT_NODES,
	BOOT_IMAGE,
	BOOT_WORDS
};

struct boot {
	char *words[BOOT_WORDS + 1];
	time_t allowance, deadline;
	pid_t pid; /* 0 unless it is running */
	int failures;
	bool done, unwanted;
};

struct boots {
	struct boot at[MOST_BOOTS];
	size_t count;
};

/* Brings the outcome of each boot that has ended to the table, and lists new ones. */
void boots_review(struct boots *boots, const struct torus_machine *machine);

/* Starts, times and reaps the programs. True if a boot has ended, and awaits a review. */
bool boots_poll(struct boots *boots);

/* Kills the programs, and forgets all boots. */
void boots_stop(struct boots *boots);

#endif
