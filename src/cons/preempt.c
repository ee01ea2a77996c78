/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses victims. Ranks are opened one by one until the job fits with all their
 * jobs gone. Each node that this helps is priced by the victims that it alone
 * needs, the cheapest nodes are chosen, and then every victim is spared who can be.
 */
#include "topology.h"

/* Nodes priced beyond those that the job needs, once there are enough. */
#define SAMPLE 64
/* Or only so many if they all cost the same, as where the victims are an array's tasks. */
#define EVEN_SAMPLE 12

/* On a node with more victims than this, none is swapped for a smaller one. */
#define MOST_TO_SWAP 16

#define NODES_TO_A_REPRIEVE 16

/* Pricing a node is as much work as choosing among so many. */
#define PRICING_EFFORT 8

#define WHOLE_JOB 1024
#define WHOLE_SIZE 65536

struct hunt {
	struct berth_search *search;
	struct berth_moment allowed; /* with every job of the open ranks gone */
	struct berth_moment doomed;
	struct berth_amount amount; /* at least what the nodes could offer */
	uint32_t helped;	    /* nodes that gained an offer */
	uint32_t signalled;	    /* how many at the head of the offer cost nothing */
	struct suspect *suspects;
};

/* A job on one node that may become a victim. */
struct suspect {
	struct berth_tenant *tenant;
	uint64_t size;
};

static bool serves(const struct hunt *hunt, uint32_t node, const struct berth_offer *goal)
{
	struct berth_offer offer = berth_offer_at(hunt->search, node, &hunt->doomed);

	return offer.tasks && offer.shortfall <= goal->shortfall;
}

/* The mean part of the node's cores, memory and devices that a job holds. */
static uint64_t size_of(const struct berth_holding *holding, const struct berth_kind *kind)
{
	uint64_t size = berth_bits_count(holding->data, kind->cores) * WHOLE_SIZE / kind->cores;

	if (kind->node.memory)
		size += berth_times(berth_min(holding->memory, kind->node.memory), WHOLE_SIZE) /
			kind->node.memory;
	for (uint32_t slot = 0; slot < kind->node.slot_count; slot++)
		size += holding->data[kind->words + slot] ? WHOLE_SIZE / kind->node.slot_count : 0;
	return size / 3;
}

/* Lists the node's jobs that may yet be doomed, in the order in which to spare them. */
static uint32_t list_suspects(const struct hunt *hunt, uint32_t node)
{
	const struct berth_host *host = &hunt->search->cluster->hosts[node];
	const struct berth_rule *rule = &hunt->search->view->rule;
	struct suspect *suspects = hunt->suspects;
	uint32_t count = 0;

	for (uint32_t i = 0; i < host->count; i++) {
		const struct berth_holding *holding = berth_holding_at(host, i);

		if (berth_fate(holding, rule, &hunt->doomed) ||
		    !berth_fate(holding, rule, &hunt->allowed))
			continue;

		struct suspect suspect = { holding->tenant, size_of(holding, host->kind) };
		uint32_t place = count++;

		for (; place && (suspects[place - 1].size > suspect.size ||
				 (suspects[place - 1].size == suspect.size &&
				  suspects[place - 1].tenant->victim < suspect.tenant->victim));
		     place--)
			suspects[place] = suspects[place - 1];
		suspects[place] = suspect;
	}
	return count;
}

static void swap_for_smaller(const struct hunt *hunt, uint32_t node, uint32_t count,
			     const struct berth_offer *goal)
{
	struct berth_cluster *cluster = hunt->search->cluster;
	const struct suspect *suspects = hunt->suspects;

	for (uint32_t large = 1; large < count; large++) {
		for (uint32_t small = 0;
		     suspects[large].tenant->doom && suspects[small].size < suspects[large].size;
		     small++) {
			if (suspects[small].tenant->doom)
				continue;
			berth_doom(cluster, suspects[large].tenant, BERTH_SPARED);
			berth_doom(cluster, suspects[small].tenant, BERTH_DOOMED);
			if (serves(hunt, node, goal))
				break;
			berth_doom(cluster, suspects[small].tenant, BERTH_SPARED);
			berth_doom(cluster, suspects[large].tenant, BERTH_DOOMED);
		}
	}
}

/* Dooms few and small jobs, so that the node makes its best offer. Returns how many it weighed. */
static uint32_t clear_node(const struct hunt *hunt, uint32_t node, const struct berth_offer *goal)
{
	struct berth_cluster *cluster = hunt->search->cluster;
	uint32_t count = list_suspects(hunt, node);

	for (uint32_t i = 0; i < count; i++)
		berth_doom(cluster, hunt->suspects[i].tenant, BERTH_DOOMED);
	for (uint32_t i = 0; i < count; i++) {
		berth_doom(cluster, hunt->suspects[i].tenant, BERTH_SPARED);
		if (!serves(hunt, node, goal))
			berth_doom(cluster, hunt->suspects[i].tenant, BERTH_DOOMED);
	}
	if (count <= MOST_TO_SWAP)
		swap_for_smaller(hunt, node, count, goal);
	return count;
}

/* A victim on several of the job's nodes is paid for only once, so each bears a part. */
static void price(const struct hunt *hunt, uint32_t node, struct berth_bunch *bunch)
{
	uint32_t count = clear_node(hunt, node, &bunch->offer);
	uint64_t jobs = 0;
	uint64_t size = 0;
	uint32_t latest = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct berth_tenant *tenant = hunt->suspects[i].tenant;

		if (!tenant->doom)
			continue;
		jobs += berth_divide_up(
			WHOLE_JOB, berth_min(tenant->node_count, hunt->search->need.wanted_nodes));
		size += hunt->suspects[i].size;
		latest = berth_max(latest, tenant->victim);
		berth_doom(hunt->search->cluster, tenant, BERTH_SPARED);
	}
	if (!jobs)
		return;
	bunch->weight = (berth_min(jobs, 1U << 18) << 16 | berth_min(size, UINT16_MAX)) << 13 |
			UINT64_C(1) << 47;
	bunch->cost = latest;
}

static bool same_jobs(const struct berth_search *search, uint32_t node, uint32_t other)
{
	const struct berth_host *a = &search->cluster->hosts[node];
	const struct berth_host *b = &search->cluster->hosts[other];
	const uint64_t *overlaid = search->query->overlay.nodes;

	return a->kind == b->kind && a->weight == b->weight && a->count == b->count &&
	       !(overlaid &&
		 (berth_bits_test(overlaid, node) || berth_bits_test(overlaid, other))) &&
	       a->print == b->print;
}

static void gather_priced(const struct hunt *hunt)
{
	struct berth_search *search = hunt->search;
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;
	size_t previous = count;
	bool useful = false;

	search->moment = hunt->allowed;
	berth_pool_gather(search, scratch->touched);
	berth_bits_copy(scratch->waiting, scratch->touched, count);
	berth_bar_blocks(search, scratch->waiting);
	BERTH_FOR_EACH_BIT(node, scratch->waiting, count) {
		struct berth_bunch *bunch = &scratch->pool[search->pool_size];
		uint64_t bit = UINT64_C(1) << node % 64;

		if (previous / 64 == node / 64 && previous < count &&
		    same_jobs(search, node, previous)) {
			if (useful) {
				bunch[-1].nodes |= bit;
				berth_amount_add(&search->pooled, &bunch[-1].offer, 1);
			}
			continue;
		}
		previous = node;
		berth_pool_add(search, berth_state_at(search, node, &hunt->allowed), node / 64,
			       bit);
		useful = bunch < &scratch->pool[search->pool_size];
		if (useful)
			price(hunt, node, bunch);
	}
}

static void restate(const struct hunt *hunt, struct berth_pick *pick)
{
	struct berth_search *search = hunt->search;

	berth_amount_add(&search->picked, &pick->offer, -1);
	pick->state = berth_state_at(search, pick->node, &hunt->doomed);
	pick->offer = berth_memo_for(search->cluster, search->shape, pick->state)->offer;
	berth_amount_add(&search->picked, &pick->offer, 1);
}

/* Sets the doom of the victims from `first` on that stand together; true if the job still fits. */
static bool sentence(const struct hunt *hunt, uint32_t first, enum berth_doom doom)
{
	struct berth_search *search = hunt->search;
	const struct berth_offered *offered = search->cluster->offered;
	uint32_t i = first;

	berth_doom(search->cluster, offered[first].tenant, doom);
	do {
		const struct berth_tenant *tenant = offered[i].tenant;

		for (uint32_t n = 0; tenant && n < tenant->node_count; n++)
			if (berth_bits_test(search->scratch->chosen, tenant->nodes[n]))
				restate(hunt,
					&search->scratch->picks
						 [search->scratch->numbers[tenant->nodes[n]]]);
	} while (++i < search->cluster->offered_count && offered[i].victim.attached);
	return search->picked.nodes == search->pick_count &&
	       berth_covers(&search->picked, &search->need.least);
}

/* Whether offers that add up are sure to be settled. */
static bool offers_are_exact(const struct berth_search *search)
{
	const struct berth_outline *outline = &search->shape->outline;
	bool exact = !search->request->required_tasks &&
		     (!outline->want_count || outline->least_tasks == outline->most_tasks);

	for (uint32_t w = 0; w < outline->want_count; w++)
		exact &= search->shape->wants[w].basis != BERTH_PER_JOB;
	return exact;
}

/* The first `count` suspects have been spared on trust, and are doomed again if that was wrong. */
static void confirm_reprieves(const struct hunt *hunt, uint32_t count)
{
	if (count && !berth_settle(hunt->search))
		while (count--)
			sentence(hunt, hunt->suspects[count].tenant->victim, BERTH_DOOMED);
}

static void spare_whom_possible(const struct hunt *hunt)
{
	struct berth_search *search = hunt->search;
	const struct berth_offered *offered = search->cluster->offered;
	bool exact = offers_are_exact(search);
	/* Settling takes longer the wider the job, so a wide one has several confirmed at once. */
	uint32_t batch = berth_divide_up(search->pick_count, NODES_TO_A_REPRIEVE);
	uint32_t pending = 0;

	for (uint32_t i = hunt->allowed.victims; i--;) {
		if (!offered[i].tried || offered[i].victim.attached || !offered[i].tenant ||
		    offered[i].tenant->doom != BERTH_DOOMED)
			continue;
		if (!sentence(hunt, i, BERTH_SPARED))
			sentence(hunt, i, BERTH_DOOMED);
		else if (!exact)
			hunt->suspects[pending++].tenant = offered[i].tenant;
		if (pending == batch) {
			confirm_reprieves(hunt, pending);
			pending = 0;
		}
	}
	confirm_reprieves(hunt, pending);
}

static void doom_all_on_picks(const struct hunt *hunt)
{
	struct berth_search *search = hunt->search;

	for (uint32_t i = 0; i < search->pick_count; i++)
		for (uint32_t count = list_suspects(hunt, search->scratch->picks[i].node); count--;)
			berth_doom(search->cluster, hunt->suspects[count].tenant, BERTH_DOOMED);
}

static bool settle_with_doomed(const struct hunt *hunt)
{
	struct berth_search *search = hunt->search;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		search->scratch->numbers[search->scratch->picks[i].node] = i;
		restate(hunt, &search->scratch->picks[i]);
	}
	return berth_covers(&search->picked, &search->need.least) && berth_settle(search);
}

static bool prices_are_even(const struct berth_search *search)
{
	const struct berth_bunch *pool = search->scratch->pool;

	for (uint32_t i = 1; i < search->pool_size; i++)
		if (pool[i].weight != pool[0].weight || pool[i].grade != pool[0].grade)
			return false;
	return search->pool_size > 1;
}

static void mark_signalled(const struct hunt *hunt, enum berth_doom doom)
{
	struct berth_cluster *cluster = hunt->search->cluster;

	for (uint32_t i = 0; i < hunt->signalled; i++)
		if (cluster->offered[i].tenant && cluster->offered[i].tenant->doom != BERTH_LOST)
			berth_doom(cluster, cluster->offered[i].tenant, doom);
}

static bool choose_victims(const struct hunt *hunt, bool only_if_even)
{
	struct berth_search *search = hunt->search;

	gather_priced(hunt);
	search->effort += PRICING_EFFORT * (uint64_t)hunt->helped;
	if (only_if_even && !prices_are_even(search))
		return false;
	if (!berth_choose(search))
		return false;
	search->moment = hunt->doomed;
	/* A signalled job that bars a block must be seen there, or it would be spared below. */
	mark_signalled(hunt, BERTH_SPARED);
	berth_clear_blocks(search);
	mark_signalled(hunt, BERTH_DOOMED);
	for (uint32_t i = 0; i < search->pick_count; i++)
		clear_node(hunt, search->scratch->picks[i].node, &search->scratch->picks[i].offer);
	/* Even shares do not suit a job on uneven nodes. */
	if (!settle_with_doomed(hunt)) {
		doom_all_on_picks(hunt);
		if (!settle_with_doomed(hunt))
			return false;
	}
	spare_whom_possible(hunt);
	return berth_settle(search);
}

/* Of a rank's jobs on one node, the first speaks for all. */
static bool speaks_first(const struct berth_host *host, const struct berth_tenant *tenant,
			 const struct berth_moment *before)
{
	for (uint32_t i = 0; i < host->count; i++) {
		const struct berth_tenant *other = berth_holding_at(host, i)->tenant;

		if (other->eviction && other->victim >= before->victims &&
		    other->victim < tenant->victim)
			return false;
	}
	return true;
}

/* Adds what the tenant's nodes gain from the open ranks over the moment `before`. */
static void consider(struct hunt *hunt, const struct berth_tenant *tenant,
		     const struct berth_moment *before)
{
	struct berth_search *search = hunt->search;
	struct berth_scratch *scratch = search->scratch;
	struct berth_offer was = { 0 };
	struct berth_offer is = { 0 };
	uint32_t previous = UINT32_MAX;
	bool first = false;

	for (uint32_t n = 0; n < tenant->node_count; n++) {
		uint32_t node = tenant->nodes[n];

		if (!berth_bits_test(scratch->candidates, node))
			continue;
		if (previous == UINT32_MAX || !same_jobs(search, node, previous)) {
			previous = node;
			first = speaks_first(&search->cluster->hosts[node], tenant, before);
			if (first) {
				was = berth_offer_at(search, node, before);
				is = berth_offer_at(search, node, &hunt->allowed);
			}
		}
		if (!first)
			continue;
		berth_amount_add(&hunt->amount, &was, -1);
		berth_amount_add(&hunt->amount, &is, 1);
		if (is.tasks)
			berth_bits_set(scratch->touched, node);
		hunt->helped += is.tasks && !is.shortfall;
	}
}

static bool open_ranks(struct hunt *hunt)
{
	struct berth_search *search = hunt->search;
	const struct berth_offered *offered = search->cluster->offered;
	uint32_t count = search->cluster->offered_count;
	uint32_t wanted = berth_min(search->need.wanted_nodes, search->cluster->node_count);
	uint32_t failures = 0;

	for (uint32_t first = hunt->allowed.victims, end; first < count; first = end) {
		struct berth_moment before = hunt->allowed;
		/* The next sample to be tried. A job far wider than the samples goes straight to
		 * the larger. */
		uint32_t sample = wanted < SAMPLE ? EVEN_SAMPLE : SAMPLE;

		/* Offers that add up may still not fit; then ranks are opened in growing steps. */
		end = first + 1 +
		      (berth_is_weary(search) ? first
		       : failures > SAMPLE    ? first / 8
					      : 0);
		end = berth_min(end, count);
		while (end < count &&
		       (!offered[end].victim.next_rank || offered[end].victim.attached))
			end++;
		hunt->allowed.victims = end;
		for (uint32_t i = first; i < end; i++) {
			if (offered[i].tenant)
				consider(hunt, offered[i].tenant, &before);
			if (!sample || hunt->helped < wanted + sample ||
			    !berth_covers(&hunt->amount, &search->need.least))
				continue;
			if (choose_victims(hunt, sample == EVEN_SAMPLE))
				return true;
			sample = sample == EVEN_SAMPLE ? SAMPLE : 0;
		}
		if (berth_covers(&hunt->amount, &search->need.least)) {
			if (choose_victims(hunt, false))
				return true;
			failures++;
		}
	}
	return false;
}

static uint32_t most_holdings(const struct berth_cluster *cluster)
{
	return berth_min(cluster->offered_count, cluster->tenants.count);
}

static void doom_in_advance(const struct hunt *hunt, const struct berth_tenant *tenant,
			    enum berth_doom doom)
{
	struct berth_scratch *scratch = hunt->search->scratch;

	berth_doom(hunt->search->cluster, tenant, doom);
	for (uint32_t n = 0; n < tenant->node_count; n++)
		if (berth_bits_test(scratch->candidates, tenant->nodes[n]))
			berth_bits_set(scratch->touched, tenant->nodes[n]);
}

/* No node is priced for them, and as they lead the offer they are the last to be spared. */
static void doom_signalled(struct hunt *hunt)
{
	const struct berth_cluster *cluster = hunt->search->cluster;
	uint32_t i = 0;

	for (; i < cluster->offered_count && cluster->offered[i].victim.signalled; i++)
		if (cluster->offered[i].tenant)
			doom_in_advance(hunt, cluster->offered[i].tenant, BERTH_DOOMED);
	hunt->allowed.victims = hunt->signalled = i;
}

static bool hunt_victims(struct hunt *hunt)
{
	struct berth_search *search = hunt->search;
	struct berth_cluster *cluster = search->cluster;
	const struct berth_query *query = search->query;

	berth_bits_clear_all(search->scratch->touched, cluster->node_count);
	if (!hunt->allowed.suspend_only)
		doom_signalled(hunt);
	for (uint32_t i = 0; i < query->lost_count; i++) {
		const struct berth_tenant *tenant = berth_tenant_find(cluster, query->lost[i]);

		if (tenant && tenant->eviction)
			doom_in_advance(hunt, tenant, BERTH_LOST);
	}
	gather_priced(hunt);
	hunt->amount = search->pooled;
	if (berth_covers(&hunt->amount, &search->need.least) && choose_victims(hunt, false))
		return true;
	/* Nodes in barred blocks are missing from that amount, which would then be too low. */
	if (berth_blocks_matter(search))
		hunt->amount = (struct berth_amount){ INT32_MAX,
						      INT64_MAX / 2,
						      { INT64_MAX / 2, INT64_MAX / 2 } };
	return open_ranks(hunt);
}

/* The shape depends on the need. False if memory is short. */
static bool aim_at(struct berth_search *search, struct berth_need need)
{
	search->need = need;
	search->shape = berth_shape_of(search->cluster, search->request, &need);
	search->cluster->short_of_memory |= !search->shape;
	return search->shape;
}

/* Gathers the nodes that have room with the victims gone, and no other job. */
static void gather_freed(struct hunt hunt)
{
	hunt.allowed = hunt.doomed;
	gather_priced(&hunt);
}

/* Chooses again among the nodes that have room with the victims gone, and spares any now needless.
 */
static bool choose_among_freed(const struct hunt *hunt, struct berth_need need)
{
	if (!aim_at(hunt->search, need))
		return false;
	gather_freed(*hunt);
	if (!berth_choose(hunt->search) || !settle_with_doomed(hunt))
		return false;
	spare_whom_possible(hunt);
	return berth_settle(hunt->search);
}

/* Victims may free more nodes than the job needs, and it then takes those that it wants. */
static bool take_freed_nodes(const struct hunt *hunt, struct berth_need wanted)
{
	struct berth_search *search = hunt->search;
	struct berth_need fewest = search->need;

	if (search->pick_count >= (search->request->sizes ? wanted.max_nodes : wanted.wanted_nodes))
		return true;
	gather_freed(*hunt);
	if (search->pooled.nodes <= search->pick_count)
		return true;
	search->smallest_size_first = false;
	if (choose_among_freed(hunt, wanted))
		return true;
	search->smallest_size_first = true;
	return choose_among_freed(hunt, fewest);
}

/*
 * Nobody is preempted for nodes that a job can do without. It would not even get them: it starts
 * as soon as the first of its victims have gone.
 */
static bool hunt_for_fewest_nodes(struct hunt *hunt)
{
	struct berth_search *search = hunt->search;
	struct berth_need wanted = search->need;
	struct berth_need fewest = wanted;

	if (wanted.wanted_nodes <= wanted.least.nodes && !search->request->sizes)
		return hunt_victims(hunt);
	fewest.wanted_nodes = fewest.least.nodes;
	search->smallest_size_first = true;

	bool fits = aim_at(search, fewest) && hunt_victims(hunt) && take_freed_nodes(hunt, wanted);

	search->smallest_size_first = false;
	return aim_at(search, wanted) && fits;
}

bool berth_preempt(struct berth_search *search, bool suspend_only, struct berth_decision *decision)
{
	if (search->query->chooser)
		return !suspend_only && berth_preempt_for_chooser(search, decision);

	struct berth_cluster *cluster = search->cluster;
	struct berth_moment moment = search->moment;
	struct hunt hunt = {
		.search = search,
		.allowed = { .time = moment.time, .suspend_only = suspend_only, .doomed = true },
		.doomed = { .time = moment.time, .doomed = true },
		.suspects = malloc((most_holdings(cluster) + 1) * sizeof(struct suspect)),
	};

	cluster->short_of_memory |= !hunt.suspects;

	bool fits = hunt.suspects && hunt_for_fewest_nodes(&hunt);
	uint32_t end = search->query->lost_count ? cluster->offered_count : hunt.allowed.victims;

	berth_close_trial(cluster, end, fits ? decision : NULL);
	search->moment = moment;
	free(hunt.suspects);
	return fits;
}
