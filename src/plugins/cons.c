/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entry points that choose resources and follow jobs. */
#include "entry_points.h"
#include "operations.h"

static int begin(job_record_t *job)
{
	(void)job;
	return SLURM_SUCCESS;
}

/* A time slice is not indefinite, and leaves the job its cores. */
static int suspend(job_record_t *job, bool indefinitely)
{
	return indefinitely ? job_set_suspended(job, true) : SLURM_SUCCESS;
}

static int resume(job_record_t *job, bool indefinitely)
{
	return indefinitely ? job_set_suspended(job, false) : SLURM_SUCCESS;
}

const struct operations cons_operations = {
	.fini = index_free,
	.node_init = index_reset,
	.reconfigure = index_reload,
	.job_test = job_test,
	.job_begin = begin,
	.job_ready = job_ready,
	.job_fini = job_release,
	.job_suspend = suspend,
	.job_resume = resume,
	.job_expand = job_merge,
};

__attribute__((weak)) const struct operations *operations = &cons_operations;

/* Slurm's commands run this too, so all work waits for select_p_node_init(). */
int init(void)
{
	return SLURM_SUCCESS;
}

int fini(void)
{
	operations->fini();
	return SLURM_SUCCESS;
}

int select_p_node_init(void)
{
	return operations->node_init();
}

int select_p_reconfigure(void)
{
	return operations->reconfigure();
}

int select_p_job_test(job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, uint32_t max_nodes,
		      uint32_t wanted_nodes, uint16_t mode, list_t *candidates, list_t **victims,
		      JOB_TEST_LIMITS)
{
	struct job_test test = {
		.job = job,
		.nodes = nodes,
		.min_nodes = min_nodes,
		.max_nodes = max_nodes,
		.wanted_nodes = wanted_nodes,
		.mode = mode,
		.candidates = candidates,
		.victims = victims,
	};

#if HAVE_RESERVED_GRES
	if (reserved) {
		/* Its core_bitmap lacks the cores that are denied to a job of a FLEX reservation.
		 */
		test.reserved_by_node = reserved->exc_cores;
		test.forbidden_gres = reserved->gres_list_exc;
		test.granted_gres = reserved->gres_list_inc;
	}
#else
	test.reserved_cores = reserved;
#endif
#if HAVE_TIME_WINDOW
	if (window) {
		test.from = window->start;
		test.until = window->end;
	}
#endif
	return operations->job_test(&test);
}

int select_p_job_begin(job_record_t *job)
{
	return operations->job_begin(job);
}

int select_p_select_nodeinfo_set(job_record_t *job)
{
	return job_commit(job);
}

int select_p_job_ready(job_record_t *job)
{
	return operations->job_ready(job);
}

int select_p_job_fini(job_record_t *job)
{
	return operations->job_fini(job);
}

int select_p_job_suspend(job_record_t *job, bool indefinitely)
{
	return operations->job_suspend(job, indefinitely);
}

int select_p_job_resume(job_record_t *job, bool indefinitely)
{
	return operations->job_resume(job, indefinitely);
}

int select_p_job_resized(job_record_t *job, node_record_t *node)
{
	return job_drop_node(job, node);
}

#if HAVE_MEMORY_REDUCTION
void select_p_job_mem_reduce(job_record_t *job)
{
	job_reduce_memory(job);
}
#endif

int select_p_job_expand(job_record_t *from, job_record_t *to)
{
	return operations->job_expand(from, to);
}

int select_p_select_nodeinfo_set_all(void)
{
	return report_usage();
}

#if !HAVE_RESERVATION_JOBS
bitstr_t *select_p_resv_test(resv_desc_msg_t *wanted, uint32_t node_count, bitstr_t *candidates,
			     bitstr_t **cores)
{
	return choose_reservation(wanted, node_count, candidates, cores);
}
#endif

#if HAVE_NOTICES
int select_p_job_signal(job_record_t *job, int signal)
{
	if (operations->job_signal)
		operations->job_signal(job, signal);
	return SLURM_SUCCESS;
}

int select_p_update_node_config(int index)
{
	(void)index;
	fingerprints_expire();
	return SLURM_SUCCESS;
}
#endif
