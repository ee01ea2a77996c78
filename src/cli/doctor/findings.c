/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records what the checks find, and prints it. */
#include "cli/doctor/findings.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "cli/json_text.h"
#include "core/printable.h"

static const char *const verdict_names[] = { "ok", "fault", "skipped" };

/* Findings quote files and ALPS, and must suit both a terminal and JSON. */
#define FORMAT_INTO(text, format)                                                    \
	do {                                                                         \
		va_list arguments;                                                   \
		va_start(arguments, format);                                         \
		*(text) = berth_make_printable(format_arguments(format, arguments)); \
		va_end(arguments);                                                   \
	} while (0)

/* Returns the place for its text. */
static char **add_finding(struct doctor *doctor, enum verdict verdict)
{
	struct finding *finding = APPEND(doctor->findings, doctor->nfindings);

	finding->check = doctor->check;
	finding->verdict = verdict;
	return &finding->text;
}

void found_good(struct doctor *doctor, const char *format, ...)
{
	FORMAT_INTO(add_finding(doctor, GOOD), format);
}

void found_skipped(struct doctor *doctor, const char *format, ...)
{
	FORMAT_INTO(add_finding(doctor, SKIPPED), format);
}

void found_fault(struct doctor *doctor, const char *format, ...)
{
	FORMAT_INTO(add_finding(doctor, FAULT), format);
}

void suggest_fix(struct doctor *doctor, const char *format, ...)
{
	FORMAT_INTO(&doctor->findings[doctor->nfindings - 1].fix, format);
}

void found_bad_file(struct doctor *doctor, const struct berth_conf_error *error)
{
	found_fault(doctor, "%s", error->text);
	suggest_fix(doctor, "correct the file, then run 'scontrol reconfigure'");
}

size_t count_faults(const struct doctor *doctor)
{
	size_t faults = 0;

	for (size_t i = 0; i < doctor->nfindings; i++)
		faults += doctor->findings[i].verdict == FAULT;
	return faults;
}

void print_findings_as_text(const struct doctor *doctor)
{
	size_t faults = count_faults(doctor);

	for (size_t i = 0; i < doctor->nfindings; i++) {
		const struct finding *finding = &doctor->findings[i];

		printf("%-8s %-11s %s\n",
		       finding->verdict == FAULT ? "FAULT" : verdict_names[finding->verdict],
		       finding->check, finding->text);
		if (finding->fix)
			printf("%-8s %-11s %s\n", "", "fix:", finding->fix);
	}
	printf("\n%zu fault%s.\n", faults, faults == 1 ? "" : "s");
}

/* What a report of a fault needs of slurm.conf. None names a user or a node. */
static json_t *settings_of(const struct doctor *doctor)
{
	static const char *const keys[] = {
		"PluginDir",	 "SelectType",		"SelectTypeParameters",
		"SchedulerType", "SchedulerParameters", "PreemptType",
		"PreemptMode",	 "PreemptParameters",	"TopologyPlugin",
		"TopologyParam", "GresTypes",		"AccountingStorageEnforce",
		"DefMemPerCPU",	 "DefMemPerNode",	"MaxMemPerCPU",
		"MaxMemPerNode", "DefCpuPerGPU",	"DefMemPerGPU",
	};
	json_t *settings = allocated(json_object());

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const struct setting *setting = conf_find(&doctor->conf, keys[i]);

		if (setting)
			json_object_set_new(settings, keys[i], json_text(setting->value));
	}
	return settings;
}

static json_t *system_of_host(void)
{
	struct utsname host;

	uname(&host);
	return allocated(json_sprintf("%s %s %s", host.sysname, host.release, host.machine));
}

void print_findings_as_json(const struct doctor *doctor)
{
	json_t *findings = json_array(), *report;

	for (size_t i = 0; i < doctor->nfindings; i++) {
		const struct finding *finding = &doctor->findings[i];
		json_t *entry = json_pack("{s:s, s:s, s:s, s:s?}", "check", finding->check,
					  "verdict", verdict_names[finding->verdict], "text",
					  finding->text, "fix", finding->fix);

		json_array_append_new(findings, allocated(entry));
	}
	report = allocated(json_pack("{s:s, s:s, s:o, s:o, s:I, s:o}", "berth", BERTH_VERSION,
				     "slurm", BERTH_SLURM_VERSION, "system", system_of_host(),
				     "settings", settings_of(doctor), "faults",
				     (json_int_t)count_faults(doctor), "findings", findings));
	json_dumpf(report, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(report);
}
