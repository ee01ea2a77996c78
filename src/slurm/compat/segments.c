/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record of a job's segments, from which switch/nvidia_imex gives each a channel. */
#include "slurm/compat/segments.h"

#if HAVE_SEGMENT_RECORDS

/* As topology/block keeps it; that plugin saves and frees it. Its header is private. */
struct segment_record {
	list_t *host_lists;
};

static list_t *list_segments(const struct berth_allocation *allocation,
			     uint32_t (*segment_of)(uint32_t share))
{
	hostlist_t **segments = xcalloc(allocation->count, sizeof(hostlist_t *));
	list_t *host_lists = list_create(xfree_ptr);

	for (uint32_t i = 0; i < allocation->count; i++) {
		hostlist_t **segment = &segments[segment_of(i) - 1];

		if (!*segment)
			*segment = hostlist_create(NULL);
		hostlist_push_host(*segment,
				   node_record_table_ptr[allocation->shares[i].node]->name);
	}
	for (uint32_t i = 0; i < allocation->count && segments[i]; i++) {
		hostlist_sort(segments[i]);
		list_append(host_lists, hostlist_ranged_string_xmalloc(segments[i]));
		hostlist_destroy(segments[i]);
	}
	xfree(segments);
	return host_lists;
}

void record_segments(job_record_t *job, const struct berth_allocation *allocation,
		     uint32_t (*segment_of)(uint32_t share))
{
	topology_g_jobinfo_free(job->topo_jobinfo);
	job->topo_jobinfo = NULL;
	if (!xstrstr(job->network, "unique-channel-per-segment") || !allocation->count ||
	    !segment_of(0))
		return;

	struct segment_record *record = xmalloc(sizeof(*record));

	record->host_lists = list_segments(allocation, segment_of);
	job->topo_jobinfo = xmalloc(sizeof(*job->topo_jobinfo));
	job->topo_jobinfo->plugin_id = TOPOLOGY_PLUGIN_BLOCK;
	job->topo_jobinfo->data = record;
}

#else

void record_segments(job_record_t *job, const struct berth_allocation *allocation,
		     uint32_t (*segment_of)(uint32_t share))
{
	(void)job;
	(void)segment_of;
	(void)allocation;
}

#endif
