/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The mirror's table, and what the scheduler says and asks. */
#include "basil/mirror.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/array.h"
#include "core/printable.h"

#define LONGEST_DOUBLING 5U

struct berth_mirror *berth_mirror_create(const struct berth_mirror_settings *settings)
{
	struct berth_mirror *mirror = calloc(1, sizeof(*mirror));

	if (!mirror)
		return NULL;
	mirror->tail = &mirror->entries;
	berth_mirror_configure(mirror, settings);
	return mirror;
}

void berth_mirror_configure(struct berth_mirror *mirror,
			    const struct berth_mirror_settings *settings)
{
	mirror->settings = *settings;
	mirror->knows_dialect = settings->assume_dialect;
	if (settings->assume_dialect)
		mirror->dialect = settings->dialect;
	mirror->wants_inventory = true;
	mirror->query_not_before = ALWAYS;
}

static void free_entry(struct berth_mirror_entry *entry)
{
	free((void *)entry->job.basil.hosts);
	free((void *)entry->job.basil.account);
	free(entry->apids);
	free(entry);
}

void berth_mirror_destroy(struct berth_mirror *mirror)
{
	if (!mirror)
		return;
	for (struct berth_mirror_entry *entry = mirror->entries, *next; entry; entry = next) {
		next = entry->next;
		free_entry(entry);
	}
	berth_basil_inventory_clear(&mirror->inventory);
	free(mirror->nodes);
	free(mirror);
}

struct berth_mirror_entry *mirror_append(struct berth_mirror *mirror, uint32_t job_id)
{
	struct berth_mirror_entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return NULL;
	entry->job.basil.id = job_id;
	entry->kill_at = NEVER;
	*mirror->tail = entry;
	mirror->tail = &entry->next;
	return entry;
}

void mirror_forget(struct berth_mirror *mirror)
{
	struct berth_mirror_entry **link = &mirror->entries, *entry;

	while ((entry = *link)) {
		if (entry->stage == SETTLED && entry->ended && !entry->busy &&
		    entry->changed < mirror->query_tick) {
			*link = entry->next;
			free_entry(entry);
		} else {
			link = &entry->next;
		}
	}
	mirror->tail = link;
}

bool mirror_cover_nid(struct berth_mirror *mirror, uint32_t nid)
{
	if (nid < mirror->node_count)
		return true;

	size_t count = (size_t)nid + 1;
	struct node_use *nodes =
		berth_array_grow(mirror->nodes, mirror->node_count, count, sizeof(*nodes));

	if (!nodes)
		return false;
	mirror->nodes = nodes;
	mirror->node_count = count;
	return true;
}

void mirror_recount(struct berth_mirror *mirror, struct berth_mirror_entry *entry, int64_t now)
{
	bool in_alps = entry->stage != SETTLED && (entry->stage != TO_RESERVE || entry->busy);
	bool occupying =
		in_alps && (!entry->switched_out || entry->switching.active || entry->missing);
	bool blocking = in_alps && entry->ended;
	bool unswitched = !entry->ended && entry->stage == RESERVED && entry->job.suspended &&
			  entry->switching.out && entry->switching.late;

	for (uint32_t i = 0; i < entry->job.basil.host_count; i++) {
		struct node_use *node = &mirror->nodes[entry->job.basil.hosts[i].nid];

		if (blocking && !node->releasing)
			node->releasing_since = now;
		if (unswitched && !node->unswitched)
			node->unswitched_since = now;
		node->occupants += occupying - entry->occupying;
		node->releasing += blocking - entry->blocking;
		node->unswitched += unswitched - entry->unswitched;
	}
	mirror->lingering += blocking - entry->blocking;
	mirror->counts.holds += blocking != entry->blocking || unswitched != entry->unswitched;
	entry->occupying = occupying;
	entry->blocking = blocking;
	entry->unswitched = unswitched;
}

int64_t mirror_pause_after(unsigned failures)
{
	return SECOND << MIN(failures - 1, LONGEST_DOUBLING);
}

void mirror_enter(struct berth_mirror *mirror, struct berth_mirror_entry *entry, enum stage stage,
		  int64_t now)
{
	entry->stage = stage;
	entry->changed = ++mirror->tick;
	entry->due = now;
	if (stage != TO_RESERVE && stage != IN_DOUBT) {
		entry->attempts = 0;
		mirror_explain(mirror, entry, "");
	}
	if (stage == RELEASING) {
		entry->may_release = !entry->missing;
		entry->release_at = now;
	}
	if (stage == RESERVED && !entry->started)
		mirror_tell(mirror, entry, BERTH_MIRROR_START, "");
	mirror_recount(mirror, entry, now);
}

static void set_result(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
		       enum berth_mirror_verdict verdict)
{
	mirror->result_count += !!verdict - !!entry->result;
	entry->result = verdict;
}

void mirror_tell(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
		 enum berth_mirror_verdict verdict, const char *why)
{
	if (entry->ended)
		return;
	set_result(mirror, entry, verdict);
	snprintf(entry->why, sizeof(entry->why), "%s", why);
}

void mirror_explain(struct berth_mirror *mirror, struct berth_mirror_entry *entry, const char *why)
{
	if (entry->ended || !strcmp(entry->delay, why))
		return;
	snprintf(entry->delay, sizeof(entry->delay), "%s", why);
	mirror->has_delay = entry->delay_is_new = true;
}

void mirror_explain_failure(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			    enum berth_basil_method method, const struct berth_basil_reply *reply)
{
	char why[sizeof(entry->delay)];

	snprintf(why, sizeof(why), "%s failed: %.220s", berth_basil_method_name(method),
		 reply->message);
	mirror_explain(mirror, entry, berth_make_printable(why));
}

void mirror_lose(struct berth_mirror *mirror, struct berth_mirror_entry *entry, int64_t now)
{
	if (entry->stage == TO_CONFIRM || entry->stage == RESERVED)
		mirror_tell(mirror, entry, BERTH_MIRROR_REQUEUE, "the reservation has vanished");
	mirror_enter(mirror, entry, SETTLED, now);
}

void mirror_adopt(struct berth_mirror *mirror, struct berth_mirror_entry *entry, uint32_t id,
		  int64_t now)
{
	for (struct berth_mirror_entry *other = mirror->entries; other; other = other->next)
		if (other != entry && other->reservation == id && other->stage != SETTLED)
			mirror_lose(mirror, other, now);
	entry->reservation = id;
	if (entry->ended)
		mirror_enter(mirror, entry, RELEASING, now);
	else
		mirror_enter(mirror, entry,
			     entry->job.session && !entry->started ? TO_CONFIRM : RESERVED, now);
}

static struct berth_mirror_entry *current_run(const struct berth_mirror *mirror, uint32_t job_id)
{
	struct berth_mirror_entry *entry = mirror->entries;

	while (entry && (entry->job.basil.id != job_id || entry->ended))
		entry = entry->next;
	return entry;
}

static struct berth_mirror_entry *copy_job(struct berth_mirror *mirror,
					   const struct berth_mirror_job *job)
{
	const struct berth_basil_job *basil = &job->basil;
	struct berth_basil_host *hosts = calloc(basil->host_count, sizeof(*hosts));
	char *account = strdup(basil->account ? basil->account : "");
	bool has_room = hosts && account;

	for (uint32_t i = 0; has_room && i < basil->host_count; i++) {
		hosts[i] = basil->hosts[i];
		has_room = mirror_cover_nid(mirror, hosts[i].nid);
	}

	struct berth_mirror_entry *entry = has_room ? mirror_append(mirror, basil->id) : NULL;

	if (!entry) {
		free(hosts);
		free(account);
		return NULL;
	}
	entry->job = *job;
	entry->job.basil.hosts = hosts;
	entry->job.basil.account = account;
	entry->job.refusal = NULL;
	return entry;
}

bool berth_mirror_begin(struct berth_mirror *mirror, const struct berth_mirror_job *job,
			int64_t now)
{
	berth_mirror_end(mirror, job->basil.id, now);

	struct berth_mirror_entry *entry = copy_job(mirror, job);

	if (!entry)
		return false;
	entry->started = job->past == BERTH_MIRROR_WAS_RUNNING;
	entry->reservation = entry->started ? job->reservation : 0;
	if (job->refusal && !entry->started) {
		mirror_tell(mirror, entry, BERTH_MIRROR_HOLD, job->refusal);
		mirror_enter(mirror, entry, SETTLED, now);
	} else if (entry->reservation) {
		/* The last SWITCH may never have been sent, and the id is yet to be seen. */
		entry->switched_out = job->ever_suspended && !job->suspended;
		entry->switching =
			(struct switching){ .active = job->suspended, .out = true, .began = now };
		entry->missing = true;
		mirror_enter(mirror, entry, RESERVED, now);
	} else {
		mirror_enter(mirror, entry, job->past == BERTH_MIRROR_NEW ? TO_RESERVE : IN_DOUBT,
			     now);
	}
	return true;
}

static bool is_spared(const struct berth_mirror *mirror, const struct berth_mirror_entry *entry)
{
	return mirror->settings.spare_batch_applications && !entry->job.session;
}

bool berth_mirror_end(struct berth_mirror *mirror, uint32_t job_id, int64_t now)
{
	struct berth_mirror_entry *entry = current_run(mirror, job_id);

	if (!entry)
		return false;
	set_result(mirror, entry, 0);
	entry->ended = true;
	entry->terminate = !is_spared(mirror, entry);
	if (entry->stage == TO_CONFIRM || entry->stage == RESERVED)
		mirror_enter(mirror, entry, RELEASING, now);
	else if (entry->stage == TO_RESERVE && !entry->busy)
		mirror_enter(mirror, entry, SETTLED, now);
	entry->due = now;
	mirror_recount(mirror, entry, now);
	return !entry->started;
}

bool berth_mirror_suspend(struct berth_mirror *mirror, uint32_t job_id, bool suspended)
{
	struct berth_mirror_entry *entry = current_run(mirror, job_id);

	if (entry && suspended && mirror->knows_dialect && mirror->dialect.minor < 2)
		return false;
	if (!entry)
		return true;
	/* The pause before a SWITCH is repeated must not hold up the opposite one. */
	if (entry->stage == RESERVED && entry->switching.active && !entry->missing &&
	    entry->job.suspended != suspended)
		entry->due = ALWAYS;
	entry->job.suspended = suspended;
	return true;
}

/* After any other, the script must not get to start its next aprun. */
static bool is_harmless(int signal)
{
	static const uint64_t harmless = SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGSTOP) |
					 SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) |
					 SIGNAL_BIT(SIGTTOU) | SIGNAL_BIT(SIGURG) |
					 SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGWINCH) |
					 SIGNAL_BIT(SIGUSR1) | SIGNAL_BIT(SIGUSR2);

	return signal >= SIGRTMIN || harmless & SIGNAL_BIT(signal);
}

bool berth_mirror_signal(struct berth_mirror *mirror, uint32_t job_id, int signal, int64_t now)
{
	struct berth_mirror_entry *entry = current_run(mirror, job_id);

	if (!entry || !entry->started || signal < 1 || signal > 64 ||
	    (entry->stage != RESERVED && entry->stage != RELEASING))
		return false;
	if ((signal == SIGTERM || signal == SIGKILL) && is_spared(mirror, entry))
		return false;
	/* CONT is always sent first, so it cannot undo a STOP that still waits. */
	if (signal == SIGCONT)
		entry->wanted_signals &= ~(SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP));
	if (signal == SIGKILL)
		entry->terminate = true;
	else
		entry->wanted_signals |= SIGNAL_BIT(signal);
	entry->changed = ++mirror->tick;
	if (entry->stage == RESERVED && !is_harmless(signal))
		mirror_enter(mirror, entry, RELEASING, now);
	return entry->stage == RELEASING;
}

size_t berth_mirror_jobs(const struct berth_mirror *mirror, uint32_t *ids, size_t room)
{
	size_t count = 0;

	for (const struct berth_mirror_entry *entry = mirror->entries; entry; entry = entry->next)
		if (!entry->ended && count++ < room)
			ids[count - 1] = entry->job.basil.id;
	return count;
}

bool berth_mirror_lingers(const struct berth_mirror *mirror, uint32_t job_id)
{
	if (!mirror->lingering)
		return false;
	for (const struct berth_mirror_entry *entry = mirror->entries; entry; entry = entry->next)
		if (entry->blocking && entry->job.basil.id == job_id)
			return true;
	return false;
}

bool berth_mirror_has_result(const struct berth_mirror *mirror)
{
	return mirror->result_count;
}

bool berth_mirror_take_result(struct berth_mirror *mirror, struct berth_mirror_result *result)
{
	struct berth_mirror_entry *entry = mirror->entries;

	if (!mirror->result_count)
		return false;
	while (!entry->result)
		entry = entry->next;
	result->job_id = entry->job.basil.id;
	result->reservation = entry->reservation;
	result->verdict = entry->result;
	memcpy(result->why, entry->why, sizeof(result->why));
	entry->started |= entry->result == BERTH_MIRROR_START;
	set_result(mirror, entry, 0);
	return true;
}

bool berth_mirror_has_delay(const struct berth_mirror *mirror)
{
	return mirror->has_delay;
}

bool berth_mirror_take_delay(struct berth_mirror *mirror, struct berth_mirror_delay *delay)
{
	struct berth_mirror_entry *entry = mirror->has_delay ? mirror->entries : NULL;

	while (entry && (!entry->delay_is_new || entry->ended))
		entry = entry->next;
	mirror->has_delay = entry;
	if (!entry)
		return false;
	delay->job_id = entry->job.basil.id;
	memcpy(delay->why, entry->delay, sizeof(delay->why));
	entry->delay_is_new = false;
	return true;
}

enum berth_mirror_hold berth_mirror_hold_on(const struct berth_mirror *mirror, uint32_t nid,
					    int64_t *since)
{
	const struct node_use *node = nid < mirror->node_count ? &mirror->nodes[nid] : NULL;

	if (node && node->foreign) {
		*since = node->foreign_since;
		return node->orphaned ? BERTH_MIRROR_RELEASING : BERTH_MIRROR_FOREIGN;
	}
	if (node && node->releasing) {
		*since = node->releasing_since;
		return BERTH_MIRROR_RELEASING;
	}
	if (node && node->unswitched) {
		*since = node->unswitched_since;
		return BERTH_MIRROR_UNSWITCHED;
	}
	return BERTH_MIRROR_CLEAR;
}

struct berth_mirror_counts berth_mirror_counts(const struct berth_mirror *mirror)
{
	return mirror->counts;
}

const struct berth_basil_inventory *berth_mirror_inventory(const struct berth_mirror *mirror)
{
	return mirror->counts.inventories ? &mirror->inventory : NULL;
}

bool berth_mirror_is_fresh(const struct berth_mirror *mirror, int64_t now)
{
	return mirror->counts.inventories &&
	       now - mirror->inventory_at <=
		       2 * mirror->settings.inventory_interval + mirror->settings.request_timeout;
}

const char *berth_mirror_query_failure(const struct berth_mirror *mirror)
{
	return mirror->query_failure;
}
