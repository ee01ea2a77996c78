/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/preemption.h"

#include <stdlib.h>

#include "cli/support.h"

/* For whom libberth's list was made. The queue asks for the same one over and over. */
static struct {
	struct standing standing;
	bool any;
} offered;

bool preemption_is_on(const struct live *live)
{
	return live->settings.preempt_by_partition || has_word(live->conf->preempt_type, "qos");
}

static bool by_qos(const struct live *live)
{
	return !live->settings.preempt_by_partition && preemption_is_on(live);
}

/* The mode of its QOS or partition, if that has one. */
static uint16_t own_mode(const struct live *live, const struct standing *job)
{
	if (live->settings.preempt_by_partition)
		return job->partition->preempt_mode;
	return job->qos && job->qos->preempt_mode & ~(PREEMPT_MODE_WITHIN | PREEMPT_MODE_PRIORITY)
		       ? job->qos->preempt_mode
		       : NO_VAL16;
}

static uint16_t options_of(const struct live *live, const struct standing *job)
{
	if (live->settings.preempt_by_partition)
		return live->conf->preempt_mode | given16(job->partition->preempt_mode);
	return live->conf->preempt_mode | (job->qos ? given16(job->qos->preempt_mode) : 0);
}

static bool priority_permits(const struct live *live, const struct standing *first,
			     const struct standing *second)
{
	return !(options_of(live, first) & PREEMPT_MODE_PRIORITY) ||
	       first->priority + live->settings.preempt_by_partition > second->priority;
}

bool qos_preempts(const struct live *live, const struct standing *first,
		  const struct standing *second)
{
	if (!first->qos || !second->qos)
		return false;

	bitstr_t *lower = first->qos->preempt_bitstr;

	if (first->qos == second->qos)
		return options_of(live, first) & PREEMPT_MODE_WITHIN &&
		       first->priority > second->priority && by_qos(live);
	return lower && second->qos->id < slurm_bit_size(lower) &&
	       slurm_bit_test(lower, second->qos->id) && priority_permits(live, first, second) &&
	       by_qos(live);
}

static struct standing standing_of(const struct live *live, const slurm_job_info_t *job)
{
	return (struct standing){ live_partition(live, job->partition), live_qos(live, job->qos),
				  job->priority };
}

static enum berth_eviction eviction_of(const struct live *live, const struct standing *preemptor,
				       const struct standing *job)
{
	bool lower =
		live->settings.preempt_by_partition
			? job->partition->priority_tier < preemptor->partition->priority_tier &&
				  priority_permits(live, preemptor, job)
			: qos_preempts(live, preemptor, job);
	uint16_t mode =
		own_mode(live, job) == NO_VAL16 ? live->conf->preempt_mode : own_mode(live, job);

	if (lower && mode & (PREEMPT_MODE_CANCEL | PREEMPT_MODE_REQUEUE))
		return BERTH_KILL;
	return lower && mode & PREEMPT_MODE_SUSPEND ? BERTH_SUSPEND : BERTH_KEEP;
}

struct preemptee {
	struct berth_victim victim;
	uint64_t rank; /* its priority for preemption, then its size; or its age */
};

static int compare_preemptees(const void *a, const void *b)
{
	const struct preemptee *first = a, *second = b;

	if (first->victim.signalled != second->victim.signalled)
		return second->victim.signalled - first->victim.signalled;
	return (first->rank > second->rank) - (first->rank < second->rank);
}

static enum berth_eviction eviction_of_part(const struct live *live,
					    const struct standing *preemptor,
					    const slurm_job_info_t *job)
{
	struct standing own = standing_of(live, job);

	if (!own.partition || job->preemptable_time > live->now ||
	    job->priority > parameter_in(PREEMPT_PARAMETERS(live->conf),
					 "min_exempt_priority=", UINT32_MAX))
		return BERTH_KEEP;
	return eviction_of(live, preemptor, &own);
}

/* A heterogeneous job is exempt if any of its parts is. */
static bool has_exempt_part(const struct live *live, const struct standing *preemptor,
			    const slurm_job_info_t *job)
{
	for (uint32_t i = 0; job->het_job_id && i < live->jobs->record_count; i++)
		if (live->jobs->job_array[i].het_job_id == job->het_job_id &&
		    !eviction_of_part(live, preemptor, &live->jobs->job_array[i]))
			return true;
	return false;
}

static struct preemptee *find_preemptees(const struct live *live, const struct standing *preemptor,
					 size_t *count)
{
	struct preemptee *all = NULL;
	bool youngest_first = has_word(PREEMPT_PARAMETERS(live->conf), "youngest_first") ||
			      has_word(live->conf->sched_params, "preempt_youngest_first");

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		slurm_job_info_t *job = &live->jobs->job_array[i];

		if (!berth_cluster_holds(live->cluster, job))
			continue;

		enum berth_eviction eviction = eviction_of_part(live, preemptor, job);

		if (!eviction || has_exempt_part(live, preemptor, job))
			continue;

		struct standing own = standing_of(live, job);
		uint64_t priority =
			own.qos && by_qos(live) ? own.qos->priority : own.partition->priority_tier;

		*APPEND(all, *count) = (struct preemptee){
			.victim = { job, eviction,
				    .signalled = eviction == BERTH_KILL && job->preempt_time },
			.rank = youngest_first ? ~(uint64_t)job->start_time
					       : priority << 32 | job->num_nodes,
		};
	}
	if (all)
		qsort(all, *count, sizeof(*all), compare_preemptees);
	return all;
}

void offer_victims(struct live *live, const struct berth_victim *victims, uint32_t count)
{
	if (!berth_set_preemptees(live->cluster, victims, count))
		allocated(NULL);
	offered.standing.partition = NULL;
}

static bool is_offered(const struct live *live, const struct standing *standing)
{
	return offered.standing.partition == standing->partition &&
	       offered.standing.qos == standing->qos &&
	       (offered.standing.priority == standing->priority ||
		!(options_of(live, standing) & (PREEMPT_MODE_WITHIN | PREEMPT_MODE_PRIORITY)));
}

bool offer_preemptees(struct live *live, const struct standing *standing)
{
	if (!preemption_is_on(live))
		return false;
	if (is_offered(live, standing))
		return offered.any;

	size_t count = 0;
	struct preemptee *all = find_preemptees(live, standing, &count);
	struct berth_victim *victims = allocated(calloc(count + 1, sizeof(*victims)));

	for (size_t i = 0; i < count; i++) {
		victims[i] = all[i].victim;
		victims[i].next_rank = !i || all[i].rank != all[i - 1].rank;
	}
	offer_victims(live, victims, count);
	offered.standing = *standing;
	offered.any = count;
	free(victims);
	free(all);
	return offered.any;
}

uint32_t grace_time(const struct live *live, const slurm_job_info_t *job)
{
	struct standing own = standing_of(live, job);

	if (live->settings.preempt_by_partition)
		return given32(own.partition->grace_time);
	return own.qos ? given32(own.qos->grace_time) : 0;
}
