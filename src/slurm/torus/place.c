/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a job's test into a question for the block table, and serves as the decision's node
 * selector. */
#include "slurm/torus/place.h"

#include "torus/alloc/size.h"
#include "slurm/sync/state.h"
#include "slurm/torus/reservations.h"

static bool is_gone(void *input, const void *key)
{
	return berth_selector_gone(input, key);
}

static uint32_t cores_per_cnode(uint32_t node)
{
	return node_record_table_ptr[node]->tot_cores / BERTH_CNODES;
}

static void add_taken(void *input, uint32_t node, struct berth_cnodes *taken)
{
	const uint64_t *cores = berth_selector_taken(input, node);
	uint32_t each = cores_per_cnode(node);

	if (!each)
		berth_bits_set_range(taken->bits, 0, BERTH_CNODES);
	BERTH_FOR_EACH_BIT(core, cores, (size_t)each * BERTH_CNODES)
		berth_bits_set(taken->bits, core / each);
}

static bool choose(void *context, const struct berth_selector_input *input, uint64_t *chosen)
{
	struct selection *selection = context;
	struct berth_block_query query = {
		.spec = &selection->spec,
		.least = input->least,
		.wanted = input->wanted,
		.most = input->most,
		.cnodes = selection->cnodes,
		.usable = input->nodes,
		.required = selection->required,
		.ever = !selection->test || selection->test->mode == SELECT_MODE_TEST_ONLY,
		.gone = is_gone,
		.add_taken = add_taken,
		.context = (void *)input,
	};

	if (!query.ever && selection->plan.in_force)
		query.planned = &selection->plan.block;
	return berth_block_table_place(selection->machine->table, &query, &selection->placement) &&
	       berth_site_add_nodes(selection->machine->site, &selection->placement.block,
				    selection->machine->cells, chosen);
}

static bool obstructs(void *context, const void *key, bool on_chosen_node)
{
	const struct selection *selection = context;
	const struct berth_placement *other =
		berth_block_table_placement_of(selection->machine->table, key);

	return other ? berth_placements_clash(selection->machine->site, other,
					      &selection->placement)
		     : on_chosen_node;
}

static const struct berth_node_selector *selector_of(struct selection *selection)
{
	selection->node_selector = (struct berth_node_selector){ choose, obstructs, selection };
	return &selection->node_selector;
}

static bool needs_block(const struct torus_machine *machine, const struct job_test *test,
			const struct berth_request *request)
{
	if (request->required && berth_bits_any(request->required, machine->site->node_count))
		return touches_torus(machine, request->required);
	return partition_has_torus(machine, test->job->part_ptr);
}

static uint64_t least_midplane_memory(const struct berth_site *site)
{
	uint64_t least = UINT64_MAX;

	BERTH_FOR_EACH_BIT(index, site->nodes, site->node_count) {
		const node_record_t *node = node_record_table_ptr[index];

		least = MIN(least,
			    node->real_memory - MIN(node->mem_spec_limit, node->real_memory));
	}
	return least;
}

static void size_in_cnodes(struct selection *selection, const job_record_t *job,
			   struct berth_request *request)
{
	const struct berth_site *site = selection->machine->site;
	const node_record_t *midplane =
		node_record_table_ptr[berth_bits_next(site->nodes, site->node_count, 0)];
	struct berth_job_size size = {
		.nodes = request->min_nodes,
		.tasks = job->bit_flags & JOB_NTASKS_SET ? request->tasks : 0,
		.cpus = request->demand.min_cpus,
		.cpus_per_task = job->details->overcommit ? 0 : request->demand.cpus_per_task,
		.midplane_cpus = midplane->cpus,
		.whole_nodes = request->demand.flags & BERTH_WHOLE_NODE ||
			       midplane->tot_cores % BERTH_CNODES,
	};
	struct berth_block_need need = berth_size_job(site, &selection->spec, &size);

	request->min_nodes = need.nodes;
	if (!need.cnodes)
		return;
	selection->cnodes = need.cnodes;
	request->wanted_nodes = request->max_nodes = 1;
	request->demand.min_cpus = need.cnodes * (midplane->cpus / BERTH_CNODES);
	if (!(job->bit_flags & JOB_MEM_SET))
		berth_share_memory(&request->demand, need.cnodes, least_midplane_memory(site));
}

static void keep_within(struct selection *selection, const uint64_t *nodes,
			struct berth_query *query)
{
	size_t count = selection->machine->site->node_count;

	buffer_reserve(&selection->candidates, BERTH_WORDS(count));
	berth_bits_and(selection->candidates.at, query->candidates, nodes, count);
	query->candidates = selection->candidates.at;
}

static bool site_is_current(const struct torus_machine *machine)
{
	return machine->site && machine->site->node_count == adapter.node_count;
}

static bool fit_reservation(struct selection *selection, const slurmctld_resv_t *existing,
			    struct berth_request *request, struct berth_query *query)
{
	const struct torus_machine *machine = selection->machine;

	selection->spec = (struct berth_block_spec){ 0 };
	selection->required = request->required;
	selection->cnodes = 0;
	if (is_kept_as_block(machine, existing)) {
		keep_within(selection, machine->site->nodes, query);
		return can_take_nodes(machine, existing, request->min_nodes);
	}
	if (existing || !touches_torus(machine, query->candidates))
		return true;
	query->node_selector = selector_of(selection);
	return round_reservation(machine, request);
}

/* A reservation comes as a job without an id. One of cores or GRES is no block. */
static bool fit_reservation_job(struct selection *selection, struct berth_request *request,
				struct berth_query *query)
{
	const slurmctld_resv_t *existing = reservation_behind(
		selection->machine, selection->test->job, query->candidates, request->min_nodes);

	return !(request->demand.flags & BERTH_WHOLE_NODE ||
		 is_kept_as_block(selection->machine, existing)) ||
	       fit_reservation(selection, existing, request, query);
}

/* Such a job waits for its reservation to be a block again, and must not be refused meanwhile. */
static bool awaits_reservation(const struct selection *selection,
			       const struct berth_request *request)
{
	if (selection->test->mode != SELECT_MODE_TEST_ONLY ||
	    !has_lost_shape(selection->machine, selection->test->job->resv_ptr))
		return false;

	uint32_t size = berth_site_next_size(selection->machine->site, &selection->spec,
					     request->min_nodes);

	return size && (!request->max_nodes || size <= request->max_nodes);
}

bool selection_adjust_query(struct selection *selection, const struct job_test *test,
			    struct job_request *asked, struct berth_query *query)
{
	struct berth_request *request = &asked->request;
	const char *cause = berth_block_spec_parse(&selection->spec, test->job->network);

	selection->test = test;
	selection->cnodes = 0;
	selection->required = request->required;
	selection->needs_block = site_is_current(selection->machine) && test->job->job_id &&
				 needs_block(selection->machine, test, request);
	/* Jobs wait for the configuration to be corrected; none is refused meanwhile. */
	if (!site_is_current(selection->machine))
		return test->mode == SELECT_MODE_TEST_ONLY;
	if (!test->job->job_id)
		return fit_reservation_job(selection, request, query);
	if (!cause && !selection->needs_block && selection->spec.geometry.rank)
		cause = "a geometry needs nodes that are in a torus";
	if (!cause && !selection->machine->site->midplane &&
	    (selection->spec.cnodes || selection->spec.tasks_per_cnode))
		cause = "cnodes are for a machine with a bluegene.conf";
	if (cause) {
		if (test->mode == SELECT_MODE_TEST_ONLY)
			info("berth: %pJ: --network: %s", test->job, cause);
		return false;
	}
	if (!selection->needs_block) {
		keep_within(selection, selection->machine->outside, query);
		return true;
	}
	if (selection->machine->site->midplane)
		size_in_cnodes(selection, test->job, request);
	if (!selection->cnodes)
		request->demand.flags |= BERTH_WHOLE_NODE;
	if (request->demand.sharing == BERTH_SHARED_CORES)
		request->demand.sharing = BERTH_OWN_CORES;
	if (!awaits_reservation(selection, request))
		query->node_selector = selector_of(selection);
	return true;
}

/* A job smaller than a midplane gets the very cores that stand for its cnodes. */
static void give_cnodes(struct selection *selection, struct berth_allocation *allocation)
{
	struct berth_cnode_box box = berth_placement_box(&selection->placement);
	struct berth_cnodes members = berth_cnode_box_members(&box);
	const node_record_t *node = node_record_table_ptr[allocation->shares->node];
	size_t each = cores_per_cnode(node->index);

	buffer_reserve(&selection->cores, BERTH_WORDS(node->tot_cores));
	berth_bits_clear_all(selection->cores.at, node->tot_cores);
	BERTH_FOR_EACH_BIT(cnode, members.bits, BERTH_CNODES)
		berth_bits_set_range(selection->cores.at, cnode * each, (cnode + 1) * each);
	selection->share = *allocation->shares;
	selection->share.cores = selection->cores.at;
	selection->share.cpus = berth_cnode_box_size(&box) * (node->cpus / BERTH_CNODES);
	allocation->shares = &selection->share;
}

void selection_adjust_decision(struct selection *selection, const struct job_test *test,
			       struct berth_decision *decision)
{
	const job_record_t *last = decision->last;

	if (selection->pending_job == test->job && test->mode == SELECT_MODE_RUN_NOW)
		selection->pending_job = NULL;
	if (!selection->needs_block || test->mode == SELECT_MODE_TEST_ONLY)
		return;
	if (selection->cnodes)
		give_cnodes(selection, &decision->allocation);
	if (test->mode == SELECT_MODE_WILL_RUN) {
		const struct berth_torus *torus =
			berth_site_torus(selection->machine->site, &selection->placement.block);

		if (torus->wired)
			plan_note(&selection->plan, test, torus, &selection->placement.block,
				  MAX(last ? last->end_time : 0, test->from));
		return;
	}
	if (!selection->cnodes)
		require_whole_node(test->job);
	selection->pending_job = test->job;
	selection->pending_placement = selection->placement;
}

bool take_pending_placement(struct selection *selection, const job_record_t *job,
			    struct berth_placement *placement)
{
	if (selection->pending_job != job)
		return false;
	selection->pending_job = NULL;
	*placement = selection->pending_placement;
	return true;
}

void selection_reset(struct selection *selection)
{
	selection->pending_job = NULL;
	selection->plan = (struct plan){ 0 };
	buffer_free(&selection->cores);
	buffer_free(&selection->candidates);
}

bool selection_adjust_reservation(struct selection *selection, const slurmctld_resv_t *existing,
				  struct berth_request *request, struct berth_query *query)
{
	selection->test = NULL;
	return !site_is_current(selection->machine) ||
	       fit_reservation(selection, existing, request, query);
}
