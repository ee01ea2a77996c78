/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Owns the ALPS plugin's state, and passes each of the adapter's calls to its part. */
#include "slurm/alps/hooks.h"

#include "slurm/alps/agent.h"
#include "slurm/alps/choose.h"
#include "slurm/alps/life_cycle.h"
#include "slurm/alps/settings.h"
#include "slurm/alps/workers.h"
#include "slurm/compat/controller.h"

static struct {
	struct alps shared;
	struct node_map map;
	struct node_choice choice;
	struct alps_agent agent;
	struct workers workers;
	bool has_threads, jobs_are_newly_loaded;
	char *old_parameters;
} plugin = {
	.shared = {
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.work = PTHREAD_COND_INITIALIZER,
		.task_done = PTHREAD_COND_INITIALIZER,
		.link = { .stop_fd = NO_FD, .lease_fd = NO_FD },
	},
	.choice = { .alps = &plugin.shared, .map = &plugin.map },
	.agent = { .alps = &plugin.shared, .map = &plugin.map },
};

/* If a task is out, the worker that finishes last destroys the old one. */
static void replace_mirror(struct alps *alps, struct berth_mirror *mirror)
{
	if (alps->mirror && !berth_mirror_tasks_out(alps->mirror))
		berth_mirror_destroy(alps->mirror);
	alps->mirror = mirror;
}

void alps_before_node_init(void)
{
	struct alps *alps = &plugin.shared;
	int64_t now;

	read_cray_conf(alps);
	forbid_resizing(&plugin.old_parameters);

	struct berth_mirror_settings settings = mirror_settings(&alps->link.conf);

	/* Only 22.05 reconfigures while in charge, and it keeps its job records then. */
	if (lock_mirror(alps, &now) && controller_is_in_charge()) {
		berth_mirror_configure(alps->mirror, &settings);
	} else {
		replace_mirror(alps, berth_mirror_create(&settings));
		plugin.jobs_are_newly_loaded = true;
	}
	if (!alps->mirror)
		error("berth: no memory for the table of ALPS reservations; no job can start");
	unlock_and_wake(alps);
	node_map_reset(&plugin.map);
}

static int recover(void *job, void *alps)
{
	recover_run(alps, job);
	return 0;
}

/* Not earlier, since Slurm clears the count that holds a job back after select_p_node_init(). */
void alps_after_reconfigure(void)
{
	struct alps *alps = &plugin.shared;

	node_map_reset(&plugin.map);
	if (plugin.jobs_are_newly_loaded)
		list_for_each(job_list, recover, alps);
	plugin.jobs_are_newly_loaded = false;
	if (plugin.has_threads)
		return;
	info("berth: mirroring allocations as ALPS reservations");
	plugin.has_threads = true;
	agent_start(&plugin.agent);
	workers_start(&plugin.workers, alps);
}

void alps_shut_down(void)
{
	struct alps *alps = &plugin.shared;

	if (!plugin.has_threads)
		return;
	pthread_mutex_lock(&alps->mutex);
	alps->closing = true;
	pthread_cond_broadcast(&alps->work);
	pthread_cond_signal(&alps->task_done);
	pthread_mutex_unlock(&alps->mutex);
	agent_join(&plugin.agent);
	workers_join(&plugin.workers);
	plugin.has_threads = alps->closing = false;
	replace_mirror(alps, NULL);
	xfree(alps->lease_path);
	xfree(plugin.old_parameters);
	node_map_free(&plugin.map);
	choose_free(&plugin.choice);
}

int alps_job_test(struct job_test *test, int (*inner)(struct job_test *test))
{
	return choose_nodes(&plugin.choice, test, inner);
}

int alps_job_begin(job_record_t *job)
{
	return begin_run(&plugin.shared, job);
}

bool alps_job_waits(const job_record_t *job)
{
	return awaits_reservation(job);
}

void alps_job_end(job_record_t *job)
{
	finish_run(&plugin.shared, job);
}

int alps_job_suspend(job_record_t *job, bool suspended)
{
	return suspend_run(&plugin.shared, job, suspended);
}

void alps_job_signal(job_record_t *job, int signal)
{
	signal_run(&plugin.shared, job, signal);
}
