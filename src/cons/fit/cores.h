/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which cores a job takes. This is the only part of fitting that looks at a real node. */
#ifndef BERTH_CONS_FIT_CORES_H
#define BERTH_CONS_FIT_CORES_H

#include "cons/fit/work.h"
#include "cons/index/node_usage.h"

/* Follows berth_place(). Writes to `cores` the lowest free ones of each socket. */
void berth_name_cores(const struct berth_fit_work *fit, const struct berth_node_usage *node_usage,
		      uint64_t *cores);

#endif
