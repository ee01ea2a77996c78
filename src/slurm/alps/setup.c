/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the settings, and starts and ends the plugin's life in slurmctld. */
#include "alps.h"

#define DEFAULT_INVENTORY_INTERVAL 60

struct alps alps = {
	.mutex = PTHREAD_MUTEX_INITIALIZER,
	.work = PTHREAD_COND_INITIALIZER,
	.task_done = PTHREAD_COND_INITIALIZER,
	.link = { .stop_fd = NO_FD, .lease_fd = NO_FD },
};

static bool has_threads, jobs_are_newly_loaded;
static char *old_parameters;

struct berth_mirror *lock_mirror(int64_t *now)
{
	pthread_mutex_lock(&alps.mutex);
	*now = monotonic_ms();
	return alps.mirror;
}

void unlock_and_wake(void)
{
	pthread_cond_signal(&alps.work);
	pthread_mutex_unlock(&alps.mutex);
}

static int64_t inventory_interval(void)
{
	static const char key[] = "inventory_interval=";
	const char *found = xstrcasestr(slurm_conf.sched_params, key);
	char *end;

	if (!found)
		return DEFAULT_INVENTORY_INTERVAL;

	long seconds = strtol(found + strlen(key), &end, 10);

	if (end > found + strlen(key) && (!*end || *end == ',') && seconds >= 0 &&
	    seconds <= INT32_MAX)
		return MAX(seconds, 1);
	error("berth: inventory_interval in SchedulerParameters is not a number of seconds; using %d",
	      DEFAULT_INVENTORY_INTERVAL);
	return DEFAULT_INVENTORY_INTERVAL;
}

/* Nothing tells a first start from a reconfigure on every release, so no mistake is fatal. */
static void read_cray_conf(void)
{
	char *path = get_extra_conf_path("cray.conf");
	struct berth_conf_error mistake;
	struct berth_cray_conf conf;
	bool sound = berth_cray_conf_read(path, &conf, &mistake);

	xfree(path);
	pthread_mutex_lock(&alps.mutex);
	if (sound) {
		alps.link.conf = conf;
		alps.has_conf = true;
	} else {
		error("berth: %s; %s", mistake.text,
		      alps.has_conf
			      ? "keeping the earlier settings"
			      : "no job will start until it is corrected and Slurm is reconfigured");
	}
	xfree(alps.lease_path);
	alps.lease_path = xstrdup_printf("%s/berth_alps.lock", slurm_conf.state_save_location);
	pthread_mutex_unlock(&alps.mutex);
}

static char *without_resizing(const char *parameters)
{
	static const char expansion[] = "permit_job_expansion";
	char *text = xstrdup(parameters);

	for (char *word; (word = xstrcasestr(text, expansion));) {
		const char *rest = word + strlen(expansion);

		info("berth: ignoring %s, since an ALPS reservation cannot be resized", expansion);
		rest += *rest == ',';
		memmove(word, rest, strlen(rest) + 1);
	}
	if (!xstrcasestr(text, "disable_job_shrink"))
		xstrfmtcat(text, "%sdisable_job_shrink", text && *text ? "," : "");
	return text;
}

/*
 * Slurm ignores a plugin's objection to shrinking, and hears one to expanding only too late.
 * Backfill reads the parameters with no lock, so the old text is neither changed nor freed yet.
 */
static void forbid_resizing(void)
{
	xfree(old_parameters);
	old_parameters =
		__atomic_exchange_n(&slurm_conf.sched_params,
				    without_resizing(slurm_conf.sched_params), __ATOMIC_RELEASE);
}

/* If a task is out, the worker that finishes last destroys the old one. */
static void replace_mirror(struct berth_mirror *mirror)
{
	if (alps.mirror && !berth_mirror_tasks_out(alps.mirror))
		berth_mirror_destroy(alps.mirror);
	alps.mirror = mirror;
}

void alps_before_node_init(void)
{
	int64_t now;

	read_cray_conf();
	forbid_resizing();

	struct berth_mirror_settings settings = {
		.inventory_interval = inventory_interval() * MS_PER_SECOND,
		.request_timeout = alps.link.conf.timeout * MS_PER_SECOND,
		.kill_wait = slurm_conf.kill_wait * MS_PER_SECOND,
		.assume_dialect = alps.link.conf.has_engine,
		.dialect = alps.link.conf.dialect,
		.spare_batch_applications = alps.link.conf.no_apid_signal_on_kill,
	};

	/* Only 22.05 reconfigures while in charge, and it keeps its job records then. */
	if (lock_mirror(&now) && controller_is_in_charge()) {
		berth_mirror_configure(alps.mirror, &settings);
	} else {
		replace_mirror(berth_mirror_create(&settings));
		jobs_are_newly_loaded = true;
	}
	if (!alps.mirror)
		error("berth: no memory for the table of ALPS reservations; no job can start");
	unlock_and_wake();
	node_map_reset();
}

static int recover(void *job, void *unused)
{
	(void)unused;
	alps_job_recover(job);
	return 0;
}

/* Not earlier, since Slurm clears the count that holds a job back after select_p_node_init(). */
void alps_after_reconfigure(void)
{
	node_map_reset();
	if (jobs_are_newly_loaded)
		list_for_each(job_list, recover, NULL);
	jobs_are_newly_loaded = false;
	if (has_threads)
		return;
	info("berth: mirroring allocations as ALPS reservations");
	has_threads = true;
	agent_start();
	workers_start();
}

void alps_shut_down(void)
{
	if (!has_threads)
		return;
	pthread_mutex_lock(&alps.mutex);
	alps.closing = true;
	pthread_cond_broadcast(&alps.work);
	pthread_cond_signal(&alps.task_done);
	pthread_mutex_unlock(&alps.mutex);
	agent_join();
	workers_join();
	has_threads = alps.closing = false;
	replace_mirror(NULL);
	xfree(alps.lease_path);
	xfree(old_parameters);
	node_map_free();
	choose_free();
}
