/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Confirms a batch job's ALPS reservation from its first node, which alone knows its session. */
#include "config.h"

#include "src/common/read_config.h"
#include "src/common/slurm_protocol_defs.h"
#include "src/common/xmalloc.h"

#include "apbasil/apbasil.h"
#include "slurm/alps/comment.h"
#include "slurm/compat/terms.h"

#include <slurm/slurm.h>
#include <slurm/spank.h>

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/clock.h"

#define ATTEMPTS 6
/* No orphan is released sooner than this after slurmctld has vouched for its id. */
#define TRUSTED_MS 1000

SPANK_PLUGIN(berth_alps, 1)

/* Found out in slurmstepd, for the task that it forks. */
static struct {
	uint32_t job_id, reservation;
	int64_t asked_at;
	struct alps_link link;
	char trouble[sizeof(struct berth_conf_error)];
} batch = { .link = { .stop_fd = NO_FD, .lease_fd = NO_FD } };

static bool is_batch_step(spank_t spank)
{
	uint32_t step;

	return spank_remote(spank) == 1 && !spank_get_item(spank, S_JOB_STEPID, &step) &&
	       step == SLURM_BATCH_SCRIPT;
}

/* Sleeps for 1, 2, 4... seconds. False after the last attempt. */
static bool await_retry(unsigned *attempts)
{
	if (++*attempts >= ATTEMPTS)
		return false;
	sleep(1U << (*attempts - 1));
	return true;
}

static int load_job(job_info_msg_t **jobs)
{
	batch.asked_at = monotonic_ms();
	return load_one_job(jobs, batch.job_id, SHOW_ALL);
}

/* Users can set any variable, so the id comes from the controller. */
static void ask_controller(void)
{
	job_info_msg_t *jobs = NULL;
	unsigned attempts = 0;
	bool needs_none = false;

	while (load_job(&jobs)) {
		int cause = errno;

		if (cause != ESLURM_INVALID_JOB_ID && await_retry(&attempts))
			continue;
		snprintf(batch.trouble, sizeof(batch.trouble), "cannot ask slurmctld: %s",
			 slurm_strerror(cause));
		return;
	}
	/* The id of an array's last task stands for all of its tasks. */
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		if (job->job_id != batch.job_id || (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)))
			continue;
		if (job->system_comment &&
		    !strncmp(job->system_comment, RESERVATION_LABEL, strlen(RESERVATION_LABEL)))
			batch.reservation =
				strtoul(job->system_comment + strlen(RESERVATION_LABEL), NULL, 10);
		else
			needs_none = true; /* Another select plugin started it. */
	}
	slurm_free_job_info_msg(jobs);
	if (!batch.reservation && !needs_none)
		snprintf(batch.trouble, sizeof(batch.trouble), "slurmctld knows of none");
}

/* A failure here would drain the node, so it is kept for the task to report. */
int slurm_spank_init(spank_t spank, int count, char **arguments)
{
	struct berth_conf_error mistake;

	(void)count, (void)arguments;
	if (!is_batch_step(spank) || spank_get_item(spank, S_JOB_ID, &batch.job_id))
		return ESPANK_SUCCESS;
	ask_controller();
	if (!batch.reservation)
		return ESPANK_SUCCESS;

	char *path = get_extra_conf_path("cray.conf");

	if (!berth_cray_conf_read(path, &batch.link.conf, &mistake))
		snprintf(batch.trouble, sizeof(batch.trouble), "%s", mistake.text);
	xfree(path);
	return ESPANK_SUCCESS;
}

/* aprun presents its Cray job container if it is in one, and else its session. */
static uint64_t session_of_task(void)
{
	void *library = dlopen("libjob.so", RTLD_LAZY);
	uint64_t (*container_of)(pid_t) = library ? dlsym(library, "job_getjid") : NULL;
	uint64_t container = container_of ? container_of(getpid()) : 0;

	if (library)
		dlclose(library);
	return container && container != UINT64_MAX ? container : (uint64_t)getsid(0);
}

static bool lists_as_ours(const struct berth_basil_inventory *inventory)
{
	const struct berth_basil_reservation *listed =
		berth_basil_find_reservation(inventory, batch.reservation);

	if (listed && (!listed->labelled || listed->job_id == batch.job_id))
		return true;
	snprintf(batch.trouble, sizeof(batch.trouble), "id %u is no longer the job's",
		 batch.reservation);
	return false;
}

/* Stores the dialect if ALPS gives one. */
static bool ask_alps(struct berth_basil_request *request)
{
	struct berth_basil_reply reply;
	unsigned attempts = 0;

	do
		run_apbasil(&batch.link, request, &reply);
	while ((reply.outcome == BERTH_BASIL_TRANSIENT || reply.outcome == BERTH_BASIL_UNKNOWN) &&
	       await_retry(&attempts));

	bool succeeded = reply.outcome == BERTH_BASIL_SUCCESS;

	if (!succeeded)
		snprintf(batch.trouble, sizeof(batch.trouble), "%s failed: %s",
			 berth_basil_method_name(request->method), reply.message);
	else if (request->method == BERTH_BASIL_ENGINE)
		request->dialect = reply.dialect;
	else if (request->method == BERTH_BASIL_INVENTORY)
		succeeded = lists_as_ours(&reply.inventory);
	berth_basil_reply_clear(&reply);
	return succeeded;
}

static bool confirm(void)
{
	struct berth_basil_request request = {
		.method = BERTH_BASIL_ENGINE,
		.dialect = batch.link.conf.dialect,
		.reservation = batch.reservation,
		.job_id = batch.job_id,
		.session = session_of_task(),
	};

	if (!batch.link.conf.has_engine && !ask_alps(&request))
		return false;
	request.method = BERTH_BASIL_CONFIRM;
	if (!ask_alps(&request))
		return false;
	/* During a delay the reservation may have been released, and its id given to another job.
	 */
	request.method = BERTH_BASIL_INVENTORY;
	return monotonic_ms() - batch.asked_at < TRUSTED_MS || ask_alps(&request);
}

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
	(void)spank, (void)count, (void)arguments;
	if (!*batch.trouble && (!batch.reservation || confirm()))
		return ESPANK_SUCCESS;
	slurm_error("berth: cannot confirm the ALPS reservation of job %u: %s", batch.job_id,
		    batch.trouble);
	return SLURM_ERROR;
}
