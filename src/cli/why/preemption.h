/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who may preempt whom. */
#ifndef BERTH_CLI_WHY_PREEMPTION_H
#define BERTH_CLI_WHY_PREEMPTION_H

#include "cli/why/trial.h"

/* What preemption and the order of the queue go by. */
struct standing {
	const partition_info_t *partition;
	const slurmdb_qos_rec_t *qos; /* or NULL */
	uint32_t priority;
};

/* Whether jobs can be preempted at all. */
bool preemption_is_on(const struct live *live);

/* Whether preempt/qos lets the first preempt the second. False under any other plugin. */
bool qos_preempts(const struct live *live, const struct standing *first,
		  const struct standing *second);

/* Tells libberth of the jobs that one of this standing may preempt. False if there are none. */
bool offer_preemptees(struct live *live, const struct standing *standing);

/* Tells it of just these, instead. */
void offer_victims(struct live *live, const struct berth_victim *victims, uint32_t count);

/* The seconds that a job is given to end in, once it is preempted. */
uint32_t grace_time(const struct live *live, const slurm_job_info_t *job);

#endif
