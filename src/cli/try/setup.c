/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/setup.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/text.h"
#include "cli/try/allowed.h"

#define SPARE_JOB_RECORDS 100

static void write_controller(FILE *out, const struct setup *setup, const char *folder)
{
	const struct sandbox *sandbox = setup->sandbox;

	fprintf(out, "SlurmctldPort=%u\nSlurmdPort=%u\n", reserve_port(), sandbox->node_port);
	fprintf(out, "AuthInfo=socket=%s/munge.socket\n", sandbox->folder);
	/* By number, since Slurm 26.05 refuses the name "nobody". */
	fprintf(out, "SlurmUser=%u\nSlurmdUser=%u\n", getuid(), getuid());
	fprintf(out, "StateSaveLocation=%s/state\nSlurmctldPidFile=%s/pid\n", folder, folder);
	fprintf(out, "MailProg=\"%s\"\n", sandbox->no_op);
	if (setup->plugin_dir)
		fprintf(out, "PluginDir=\"%s\"\n", setup->plugin_dir);
	fputs("ClusterName=berthtry\n"
	      "SlurmctldHost=localhost(127.0.0.1)\n"
	      "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n"
	      "SelectType=select/cons_tres\n"
	      "SlurmctldLogFile=/dev/null\n"
	      "SlurmctldDebug=error\n"
	      "ProctrackType=proctrack/linuxproc\n"
	      "PriorityType=priority/basic\n"
	      "EnforcePartLimits=ANY\n"
	      "MinJobAge=2\n",
	      out);
	fprintf(out, "MaxJobCount=%zu\n", setup->jobs.count + SPARE_JOB_RECORDS);

	/* Only for cloud nodes does the controller read gres.conf itself, and they need these. */
	fprintf(out, "ResumeProgram=\"%s\"\nSuspendProgram=\"%s\"\nSuspendTime=36000\n",
		sandbox->no_op, sandbox->no_op);
}

static void write_scheduler(FILE *out, const struct setup *setup)
{
	char *allowed = allowed_scheduler_parameters(
		setup->tuning ? setup->tuning->parameters : setup->site->scheduler_parameters);

	if (*allowed && setup->nstatements > 0)
		fprintf(out, "SchedulerParameters=\"%s\"\n", allowed);
	free(allowed);
	for (size_t i = 0; setup->tuning && i < setup->tuning->nsettings; i++)
		fprintf(out, "%s=\"%s\"\n", setup->tuning->settings[i].key,
			setup->tuning->settings[i].value);
}

static bool is_replaced(const struct statement *statement, const struct tuning *tuning)
{
	for (size_t i = 0; tuning && i < tuning->nsettings; i++)
		if (statement_is(statement, tuning->settings[i].key))
			return true;
	return statement_is(statement, "SchedulerParameters");
}

static void write_statement(FILE *out, const struct statement *statement)
{
	const char *name = statement->settings[0].value;

	for (size_t i = 0; i < statement->nsettings; i++)
		fprintf(out, "%s=\"%s\" ", statement->settings[i].key,
			statement->settings[i].value);
	if (statement_is(statement, "NodeName") && !is_one_of(name, "DEFAULT")) {
		fputs("State=CLOUD NodeAddr=127.0.0.1", out);
		for (size_t left = count_hosts(name); left > 1; left--)
			fputs(",127.0.0.1", out);
	}
	fputc('\n', out);
}

static FILE *create_in(const char *folder, const char *name)
{
	char *path = format_text("%s/%s", folder, name);
	FILE *file = create_file(path);

	free(path);
	return file;
}

static void write_conf(const struct setup *setup, const char *folder)
{
	FILE *files[CONF_FILES] = { [SLURM_CONF] = create_in(folder, conf_file_names[SLURM_CONF]) };

	write_controller(files[SLURM_CONF], setup, folder);
	write_scheduler(files[SLURM_CONF], setup);
	for (size_t i = 0; i < setup->nstatements; i++) {
		const struct statement *statement = &setup->site->conf.statements[i];

		if (!files[statement->file])
			files[statement->file] =
				create_in(folder, conf_file_names[statement->file]);
		if (!is_replaced(statement, setup->tuning))
			write_statement(files[statement->file], statement);
	}
	for (enum conf_file file = SLURM_CONF; file < CONF_FILES; file++)
		if (files[file])
			finish_file(files[file], folder);
}

static void put_text(FILE *out, const char *text)
{
	fputs(text ? text : "", out);
	fputc('\0', out);
}

static void write_plan(const struct setup *setup, const char *folder)
{
	FILE *out = create_in(folder, PLAN_FILE);

	fwrite(&setup->plan, sizeof(setup->plan), 1, out);
	for (size_t i = 0; i < setup->jobs.count; i++) {
		const struct job *job = &setup->jobs.list[i];
		struct job_numbers numbers = { job->submit, job->run_seconds, job->request.size };

		fwrite(&numbers, sizeof(numbers), 1, out);
		put_text(out, job->request.partition);
		put_text(out, job->request.gpu_type);
		put_text(out, job->request.constraint);
	}
	finish_file(out, folder);
}

char *write_setup(const struct setup *setup)
{
	char *folder = format_text("%s" SETUP_FOLDER, setup->sandbox->folder), *link;

	if (!mkdtemp(folder))
		err(EXIT_FAILURE, "cannot make a folder in %s", setup->sandbox->folder);
	write_conf(setup, folder);
	write_plan(setup, folder);
	finish_file(create_in(folder, EVENT_FILE), folder);
	link = format_text("%s/" TOPOLOGY_YAML, folder);
	if (setup->topology_yaml && symlink(setup->topology_yaml, link) != 0)
		err(EXIT_FAILURE, "cannot make a link to %s", setup->topology_yaml);
	free(link);
	return folder;
}
