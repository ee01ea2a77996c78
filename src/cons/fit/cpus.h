/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many CPUs and tasks a node can give, GRES aside. */
#ifndef BERTH_CONS_FIT_CPUS_H
#define BERTH_CONS_FIT_CPUS_H

#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/state.h"

/* Starts a fit afresh, with all the cores that the job may use. False if they are too few. */
bool berth_fit_cpus(struct berth_fit_work *fit, const struct berth_shape *shape,
		    const struct berth_state *state);

/* Counts cores, CPUs and tasks again once sockets have changed. False if too few. */
bool berth_fit_measure(struct berth_fit_work *fit);

/* The cores that hold so many tasks and so many CPUs. */
uint64_t berth_fit_cores_for(const struct berth_fit_work *fit, uint64_t tasks, uint64_t cpus);

/* The CPUs of each core for which the job is charged memory. */
uint32_t berth_fit_charged_threads(const struct berth_fit_work *fit);

#endif
