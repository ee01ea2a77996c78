/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists the blocks that exist, and the broken cables. */
#include "cli/block/block.h"

#include <stdlib.h>

static char *jobs_in(const struct floor *floor, const struct berth_block *block)
{
	char *jobs = NULL;

	for (size_t i = 0; i < floor->tenant_count; i++) {
		char id[16];

		if (!berth_blocks_equal(berth_site_torus(floor->site, block), block,
					&floor->tenants[i]->place.block))
			continue;
		snprintf(id, sizeof(id), "%u", floor->tenants[i]->id);
		append_item(&jobs, ",", id);
	}
	return jobs;
}

static char *state_of(const struct floor *floor, const struct berth_dock *dock)
{
	static const char *const states[] = { "Free", "Boot", "Ready" };
	const char *state =
		dock->jobs && dock->state == BERTH_BLOCK_READY ? "Busy" : states[dock->state];
	uint32_t ratio = berth_yard_error_ratio(floor->yard, &dock->block);

	if (dock->error)
		return format_text("Error(%s)", state);
	return ratio ? format_text("%s,%u%%failed", state, ratio) : format_text("%s", state);
}

static void print_dock(const struct floor *floor, const struct berth_dock *dock)
{
	const struct berth_block *block = &dock->block;
	uint32_t size = berth_block_size(berth_site_torus(floor->site, block), block);
	char *name = place_name(floor, &(struct berth_placement){ .block = *block });
	char *state = state_of(floor, dock);
	char *jobs = jobs_in(floor, block);

	if (floor->site->midplane)
		size *= BERTH_BOARD_CNODES * __builtin_popcount(berth_block_boards(block));
	printf("%-32s %-12s %6u %-10s ", name, state, size, jobs ? jobs : "-");
	if (floor->site->midplane) {
		printf("%s[", floor->site->pods->name);
		berth_print_midplanes(stdout, floor->site, block);
		puts("]");
	} else {
		char *nodes = node_list(floor, block);

		say("%s", nodes);
		free(nodes);
	}
	free(name);
	free(state);
	free(jobs);
}

static void print_cables(const struct floor *floor, uint32_t machine)
{
	const struct berth_pod *pod = &floor->site->pods[machine];
	const uint64_t *broken = berth_yard_broken(floor->yard, machine);

	for (uint32_t d = 0; d < pod->torus->grid.rank; d++)
		BERTH_FOR_EACH_BIT(cell, broken + d * pod->torus->words, pod->torus->cells)
			say("Broken: the cable from %s along dimension %u",
			    pod->nodes[cell] == BERTH_HOLE ? "a hole"
							   : floor->site->names[pod->nodes[cell]],
			    d + 1);
}

void list_blocks(const struct floor *floor)
{
	const struct berth_dock *dock;

	printf("%-32s %-12s %6s %-10s %s\n", "BLOCK", "STATE",
	       floor->site->midplane ? "CNODES" : "SIZE", "JOBS", "NODES");
	for (uint32_t i = 0; (dock = berth_yard_dock(floor->yard, i)); i++)
		print_dock(floor, dock);
	for (uint32_t machine = 0; machine < floor->site->pod_count; machine++)
		print_cables(floor, machine);
	if (floor->state_unread)
		say("Faults and idle blocks are not shown: you cannot read them under StateSaveLocation.");
}
