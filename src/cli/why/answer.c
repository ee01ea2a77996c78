/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/answer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/live/model.h"
#include "cli/why/holds.h"
#include "cli/why/obstacle.h"
#include "cli/why/plans.h"
#include "cli/why/rehearsal.h"
#include "cli/why/remedies.h"

/* Slurm takes a job with no time limit to last a year. */
#define FORESEEABLE_SECONDS (300 * 24 * 3600)
/* How many moments are tried for a start. */
#define MOST_MOMENTS 500

/* The first line. Only an unknown verdict has its reason there. */
static void tell_verdict(const struct submission *submission, const struct report *report)
{
	const slurm_job_info_t *record = submission->record;
	const struct finding *finding = &report->finding;
	const char *asked = submission->job.partition;
	const char *partition = submission->heterogeneous || (asked && strchr(asked, ','))
					? NULL
					: report->partition;
	char *job = record ? format_text("Job %s", report->job_name) : format_text("It");

	if (finding->verdict == VERDICT_NOW && record)
		say("%s should start at the next scheduling cycle.", job);
	else if (finding->verdict == VERDICT_NOW)
		say("It could start now.");
	else if (finding->verdict == VERDICT_UNKNOWN)
		say("Cannot tell whether it %s start now: %s", record ? "will" : "would",
		    finding->reason);
	else if (finding->verdict == VERDICT_LATER && record)
		say("%s is waiting (%s).", job, reason_name(record->state_reason));
	else if (finding->verdict == VERDICT_LATER)
		say("It would have to wait.");
	else if (partition &&
		 (finding->cause == CAUSE_REQUEST || finding->cause == CAUSE_PARTITION))
		say("%s can never run in partition %s as it stands.", job, partition);
	else
		say("%s can never run as it stands.", job);
	free(job);
}

static void tell_reason(const struct finding *finding)
{
	if (*finding->reason && finding->verdict != VERDICT_UNKNOWN)
		say("%s", finding->reason);
}

/* Without the nodes, only a hold or the controller's own word is certain. */
static void answer_unseen(const struct live *live, const struct submission *submission,
			  struct report *report)
{
	const slurm_job_info_t *record = submission->record;
	struct reply reply = record ? (struct reply){ 0 } : ask_controller(live, &submission->job);
	const char *hidden = live->nodes ? "partitions" : "nodes";
	struct finding finding = worse(
		found(VERDICT_UNKNOWN, CAUSE_OTHER, "PrivateData hides the %s from you.", hidden),
		check_holds(live, submission));

	if (reply.refusal && !may_be_passing(reply.refusal))
		finding = worse(
			finding,
			found(is_temporary(reply.refusal) ? VERDICT_LATER : VERDICT_NEVER,
			      CAUSE_REFUSED,
			      "Slurm would refuse it (%s). PrivateData hides the %s from you, so there are no figures.",
			      slurm_strerror(reply.refusal), hidden));
	if (record && record->state_reason != WAIT_NO_REASON)
		finding = worse(finding,
				found(VERDICT_LATER, cause_of_reason(record->state_reason),
				      "PrivateData hides the %s from you, so there are no figures.",
				      hidden));
	if (record && record->start_time > live->now + 1)
		finding.start = record->start_time;
	report->finding = finding;
	tell_verdict(submission, report);
	tell_reason(&finding);
	reply_free(&reply);
}

/* The controller's plan comes first, since it knows the hidden jobs. */
static time_t expected_start(struct queue *queue, const struct submission *submission,
			     const struct judgement *judgement)
{
	const struct way *way = judgement->best;
	const struct live *live = queue->live;
	uint32_t effort = MOST_MOMENTS;

	if (judgement->finding.verdict != VERDICT_LATER || judgement->finding.cause > CAUSE_QUEUE)
		return judgement->finding.start;
	if (submission->record && tasks_below(submission->record, UINT32_MAX) == 1 &&
	    submission->record->start_time > live->now + 1)
		return submission->record->start_time;
	if (queue->partly_hidden || submission->heterogeneous ||
	    berth_bits_overlap(live->guessed, way->trial.open, live->node_count) ||
	    !backfill_reaches(queue, &way->position.self, way->position.most, true))
		return 0;
	apply_starts(queue, way->position.most);

	struct plan plan = make_plan(queue, &way->trial, &way->position, &effort);

	free(plan.nodes);
	return plan.start > live->now ? plan.start : 0;
}

static void tell_way(struct queue *queue, const struct way *way, const struct finding *finding)
{
	const struct job_trial *trial = &way->trial;
	struct finding own = way->outcome.finding;
	bool says_more = own.verdict >= VERDICT_LATER && own.cause != finding->cause &&
			 own.cause != CAUSE_ROOM;

	if (says_more)
		tell_reason(&own);
	if (!trial->partition)
		return;
	apply_starts(queue, 0);
	if (own.cause == CAUSE_REQUEST && !*own.reason)
		tell_obstacle(trial, BERTH_EVER);
	if (finding->verdict == VERDICT_NOW && way->outcome.room.victim_count)
		say("It would preempt %s.", counted(way->outcome.room.victim_count, "job").text);
	if (finding->verdict != VERDICT_LATER || finding->cause == CAUSE_QUEUE ||
	    finding->cause == CAUSE_OTHER || own.cause == CAUSE_QUEUE ||
	    (own.cause == CAUSE_ROOM && *own.reason))
		return;
	if (finding->cause != CAUSE_ROOM && has_room(queue, trial, &way->position)) {
		say("Apart from that, there is room for it now.");
		return;
	}
	if (finding->cause != CAUSE_ROOM)
		say("There is no room for it now either.");
	tell_obstacle(trial, BERTH_NOW);
}

static void tell_ways(struct queue *queue, const struct judgement *judgement)
{
	const struct way *best = judgement->best;

	if (judgement->refusal)
		say("Slurm would refuse it (%s).", slurm_strerror(judgement->refusal));
	if (judgement->count == 1 || judgement->finding.verdict < VERDICT_LATER ||
	    judgement->finding.cause != best->outcome.finding.cause) {
		tell_reason(&judgement->finding);
		tell_way(queue, best, &judgement->finding);
		return;
	}
	for (size_t i = 0; i < judgement->count; i++) {
		const struct way *way = judgement->ways[i];

		if (way->trial.partition)
			say("In partition %s%s%s:", way->job.partition,
			    way->job.reservation ? ", reservation " : "",
			    way->job.reservation ? way->job.reservation : "");
		tell_reason(&way->outcome.finding);
		tell_way(queue, way, &way->outcome.finding);
	}
}

/* No change to the request cures a hold, a dependency or a wait for an array's other tasks. */
static bool may_be_cured(const struct submission *submission, const struct judgement *judgement)
{
	const struct finding *finding = &judgement->finding;

	if (!judgement->best->trial.partition || finding->verdict < VERDICT_LATER)
		return false;
	if (finding->verdict == VERDICT_NEVER)
		return judgement->best->outcome.finding.verdict == VERDICT_NEVER;
	return !submission->heterogeneous &&
	       (finding->cause <= CAUSE_LICENCES || finding->cause == CAUSE_PARTITION);
}

static void tell_part(struct queue *queue, const struct submission *submission,
		      const struct judgement *judgement, struct report *report)
{
	time_t start = expected_start(queue, submission, judgement);

	tell_ways(queue, judgement);
	if (start && start < queue->live->now + FORESEEABLE_SECONDS) {
		say("Expected start %s.", time_text(start, queue->live->now).text);
		report->finding.start = MAX(report->finding.start, start);
	}
	if (may_be_cured(submission, judgement))
		tell_remedies(&(struct advice){ queue, submission, judgement->best,
						judgement->finding.verdict == VERDICT_NEVER,
						report });
	if (submission->foreign)
		say("Taken to be a site's own, and to ask for nothing: %s.", submission->foreign);
}

/* The parts of a heterogeneous job count against the same limits, and share no node. */
static void keep_for_part(struct queue *queue, struct way *way)
{
	const struct span always = { 1, UNKNOWN_END };

	*APPEND(queue->plans, queue->plan_count) = plan_for_room(queue, &way->outcome.room, always);
	add_start(queue, 0, &way->trial, &way->outcome.room);
}

static void answer_for_parts(struct queue *queue, const struct submission *parts, size_t count,
			     struct report *report)
{
	struct finding worst = { 0 };
	struct capture capture;

	capture_begin(&capture);
	for (size_t i = 0; i < count; i++) {
		struct judgement judgement = judge_and_ask(queue, &parts[i]);

		if (count > 1)
			say("Part %zu%s", i,
			    (const char *const[VERDICTS]){
				    " has room.", " is in doubt.",
				    " must wait:", " can never run:" }[judgement.finding.verdict]);
		tell_part(queue, &parts[i], &judgement, report);
		if (!i || judgement.finding.verdict > worst.verdict) {
			worst = judgement.finding;
			report->partition = judgement.best->job.partition;
		}
		if (count > 1 && !judgement.finding.verdict)
			keep_for_part(queue, judgement.best);
		judgement_free(&judgement);
	}

	char *text = capture_end(&capture);

	worst.start = worst.verdict == VERDICT_LATER ? report->finding.start : 0;
	report->finding = worst;
	tell_verdict(parts, report);
	if (*text)
		puts(text);
	free(text);
}

void answer(struct live *live, const struct submission *parts, size_t count, struct report *report)
{
	static struct queue queue;

	if (!live->nodes || !live->partitions) {
		answer_unseen(live, parts, report);
		if (report->finding.start)
			say("Expected start %s.", time_text(report->finding.start, live->now).text);
		return;
	}
	live_model(live);
	queue_load(&queue, live, (struct subject){ parts->record, parts->tasks_before });
	rehearse(&queue);
	answer_for_parts(&queue, parts, count, report);
}
