/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads an answer from the places where a select plugin leaves it. */
#include "slurm/shadow/answer.h"

#include "slurm/sync/gres.h"
#include "slurm/sync/resources.h"

#include <berth/bitstring.h>

/* Stock names no count where the request's own for each node will do. */
uint64_t gres_given(const gres_job_state_t *state, uint32_t node)
{
	if (state->gres_cnt_node_select && node < state->total_node_cnt &&
	    state->gres_cnt_node_select[node])
		return state->gres_cnt_node_select[node];
	return state->gres_per_node;
}

static struct bill bill_of(const job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	struct bill bill = { .cpus = job->total_cpus };
	struct gres_entries entries;

	for (uint32_t i = 0; resources->memory_allocated && i < resources->nhosts; i++)
		bill.memory += resources->memory_allocated[i];
	/* A job with whole nodes gets all their GRES, whichever were chosen. */
	list_gres(is_whole_node(job->details->whole_node) ? NULL : job->gres_list_req, &entries);
	for (uint32_t i = 0; i < entries.count; i++)
		BERTH_FOR_EACH_BIT(node, words_of(resources->node_bitmap),
				   size_of_bitmap(resources->node_bitmap))
			bill.gres += gres_given(entries.at[i]->gres_data, node);
	return bill;
}

struct answer read_answer(const struct job_test *test, int code)
{
	struct answer answer = { .code = code };

	if (code)
		return answer;
	answer.nodes = test->nodes;
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return answer;
	answer.victims = test->victims && *test->victims ? list_count(*test->victims) : 0;
	if (test->mode == SELECT_MODE_WILL_RUN)
		answer.start = MAX(test->job->start_time, test->from);
	answer.starts =
		test->mode == SELECT_MODE_RUN_NOW && !answer.victims && has_resources(test->job);
	if (answer.starts)
		answer.bill = bill_of(test->job);
	return answer;
}

bool have_same_bill(const struct answer *one, const struct answer *other)
{
	return one->starts && other->starts && one->bill.cpus == other->bill.cpus &&
	       one->bill.memory == other->bill.memory && one->bill.gres == other->bill.gres;
}
