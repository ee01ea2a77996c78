/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When Slurm asks the plugin for a step's nodes, it does not say how many. So Slurm chooses, and
 * before srun is answered the step changes places with idle nodes that are just like its own.
 */
#include "slurm/torus/steps.h"

#include "slurm/compat/controller.h"
#include "slurm/compat/fields.h"
#include "slurm/torus/jobs.h"
#include "torus/alloc/inside.h"
#include "torus/alloc/srun_options.h"

#pragma weak up_node_bitmap

/* Slurm keeps what a step uses in arrays with an entry for each of the job's nodes. */
struct exchange {
	uint32_t count;	       /* of those */
	uint32_t *destination; /* for each entry */
};

static bool is_normal(const step_record_t *step)
{
	return step->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID && step->step_node_bitmap;
}

/* The step's record keeps no trace of -w and its like, but for the command line. */
static bool leaves_nodes_open(const step_record_t *step)
{
	char *line = xstrdup(step->submit_line);
	struct berth_srun_options options;
	bool open = line && berth_srun_options_in(line, step->name, &options) &&
		    !options.values[BERTH_SRUN_WHICH_NODES];

	xfree(line);
	return open &&
	       (step->step_layout->task_dist & SLURM_DIST_STATE_BASE) != SLURM_DIST_ARBITRARY;
}

/* Ports and a switch plugin's resources have been set aside on the nodes that Slurm chose. */
static bool can_move(const step_record_t *step)
{
	const job_record_t *job = step->job_ptr;

	return is_normal(step) && step->step_layout && step->core_bitmap_job && !step->resv_ports &&
	       (!slurm_conf.switch_type || !xstrcmp(slurm_conf.switch_type, "switch/none")) &&
	       !job->het_job_id && step->step_id.step_het_comp == NO_VAL &&
	       !(step->flags & SSF_OVERLAP_FORCE) && step->step_layout->node_cnt > 1 &&
	       step->step_layout->node_cnt < job->node_cnt && leaves_nodes_open(step);
}

static bitstr_t *idle_nodes(const step_record_t *step)
{
	bitstr_t *idle = bit_copy(step->job_ptr->node_bitmap);
	void *steps = list_iterator_create(step->job_ptr->step_list);

	bit_and(idle, up_node_bitmap);
	for (const step_record_t *other; (other = list_next(steps));)
		if (other != step && is_normal(other) && !(other->flags & SSF_OVERLAP_FORCE))
			bit_and_not(idle, other->step_node_bitmap);
	list_iterator_destroy(steps);
	return idle;
}

/* NULL if no box is free. A step of a size that no box has gets the first nodes of a larger one. */
static bitstr_t *find_box(const struct torus_machine *machine, const struct berth_block *block,
			  uint32_t count, bitstr_t *idle)
{
	struct berth_inside inside;
	struct berth_block box;
	bitstr_t *nodes = NULL;

	if (berth_inside_init(&inside, machine->site, block) &&
	    berth_inside_find(&inside, &(struct berth_block_spec){ 0 }, count, words_of(idle),
			      &box)) {
		nodes = bit_alloc(node_record_count);
		for (uint32_t i = 0; i < count; i++)
			bit_set(nodes, berth_inside_node(&inside, &box, i));
	}
	berth_inside_free(&inside);
	return nodes;
}

static int gres_differs(void *entry, void *other_offset)
{
	const gres_job_state_t *held = ((gres_state_t *)entry)->gres_data;
	uint32_t offset = *(uint32_t *)other_offset;

	if (offset >= held->node_cnt)
		return held->node_cnt > 0;
	if (held->gres_cnt_node_alloc &&
	    held->gres_cnt_node_alloc[0] != held->gres_cnt_node_alloc[offset])
		return true;

	bitstr_t *first = held->gres_bit_alloc ? held->gres_bit_alloc[0] : NULL;
	bitstr_t *other = held->gres_bit_alloc ? held->gres_bit_alloc[offset] : NULL;

	return first && other ? !bit_equal(first, other) : first != other;
}

/* Whether the job has as much of its node at this offset as of its first, and the same cores. */
static bool holds_alike(const job_record_t *job, uint32_t offset, size_t cores)
{
	const job_resources_t *held = job->job_resrcs;

	for (size_t core = 0; core < cores; core++)
		if (berth_bits_test(words_of(held->core_bitmap), core) !=
		    berth_bits_test(words_of(held->core_bitmap), offset * cores + core))
			return false;
	return held->cpus[offset] == held->cpus[0] &&
	       (!held->memory_allocated ||
		held->memory_allocated[offset] == held->memory_allocated[0]) &&
	       !(job->gres_list_alloc &&
		 list_find_first(job->gres_list_alloc, gres_differs, &offset));
}

/*
 * Whether all the job's nodes are of one make, and it has the same of those in the two sets.
 * Features count, since a constraint may come from srun's environment.
 */
static bool nodes_are_alike(const job_record_t *job, bitstr_t *from, bitstr_t *to)
{
	const job_resources_t *held = job->job_resrcs;
	size_t cores = size_of_bitmap(held->core_bitmap) / held->nhosts;
	const node_record_t *first = node_record_table_ptr[bit_ffs(held->node_bitmap)];
	uint32_t offset = 0;

	BERTH_FOR_EACH_BIT(index, words_of(held->node_bitmap), size_of_bitmap(held->node_bitmap)) {
		const node_record_t *node = node_record_table_ptr[index];

		if (node->tot_cores != cores || node->tot_sockets != first->tot_sockets ||
		    node->tpc != first->tpc || node->protocol_version != first->protocol_version ||
		    xstrcmp(node->features_act, first->features_act))
			return false;
		if ((berth_bits_test(words_of(from), index) ||
		     berth_bits_test(words_of(to), index)) &&
		    !holds_alike(job, offset, cores))
			return false;
		offset++;
	}
	return true;
}

/* Sends the entries of one set of nodes to those of another as large, in order. */
static void pair_up(struct exchange *exchange, bitstr_t *job_nodes, bitstr_t *from, bitstr_t *to)
{
	uint32_t *targets = xcalloc(exchange->count, sizeof(uint32_t));
	uint32_t offset = 0;
	uint32_t count = 0;

	BERTH_FOR_EACH_BIT(node, words_of(job_nodes), size_of_bitmap(job_nodes)) {
		if (berth_bits_test(words_of(to), node))
			targets[count++] = offset;
		offset++;
	}
	offset = count = 0;
	BERTH_FOR_EACH_BIT(node, words_of(job_nodes), size_of_bitmap(job_nodes)) {
		if (berth_bits_test(words_of(from), node))
			exchange->destination[offset] = targets[count++];
		offset++;
	}
	xfree(targets);
}

/* The step's nodes keep their order, so what Slurm keeps for each of those stays right. */
static struct exchange plan_exchange(const job_resources_t *held, bitstr_t *from, bitstr_t *to)
{
	struct exchange exchange = { held->nhosts, xcalloc(held->nhosts, sizeof(uint32_t)) };
	bitstr_t *entered = bit_copy(to);
	bitstr_t *left = bit_copy(from);

	for (uint32_t offset = 0; offset < exchange.count; offset++)
		exchange.destination[offset] = offset;
	bit_and_not(entered, from);
	bit_and_not(left, to);
	pair_up(&exchange, held->node_bitmap, from, to);
	pair_up(&exchange, held->node_bitmap, entered, left);
	FREE_NULL_BITMAP(entered);
	FREE_NULL_BITMAP(left);
	return exchange;
}

/* These two accept NULL. */

static void move_entries(const struct exchange *exchange, void *array, size_t entry_size)
{
	if (!array)
		return;

	char *old =
		memcpy(xcalloc(exchange->count, entry_size), array, exchange->count * entry_size);

	for (uint32_t i = 0; i < exchange->count; i++)
		memcpy((char *)array + exchange->destination[i] * entry_size, old + i * entry_size,
		       entry_size);
	xfree(old);
}

static void move_bits(const struct exchange *exchange, bitstr_t *bits)
{
	if (!bits)
		return;

	bitstr_t *old = bit_copy(bits);
	size_t each = size_of_bitmap(bits) / exchange->count;

	for (uint32_t i = 0; i < exchange->count; i++)
		if (exchange->destination[i] != i)
			berth_bits_copy_range(words_of(bits), exchange->destination[i] * each,
					      words_of(old), i * each, each);
	FREE_NULL_BITMAP(old);
}

static void move_shares(const struct exchange *exchange, uint64_t ***shares)
{
	if (shares)
		move_entries(exchange, *shares, sizeof(uint64_t *));
}

static int move_job_gres(void *entry, void *context)
{
	const struct exchange *exchange = context;
	gres_job_state_t *state = ((gres_state_t *)entry)->gres_data;

	if (state->node_cnt != exchange->count)
		return 0;
	move_entries(exchange, state->gres_cnt_step_alloc, sizeof(uint64_t));
	move_entries(exchange, state->gres_bit_step_alloc, sizeof(bitstr_t *));
	move_shares(exchange, SHARES_BY_DEVICE(state, step_alloc));
	return 0;
}

static int move_step_gres(void *entry, void *context)
{
	const struct exchange *exchange = context;
	gres_step_state_t *state = ((gres_state_t *)entry)->gres_data;

	if (state->node_cnt != exchange->count)
		return 0;
	move_bits(exchange, state->node_in_use);
	move_entries(exchange, state->gres_cnt_node_alloc, sizeof(uint64_t));
	move_entries(exchange, state->gres_bit_alloc, sizeof(bitstr_t *));
	move_shares(exchange, SHARES_BY_DEVICE(state, alloc));
	return 0;
}

static void move_step(step_record_t *step, bitstr_t *nodes)
{
	job_resources_t *held = step->job_ptr->job_resrcs;
	struct exchange exchange = plan_exchange(held, step->step_node_bitmap, nodes);

	move_entries(&exchange, held->cpus_used, sizeof(*held->cpus_used));
	move_entries(&exchange, held->memory_used, sizeof(*held->memory_used));
	move_bits(&exchange, held->core_bitmap_used);
	move_bits(&exchange, step->core_bitmap_job);
	if (step->job_ptr->gres_list_alloc)
		list_for_each(step->job_ptr->gres_list_alloc, move_job_gres, &exchange);
	if (step->gres_list_req)
		list_for_each(step->gres_list_req, move_step_gres, &exchange);
	if (step->gres_list_alloc)
		list_for_each(step->gres_list_alloc, move_step_gres, &exchange);
	bit_copybits(step->step_node_bitmap, nodes);
	xfree(step->step_layout->node_list);
	step->step_layout->node_list = bitmap2node_name_sortable(nodes, false);
	xfree(exchange.destination);
}

void move_step_to_box(const struct torus_machine *machine, step_record_t *step)
{
	struct berth_placement place;

	if (!machine->site || machine->site->node_count != (uint32_t)node_record_count ||
	    !can_move(step) || !block_of(machine, step->job_ptr, &place))
		return;

	bitstr_t *idle = idle_nodes(step);
	bitstr_t *box = bit_super_set(step->step_node_bitmap, idle)
				? find_box(machine, &place.block,
					   bit_set_count(step->step_node_bitmap), idle)
				: NULL;

	if (box && !bit_equal(box, step->step_node_bitmap) &&
	    nodes_are_alike(step->job_ptr, step->step_node_bitmap, box))
		move_step(step, box);
	FREE_NULL_BITMAP(box);
	FREE_NULL_BITMAP(idle);
}
