/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the offer of jobs that may be evicted. */
#include "index.h"

bool berth_offer_victims(struct berth_cluster *cluster, const struct berth_victim *victims,
			 uint32_t count)
{
	struct berth_offered *offered = calloc(count + 1, sizeof(*offered));
	struct berth_victim *verdict = calloc(count + 1, sizeof(*verdict));
	bool room = offered && verdict;

	/* Views go stale only where a job's fate changes, so the old marks go last. */
	for (uint32_t i = 0; i < cluster->offered_count; i++)
		if (cluster->offered[i].tenant)
			cluster->offered[i].tenant->victim = UINT32_MAX;
	for (uint32_t i = 0, old = 0; room && i < count; i++) {
		/* The list is mostly the last one again, in which case no search is needed. */
		while (old < cluster->offered_count && !cluster->offered[old].tenant)
			old++;

		bool again = old < cluster->offered_count &&
			     cluster->offered[old].victim.key == victims[i].key;
		struct berth_tenant *tenant = again ? cluster->offered[old++].tenant
						    : berth_tenant_find(cluster, victims[i].key);

		offered[i].victim = victims[i];
		if (!tenant || !victims[i].eviction || (tenant->eviction && tenant->victim < i))
			continue;
		offered[i].tenant = tenant;
		tenant->victim = i;
		if (tenant->eviction != victims[i].eviction)
			berth_views_touch(cluster, tenant, true);
		tenant->eviction = victims[i].eviction;
	}
	for (uint32_t i = 0; i < cluster->offered_count; i++) {
		struct berth_tenant *tenant = cluster->offered[i].tenant;

		if (tenant && tenant->victim == UINT32_MAX) {
			tenant->eviction = BERTH_KEEP;
			berth_views_touch(cluster, tenant, true);
		}
	}
	free(cluster->offered);
	free(cluster->verdict);
	cluster->offered = offered;
	cluster->verdict = verdict;
	cluster->offered_count = room ? count : 0;
	return room;
}

void berth_doom(struct berth_cluster *cluster, const struct berth_tenant *tenant,
		enum berth_doom doom)
{
	struct berth_offered *offered = cluster->offered;
	uint32_t i = tenant->victim;

	while (i && offered[i].victim.attached)
		i--;
	do {
		offered[i].tried = true;
		if (offered[i].tenant)
			offered[i].tenant->doom = doom;
	} while (++i < cluster->offered_count && offered[i].victim.attached);
}

void berth_close_trial(struct berth_cluster *cluster, uint32_t end, struct berth_decision *decision)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < end; i++) {
		struct berth_offered *offered = &cluster->offered[i];

		if (!offered->tried)
			continue;
		offered->tried = false;
		if (!offered->tenant || !offered->tenant->doom)
			continue;
		offered->tenant->doom = BERTH_SPARED;
		cluster->verdict[count++] = offered->victim;
	}
	if (decision) {
		decision->victims = cluster->verdict;
		decision->victim_count = count;
	}
}
