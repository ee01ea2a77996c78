/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets the mirror's table beside a new inventory. */
#include "basil/mirror_inventory.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "basil/mirror_switch.h"

/* Between the two inventories that must agree before a job or a reservation is given up. */
#define SECOND_LOOK SECOND

static bool is_current(const struct berth_mirror *mirror, const struct berth_mirror_entry *entry)
{
	return !entry->busy && entry->changed < mirror->query_tick;
}

/* Protocol 1.0 has no batch_id, so there the id must do. */
static const struct berth_basil_reservation *listing_of(const struct berth_mirror *mirror,
							const struct berth_mirror_entry *entry)
{
	const struct berth_basil_reservation *listed =
		berth_basil_find_reservation(&mirror->inventory, entry->reservation);

	return listed && (!listed->labelled || listed->job_id == entry->job.basil.id) ? listed
										      : NULL;
}

/* The reservation that holds all of the job's nodes, if it could be the job's. */
static const struct berth_basil_reservation *holder_of(const struct berth_mirror *mirror,
						       const struct berth_basil_job *job)
{
	uint32_t id = 0;

	for (uint32_t i = 0; i < job->host_count; i++) {
		const struct berth_basil_node *node =
			berth_basil_find_node(&mirror->inventory, job->hosts[i].nid);

		if (!node || (i && node->held_by != id))
			return NULL;
		id = node->held_by;
	}

	const struct berth_basil_reservation *listed =
		berth_basil_find_reservation(&mirror->inventory, id);

	return listed && (!listed->labelled || listed->job_id == job->id) ? listed : NULL;
}

static void resolve_doubt(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			  const bool *claimed, int64_t now)
{
	const struct berth_basil_reservation *found = holder_of(mirror, &entry->job.basil);
	int64_t due = entry->due;

	if (found && !claimed[found - mirror->inventory.reservations]) {
		mirror_adopt(mirror, entry, found->id, now);
		/* A job that has been given up must not start after all. */
		if (due == NEVER && !entry->ended) {
			mirror_tell(mirror, entry, BERTH_MIRROR_REQUEUE, "it does not answer");
			mirror_enter(mirror, entry, RELEASING, now);
		}
	} else if (entry->ended || entry->started) {
		mirror_enter(mirror, entry, SETTLED, now);
	} else {
		mirror_enter(mirror, entry, TO_RESERVE, now);
		entry->due = due;
	}
}

static void address_signals(const struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			    const struct berth_basil_reservation *listed)
{
	size_t size = listed->apid_count * sizeof(*entry->apids);

	if (entry->wanted_signals && size) {
		uint64_t *apids = realloc(entry->apids, size);

		if (!apids)
			return;
		entry->apids = memcpy(apids, mirror->inventory.apids + listed->first_apid, size);
		entry->apid_count = listed->apid_count;
		entry->ready_signals |= entry->wanted_signals;
	}
	entry->wanted_signals = 0;
}

static void continue_release(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			     const struct berth_basil_reservation *listed, int64_t now)
{
	if (now >= entry->release_at) {
		entry->may_release = true;
		entry->proven = mirror->query_tick;
	}
	entry->due = entry->release_at;
	if (!entry->released)
		return;
	if (entry->terminate && entry->kill_at == NEVER) {
		entry->wanted_signals |= SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGTERM);
		entry->kill_at = now + mirror->settings.kill_wait;
	} else if (entry->terminate && now >= entry->kill_at) {
		entry->wanted_signals |= SIGNAL_BIT(SIGKILL);
		/* From here on, KILL is repeated with each RELEASE. */
		entry->kill_at = ALWAYS;
	}
	if (entry->kill_at > now)
		entry->due = MIN(entry->due, entry->kill_at);
	address_signals(mirror, entry, listed);
}

/* A restart takes a resumed job to be still out, so that it gets its SWITCH IN. It may be in. */
static void doubt_switch(const struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			 int64_t now)
{
	if (entry->switched_out && !entry->switching.active &&
	    holder_of(mirror, &entry->job.basil) == listing_of(mirror, entry))
		entry->switching = (struct switching){ .active = true, .began = now };
}

static void review_entry(struct berth_mirror *mirror, struct berth_mirror_entry *entry, int64_t now)
{
	const struct berth_basil_reservation *listed = listing_of(mirror, entry);
	bool was_missing = entry->missing && mirror->counts.inventories > 1;

	if (listed && entry->missing)
		doubt_switch(mirror, entry, now);
	if (listed)
		mirror_decide_switch(mirror, entry);
	entry->missing = !listed;
	mirror_recount(mirror, entry, now);
	if (entry->stage == UNCLAIMED || entry->stage == RELEASING) {
		if (!listed) {
			mirror_enter(mirror, entry, SETTLED, now);
			return;
		}
		if (entry->stage == UNCLAIMED && now >= entry->due)
			mirror_enter(mirror, entry, RELEASING, now);
		if (entry->stage == RELEASING)
			continue_release(mirror, entry, listed, now);
	} else if (listed) {
		address_signals(mirror, entry, listed);
	} else if (!was_missing) {
		entry->due = now + SECOND_LOOK;
	} else if (now >= entry->due) {
		mirror_lose(mirror, entry, now);
	}
}

/* A request that is out, or was when the inventory began, explains what bears the job's id. */
static void claim_unsettled(const struct berth_mirror *mirror,
			    const struct berth_mirror_entry *entry, bool *claimed)
{
	const struct berth_basil_reservation *found = holder_of(mirror, &entry->job.basil);

	if (found)
		claimed[found - mirror->inventory.reservations] = true;
	for (size_t i = 0; i < mirror->inventory.reservation_count; i++)
		claimed[i] |= mirror->inventory.reservations[i].job_id == entry->job.basil.id;
}

/* An orphan's nodes stay foreign, so it is told apart from what a job claims. */
static void claim(const struct berth_mirror *mirror, bool *claimed, bool orphans)
{
	for (const struct berth_mirror_entry *entry = mirror->entries; entry; entry = entry->next) {
		const struct berth_basil_reservation *listed = listing_of(mirror, entry);

		if (listed && entry->orphan == orphans &&
		    (entry->stage != SETTLED || !is_current(mirror, entry)))
			claimed[listed - mirror->inventory.reservations] = true;
	}
}

static void mark_foreign_nodes(struct berth_mirror *mirror, const bool *claimed, int64_t now)
{
	for (size_t i = 0; i < mirror->inventory.node_count; i++) {
		const struct berth_basil_node *node = &mirror->inventory.nodes[i];
		const struct berth_basil_reservation *holder =
			berth_basil_find_reservation(&mirror->inventory, node->held_by);

		if (!mirror_cover_nid(mirror, node->nid))
			continue;

		struct node_use *use = &mirror->nodes[node->nid];

		if (!use->foreign)
			use->foreign_since = now;
		use->foreign = node->held_by &&
			       (!holder || !claimed[holder - mirror->inventory.reservations]);
		use->orphaned = holder && holder->job_id;
	}
}

static void note_orphans(struct berth_mirror *mirror, const bool *claimed, int64_t now)
{
	for (size_t i = 0; i < mirror->inventory.reservation_count; i++) {
		const struct berth_basil_reservation *listed = &mirror->inventory.reservations[i];
		struct berth_mirror_entry *entry;

		if (claimed[i] || !listed->job_id ||
		    !(entry = mirror_append(mirror, listed->job_id)))
			continue;
		entry->reservation = listed->id;
		entry->orphan = entry->ended = entry->terminate = true;
		entry->kill_at = ALWAYS;
		mirror_enter(mirror, entry, UNCLAIMED, now);
		entry->due = now + SECOND_LOOK;
	}
}

void mirror_reconcile(struct berth_mirror *mirror, int64_t now)
{
	bool *claimed = calloc(mirror->inventory.reservation_count + 1, sizeof(*claimed));
	struct berth_mirror_entry *entry;

	if (!claimed) {
		mirror->wants_inventory = true;
		return;
	}
	mirror->counts.inventories++;
	mirror->counts.holds++;
	claim(mirror, claimed, false);
	for (entry = mirror->entries; entry; entry = entry->next) {
		if (!is_current(mirror, entry) || entry->stage == TO_RESERVE ||
		    entry->stage == SETTLED)
			continue;
		if (entry->stage == IN_DOUBT)
			resolve_doubt(mirror, entry, claimed, now);
		else
			review_entry(mirror, entry, now);
	}
	claim(mirror, claimed, false);
	for (entry = mirror->entries; entry; entry = entry->next)
		if (entry->stage == IN_DOUBT || (entry->stage == TO_RESERVE && entry->busy))
			claim_unsettled(mirror, entry, claimed);
	mark_foreign_nodes(mirror, claimed, now);
	claim(mirror, claimed, true);
	note_orphans(mirror, claimed, now);
	mirror_forget(mirror);
	free(claimed);
}
