/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the ring's records into words. */
#include "cli/why/past.h"

#include "cli/text.h"
#include "cons/reason.h"
#include "stats/reader.h"

static const char *const rule_words[BERTH_RULES] = {
	[BERTH_RULE_NAMED] = "it named them",
	[BERTH_RULE_VICTIMS] = "preempting there cost the least",
	[BERTH_RULE_ONLY_ROOM] = "no other had room",
	[BERTH_RULE_WEIGHT] = "a lower Weight comes first",
	[BERTH_RULE_PENALTY] =
		"Slurm puts last a node that must boot, lies outside the reservation or adds to a limit",
	[BERTH_RULE_SELECTOR] = "they make the best free block of the torus",
	[BERTH_RULE_NETWORK] = "the topology keeps a job's nodes close",
	[BERTH_RULE_CONTIGUOUS] = "--contiguous needs nodes in a row",
	[BERTH_RULE_LAST_NODES] = "pack_serial_at_end takes the last nodes first",
	[BERTH_RULE_LEAST_LOADED] = "LLN takes the least loaded node first",
	[BERTH_RULE_IDLE_GPUS] = "on nodes like the runner-up the job would strand GPUs",
	[BERTH_RULE_LARGER_PART] = "a node that holds more of the job comes first",
	[BERTH_RULE_NEAR_CORES] = "a node with free cores beside the job's GRES comes first",
	[BERTH_RULE_PACKING] = "packing takes the node where the job strands the least",
	[BERTH_RULE_TIE] = "the runner-up was as good, and the order of nodes settled it",
	[BERTH_RULE_WHOLE_JOB] =
		"the runner-up ranked higher alone, but the job as a whole fitted better without it",
};

/* NULL unless Berth decides on this host, and this user may read its memory. */
static const struct stats_segment *read_segment(const struct live *live)
{
	static struct stats_segment copy;
	struct stats_controller controller =
		stats_controller_of(live->conf->cluster_name, live->conf->slurmctld_port);

	if (stats_read(&controller, live->conf->slurm_user_id, &copy) != STATS_FOUND ||
	    copy.plugin == STATS_SHADOW)
		return NULL;
	return &copy;
}

static void tell_start(const struct stats_start *start)
{
	const struct stats_node *chosen = &start->chosen, *next = &start->runner_up;

	if (start->by_alps_order)
		say("It got its nodes at %s: they were free and close together in ALPS's order.",
		    date_text(start->time).text);
	else
		say("It got its nodes at %s, of %u that Slurm offered: %s.",
		    date_text(start->time).text, start->offered,
		    start->rule < BERTH_RULES ? rule_words[start->rule] : "the rule is unknown");
	if (*next->name)
		say("The runner-up was %s (Weight %u, %s), behind %s (Weight %u, %s).", next->name,
		    next->weight, counted(next->free_cpus, "free CPU").text, chosen->name,
		    chosen->weight, counted(chosen->free_cpus, "free CPU").text);
}

static void tell_preemptee(const char *lead, const struct stats_preemptee *job,
			   const char *priority)
{
	say("%s job %u: %s %u, %s, %s.", lead, job->job_id, priority, job->priority,
	    counted(job->nodes, "node").text, counted(job->cpus, "CPU").text);
}

static void tell_preemption(const struct stats_preemption *record)
{
	const char *priority = record->flags & STATS_BY_QOS ? "QOS priority" : "PriorityTier";

	say("At %s it was chosen to be %s for job %u%s%s.", date_text(record->time).text,
	    record->flags & STATS_SUSPENDED ? "suspended" : "preempted", record->for_job_id,
	    *record->node ? ", which needed room on " : "", record->node);
	if (record->flags & STATS_WITH_LEADER)
		say("It is part of a heterogeneous job, which is preempted as a whole.");
	if (record->flags & STATS_STRICT_ORDER)
		say("Berth took %u of %s that could be preempted, going down Slurm's list in order.",
		    record->victim_count, counted(record->preemptee_count, "job").text);
	else
		say("Berth took %u of %s that could be preempted: from the lowest %s that makes room, the narrowest, fewest and smallest.",
		    record->victim_count, counted(record->preemptee_count, "job").text, priority);
	tell_preemptee("Taken was", &record->victim, priority);
	if (record->spared.job_id)
		tell_preemptee("The first to be spared was", &record->spared, priority);
}

void tell_past(const struct live *live, const slurm_job_info_t *job)
{
	const struct stats_segment *segment = read_segment(live);

	if (!segment)
		return;

	const struct stats_start *start = stats_ring_find_start(&segment->ring, JOB_ID(job));
	const struct stats_preemption *preemption =
		stats_ring_find_preemption(&segment->ring, JOB_ID(job));
	uint32_t state = base_state(job);

	/* A job that was requeued has run again since. */
	if (preemption && preemption->restarts != job->restart_cnt) {
		tell_preemption(preemption);
		preemption = NULL;
	}
	if (start && state != JOB_PENDING)
		tell_start(start);
	else if (state == JOB_RUNNING || state == JOB_SUSPENDED)
		say("Berth has no record of its start. It keeps the last %d, since %s.",
		    STATS_STARTS, date_text(segment->since).text);
	if (preemption)
		tell_preemption(preemption);
}

bool tell_past_of_forgotten(const struct live *live, uint32_t job_id)
{
	const struct stats_segment *segment = read_segment(live);

	if (!segment)
		return false;

	const struct stats_start *start = stats_ring_find_start(&segment->ring, job_id);
	const struct stats_preemption *preemption =
		stats_ring_find_preemption(&segment->ring, job_id);

	if (!start && !preemption)
		return false;
	say("Job %u has ended, and Slurm has forgotten it.", job_id);
	if (start)
		tell_start(start);
	if (preemption)
		tell_preemption(preemption);
	return true;
}
