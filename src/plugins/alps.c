/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ALPS plugin: the cons plugin, with a reservation in ALPS around each job. */
#include "operations.h"
#include "slurm/alps/alps.h"

/* No plugin of Slurm's has it, nor has the torus plugin. */
#define OWN_ID 131

const char plugin_name[] = "Berth: Cray ALPS";
const char plugin_type[] = "select/berth_alps";
const uint32_t plugin_id = HAVE_SHARED_PLUGIN_IDS ? SELECT_PLUGIN_CONS_TRES : OWN_ID;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static void finish(void)
{
	alps_shut_down();
	cons_operations.fini();
}

static int init_nodes(void)
{
	alps_before_node_init();
	return cons_operations.node_init();
}

static int reconfigure(void)
{
	int code = cons_operations.reconfigure();

	alps_after_reconfigure();
	return code;
}

static int test(struct job_test *question)
{
	return alps_job_test(question, cons_operations.job_test);
}

static int begin(job_record_t *job)
{
	int code = cons_operations.job_begin(job);

	return code ? code : alps_job_begin(job);
}

static int ready(const job_record_t *job)
{
	return alps_job_waits(job) ? 0 : cons_operations.job_ready(job);
}

static int end(job_record_t *job)
{
	alps_job_end(job);
	return cons_operations.job_fini(job);
}

static int suspend(job_record_t *job, bool indefinitely)
{
	int code = alps_job_suspend(job, true);

	return code ? code : cons_operations.job_suspend(job, indefinitely);
}

static int resume(job_record_t *job, bool indefinitely)
{
	int code = cons_operations.job_resume(job, indefinitely);

	return code ? code : alps_job_suspend(job, false);
}

static int expand(job_record_t *from, job_record_t *to)
{
	error("berth: %pJ cannot be merged into %pJ: an ALPS reservation cannot be resized", from,
	      to);
	return ESLURM_NOT_SUPPORTED;
}

const struct operations *operations = &(const struct operations){
	.fini = finish,
	.node_init = init_nodes,
	.reconfigure = reconfigure,
	.job_test = test,
	.job_begin = begin,
	.job_ready = ready,
	.job_fini = end,
	.job_suspend = suspend,
	.job_resume = resume,
	.job_expand = expand,
	.job_signal = alps_job_signal,
};
