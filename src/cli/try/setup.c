/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/setup.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/text.h"
#include "cli/try/allowed.h"

static void write_connection(FILE *out, const struct sandbox *sandbox)
{
	fprintf(out,
		"ClusterName=berthtry\n"
		"SlurmctldHost=localhost(127.0.0.1)\n"
		"SlurmctldPort=%u\n"
		"SlurmdPort=%u\n"
		"CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n"
		"AuthInfo=socket=%s/munge.socket\n"
		"SlurmUser=%s\n"
		"SlurmdUser=%s\n"
		"MessageTimeout=100\n"
		"SelectType=select/cons_tres\n",
		sandbox->controller_port, sandbox->node_port, sandbox->folder, sandbox->user,
		sandbox->user);
}

static void write_controller(FILE *out, const struct setup *setup)
{
	const struct sandbox *sandbox = setup->sandbox;

	fprintf(out, "StateSaveLocation=%s/%s\n", sandbox->folder, setup->state);
	fprintf(out, "SlurmctldPidFile=%s/slurmctld.pid\n", sandbox->folder);
	fprintf(out, "MailProg=\"%s\"\n", sandbox->no_op);
	if (setup->plugin_dir)
		fprintf(out, "PluginDir=\"%s\"\n", setup->plugin_dir);
	fputs("SlurmctldLogFile=/dev/null\n"
	      "SlurmctldDebug=info\n"
	      "ProctrackType=proctrack/linuxproc\n"
	      "PriorityType=priority/basic\n"
	      "EnforcePartLimits=ALL\n"
	      "MaxJobCount=300000\n",
	      out);

	/* Cloud nodes that never finish booting take jobs, and are never contacted. */
	fprintf(out, "ResumeProgram=\"%s\"\nSuspendProgram=\"%s\"\n", sandbox->no_op,
		sandbox->no_op);
	fputs("ResumeRate=0\n"
	      "ResumeTimeout=36000\n"
	      "SuspendTime=36000\n"
	      "SlurmctldParameters=power_save_interval=1\n"
	      "SlurmdTimeout=0\n"
	      "PrivateData=cloud\n",
	      out);
}

static void write_scheduler(FILE *out, const struct setup *setup)
{
	const struct setting *sites = conf_find(&setup->site->conf, "SchedulerParameters");
	char *allowed = sites ? allowed_scheduler_parameters(sites->value) : NULL;

	fprintf(out,
		"SchedulerParameters=sched_interval=%d,bf_interval=%d,bf_max_time=%d,"
		"default_queue_depth=1000000,max_sched_time=50,batch_sched_delay=0,"
		"bf_continue,bf_yield_sleep=1000%s%s\n",
		setup->stage == SCHEDULING ? 3600 : -1,
		setup->stage == SCHEDULING ? setup->backfill_interval : -1, BACKFILL_SECONDS,
		allowed ? "," : "", allowed ? allowed : "");
	free(allowed);
}

static void write_statement(FILE *out, const struct statement *statement, enum stage stage)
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
	if (statement_is(statement, "PartitionName") && stage != SCREENING)
		fputs("State=DOWN", out);
	fputc('\n', out);
}

static void link_topology_yaml(const char *path)
{
	unlink(TOPOLOGY_YAML);
	if (path && symlink(path, TOPOLOGY_YAML) != 0)
		err(EXIT_FAILURE, "cannot make a link to %s", path);
}

char *write_controller_conf(const struct setup *setup)
{
	FILE *files[CONF_FILES] = { [SLURM_CONF] = create_file(conf_file_names[SLURM_CONF]) };

	write_connection(files[SLURM_CONF], setup->sandbox);
	write_controller(files[SLURM_CONF], setup);
	write_scheduler(files[SLURM_CONF], setup);
	for (size_t i = 0; i < setup->nstatements; i++) {
		const struct statement *statement = &setup->site->conf.statements[i];

		if (!files[statement->file])
			files[statement->file] = create_file(conf_file_names[statement->file]);
		if (!statement_is(statement, "SchedulerParameters"))
			write_statement(files[statement->file], statement, setup->stage);
	}
	for (enum conf_file file = SLURM_CONF; file < CONF_FILES; file++) {
		if (files[file])
			finish_file(files[file], conf_file_names[file]);
		else
			unlink(conf_file_names[file]);
	}
	link_topology_yaml(setup->topology_yaml);
	return format_text("%s/%s", setup->sandbox->folder, conf_file_names[SLURM_CONF]);
}

/* It has nothing of the site's, because libslurm exits on a line that it cannot read. */
char *write_client_conf(const struct sandbox *sandbox)
{
	char *path = format_text("%s/client.conf", sandbox->folder);
	FILE *out = create_file(path);

	write_connection(out, sandbox);
	fputs("SelectTypeParameters=CR_Core\n", out);
	finish_file(out, path);
	return path;
}
