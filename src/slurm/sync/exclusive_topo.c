/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * --exclusive=topo and ExclusiveTopo.
 *
 * Blocks and rings support them in full. Once a cluster has such a topology, a job on
 * any other also closes its leaf switches, its torus, or just its nodes; but it
 * does not wait for them to be empty.
 */
#include "slurm/sync/exclusive_topo.h"

#include "slurm/compat/topology.h"
#include "slurm/sync/buffer.h"
#include "slurm/sync/network.h"
#include "slurm/sync/state.h"

/* A node that is in no unit is one by itself. The index knows blocks already. */
static bool index_units(struct network network)
{
	struct berth_machine machine = { .node_count = adapter.node_count,
					 .network = BERTH_EXCLUSIVE_UNITS };
	bitstr_t *seen = bit_alloc(adapter.node_count);
	bitstr_t *unit = bit_alloc(adapter.node_count);

	for (int i = 0; next_node(&i) && (uint32_t)i < adapter.node_count; i++) {
		if (bit_test(seen, i))
			continue;
		bit_clear_all(unit);
		bit_set(unit, i);
		widen_to_units(unit, network.id);
		bit_or(seen, unit);
		if (network.kind != BERTH_BLOCKS || bit_set_count(unit) == 1)
			network_add_unit(&machine, unit);
	}

	bool added = berth_cluster_add_network(adapter.cluster, network.id, &machine);

	network_free_units(&machine);
	FREE_NULL_BITMAP(seen);
	FREE_NULL_BITMAP(unit);
	return added;
}

bool closes_units(const job_record_t *job)
{
	if (!wants_whole_blocks(job) || !adapter.cluster || !any_topology_has_exclusive_units())
		return false;

	struct network network = network_of(job->part_ptr);

	buffer_reserve(&adapter.exclusive_topo.indexed, network.id + 1);

	bool *indexed = &adapter.exclusive_topo.indexed.at[network.id];

	if (!*indexed && !(*indexed = index_units(network)))
		error("berth: no memory to keep other jobs off the topology units of %pJ", job);
	return true;
}

bool needs_empty_units(const job_record_t *job)
{
	return closes_units(job) && has_exclusive_units(network_of(job->part_ptr).id);
}

void exclusive_units_forget(void)
{
	buffer_free(&adapter.exclusive_topo.indexed);
}
