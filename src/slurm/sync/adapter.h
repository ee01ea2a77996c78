/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the torus and ALPS parts use of the common adapter. */
#ifndef BERTH_SLURM_ADAPTER_H
#define BERTH_SLURM_ADAPTER_H

#include "slurm/job_test/call.h"
#include "slurm/sync/request.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

/* A buffer that only grows; its old content is kept. */
static inline void *room_for(void *buffer, size_t count, size_t size)
{
	if (!buffer || xsize(buffer) < count * size)
		xrecalloc(buffer, 2 * count + 1, size);
	return buffer;
}

#endif
