/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/limits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/why/caps.h"
#include "cli/why/tres.h"

static bool is_budget(const struct cap *cap)
{
	return cap->measure == MEASURE_BUDGET || cap->measure == MEASURE_TIME_BUDGET;
}

static uint64_t need_of(const struct cap *cap, const uint64_t *tres, uint64_t minutes)
{
	switch (cap->measure) {
	case MEASURE_TRES:
	case MEASURE_LEAST_TRES:
		return tres[cap->tres];
	case MEASURE_TRES_ON_A_NODE:
		return tres[cap->tres] / MAX(tres[TRES_AT_NODE], 1);
	case MEASURE_RUNNING_MINUTES:
	case MEASURE_BUDGET:
		return MIN(tres[cap->tres], UINT32_MAX) * minutes;
	case MEASURE_TIME:
	case MEASURE_TIME_BUDGET:
		return minutes;
	default:
		return 1;
	}
}

/* Of a list such as "1-9:2,20%4"; 1 for a job that is no array. */
static uint64_t tasks_in(const char *list)
{
	uint64_t count = 0;

	for (char *end; list; list = *end == ',' ? end + 1 : NULL) {
		uint32_t first = (uint32_t)strtoul(list, &end, 10);
		uint32_t last = *end == '-' ? (uint32_t)strtoul(end + 1, &end, 10) : first;
		uint32_t step = *end == ':' ? (uint32_t)strtoul(end + 1, &end, 10) : 1;

		count += last < first || !step ? 0 : (last - first) / step + UINT64_C(1);
	}
	return MAX(count, 1);
}

/* With UsageFactorSafe, limits go by the time that a job would be charged for. */
static uint64_t minutes_charged(const struct owner *owner, uint32_t minutes)
{
	const slurmdb_qos_rec_t *qos = owner->qos;

	if (!qos || !(qos->flags & QOS_FLAG_USAGE_FACTOR_SAFE) || !(qos->usage_factor >= 0) ||
	    (minutes == INFINITE && qos->usage_factor >= 1))
		return minutes;
	return (uint64_t)MIN(minutes * qos->usage_factor, INFINITE);
}

/* Such as "2 GPUs", "48G of memory" or "600 CPU-minutes". */
static struct short_text amount_text(const struct live *live, const struct cap *cap,
				     uint64_t amount)
{
	if (cap->measure >= MEASURE_JOBS)
		return counted(amount,
			       cap->measure == MEASURE_JOBS ? "running job" : "submitted job");
	if (cap->measure >= MEASURE_TIME)
		return counted(amount, "minute");

	const char *name = live->accounts->tres_names[cap->tres];
	const char *own = strchr(name, '/') ? strchr(name, '/') + 1 : name;
	bool minutes = cap->measure >= MEASURE_RUNNING_MINUTES;
	struct short_text noun, result;

	if (cap->tres == TRES_AT_MEMORY && !minutes) {
		snprintf(result.text, sizeof(result.text), "%.40s of memory",
			 memory_text(amount).text);
		return result;
	}
	if (starts_with(own, "gpu:"))
		snprintf(noun.text, sizeof(noun.text), "%.30s GPU", own + strlen("gpu:"));
	else
		snprintf(noun.text, sizeof(noun.text), "%.30s%s",
			 is_one_of(own, "cpu")	 ? "CPU"
			 : is_one_of(own, "gpu") ? "GPU"
			 : is_one_of(own, "mem") ? "megabyte"
						 : own,
			 starts_with(name, "license/") ? " licence"
			 : is_one_of(own, "billing")   ? " unit"
						       : "");
	snprintf(result.text, sizeof(result.text), "%.40s%s", noun.text, minutes ? "-minute" : "");
	return counted(amount, result.text);
}

/* The same without its noun. */
static struct short_text number_text(const struct cap *cap, uint64_t amount)
{
	struct short_text result;

	if (cap->measure <= MEASURE_TRES_ON_A_NODE && cap->tres == TRES_AT_MEMORY)
		return memory_text(amount);
	snprintf(result.text, sizeof(result.text), "%" PRIu64, amount);
	return result;
}

static bool is_personal(const struct cap *cap)
{
	return cap->scope == SCOPE_USER || (cap->association && cap->association->user);
}

/* Such as "QOS normal allows 2 GPUs for each user". The caller frees it. */
static char *rule_text(const struct job_trial *trial, const struct cap *cap)
{
	const char *sharers = cap->measure == MEASURE_TRES_ON_A_NODE ? "on each node of a job"
			      : cap->scope == SCOPE_JOB		     ? "for each job"
			      : cap->scope == SCOPE_ACCOUNT	     ? "for each account"
			      : !is_personal(cap)		     ? "in all"
			      : cap->qos			     ? "for each user"
			      : trial->owner.user == getuid()	     ? "for you"
								     : "for its user";

	return format_text("%s %s %s %s %s", cap->qos ? "QOS" : "Account",
			   cap->qos ? cap->qos->name : cap->association->acct,
			   cap->measure == MEASURE_LEAST_TRES ? "demands at least" : "allows",
			   amount_text(trial->live, cap, cap->most).text, sharers);
}

/* Such as "you hold 2". The caller frees it. */
static char *use_text(const struct job_trial *trial, const struct cap *cap, uint64_t used)
{
	bool you = is_personal(cap) && trial->owner.user == getuid();
	bool plural = you || (cap->scope == SCOPE_ALL && !is_personal(cap));
	const char *verb = cap->measure >= MEASURE_JOBS ? (plural ? "have" : "has")
			   : is_budget(cap)		? (plural ? "have used" : "has used")
							: (plural ? "hold" : "holds");

	return format_text("%s %s %s",
			   you		      ? "you"
			   : is_personal(cap) ? "its user"
			   : plural	      ? "its jobs"
					      : "the job's account",
			   verb, number_text(cap, used).text);
}

/* What a job would take of one cap. */
struct charge {
	uint64_t need;
	uint64_t used; /* by others, those about to start included */
	bool given;    /* the need is that of one choice of nodes, and not the least */
};

static struct finding describe(const struct job_trial *trial, const struct cap *cap,
			       struct charge charge)
{
	char *rule = rule_text(trial, cap), *use = use_text(trial, cap, charge.used);
	bool alone = cap->measure == MEASURE_LEAST_TRES || charge.need > cap->most;
	const char *wants =
		charge.given || (trial->request.demand.flags & BERTH_WHOLE_NODE &&
				 cap->measure == MEASURE_TRES && cap->tres != TRES_AT_NODE)
			? "would be given"
			: "asks for";
	struct finding finding;

	if (alone && trial->minutes == INFINITE && cap->measure >= MEASURE_RUNNING_MINUTES &&
	    cap->measure < MEASURE_JOBS)
		finding = found(VERDICT_NEVER, CAUSE_LIMIT, "%s, and it has no time limit.", rule);
	else if (alone)
		finding =
			found(charge.given ? VERDICT_LATER : VERDICT_NEVER, CAUSE_LIMIT,
			      "%s, and it %s %s.", rule, wants, number_text(cap, charge.need).text);
	else if (charge.used >= cap->most)
		finding = found(VERDICT_LATER, CAUSE_LIMIT, "%s, and %s.%s", rule, use,
				cap->measure == MEASURE_SUBMITTED_JOBS
					? " Until one ends, Slurm refuses more."
					: "");
	else
		finding = found(VERDICT_LATER, CAUSE_LIMIT, "%s, and %s; it %s %s more.", rule, use,
				wants, number_text(cap, charge.need).text);
	free(rule);
	free(use);
	return finding;
}

/* A node counts once, however many of the jobs are on it. */
static uint64_t further_nodes(const struct job_trial *trial, const struct cap *cap,
			      const struct room *room, uint64_t nodes)
{
	uint64_t *held = nodes_under_cap(trial, cap);

	if (!room)
		nodes -= MIN(nodes,
			     berth_bits_count_and(held, trial->eligible, trial->live->node_count));
	for (uint32_t i = 0; room && i < room->node_count; i++)
		nodes -= berth_bits_test(held, room->shares[i].node);
	free(held);
	return nodes;
}

static bool breaks(const struct job_trial *trial, const struct cap *cap, struct charge charge)
{
	/* Nodes that are yet to be chosen may bring more than the least. */
	if (cap->measure == MEASURE_LEAST_TRES)
		return charge.need < cap->most &&
		       (charge.given || !(trial->request.demand.flags & BERTH_WHOLE_NODE));
	if (cap->measure == MEASURE_SUBMITTED_JOBS &&
	    (trial->submitted || (trial->replaces && charge.used <= cap->most)))
		return false;
	return charge.need && (charge.need > cap->most || charge.used > cap->most - charge.need);
}

static struct finding check_cap(const struct job_trial *trial, const struct cap *cap,
				const struct room *room, struct charge charge)
{
	bool safely = trial->live->conf->accounting_storage_enforce & ENFORCES_SAFELY;

	/* Otherwise a job may start as long as anything is left. */
	if (is_budget(cap) && !safely)
		charge.need = MIN(charge.need, 1);
	if (cap->measure == MEASURE_TRES && cap->tres == TRES_AT_NODE && charge.need <= cap->most &&
	    breaks(trial, cap, charge))
		charge.need = further_nodes(trial, cap, room, charge.need);
	return breaks(trial, cap, charge) ? describe(trial, cap, charge) : (struct finding){ 0 };
}

struct finding check_limits(const struct job_trial *trial, const struct room *room,
			    struct claims others)
{
	struct finding finding = { 0 };

	if (!trial->cap_count)
		return finding;

	uint64_t *tres = tres_checked(trial, room);

	for (const struct cap *cap = trial->caps; cap < trial->caps + trial->cap_count; cap++) {
		struct charge charge = { need_of(cap, tres,
						 minutes_charged(&trial->owner, trial->minutes)),
					 cap->used, room };

		if (cap->measure == MEASURE_SUBMITTED_JOBS)
			charge.need = tasks_in(trial->job->array_inx);
		for (const struct claim *other = others.at; other < others.at + others.count;
		     other++)
			if (cap->measure != MEASURE_SUBMITTED_JOBS &&
			    cap_covers(trial, cap, &other->owner))
				charge.used +=
					need_of(cap, other->tres,
						minutes_charged(&other->owner, other->minutes));
		finding = worse(finding, check_cap(trial, cap, room, charge));
	}
	free(tres);
	return finding;
}

bool share_a_licence(const struct live *live, const char *first, const char *second)
{
	const license_info_msg_t *all = live->accounts->licences;

	for (uint32_t i = 0; first && second && all && i < all->num_lic; i++)
		if (licences_in(first, all->lic_array[i].name) &&
		    licences_in(second, all->lic_array[i].name))
			return true;
	return false;
}

bool release_limits(struct job_trial *trial, const slurm_job_info_t *job)
{
	const struct live_accounts *accounts = trial->live->accounts;
	const struct owner owner = owner_of(trial->live, job);
	uint64_t *tres = allocated(calloc(accounts->tres_count + 1, sizeof(*tres)));
	bool any = share_a_licence(trial->live, trial->job->licenses, job->licenses);

	for (uint32_t i = 0; i < accounts->tres_count; i++)
		tres[i] = (uint64_t)tres_amount(job->tres_alloc_str, accounts->tres_names[i]);
	for (struct cap *cap = trial->caps; cap < trial->caps + trial->cap_count; cap++) {
		if (!cap_covers(trial, cap, &owner))
			continue;

		uint64_t held = need_of(cap, tres, minutes_charged(&owner, job->time_limit));

		any |= held > 0;
		cap->used -= MIN(cap->used, held);
	}
	free(tres);
	return any;
}

static uint64_t reserved_for_others(const struct job_trial *trial, const char *name)
{
	const struct live *live = trial->live;
	uint64_t count = 0;

	for (uint32_t i = 0; live->reservations && i < live->reservations->record_count; i++) {
		const reserve_info_t *reservation = &live->reservations->reservation_array[i];

		if (reservation != live_reservation(live, trial->job->reservation) &&
		    reservation_meets(reservation, live->now, live->now + trial_seconds(trial)))
			count += licences_in(reservation->licenses, name);
	}
	return count;
}

static struct finding check_licence(const struct job_trial *trial,
				    const slurm_license_info_t *licence, uint64_t need,
				    struct claims others)
{
	uint64_t used = licence->in_use, reserved = reserved_for_others(trial, licence->name);

	for (size_t i = 0; i < others.count; i++)
		used += licences_in(others.at[i].licences, licence->name);
	if (need > licence->total)
		return found(VERDICT_NEVER, CAUSE_LICENCES,
			     "Asks for %s of %s; the cluster has %u.",
			     counted(need, "licence").text, licence->name, licence->total);
	if (need + used + reserved <= licence->total)
		return (struct finding){ 0 };
	return found(VERDICT_LATER, CAUSE_LICENCES,
		     "Needs %s of %s; the cluster has %u, with %" PRIu64 " in use and %" PRIu64
		     " reserved.",
		     counted(need, "licence").text, licence->name, licence->total, used, reserved);
}

/* It needs all that the list names. */
static struct finding check_list(const struct job_trial *trial, const char *list,
				 struct claims others)
{
	const license_info_msg_t *all = trial->live->accounts->licences;
	struct finding finding = { 0 };

	for (uint32_t i = 0; all && i < all->num_lic; i++) {
		uint64_t need = licences_in(list, all->lic_array[i].name);

		if (need)
			finding = worse(finding,
					check_licence(trial, &all->lic_array[i], need, others));
	}
	return finding;
}

struct finding check_licences(const struct job_trial *trial, struct claims others)
{
	if (!trial->job->licenses)
		return (struct finding){ 0 };

	char *choices = format_text("%s", trial->job->licenses), *rest = choices;
	struct finding best = check_list(trial, strsep(&rest, "|"), others);

	while (rest) {
		struct finding next = check_list(trial, strsep(&rest, "|"), others);

		best = next.verdict < best.verdict ? next : best;
	}
	free(choices);
	return best;
}
