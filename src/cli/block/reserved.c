/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/block/reserved.h"

#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/text.h"

static uint32_t minutes_of(const struct live *live, const char *time)
{
	const partition_info_t *partition = live_partition(live, NULL);

	if (time)
		return parse_minutes("--time", time);
	if (!partition)
		return INFINITE;

	uint32_t minutes =
		partition->default_time != NO_VAL ? partition->default_time : partition->max_time;

	return minutes ? minutes : INFINITE;
}

/* NULL past the last. */
static const reserve_info_t *reservation_at(const struct live *live, uint32_t index)
{
	return live && live->reservations && index < live->reservations->record_count
		       ? &live->reservations->reservation_array[index]
		       : NULL;
}

static bool meets_job(const struct live *live, const reserve_info_t *reservation, uint32_t minutes)
{
	return reservation_meets(reservation, live->now, live->now + 60 * (time_t)minutes);
}

static void keep_within(const struct block_model *model, const char *name,
			struct reserved_nodes *reserved)
{
	size_t count = model->site->node_count;
	const reserve_info_t *own;

	for (uint32_t i = 0;
	     (own = reservation_at(model->live, i)) && strcmp(own->name, name) != 0;)
		i++;
	if (!own)
		refuse(EXIT_FAILURE, "there is no reservation %s that you can see", name);
	if (own->start_time > model->live->now)
		refuse(EXIT_FAILURE, "reservation %s begins only at %s", name,
		       date_text(own->start_time).text);
	if (own->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES))
		return;

	uint64_t *nodes = live_nodes_in(model->live, own->node_list);

	berth_bits_and(reserved->allowed, reserved->allowed, nodes, count);
	berth_bits_and(reserved->usable, reserved->usable, nodes, count);
	free(nodes);
}

struct reserved_nodes reserved_nodes_for(const struct block_model *model,
					 const struct block_options *options,
					 const uint64_t *usable)
{
	size_t count = model->site->node_count;
	const reserve_info_t *other;
	struct reserved_nodes reserved = {
		.minutes = model->live ? minutes_of(model->live, options->time) : INFINITE,
		.allowed = allocated(berth_bits_create(count)),
		.usable = allocated(berth_bits_create(count)),
	};

	berth_bits_copy(reserved.allowed, model->site->nodes, count);
	berth_bits_copy(reserved.usable, usable, count);
	if (options->reservation)
		keep_within(model, options->reservation, &reserved);
	for (uint32_t i = 0; (other = reservation_at(model->live, i)); i++) {
		if (!meets_job(model->live, other, reserved.minutes) ||
		    (options->reservation && !strcmp(other->name, options->reservation)))
			continue;

		uint64_t *nodes = live_nodes_in(model->live, other->node_list);

		berth_bits_and_not(reserved.usable, reserved.usable, nodes, count);
		free(nodes);
	}
	return reserved;
}

void reserved_nodes_free(struct reserved_nodes *reserved)
{
	free(reserved->allowed);
	free(reserved->usable);
}

char *reservation_on(const struct block_model *model, const struct reserved_nodes *reserved,
		     const struct berth_block *block)
{
	uint64_t *wanted = nodes_of_block(model, block);
	const reserve_info_t *each;
	char *name = NULL;

	for (uint32_t i = 0; !name && (each = reservation_at(model->live, i)); i++) {
		uint64_t *nodes = live_nodes_in(model->live, each->node_list);

		if (meets_job(model->live, each, reserved->minutes) &&
		    berth_bits_overlap(nodes, wanted, model->site->node_count))
			name = each->name;
		free(nodes);
	}
	free(wanted);
	return name;
}
