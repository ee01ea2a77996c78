/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads that talk to ALPS. They never see a record of Slurm's. */
#include "slurm/alps/workers.h"

#include <poll.h>

#include "slurm/compat/controller.h"
#include "src/common/uid.h"
#include "system/clock.h"

static void send_signals(const struct alps_link *link, const struct berth_mirror_task *task)
{
	char trouble[BERTH_BASIL_MESSAGE_SIZE];

	for (size_t s = 0; s < task->signal_count; s++)
		for (size_t a = 0; a < task->apid_count; a++)
			/* No error: the application may just have ended. */
			if (!run_apkill(link, task->signals[s], task->apids[a], trouble))
				info("berth: JobId=%u: signal %d to apid %" PRIu64 ": %s",
				     task->request.job_id, task->signals[s], task->apids[a],
				     trouble);
}

static void log_reply(const struct berth_mirror_task *task, const struct berth_basil_reply *reply)
{
	const struct berth_basil_request *request = &task->request;
	const char *method = berth_basil_method_name(request->method);
	bool done = reply->outcome == BERTH_BASIL_SUCCESS ||
		    (reply->outcome == BERTH_BASIL_NO_RESERVATION &&
		     request->method == BERTH_BASIL_RELEASE);

	if (!done && !task->entry)
		error("berth: ALPS %s failed: %s", method, reply->message);
	else if (!done)
		error("berth: JobId=%u: ALPS %s failed: %s", request->job_id, method,
		      reply->message);
	else if (request->method == BERTH_BASIL_ENGINE)
		info("berth: speaking BASIL 1.%d to ALPS %s", reply->dialect.minor, reply->engine);
	else if (task->orphan)
		info("berth: released ALPS reservation %u, as JobId=%u does not run in it",
		     request->reservation, request->job_id);
	else if (reply->outcome == BERTH_BASIL_SUCCESS && *reply->message)
		info("berth: ALPS %s succeeded, but: %s", method, reply->message);
	else if (task->entry)
		log_flag(SELECT_TYPE, "berth: JobId=%u: ALPS %s of reservation %u", request->job_id,
			 method, reply->reservation ? reply->reservation : request->reservation);
}

/* The controller is ending or standing down. The next one finds out what came of the request. */
static bool is_stopping(const struct alps_link *link)
{
	return poll(&(struct pollfd){ .fd = link->stop_fd, .events = POLLIN }, 1, 0) > 0;
}

static void send_request(const struct alps_link *link, const struct berth_mirror_task *task,
			 struct berth_basil_reply *reply)
{
	struct berth_basil_request request = task->request;
	/* Looked up here, because the name service can be slow too. */
	char *user =
		request.method == BERTH_BASIL_RESERVE ? uid_to_string_or_null(task->uid) : NULL;

	request.user = user;
	if (request.method == BERTH_BASIL_RESERVE && !user) {
		reply->outcome = BERTH_BASIL_TRANSIENT;
		snprintf(reply->message, sizeof(reply->message), "user %u has no name", task->uid);
	} else {
		run_apbasil(link, &request, reply);
	}
	xfree(user);
	if (reply->outcome != BERTH_BASIL_SUCCESS && is_stopping(link))
		info("berth: ALPS %s is left unfinished: %s",
		     berth_basil_method_name(request.method), reply->message);
	else
		log_reply(task, reply);
}

/* Called, and returns, with the mutex held. */
static void carry_out(struct alps *alps, struct berth_mirror_task *task)
{
	struct berth_mirror *mirror = alps->mirror;
	struct alps_link link = alps->link;
	struct berth_basil_reply reply = { 0 };

	alps->busy_workers++;
	unlock_and_wake(alps);
	if (task->signal_count)
		send_signals(&link, task);
	else
		send_request(&link, task, &reply);
	pthread_mutex_lock(&alps->mutex);
	alps->busy_workers--;
	berth_mirror_finish(mirror, task, &reply, monotonic_ms());
	berth_basil_reply_clear(&reply);
	if (mirror != alps->mirror && !berth_mirror_tasks_out(mirror))
		berth_mirror_destroy(mirror);
	pthread_cond_signal(&alps->task_done);
}

static void *work(void *context)
{
	struct alps *alps = context;
	struct berth_mirror_task task;

	pthread_mutex_lock(&alps->mutex);
	while (!alps->closing) {
		if (alps->active && alps->mirror && controller_is_in_charge() &&
		    berth_mirror_next(alps->mirror, monotonic_ms(), &task))
			carry_out(alps, &task);
		else
			pthread_cond_wait(&alps->work, &alps->mutex);
	}
	pthread_mutex_unlock(&alps->mutex);
	return NULL;
}

void workers_start(struct workers *workers, struct alps *alps)
{
	while (workers->count < BERTH_MIRROR_WORKERS &&
	       alps_start_thread(&workers->threads[workers->count], work, alps))
		workers->count++;
}

void workers_join(struct workers *workers)
{
	while (workers->count)
		pthread_join(workers->threads[--workers->count], NULL);
}
