/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the preemptees, the jobs that may be evicted, and the marks on would-be victims. */
#include "cons/index/preemptees.h"

#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/view.h"

#include <berth/decide.h>

#include <stdlib.h>

bool berth_set_preemptees(struct berth_cluster *cluster, const struct berth_victim *list,
			  uint32_t count)
{
	struct berth_preemptee *preemptees = calloc(count + 1, sizeof(*preemptees));
	struct berth_victim *victims = calloc(count + 1, sizeof(*victims));
	bool capacity = preemptees && victims;

	/* Views go stale only where a job's fate changes, so the old marks go last. */
	for (uint32_t i = 0; i < cluster->preemptee_count; i++)
		if (cluster->preemptees[i].job_entry)
			cluster->preemptees[i].job_entry->preemptee_index = UINT32_MAX;
	for (uint32_t i = 0, old = 0; capacity && i < count; i++) {
		/* The list is mostly the last one again, in which case no search is needed. */
		while (old < cluster->preemptee_count && !cluster->preemptees[old].job_entry)
			old++;

		bool again = old < cluster->preemptee_count &&
			     cluster->preemptees[old].victim.key == list[i].key;
		struct berth_job_entry *job_entry = again ? cluster->preemptees[old++].job_entry
							  : berth_job_find(cluster, list[i].key);

		preemptees[i].victim = list[i];
		if (!job_entry || !list[i].eviction ||
		    (job_entry->eviction && job_entry->preemptee_index < i))
			continue;
		preemptees[i].job_entry = job_entry;
		job_entry->preemptee_index = i;
		if (job_entry->eviction != list[i].eviction)
			berth_views_touch(cluster, job_entry, true);
		job_entry->eviction = list[i].eviction;
	}
	for (uint32_t i = 0; i < cluster->preemptee_count; i++) {
		struct berth_job_entry *job_entry = cluster->preemptees[i].job_entry;

		if (job_entry && job_entry->preemptee_index == UINT32_MAX) {
			job_entry->eviction = BERTH_KEEP;
			berth_views_touch(cluster, job_entry, true);
		}
	}
	free(cluster->preemptees);
	free(cluster->victims);
	cluster->preemptees = preemptees;
	cluster->victims = victims;
	cluster->preemptee_count = capacity ? count : 0;
	return capacity;
}

void berth_mark_victim(struct berth_cluster *cluster, const struct berth_job_entry *job_entry,
		       enum berth_victim_mark mark)
{
	struct berth_preemptee *preemptees = cluster->preemptees;
	uint32_t i = job_entry->preemptee_index;

	while (i && preemptees[i].victim.attached)
		i--;
	do {
		preemptees[i].tried = true;
		if (preemptees[i].job_entry)
			preemptees[i].job_entry->mark = mark;
	} while (++i < cluster->preemptee_count && preemptees[i].victim.attached);
}

void berth_marks_clear(struct berth_cluster *cluster, uint32_t end, struct berth_decision *decision)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < end; i++) {
		struct berth_preemptee *preemptees = &cluster->preemptees[i];

		if (!preemptees->tried)
			continue;
		preemptees->tried = false;
		if (!preemptees->job_entry || !preemptees->job_entry->mark)
			continue;
		preemptees->job_entry->mark = BERTH_UNMARKED;
		cluster->victims[count++] = preemptees->victim;
	}
	if (decision) {
		decision->victims = cluster->victims;
		decision->victim_count = count;
	}
}
