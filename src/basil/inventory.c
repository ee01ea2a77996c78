/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looks things up in an inventory. */
#include <berth/basil.h>

#include <stdlib.h>
#include <string.h>

const struct berth_basil_node *berth_basil_find_node(const struct berth_basil_inventory *inventory,
						     uint32_t nid)
{
	if (nid >= inventory->rank_count || !inventory->ranks[nid])
		return NULL;
	return &inventory->nodes[inventory->ranks[nid] - 1];
}

static int compare_with_id(const void *id, const void *reservation)
{
	uint32_t wanted = *(const uint32_t *)id;
	uint32_t found = ((const struct berth_basil_reservation *)reservation)->id;

	return (wanted > found) - (wanted < found);
}

const struct berth_basil_reservation *berth_basil_find_reservation(
	const struct berth_basil_inventory *inventory, uint32_t id)
{
	if (!inventory->reservation_count)
		return NULL;
	return bsearch(&id, inventory->reservations, inventory->reservation_count,
		       sizeof(*inventory->reservations), compare_with_id);
}

/* Sites' scripts know these words from Slurm's own ALPS plugin. */
const char *berth_basil_reason(enum berth_basil_condition condition)
{
	static const char *const reasons[BERTH_BASIL_CONDITIONS] = {
		[BERTH_BASIL_DOWN] = "ALPS marked it DOWN",
		[BERTH_BASIL_UNAVAILABLE] = "node is UNAVAILABLE",
		[BERTH_BASIL_ROUTING] = "node does ROUTING",
		[BERTH_BASIL_SUSPECT] = "entered SUSPECT mode",
		[BERTH_BASIL_ADMIN_DOWN] = "node is ADMINDOWN",
		[BERTH_BASIL_NOT_UP] = "state not UP",
		[BERTH_BASIL_NOT_BATCH] = "mode not BATCH",
		[BERTH_BASIL_NOT_XT] = "arch not XT/XE",
		[BERTH_BASIL_ABSENT] = "not visible to ALPS - check hardware",
	};

	return reasons[condition];
}

bool berth_basil_nid_of(const char *name, uint32_t *nid)
{
	if (strncmp(name, "nid", 3) != 0 || !name[3] || name[3 + strspn(name + 3, "0123456789")])
		return false;

	unsigned long number = strtoul(name + 3, NULL, 10);

	if (number >= BERTH_BASIL_NIDS)
		return false;
	*nid = number;
	return true;
}

void berth_basil_inventory_clear(struct berth_basil_inventory *inventory)
{
	free(inventory->nodes);
	free(inventory->reservations);
	free(inventory->apids);
	free(inventory->ranks);
	*inventory = (struct berth_basil_inventory){ 0 };
}
