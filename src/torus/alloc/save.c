/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The saved state of a block table: a heading with the version, one command a line, and a checksum.
 */
#include <berth/torus_command.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/out_of_memory.h"
#include "torus/alloc/table.h"
#include "torus/geometry/grid.h"

#define HEADING "berth torus state "
#define VERSION "1\n"
#define ENDING_SIZE sizeof("end 0123456789abcdef\n")

/* The checksum is 64-bit FNV-1a, and the two constants are its offset and its prime. */
static void make_ending(char ending[ENDING_SIZE], const char *text, size_t length)
{
	uint64_t sum = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < length; i++)
		sum = (sum ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
	snprintf(ending, ENDING_SIZE, "end %016" PRIx64 "\n", sum);
}

static bool print_command(FILE *out, const struct berth_site *site, const char *verb,
			  const struct berth_placement *place, uint32_t dim_from_one)
{
	char *name = berth_placement_name(site, place);

	if (!name)
		return false;
	fprintf(out, "%s %s", verb, name);
	if (dim_from_one)
		fprintf(out, " %u", dim_from_one);
	fputc('\n', out);
	free(name);
	return true;
}

static bool print_blocks(FILE *out, const struct berth_block_table *table)
{
	bool fine = true;

	for (uint32_t i = 0; i < table->record_count; i++) {
		const struct berth_block_entry *entry = &table->records[i]->entry;
		struct berth_placement place = { .block = entry->block };
		bool booted = entry->state == BERTH_BLOCK_READY && !entry->closing;

		if (entry->configured ? booted
				      : !entry->leaving &&
						berth_keeps_idle(table->site, entry->block.machine))
			fine &= print_command(out, table->site, booted ? "booted" : "idle", &place,
					      0);
		if (entry->error)
			fine &= print_command(out, table->site, "error", &place, 0);
	}
	return fine;
}

static bool print_faults(FILE *out, const struct berth_block_table *table, uint32_t machine)
{
	const struct berth_site *site = table->site;
	const struct berth_torus *torus = site->pods[machine].torus;
	struct berth_placement place = { 0 };
	size_t set_bits = (size_t)64 * torus->words;
	bool fine = true;

	BERTH_FOR_EACH_BIT(wire, table->broken[machine], berth_wire_bits(torus)) {
		place.block = berth_block_at(torus, wire % set_bits);
		place.block.machine = machine;
		fine &= print_command(out, site, "break", &place, wire / set_bits + 1);
	}
	for (uint32_t cell = 0; site->midplane && cell < torus->cells; cell++)
		BERTH_FOR_EACH_BIT(cnode, table->failed[cell].bits, BERTH_CNODES) {
			struct berth_point point = berth_torus_point(site->midplane, cnode);

			place.block = berth_block_at(torus, cell);
			for (uint32_t d = 0; d < BERTH_CNODE_DIMS; d++) {
				place.box.corner[d] = (uint8_t)point.at[d];
				place.box.sides[d] = 1;
			}
			fine &= print_command(out, site, "fail", &place, 0);
		}
	return fine;
}

char *berth_block_table_save(const struct berth_block_table *table)
{
	char ending[ENDING_SIZE];
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	fputs(HEADING VERSION, out);

	bool fine = print_blocks(out, table);

	for (uint32_t machine = 0; machine < table->site->pod_count; machine++)
		fine &= print_faults(out, table, machine);
	if ((fine = fine && !fflush(out) && !ferror(out))) {
		make_ending(ending, text, length);
		fputs(ending, out);
	}
	if (!fclose(out) && fine)
		return text;
	free(text);
	return NULL;
}

const char *berth_block_table_restore(struct berth_block_table *table, const char *text,
				      uint32_t *dropped)
{
	char ending[ENDING_SIZE];
	size_t length = strlen(text);
	size_t start = strlen(HEADING VERSION);

	*dropped = 0;
	if (strncmp(text, HEADING, strlen(HEADING)) != 0)
		return "it is not a state file of Berth's";
	if (length < start + ENDING_SIZE - 1)
		return "it is cut short";
	if (strncmp(text, HEADING VERSION, start) != 0)
		return "it is in the format of another version";
	length -= ENDING_SIZE - 1;
	make_ending(ending, text, length);
	if (strcmp(text + length, ending) != 0)
		return "it is cut short or altered";

	char *body = strndup(text + start, length - start);

	if (!body)
		return BERTH_OUT_OF_MEMORY;
	for (char *rest, *line = strtok_r(body, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		struct berth_block_command command;

		*dropped += berth_block_command_parse(table->site, line, &command) ||
			    berth_block_table_apply(table, &command);
	}
	free(body);
	return NULL;
}
