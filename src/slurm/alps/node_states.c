/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Takes nodes out of service for ALPS's sake, and brings them back. Berth knows
 * its own doing by the reason, which Slurm keeps across restarts.
 */
#include "slurm/alps/node_states.h"

#include "slurm/compat/controller.h"

#define RELEASE_TIMEOUT (500 * MS_PER_SECOND)

enum drain {
	NO_DRAIN,
	DIFFERS,
	NOT_RELEASED,
	FOREIGN,
	DRAINS
};

static char *const drain_reasons[DRAINS] = {
	[DIFFERS] = "ALPS finds other CPUs or less memory than slurm.conf",
	[NOT_RELEASED] = "ALPS has not released the last job's reservation",
	[FOREIGN] = "held by an ALPS reservation that is not Slurm's",
};

static bool has_down_reason(const node_record_t *record)
{
	for (int condition = 1; condition < BERTH_BASIL_CONDITIONS; condition++)
		if (!xstrcmp(record->reason, berth_basil_reason(condition)))
			return true;
	return false;
}

/* Some releases keep a reason after its cause, and add later ones to it. */
static void drop_stale_reason(node_record_t *record)
{
	if (!IS_NODE_DOWN(record) && !IS_NODE_DRAIN(record) && !IS_NODE_FAIL(record))
		xfree(record->reason);
}

/* The reason for a drain stays as it is. */
static void set_down(node_record_t *record, const char *why)
{
	drop_stale_reason(record);

	char *earlier = xstrdup(record->reason);

	error("berth: setting %s DOWN: %s", record->name, why);
	set_node_down_ptr(record, (char *)why);
	if (earlier) {
		xfree(record->reason);
		record->reason = earlier;
	}
	last_node_update = time(NULL);
}

static bool has_drain_reason(const node_record_t *record)
{
	for (int drain = 1; drain < DRAINS; drain++)
		if (!xstrcmp(record->reason, drain_reasons[drain]))
			return true;
	return false;
}

static void change_state(node_record_t *record, uint32_t state)
{
	update_node_msg_t change;

	slurm_init_update_node_msg(&change);
	change.node_names = record->name;
	change.node_state = state;
	if (update_node(&change, slurm_conf.slurm_user_id))
		error("berth: cannot bring %s back into service", record->name);
	drop_stale_reason(record);
	queue_job_scheduler();
}

/* Slurm's way to resume a node also ends a drain, so that is put back. */
static void resume_node(node_record_t *record)
{
	char *drained_for = IS_NODE_DRAIN(record) ? xstrdup(record->reason) : NULL;
	uint32_t drained_by = record->reason_uid;

	info("berth: %s is UP in ALPS again", record->name);
	change_state(record, NODE_RESUME);
	if (drained_for)
		drain_nodes(record->name, drained_for, drained_by);
	xfree(drained_for);
}

static void follow_condition(struct alps_node *node, node_record_t *record, int64_t now)
{
	if (!IS_NODE_DOWN(record))
		node->set_down = false;
	if (!node->condition) {
		if (IS_NODE_DOWN(record) &&
		    (has_down_reason(record) || (node->set_down && IS_NODE_DRAIN(record))))
			resume_node(record);
	} else if (!IS_NODE_DOWN(record) && slurm_conf.slurmd_timeout &&
		   now - node->unusable_since >= slurm_conf.slurmd_timeout * MS_PER_SECOND) {
		set_down(record, berth_basil_reason(node->condition));
		node->set_down = true;
	}
}

static void follow_hold(struct alps *alps, const struct alps_node *node, node_record_t *record)
{
	int64_t now, since = 0;
	enum berth_mirror_hold hold =
		berth_mirror_hold_on(lock_mirror(alps, &now), node->nid, &since);
	int64_t sync_timeout = alps->link.conf.sync_timeout * MS_PER_SECOND;
	enum drain drain = node->differs ? DIFFERS : NO_DRAIN;

	pthread_mutex_unlock(&alps->mutex);
	if (hold == BERTH_MIRROR_RELEASING && now - since >= RELEASE_TIMEOUT)
		drain = NOT_RELEASED;
	if (hold == BERTH_MIRROR_FOREIGN && sync_timeout && now - since >= sync_timeout &&
	    !record->run_job_cnt)
		drain = FOREIGN;
	if (drain && !IS_NODE_DRAIN(record)) {
		error("berth: draining %s: %s", record->name, drain_reasons[drain]);
		drop_stale_reason(record);
		drain_nodes(record->name, drain_reasons[drain], slurm_conf.slurm_user_id);
	} else if (!drain && !hold && IS_NODE_DRAIN(record) && has_drain_reason(record)) {
		change_state(record, NODE_STATE_UNDRAIN);
	}
}

void alps_review_nodes(struct alps *alps, struct node_map *map)
{
	int64_t now;
	bool known = lock_mirror(alps, &now) && berth_mirror_inventory(alps->mirror);

	if (known)
		node_map_refresh(map, alps->mirror, now);
	pthread_mutex_unlock(&alps->mutex);
	for (uint32_t i = 0; known && i < map->count; i++) {
		node_record_t *record = node_record_table_ptr[i];

		if (!record || IS_NODE_FUTURE(record))
			continue;
		follow_condition(&map->nodes[i], record, now);
		if (!map->nodes[i].condition)
			follow_hold(alps, &map->nodes[i], record);
	}
}
