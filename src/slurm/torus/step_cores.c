/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * srun cannot ask for particular cores. So Slurm chooses some, and they are exchanged for the box's
 * before the step's credential is made, from which slurmd binds the tasks.
 */
#include "slurm/torus/step_cores.h"

#include <sys/param.h>

#include "slurm/compat/controller.h"
#include "slurm/compat/fields.h"
#include "torus/alloc/comment.h"
#include "torus/alloc/srun_options.h"

static bool read_box(const step_record_t *step, struct berth_cnode_box *box)
{
	char *line = xstrdup(step->submit_line);
	struct berth_srun_options options;
	const char *told = NULL;

	if (line && berth_srun_options_in(line, step->name, &options))
		told = berth_comment_value(options.values[BERTH_SRUN_COMMENT], BERTH_COMMENT_BOX);

	bool has_box = told && berth_cnode_box_parse(box, &told);

	xfree(line);
	return has_box;
}

/* Where a node's cores begin in the bitmaps of its job. */
static size_t first_core_of(const job_resources_t *held, size_t node)
{
	size_t first = 0;

	BERTH_FOR_EACH_BIT(earlier, words_of(held->node_bitmap), node)
		first += node_record_table_ptr[earlier]->tot_cores;
	return first;
}

/* As many as the step has, if the box has so many, spread over the cnodes that have its tasks. */
static bitstr_t *cores_in(const step_record_t *step, const struct berth_cnode_box *box, size_t node)
{
	struct berth_cnodes members = berth_cnode_box_members(box);
	size_t first = first_core_of(step->job_ptr->job_resrcs, node);
	size_t each = node_record_table_ptr[node]->tot_cores / BERTH_CNODES;
	size_t cnodes = MIN(berth_cnode_box_size(box), step->step_layout->task_cnt);
	size_t left = bit_set_count(step->core_bitmap_job);
	bitstr_t *cores = bit_alloc(bit_size(step->core_bitmap_job));

	BERTH_FOR_EACH_BIT(cnode, members.bits, BERTH_CNODES) {
		size_t count = MIN(each, cnodes ? howmany(left, cnodes) : left);

		berth_bits_set_range(words_of(cores), first + cnode * each,
				     first + cnode * each + count);
		left -= count;
		cnodes -= cnodes > 0;
	}
	return cores;
}

/* Slurm's own record does not tell which of a step's cores another has too. */
static bitstr_t *cores_of_others(const step_record_t *step)
{
	bitstr_t *cores = bit_alloc(bit_size(step->core_bitmap_job));
	void *steps = list_iterator_create(step->job_ptr->step_list);

	for (const step_record_t *other; (other = list_next(steps));)
		if (other != step && other->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID &&
		    !(other->flags & SSF_OVERLAP_FORCE) && other->core_bitmap_job &&
		    bit_size(other->core_bitmap_job) == bit_size(cores))
			bit_or(cores, other->core_bitmap_job);
	list_iterator_destroy(steps);
	return cores;
}

static void exchange_cores(step_record_t *step, bitstr_t *cores)
{
	if (step->flags & SSF_OVERLAP_FORCE) {
		bit_copybits(step->core_bitmap_job, cores);
		return;
	}

	bitstr_t *used = cores_of_others(step);

	if (!bit_overlap_any(used, cores)) {
		bit_copybits(step->core_bitmap_job, cores);
		bit_or(used, cores);
		bit_copybits(step->job_ptr->job_resrcs->core_bitmap_used, used);
	}
	FREE_NULL_BITMAP(used);
}

void give_step_its_cores(const struct torus_machine *machine, step_record_t *step)
{
	const job_resources_t *held = step->job_ptr->job_resrcs;
	struct berth_cnode_box box;

	/* A box over several midplanes has all of each. */
	if (!machine->site || !machine->site->midplane || !step->core_bitmap_job ||
	    !step->step_layout || step->step_layout->node_cnt != 1 || !read_box(step, &box))
		return;

	size_t node = bit_ffs(step->step_node_bitmap);

	if (first_core_of(held, node) + node_record_table_ptr[node]->tot_cores >
	    size_of_bitmap(step->core_bitmap_job))
		return;

	bitstr_t *cores = cores_in(step, &box, node);

	/* Anyone can write such a comment. */
	if (bit_set_count(cores) && bit_super_set(cores, held->core_bitmap))
		exchange_cores(step, cores);
	FREE_NULL_BITMAP(cores);
}
