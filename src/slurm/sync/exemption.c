/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps other jobs off the cores of one that PreemptExemptTime protects from suspension. */
#include "slurm/sync/exemption.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/buffer.h"
#include "slurm/sync/preempt_mode.h"
#include "slurm/sync/resources.h"
#include "slurm/sync/state.h"

#include <berth/overlay.h>

static bool applies(void)
{
	return HAVE_SUSPEND_EXEMPTION && adapter.settings.conf.gang &&
	       slurm_conf.preempt_exempt_time && slurm_conf.preempt_exempt_time != INFINITE;
}

void note_exemption(job_record_t *job)
{
	if (!adapter.cluster || !adapter.exemption.cores || !applies() || !IS_JOB_RUNNING(job) ||
	    !has_resources(job) || eviction_of(job) != BERTH_SUSPEND ||
	    !JOB_IS_EXEMPT_FROM_SUSPENSION(job))
		return;

	struct berth_allocation allocation = allocation_of(job);

	for (uint32_t i = 0; i < allocation.count; i++) {
		uint32_t node = allocation.shares[i].node;
		uint64_t *cores = berth_core_array_node(adapter.exemption.cores, node);

		berth_bits_or(cores, cores, allocation.shares[i].cores,
			      berth_core_array_cores(adapter.exemption.cores, node));
		berth_bits_set(adapter.exemption.nodes.at, node);
	}
}

static bool visit(void *unused, void *job)
{
	(void)unused;
	note_exemption(job);
	return true;
}

static bool look_at_all_jobs(time_t now)
{
	if (!adapter.exemption.cores)
		adapter.exemption.cores = berth_cluster_core_array(adapter.cluster);
	if (!adapter.exemption.cores)
		return false;
	berth_core_array_clear(adapter.exemption.cores);
	buffer_reserve(&adapter.exemption.nodes, BERTH_WORDS(adapter.node_count));
	berth_bits_clear_all(adapter.exemption.nodes.at, adapter.node_count);
	adapter.exemption.time = now;
	berth_cluster_walk(adapter.cluster, visit, NULL);
	return true;
}

bool find_exempt_cores(time_t now, struct exempt_cores *found)
{
	*found = (struct exempt_cores){ 0 };
	if (!applies())
		return true;
	if (adapter.exemption.time != now && !look_at_all_jobs(now))
		return false;
	if (berth_bits_any(adapter.exemption.nodes.at, adapter.node_count))
		*found = (struct exempt_cores){ adapter.exemption.nodes.at,
						adapter.exemption.cores };
	return true;
}

void exemption_forget(void)
{
	berth_core_array_destroy(adapter.exemption.cores);
	adapter.exemption.cores = NULL;
	buffer_free(&adapter.exemption.nodes);
	adapter.exemption.time = 0;
}
