/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a plugin adds to the cons plugin. Any function may be NULL. */
#ifndef BERTH_SLURM_HOOKS_H
#define BERTH_SLURM_HOOKS_H

#include "slurm/compat/release.h"

#include <berth/decide.h>

struct job_request;
struct job_test;

struct plugin_hooks {
	/* A job keeps its block of the network: suspension frees nothing, and jobs cannot merge. */
	bool jobs_keep_blocks;
	/* `configure` reports the mistakes in berth.conf, so the adapter need not. */
	bool reads_berth_conf;
	/* Another plugin decides. The index only follows it, and Slurm's records are not written.
	 */
	bool only_watches;

	/* At a start or a reconfigure, before the index is made. */
	void (*configure)(void);
	/* The index has been emptied, and every job is about to be committed again. */
	void (*index_emptied)(void);
	/* At the end of select_p_reconfigure(), when the index has every job. */
	void (*reconfigured)(void);
	/* When slurmctld unloads the plugin, before the index is freed. */
	void (*fini)(void);

	/* Answers select_p_job_test(), and may call `inner` as often as it likes to do so. */
	int (*wrap_job_test)(struct job_test *test, int (*inner)(struct job_test *test));
	/* Before each decision. May change the request and the query; false makes the job wait. */
	bool (*adjust_query)(const struct job_test *test, struct job_request *asked,
			     struct berth_query *query);
	/* After a decision has passed its checks, before Slurm gets it. */
	void (*adjust_decision)(const struct job_test *test, struct berth_decision *decision);
	/* Where to note that the packing policy has seen the job, if not in its record. */
	uint32_t *(*learnt_mark)(const job_record_t *job);
	/* Like adjust_query, for whole nodes in select_p_resv_test(). */
	bool (*adjust_reservation)(const resv_desc_msg_t *asked, struct berth_request *request,
				   struct berth_query *query);

	/* The job is about to start; an error stops that. */
	int (*job_begin)(job_record_t *job);
	/* The job has been put in the index: at its start, and again after each reload. */
	void (*job_commit)(job_record_t *job);
	/* True while the job must not be launched. Called concurrently. */
	bool (*job_waits)(const job_record_t *job);
	/* Before a suspension, which an error stops, and after a resumption. */
	int (*job_suspend)(job_record_t *job, bool suspended);
	/* Only some releases tell of signals. */
	void (*job_signal)(job_record_t *job, int signal);
	/* Takes the place of merging one job into another. */
	int (*job_expand)(job_record_t *from, job_record_t *to);
	/* The job is about to be taken out of the index. */
	void (*job_end)(job_record_t *job);
	/* A step has its resources, and srun has yet to hear. Only some releases tell of steps. */
	void (*step_start)(step_record_t *step);
};

/* Never NULL. The table is empty unless the plugin defines this. */
extern const struct plugin_hooks *plugin_hooks;

#endif
