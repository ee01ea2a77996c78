/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm replaces and adds a reservation's nodes a few at a time, and drops some without asking the
 * plugin. So its change is let through, and the agent then moves the reservation to a block.
 */
#include "slurm/torus/reservations.h"

#include <berth/torus_explain.h>

#include "slurm/compat/controller.h"
#include "slurm/compat/reservations.h"

#pragma weak avail_node_bitmap
#pragma weak resv_list

static const struct berth_block_spec any_shape;

/* With these, the admin has chosen the nodes or been promised that they stay. */
#define FIXED_NODES                                                                   \
	(RESERVE_FLAG_SPEC_NODES | RESERVE_FLAG_ALL_NODES | RESERVE_FLAG_PART_NODES | \
	 RESERVE_FLAG_STATIC | RESERVE_FLAG_MAINT)

static bool lies_in_toruses(const struct torus_machine *machine, bitstr_t *nodes)
{
	return nodes && size_of_bitmap(nodes) == machine->site->node_count &&
	       touches_torus(machine, words_of(nodes)) &&
	       !berth_bits_overlap(words_of(nodes), machine->outside, machine->site->node_count);
}

bool is_kept_as_block(const struct torus_machine *machine, const slurmctld_resv_t *reservation)
{
	return reservation && reservation->ctld_flags & RESV_CTLD_FULL_NODE &&
	       !(reservation->flags & FIXED_NODES) && !RESERVATION_HAS_GRES(reservation) &&
	       !xstrchr(reservation->features, '*') &&
	       lies_in_toruses(machine, reservation->node_bitmap) &&
	       berth_site_next_size(machine->site, &any_shape, reservation->node_cnt);
}

/* Wires are not reserved, so only the nodes count. */
static bool find_block(const struct torus_machine *machine, uint32_t size, bitstr_t *among,
		       bitstr_t *required, struct berth_placement *found)
{
	struct berth_block_query query = {
		.spec = &any_shape,
		.least = size,
		.wanted = size,
		.most = size,
		.usable = words_of(among),
		.required = required ? words_of(required) : NULL,
		.ever = true,
	};

	return size && berth_block_table_place(machine->table, &query, found);
}

bool has_lost_shape(const struct torus_machine *machine, const slurmctld_resv_t *reservation)
{
	struct berth_placement block;

	return is_kept_as_block(machine, reservation) &&
	       !find_block(machine, bit_set_count(reservation->node_bitmap),
			   reservation->node_bitmap, NULL, &block);
}

/* Its nodes that Slurm would not replace. */
static bitstr_t *sound_nodes(const slurmctld_resv_t *reservation)
{
	bitstr_t *nodes = bit_copy(reservation->node_bitmap);

	bit_and(nodes, avail_node_bitmap);
	if (reservation->flags & RESERVE_FLAG_REPLACE)
		bit_and(nodes, idle_node_bitmap);
	return nodes;
}

static time_t start_of(const slurmctld_resv_t *reservation)
{
	return reservation->start_time +
	       (reservation->flags & RESERVE_FLAG_TIME_FLOAT ? time(NULL) : 0);
}

/* One that repeats or floats is taken to meet any other. */
static bool may_meet(const slurmctld_resv_t *a, const slurmctld_resv_t *b)
{
	return (a->flags | b->flags) & (RESERVATION_REPEATS | RESERVE_FLAG_TIME_FLOAT) ||
	       (a->start_time < b->end_time && b->start_time < a->end_time);
}

static void drop_reserved(bitstr_t *nodes, const slurmctld_resv_t *reservation)
{
	void *all = list_iterator_create(resv_list);

	for (const slurmctld_resv_t *other; (other = list_next(all));)
		if (other != reservation && other->node_bitmap && may_meet(reservation, other) &&
		    !((other->flags | reservation->flags) &
		      (RESERVE_FLAG_MAINT | RESERVE_FLAG_OVERLAP)))
			bit_and_not(nodes, other->node_bitmap);
	list_iterator_destroy(all);
}

static void drop_busy(bitstr_t *nodes, const slurmctld_resv_t *reservation)
{
	void *all = list_iterator_create(job_list);
	time_t start = start_of(reservation);

	for (const job_record_t *job; (job = list_next(all));)
		if ((IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && job->node_bitmap &&
		    job->end_time > start && job->resv_ptr != reservation)
			bit_and_not(nodes, job->node_bitmap);
	list_iterator_destroy(all);
}

/* A node with just the features of a member meets whatever expression chose that. */
static void drop_other_features(bitstr_t *nodes, const slurmctld_resv_t *reservation)
{
	bitstr_t *alike = bit_alloc(node_record_count);

	BERTH_FOR_EACH_BIT(member, words_of(reservation->node_bitmap), (size_t)node_record_count) {
		if (bit_test(alike, (bitoff_t)member) || !node_record_table_ptr[member])
			continue;
		for (int i = 0; i < node_record_count; i++)
			if (node_record_table_ptr[i] &&
			    !xstrcmp(node_record_table_ptr[i]->features,
				     node_record_table_ptr[member]->features))
				bit_set(alike, i);
	}
	bit_and(nodes, alike);
	FREE_NULL_BITMAP(alike);
}

/* Nodes that Slurm could add to it. */
static bitstr_t *further_nodes(const slurmctld_resv_t *reservation)
{
	bitstr_t *nodes = bit_copy(avail_node_bitmap);

	if (reservation->part_ptr && reservation->part_ptr->node_bitmap)
		bit_and(nodes, reservation->part_ptr->node_bitmap);
	if (reservation->flags & RESERVE_FLAG_REPLACE)
		bit_and(nodes, idle_node_bitmap);
	if (reservation->features)
		drop_other_features(nodes, reservation);
	if (!(reservation->flags & RESERVE_FLAG_IGN_JOBS))
		drop_busy(nodes, reservation);
	drop_reserved(nodes, reservation);
	return nodes;
}

/* Prefers a block among its nodes, then one around them all, then one around those in use. */
static bool find_new_block(const struct torus_machine *machine, const slurmctld_resv_t *reservation,
			   uint32_t count, struct berth_placement *found)
{
	uint32_t size = berth_site_next_size(machine->site, &any_shape, count);
	bitstr_t *own = sound_nodes(reservation);
	bitstr_t *in_use = bit_copy(own);
	bitstr_t *all = further_nodes(reservation);

	bit_or(all, own);
	bit_and_not(in_use, idle_node_bitmap);

	bool fits = find_block(machine, size, own, NULL, found) ||
		    find_block(machine, size, all, own, found) ||
		    find_block(machine, size, all, in_use, found) ||
		    find_block(machine, size, all, NULL, found);

	FREE_NULL_BITMAP(own);
	FREE_NULL_BITMAP(in_use);
	FREE_NULL_BITMAP(all);
	return fits;
}

static void log_no_block(const struct torus_machine *machine, const slurmctld_resv_t *reservation,
			 uint32_t count)
{
	char cause[BERTH_REFUSAL_TEXT];
	uint32_t size = berth_site_next_size(machine->site, &any_shape, count);

	if (size)
		snprintf(cause, sizeof(cause), "no block of %u nodes is free for it", size);
	else
		berth_site_refusal(cause, machine->site, &any_shape, count);
	info("berth: reservation %s: %s", reservation->name, cause);
}

/* More nodes than it has to replace are growth. */
static uint32_t size_after(const slurmctld_resv_t *reservation, uint32_t count)
{
	bitstr_t *sound = sound_nodes(reservation);
	uint32_t unsound = reservation->node_cnt - bit_set_count(sound);

	FREE_NULL_BITMAP(sound);
	return reservation->node_cnt + (count > unsound ? count : 0);
}

bool can_take_nodes(const struct torus_machine *machine, const slurmctld_resv_t *reservation,
		    uint32_t count)
{
	uint32_t size = size_after(reservation, count);
	struct berth_placement block;

	if (find_new_block(machine, reservation, size, &block))
		return true;
	/* Slurm itself logs a replacement that fails, and tries again and again. */
	if (size > reservation->node_cnt)
		log_no_block(machine, reservation, size);
	return false;
}

static bool could_be_behind(const slurmctld_resv_t *reservation, const job_record_t *job,
			    const uint64_t *candidates)
{
	return job->tres_req_str && !xstrcmp(job->tres_req_str, reservation->tres_str) &&
	       job->details->begin_time == reservation->start_time && reservation->node_bitmap &&
	       !berth_bits_overlap(candidates, words_of(reservation->node_bitmap),
				   size_of_bitmap(reservation->node_bitmap));
}

/* The job has no name. So that none is refused for a twin's sake, one that has room comes first. */
const slurmctld_resv_t *reservation_behind(const struct torus_machine *machine,
					   const job_record_t *job, const uint64_t *candidates,
					   uint32_t count)
{
	const slurmctld_resv_t *found = NULL;
	void *all = list_iterator_create(resv_list);
	struct berth_placement block;

	for (const slurmctld_resv_t *each; (each = list_next(all));) {
		if (!could_be_behind(each, job, candidates))
			continue;
		if (!found || (is_kept_as_block(machine, found) &&
			       !find_new_block(machine, found, size_after(found, count), &block)))
			found = each;
	}
	list_iterator_destroy(all);
	return found;
}

bool round_reservation(const struct torus_machine *machine, struct berth_request *request)
{
	uint32_t size = berth_site_next_size(machine->site, &any_shape, request->min_nodes);
	char cause[BERTH_REFUSAL_TEXT];

	if (size == request->min_nodes)
		return true;
	berth_site_refusal(cause, machine->site, &any_shape, request->min_nodes);
	info("berth: a new reservation %s: %s", size ? "has to be rounded up" : "is refused",
	     cause);
	if (!size)
		return false;
	request->min_nodes = request->wanted_nodes = request->max_nodes = size;
	request->tasks = 0;
	return true;
}

/* Returns the nodes that it had. */
static bitstr_t *exchange_nodes(slurmctld_resv_t *reservation, bitstr_t *nodes)
{
	bitstr_t *old = reservation->node_bitmap;

	reservation->node_bitmap = nodes;
	reservation->node_cnt = bit_set_count(nodes);
	xfree(reservation->node_list);
	reservation->node_list = bitmap2node_name(nodes);
	return old;
}

/*
 * An update that named the nodes would stop Slurm from ever replacing them. One that changes
 * nothing still has Slurm check for overlaps, recount, tell accounting, mark the nodes and save.
 */
static bool move_to(const struct torus_machine *machine, slurmctld_resv_t *reservation,
		    const struct berth_block *block)
{
	bitstr_t *nodes = bit_alloc(node_record_count);
	const slurmctld_resv_t old = *reservation;
	time_t now = time(NULL);

	berth_site_add_nodes(machine->site, block, machine->cells, words_of(nodes));
	nodes = exchange_nodes(reservation, nodes);
	/* Slurm begins a new period of accounting only for a change that it sees, as in size. */
	if (reservation->node_cnt == old.node_cnt && start_of(reservation) < now) {
		reservation->start_time_prev = reservation->start_time;
		reservation->start_time = now;
	}

	bool moved = !refresh_reservation(reservation);

	if (!moved) {
		nodes = exchange_nodes(reservation, nodes);
		reservation->start_time_prev = old.start_time_prev;
		reservation->start_time = old.start_time;
	}
	FREE_NULL_BITMAP(nodes);
	return moved;
}

static bool reshape(const struct torus_machine *machine, slurmctld_resv_t *reservation)
{
	uint32_t count = reservation->node_cnt;
	struct berth_placement found;
	char cause[BERTH_REFUSAL_TEXT];

	if (!find_new_block(machine, reservation, count, &found) ||
	    !move_to(machine, reservation, &found.block))
		return false;
	if (reservation->node_cnt != count) {
		berth_site_refusal(cause, machine->site, &any_shape, count);
		info("berth: reservation %s is rounded up: %s", reservation->name, cause);
	}
	info("berth: reservation %s moves to %s, to be a block", reservation->name,
	     reservation->node_list);
	queue_job_scheduler();
	return true;
}

/* While a replacement is put off another node may fail, and then such a Slurm asks no more. */
static bool awaits_replacement(const struct torus_machine *machine,
			       const slurmctld_resv_t *reservation)
{
	return SLURM_ADDS_ONE_NODE_ONLY && is_kept_as_block(machine, reservation) &&
	       !bit_super_set(reservation->node_bitmap, avail_node_bitmap);
}

uint32_t reshape_reservations(const struct torus_machine *machine, bool log_waits)
{
	uint32_t waiting = 0;

	if (!resv_list)
		return 0;

	void *all = list_iterator_create(resv_list);

	for (slurmctld_resv_t *each; (each = list_next(all));) {
		if (!(has_lost_shape(machine, each) || awaits_replacement(machine, each)) ||
		    reshape(machine, each))
			continue;
		waiting++;
		if (log_waits)
			log_no_block(machine, each, each->node_cnt);
	}
	list_iterator_destroy(all);
	return waiting;
}
