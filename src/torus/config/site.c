/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a site together, and maps between its cells and the cluster's nodes. */
#include "torus/config/site.h"

struct berth_pod *berth_site_add_pod(struct berth_site *site, const struct berth_grid *grid,
				     const struct berth_conf_pair *where,
				     struct berth_conf_error *error)
{
	if (berth_grid_fault(grid)) {
		berth_conf_fail(where, error, "%s", berth_grid_fault(grid));
		return NULL;
	}

	struct berth_pod *pods =
		berth_array_grow(site->pods, site->pod_count, site->pod_count + 1, sizeof(*pods));

	if (pods) {
		struct berth_pod *pod = &pods[site->pod_count++];

		site->pods = pods;
		*pod = (struct berth_pod){
			.name = strdup(where->value),
			.torus = berth_torus_create(grid),
			.layout = BERTH_DYNAMIC,
		};
		pod->nodes = pod->torus ? malloc(pod->torus->cells * sizeof(uint32_t)) : NULL;
		if (pod->name && pod->nodes) {
			memset(pod->nodes, 0xff, pod->torus->cells * sizeof(uint32_t));
			return pod;
		}
	}
	berth_conf_fail(where, error, BERTH_OUT_OF_MEMORY);
	return NULL;
}

static const char *fault_of(const struct berth_pod *pod, const struct berth_block *block)
{
	const struct berth_torus *torus = pod->torus;

	for (uint32_t d = 0; d < torus->grid.rank; d++) {
		const struct berth_dim *dim = &torus->grid.dims[d];
		struct berth_span wires = berth_span_wires(dim, &block->spans[d]);

		if (dim->no_passthrough &&
		    !berth_bits_subset(wires.picks, block->spans[d].picks, BERTH_MAX_LINE))
			return "the block needs a pass-through, which DenyPassthrough forbids";
	}

	uint64_t *cells = berth_bits_create(torus->cells);
	const char *fault = NULL;

	if (!cells)
		return BERTH_OUT_OF_MEMORY;
	berth_block_add_cells(torus, block, cells);
	BERTH_FOR_EACH_BIT(cell, cells, torus->cells)
		if (pod->nodes[cell] == BERTH_HOLE)
			fault = "the block covers a place that has no node";
	free(cells);
	return fault;
}

static bool append_block(struct berth_pod *pod, const struct berth_block *block)
{
	struct berth_block *blocks = berth_array_grow(pod->blocks, pod->block_count,
						      pod->block_count + 1, sizeof(*blocks));

	if (blocks) {
		pod->blocks = blocks;
		blocks[pod->block_count++] = *block;
	}
	return blocks;
}

static bool is_whole(const struct berth_torus *torus, const struct berth_block *block)
{
	return berth_block_size(torus, block) == torus->cells && !block->boards;
}

/* Notes the block's cells and wires. False if some were noted before. */
static bool claim(const struct berth_torus *torus, const struct berth_block *block)
{
	uint64_t *claimed = torus->workspace->claimed, *own = torus->workspace->layers;
	size_t size = (size_t)64 * torus->words * (torus->grid.rank + 1);

	berth_bits_clear_all(own, size);
	berth_block_add_cells(torus, block, own);
	berth_block_add_wires(torus, block, own + torus->words);

	bool apart = !berth_bits_overlap(own, claimed, size);

	berth_bits_or(claimed, claimed, own, size);
	return apart;
}

/* The earlier block that a static layout cannot have beside this one, or NULL. */
static const struct berth_block *find_conflict(const struct berth_pod *pod,
					       const struct berth_block *block)
{
	if (pod->layout != BERTH_STATIC || is_whole(pod->torus, block) || claim(pod->torus, block))
		return NULL;
	for (uint32_t i = 0; i < pod->block_count; i++)
		if (!is_whole(pod->torus, &pod->blocks[i]) &&
		    berth_blocks_conflict(pod->torus, &pod->blocks[i], block))
			return &pod->blocks[i];
	return NULL;
}

bool berth_site_add_block(struct berth_site *site, const struct berth_block *block,
			  const struct berth_conf_pair *where, struct berth_conf_error *error)
{
	struct berth_pod *pod = &site->pods[block->machine];
	const char *fault = fault_of(pod, block);

	if (fault)
		return berth_conf_fail(where, error, "%s", fault);

	const struct berth_block *conflicting = find_conflict(pod, block);

	if (!conflicting)
		return append_block(pod, block) ||
		       berth_conf_fail(where, error, BERTH_OUT_OF_MEMORY);

	char *name = berth_placement_name(site, &(struct berth_placement){ .block = *conflicting });

	berth_conf_fail(
		where, error,
		"the block shares a node or a wire with %s; only LayoutMode=OVERLAP allows that",
		name ? name : "an earlier one");
	free(name);
	return false;
}

bool berth_site_imply_whole(struct berth_site *site, uint32_t machine)
{
	struct berth_pod *pod = &site->pods[machine];
	const struct berth_grid *grid = &pod->torus->grid;
	struct berth_block whole = { .machine = machine };

	for (uint32_t d = 0; d < grid->rank; d++)
		whole.spans[d] =
			berth_span_run(&grid->dims[d], 0, grid->dims[d].length, BERTH_CONN_NAV);
	for (uint32_t i = 0; i < pod->block_count; i++)
		if (berth_blocks_equal(pod->torus, &pod->blocks[i], &whole))
			return true;
	return pod->layout == BERTH_DYNAMIC || fault_of(pod, &whole) || append_block(pod, &whole);
}

bool berth_copy_setting(char **setting, const struct berth_conf_pair *pair)
{
	return !pair || !*pair->value || (*setting = strdup(pair->value));
}

static bool copy_names(struct berth_site *site, const struct berth_site_source *source)
{
	site->names = calloc(source->node_count + 1, sizeof(char *));
	if (!site->names)
		return false;
	site->node_count = source->node_count;
	for (uint32_t node = 0; node < source->node_count; node++)
		if (source->names[node] && !(site->names[node] = strdup(source->names[node])))
			return false;
	return true;
}

static bool collect_nodes(struct berth_site *site)
{
	site->nodes = berth_bits_create(site->node_count);
	for (uint32_t i = 0; site->nodes && i < site->pod_count; i++) {
		struct berth_pod *pod = &site->pods[i];

		pod->in_a_row = true;
		for (uint32_t cell = 0; cell < pod->torus->cells; cell++) {
			uint32_t node = pod->nodes[cell];

			pod->in_a_row &= node != BERTH_HOLE && node - cell == pod->nodes[0];
			if (node != BERTH_HOLE)
				berth_bits_set(site->nodes, node);
		}
	}
	return site->nodes;
}

static struct berth_conf_pair whole_file(const struct berth_site_source *source)
{
	return (struct berth_conf_pair){ .path = source->berth ? source->berth->path
							       : "berth.conf" };
}

static bool read_berth_conf(struct berth_site *site, const struct berth_site_source *source,
			    struct berth_conf_error *error)
{
	struct berth_conf_pair file = whole_file(source);
	const struct berth_conf_pair *program = berth_conf_find(source->berth, "BootProgram");

	if (!site || (source->names && !copy_names(site, source)) ||
	    !berth_copy_setting(&site->boot_program, program))
		return berth_conf_fail(&file, error, BERTH_OUT_OF_MEMORY);
	if (site->boot_program && *site->boot_program != '/')
		return berth_conf_fail(program, error, "BootProgram must be a full path");
	return !source->berth || berth_read_toruses(site, source, error);
}

bool berth_site_check_conf(const struct berth_conf *berth, struct berth_conf_error *error)
{
	struct berth_site *site = calloc(1, sizeof(*site));
	bool good = read_berth_conf(site, &(struct berth_site_source){ .berth = berth }, error);

	berth_site_destroy(site);
	return good;
}

static bool assemble(struct berth_site *site, const struct berth_site_source *source,
		     struct berth_conf_error *error)
{
	struct berth_conf_pair file = whole_file(source);

	if (!read_berth_conf(site, source, error))
		return false;
	if (!site->pod_count && !source->bluegene)
		return berth_conf_fail(
			&file, error,
			"no torus is described: write a line such as \"Torus=pod Dims=8x8x8 Kind=ring Nodes=n[0-511]\", or a bluegene.conf");
	if (!site->pod_count && !berth_read_bluegene(site, source->bluegene, error))
		return false;
	return collect_nodes(site) || berth_conf_fail(&file, error, BERTH_OUT_OF_MEMORY);
}

struct berth_site *berth_site_create(const struct berth_site_source *source,
				     struct berth_conf_error *error)
{
	struct berth_site *site = calloc(1, sizeof(*site));

	if (assemble(site, source, error))
		return site;
	berth_site_destroy(site);
	return NULL;
}

void berth_site_destroy(struct berth_site *site)
{
	if (!site)
		return;
	for (uint32_t i = 0; i < site->pod_count; i++) {
		free(site->pods[i].name);
		berth_torus_destroy(site->pods[i].torus);
		free(site->pods[i].nodes);
		free(site->pods[i].blocks);
	}
	for (uint32_t node = 0; node < site->node_count; node++)
		free(site->names[node]);
	berth_torus_destroy(site->midplane);
	free(site->pods);
	free(site->names);
	free(site->nodes);
	free(site->boot_program);
	free(site->image);
	free(site->reboot_qos);
	free(site);
}

void berth_pod_cells(const struct berth_pod *pod, uint64_t *cells, const uint64_t *nodes)
{
	berth_bits_clear_all(cells, pod->torus->cells);
	if (pod->in_a_row) {
		berth_bits_copy_range(cells, 0, nodes, pod->nodes[0], pod->torus->cells);
		return;
	}
	for (uint32_t cell = 0; cell < pod->torus->cells; cell++)
		if (pod->nodes[cell] != BERTH_HOLE && berth_bits_test(nodes, pod->nodes[cell]))
			berth_bits_set(cells, cell);
}

bool berth_site_add_nodes(const struct berth_site *site, const struct berth_block *block,
			  uint64_t *cells, uint64_t *nodes)
{
	const struct berth_pod *pod = &site->pods[block->machine];

	berth_bits_clear_all(cells, pod->torus->cells);
	berth_block_add_cells(pod->torus, block, cells);
	BERTH_FOR_EACH_BIT(cell, cells, pod->torus->cells) {
		if (pod->nodes[cell] == BERTH_HOLE)
			return false;
		berth_bits_set(nodes, pod->nodes[cell]);
	}
	return true;
}

static uint32_t smaller_size(uint32_t a, uint32_t b)
{
	return !a || (b && b < a) ? b : a;
}

uint32_t berth_site_next_size(const struct berth_site *site, const struct berth_block_spec *spec,
			      uint32_t least)
{
	uint32_t next = 0;

	for (const struct berth_pod *pod = site->pods; pod < site->pods + site->pod_count; pod++) {
		if (pod->layout == BERTH_DYNAMIC)
			next = smaller_size(next, berth_torus_next_size(pod->torus, spec, least));
		for (uint32_t i = 0; i < pod->block_count; i++) {
			const struct berth_block *block = &pod->blocks[i];
			uint32_t size = berth_block_size(pod->torus, block);

			if (size >= least && !block->boards &&
			    berth_block_suits(pod->torus, block, spec))
				next = smaller_size(next, size);
		}
	}
	return next;
}

uint32_t berth_site_round_cnodes(const struct berth_site *site, uint32_t count)
{
	return berth_cnodes_round_up(count, site->sub_blocks ? 1 : site->smallest_block);
}

struct berth_cnode_box berth_placement_box(const struct berth_placement *placement)
{
	if (berth_cnode_box_size(&placement->box))
		return placement->box;
	return berth_boards_box(placement->block.first_board, placement->block.boards);
}
