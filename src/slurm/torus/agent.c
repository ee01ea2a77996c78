/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The thread for all that waits: it takes operators' commands, boots blocks, reshapes
 * reservations and saves the state. It holds Slurm's locks only to look at the block table, and
 * only when that may have changed.
 */
#include "slurm/torus/agent.h"

#include <glob.h>

#include "slurm/compat/controller.h"
#include "slurm/torus/evict.h"
#include "slurm/torus/files.h"
#include "slurm/torus/reservations.h"
#include "system/thread.h"

#pragma weak last_resv_update

#define TICK_MICROSECONDS 50000
#define TICKS_BETWEEN_POLLS 10
#define SECONDS_BETWEEN_RESHAPES 5

void agent_wake(struct torus_agent *agent)
{
	__atomic_store_n(&agent->woken, true, __ATOMIC_RELAXED);
}

static const char *carry_out(struct torus_agent *agent, const char *text)
{
	struct berth_block_command command;
	const char *cause = berth_block_command_parse(agent->machine->site, text, &command);

	if (!cause && !(cause = berth_block_table_apply(agent->machine->table, &command))) {
		info("berth: an operator's command: %.*s", (int)strcspn(text, "\n"), text);
		end_jobs(agent->machine, &command);
		show_failures(agent->machine);
	}
	return cause ? cause : BERTH_ANSWER_DONE;
}

static bool save(struct torus_agent *agent, char *state)
{
	char *path = xstrdup_printf("%s/" BERTH_TORUS_STATE, agent->machine->folder);
	bool saved = !xstrcmp(state, agent->saved) || replace_file(path, state);

	if (!saved && !agent->save_failed)
		error("berth: cannot save %s: %m", path);
	agent->save_failed = !saved;
	free(agent->saved);
	agent->saved = saved ? state : NULL;
	if (!saved)
		free(state);
	xfree(path);
	return saved;
}

/* Returns the answer to the command, if there is one. By then the outcome is on disk. */
static const char *update_table(struct torus_agent *agent, const char *command)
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
	agent->reviewed = time(NULL);
	if (agent->machine->site && controller_is_in_charge()) {
		answer = command ? carry_out(agent, command) : NULL;
		boots_review(&agent->boots, agent->machine);
		let_jobs_start(agent->machine, agent->held);
		hasten_reboots(agent->machine);
		show_plan(agent->plan, agent->machine->site);
		agent->shapeless = reshape_reservations(agent->machine, !agent->shapeless);
		state = berth_block_table_save(agent->machine->table);
	}
	unlock_slurmctld(locks);
	if (state && !save(agent, state) && !xstrcmp(answer, BERTH_ANSWER_DONE))
		return "it is done, but could not be saved; see slurmctld's log";
	return answer;
}

static void take_command(struct torus_agent *agent, const char *path)
{
	char *command = read_file(path);
	char *answer_path =
		xstrdup_printf("%.*s" BERTH_ANSWER_SUFFIX,
			       (int)(strlen(path) - strlen(BERTH_COMMAND_SUFFIX)), path);

	/* A command that cannot be removed would be carried out for ever. */
	if (!unlink(path)) {
		if (!replace_file(answer_path, command ? update_table(agent, command)
						       : "slurmctld cannot read it"))
			error("berth: cannot write %s: %m", answer_path);
		queue_job_scheduler();
	}
	xfree(command);
	xfree(answer_path);
}

static void take_commands(struct torus_agent *agent)
{
	char *pattern = xstrdup_printf("%s/*" BERTH_COMMAND_SUFFIX, agent->machine->folder);
	glob_t found = { 0 };

	if (!glob(pattern, 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			take_command(agent, found.gl_pathv[i]);
	globfree(&found);
	xfree(pattern);
}

/* A wake-up is used up in any case. The plugin is not told when a reservation shrinks. */
static bool review_is_due(struct torus_agent *agent)
{
	return __atomic_exchange_n(&agent->woken, false, __ATOMIC_RELAXED) ||
	       __atomic_load_n(&last_resv_update, __ATOMIC_RELAXED) >= agent->reviewed ||
	       (agent->shapeless && time(NULL) - agent->reviewed >= SECONDS_BETWEEN_RESHAPES);
}

static void *run_agent(void *context)
{
	struct torus_agent *agent = context;
	bool was_in_charge = false;

	for (unsigned tick = 0; !__atomic_load_n(&agent->stopping, __ATOMIC_RELAXED); tick++) {
		bool in_charge = controller_is_in_charge();
		bool poll_now = tick % TICKS_BETWEEN_POLLS == 0;

		if (was_in_charge && !in_charge) {
			boots_stop(&agent->boots);
			free(agent->saved);
			agent->saved = NULL;
			__atomic_store_n(&agent->machine->stood_by, true, __ATOMIC_RELAXED);
		}
		was_in_charge = in_charge;
		if (in_charge && poll_now)
			take_commands(agent);
		/* With |, so that a wake-up is used up even if a boot has ended too. */
		if (in_charge && (boots_poll(&agent->boots) | (poll_now && review_is_due(agent))))
			update_table(agent, NULL);
		usleep(TICK_MICROSECONDS);
	}
	boots_stop(&agent->boots);
	return NULL;
}

void agent_start(struct torus_agent *agent)
{
	if (agent->started)
		return;
	agent->started = !(errno = start_thread(&agent->thread, run_agent, agent));
	if (!agent->started)
		error("berth: cannot start a thread, so blocks do not boot and commands wait: %m");
}

void agent_stop(struct torus_agent *agent)
{
	if (!agent->started)
		return;
	__atomic_store_n(&agent->stopping, true, __ATOMIC_RELAXED);
	pthread_join(agent->thread, NULL);
	free(agent->saved);
	*agent = (struct torus_agent){ .machine = agent->machine,
				       .held = agent->held,
				       .plan = agent->plan };
}
