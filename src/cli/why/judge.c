/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/judge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/why/access.h"
#include "cli/why/caps.h"
#include "cli/why/holds.h"
#include "cli/why/prepare.h"

/* For the clocks of two hosts, and the time between two questions. */
#define SECONDS_OF_SLACK 60

static struct way *add_way(struct judgement *judgement, struct queue *queue,
			   const struct submission *submission, const job_desc_msg_t *job)
{
	struct way *way = allocated(calloc(1, sizeof(*way)));

	*APPEND(judgement->ways, judgement->count) = way;
	way->job = *job;
	way->job.qos = copy_text(job->qos);
	way->trial = (struct job_trial){
		.live = queue->live,
		.job = &way->job,
		.partition = live_partition(queue->live, job->partition),
		.submitted = submission->record,
		.replaces = submission->replaces,
		.heterogeneous = submission->heterogeneous,
	};
	if (way->trial.partition) {
		way->job.partition = way->trial.partition->name;
		trial_begin(&way->trial);
		way->position = position_of(queue, &way->trial);
		way->outcome = forecast(queue, &way->trial, &way->position);
	} else {
		way->outcome.finding =
			job->partition ? found(VERDICT_NEVER, CAUSE_PARTITION,
					       "There is no partition named '%s'.", job->partition)
				       : found(VERDICT_NEVER, CAUSE_PARTITION,
					       "There is no default partition.");
		way->job.partition = NULL;
	}
	if (!judgement->best ||
	    way->outcome.finding.verdict < judgement->best->outcome.finding.verdict)
		judgement->best = way;
	return way;
}

/* A magnetic reservation takes in its members' jobs, if they end before it does. */
static void add_ways(struct judgement *judgement, struct queue *queue,
		     const struct submission *submission, job_desc_msg_t job)
{
	const struct live *live = queue->live;
	const struct way *plain = add_way(judgement, queue, submission, &job);

	if (job.reservation || !live->reservations || !plain->trial.partition)
		return;
	for (uint32_t i = 0; i < live->reservations->record_count && plain->outcome.finding.verdict;
	     i++) {
		const reserve_info_t *reservation = &live->reservations->reservation_array[i];

		job.reservation = reservation->name;
		if (reservation->flags & RESERVE_FLAG_MAGNETIC &&
		    is_member(&plain->trial, reservation) &&
		    live->now + trial_seconds(&plain->trial) <= reservation->end_time)
			add_way(judgement, queue, submission, &job);
	}
}

/* What the controller has said of a waiting job counts, where it has looked since the last change.
 */
static struct finding weigh_record(const struct queue *queue, const slurm_job_info_t *record,
				   struct finding own)
{
	const struct live *live = queue->live;
	enum cause cause = cause_of_reason(record->state_reason);
	const char *reason = reason_name(record->state_reason);
	bool planned =
		record->start_time > live->now + 1 && backfill_has_seen(&queue->scheduler, record);

	if (own.verdict >= VERDICT_LATER)
		return own;
	if (cause == CAUSE_OTHER ||
	    (cause == CAUSE_LIMIT && live_hides(live, PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS)))
		return found(is_final_reason(record->state_reason) ? VERDICT_NEVER : VERDICT_LATER,
			     cause, "Slurm holds it back%s%s.",
			     record->state_desc ? ": " : ", for the reason ",
			     record->state_desc ? record->state_desc : reason);
	if (own.verdict == VERDICT_UNKNOWN && planned)
		return found(VERDICT_LATER, CAUSE_QUEUE,
			     "There is room for it, but Slurm has put other jobs first.");
	if (planned || ((cause == CAUSE_LIMIT || cause == CAUSE_LICENCES) &&
			record->last_sched_eval > queue->scheduler.last_change))
		return found(
			VERDICT_UNKNOWN, cause,
			"nothing seems to be in its way, yet Slurm left it waiting (%s) when it last looked.",
			reason);
	return own;
}

static void conclude(struct judgement *judgement, const struct queue *queue,
		     const struct submission *submission)
{
	judgement->finding =
		worse(check_holds(queue->live, submission), judgement->best->outcome.finding);
	if (submission->unexamined)
		judgement->finding =
			worse(judgement->finding,
			      found(VERDICT_UNKNOWN, CAUSE_OTHER,
				    "there is room for it, but berth why cannot follow %s.",
				    submission->unexamined));
	if (submission->record && !submission->updated)
		judgement->finding = weigh_record(queue, submission->record, judgement->finding);
}

struct judgement judge(struct queue *queue, const struct submission *submission)
{
	struct judgement judgement = { 0 };
	job_desc_msg_t job = submission->job;
	/* strsep() gives a list that is NULL as its one item. */
	char *partitions = copy_text(job.partition), *next_partition = partitions;

	do {
		char *qoss = copy_text(submission->job.qos), *next_qos = qoss;

		job.partition = strsep(&next_partition, ",");
		do {
			job.qos = strsep(&next_qos, ",");
			add_ways(&judgement, queue, submission, job);
		} while (next_qos);
		free(qoss);
	} while (next_partition);
	free(partitions);
	conclude(&judgement, queue, submission);
	return judgement;
}

/* Whether the nodes that the controller names have room now. If any is busy, it means later. */
static bool confirms(struct queue *queue, const struct way *way, const struct reply *reply)
{
	struct job_trial trial = way->trial;
	const struct turn turn = { .queue = queue, .trial = &trial, .position = &way->position };
	size_t count = queue->live->node_count;

	/* A test does not follow a list of nodes, or a constraint's terms, as the scheduler does.
	 */
	if (!reply->nodes || way->job.req_nodes || way->trial.term_count)
		return !reply->refusal;

	uint64_t *nodes = live_nodes_in(queue->live, reply->nodes);

	/* Nor does it keep to the limit on nodes of a QOS or an account. */
	if (trial.most_nodes)
		trial.request.max_nodes =
			MAX(trial.request.max_nodes, berth_bits_count(nodes, count));
	apply_starts(queue, 0);

	bool free_now = berth_bits_subset(nodes, way->outcome.offered, count) &&
			(reply->at_once || room_now(&turn, nodes, NULL));

	free(nodes);
	return free_now;
}

/* A test adds the work of waiting jobs to its start, even of those that cannot run. */
static bool start_may_be_padded(const struct live *live)
{
	for (uint32_t i = 0; i < live->jobs->record_count; i++)
		if (is_waiting(&live->jobs->job_array[i]))
			return true;
	return live_hides(live, PRIVATE_DATA_JOBS);
}

/* The padding is the same for a job of one minute, but a coming reservation is not in its way. */
static bool shorter_starts_sooner(const struct way *way, time_t start)
{
	job_desc_msg_t job = way->job;
	struct job_trial trial = way->trial;

	job.time_limit = 1;
	job.time_min = NO_VAL;
	trial.job = &job;

	struct reply reply = ask_about_nodes(&trial, way->outcome.offered);
	bool sooner = reply.nodes && reply.start + SECONDS_OF_SLACK < start;

	reply_free(&reply);
	return sooner;
}

/* The controller names nodes that have room now, and yet may give a later start. */
static struct finding check_start(const struct way *way, const struct reply *reply)
{
	const struct live *live = way->trial.live;
	struct finding finding = way->outcome.finding;

	if (!reply->nodes || reply->start <= time(NULL) + SECONDS_OF_SLACK ||
	    way->outcome.room.victim_count)
		return finding;
	if (live_hides(live, PRIVATE_DATA_RESERVATIONS) && shorter_starts_sooner(way, reply->start))
		finding = found(
			VERDICT_LATER, CAUSE_RESERVATION,
			"A reservation that you cannot see begins before it would end. A shorter --time may fit.");
	else if (!start_may_be_padded(live))
		finding = found(
			VERDICT_LATER, CAUSE_OTHER,
			"Enough is free for it as it is written, but Slurm's own test starts it later. "
			"The site may change new jobs on the way in.");
	return finding;
}

/* In a test, a waiting job counts against the limits on submitted jobs beside its own copy. */
static bool is_refused_as_a_copy(const struct job_trial *trial, int refusal)
{
	return trial->replaces && refusal == ESLURM_ACCOUNTING_POLICY && may_submit_no_more(trial);
}

/* The controller knows rules that libslurm does not show, such as those of some networks. */
static struct finding check_now(struct queue *queue, const struct way *way,
				const struct reply *first)
{
	if (first->nodes && confirms(queue, way, first))
		return check_start(way, first);

	struct reply reply = ask_about_nodes(&way->trial, way->outcome.offered);
	struct finding finding;

	/* A waiting job counts against the limits on submitted jobs already. */
	if ((way->trial.submitted && !may_be_passing(reply.refusal)) ||
	    is_refused_as_a_copy(&way->trial, reply.refusal))
		reply.refusal = 0;
	if (reply.refusal && !may_be_passing(reply.refusal))
		finding = found(VERDICT_UNKNOWN, CAUSE_OTHER,
				"there seems to be room for it, yet Slurm's own test says: %s.",
				slurm_strerror(reply.refusal));
	else if (!confirms(queue, way, &reply))
		finding = found(
			VERDICT_LATER, CAUSE_OTHER,
			"Enough is free for it, but Slurm's own test finds no place for it there. That can be "
			"the network's rules, or a change that the site makes to new jobs.");
	else
		finding = check_start(way, &reply);
	reply_free(&reply);
	return finding;
}

/* Where the controller's test finds room that libberth does not. */
static struct finding check_no_room(const struct queue *queue, const struct way *way,
				    const struct reply *reply)
{
	const struct job_trial *trial = &way->trial;
	struct finding own = way->outcome.finding;

	/* The test ignores these. */
	if (!reply->nodes || trial->term_count || trial->barred[BAR_OTHER_USER] ||
	    trial->heterogeneous || trial->request.demand.flags & BERTH_WHOLE_NODE ||
	    (own.cause == CAUSE_ROOM && *own.reason && !reply->preempts))
		return own;
	if (own.cause == CAUSE_REQUEST)
		return found(
			VERDICT_UNKNOWN, CAUSE_REQUEST,
			"no nodes fit it as it is written, yet Slurm would accept it, so the site may change it on the way in.");
	if (own.cause != CAUSE_ROOM || (!reply->at_once && !reply->preempts) ||
	    way->outcome.room.victim_count)
		return own;
	if (reply->at_once && reply->preempts && !way->position.most && !queue->partly_hidden)
		return found(VERDICT_NOW, CAUSE_NONE, "It would preempt other jobs.");
	if (reply->preempts && live_hides(queue->live, PRIVATE_DATA_JOBS))
		return found(
			VERDICT_UNKNOWN, CAUSE_ROOM,
			"it could preempt jobs, but PrivateData hides whether that would be enough.");
	return reply->at_once
		       ? found(VERDICT_UNKNOWN, CAUSE_ROOM,
			       "there seems to be no room for it, yet Slurm's own test finds some.")
		       : own;
}

static struct finding weigh_refusal(const struct judgement *judgement, int refusal)
{
	struct finding own = judgement->finding;

	/* A limit on submitted jobs is a refusal that passes. */
	if (own.verdict == VERDICT_NEVER ||
	    (own.verdict == VERDICT_LATER &&
	     (is_temporary(refusal) ||
	      (refusal == ESLURM_ACCOUNTING_POLICY && own.cause == CAUSE_LIMIT))))
		return own;
	return (struct finding){ .verdict = is_temporary(refusal) ? VERDICT_LATER : VERDICT_NEVER,
				 .cause = CAUSE_REFUSED };
}

static bool is_rerouted(const struct judgement *judgement, const struct reply *reply)
{
	for (size_t i = 0; reply->partition && i < judgement->count; i++)
		if (judgement->ways[i]->job.partition &&
		    strcmp(reply->partition, judgement->ways[i]->job.partition) == 0)
			return false;
	return reply->partition;
}

struct judgement judge_and_ask(struct queue *queue, const struct submission *submission)
{
	struct judgement judgement = judge(queue, submission);
	struct reply reply = submission->record ? (struct reply){ 0 }
						: ask_controller(queue->live, &submission->job);

	/* A job_submit plugin has chosen the partition. */
	if (is_rerouted(&judgement, &reply)) {
		struct submission rerouted = *submission;

		rerouted.job.partition = reply.partition;
		judgement_free(&judgement);
		judgement = judge(queue, &rerouted);
	}

	struct way *best = judgement.best;

	if (is_refused_as_a_copy(&best->trial, reply.refusal))
		reply.refusal = 0;
	if (reply.refusal && !may_be_passing(reply.refusal)) {
		judgement.refusal = reply.refusal;
		judgement.finding = weigh_refusal(&judgement, reply.refusal);
	} else if (best->trial.partition) {
		best->outcome.finding = judgement.finding.verdict
						? check_no_room(queue, best, &reply)
						: check_now(queue, best, &reply);
		conclude(&judgement, queue, submission);
	}
	reply_free(&reply);
	return judgement;
}

void judgement_free(struct judgement *judgement)
{
	for (size_t i = 0; i < judgement->count; i++) {
		struct way *way = judgement->ways[i];

		if (way->trial.partition)
			trial_end(&way->trial);
		outcome_free(&way->outcome);
		free(way->job.qos);
		free(way);
	}
	free(judgement->ways);
	*judgement = (struct judgement){ 0 };
}
