/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses victims for a query with a chooser, where a job can be in the way without
 * being on any chosen node. It dooms the shortest run from the front of the offer
 * that makes room, then keeps only those in the way, then spares whom it still can.
 */
#include "search.h"

#define MOST_TO_RETRY 64

static struct berth_tenant *tenant_at(const struct berth_search *search, uint32_t place)
{
	return search->cluster->offered[place].tenant;
}

static void sentence(const struct berth_search *search, struct berth_tenant *tenant, bool doomed)
{
	if (tenant && tenant->doom != BERTH_LOST)
		berth_doom(search->cluster, tenant, doomed ? BERTH_DOOMED : BERTH_SPARED);
}

static bool fits_without_doomed(struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;

	berth_bits_clear_all(scratch->touched, count);
	for (uint32_t i = 0; i < search->cluster->offered_count; i++) {
		const struct berth_tenant *tenant = tenant_at(search, i);

		for (uint32_t n = 0; tenant && tenant->doom && n < tenant->node_count; n++)
			berth_bits_set(scratch->touched, tenant->nodes[n]);
	}
	berth_bits_and(scratch->touched, scratch->touched, scratch->candidates, count);
	berth_pool_gather(search, scratch->touched);
	BERTH_FOR_EACH_BIT(node, scratch->touched, count)
		berth_pool_add(search, berth_state_at(search, node, &search->moment), node / 64,
			       UINT64_C(1) << node % 64);
	return berth_choose(search);
}

static void spare_all(const struct berth_search *search)
{
	for (uint32_t i = 0; i < search->cluster->offered_count; i++)
		sentence(search, tenant_at(search, i), false);
}

static bool fits_without_first(struct berth_search *search, uint32_t count)
{
	spare_all(search);
	for (uint32_t i = 0; i < count; i++)
		sentence(search, tenant_at(search, i), true);
	return fits_without_doomed(search);
}

static bool is_on_chosen(const struct berth_search *search, const struct berth_tenant *tenant)
{
	for (uint32_t n = 0; n < tenant->node_count; n++)
		if (berth_bits_test(search->scratch->chosen, tenant->nodes[n]))
			return true;
	return false;
}

/* With `neighbours`, also the jobs that only share a node: they may hold its memory. */
static bool fits_without_obstacles(struct berth_search *search, uint32_t count, bool neighbours)
{
	const struct berth_chooser *chooser = search->query->chooser;

	if (!fits_without_first(search, count))
		return false;
	spare_all(search);
	for (uint32_t i = 0; i < count; i++) {
		struct berth_tenant *tenant = tenant_at(search, i);
		bool near = tenant && is_on_chosen(search, tenant);

		if ((near && neighbours) ||
		    (tenant && chooser->obstructs(chooser->context, tenant->job.key, near)))
			sentence(search, tenant, true);
	}
	return fits_without_doomed(search);
}

static bool doom_few(struct berth_search *search)
{
	uint32_t enough = search->cluster->offered_count;
	uint32_t retried = 0;

	if (!fits_without_first(search, enough))
		return false;
	for (uint32_t low = 0; low < enough;) {
		uint32_t middle = low + (enough - low) / 2;

		if (fits_without_first(search, middle))
			enough = middle;
		else
			low = middle + 1;
	}
	if (!fits_without_obstacles(search, enough, false) &&
	    !fits_without_obstacles(search, enough, true))
		fits_without_first(search, enough);
	for (uint32_t i = enough; i-- && retried < MOST_TO_RETRY;) {
		struct berth_tenant *tenant = tenant_at(search, i);

		if (!tenant || tenant->doom != BERTH_DOOMED)
			continue;
		retried++;
		sentence(search, tenant, false);
		sentence(search, tenant, !fits_without_doomed(search));
	}
	return fits_without_doomed(search);
}

bool berth_preempt_for_chooser(struct berth_search *search, struct berth_decision *decision)
{
	struct berth_cluster *cluster = search->cluster;
	struct berth_moment moment = search->moment;

	for (uint32_t i = 0; i < search->query->lost_count; i++) {
		const struct berth_tenant *tenant =
			berth_tenant_find(cluster, search->query->lost[i]);

		if (tenant && tenant->eviction)
			berth_doom(cluster, tenant, BERTH_LOST);
	}
	search->moment = (struct berth_moment){ .time = moment.time, .doomed = true };

	bool fits = doom_few(search);

	berth_close_trial(cluster, cluster->offered_count, fits ? decision : NULL);
	search->moment = moment;
	return fits;
}
