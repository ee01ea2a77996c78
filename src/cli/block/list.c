/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists the blocks that exist, and the broken cables. */

#include "cli/block/list.h"

#include <stdlib.h>

#include "cli/text.h"

static char *jobs_in(const struct block_model *model, const struct berth_block *block)
{
	char *jobs = NULL;

	for (size_t i = 0; i < model->job_count; i++) {
		char id[16];

		if (!berth_blocks_equal(berth_site_torus(model->site, block), block,
					&model->jobs[i]->place.block))
			continue;
		snprintf(id, sizeof(id), "%u", model->jobs[i]->id);
		append_item(&jobs, ",", id);
	}
	return jobs;
}

static char *state_of(const struct block_model *model, const struct berth_block_entry *entry)
{
	static const char *const states[] = { "Free", "Boot", "Ready" };
	const char *state =
		entry->jobs && entry->state == BERTH_BLOCK_READY ? "Busy" : states[entry->state];
	uint32_t ratio = berth_block_table_error_ratio(model->table, &entry->block);

	if (entry->error)
		return format_text("Error(%s)", state);
	return ratio ? format_text("%s,%u%%failed", state, ratio) : format_text("%s", state);
}

static void print_entry(const struct block_model *model, const struct berth_block_entry *entry)
{
	const struct berth_block *block = &entry->block;
	uint32_t size = berth_block_size(berth_site_torus(model->site, block), block);
	char *name = place_name(model, &(struct berth_placement){ .block = *block });
	char *state = state_of(model, entry);
	char *jobs = jobs_in(model, block);

	if (model->site->midplane)
		size *= BERTH_BOARD_CNODES * __builtin_popcount(berth_block_boards(block));
	printf("%-32s %-12s %6u %-10s ", name, state, size, jobs ? jobs : "-");
	if (model->site->midplane) {
		printf("%s[", model->site->pods->name);
		berth_print_midplanes(stdout, model->site, block);
		puts("]");
	} else {
		char *nodes = node_list(model, block);

		say("%s", nodes);
		free(nodes);
	}
	free(name);
	free(state);
	free(jobs);
}

static void print_cables(const struct block_model *model, uint32_t machine)
{
	const struct berth_pod *pod = &model->site->pods[machine];
	const uint64_t *broken = berth_block_table_broken(model->table, machine);

	for (uint32_t d = 0; d < pod->torus->grid.rank; d++)
		BERTH_FOR_EACH_BIT(cell, broken + d * pod->torus->words, pod->torus->cells)
			say("Broken: the cable from %s along dimension %u",
			    pod->nodes[cell] == BERTH_HOLE ? "a hole"
							   : model->site->names[pod->nodes[cell]],
			    d + 1);
}

void list_blocks(const struct block_model *model)
{
	const struct berth_block_entry *entry;

	printf("%-32s %-12s %6s %-10s %s\n", "BLOCK", "STATE",
	       model->site->midplane ? "CNODES" : "SIZE", "JOBS", "NODES");
	for (uint32_t i = 0; (entry = berth_block_table_entry(model->table, i)); i++)
		print_entry(model, entry);
	for (uint32_t machine = 0; machine < model->site->pod_count; machine++)
		print_cables(model, machine);
	if (model->state_unread)
		say("Faults and idle blocks are not shown: you cannot read them under StateSaveLocation.");
}
