/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses victims. Ranks are opened one by one until the job fits with all their
 * jobs gone. Each node that this helps is priced by the victims that it alone
 * needs, the cheapest nodes are chosen, and then every victim that the job can do without is
 * unmarked.
 */
#include "cons/plan/preempt.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "cons/index/node_entry.h"
#include "cons/index/node_usage.h"
#include "cons/index/preemptees.h"
#include "cons/index/view_key.h"
#include "cons/plan/selector_preempt.h"
#include "cons/select/candidates.h"
#include "cons/select/choose.h"
#include "cons/select/context.h"
#include "cons/select/distribute.h"
#include "cons/select/picks.h"
#include "cons/select/scratch.h"
#include "cons/select/whole_blocks.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

#include <stdlib.h>

/* Nodes priced beyond those that the job needs, once there are enough. */
#define SAMPLE 64
/* Or only so many if they all cost the same, as where the victims are an array's tasks. */
#define EVEN_SAMPLE 12

/* On a node with more victims than this, none is swapped for a smaller one. */
#define MOST_TO_SWAP 16

/* One unmarking is confirmed at a time for each so many nodes of the job. */
#define NODES_PER_CONFIRMATION 16

/* Pricing a node is as much work as choosing among so many. */
#define PRICING_EFFORT 8

/* After SAMPLE failures, each step opens a further part of the ranks that are open already. */
#define RANK_STEP_DIVISOR 8

/* In fixed point: one victim, and all of a node. */
#define WHOLE_JOB 1024
#define WHOLE_SIZE 65536

/*
 * A node's price takes the place of its weight. From the top: a bit that puts it after every node
 * that needs no victim, then the number of victims, then their size. That bit is above any real
 * weight with its penalties, yet low enough for the weights of a run of nodes to be added up.
 */
#define PRICED_BIT 47
#define JOB_BITS 18
#define SIZE_BITS 16

struct preempt_search {
	struct berth_search *search;
	struct berth_moment allowed; /* with every job of the open ranks gone */
	struct berth_moment marked;
	struct berth_amount amount; /* at least what the nodes could give */
	uint32_t helped;	    /* nodes that gained a node fit */
	uint32_t signalled;	    /* how many of the first preemptees cost nothing */
	struct node_preemptee *on_node_list;
	uint32_t *unconfirmed; /* preemptees unmarked since the job was last distributed */
};

/* A job on one node that may become a victim. */
struct node_preemptee {
	struct berth_job_entry *job_entry;
	uint64_t size;
};

static bool serves(const struct preempt_search *preempt, uint32_t node,
		   const struct berth_node_fit *goal)
{
	struct berth_node_fit node_fit = berth_node_fit_at(preempt->search, node, &preempt->marked);

	return node_fit.tasks && node_fit.shortfall <= goal->shortfall;
}

/* The mean part of the node's cores, memory and devices that a job holds. */
static uint64_t size_of(const struct berth_node_alloc *alloc,
			const struct berth_node_class *node_class)
{
	uint64_t size =
		berth_bits_count(alloc->data, node_class->cores) * WHOLE_SIZE / node_class->cores;

	if (node_class->node.memory)
		size += berth_times(berth_min(alloc->memory, node_class->node.memory), WHOLE_SIZE) /
			node_class->node.memory;
	for (uint32_t slot = 0; slot < node_class->node.slot_count; slot++)
		size += alloc->data[node_class->words + slot]
				? WHOLE_SIZE / node_class->node.slot_count
				: 0;
	return size / 3; /* cores, memory and devices */
}

/* Lists the node's jobs that may yet be marked, in the order in which to unmark them. */
static uint32_t list_preemptees_on(const struct preempt_search *preempt, uint32_t node)
{
	const struct berth_node_entry *node_entry = &preempt->search->cluster->nodes[node];
	const struct berth_view_key *view_key = &preempt->search->view->view_key;
	struct node_preemptee *on_node_list = preempt->on_node_list;
	uint32_t count = 0;

	for (uint32_t i = 0; i < node_entry->count; i++) {
		const struct berth_node_alloc *alloc = berth_node_alloc_at(node_entry, i);

		if (berth_eviction_at(alloc, view_key, &preempt->marked) ||
		    !berth_eviction_at(alloc, view_key, &preempt->allowed))
			continue;

		struct node_preemptee on_node = { alloc->job_entry,
						  size_of(alloc, node_entry->node_class) };
		uint32_t place = count++;

		for (; place && (on_node_list[place - 1].size > on_node.size ||
				 (on_node_list[place - 1].size == on_node.size &&
				  on_node_list[place - 1].job_entry->preemptee_index <
					  on_node.job_entry->preemptee_index));
		     place--)
			on_node_list[place] = on_node_list[place - 1];
		on_node_list[place] = on_node;
	}
	return count;
}

static void swap_for_smaller(const struct preempt_search *preempt, uint32_t node, uint32_t count,
			     const struct berth_node_fit *goal)
{
	struct berth_cluster *cluster = preempt->search->cluster;
	const struct node_preemptee *on_node_list = preempt->on_node_list;

	for (uint32_t large = 1; large < count; large++) {
		for (uint32_t small = 0; on_node_list[large].job_entry->mark &&
					 on_node_list[small].size < on_node_list[large].size;
		     small++) {
			if (on_node_list[small].job_entry->mark)
				continue;
			berth_mark_victim(cluster, on_node_list[large].job_entry, BERTH_UNMARKED);
			berth_mark_victim(cluster, on_node_list[small].job_entry, BERTH_MARKED);
			if (serves(preempt, node, goal))
				break;
			berth_mark_victim(cluster, on_node_list[small].job_entry, BERTH_UNMARKED);
			berth_mark_victim(cluster, on_node_list[large].job_entry, BERTH_MARKED);
		}
	}
}

/* Marks few and small jobs, so that the node gives `goal`. Returns how many it weighed. */
static uint32_t clear_node(const struct preempt_search *preempt, uint32_t node,
			   const struct berth_node_fit *goal)
{
	struct berth_cluster *cluster = preempt->search->cluster;
	uint32_t count = list_preemptees_on(preempt, node);

	for (uint32_t i = 0; i < count; i++)
		berth_mark_victim(cluster, preempt->on_node_list[i].job_entry, BERTH_MARKED);
	for (uint32_t i = 0; i < count; i++) {
		berth_mark_victim(cluster, preempt->on_node_list[i].job_entry, BERTH_UNMARKED);
		if (!serves(preempt, node, goal))
			berth_mark_victim(cluster, preempt->on_node_list[i].job_entry,
					  BERTH_MARKED);
	}
	if (count <= MOST_TO_SWAP)
		swap_for_smaller(preempt, node, count, goal);
	return count;
}

/* A victim on several of the job's nodes is paid for only once, so each bears a part. */
static void price(const struct preempt_search *preempt, uint32_t node,
		  struct berth_candidate_group *group)
{
	uint32_t count = clear_node(preempt, node, &group->node_fit);
	uint64_t jobs = 0;
	uint64_t size = 0;
	uint32_t latest = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct berth_job_entry *job_entry = preempt->on_node_list[i].job_entry;

		if (!job_entry->mark)
			continue;
		jobs += berth_divide_up(
			WHOLE_JOB,
			berth_min(job_entry->node_count, preempt->search->job_totals.wanted_nodes));
		size += preempt->on_node_list[i].size;
		latest = berth_max(latest, job_entry->preemptee_index);
		berth_mark_victim(preempt->search->cluster, job_entry, BERTH_UNMARKED);
	}
	if (!jobs)
		return;
	jobs = berth_min(jobs, (1U << JOB_BITS) - 1);
	size = berth_min(size, (1U << SIZE_BITS) - 1);
	group->weight = UINT64_C(1) << PRICED_BIT | jobs << (PRICED_BIT - JOB_BITS) |
			size << (PRICED_BIT - JOB_BITS - SIZE_BITS);
	/* Among equal prices, the victims that come earlier in the caller's list go first. */
	group->cost = latest;
}

static bool same_jobs(const struct berth_search *search, uint32_t node, uint32_t other)
{
	const struct berth_node_entry *a = &search->cluster->nodes[node];
	const struct berth_node_entry *b = &search->cluster->nodes[other];
	const uint64_t *overlaid = search->query->overlay.nodes;

	return a->node_class == b->node_class && a->weight == b->weight && a->count == b->count &&
	       !(overlaid &&
		 (berth_bits_test(overlaid, node) || berth_bits_test(overlaid, other))) &&
	       a->checksum == b->checksum;
}

static void gather_priced(const struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;
	size_t previous = count;
	bool useful = false;

	search->moment = preempt->allowed;
	berth_candidates_gather(search, scratch->touched);
	berth_bits_copy(scratch->to_price, scratch->touched, count);
	berth_bar_blocks(search, scratch->to_price);
	BERTH_FOR_EACH_BIT(node, scratch->to_price, count) {
		struct berth_candidate_group *group = &scratch->groups[search->group_count];
		uint64_t bit = UINT64_C(1) << node % 64;

		if (previous / 64 == node / 64 && previous < count &&
		    same_jobs(search, node, previous)) {
			if (useful) {
				group[-1].nodes |= bit;
				berth_amount_add(&search->gathered, &group[-1].node_fit, 1);
			}
			continue;
		}
		previous = node;
		berth_candidates_add(search, berth_state_at(search, node, &preempt->allowed),
				     node / 64, bit);
		useful = group < &scratch->groups[search->group_count];
		if (useful)
			price(preempt, node, group);
	}
}

static void update_pick(const struct preempt_search *preempt, struct berth_pick *pick)
{
	struct berth_search *search = preempt->search;

	berth_amount_add(&search->picked, &pick->node_fit, -1);
	pick->state = berth_state_at(search, pick->node, &preempt->marked);
	pick->node_fit = berth_memo_for(search->cluster, search->shape, pick->state)->node_fit;
	berth_amount_add(&search->picked, &pick->node_fit, 1);
}

/* Sets the mark of the victims from `first` on that stand together; true if the job still fits. */
static bool set_mark(const struct preempt_search *preempt, uint32_t first,
		     enum berth_victim_mark mark)
{
	struct berth_search *search = preempt->search;
	const struct berth_preemptee *preemptees = search->cluster->preemptees;
	uint32_t i = first;

	berth_mark_victim(search->cluster, preemptees[first].job_entry, mark);
	do {
		const struct berth_job_entry *job_entry = preemptees[i].job_entry;

		for (uint32_t n = 0; job_entry && n < job_entry->node_count; n++)
			if (berth_bits_test(search->scratch->chosen, job_entry->nodes[n]))
				update_pick(preempt,
					    &search->scratch->picks[search->scratch->pick_of_node
									    [job_entry->nodes[n]]]);
	} while (++i < search->cluster->preemptee_count && preemptees[i].victim.attached);
	return search->picked.nodes == search->pick_count &&
	       berth_covers(&search->picked, &search->job_totals.least);
}

/* Whether node fits that add up are sure to be distributed. */
static bool node_fits_are_exact(const struct berth_search *search)
{
	const struct berth_shape_key *key = &search->shape->key;
	bool exact = !search->request->required_tasks &&
		     (!key->gres_count || key->least_tasks == key->most_tasks);

	for (uint32_t g = 0; g < key->gres_count; g++)
		exact &= search->shape->gres_requests[g].basis != BERTH_PER_JOB;
	return exact;
}

/* The first `count` unconfirmed are marked again if the job cannot do without them. */
static void confirm_unmarked(const struct preempt_search *preempt, uint32_t count)
{
	if (count && !berth_distribute(preempt->search))
		while (count--)
			set_mark(preempt, preempt->unconfirmed[count], BERTH_MARKED);
}

static void unmark_needless(const struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;
	const struct berth_preemptee *preemptees = search->cluster->preemptees;
	bool exact = node_fits_are_exact(search);
	/* A wide job is slow to distribute, so it has several confirmed at once. */
	uint32_t batch = berth_divide_up(search->pick_count, NODES_PER_CONFIRMATION);
	uint32_t pending = 0;

	for (uint32_t i = preempt->allowed.preemptees; i--;) {
		if (!preemptees[i].tried || preemptees[i].victim.attached ||
		    !preemptees[i].job_entry || preemptees[i].job_entry->mark != BERTH_MARKED)
			continue;
		if (!set_mark(preempt, i, BERTH_UNMARKED))
			set_mark(preempt, i, BERTH_MARKED);
		else if (!exact)
			preempt->unconfirmed[pending++] = i;
		if (pending == batch) {
			confirm_unmarked(preempt, pending);
			pending = 0;
		}
	}
	confirm_unmarked(preempt, pending);
}

static void mark_all_on_picks(const struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;

	for (uint32_t i = 0; i < search->pick_count; i++)
		for (uint32_t count = list_preemptees_on(preempt, search->scratch->picks[i].node);
		     count--;)
			berth_mark_victim(search->cluster, preempt->on_node_list[count].job_entry,
					  BERTH_MARKED);
}

static bool distribute_with_marked(const struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		search->scratch->pick_of_node[search->scratch->picks[i].node] = i;
		update_pick(preempt, &search->scratch->picks[i]);
	}
	return berth_covers(&search->picked, &search->job_totals.least) && berth_distribute(search);
}

static bool prices_are_even(const struct berth_search *search)
{
	const struct berth_candidate_group *groups = search->scratch->groups;

	for (uint32_t i = 1; i < search->group_count; i++)
		if (groups[i].weight != groups[0].weight || groups[i].grade != groups[0].grade)
			return false;
	return search->group_count > 1;
}

static void mark_signalled(const struct preempt_search *preempt, enum berth_victim_mark mark)
{
	struct berth_cluster *cluster = preempt->search->cluster;

	for (uint32_t i = 0; i < preempt->signalled; i++)
		if (cluster->preemptees[i].job_entry &&
		    cluster->preemptees[i].job_entry->mark != BERTH_MARKED_FINAL)
			berth_mark_victim(cluster, cluster->preemptees[i].job_entry, mark);
}

static bool choose_victims(const struct preempt_search *preempt, bool only_if_even)
{
	struct berth_search *search = preempt->search;

	gather_priced(preempt);
	search->effort += PRICING_EFFORT * (uint64_t)preempt->helped;
	if (only_if_even && !prices_are_even(search))
		return false;
	if (!berth_choose(search))
		return false;
	search->moment = preempt->marked;
	/* A signalled job that bars a block must be seen there, or it would be unmarked below. */
	mark_signalled(preempt, BERTH_UNMARKED);
	berth_clear_blocks(search);
	mark_signalled(preempt, BERTH_MARKED);
	for (uint32_t i = 0; i < search->pick_count; i++)
		clear_node(preempt, search->scratch->picks[i].node,
			   &search->scratch->picks[i].node_fit);
	/* Even parts do not suit a job on uneven nodes. */
	if (!distribute_with_marked(preempt)) {
		mark_all_on_picks(preempt);
		if (!distribute_with_marked(preempt))
			return false;
	}
	unmark_needless(preempt);
	return berth_distribute(search);
}

/* A node is counted once for each rank, with the first of that rank's jobs on it. */
static bool is_first_of_rank(const struct berth_node_entry *node_entry,
			     const struct berth_job_entry *job_entry,
			     const struct berth_moment *before)
{
	for (uint32_t i = 0; i < node_entry->count; i++) {
		const struct berth_job_entry *other = berth_node_alloc_at(node_entry, i)->job_entry;

		if (other->eviction && other->preemptee_index >= before->preemptees &&
		    other->preemptee_index < job_entry->preemptee_index)
			return false;
	}
	return true;
}

/* Adds what the job's nodes gain from the open ranks over the moment `before`. */
static void consider(struct preempt_search *preempt, const struct berth_job_entry *job_entry,
		     const struct berth_moment *before)
{
	struct berth_search *search = preempt->search;
	struct berth_scratch *scratch = search->scratch;
	struct berth_node_fit was = { 0 };
	struct berth_node_fit is = { 0 };
	uint32_t previous = UINT32_MAX;
	bool first = false;

	for (uint32_t n = 0; n < job_entry->node_count; n++) {
		uint32_t node = job_entry->nodes[n];

		if (!berth_bits_test(scratch->candidates, node))
			continue;
		if (previous == UINT32_MAX || !same_jobs(search, node, previous)) {
			previous = node;
			first = is_first_of_rank(&search->cluster->nodes[node], job_entry, before);
			if (first) {
				was = berth_node_fit_at(search, node, before);
				is = berth_node_fit_at(search, node, &preempt->allowed);
			}
		}
		if (!first)
			continue;
		berth_amount_add(&preempt->amount, &was, -1);
		berth_amount_add(&preempt->amount, &is, 1);
		if (is.tasks)
			berth_bits_set(scratch->touched, node);
		preempt->helped += is.tasks && !is.shortfall;
	}
}

static bool open_ranks(struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;
	const struct berth_preemptee *preemptees = search->cluster->preemptees;
	uint32_t count = search->cluster->preemptee_count;
	uint32_t wanted = berth_min(search->job_totals.wanted_nodes, search->cluster->node_count);
	uint32_t failures = 0;

	for (uint32_t first = preempt->allowed.preemptees, end; first < count; first = end) {
		struct berth_moment before = preempt->allowed;
		/* The next sample to be tried. A job far wider than the samples goes straight to
		 * the larger. */
		uint32_t sample = wanted < SAMPLE ? EVEN_SAMPLE : SAMPLE;

		/* Node fits that add up may still fail; then ranks open in growing steps. */
		end = first + 1 +
		      (berth_is_over_budget(search) ? first
		       : failures > SAMPLE	    ? first / RANK_STEP_DIVISOR
						    : 0);
		end = berth_min(end, count);
		while (end < count &&
		       (!preemptees[end].victim.next_rank || preemptees[end].victim.attached))
			end++;
		preempt->allowed.preemptees = end;
		for (uint32_t i = first; i < end; i++) {
			if (preemptees[i].job_entry)
				consider(preempt, preemptees[i].job_entry, &before);
			if (!sample || preempt->helped < wanted + sample ||
			    !berth_covers(&preempt->amount, &search->job_totals.least))
				continue;
			if (choose_victims(preempt, sample == EVEN_SAMPLE))
				return true;
			sample = sample == EVEN_SAMPLE ? SAMPLE : 0;
		}
		if (berth_covers(&preempt->amount, &search->job_totals.least)) {
			if (choose_victims(preempt, false))
				return true;
			failures++;
		}
	}
	return false;
}

static uint32_t most_preemptees(const struct berth_cluster *cluster)
{
	return berth_min(cluster->preemptee_count, cluster->jobs.count);
}

static void mark_in_advance(const struct preempt_search *preempt,
			    const struct berth_job_entry *job_entry, enum berth_victim_mark mark)
{
	struct berth_scratch *scratch = preempt->search->scratch;

	berth_mark_victim(preempt->search->cluster, job_entry, mark);
	for (uint32_t n = 0; n < job_entry->node_count; n++)
		if (berth_bits_test(scratch->candidates, job_entry->nodes[n]))
			berth_bits_set(scratch->touched, job_entry->nodes[n]);
}

/* No node is priced for them, and as they come first they are the last to be unmarked. */
static void mark_signalled_in_advance(struct preempt_search *preempt)
{
	const struct berth_cluster *cluster = preempt->search->cluster;
	uint32_t i = 0;

	for (; i < cluster->preemptee_count && cluster->preemptees[i].victim.signalled; i++)
		if (cluster->preemptees[i].job_entry)
			mark_in_advance(preempt, cluster->preemptees[i].job_entry, BERTH_MARKED);
	preempt->allowed.preemptees = preempt->signalled = i;
}

static bool search_victims(struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;
	struct berth_cluster *cluster = search->cluster;
	const struct berth_query *query = search->query;

	berth_bits_clear_all(search->scratch->touched, cluster->node_count);
	if (!preempt->allowed.suspend_only)
		mark_signalled_in_advance(preempt);
	for (uint32_t i = 0; i < query->lost_count; i++) {
		const struct berth_job_entry *job_entry = berth_job_find(cluster, query->lost[i]);

		if (job_entry && job_entry->eviction)
			mark_in_advance(preempt, job_entry, BERTH_MARKED_FINAL);
	}
	gather_priced(preempt);
	preempt->amount = search->gathered;
	if (berth_covers(&preempt->amount, &search->job_totals.least) &&
	    choose_victims(preempt, false))
		return true;
	/* Nodes in barred blocks are missing from that amount, which would then be too low. */
	if (berth_blocks_matter(search))
		preempt->amount = (struct berth_amount){ INT32_MAX,
							 INT64_MAX / 2,
							 { INT64_MAX / 2, INT64_MAX / 2 } };
	return open_ranks(preempt);
}

/* The shape depends on the totals. False if memory is short. */
static bool aim_at(struct berth_search *search, struct berth_job_totals job_totals)
{
	search->job_totals = job_totals;
	search->shape = berth_shape_of(search->cluster, search->request, &job_totals);
	search->cluster->short_of_memory |= !search->shape;
	return search->shape;
}

/* Gathers the nodes that have room with the victims gone, and no other job. */
static void gather_freed(struct preempt_search preempt)
{
	preempt.allowed = preempt.marked;
	gather_priced(&preempt);
}

/* Chooses again among those nodes, and unmarks any victim that is now needless. */
static bool choose_among_freed(const struct preempt_search *preempt,
			       struct berth_job_totals job_totals)
{
	if (!aim_at(preempt->search, job_totals))
		return false;
	gather_freed(*preempt);
	if (!berth_choose(preempt->search) || !distribute_with_marked(preempt))
		return false;
	unmark_needless(preempt);
	return berth_distribute(preempt->search);
}

/* Victims may free more nodes than the job needs, and it then takes those that it wants. */
static bool take_freed_nodes(const struct preempt_search *preempt, struct berth_job_totals wanted)
{
	struct berth_search *search = preempt->search;
	struct berth_job_totals fewest = search->job_totals;

	if (search->pick_count >= (search->request->sizes ? wanted.max_nodes : wanted.wanted_nodes))
		return true;
	gather_freed(*preempt);
	if (search->gathered.nodes <= search->pick_count)
		return true;
	search->smallest_size_first = false;
	if (choose_among_freed(preempt, wanted))
		return true;
	search->smallest_size_first = true;
	return choose_among_freed(preempt, fewest);
}

/*
 * Nobody is preempted for nodes that a job can do without. It would not even get them: it starts
 * as soon as the first of its victims have gone.
 */
static bool search_on_fewest_nodes(struct preempt_search *preempt)
{
	struct berth_search *search = preempt->search;
	struct berth_job_totals wanted = search->job_totals;
	struct berth_job_totals fewest = wanted;

	if (wanted.wanted_nodes <= wanted.least.nodes && !search->request->sizes)
		return search_victims(preempt);
	fewest.wanted_nodes = fewest.least.nodes;
	search->smallest_size_first = true;

	bool fits = aim_at(search, fewest) && search_victims(preempt) &&
		    take_freed_nodes(preempt, wanted);

	search->smallest_size_first = false;
	return aim_at(search, wanted) && fits;
}

bool berth_preempt(struct berth_search *search, bool suspend_only, struct berth_decision *decision)
{
	if (search->query->node_selector)
		return !suspend_only && berth_preempt_for_selector(search, decision);

	struct berth_cluster *cluster = search->cluster;
	struct berth_moment moment = search->moment;
	struct preempt_search preempt = {
		.search = search,
		.allowed = { .time = moment.time, .suspend_only = suspend_only, .marked = true },
		.marked = { .time = moment.time, .marked = true },
		.on_node_list =
			malloc((most_preemptees(cluster) + 1) * sizeof(struct node_preemptee)),
		.unconfirmed = malloc((most_preemptees(cluster) + 1) * sizeof(uint32_t)),
	};

	bool ready = preempt.on_node_list && preempt.unconfirmed;

	cluster->short_of_memory |= !ready;

	bool fits = ready && search_on_fewest_nodes(&preempt);
	uint32_t end =
		search->query->lost_count ? cluster->preemptee_count : preempt.allowed.preemptees;

	berth_marks_clear(cluster, end, fits ? decision : NULL);
	search->moment = moment;
	free(preempt.on_node_list);
	free(preempt.unconfirmed);
	return fits;
}
