/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/remedies.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/why/access.h"
#include "cli/why/edit.h"

#define MOST_REMEDIES 3
#define MOST_PARTITIONS 2
#define MOST_RESERVATIONS 2
/* So that a suggestion still holds once it has been typed in. */
#define MINUTES_TO_SPARE 1

/* The worst verdict for which a change is worth telling. */
static enum verdict worst_of_use(const struct advice *advice)
{
	return advice->never ? VERDICT_LATER : VERDICT_NOW;
}

static struct finding finding_for(const struct advice *advice, const struct submission *changed)
{
	struct judgement judgement = judge(advice->queue, changed);
	struct finding finding = judgement.finding;

	judgement_free(&judgement);
	return finding;
}

static void tell_edit(const struct advice *advice, const struct edit *edit, enum verdict verdict,
		      const char *aside)
{
	const slurm_job_info_t *record = edit->changed.record;
	const char *outcome = verdict == VERDICT_NOW	 ? "it could start now"
			      : verdict == VERDICT_LATER ? "it could run, after a wait"
							 : "it could run";
	char *command = record ? format_text("scontrol update JobId=%u TimeLimit=%u",
					     JOB_ID(record), edit->changed.job.time_limit)
			       : NULL;
	char *sentence =
		command ? format_text("After '%s' %s%s.", command, outcome, aside)
		: edit->with && edit->without
			? format_text("With %s and without %s %s%s.", edit->with, edit->without,
				      outcome, aside)
			: format_text("%s %s %s%s.", edit->with ? "With" : "Without",
				      edit->with ? edit->with : edit->without, outcome, aside);

	report_suggestion(advice->report,
			  &(struct suggestion){ command ? NULL : edit->with, edit->without, command,
						verdict, sentence });
	free(sentence);
	free(command);
}

/* Only a change that seems to help is put to the controller. Frees the edit. */
static bool tell_if_it_helps(const struct advice *advice, struct edit *edit, const char *aside)
{
	enum verdict verdict = finding_for(advice, &edit->changed).verdict;

	if (verdict <= worst_of_use(advice) && (edit->with || edit->without)) {
		struct judgement judgement = judge_and_ask(advice->queue, &edit->changed);

		verdict = judgement.refusal ? VERDICT_NEVER : judgement.finding.verdict;
		/* The plans of those that were behind a job are only guesses, once it is gone. */
		if (verdict == VERDICT_LATER && judgement.finding.cause == CAUSE_QUEUE &&
		    advice->queue->first_moved != SIZE_MAX)
			verdict = VERDICT_UNKNOWN;
		judgement_free(&judgement);
	}
	/* The other parts may still have to wait. */
	if (edit->changed.heterogeneous)
		verdict = MAX(verdict, VERDICT_UNKNOWN);

	bool helps = verdict <= worst_of_use(advice) && (edit->with || edit->without);

	if (helps)
		tell_edit(advice, edit, verdict, verdict == VERDICT_NOW ? aside : "");
	edit_free(edit);
	return helps;
}

/* The job as a new one, with another request. */
struct request_test {
	const struct advice *advice;
	struct job_trial trial;
	struct position position;
};

static bool request_passes(void *context, const struct berth_request *request)
{
	const struct request_test *test = context;
	struct job_trial trial = test->trial;

	trial.request = *request;
	if (test->advice->never)
		return !check_possible(&trial).verdict;
	return starts_for_sure(test->advice->queue, &trial, &test->position);
}

static uint32_t tell_smaller_requests(const struct advice *advice)
{
	const struct job_trial *trial = &advice->way->trial;
	struct berth_remedy remedies[MOST_REMEDIES];
	const struct berth_remedy_search search = {
		.min_nodes = trial->partition->min_nodes,
		.max_nodes = given32(trial->partition->max_nodes),
		.room = MOST_REMEDIES,
		.remedies = remedies,
	};
	struct request_test test = { .advice = advice, .trial = *trial };
	uint32_t told = 0;

	test.trial.replaces = trial->submitted;
	test.trial.submitted = NULL;
	test.position = position_of(advice->queue, &test.trial);

	uint32_t count =
		berth_find_remedies_by(trial->live->cluster, &trial->request, &search,
				       &(struct berth_remedy_test){ request_passes, &test });

	for (uint32_t i = 0; i < count; i++) {
		struct edit edit = edit_of(advice->submission);

		edit_request(&edit, trial, &remedies[i].request);
		told += tell_if_it_helps(advice, &edit, "");
	}
	return told;
}

/* The longest time limit that helps, or 0. *next is what is in the way of a longer one. */
static uint32_t longest_time(const struct advice *advice, struct submission changed,
			     struct finding *next)
{
	uint32_t helps = 0, fails = (uint32_t)(trial_seconds(&advice->way->trial) / 60);

	*next = advice->way->outcome.finding;
	for (changed.job.time_limit = 1; helps + 1 < fails;
	     changed.job.time_limit = helps + (fails - helps) / 2) {
		struct finding finding = finding_for(advice, &changed);

		if (finding.verdict <= worst_of_use(advice)) {
			helps = changed.job.time_limit;
		} else {
			fails = changed.job.time_limit;
			*next = finding;
		}
	}
	return helps;
}

static bool tell_shorter_time(const struct advice *advice, struct edit edit)
{
	struct finding next;
	uint32_t minutes =
		given32(edit.changed.job.time_min) ? 0 : longest_time(advice, edit.changed, &next);

	if (!minutes)
		return false;

	bool gap = next.cause == CAUSE_QUEUE || next.cause == CAUSE_ROOM ||
		   next.cause == CAUSE_LICENCES;

	if (gap && minutes <= MINUTES_TO_SPARE)
		return false;
	edit.changed.job.time_limit = minutes - (gap ? MINUTES_TO_SPARE : 0);
	add_option(&edit.with, "--time=%u", edit.changed.job.time_limit);
	return tell_if_it_helps(advice, &edit,
				!gap			    ? ""
				: next.cause == CAUSE_QUEUE ? ", before a planned job"
							    : ", before a reservation");
}

/* A waiting job that is changed in place keeps its priority, which may be what it takes. */
static bool tell_time(const struct advice *advice)
{
	struct edit in_place = edit_of(advice->submission);

	in_place.changed.record = advice->submission->record;
	in_place.changed.job.priority = advice->submission->job.priority;
	in_place.changed.updated = true;
	return tell_shorter_time(advice, edit_of(advice->submission)) ||
	       (advice->submission->record && !advice->submission->tasks_before &&
		tell_shorter_time(advice, in_place));
}

static uint32_t tell_wider_choices(const struct advice *advice)
{
	const struct job_trial *trial = &advice->way->trial;
	struct edit edit = edit_of(advice->submission);
	uint32_t count = 0;

	if (trial->barred[BAR_FEATURES] || trial->term_count) {
		edit.changed.job.features = NULL;
		add_option(&edit.without, "--constraint");
		count += tell_if_it_helps(advice, &edit, "");
	}
	edit = edit_of(advice->submission);
	if (trial->barred[BAR_EXCLUDED] && trial->job->exc_nodes) {
		edit.changed.job.exc_nodes = NULL;
		add_option(&edit.without, "--exclude");
		count += tell_if_it_helps(advice, &edit, "");
	}
	return count;
}

static uint32_t tell_reservations(const struct advice *advice)
{
	const struct job_trial *trial = &advice->way->trial;
	const struct live *live = trial->live;
	uint32_t count = 0;

	if (trial->job->reservation || !live->reservations)
		return 0;
	for (uint32_t i = 0; i < live->reservations->record_count && count < MOST_RESERVATIONS;
	     i++) {
		const reserve_info_t *reservation = &live->reservations->reservation_array[i];

		if (!is_member(trial, reservation))
			continue;

		struct edit edit = edit_of(advice->submission);
		bool cut_short = live->now + trial_seconds(trial) > reservation->end_time;
		char *aside = format_text(", and run until that ends at %s",
					  time_text(reservation->end_time, live->now).text);

		add_option(&edit.with, "--reservation=%s",
			   edit.changed.job.reservation = reservation->name);
		count += tell_if_it_helps(advice, &edit, cut_short ? aside : "");
		free(aside);
	}
	return count;
}

static uint32_t tell_other_partitions(const struct advice *advice)
{
	const partition_info_msg_t *all = advice->queue->live->partitions;
	uint32_t count = 0;

	for (uint32_t i = 0; i < all->record_count && count < MOST_PARTITIONS; i++) {
		const partition_info_t *other = &all->partition_array[i];

		if (other == advice->way->trial.partition || other->state_up != PARTITION_UP ||
		    other->flags & (PART_FLAG_HIDDEN | PART_FLAG_ROOT_ONLY))
			continue;

		struct edit edit = edit_of(advice->submission);

		add_option(&edit.with, "--partition=%s", edit.changed.job.partition = other->name);
		count += tell_if_it_helps(advice, &edit, "");
	}
	return count;
}

void tell_remedies(const struct advice *advice)
{
	uint32_t count = tell_time(advice);

	count += tell_smaller_requests(advice);
	count += tell_wider_choices(advice);
	count += tell_reservations(advice);
	count += tell_other_partitions(advice);
	if (!count && advice->way->outcome.finding.cause <= CAUSE_QUEUE)
		say("No smaller or shorter request is sure to start now.");
}
