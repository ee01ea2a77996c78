/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compares the mirror with ALPS. */
#ifndef BERTH_BASIL_MIRROR_INVENTORY_H
#define BERTH_BASIL_MIRROR_INVENTORY_H

#include "basil/mirror.h"

/* After a new inventory: resolves doubts, and finds lost and orphaned reservations. */
void mirror_reconcile(struct berth_mirror *mirror, int64_t now);

#endif
