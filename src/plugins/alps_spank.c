/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Confirms a batch job's ALPS reservation from its first node, which alone knows its
 * session, and gives the reservation's id to salloc's command and to the tasks of every step.
 */
#include "config.h"

#include "src/common/read_config.h"
#include "src/common/xmalloc.h"

#include "apbasil/apbasil.h"
#include "apbasil/comment.h"
#include "slurm/alps/standing.h"

#include <slurm/slurm.h>
#include <slurm/spank.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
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
	bool has_note;
	struct alps_link link;
	char trouble[sizeof(struct berth_conf_error)];
} batch = { .link = { .stop_fd = NO_FD, .lease_fd = NO_FD } };

/* Sleeps for 1, 2, 4... seconds. False after the last attempt. */
static bool await_retry(unsigned *attempts)
{
	if (++*attempts >= ATTEMPTS)
		return false;
	sleep(1U << (*attempts - 1));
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
	if (!ask_standing(job_id, &standing)) {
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

/* salloc */

/* The job whose variables the environment has: at first an enclosing one, or 0. */
static uint32_t exported_job;

static uint32_t job_in_environment(void)
{
	const char *text = getenv("SLURM_JOB_ID");

	return text ? strtoul(text, NULL, 10) : 0;
}

static void export_to_command(void)
{
	char text[FORWARDED_SIZE];
	uint32_t job_id = job_in_environment(), reservation;

	if (!job_id || job_id == exported_job)
		return;
	exported_job = job_id;
	unsetenv(RESERVATION_VARIABLE);
	if (!find_reservation(job_id, NULL, &reservation) || !reservation)
		return;
	write_forwarded(text, job_id, reservation);
	setenv(FORWARDED, text, 1);
	setenv(RESERVATION_VARIABLE, strchr(text, ':') + 1, 1);
}

/*
 * salloc calls no plugin once its job is ready: it sets SLURM_JOB_ID, and forks the command.
 * Handlers run in reverse order, so this one comes before the one that locks Slurm's log.
 */
static void prepare_allocator(void)
{
	exported_job = job_in_environment();
	if (pthread_atfork(export_to_command, NULL, NULL))
		slurm_error("berth: no memory to set " RESERVATION_VARIABLE);
}

/* Batch scripts */

/* Users can set any variable, so the id to confirm comes from the controller. */
static bool ask_controller(struct standing *standing)
{
	for (unsigned attempts = 0;;) {
		batch.asked_at = monotonic_ms();
		if (ask_standing(batch.job_id, standing))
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
	batch.has_note = standing.has_note;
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
	if (spank_context() == S_CTX_ALLOCATOR)
		prepare_allocator();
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

/* Slurm has launched the job, and would show only that it runs. */
static void note_trouble(void)
{
	batch.has_note = true;
	note_job_wait(batch.job_id, batch.reservation, batch.trouble);
}

static void withdraw_note(void)
{
	unsigned attempts = 0;

	while (batch.has_note && !note_job_wait(batch.job_id, batch.reservation, NULL) &&
	       await_retry(&attempts))
		continue;
}

/* Stores the dialect if ALPS gives one. */
static enum berth_basil_outcome ask_alps_once(struct berth_basil_request *request)
{
	struct berth_basil_reply reply;

	run_apbasil(&batch.link, request, &reply);

	enum berth_basil_outcome outcome = reply.outcome;

	if (outcome != BERTH_BASIL_SUCCESS) {
		snprintf(batch.trouble, sizeof(batch.trouble), "%s failed: %s",
			 berth_basil_method_name(request->method), reply.message);
		note_trouble();
	} else if (request->method == BERTH_BASIL_ENGINE) {
		request->dialect = reply.dialect;
	}
	berth_basil_reply_clear(&reply);
	return outcome;
}

static bool ask_alps(struct berth_basil_request *request)
{
	enum berth_basil_outcome outcome;
	unsigned attempts = 0;

	do
		outcome = ask_alps_once(request);
	while ((outcome == BERTH_BASIL_TRANSIENT || outcome == BERTH_BASIL_UNKNOWN) &&
	       await_retry(&attempts));
	return outcome == BERTH_BASIL_SUCCESS;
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
	withdraw_note();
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
