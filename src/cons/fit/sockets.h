/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many cores a job takes on each socket. */
#ifndef BERTH_CONS_FIT_SOCKETS_H
#define BERTH_CONS_FIT_SOCKETS_H

#include "cons/fit/work.h"

/* Cuts the sockets down to `cores` in all, keeping the lowest. */
void berth_keep_first_cores(struct berth_fit_work *fit, uint64_t cores);

/* Cuts the sockets down to `cores` in all, keeping those beside the job's devices. */
void berth_keep_bound_cores(struct berth_fit_work *fit, uint64_t cores);

/* Takes `cores` on as few boards and sockets as will do. */
void berth_pack_sockets(struct berth_fit_work *fit, uint32_t cores);

/* Takes `cores` from the sockets in turn. */
void berth_cycle_sockets(struct berth_fit_work *fit, uint32_t cores);

/* Starts again from each socket's `open` cores, and uses at least that many sockets. */
void berth_spread_sockets(struct berth_fit_work *fit, uint32_t cores, uint32_t sockets);

#endif
