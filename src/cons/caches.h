/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The states, views and memos of a cluster, taken together. */
#ifndef BERTH_CONS_CACHES_H
#define BERTH_CONS_CACHES_H

#include <berth/cluster.h>

/* Each entry point that reads them begins with this. No state may be held across the call. */
void berth_caches_renew(struct berth_cluster *cluster);

#endif
