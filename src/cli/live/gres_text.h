/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the lists in which Slurm writes GRES, such as "gpu:a100:4(S:0-1),gres/shard=8". */
#ifndef BERTH_CLI_LIVE_GRES_TEXT_H
#define BERTH_CLI_LIVE_GRES_TEXT_H

#include <stdbool.h>
#include <stdint.h>

struct gres_item {
	char name[128];
	char type[128];	   /* empty if there is none */
	char detail[1024]; /* what stands in parentheses */
	uint64_t count;
	bool no_consume;
};

/* Reads one item and moves *list, which may be NULL, past it. False at the end. */
bool next_gres(const char **list, struct gres_item *item);

/* How much of a device an item names, as "IDX:0-1" or as "2/4,0/4". */
uint64_t named_part(const struct gres_item *item, uint32_t device, uint64_t capacity);

#endif
