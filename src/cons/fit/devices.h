/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which devices a job takes on one node. */
#ifndef BERTH_CONS_FIT_DEVICES_H
#define BERTH_CONS_FIT_DEVICES_H

#include "cons/fit/shape.h"
#include "cons/fit/work.h"

/* devices.c: adds `count` of one GRES to `slots`, near the cores taken. */
struct berth_device_request {
	const struct berth_gres_request *gres_request;
	uint64_t count;
	uint32_t tasks;
	uint32_t preferred_slot; /* to share out, or BERTH_NONE */
	uint64_t *slots;
};

/* Adds `count` of one GRES to `slots`, near the cores taken. False if it cannot. */
bool berth_take_devices(const struct berth_fit_work *fit, const struct berth_device_request *asked);

#endif
