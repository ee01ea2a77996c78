/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The thread for all that waits: it takes operators' commands, boots blocks and saves
 * the state. It holds Slurm's locks only to look at the block table, and only on cause.
 */
#include "slurm/compat/controller.h"
#include "system/thread.h"
#include "torus.h"

#include <glob.h>

#define TICK_MICROSECONDS 50000
#define TICKS_BETWEEN_POLLS 10

static struct {
	pthread_t thread;
	bool started, stopping, woken;
	char *saved; /* what the state file holds */
	bool save_failed;
} agent;

void agent_wake(void)
{
	__atomic_store_n(&agent.woken, true, __ATOMIC_RELAXED);
}

static const char *carry_out(const char *text)
{
	struct berth_block_command command;
	const char *cause = berth_block_command_parse(torus.site, text, &command);

	if (!cause && !(cause = berth_block_table_apply(torus.table, &command))) {
		info("berth: an operator's command: %.*s", (int)strcspn(text, "\n"), text);
		end_jobs(&command);
	}
	return cause ? cause : BERTH_ANSWER_DONE;
}

static bool save(char *state)
{
	char *path = xstrdup_printf("%s/" BERTH_TORUS_STATE, torus.folder);
	bool saved = !xstrcmp(state, agent.saved) || replace_file(path, state);

	if (!saved && !agent.save_failed)
		error("berth: cannot save %s: %m", path);
	agent.save_failed = !saved;
	free(agent.saved);
	agent.saved = saved ? state : NULL;
	if (!saved)
		free(state);
	xfree(path);
	return saved;
}

/* Returns the answer to the command, if there is one. By then the outcome is on disk. */
static const char *update_table(const char *command)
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
		answer = command ? carry_out(command) : NULL;
		boots_review();
		let_jobs_start();
		hasten_reboots();
		state = berth_block_table_save(torus.table);
	}
	unlock_slurmctld(locks);
	if (state && !save(state) && !xstrcmp(answer, BERTH_ANSWER_DONE))
		return "it is done, but could not be saved; see slurmctld's log";
	return answer;
}

static void take_command(const char *path)
{
	char *command = read_file(path);
	char *answer_path =
		xstrdup_printf("%.*s" BERTH_ANSWER_SUFFIX,
			       (int)(strlen(path) - strlen(BERTH_COMMAND_SUFFIX)), path);

	/* A command that cannot be removed would be carried out for ever. */
	if (!unlink(path)) {
		if (!replace_file(answer_path,
				  command ? update_table(command) : "slurmctld cannot read it"))
			error("berth: cannot write %s: %m", answer_path);
		queue_job_scheduler();
	}
	xfree(command);
	xfree(answer_path);
}

static void take_commands(void)
{
	char *pattern = xstrdup_printf("%s/*" BERTH_COMMAND_SUFFIX, torus.folder);
	glob_t found = { 0 };

	if (!glob(pattern, 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			take_command(found.gl_pathv[i]);
	globfree(&found);
	xfree(pattern);
}

static void *run_agent(void *unused)
{
	bool was_in_charge = false;

	for (unsigned tick = 0; !__atomic_load_n(&agent.stopping, __ATOMIC_RELAXED); tick++) {
		bool in_charge = controller_is_in_charge();
		bool poll_now = tick % TICKS_BETWEEN_POLLS == 0;

		if (was_in_charge && !in_charge) {
			boots_stop();
			free(agent.saved);
			agent.saved = NULL;
			__atomic_store_n(&torus.stood_by, true, __ATOMIC_RELAXED);
		}
		was_in_charge = in_charge;
		if (in_charge && poll_now)
			take_commands();
		if (in_charge &&
		    (boots_poll() |
		     (poll_now && __atomic_exchange_n(&agent.woken, false, __ATOMIC_RELAXED))))
			update_table(NULL);
		usleep(TICK_MICROSECONDS);
	}
	boots_stop();
	return unused;
}

void agent_start(void)
{
	if (agent.started)
		return;
	agent.started = !(errno = start_thread(&agent.thread, run_agent));
	if (!agent.started)
		error("berth: cannot start a thread, so blocks do not boot and commands wait: %m");
}

void agent_stop(void)
{
	if (!agent.started)
		return;
	__atomic_store_n(&agent.stopping, true, __ATOMIC_RELAXED);
	pthread_join(agent.thread, NULL);
	free(agent.saved);
	memset(&agent, 0, sizeof(agent));
}
