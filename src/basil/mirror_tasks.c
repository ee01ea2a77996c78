/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides what to send next, and what each reply means. */
#include "basil/mirror.h"
#include "basil/mirror_inventory.h"
#include "basil/mirror_switch.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Slow reservations must leave room for releases. */
#define MOST_RESERVES (BERTH_MIRROR_WORKERS / 2)
#define LEAST_QUERY_GAP (SECOND / 10)

/* A RESERVE of unknown outcome may have been given the id since the proof. */
static bool release_is_due(const struct berth_mirror *mirror,
			   const struct berth_mirror_entry *entry)
{
	return entry->stage == RELEASING && entry->may_release && !entry->busy &&
	       (!entry->proven || entry->proven > mirror->last_doubt);
}

static bool needs_inventory(const struct berth_mirror *mirror,
			    const struct berth_mirror_entry *entry, int64_t now)
{
	if (entry->busy || entry->stage == SETTLED || release_is_due(mirror, entry))
		return false;
	if (entry->wanted_signals || entry->stage == IN_DOUBT)
		return true;
	return now >= entry->due &&
	       (entry->stage == UNCLAIMED || entry->stage == RELEASING || entry->missing);
}

static bool next_query(struct berth_mirror *mirror, int64_t now, struct berth_mirror_task *task)
{
	bool wanted = mirror->wants_inventory ||
		      now - mirror->inventory_at >= mirror->settings.inventory_interval;

	if (mirror->querying || now < mirror->query_not_before)
		return false;
	for (const struct berth_mirror_entry *entry = mirror->entries; entry && !wanted;
	     entry = entry->next)
		wanted = needs_inventory(mirror, entry, now);
	if (!wanted)
		return false;
	task->request.method = mirror->knows_dialect ? BERTH_BASIL_INVENTORY : BERTH_BASIL_ENGINE;
	mirror->querying = true;
	mirror->wants_inventory = false;
	mirror->query_tick = ++mirror->tick;
	mirror->query_began = now;
	return true;
}

static void take_signals(struct berth_mirror_entry *entry, struct berth_mirror_task *task)
{
	if (entry->ready_signals & SIGNAL_BIT(SIGCONT))
		task->signals[task->signal_count++] = SIGCONT;
	for (int signal = 1; signal <= 64; signal++)
		if (entry->ready_signals & SIGNAL_BIT(signal) && signal != SIGCONT)
			task->signals[task->signal_count++] = signal;
	task->apids = entry->apids;
	task->apid_count = entry->apid_count;
	entry->apids = NULL;
	entry->ready_signals = 0;
}

static bool choose_task(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			bool may_reserve, int64_t now, struct berth_mirror_task *task)
{
	if (entry->busy || entry->stage == SETTLED)
		return false;
	if (entry->ready_signals) {
		take_signals(entry, task);
		return true;
	}
	if (release_is_due(mirror, entry)) {
		if (entry->proven && mirror->reserves)
			return false;
		mirror->proven_releases += !!entry->proven;
		task->request.method = BERTH_BASIL_RELEASE;
		return true;
	}
	if (now < entry->due)
		return false;
	if (entry->stage == TO_RESERVE) {
		if (!may_reserve || entry->job.suspended ||
		    mirror_awaits_nodes(mirror, entry, now) ||
		    berth_mirror_lingers(mirror, entry->job.basil.id))
			return false;
		mirror->reserves++;
		task->request.method = BERTH_BASIL_RESERVE;
		return true;
	}
	if (entry->stage == TO_CONFIRM) {
		task->request.method = BERTH_BASIL_CONFIRM;
		return !entry->missing;
	}
	return entry->stage == RESERVED && mirror_choose_switch(mirror, entry, now, task);
}

/* No id may be given out between the proof that it is ours and its release. */
static bool may_reserve(const struct berth_mirror *mirror)
{
	if (mirror->proven_releases || mirror->reserves >= MOST_RESERVES)
		return false;
	for (const struct berth_mirror_entry *entry = mirror->entries; entry; entry = entry->next)
		if (entry->proven && release_is_due(mirror, entry))
			return false;
	return true;
}

bool berth_mirror_next(struct berth_mirror *mirror, int64_t now, struct berth_mirror_task *task)
{
	*task = (struct berth_mirror_task){ .request.dialect = mirror->dialect };
	if (next_query(mirror, now, task))
		return true;
	if (!mirror->counts.inventories || mirror->job_tasks >= BERTH_MIRROR_WORKERS - 1)
		return false;

	bool reserving = may_reserve(mirror);

	for (struct berth_mirror_entry *entry = mirror->entries; entry; entry = entry->next) {
		if (!choose_task(mirror, entry, reserving, now, task))
			continue;
		task->entry = entry;
		task->uid = entry->job.uid;
		task->orphan = entry->orphan;
		task->request.job = &entry->job.basil;
		task->request.job_id = entry->job.basil.id;
		task->request.reservation = entry->reservation;
		task->request.session = entry->job.session;
		entry->busy = true;
		mirror->job_tasks++;
		mirror_recount(mirror, entry, now);
		return true;
	}
	return false;
}

size_t berth_mirror_tasks_out(const struct berth_mirror *mirror)
{
	return mirror->job_tasks + mirror->querying;
}

static void finish_query(struct berth_mirror *mirror, const struct berth_mirror_task *task,
			 struct berth_basil_reply *reply, int64_t now)
{
	mirror->querying = false;
	if (reply->outcome != BERTH_BASIL_SUCCESS) {
		mirror->wants_inventory = true;
		mirror->query_failures++;
		memcpy(mirror->query_failure, reply->message, sizeof(mirror->query_failure));
		for (struct berth_mirror_entry *entry = mirror->entries; entry; entry = entry->next)
			if (entry->stage == IN_DOUBT && !entry->started)
				mirror_explain_failure(mirror, entry, task->request.method, reply);
		mirror->query_not_before = now + MIN(mirror_pause_after(mirror->query_failures),
						     mirror->settings.inventory_interval);
		return;
	}
	mirror->query_failures = 0;
	*mirror->query_failure = '\0';
	if (task->request.method == BERTH_BASIL_ENGINE) {
		if (!mirror->settings.assume_dialect)
			mirror->dialect = reply->dialect;
		mirror->knows_dialect = true;
		mirror->wants_inventory = true;
		return;
	}
	/* ALPS spends at most half of its time on inventories. */
	mirror->query_not_before = now + MAX(now - mirror->query_began, LEAST_QUERY_GAP);
	mirror->inventory_at = now;
	berth_basil_inventory_clear(&mirror->inventory);
	mirror->inventory = reply->inventory;
	reply->inventory = (struct berth_basil_inventory){ 0 };
	mirror_reconcile(mirror, now);
}

/* Gives the job another attempt, or else a failed result and false. */
static bool retry(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
		  const struct berth_basil_reply *reply, int64_t now)
{
	bool permanent = reply->outcome == BERTH_BASIL_PERMANENT;

	if (permanent || ++entry->attempts >= BERTH_MIRROR_ATTEMPTS) {
		mirror_tell(mirror, entry, permanent ? BERTH_MIRROR_HOLD : BERTH_MIRROR_REQUEUE,
			    reply->message);
		entry->due = NEVER;
		return false;
	}
	entry->due = now + mirror_pause_after(entry->attempts);
	mirror_explain_failure(
		mirror, entry,
		entry->stage == TO_CONFIRM ? BERTH_BASIL_CONFIRM : BERTH_BASIL_RESERVE, reply);
	return true;
}

static int compare_nids(const void *a, const void *b)
{
	return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static bool has_other_nodes(const struct berth_basil_job *job,
			    const struct berth_basil_reply *reply)
{
	if (!reply->nid_count)
		return false;
	for (uint32_t i = 0; i < job->host_count; i++)
		if (!bsearch(&job->hosts[i].nid, reply->nids, reply->nid_count,
			     sizeof(*reply->nids), compare_nids))
			return true;
	return reply->nid_count != job->host_count;
}

static void finish_reserve(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			   const struct berth_basil_reply *reply, int64_t now)
{
	mirror->reserves--;
	if (reply->outcome == BERTH_BASIL_SUCCESS) {
		mirror_adopt(mirror, entry, reply->reservation, now);
		if (has_other_nodes(&entry->job.basil, reply)) {
			mirror_tell(mirror, entry, BERTH_MIRROR_HOLD,
				    "it reserved other nodes than the job's");
			mirror_enter(mirror, entry, RELEASING, now);
		}
		return;
	}
	if (reply->outcome == BERTH_BASIL_UNKNOWN) {
		mirror_enter(mirror, entry, IN_DOUBT, now);
		mirror->last_doubt = entry->changed;
		retry(mirror, entry, reply, now);
		return;
	}
	/* The cause may be a node that is no longer as the last inventory had it. */
	mirror->wants_inventory = true;
	if (entry->ended || !retry(mirror, entry, reply, now))
		mirror_enter(mirror, entry, SETTLED, now);
}

static void finish_confirm(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			   const struct berth_basil_reply *reply, int64_t now)
{
	if (reply->outcome == BERTH_BASIL_NO_RESERVATION)
		mirror_lose(mirror, entry, now);
	else if (entry->stage != TO_CONFIRM)
		return;
	else if (reply->outcome == BERTH_BASIL_SUCCESS)
		mirror_enter(mirror, entry, RESERVED, now);
	else if (!retry(mirror, entry, reply, now))
		mirror_enter(mirror, entry, RELEASING, now);
}

static void finish_release(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			   const struct berth_basil_reply *reply, int64_t now)
{
	mirror->proven_releases -= !!entry->proven;
	if (reply->gone || reply->outcome == BERTH_BASIL_NO_RESERVATION) {
		/* Only an inventory tells which nodes an orphan had. */
		mirror->wants_inventory |= entry->orphan;
		mirror_enter(mirror, entry, SETTLED, now);
		return;
	}
	entry->changed = ++mirror->tick;
	entry->release_at = now + mirror_pause_after(++entry->attempts);
	entry->due = entry->release_at;
	if (!entry->released) /* for the applications' ids */
		entry->due = now;
	else if (entry->kill_at != ALWAYS)
		entry->due = MIN(entry->due, entry->kill_at);
	entry->may_release = false;
	entry->released = true;
}

void berth_mirror_finish(struct berth_mirror *mirror, struct berth_mirror_task *task,
			 struct berth_basil_reply *reply, int64_t now)
{
	struct berth_mirror_entry *entry = task->entry;

	if (!entry) {
		finish_query(mirror, task, reply, now);
		return;
	}
	entry->busy = false;
	mirror->job_tasks--;
	if (task->signal_count)
		free(task->apids);
	else if (task->request.method == BERTH_BASIL_RESERVE)
		finish_reserve(mirror, entry, reply, now);
	else if (task->request.method == BERTH_BASIL_CONFIRM)
		finish_confirm(mirror, entry, reply, now);
	else if (task->request.method == BERTH_BASIL_RELEASE)
		finish_release(mirror, entry, reply, now);
	else
		mirror_finish_switch(mirror, task, reply, now);
	mirror_recount(mirror, entry, now);
}
