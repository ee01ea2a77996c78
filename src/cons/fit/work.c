/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and frees the work area for fitting one node. */
#include "cons/fit/work.h"

#include "cons/index/cluster_data.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>

#include <stdlib.h>

bool berth_fit_work_init(struct berth_cluster *cluster)
{
	struct berth_fit_work *fit = calloc(1, sizeof(*fit));

	cluster->fit = fit;
	if (!fit)
		return false;
	fit->sockets = calloc(cluster->most.sockets + 1, sizeof(*fit->sockets));
	fit->whole = berth_bits_create(cluster->most.cores + 1);
	fit->slots = calloc(cluster->most.slots + 1, sizeof(*fit->slots));
	return fit->sockets && fit->whole && fit->slots;
}

void berth_fit_work_free(struct berth_cluster *cluster)
{
	if (!cluster->fit)
		return;
	free(cluster->fit->sockets);
	free(cluster->fit->whole);
	free(cluster->fit->slots);
	free(cluster->fit);
}
