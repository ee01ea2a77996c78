/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a job's test into a question for the block table, and serves as the decision's chooser. */
#include "torus.h"
#include "torus/alloc/size.h"

/* The test in progress. */
static struct {
	const struct job_test *test; /* NULL for a reservation that comes without one */
	struct berth_block_spec spec;
	const uint64_t *required;
	uint32_t cnodes; /* 0 for whole nodes */
	bool shaped;
	struct berth_placement placement;
	struct berth_share share;
	uint64_t *cores, *candidates;
} now;

static struct {
	const job_record_t *job;
	struct berth_placement placement;
} pending;

static bool is_gone(void *scene, const void *key)
{
	return berth_scene_gone(scene, key);
}

static uint32_t cores_per_cnode(uint32_t node)
{
	return node_record_table_ptr[node]->tot_cores / BERTH_CNODES;
}

static void add_taken(void *scene, uint32_t node, struct berth_cnodes *taken)
{
	const uint64_t *cores = berth_scene_taken(scene, node);
	uint32_t each = cores_per_cnode(node);

	if (!each)
		berth_bits_set_range(taken->bits, 0, BERTH_CNODES);
	BERTH_FOR_EACH_BIT(core, cores, (size_t)each * BERTH_CNODES)
		berth_bits_set(taken->bits, core / each);
}

static bool choose(void *unused, const struct berth_scene *scene, uint64_t *chosen)
{
	struct berth_block_query query = {
		.spec = &now.spec,
		.least = scene->least,
		.wanted = scene->wanted,
		.most = scene->most,
		.cnodes = now.cnodes,
		.usable = scene->nodes,
		.required = now.required,
		.ever = !now.test || now.test->mode == SELECT_MODE_TEST_ONLY,
		.gone = is_gone,
		.add_taken = add_taken,
		.context = (void *)scene,
	};

	(void)unused;
	if (!query.ever)
		query.planned = plan_in_force(now.test, MAX(scene->time, now.test->now));
	return berth_block_table_place(torus.table, &query, &now.placement) &&
	       berth_site_add_nodes(torus.site, &now.placement.block, torus.cells, chosen);
}

static bool obstructs(void *unused, const void *key, bool on_chosen_node)
{
	const struct berth_placement *other = berth_block_table_placement_of(torus.table, key);

	(void)unused;
	return other ? berth_placements_clash(torus.site, other, &now.placement) : on_chosen_node;
}

static const struct berth_chooser chooser = { choose, obstructs, NULL };

static bool touches_torus(const uint64_t *nodes)
{
	return berth_bits_overlap(nodes, torus.site->nodes, torus.site->node_count);
}

bool partition_has_torus(const part_record_t *partition)
{
	return partition && partition->node_bitmap &&
	       size_of_bitmap(partition->node_bitmap) >= torus.site->node_count &&
	       touches_torus(words_of(partition->node_bitmap));
}

/* A reservation comes as a job without an id. */
static bool needs_block(const struct job_test *test, const struct berth_request *request)
{
	if (!test->job->job_id)
		return request->demand.flags & BERTH_WHOLE_NODE &&
		       touches_torus(words_of(test->nodes));
	if (request->required && berth_bits_any(request->required, torus.site->node_count))
		return touches_torus(request->required);
	return partition_has_torus(test->job->part_ptr);
}

static void size_in_cnodes(const job_record_t *job, struct berth_request *request)
{
	const struct berth_site *site = torus.site;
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
	struct berth_block_need need = berth_size_job(site, &now.spec, &size);

	request->min_nodes = need.nodes;
	if (!need.cnodes)
		return;
	now.cnodes = need.cnodes;
	request->wanted_nodes = request->max_nodes = 1;
	request->demand.min_cpus = need.cnodes * (midplane->cpus / BERTH_CNODES);
}

static void keep_off_toruses(struct berth_query *query)
{
	size_t count = torus.site->node_count;

	now.candidates = room_for(now.candidates, BERTH_WORDS(count), sizeof(uint64_t));
	berth_bits_and(now.candidates, query->candidates, torus.outside, count);
	query->candidates = now.candidates;
}

static bool site_is_current(void)
{
	return torus.site && torus.site->node_count == adapter.node_count;
}

bool torus_frame(const struct job_test *test, struct job_request *asked, struct berth_query *query)
{
	struct berth_request *request = &asked->request;
	const char *cause = berth_block_spec_parse(&now.spec, test->job->network);

	now.test = test;
	now.cnodes = 0;
	now.required = request->required;
	now.shaped = site_is_current() && needs_block(test, request);
	/* Jobs wait for the configuration to be corrected; none is refused meanwhile. */
	if (!site_is_current())
		return test->mode == SELECT_MODE_TEST_ONLY;
	if (!cause && !now.shaped && now.spec.geometry.rank)
		cause = "a geometry needs nodes that are in a torus";
	if (!cause && !torus.site->midplane && (now.spec.cnodes || now.spec.tasks_per_cnode))
		cause = "cnodes are for a machine with a bluegene.conf";
	if (cause) {
		if (test->mode == SELECT_MODE_TEST_ONLY)
			info("berth: %pJ: --network: %s", test->job, cause);
		return false;
	}
	if (!now.shaped) {
		if (test->job->job_id)
			keep_off_toruses(query);
		return true;
	}
	if (torus.site->midplane)
		size_in_cnodes(test->job, request);
	if (!now.cnodes)
		request->demand.flags |= BERTH_WHOLE_NODE;
	if (request->demand.sharing == BERTH_SHARED_CORES)
		request->demand.sharing = BERTH_OWN_CORES;
	query->chooser = &chooser;
	return true;
}

/* A job smaller than a midplane gets the very cores that stand for its cnodes. */
static void give_cnodes(struct berth_allocation *allocation)
{
	struct berth_cnode_box box = berth_placement_box(&now.placement);
	struct berth_cnodes members = berth_cnode_box_members(&box);
	const node_record_t *node = node_record_table_ptr[allocation->shares->node];
	size_t each = cores_per_cnode(node->index);

	now.cores = room_for(now.cores, BERTH_WORDS(node->tot_cores), sizeof(uint64_t));
	berth_bits_clear_all(now.cores, node->tot_cores);
	BERTH_FOR_EACH_BIT(cnode, members.bits, BERTH_CNODES)
		berth_bits_set_range(now.cores, cnode * each, (cnode + 1) * each);
	now.share = *allocation->shares;
	now.share.cores = now.cores;
	now.share.cpus = berth_cnode_box_size(&box) * (node->cpus / BERTH_CNODES);
	allocation->shares = &now.share;
}

void torus_amend(const struct job_test *test, struct berth_decision *decision)
{
	const job_record_t *last = decision->last;

	if (pending.job == test->job && test->mode == SELECT_MODE_RUN_NOW)
		pending.job = NULL;
	if (!now.shaped || test->mode == SELECT_MODE_TEST_ONLY)
		return;
	if (now.cnodes)
		give_cnodes(&decision->allocation);
	if (test->mode == SELECT_MODE_WILL_RUN) {
		plan_note(test, &now.placement.block, MAX(last ? last->end_time : 0, test->from));
		return;
	}
	if (!now.cnodes)
		require_whole_node(test->job);
	pending.job = test->job;
	pending.placement = now.placement;
}

bool take_pending_placement(const job_record_t *job, struct berth_placement *placement)
{
	if (pending.job != job)
		return false;
	pending.job = NULL;
	*placement = pending.placement;
	return true;
}

void selection_reset(void)
{
	pending.job = NULL;
	xfree(now.cores);
	xfree(now.candidates);
}

const struct berth_chooser *torus_reservation_chooser(const uint64_t *candidates)
{
	now.test = NULL;
	now.spec = (struct berth_block_spec){ 0 };
	now.required = NULL;
	now.cnodes = 0;
	return site_is_current() && touches_torus(candidates) ? &chooser : NULL;
}
