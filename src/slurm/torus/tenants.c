/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the jobs in blocks: records them, holds them back during a boot, and ends them. */
#include "slurm/controller.h"
#include "torus.h"

#include <signal.h>

/* The ids of the jobs that wait for a boot. Each has raised its count of running prologs. */
static struct {
	uint32_t *ids;
	uint32_t count;
} held;

static bool stop_holding(uint32_t id)
{
	for (uint32_t i = 0; i < held.count; i++)
		if (held.ids[i] == id) {
			held.ids[i] = held.ids[--held.count];
			return true;
		}
	return false;
}

/* Slurm zeroes the count when it restarts or is reconfigured. */
static void hold(job_record_t *job)
{
	if (!stop_holding(job->job_id) || !job->details->prolog_running)
		job->details->prolog_running++;
	held.ids = room_for(held.ids, held.count + 1, sizeof(*held.ids));
	held.ids[held.count++] = job->job_id;
	mark_configuring(job);
}

static bool lies_within(const job_record_t *job, const struct berth_block *block)
{
	bitstr_t *nodes = bit_alloc(node_record_count);
	bool within = berth_site_add_nodes(torus.site, block, torus.cells, words_of(nodes)) &&
		      size_of_bitmap(job->job_resrcs->node_bitmap) == size_of_bitmap(nodes) &&
		      bit_super_set(job->job_resrcs->node_bitmap, nodes);

	FREE_NULL_BITMAP(nodes);
	return within;
}

static bool block_of(const job_record_t *job, struct berth_placement *placement)
{
	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) && has_resources(job) &&
	       read_label(job, placement) && lies_within(job, &placement->block);
}

/* A job from another plugin, or from before the torus was changed, just keeps its nodes. */
void torus_commit(job_record_t *job)
{
	struct berth_placement placement;

	if (!torus.site || !job->details)
		return;

	bool fresh = take_offer(job, &placement);

	if (fresh) {
		label_job(job, &placement);
	} else if (!block_of(job, &placement)) {
		unlabel_job(job);
		return;
	}
	if (!berth_yard_needs_jobs(torus.yard, placement.block.machine))
		return;

	const struct berth_dock *dock = berth_yard_add(torus.yard, job, &placement);

	if (!dock)
		error("berth: no memory to record the block of %pJ", job);
	else if (dock->state == BERTH_BLOCK_BOOTING && (fresh || IS_JOB_CONFIGURING(job)))
		hold(job);
	else if (dock->state == BERTH_BLOCK_BOOTING)
		berth_yard_obey(torus.yard,
				&(struct berth_order){ BERTH_ORDER_BOOTED, placement, 0 });
	keeper_call();
}

void torus_release(job_record_t *job)
{
	if (stop_holding(job->job_id) && job->details && job->details->prolog_running)
		job->details->prolog_running--;
	if (torus.yard && berth_yard_placement_of(torus.yard, job)) {
		berth_yard_remove(torus.yard, job);
		keeper_call();
	}
}

static void let_jobs_start(void)
{
	for (uint32_t i = held.count; i--;) {
		job_record_t *job = i < held.count ? find_job_record(held.ids[i]) : NULL;
		const struct berth_placement *place = berth_yard_placement_of(torus.yard, job);

		if (i >= held.count ||
		    (place &&
		     berth_yard_dock_of(torus.yard, &place->block)->state == BERTH_BLOCK_BOOTING))
			continue;
		held.ids[i] = held.ids[--held.count];
		if (job && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
			prolog_running_decr(job);
	}
}

static bool yields_to_reboot(const job_record_t *job)
{
	const char *name = job->qos_ptr ? job->qos_ptr->name : NULL;

	for (const char *item = torus.site->reboot_qos; name && *item; item += *item == ',') {
		size_t length = strcspn(item, ",");

		if (length == strlen(name) && !xstrncasecmp(item, name, length))
			return true;
		item += length;
	}
	return false;
}

static void end_job(job_record_t *job, bool requeue)
{
	if (!requeue || !job->batch_flag || requeue_job(job, 0))
		job_signal(job, SIGKILL, 0, slurm_conf.slurm_user_id, false);
}

/* Ending a job changes the list of jobs, so they are listed first. */
static list_t *jobs_hit_by(const struct berth_order *order)
{
	list_t *hit = list_create(NULL);
	void *jobs = list_iterator_create(job_list);
	struct berth_placement placement;

	for (job_record_t *job; (job = list_next(jobs));)
		if (block_of(job, &placement) && berth_order_ends(torus.site, order, &placement))
			list_append(hit, job);
	list_iterator_destroy(jobs);
	return hit;
}

static list_t *jobs_in(const struct berth_block *block)
{
	return jobs_hit_by(
		&(struct berth_order){ .verb = BERTH_ORDER_FREE, .place.block = *block });
}

static void end_all(list_t *jobs, bool requeue, const char *cause)
{
	for (job_record_t *job; (job = list_pop(jobs));) {
		info("berth: ending %pJ: %s", job, cause);
		end_job(job, requeue);
	}
	FREE_NULL_LIST(jobs);
}

static int stays_for_reboot(void *job, void *unused)
{
	(void)unused;
	return !yields_to_reboot(job);
}

static void hasten_reboots(void)
{
	const struct berth_dock *dock;

	for (uint32_t i = 0; (dock = berth_yard_dock(torus.yard, i)); i++) {
		if (!dock->jobs || !berth_yard_too_faulty(torus.yard, &dock->block) ||
		    berth_block_size(torus.site->pods->torus, &dock->block) > 1)
			continue;

		list_t *jobs = jobs_in(&dock->block);

		if (list_find_first(jobs, stays_for_reboot, NULL))
			list_flush(jobs);
		end_all(jobs, true, "its block has failed cnodes, and its QOS is in RebootQOSList");
	}
}

void review_jobs(void)
{
	let_jobs_start();
	if (torus.site->reboot_qos && torus.site->sub_blocks)
		hasten_reboots();
}

void end_jobs(const struct berth_order *order)
{
	end_all(jobs_hit_by(order), false, "an operator has acted on its block or its wires");
}

void abandon_block(const struct berth_block *block, const char *nodes)
{
	drain_nodes((char *)nodes, "block failed to boot", slurm_conf.slurm_user_id);
	end_all(jobs_in(block), true, "its block failed to boot");
}

void tenants_free(void)
{
	xfree(held.ids);
	held.count = 0;
}
