/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a copy of a job its own of the fields that later releases added. */
#include "slurm/compat/job_copy.h"

#if HAVE_LICENCES_BY_NODE
static void *duplicate(const void *original, size_t size)
{
	return size ? memcpy(xmalloc(size), original, size) : NULL;
}

/* The leaves' bitmaps are only read, and stay shared. */
static hres_select_t *copy_hres(const hres_select_t *original)
{
	hres_select_t *copy = duplicate(original, sizeof(*copy));
	size_t size = copy->layers_cnt * sizeof(*copy->avail_hres);

	copy->avail_hres = duplicate(copy->avail_hres, size);
	copy->avail_hres_orig = duplicate(copy->avail_hres_orig, size);
	copy->leaf = duplicate(copy->leaf, copy->leaf_cnt * sizeof(*copy->leaf));
	return copy;
}
#endif

void detach_later_fields(job_record_t *copy)
{
	(void)copy;
#if HAVE_PLANNED_NODE_COPY
	copy->node_bitmap_preempt = NULL;
#endif
#if HAVE_LACKING_LICENCES
	copy->licenses_to_preempt = NULL;
#endif
#if HAVE_SEGMENT_RECORDS
	copy->topo_jobinfo = NULL;
#endif
#if HAVE_LICENCES_BY_NODE
	if (copy->hres_select)
		copy->hres_select = copy_hres(copy->hres_select);
#endif
}

void free_later_fields(job_record_t *copy)
{
	(void)copy;
#if HAVE_PLANNED_NODE_COPY
	FREE_NULL_BITMAP(copy->node_bitmap_preempt);
#endif
#if HAVE_SEGMENT_RECORDS
	topology_g_jobinfo_free(copy->topo_jobinfo);
#endif
#if HAVE_LICENCES_BY_NODE
	hres_select_t *hres = copy->hres_select;

	if (hres) {
		xfree(hres->avail_hres);
		xfree(hres->avail_hres_orig);
		xfree(hres->leaf);
		xfree(copy->hres_select);
	}
#endif
}
