/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One call of select_p_job_test(), in terms that are the same on every release. */
#ifndef BERTH_SLURM_CALL_H
#define BERTH_SLURM_CALL_H

#include "slurm/compat/release.h"

struct job_test {
	job_record_t *job;
	bitstr_t *nodes; /* the candidates; on success, those chosen */
	uint32_t min_nodes, max_nodes, wanted_nodes;
	uint16_t mode;	    /* SELECT_MODE_* */
	list_t *candidates; /* the preemptees: jobs that it may preempt; or NULL */
	list_t **victims;   /* gets those that it must; or NULL */
	/* Cores that reservations deny it, in one of two forms; NULL for none. */
	bitstr_t *reserved_cores;    /* of the whole cluster, end to end */
	bitstr_t **reserved_by_node; /* a bitmap or NULL for each node */
	list_t *forbidden_gres;	     /* in reservations of others */
	list_t *granted_gres;	     /* in its own */
	time_t from, until;	     /* when it may start; 0 for no bound */
	time_t now;		     /* job_test() sets it */
};

#endif
