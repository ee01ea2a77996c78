/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads an inventory. Elements count wherever they lie in their node or reservation. */
#include "basil/read_inventory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static enum berth_basil_condition condition_of(const char **attributes)
{
	static const char *const states[] = {
		[BERTH_BASIL_USABLE] = "UP",
		[BERTH_BASIL_DOWN] = "DOWN",
		[BERTH_BASIL_UNAVAILABLE] = "UNAVAILABLE",
		[BERTH_BASIL_ROUTING] = "ROUTING",
		[BERTH_BASIL_SUSPECT] = "SUSPECT",
		[BERTH_BASIL_ADMIN_DOWN] = "ADMIN",
	};
	enum berth_basil_condition state = BERTH_BASIL_USABLE;

	while (state < BERTH_BASIL_NOT_UP &&
	       !basil_attribute_is(attributes, "state", states[state]))
		state++;
	if (state != BERTH_BASIL_USABLE)
		return state;
	if (!basil_attribute_is(attributes, "role", "BATCH"))
		return BERTH_BASIL_NOT_BATCH;
	return basil_attribute_is(attributes, "architecture", "XT") ? BERTH_BASIL_USABLE
								    : BERTH_BASIL_NOT_XT;
}

static void open_node(struct berth_basil_reader *reader, const char **attributes)
{
	struct berth_basil_inventory *inventory = &reader->reply.inventory;
	uint32_t nid = basil_number(reader, attributes, "node_id", BERTH_BASIL_NIDS - 1);
	uint32_t *ranks = basil_grow(reader, inventory->ranks, inventory->rank_count,
				     (size_t)nid + 1, sizeof(*ranks));

	if (!ranks)
		return;
	inventory->ranks = ranks;
	inventory->rank_count = MAX(inventory->rank_count, (size_t)nid + 1);
	if (ranks[nid]) {
		basil_reject(reader, "node %u is listed twice", nid);
		return;
	}

	struct berth_basil_node *nodes = basil_grow(reader, inventory->nodes, inventory->node_count,
						    inventory->node_count + 1, sizeof(*nodes));

	if (!nodes)
		return;
	inventory->nodes = nodes;
	nodes[inventory->node_count++] = (struct berth_basil_node){
		.nid = nid,
		.condition = condition_of(attributes),
		.batch = basil_attribute_is(attributes, "role", "BATCH"),
	};
	ranks[nid] = inventory->node_count;
	reader->node_depth = reader->depth;
	reader->memory_kb = 0;
}

static void open_in_node(struct berth_basil_reader *reader, const char *name,
			 const char **attributes)
{
	struct berth_basil_inventory *inventory = &reader->reply.inventory;
	struct berth_basil_node *node = &inventory->nodes[inventory->node_count - 1];

	if (!strcmp(name, "Processor")) {
		node->cpus++;
	} else if (!strcmp(name, "ProcessorAllocation") || !strcmp(name, "MemoryAllocation")) {
		if (!node->held_by)
			node->held_by =
				basil_number(reader, attributes, "reservation_id", UINT32_MAX);
	} else if (!strcmp(name, "Memory") && basil_attribute_is(attributes, "type", "OS")) {
		uint64_t page = basil_number(reader, attributes, "page_size_kb", UINT32_MAX);

		reader->memory_kb +=
			page * basil_number(reader, attributes, "page_count", UINT32_MAX);
		node->memory_mb = reader->memory_kb / 1024;
	} else if (!strcmp(name, "Accelerator")) {
		node->gpus++;
		node->gpus_down += !basil_attribute_is(attributes, "state", "UP");
	}
}

static void open_reservation(struct berth_basil_reader *reader, const char **attributes)
{
	struct berth_basil_inventory *inventory = &reader->reply.inventory;
	struct berth_basil_reservation *all =
		basil_grow(reader, inventory->reservations, inventory->reservation_count,
			   inventory->reservation_count + 1, sizeof(*all));
	const char *label = basil_attribute(attributes, "batch_id");
	uint64_t job_id = 0;

	if (!all)
		return;
	/* Berth never writes a leading zero, so such a label is someone else's. */
	if (label && *label != '0')
		basil_decimal(label, UINT32_MAX, &job_id);
	inventory->reservations = all;
	all[inventory->reservation_count++] = (struct berth_basil_reservation){
		.id = basil_number(reader, attributes, "reservation_id", UINT32_MAX),
		.job_id = job_id,
		.labelled = label,
		.first_apid = inventory->apid_count,
	};
	reader->reservation_depth = reader->depth;
}

static void open_application(struct berth_basil_reader *reader, const char **attributes)
{
	struct berth_basil_inventory *inventory = &reader->reply.inventory;

	if (basil_attribute_is(attributes, "time_stamp", "0"))
		return;

	uint64_t *apids = basil_grow(reader, inventory->apids, inventory->apid_count,
				     inventory->apid_count + 1, sizeof(*apids));

	if (!apids)
		return;
	inventory->apids = apids;
	apids[inventory->apid_count++] =
		basil_number(reader, attributes, "application_id", UINT64_MAX);
	inventory->reservations[inventory->reservation_count - 1].apid_count++;
}

void basil_open_inventory(struct berth_basil_reader *reader, const char *name,
			  const char **attributes)
{
	if (reader->node_depth) {
		open_in_node(reader, name, attributes);
	} else if (reader->reservation_depth) {
		if (!strcmp(name, "Application"))
			open_application(reader, attributes);
	} else if (!strcmp(name, "Node")) {
		open_node(reader, attributes);
	} else if (!strcmp(name, "Reservation")) {
		open_reservation(reader, attributes);
	} else if (!strcmp(name, "NodeArray")) {
		reader->has_nodes = true;
	}
}

static int compare_ids(const void *a, const void *b)
{
	const struct berth_basil_reservation *left = a, *right = b;

	return (left->id > right->id) - (left->id < right->id);
}

void basil_finish_inventory(struct berth_basil_reader *reader)
{
	struct berth_basil_inventory *inventory = &reader->reply.inventory;

	inventory->lists_gpus = reader->request->dialect.minor >= 2;
	if (!reader->has_nodes)
		basil_reject(reader, "there is no NodeArray");
	if (inventory->reservation_count)
		qsort(inventory->reservations, inventory->reservation_count,
		      sizeof(*inventory->reservations), compare_ids);
}
