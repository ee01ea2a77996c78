/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Wraps the cons plugin, or the shadow. Before a job is first placed, this damages what the index
 * has of the first node's first job, in the way that the new job's comment names.
 * A comment that begins with "starve" has the plugin get no memory for that job.
 */
#include "cons/index/cluster_data.h"
#include "cons/index/node_entry.h"
#include "slurm/job_test/call.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/index.h"
#include "slurm/sync/state.h"

#include <dlfcn.h>

static bool starved;

/* These are not exported, so they serve the plugin alone, and dlsym() finds the real ones. */
void *malloc(size_t size)
{
	static void *(*real)(size_t);

	if (!real)
		real = (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc");
	return starved ? NULL : real(size);
}

void *calloc(size_t nmemb, size_t size)
{
	static void *(*real)(size_t, size_t);

	if (!real)
		real = (void *(*)(size_t, size_t))dlsym(RTLD_DEFAULT, "calloc");
	return starved ? NULL : real(nmemb, size);
}

static void lose_cores(struct berth_node_entry *node_entry)
{
	berth_node_alloc_at(node_entry, 0)->data[0] = 0;
}

static void lose_memory(struct berth_node_entry *node_entry)
{
	berth_node_alloc_at(node_entry, 0)->memory = 0;
}

static void lose_gres(struct berth_node_entry *node_entry)
{
	memset(berth_node_alloc_at(node_entry, 0)->data + node_entry->node_class->words, 0,
	       node_entry->node_class->node.slot_count * sizeof(uint64_t));
}

static void lose_job(struct berth_node_entry *node_entry)
{
	berth_cluster_remove(adapter.cluster,
			     berth_node_alloc_at(node_entry, 0)->job_entry->job.key);
}

/* The index is rebuilt for the node first, which does not bring the job back. */
static void lose_job_and_change_node(struct berth_node_entry *node_entry)
{
	lose_job(node_entry);
	node_record_table_ptr[0]->real_memory++;
}

/* The index is left true to itself, so only Slurm's records can tell. */
static void misrecord(struct berth_node_entry *node_entry)
{
	node_entry->checksum -=
		berth_node_alloc_checksum(node_entry, berth_node_alloc_at(node_entry, 0));
	lose_cores(node_entry);
	node_entry->checksum +=
		berth_node_alloc_checksum(node_entry, berth_node_alloc_at(node_entry, 0));
}

/* As if a job's end had gone unnoticed. */
static void haunt(struct berth_node_entry *node_entry)
{
	static job_record_t ghost;
	uint64_t cores = ~berth_node_alloc_at(node_entry, 0)->data[0] &
			 ((UINT64_C(1) << node_entry->node_class->cores) - 1);
	struct berth_share share = { .cores = &cores };

	berth_cluster_add(adapter.cluster, &(struct berth_job){ .key = &ghost },
			  &(struct berth_allocation){ 1, &share });
}

static void refresh_views(void)
{
	berth_views_reset(adapter.cluster);
	for (uint32_t i = 0; i < adapter.cluster->view_count; i++)
		berth_view_for(adapter.cluster, &adapter.cluster->views[i].view_key);
}

static void damage(const char *how)
{
	static const struct {
		const char *name;
		void (*apply)(struct berth_node_entry *node_entry);
	} ways[] = {
		{ "cores", lose_cores },
		{ "memory", lose_memory },
		{ "gres", lose_gres },
		{ "job", lose_job },
		{ "record", misrecord },
		{ "ghost", haunt },
		{ "drift", lose_job_and_change_node },
	};
	struct berth_node_entry *node_entry = adapter.cluster->nodes;
	uint32_t count = node_entry->count;

	/* The node allocations stay right, and only what is derived from them goes wrong. */
	if (!strcmp(how, "views")) {
		node_entry->count = 0;
		refresh_views();
		node_entry->count = count;
	}
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		if (!strcmp(how, ways[i].name)) {
			ways[i].apply(node_entry);
			refresh_views();
		}
	}
}

static int test_starved(struct job_test *question, int (*inner)(struct job_test *test))
{
	starved = true;
	if (!strcmp(question->job->comment, "starve-index"))
		index_reload();

	int code = inner(question);

	starved = false;
	return code;
}

static int test(struct job_test *question, int (*inner)(struct job_test *test))
{
	job_record_t *job = question->job;

	if (!xstrncmp(job->comment, "starve", strlen("starve")))
		return test_starved(question, inner);
	/* There is no index to damage until the plugin has made up for a lack of memory. */
	if (job->comment && adapter.cluster && question->mode == SELECT_MODE_RUN_NOW) {
		damage(job->comment);
		xfree(job->comment);
	}
	return inner(question);
}

#ifdef WRAPS_SHADOW
/* The shadow plugin has hooks of its own, so the linker's --wrap puts this in the way. */
bool real_compare_begin(const struct job_test *question) __asm__("__real_compare_begin");
bool wrap_compare_begin(struct job_test *question) __asm__("__wrap_compare_begin");

static int begin(struct job_test *question)
{
	return real_compare_begin(question);
}

bool wrap_compare_begin(struct job_test *question)
{
	return adapter.cluster ? test(question, begin) : begin(question);
}
#else
const struct plugin_hooks *plugin_hooks = &(const struct plugin_hooks){ .wrap_job_test = test };
#endif
