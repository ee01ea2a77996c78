/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads cray.conf and SchedulerParameters, and changes the latter. */
#include "slurm/alps/settings.h"

#include "slurm/compat/release.h"

#define DEFAULT_INVENTORY_INTERVAL 60 /* seconds */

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
void read_cray_conf(struct alps *alps)
{
	char *path = get_extra_conf_path("cray.conf");
	struct berth_conf_error mistake;
	struct berth_cray_conf conf;
	bool sound = berth_cray_conf_read(path, &conf, &mistake);

	xfree(path);
	pthread_mutex_lock(&alps->mutex);
	if (sound) {
		alps->link.conf = conf;
		alps->has_conf = true;
	} else {
		error("berth: %s; %s", mistake.text,
		      alps->has_conf
			      ? "keeping the earlier settings"
			      : "no job will start until it is corrected and Slurm is reconfigured");
	}
	xfree(alps->lease_path);
	alps->lease_path = xstrdup_printf("%s/berth_alps.lock", slurm_conf.state_save_location);
	pthread_mutex_unlock(&alps->mutex);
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
void forbid_resizing(char **old_parameters)
{
	xfree(*old_parameters);
	*old_parameters =
		__atomic_exchange_n(&slurm_conf.sched_params,
				    without_resizing(slurm_conf.sched_params), __ATOMIC_RELEASE);
}

struct berth_mirror_settings mirror_settings(const struct berth_cray_conf *conf)
{
	return (struct berth_mirror_settings){
		.inventory_interval = inventory_interval() * MS_PER_SECOND,
		.request_timeout = conf->timeout * MS_PER_SECOND,
		.kill_wait = slurm_conf.kill_wait * MS_PER_SECOND,
		.assume_dialect = conf->has_engine,
		.dialect = conf->dialect,
		.spare_batch_applications = conf->no_apid_signal_on_kill,
	};
}
