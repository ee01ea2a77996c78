/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/priority.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/why/caps.h"
#include "cli/why/tres.h"

static double size_factor(const struct job_trial *trial, const uint64_t *tres)
{
	const struct live *live = trial->live;
	double all_cpus = 0;

	for (uint32_t i = 0; i < live->named_count; i++)
		all_cpus += live->by_name[i]->cpus_efctv;

	double nodes = (double)tres[TRES_AT_NODE] / MAX(live->named_count, 1);
	double cpus = (double)tres[TRES_AT_CPU] / MAX(all_cpus, 1);
	double size = live->conf->priority_flags & PRIORITY_FLAGS_SIZE_RELATIVE
			      ? MAX(nodes, cpus) / MAX(trial->minutes, 1)
			      : (nodes + cpus) / 2;

	return live->conf->priority_favor_small ? 1 - MIN(size, 1) : MIN(size, 1);
}

static double points_for_request(const struct job_trial *trial)
{
	const slurm_conf_t *conf = trial->live->conf;
	const struct live_accounts *accounts = trial->live->accounts;
	uint64_t *tres = tres_asked(trial);
	double points =
		conf->priority_weight_js ? conf->priority_weight_js * size_factor(trial, tres) : 0;

	for (uint32_t i = 0; conf->priority_weight_tres && i < accounts->tres_count; i++) {
		double all = conf->priority_flags & PRIORITY_FLAGS_NO_NORMAL_TRES
				     ? 1
				     : tres_amount(trial->partition->tres_fmt_str,
						   accounts->tres_names[i]);

		if (all > 0)
			points += tres_weight(conf->priority_weight_tres, accounts->tres_names[i]) *
				  (double)tres[i] / all;
	}
	free(tres);
	return points;
}

static double partition_factor(const struct job_trial *trial)
{
	const partition_info_msg_t *all = trial->live->partitions;
	uint16_t most = 1;

	if (!(trial->live->conf->priority_flags & PRIORITY_FLAGS_NO_NORMAL_PART))
		for (uint32_t i = 0; i < all->record_count; i++)
			most = MAX(most, all->partition_array[i].priority_job_factor);
	return (double)trial->partition->priority_job_factor / most;
}

static double qos_factor(const struct job_trial *trial)
{
	const slurmdb_qos_rec_t *qos = trial->owner.qos;

	if (!qos || !qos->usage || !given32(qos->priority))
		return 0;
	return trial->live->conf->priority_flags & PRIORITY_FLAGS_NO_NORMAL_QOS
		       ? qos->priority
		       : qos->usage->norm_priority;
}

/* `doubtful` points may or may not come on top of the others. */
struct points {
	double sure, doubtful;
};

/* Only Fair Tree publishes its factor, and nothing shows the highest priority of an association. */
static struct points points_for_association(const struct job_trial *trial)
{
	const slurm_conf_t *conf = trial->live->conf;
	const slurmdb_assoc_rec_t *own = trial->association;
	struct points points = { 0 };

	if (!own || !own->usage)
		return points;
	if (conf->priority_flags & PRIORITY_FLAGS_FAIR_TREE && own->usage->fs_factor <= 1)
		points.sure += conf->priority_weight_fs * own->usage->fs_factor;
	else
		points.doubtful += conf->priority_weight_fs;
	if (conf->priority_flags & PRIORITY_FLAGS_NO_NORMAL_ASSOC)
		points.sure += (double)conf->priority_weight_assoc * given32(own->priority);
	else if (given32(own->priority))
		points.doubtful += conf->priority_weight_assoc;
	return points;
}

static uint32_t as_priority(double points)
{
	return (uint32_t)MIN(MAX(points, 1), UINT32_MAX);
}

/* A name is a partition's, perhaps with "/" and a QOS. */
uint32_t priority_in(const slurm_job_info_t *job, const partition_info_t *partition)
{
	size_t length = strlen(partition->name), index = 0;
	const uint32_t *priorities = PRIORITIES(job);
	uint32_t most = 0;

	for (const char *name = PRIORITY_NAMES(job); priorities && name;
	     name = strchr(name, ','), name += !!name, index++)
		if (strncmp(name, partition->name, length) == 0 && strchr(",/", name[length]))
			most = MAX(most, priorities[index]);
	return most && job->priority ? most : job->priority;
}

struct priority priority_of(const struct job_trial *trial, const struct scheduler *scheduler)
{
	const slurm_conf_t *conf = trial->live->conf;
	struct points points = { .sure = scheduler->basic_priority };

	if (trial->submitted)
		return (struct priority){ priority_in(trial->submitted, trial->partition),
					  priority_in(trial->submitted, trial->partition) };
	if (has_word(conf->priority_type, "multifactor")) {
		points = points_for_association(trial);
		points.sure += points_for_request(trial) +
			       conf->priority_weight_qos * qos_factor(trial) +
			       conf->priority_weight_part * partition_factor(trial);
	}
	if (trial->job->nice != NO_VAL)
		points.sure -= (double)trial->job->nice - NICE_OFFSET;
	return (struct priority){ as_priority(points.sure + (double)scheduler->least_site),
				  as_priority(points.sure + points.doubtful +
					      (double)scheduler->most_site) };
}
