/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "torus/alloc/comment.h"

#include <stdlib.h>
#include <string.h>

#include "torus/alloc/table.h"

#define RANGES_TEXT (BERTH_CNODES * sizeof("511,"))

const char *berth_comment_value(const char *comment, const char *key)
{
	for (const char *word = comment; word && (word = strstr(word, key)); word++)
		if (word == comment || word[-1] == ' ')
			return word + strlen(key);
	return NULL;
}

struct berth_cnodes berth_failures_in(const struct berth_block_table *table,
				      const struct berth_placement *place, uint32_t cell)
{
	if (!berth_bits_any(table->failed[cell].bits, BERTH_CNODES) ||
	    !berth_block_has(table->site->pods->torus, &place->block, cell))
		return (struct berth_cnodes){ 0 };

	struct berth_cnode_box box = berth_placement_box(place);
	struct berth_cnodes own = berth_cnode_box_members(&box);

	berth_bits_and(own.bits, own.bits, table->failed[cell].bits, BERTH_CNODES);
	return own;
}

char *berth_failures_format(const struct berth_block_table *table,
			    const struct berth_placement *place)
{
	const struct berth_site *site = table->site;
	const char *separator = "";
	char ranges[RANGES_TEXT];
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	for (uint32_t cell = 0; site->midplane && cell < site->pods->torus->cells; cell++) {
		struct berth_cnodes own = berth_failures_in(table, place, cell);

		if (!berth_bits_format(ranges, sizeof(ranges), own.bits, BERTH_CNODES))
			continue;
		fprintf(out, "%s%s:%s", separator, site->names[site->pods->nodes[cell]], ranges);
		separator = ";";
	}
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

static void add_failures(struct berth_block_table *table, char *item)
{
	char *ranges = strchr(item, ':');
	struct berth_placement midplane;
	struct berth_cnodes failed = { 0 };

	if (!ranges)
		return;
	*ranges++ = '\0';
	if (berth_placement_parse(table->site, item, &midplane) ||
	    berth_bits_parse(failed.bits, BERTH_CNODES, ranges))
		return;

	uint64_t *known =
		table->failed[berth_block_first_cell(table->site->pods->torus, &midplane.block)]
			.bits;

	berth_bits_or(known, known, failed.bits, BERTH_CNODES);
}

void berth_failures_parse(struct berth_block_table *table, const char *text)
{
	char item[2 * RANGES_TEXT];

	for (; table->site->midplane && *text && *text != ' '; text += *text == ';') {
		int length = (int)strcspn(text, "; ");

		snprintf(item, sizeof(item), "%.*s", length, text);
		add_failures(table, item);
		text += length;
	}
}
