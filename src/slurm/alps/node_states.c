/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node that can take no job for ALPS's sake must not look idle to sinfo or to a
 * new reservation. So it is drained, and brought back when the cause has gone.
 * Berth knows its own doing by the reason, which Slurm keeps across restarts.
 */
#include "slurm/alps/node_states.h"

#include <berth/bitstring.h>

#include "slurm/compat/controller.h"

/* Beyond KillWait. A drain upsets backfill's plans, so a release first shows as COMPLETING. */
#define RELEASE_GRACE (10 * MS_PER_SECOND)
#define RELEASE_TIMEOUT (500 * MS_PER_SECOND)
/* Releases after 22.05 add a reason of their own to an earlier one with this. */
#define JOINT " : "
#define RETURN_ALWAYS 2 /* ReturnToService */

/* These follow ALPS's conditions of a node, which are causes too. */
enum cause {
	NO_CAUSE = BERTH_BASIL_USABLE,
	DIFFERS = BERTH_BASIL_CONDITIONS,
	LACKS_GPUS,
	NOT_RELEASED,
	NOT_SWITCHED,
	FOREIGN,
	CAUSES
};

struct review {
	int64_t now, sync_timeout;
	/* The nodes to drain for each cause, or for none to undrain. NULL is empty. */
	bitstr_t *changes[CAUSES];
	bitstr_t *overdue;
	bool again_soon;
};

static const char *reason_for(enum cause cause)
{
	static const char *const reasons[CAUSES] = {
		[DIFFERS] = "ALPS finds other CPUs or less memory than slurm.conf",
		[LACKS_GPUS] = "ALPS finds fewer working GPUs than slurm.conf",
		[NOT_RELEASED] = "ALPS has not released the last job's reservation",
		[NOT_SWITCHED] = "ALPS has not switched a suspended job out",
		[FOREIGN] = "held by an ALPS reservation that is not Slurm's",
	};

	return cause < DIFFERS ? berth_basil_reason((enum berth_basil_condition)cause)
			       : reasons[cause];
}

/* The cause that the node's reason gives, if that is Berth's. */
static enum cause cause_shown(const node_record_t *record)
{
	for (enum cause cause = NO_CAUSE + 1; record->reason && cause < CAUSES; cause++) {
		size_t length = strlen(reason_for(cause));

		if (!strncmp(record->reason, reason_for(cause), length) &&
		    (!record->reason[length] ||
		     !strncmp(record->reason + length, JOINT, strlen(JOINT))))
			return cause;
	}
	return NO_CAUSE;
}

/* Slurm drains a node, or sets it DOWN, for these too, and may keep Berth's reason. */
static bool awaits_reboot_or_power_down(const node_record_t *record)
{
	return record->node_state &
	       (NODE_STATE_REBOOT_REQUESTED | NODE_STATE_REBOOT_ISSUED | NODE_STATE_POWER_DOWN);
}

static void replace_reason(node_record_t *record, const char *reason)
{
	char *copy = xstrdup(reason);

	xfree(record->reason);
	record->reason = copy;
	last_node_update = time(NULL);
}

/* Some releases keep a reason after its cause, and add later ones to it. */
static void drop_stale_reason(node_record_t *record)
{
	if (!IS_NODE_DOWN(record) && !IS_NODE_DRAIN(record) && !IS_NODE_FAIL(record))
		xfree(record->reason);
}

static void change_state(char *names, uint32_t state)
{
	update_node_msg_t change;

	slurm_init_update_node_msg(&change);
	change.node_names = names;
	change.node_state = state;
	if (update_node(&change, slurm_conf.slurm_user_id))
		error("berth: cannot bring %s back into service", names);
	queue_job_scheduler();
}

/* DOWN */

/* Berth's own drain ends here. An admin's stays, with its reason. */
static void set_down(node_record_t *record, const char *why)
{
	if (cause_shown(record))
		record->node_state &= ~NODE_STATE_DRAIN;
	drop_stale_reason(record);

	char *earlier = xstrdup(record->reason);

	error("berth: setting %s DOWN: %s", record->name, why);
	set_node_down_ptr(record, (char *)why);
	replace_reason(record, earlier ? earlier : why);
	xfree(earlier);
}

/* Slurm's way to resume a node also ends a drain, so that is put back. */
static void resume_node(node_record_t *record)
{
	char *drained_for = IS_NODE_DRAIN(record) ? xstrdup(record->reason) : NULL;
	uint32_t drained_by = record->reason_uid;

	info("berth: %s is UP in ALPS again", record->name);
	change_state(record->name, NODE_RESUME);
	drop_stale_reason(record);
	if (drained_for)
		drain_nodes(record->name, drained_for, drained_by);
	xfree(drained_for);
}

/* Slurm has set DOWN a node that Berth had drained. Now ReturnToService must decide. */
static void leave_to_slurm(node_record_t *record)
{
	const char *added = strstr(record->reason, JOINT);

	record->node_state &= ~NODE_STATE_DRAIN;
	if (added)
		replace_reason(record, added + strlen(JOINT));
	else if (IS_NODE_NO_RESPOND(record))
		replace_reason(record, "Not responding");
	else
		replace_reason(record, "set DOWN by Slurm while drained for ALPS");
}

static bool must_go_down(const struct alps_node *node, const node_record_t *record, int64_t now)
{
	/* Such a site's next ping would make it idle, so DOWN serves only to end its jobs. */
	if (slurm_conf.ret2service == RETURN_ALWAYS && !record->run_job_cnt && !record->sus_job_cnt)
		return false;
	return node->condition && slurm_conf.slurmd_timeout &&
	       now - node->unusable_since >= slurm_conf.slurmd_timeout * MS_PER_SECOND;
}

/* After a reboot, a node is DOWN because the admin asked for that, or because it failed. */
static bool berth_set_down(const struct alps_node *node, const node_record_t *record)
{
	enum cause shown = cause_shown(record);

	return !xstrstr(record->reason, JOINT "reboot") &&
	       ((shown && shown < DIFFERS) || (node->set_down && IS_NODE_DRAIN(record)));
}

static void follow_condition(struct alps_node *node, node_record_t *record, int64_t now)
{
	if (!IS_NODE_DOWN(record)) {
		node->set_down = must_go_down(node, record, now);
		if (node->set_down)
			set_down(record, berth_basil_reason(node->condition));
	} else if (awaits_reboot_or_power_down(record)) {
		return;
	} else if (cause_shown(record) && IS_NODE_DRAIN(record)) {
		leave_to_slurm(record);
	} else if (!node->condition && berth_set_down(node, record)) {
		resume_node(record);
	}
}

/* COMPLETING */

/* Slurm does the same for a node that reports a job which it thought had ended. */
static void follow_release(struct alps_node *node, node_record_t *record)
{
	bool releasing = node->hold == BERTH_MIRROR_RELEASING && IS_NODE_IDLE(record);

	if (record->comp_job_cnt) {
		node->set_completing = false;
	} else if (releasing && !IS_NODE_COMPLETING(record)) {
		node->set_completing = true;
		record->node_state |= NODE_STATE_COMPLETING;
		bit_set(cg_node_bitmap, record->index);
		last_node_update = time(NULL);
	} else if (!releasing && node->set_completing) {
		node->set_completing = false;
		record->node_state &= ~NODE_STATE_COMPLETING;
		bit_clear(cg_node_bitmap, record->index);
		last_node_update = time(NULL);
		queue_job_scheduler();
	}
}

/* DRAIN */

static enum cause cause_to_drain(const struct alps_node *node, const node_record_t *record,
				 int64_t now)
{
	/*
	 * Slurm's own drain, as for a failed epilog, leaves no trace on a node that is drained
	 * already. A busy node needs none: it does not look idle, and the map hides it.
	 */
	if (record->comp_job_cnt || (record->run_job_cnt && !IS_NODE_DRAIN(record)))
		return NO_CAUSE;
	if (node->condition)
		return (enum cause)node->condition;
	if (node->differs)
		return DIFFERS;
	if (node->lacks_gpus)
		return LACKS_GPUS;
	if (!node->hold)
		return NO_CAUSE;
	if (node->hold != BERTH_MIRROR_RELEASING)
		return node->hold == BERTH_MIRROR_FOREIGN ? FOREIGN : NOT_SWITCHED;
	return now - node->held_since >= slurm_conf.kill_wait * MS_PER_SECOND + RELEASE_GRACE
		       ? NOT_RELEASED
		       : NO_CAUSE;
}

static void add_node(bitstr_t **nodes, const node_record_t *record)
{
	if (!*nodes)
		*nodes = bit_alloc(node_record_count);
	bit_set(*nodes, record->index);
}

static void follow_cause(struct review *review, const struct alps_node *node, node_record_t *record)
{
	enum cause cause = cause_to_drain(node, record, review->now);

	if (!IS_NODE_DRAIN(record)) {
		if (cause && !IS_NODE_FAIL(record)) {
			drop_stale_reason(record);
			add_node(&review->changes[cause], record);
		}
		return;
	}

	enum cause shown = cause_shown(record);

	if (!shown || shown == cause || awaits_reboot_or_power_down(record))
		return;
	if (cause)
		replace_reason(record, reason_for(cause));
	else if (IS_NODE_UNKNOWN(record)) /* Slurm undrains no node that has yet to register. */
		review->again_soon = true;
	else if (!IS_NODE_INVALID_REG(record))
		add_node(&review->changes[NO_CAUSE], record);
}

static void note_overdue(struct review *review, struct alps_node *node, const node_record_t *record)
{
	int64_t timeout =
		node->hold == BERTH_MIRROR_FOREIGN ? review->sync_timeout : RELEASE_TIMEOUT;
	bool overdue = node->hold && timeout && review->now - node->held_since >= timeout;

	if (overdue && !node->overdue)
		add_node(&review->overdue, record);
	node->overdue = overdue;
}

/* Slurm would keep jobs off them until their next ping, though it has never ceased to ping. */
static void undrain(bitstr_t *nodes, char *names)
{
	bitstr_t *responding = bit_alloc(size_of_bitmap(nodes));

	BERTH_FOR_EACH_BIT(index, words_of(nodes), size_of_bitmap(nodes)) {
		uint32_t flags = node_record_table_ptr[index]->node_state & NODE_STATE_FLAGS;

		if (!(flags & ~(NODE_STATE_DRAIN | NODE_STATE_COMPLETING | NODE_STATE_RES)))
			bit_set(responding, index);
	}
	change_state(names, NODE_STATE_UNDRAIN);
	BERTH_FOR_EACH_BIT(index, words_of(nodes), size_of_bitmap(nodes)) {
		drop_stale_reason(node_record_table_ptr[index]);
		if (bit_test(responding, index))
			node_did_resp(node_record_table_ptr[index]->name);
	}
	FREE_NULL_BITMAP(responding);
}

/* All in one call, since one reservation may hold thousands of nodes. */
static void change_nodes(bitstr_t *nodes, enum cause cause)
{
	char *names = bitmap2node_name(nodes);

	if (cause) {
		info("berth: draining %s: %s", names, reason_for(cause));
		drain_nodes(names, (char *)reason_for(cause), slurm_conf.slurm_user_id);
	} else {
		info("berth: ALPS no longer keeps jobs off %s", names);
		undrain(nodes, names);
	}
	xfree(names);
}

static void finish_review(struct review *review)
{
	for (enum cause cause = NO_CAUSE; cause < CAUSES; cause++) {
		if (review->changes[cause])
			change_nodes(review->changes[cause], cause);
		FREE_NULL_BITMAP(review->changes[cause]);
	}
	if (!review->overdue)
		return;

	char *names = bitmap2node_name(review->overdue);

	error("berth: ALPS still holds %s, where Slurm runs no job in that reservation", names);
	xfree(names);
	FREE_NULL_BITMAP(review->overdue);
}

/* Its hold should soon end, or Slurm may soon make it idle though it is unusable. */
static bool is_about_to_change(const struct node_map *map, uint32_t index)
{
	const node_record_t *record = node_record_table_ptr[index];
	const struct alps_node *node = &map->nodes[index];
	bool may_return = node->set_down && slurm_conf.ret2service == RETURN_ALWAYS &&
			  !IS_NODE_NO_RESPOND(record);

	if (bit_test(map->unusable, index))
		return record->comp_job_cnt || may_return;
	return node->hold;
}

bool alps_review_nodes(struct alps *alps, struct node_map *map)
{
	struct review review = { 0 };
	bool known = lock_mirror(alps, &review.now) && berth_mirror_inventory(alps->mirror);

	if (known)
		node_map_refresh(map, alps->mirror, review.now);
	review.sync_timeout = alps->link.conf.sync_timeout * MS_PER_SECOND;
	pthread_mutex_unlock(&alps->mutex);
	for (uint32_t i = 0; known && i < map->count; i++) {
		node_record_t *record = node_record_table_ptr[i];
		struct alps_node *node = &map->nodes[i];

		if (!record || IS_NODE_FUTURE(record))
			continue;
		follow_condition(node, record, review.now);
		follow_release(node, record);
		if (!IS_NODE_DOWN(record))
			follow_cause(&review, node, record);
		note_overdue(&review, node, record);
		review.again_soon |= is_about_to_change(map, i);
	}
	finish_review(&review);
	return review.again_soon;
}
