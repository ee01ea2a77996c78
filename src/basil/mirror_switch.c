/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * ALPS accepts a SWITCH at once, and carries it out later. So it is done only when
 * QUERY STATUS says so, and until then the reservation counts as on its nodes.
 * The scheduler cannot take a suspension back, so a SWITCH is never given up.
 */
#include "basil/mirror_switch.h"

#include <stdio.h>
#include <sys/param.h>

/* Just after a SWITCH OUT, ALPS can report EMPTY for a reservation that has applications. */
#define EMPTY_DOUBT (2 * SECOND)
#define LATE_AFTER (10 * SECOND)
/* How long a job waits to start on nodes that another is late in leaving. */
#define PATIENCE (500 * SECOND)
#define LEAST_POLL_GAP (SECOND / 10)
#define MOST_POLL_GAP (5 * SECOND)

/* A job yet to reserve does not wait for a foreign reservation: it can run elsewhere. */
static bool nodes_are_vacant(const struct berth_mirror *mirror,
			     const struct berth_mirror_entry *entry)
{
	for (uint32_t i = 0; i < entry->job.basil.host_count; i++) {
		const struct node_use *node = &mirror->nodes[entry->job.basil.hosts[i].nid];

		if (node->occupants > entry->occupying ||
		    (node->foreign && entry->stage == RESERVED))
			return false;
	}
	return true;
}

bool mirror_awaits_nodes(struct berth_mirror *mirror, struct berth_mirror_entry *entry, int64_t now)
{
	static const char cause[] = "another reservation has not been switched out of its nodes";
	bool gives_up = false;

	if (nodes_are_vacant(mirror, entry))
		return false;
	mirror_explain(mirror, entry, cause);
	for (uint32_t i = 0; entry->stage == TO_RESERVE && i < entry->job.basil.host_count; i++) {
		const struct node_use *node = &mirror->nodes[entry->job.basil.hosts[i].nid];

		gives_up |= node->unswitched && now - node->unswitched_since >= PATIENCE;
	}
	if (gives_up) {
		mirror_tell(mirror, entry, BERTH_MIRROR_REQUEUE, cause);
		mirror_enter(mirror, entry, SETTLED, now);
	}
	return true;
}

bool mirror_choose_switch(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			  int64_t now, struct berth_mirror_task *task)
{
	struct switching *switching = &entry->switching;
	bool out = entry->job.suspended;

	if (!switching->active && out == entry->switched_out) {
		mirror_explain(mirror, entry, "");
		return false;
	}
	if (entry->missing || mirror->dialect.minor < 2)
		return false;
	if (switching->polling) {
		task->request.method = BERTH_BASIL_STATUS;
		return true;
	}
	if (!out && mirror_awaits_nodes(mirror, entry, now))
		return false;
	if (!switching->active || switching->out != out)
		*switching = (struct switching){ .active = true, .out = out, .began = now };
	task->request.method = out ? BERTH_BASIL_SWITCH_OUT : BERTH_BASIL_SWITCH_IN;
	return true;
}

static void send_again(struct berth_mirror_entry *entry, int64_t now)
{
	struct switching *switching = &entry->switching;

	switching->polling = false;
	entry->due = switching->out == entry->job.suspended
			     ? now + mirror_pause_after(++switching->failures)
			     : now;
}

static void poll_again(struct berth_mirror_entry *entry, int64_t now)
{
	int64_t gap = (now - entry->switching.sent_at) / 8;

	entry->due = now + MIN(MAX(gap, LEAST_POLL_GAP), MOST_POLL_GAP);
}

static void take_switch_reply(struct berth_mirror_entry *entry,
			      const struct berth_basil_reply *reply, int64_t now)
{
	struct switching *switching = &entry->switching;

	switching->accepted = reply->outcome == BERTH_BASIL_SUCCESS;
	switching->undecided = false;
	switching->sent_at = now;
	switching->empty_from = switching->out ? now + EMPTY_DOUBT : now;
	/*
	 * ALPS may refuse because there is nothing left to do, which the status shows. After a
	 * passing failure it proves nothing: the opposite SWITCH may be yet to take effect.
	 */
	switching->polling = switching->accepted || reply->outcome == BERTH_BASIL_PERMANENT;
	if (!switching->polling)
		send_again(entry, now);
}

static bool is_done(const struct switching *switching, enum berth_basil_status status, int64_t now)
{
	if (status == BERTH_BASIL_STATUS_EMPTY)
		return switching->accepted && now >= switching->empty_from;
	return status == (switching->out ? BERTH_BASIL_STATUS_SUSPEND : BERTH_BASIL_STATUS_RUN);
}

static void complete(struct berth_mirror *mirror, struct berth_mirror_entry *entry)
{
	entry->switched_out = entry->switching.out;
	entry->switching = (struct switching){ 0 };
	mirror_explain(mirror, entry, "");
}

void mirror_decide_switch(struct berth_mirror *mirror, struct berth_mirror_entry *entry)
{
	if (entry->stage != RESERVED || !entry->switching.undecided)
		return;
	for (uint32_t i = 0; i < entry->job.basil.host_count; i++) {
		const struct berth_basil_node *node =
			berth_basil_find_node(&mirror->inventory, entry->job.basil.hosts[i].nid);
		bool is_in = node && node->held_by == entry->reservation;

		if (is_in == entry->switching.out)
			return;
	}
	complete(mirror, entry);
	entry->due = ALWAYS;
}

static void take_status(struct berth_mirror *mirror, struct berth_mirror_entry *entry,
			enum berth_basil_status status, int64_t now)
{
	struct switching *switching = &entry->switching;
	bool under_way = status == BERTH_BASIL_STATUS_SWITCH || status == BERTH_BASIL_STATUS_MIX;
	char why[sizeof(entry->delay)];

	if (is_done(switching, status, now)) {
		complete(mirror, entry);
		return;
	}
	if (!switching->accepted) {
		switching->undecided = status == BERTH_BASIL_STATUS_EMPTY;
		switching->late |= !switching->undecided;
		mirror->wants_inventory |= switching->undecided;
		entry->changed = ++mirror->tick;
		send_again(entry, now);
		return;
	}
	if (status != BERTH_BASIL_STATUS_EMPTY) {
		/* Once ALPS has seen applications, EMPTY means that they have ended. */
		if (status != BERTH_BASIL_STATUS_UNKNOWN)
			switching->empty_from = now;
		snprintf(why, sizeof(why), "the status after SWITCH %s is %s",
			 switching->out ? "OUT" : "IN", berth_basil_status_name(status));
		mirror_explain(mirror, entry, why);
	}
	if (status == BERTH_BASIL_STATUS_INVALID ||
	    (!under_way &&
	     (switching->out != entry->job.suspended || now - switching->sent_at >= LATE_AFTER)))
		send_again(entry, now);
	else
		poll_again(entry, now);
}

void mirror_finish_switch(struct berth_mirror *mirror, const struct berth_mirror_task *task,
			  const struct berth_basil_reply *reply, int64_t now)
{
	struct berth_mirror_entry *entry = task->entry;
	bool succeeded = reply->outcome == BERTH_BASIL_SUCCESS;

	if (entry->stage != RESERVED)
		return;
	entry->switching.late |= now - entry->switching.began >= LATE_AFTER;
	/* If the reservation has vanished, inventories must show that. */
	mirror->wants_inventory |= reply->outcome == BERTH_BASIL_NO_RESERVATION ||
				   reply->status == BERTH_BASIL_STATUS_INVALID;
	if (!succeeded)
		mirror_explain_failure(mirror, entry, task->request.method, reply);
	if (task->request.method != BERTH_BASIL_STATUS)
		take_switch_reply(entry, reply, now);
	else if (succeeded)
		take_status(mirror, entry, reply->status, now);
	else if (reply->outcome == BERTH_BASIL_TRANSIENT || reply->outcome == BERTH_BASIL_UNKNOWN)
		poll_again(entry, now);
	else
		send_again(entry, now);
}
