/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The thread for all that waits: it takes operators' orders, boots blocks and saves
 * the state. It holds Slurm's locks only to look at the yard, and only on cause.
 */
#include "slurm/controller.h"
#include "system/background.h"
#include "torus.h"

#include <glob.h>

#define BEAT_MICROSECONDS 50000
#define BEATS_BETWEEN_LOOKS 10

static struct {
	pthread_t thread;
	bool started, stopping, called;
	char *saved; /* what the state file holds */
	bool save_failed;
} keeper;

void keeper_call(void)
{
	__atomic_store_n(&keeper.called, true, __ATOMIC_RELAXED);
}

static const char *obey(const char *text)
{
	struct berth_order order;
	const char *cause = berth_order_parse(torus.site, text, &order);

	if (!cause && !(cause = berth_yard_obey(torus.yard, &order))) {
		info("berth: by order of an operator: %.*s", (int)strcspn(text, "\n"), text);
		end_jobs(&order);
	}
	return cause ? cause : BERTH_ANSWER_DONE;
}

static bool save(char *state)
{
	char *path = xstrdup_printf("%s/" BERTH_TORUS_STATE, torus.folder);
	bool saved = !xstrcmp(state, keeper.saved) || replace_file(path, state);

	if (!saved && !keeper.save_failed)
		error("berth: cannot save %s: %m", path);
	keeper.save_failed = !saved;
	free(keeper.saved);
	keeper.saved = saved ? state : NULL;
	if (!saved)
		free(state);
	xfree(path);
	return saved;
}

/* Returns the answer to the order, if there is one. By then the outcome is on disk. */
static const char *visit_yard(const char *order)
{
	slurmctld_lock_t locks = {
		.conf = READ_LOCK,
		.job = WRITE_LOCK,
		.node = WRITE_LOCK,
		.part = READ_LOCK,
		.fed = READ_LOCK,
	};
	const char *answer = "slurmctld is stopping, or has no usable torus";
	char *state = NULL;

	lock_slurmctld(locks);
	if (torus.site && controller_is_in_charge()) {
		answer = order ? obey(order) : NULL;
		boots_review();
		let_jobs_start();
		hasten_reboots();
		state = berth_yard_save(torus.yard);
	}
	unlock_slurmctld(locks);
	if (state && !save(state) && !xstrcmp(answer, BERTH_ANSWER_DONE))
		return "it is done, but could not be saved; see slurmctld's log";
	return answer;
}

static void take_order(const char *path)
{
	char *order = read_file(path);
	char *answer_path = xstrdup_printf("%.*s" BERTH_ANSWER_SUFFIX,
					   (int)(strlen(path) - strlen(BERTH_ORDER_SUFFIX)), path);

	/* An order that cannot be removed would be obeyed for ever. */
	if (!unlink(path)) {
		if (!replace_file(answer_path,
				  order ? visit_yard(order) : "slurmctld cannot read it"))
			error("berth: cannot write %s: %m", answer_path);
		queue_job_scheduler();
	}
	xfree(order);
	xfree(answer_path);
}

static void take_orders(void)
{
	char *pattern = xstrdup_printf("%s/*" BERTH_ORDER_SUFFIX, torus.folder);
	glob_t found = { 0 };

	if (!glob(pattern, 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			take_order(found.gl_pathv[i]);
	globfree(&found);
	xfree(pattern);
}

static void *keep(void *unused)
{
	bool was_in_charge = false;

	for (unsigned beat = 0; !__atomic_load_n(&keeper.stopping, __ATOMIC_RELAXED); beat++) {
		bool in_charge = controller_is_in_charge();
		bool look = beat % BEATS_BETWEEN_LOOKS == 0;

		if (was_in_charge && !in_charge) {
			boots_stop();
			free(keeper.saved);
			keeper.saved = NULL;
			__atomic_store_n(&torus.stood_by, true, __ATOMIC_RELAXED);
		}
		was_in_charge = in_charge;
		if (in_charge && look)
			take_orders();
		if (in_charge && (boots_tend() | (look && __atomic_exchange_n(&keeper.called, false,
									      __ATOMIC_RELAXED))))
			visit_yard(NULL);
		usleep(BEAT_MICROSECONDS);
	}
	boots_stop();
	return unused;
}

void keeper_start(void)
{
	if (keeper.started)
		return;
	keeper.started = !(errno = start_thread(&keeper.thread, keep));
	if (!keeper.started)
		error("berth: cannot start a thread, so blocks do not boot and orders wait: %m");
}

void keeper_stop(void)
{
	if (!keeper.started)
		return;
	__atomic_store_n(&keeper.stopping, true, __ATOMIC_RELAXED);
	pthread_join(keeper.thread, NULL);
	free(keeper.saved);
	memset(&keeper, 0, sizeof(keeper));
}
