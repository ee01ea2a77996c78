/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remembers the nodes on which stock's books may be wrong after a shrink. */
#include "slurm/shadow/lost_cores.h"

/* Sets of nodes, or NULL for none. */
static bitstr_t *shed, *lost;

void lost_cores_note_shed(const node_record_t *node)
{
	if (!shed)
		shed = bit_alloc(node_record_count);
	bit_set(shed, node->index);
}

void lost_cores_note_release(void)
{
	if (shed && lost)
		bit_or(lost, shed);
	else if (shed)
		lost = bit_copy(shed);
}

void lost_cores_note_test(void)
{
	FREE_NULL_BITMAP(shed);
}

void lost_cores_forget(void)
{
	FREE_NULL_BITMAP(shed);
	FREE_NULL_BITMAP(lost);
}

bool has_lost_cores(bitstr_t *nodes)
{
	return lost && nodes && bit_overlap_any(lost, nodes);
}
