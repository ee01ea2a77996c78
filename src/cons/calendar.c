/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps jobs in order of end. New ones wait at the back until someone needs the order. */
#include "index.h"

#define FIRST_ROOM 1024

static void drop_gone(struct berth_tenants *tenants)
{
	uint32_t kept = 0;
	uint32_t sorted = 0;

	for (uint32_t i = 0; i < tenants->entries; i++) {
		struct berth_entry entry = tenants->calendar[i];

		if (!entry.tenant)
			continue;
		if (kept != i) {
			entry.tenant->place = kept;
			tenants->calendar[kept] = entry;
		}
		kept++;
		sorted += i < tenants->sorted;
	}
	tenants->entries = kept;
	tenants->sorted = sorted;
}

bool berth_calendar_add(struct berth_tenants *tenants, struct berth_tenant *tenant)
{
	if (tenants->entries == tenants->room && tenants->count < tenants->room / 2)
		drop_gone(tenants);
	if (tenants->entries == tenants->room) {
		uint32_t room = tenants->room ? 2 * tenants->room : FIRST_ROOM;
		/* Twice the room, so that merging has somewhere to put the new entries. */
		void *calendar = realloc(tenants->calendar, sizeof(struct berth_entry) * 2 * room);

		if (!calendar)
			return false;
		tenants->calendar = calendar;
		tenants->room = room;
	}
	tenant->place = tenants->entries++;
	tenants->calendar[tenant->place] = (struct berth_entry){ tenant->job.end, tenant };
	return true;
}

static int by_end(const void *left, const void *right)
{
	const struct berth_entry *a = left;
	const struct berth_entry *b = right;

	if (a->end != b->end)
		return a->end < b->end ? -1 : 1;
	return a->tenant->place < b->tenant->place ? -1 : 1;
}

void berth_calendar_sort(struct berth_cluster *cluster)
{
	struct berth_tenants *tenants = &cluster->tenants;

	if (tenants->sorted == tenants->entries && tenants->count == tenants->entries)
		return;
	drop_gone(tenants);

	struct berth_entry *calendar = tenants->calendar;
	struct berth_entry *fresh = calendar + tenants->room;
	uint32_t old = tenants->sorted;
	uint32_t left = tenants->entries - old;

	memcpy(fresh, calendar + old, left * sizeof(*fresh));
	qsort(fresh, left, sizeof(*fresh), by_end);
	while (left) {
		uint32_t place = old + left - 1;

		if (old && calendar[old - 1].end > fresh[left - 1].end)
			calendar[place] = calendar[--old];
		else
			calendar[place] = fresh[--left];
		calendar[place].tenant->place = place;
	}
	tenants->sorted = tenants->entries;
}

void berth_cluster_walk(struct berth_cluster *cluster, bool (*visit)(void *context, void *key),
			void *context)
{
	berth_calendar_sort(cluster);
	for (uint32_t i = 0; i < cluster->tenants.entries; i++)
		if (!visit(context, cluster->tenants.calendar[i].tenant->job.key))
			return;
}
