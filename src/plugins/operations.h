/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entry points that a plugin can wrap, in terms that are the same on every release. */
#ifndef BERTH_PLUGINS_OPERATIONS_H
#define BERTH_PLUGINS_OPERATIONS_H

#include "slurm/sync/adapter.h"

struct operations {
	void (*fini)(void);
	int (*node_init)(void);
	int (*reconfigure)(void);
	int (*job_test)(struct job_test *test);
	int (*job_begin)(job_record_t *job);
	int (*job_ready)(const job_record_t *job);
	int (*job_fini)(job_record_t *job);
	int (*job_suspend)(job_record_t *job, bool indefinitely);
	int (*job_resume)(job_record_t *job, bool indefinitely);
	int (*job_expand)(job_record_t *from, job_record_t *to);
	void (*job_signal)(job_record_t *job, int signal); /* may be NULL */
};

extern const struct operations cons_operations;

/* What Slurm's calls go to: cons_operations, unless the plugin defines this. */
extern const struct operations *operations;

#endif
