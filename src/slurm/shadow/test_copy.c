/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies a job's record, and the other arguments of a test, as deep as a test writes. */
#include "slurm/shadow/test_copy.h"

#include "slurm/compat/fields.h"
#include "slurm/compat/job_copy.h"

static void copy_gres(struct test_copy *copy)
{
	struct gres_entries entries;

	list_gres(copy->job.gres_list_req, &entries);
	copy->gres_count = entries.count;
	if (copy->job.gres_list_req)
		copy->job.gres_list_req = list_create(NULL);
	for (uint32_t i = 0; i < entries.count; i++) {
		gres_job_state_t *state = &copy->gres_states[i];
		uint64_t ***shares = SHARES_BY_DEVICE(state, select);

		*state = *(gres_job_state_t *)entries.at[i]->gres_data;
		state->gres_bit_select = NULL;
		state->gres_cnt_node_select = NULL;
		if (shares)
			*shares = NULL;
		copy->gres[i] = *entries.at[i];
		copy->gres[i].gres_data = state;
		list_append(copy->job.gres_list_req, &copy->gres[i]);
	}
}

void test_copy_make(struct test_copy *copy, const struct job_test *original)
{
	copy->job = *original->job;
	copy->details = *original->job->details;
	copy->job.details = &copy->details;
	if (copy->details.mc_ptr) {
		copy->layout = *copy->details.mc_ptr;
		copy->details.mc_ptr = &copy->layout;
	}
	copy->job.job_resrcs = NULL;
	copy->job.cpus_per_tres = copy->job.mem_per_tres = NULL;
	detach_later_fields(&copy->job);
	copy_gres(copy);

	copy->victims = NULL;
	copy->test = *original;
	copy->test.job = &copy->job;
	copy->test.nodes = bit_copy(original->nodes);
	copy->test.victims = original->victims ? &copy->victims : NULL;
}

void test_copy_narrow(struct test_copy *copy, bitstr_t *nodes)
{
	bit_copybits(copy->test.nodes, nodes);
	FREE_NULL_LIST(copy->victims);
}

void test_copy_free(struct test_copy *copy)
{
	for (uint32_t i = 0; i < copy->gres_count; i++)
		forget_selection(&copy->gres_states[i]);
	FREE_NULL_LIST(copy->job.gres_list_req);
	free_later_fields(&copy->job);
	xfree(copy->job.cpus_per_tres);
	xfree(copy->job.mem_per_tres);
	if (copy->job.job_resrcs)
		free_job_resources(&copy->job.job_resrcs);
	if (copy->details.mc_ptr != &copy->layout)
		xfree(copy->details.mc_ptr);
	FREE_NULL_LIST(copy->victims);
	FREE_NULL_BITMAP(copy->test.nodes);
}
