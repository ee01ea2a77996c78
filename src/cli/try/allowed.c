/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/allowed.h"

#include <stdlib.h>
#include <string.h>

/* No key here may name a program, an address, a user, or a file that the controller opens. */
static const char global_keys[] =
	"SelectTypeParameters SchedulerParameters SchedulerTimeSlice GresTypes "
	"DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode "
	"MaxTasksPerNode AllowSpecResourcesUsage OverTimeLimit KillWait JobRequeue "
	"PreemptType PreemptMode PreemptParameters PreemptExemptTime TopologyPlugin TopologyParam";

static const char node_keys[] =
	"NodeName Boards Sockets SocketsPerBoard CoresPerSocket ThreadsPerCore CPUs Procs "
	"RealMemory TmpDisk CoreSpecCount CpuSpecList MemSpecLimit RestrictedCoresPerGPU "
	"Feature Features Gres Topology Weight";

static const char node_set_keys[] = "NodeSet Nodes Feature";

static const char partition_keys[] =
	"PartitionName Nodes Default DefaultTime MaxTime OverTimeLimit MinNodes MaxNodes "
	"DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode "
	"MaxCPUsPerNode MaxCPUsPerSocket SelectTypeParameters LLN OverSubscribe Shared Exclusive "
	"ExclusiveUser ExclusiveTopo Priority PriorityTier PriorityJobFactor PreemptMode GraceTime "
	"Topology";

/* Only slurmd opens the device files. */
static const char gres_keys[] =
	"NodeName Name Type Count File Files MultipleFiles Cores CPUs Link Links Flags";

static const char topology_keys[] =
	"SwitchName Switches Nodes LinkSpeed BlockName BlockSizes BlockLevels";

/* These would ration the whole queue, since all jobs have one owner. */
static const char user_limits[] = "bf_max_job_user bf_max_job_user_part bf_max_job_assoc";

static const char *allowed_keys(const struct statement *statement)
{
	if (statement->file == GRES_CONF)
		return gres_keys;
	if (statement->file == TOPOLOGY_CONF)
		return topology_keys;
	if (statement_is(statement, "NodeName"))
		return node_keys;
	if (statement_is(statement, "NodeSet"))
		return node_set_keys;
	if (statement_is(statement, "PartitionName"))
		return partition_keys;
	return statement_is(statement, global_keys) ? global_keys : "";
}

bool is_allowed_global_key(const char *key)
{
	return is_one_of(key, global_keys);
}

static void filter_statement(struct statement *statement, char **left_out)
{
	const char *allowed = allowed_keys(statement);
	size_t kept = 0;

	for (size_t i = 0; i < statement->nsettings; i++) {
		struct setting *setting = &statement->settings[i];

		if (!is_one_of(setting->key, allowed)) {
			if (!is_one_of(setting->key, *left_out))
				append_item(left_out, " ", setting->key);
			setting_free(setting);
			continue;
		}
		/* Written out again, these could end the value early and begin another key. */
		if (strpbrk(setting->value, "\"\\#"))
			fail_at(statement->place, "the value of %s has a quote, a backslash or a #",
				setting->key);
		statement->settings[kept++] = *setting;
	}
	statement->nsettings = kept;
}

void keep_allowed_settings(struct conf *conf, char **left_out)
{
	size_t kept = 0;

	for (size_t i = 0; i < conf->nstatements; i++) {
		struct statement *statement = &conf->statements[i];

		filter_statement(statement, left_out);
		/* gres.conf's "NodeName=n1 AutoDetect=nvml" has nothing left to say. */
		if (statement->nsettings > (statement->file == GRES_CONF ? 1 : 0))
			conf->statements[kept++] = *statement;
		else
			statement_free(statement);
	}
	conf->nstatements = kept;
}

char *key_of(const char *text)
{
	return allocated(strndup(text, strcspn(text, "=")));
}

char *without_parameters(const char *parameters, const char *names)
{
	char *copy = format_text("%s", parameters), *rest = copy, *kept = NULL;

	for (char *parameter; (parameter = strsep(&rest, ", \t"));) {
		char *name = key_of(parameter);

		if (*name && !is_one_of(name, names))
			append_item(&kept, ",", parameter);
		free(name);
	}
	free(copy);
	return kept ? kept : format_text("%s", "");
}

char *allowed_scheduler_parameters(const char *parameters)
{
	return without_parameters(parameters, user_limits);
}

bool has_user_limits(const char *parameters)
{
	char *all = without_parameters(parameters, "");
	char *allowed = allowed_scheduler_parameters(parameters);
	bool has_any = strcmp(all, allowed) != 0;

	free(all);
	free(allowed);
	return has_any;
}
