/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The shadow plugin: stock answers every call, and Berth is told what came of it. */
#include "berth_conf.h"
#include "built_for.h"
#include "entry_points.h"
#include "slurm/shadow/compare.h"
#include "slurm/shadow/follow.h"
#include "slurm/shadow/job_notes.h"
#include "slurm/shadow/lost_cores.h"
#include "slurm/shadow/stock.h"
#include "slurm/stats/counters.h"
#include "slurm/sync/fingerprints.h"
#include "slurm/sync/hooks.h"

const char plugin_name[] = "Berth: shadow of stock";
const char plugin_type[] = "select/cons_tres";
const uint32_t plugin_id = SELECT_PLUGIN_CONS_TRES;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static uint32_t *learnt_mark(const job_record_t *job)
{
	return &note_of(job)->learnt;
}

const struct plugin_hooks *plugin_hooks = &(const struct plugin_hooks){
	.only_watches = true,
	.adjust_query = hold_to_stocks_nodes,
	.learnt_mark = learnt_mark,
};

/* Slurm's commands need stock too, to decode its data. */
int init(void)
{
	return may_load() && stock_load() ? SLURM_SUCCESS : SLURM_ERROR;
}

int fini(void)
{
	follow_stop();
	lost_cores_forget();
	stats_close();
	stock_unload();
	return SLURM_SUCCESS;
}

int select_p_node_init(void)
{
	int code = stock.node_init();

	report_conf_mistakes();
	stats_open(STATS_SHADOW);
	lost_cores_forget();
	follow_start();
	return code;
}

int select_p_reconfigure(void)
{
	int code = stock.reconfigure();

	lost_cores_forget();
	follow_reload();
	return code;
}

int select_p_job_test(JOB_TEST_PARAMETERS)
{
	struct job_test test = JOB_TEST_OF_PARAMETERS;
	bool compares = compare_begin(&test);
	int code = stock.job_test(JOB_TEST_NAMES);

	lost_cores_note_test();
	if (compares)
		compare_end(&test, code);
	return code;
}

int select_p_select_nodeinfo_set(job_record_t *job)
{
	int code = stock.select_nodeinfo_set(job);

	follow_commit(job);
	return code;
}

int select_p_job_fini(job_record_t *job)
{
	int code = stock.job_fini(job);

	lost_cores_note_release(job);
	follow_release(job);
	return code;
}

int select_p_job_suspend(job_record_t *job, bool indefinitely)
{
	int code = stock.job_suspend(job, indefinitely);

	if (!code && indefinitely) {
		lost_cores_note_release(job);
		follow_suspension(job, true);
	}
	return code;
}

int select_p_job_resume(job_record_t *job, bool indefinitely)
{
	int code = stock.job_resume(job, indefinitely);

	if (!code && indefinitely)
		follow_suspension(job, false);
	return code;
}

int select_p_job_resized(job_record_t *job, node_record_t *node)
{
	lost_cores_note_shed(job, node);
	follow_shrink(job);
	return stock.job_resized(job, node);
}

int select_p_job_expand(job_record_t *from, job_record_t *to)
{
	follow_merge();
	return stock.job_expand(from, to);
}

#if HAVE_MEMORY_REDUCTION
void select_p_job_mem_reduce(job_record_t *job)
{
	follow_shrink(job);
	stock.job_mem_reduce(job);
}
#endif

#if HAVE_NOTICES
int select_p_update_node_config(int index)
{
	fingerprints_expire();
	return stock.update_node_config(index);
}
#endif

#define PASS_ON(type, name, parameters, arguments) \
	type select_p_##name parameters            \
	{                                          \
		return stock.name arguments;       \
	}

STOCK_CALLS_PASSED_ON(PASS_ON)
