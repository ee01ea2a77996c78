/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Owns the torus plugin's state, and passes each of the adapter's calls to its part. */
#include "slurm/torus/hooks.h"

#include <berth/torus_command.h>
#include <sys/stat.h>

#include "slurm/torus/agent.h"
#include "slurm/torus/companion.h"
#include "slurm/torus/conf_files.h"
#include "slurm/torus/place.h"
#include "slurm/torus/step_cores.h"
#include "slurm/torus/steps.h"
#include "slurm/torus/validate.h"

static struct {
	struct conf_files files;
	bool configured_before;
	struct torus_machine machine;
	struct selection selection;
	struct held_jobs held;
	struct torus_agent agent;
} torus = {
	.selection = { .machine = &torus.machine },
	.agent = { .machine = &torus.machine, .held = &torus.held, .plan = &torus.selection.plan },
};

static void make_folder(struct torus_machine *machine)
{
	if (!machine->folder)
		machine->folder =
			xstrdup_printf("%s/" BERTH_TORUS_FOLDER, slurm_conf.state_save_location);
	if (mkdir(machine->folder, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH) &&
	    errno != EEXIST)
		error("berth: cannot make %s: %m", machine->folder);
}

void torus_configure(void)
{
	bool first_start = !torus.configured_before && !getenv("SLURMCTLD_RECONF");
	struct berth_conf_error problem;

	torus.configured_before = true;
	make_folder(&torus.machine);

	struct berth_site *site = conf_files_read(&torus.files, &problem);

	if (site)
		machine_adopt(&torus.machine, site);
	else if (first_start)
		fatal("berth: %s", problem.text);
	else
		error("berth: %s%s", problem.text,
		      torus.machine.site ? "; keeping the last good settings" : "");
	agent_start(&torus.agent);
}

void torus_index_emptied(void)
{
	struct berth_site *site = torus.machine.site;

	if (!machine_has_current_nodes(&torus.machine))
		site = conf_files_remake_site(&torus.files);
	machine_adopt(&torus.machine, site);
	selection_reset(&torus.selection);
	agent_wake(&torus.agent);
}

void torus_free(void)
{
	agent_stop(&torus.agent);
	machine_drop_site(&torus.machine);
	held_jobs_free(&torus.held);
	conf_files_free(&torus.files);
	xfree(torus.machine.folder);
}

int torus_job_test(struct job_test *test, int (*inner)(struct job_test *test))
{
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return inner(test);

	int code = test_around_plan(&torus.selection.plan, test, inner);

	/* It reshapes reservations, which come as jobs without an id, and shows the plan. */
	if (!test->job->job_id || !torus.selection.plan.shown)
		agent_wake(&torus.agent);
	return code;
}

bool torus_adjust_query(const struct job_test *test, struct job_request *asked,
			struct berth_query *query)
{
	return selection_adjust_query(&torus.selection, test, asked, query);
}

void torus_adjust_decision(const struct job_test *test, struct berth_decision *decision)
{
	selection_adjust_decision(&torus.selection, test, decision);
}

bool torus_adjust_reservation(const resv_desc_msg_t *asked, struct berth_request *request,
			      struct berth_query *query)
{
	agent_wake(&torus.agent);
	return selection_adjust_reservation(
		&torus.selection, asked->name ? find_resv_name(asked->name) : NULL, request, query);
}

void torus_job_commit(job_record_t *job)
{
	struct berth_placement placement;

	if (!torus.machine.site || !job->details)
		return;

	bool chosen = take_pending_placement(&torus.selection, job, &placement);

	if (record_job(&torus.machine, &torus.held, job, chosen ? &placement : NULL))
		agent_wake(&torus.agent);
}

void torus_job_end(job_record_t *job)
{
	if (forget_job(&torus.machine, &torus.held, job))
		agent_wake(&torus.agent);
}

void torus_step_start(step_record_t *step)
{
	move_step_to_box(&torus.machine, step);
	give_step_its_cores(&torus.machine, step);
}

int berth_torus_validate(job_desc_msg_t *job, char **message)
{
	return validate_job(&torus.machine, job, message);
}
