/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Confirms a batch job's ALPS reservation from its first node, which alone knows its
 * session, and gives the reservation's id to the tasks of every step.
 */
#include "config.h"

#include "src/common/read_config.h"
#include "src/common/slurm_protocol_defs.h"
#include "src/common/xmalloc.h"

#include "apbasil/apbasil.h"
#include "apbasil/comment.h"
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
/* "JOB:RESERVATION". srun passes on a variable that begins with SLURM_, whatever --export says. */
#define FORWARDED "SLURM_BERTH_ALPS"
#define FORWARDED_SIZE sizeof("4294967295:4294967295")

SPANK_PLUGIN(berth_alps, 1)

/* Found out in slurmstepd, for the task that it forks. */
static struct {
	uint32_t job_id, reservation;
	int64_t asked_at;
	struct alps_link link;
	char trouble[sizeof(struct berth_conf_error)];
} batch = { .link = { .stop_fd = NO_FD, .lease_fd = NO_FD } };

/* What slurmctld says of a job. */
struct standing {
	uint32_t reservation; /* or 0 */
	bool needs_none;      /* another select plugin started it */
};

/* Sleeps for 1, 2, 4... seconds. False after the last attempt. */
static bool await_retry(unsigned *attempts)
{
	if (++*attempts >= ATTEMPTS)
		return false;
	sleep(1U << (*attempts - 1));
	return true;
}

/* False, with errno set, if there is no answer. */
static bool look_up(uint32_t job_id, struct standing *standing)
{
	job_info_msg_t *jobs = NULL;

	*standing = (struct standing){ 0 };
	if (load_one_job(&jobs, job_id, SHOW_ALL))
		return false;
	/* The id of an array's last task stands for all of its tasks. */
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		if (job->job_id != job_id || (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job)))
			continue;
		standing->reservation = comment_reservation(job->system_comment);
		standing->needs_none = !comment_is_labelled(job->system_comment);
	}
	slurm_free_job_info_msg(jobs);
	return true;
}

/* Steps */

static void write_forwarded(char *text, uint32_t job_id, uint32_t reservation)
{
	snprintf(text, FORWARDED_SIZE, "%u:%u", job_id, reservation);
}

/* The text may be NULL, or inherited from another job. False if it cannot be found out. */
static bool find_reservation(uint32_t job_id, const char *forwarded, uint32_t *reservation)
{
	struct standing standing;
	char *rest;

	if (forwarded && strtoul(forwarded, &rest, 10) == job_id && *rest == ':') {
		*reservation = strtoul(rest + 1, NULL, 10);
		return true;
	}
	if (!look_up(job_id, &standing)) {
		slurm_error("berth: cannot ask slurmctld for the ALPS reservation of job %u: %s",
			    job_id, slurm_strerror(errno));
		return false;
	}
	*reservation = standing.reservation;
	return true;
}

/* In srun, which asks once, so that its nodes need not ask one by one. */
int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
	char text[FORWARDED_SIZE];
	uint32_t job_id, reservation;

	(void)count, (void)arguments;
	if (spank_get_item(spank, S_JOB_ID, &job_id) ||
	    !find_reservation(job_id, getenv(FORWARDED), &reservation))
		return ESPANK_SUCCESS;
	write_forwarded(text, job_id, reservation);
	setenv(FORWARDED, text, 1);
	return ESPANK_SUCCESS;
}

static void export_reservation(spank_t spank, uint32_t job_id, uint32_t reservation)
{
	char text[FORWARDED_SIZE];

	write_forwarded(text, job_id, reservation);
	spank_setenv(spank, FORWARDED, text, 1);
	if (reservation)
		spank_setenv(spank, RESERVATION_VARIABLE, strchr(text, ':') + 1, 1);
	else
		spank_unsetenv(spank, RESERVATION_VARIABLE);
}

/* Nothing is done here on the strength of the id, so the user's environment may be believed. */
static void prepare_step(spank_t spank, uint32_t job_id)
{
	char text[FORWARDED_SIZE];
	bool is_forwarded = !spank_getenv(spank, FORWARDED, text, sizeof(text));
	uint32_t reservation;

	if (find_reservation(job_id, is_forwarded ? text : NULL, &reservation))
		export_reservation(spank, job_id, reservation);
}

/* Batch scripts */

/* Users can set any variable, so the id to confirm comes from the controller. */
static bool ask_controller(struct standing *standing)
{
	for (unsigned attempts = 0;;) {
		batch.asked_at = monotonic_ms();
		if (look_up(batch.job_id, standing))
			return true;

		int cause = errno;

		if (cause == ESLURM_INVALID_JOB_ID || !await_retry(&attempts)) {
			snprintf(batch.trouble, sizeof(batch.trouble), "cannot ask slurmctld: %s",
				 slurm_strerror(cause));
			return false;
		}
	}
}

/* A failure here would drain the node, so it is kept for the task to report. */
static void prepare_batch(spank_t spank, uint32_t job_id)
{
	struct berth_conf_error mistake;
	struct standing standing;

	batch.job_id = job_id;
	if (!ask_controller(&standing) || standing.needs_none)
		return;
	batch.reservation = standing.reservation;
	if (!batch.reservation) {
		snprintf(batch.trouble, sizeof(batch.trouble), "slurmctld knows of none");
		return;
	}
	export_reservation(spank, job_id, batch.reservation);

	char *path = get_extra_conf_path("cray.conf");

	if (!berth_cray_conf_read(path, &batch.link.conf, &mistake))
		snprintf(batch.trouble, sizeof(batch.trouble), "%s", mistake.text);
	xfree(path);
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
	uint32_t job_id, step;

	(void)count, (void)arguments;
	if (spank_remote(spank) != 1 || spank_get_item(spank, S_JOB_ID, &job_id) ||
	    spank_get_item(spank, S_JOB_STEPID, &step))
		return ESPANK_SUCCESS;
	if (step == SLURM_BATCH_SCRIPT)
		prepare_batch(spank, job_id);
	else if (step != SLURM_EXTERN_CONT)
		prepare_step(spank, job_id);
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

/* slurmctld takes the id from a job before it releases it, or as it gives it to another. */
static bool is_still_ours(void)
{
	struct standing standing;

	if (!ask_controller(&standing))
		return false;
	if (standing.reservation != batch.reservation)
		snprintf(batch.trouble, sizeof(batch.trouble), "id %u is no longer the job's",
			 batch.reservation);
	return standing.reservation == batch.reservation;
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
	/* During a delay the reservation may have gone, and its id been given to another job. */
	return monotonic_ms() - batch.asked_at < TRUSTED_MS || is_still_ours();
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
