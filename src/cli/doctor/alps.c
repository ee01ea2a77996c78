/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks cray.conf, and sets ALPS's inventory beside slurm.conf. It sends only queries. */
#include "cli/doctor/alps.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "apbasil/apbasil.h"
#include "cli/doctor/findings.h"
#include "cli/hosts.h"
#include "cli/live/gres_text.h"

enum {
	CPUS,
	BOARDS,
	SOCKETS,
	CORES,
	THREADS,
	MEMORY,
	GPUS,
	SIZES
};

/* Nodes that share one finding. */
struct group {
	size_t count;
	char *first;
};

struct survey {
	const struct berth_basil_inventory *inventory;
	bool *configured; /* by rank */
	size_t usable;
	struct group misnamed, absent, different, short_of_gpus, out_of_use;
};

/* Takes `text`. */
static void add_to(struct group *group, char *text)
{
	if (group->count++)
		free(text);
	else
		group->first = text;
}

static uint64_t count_gpus(const char *list)
{
	struct gres_item item;
	uint64_t count = 0;

	while (next_gres(&list, &item))
		if (is_one_of(item.name, "gpu"))
			count += item.count;
	return count;
}

static void read_sizes(const struct statement *statement, uint64_t *sizes)
{
	static const char *const keys[SIZES] = { "CPUs Procs",
						 "Boards",
						 "Sockets SocketsPerBoard",
						 "CoresPerSocket",
						 "ThreadsPerCore",
						 "RealMemory",
						 "Gres" };

	for (size_t i = 1; i < statement->nsettings; i++)
		for (int size = 0; size < SIZES; size++)
			if (is_one_of(statement->settings[i].key, keys[size]))
				sizes[size] =
					size == GPUS
						? count_gpus(statement->settings[i].value)
						: strtoull(statement->settings[i].value, NULL, 10);
}

static void survey_node(struct survey *survey, const char *name, const uint64_t *sizes)
{
	uint64_t cpus = sizes[CPUS]
				? sizes[CPUS]
				: sizes[BOARDS] * sizes[SOCKETS] * sizes[CORES] * sizes[THREADS];
	uint32_t nid;

	if (!berth_basil_nid_of(name, &nid)) {
		add_to(&survey->misnamed, format_text("%s", name));
		return;
	}

	const struct berth_basil_node *node = berth_basil_find_node(survey->inventory, nid);

	if (!node) {
		add_to(&survey->absent, format_text("%s", name));
		return;
	}
	survey->configured[node - survey->inventory->nodes] = true;
	if (node->condition)
		add_to(&survey->out_of_use,
		       format_text("%s: %s", name, berth_basil_reason(node->condition)));
	else if (node->cpus != cpus || node->memory_mb < sizes[MEMORY])
		add_to(&survey->different,
		       format_text("%s, where ALPS finds CPUs=%u RealMemory=%" PRIu64, name,
				   node->cpus, node->memory_mb));
	else if (survey->inventory->lists_gpus && node->gpus - node->gpus_down < sizes[GPUS])
		add_to(&survey->short_of_gpus,
		       format_text("%s, where ALPS finds %u of %" PRIu64 " UP", name,
				   node->gpus - node->gpus_down, sizes[GPUS]));
	else
		survey->usable++;
}

static void survey_nodes(struct survey *survey, const struct conf *conf)
{
	uint64_t defaults[SIZES] = { [BOARDS] = 1, [SOCKETS] = 1, [CORES] = 1, [THREADS] = 1 };

	for (size_t i = 0; i < conf->nstatements; i++) {
		const struct statement *statement = &conf->statements[i];
		uint64_t sizes[SIZES];

		if (statement->file != SLURM_CONF || !statement_is(statement, "NodeName"))
			continue;
		if (is_one_of(statement->settings[0].value, "DEFAULT")) {
			read_sizes(statement, defaults);
			continue;
		}
		memcpy(sizes, defaults, sizeof(sizes));
		read_sizes(statement, sizes);

		char **names = expand_hosts(statement->settings[0].value);

		for (char **name = names; *name; name++)
			survey_node(survey, *name, sizes);
		free_hosts(names);
	}
}

/* Without a fix, the finding is no fault. */
static void report(struct doctor *doctor, struct group *group, const char *what, const char *fix)
{
	if (!group->count)
		return;
	(fix ? found_fault : found_good)(doctor, "%s: %zu, such as %s", what, group->count,
					 group->first);
	if (fix)
		suggest_fix(doctor, "%s", fix);
	free(group->first);
}

static void compare_nodes(struct doctor *doctor, const struct berth_basil_inventory *inventory)
{
	struct survey survey = {
		.inventory = inventory,
		.configured = allocated(calloc(inventory->node_count + 1, sizeof(bool))),
	};
	struct group unconfigured = { 0 };

	survey_nodes(&survey, &doctor->conf);
	for (size_t rank = 0; rank < inventory->node_count; rank++)
		if (inventory->nodes[rank].batch && !survey.configured[rank])
			add_to(&unconfigured, format_text("nid%05u", inventory->nodes[rank].nid));
	found_good(doctor, "nodes that are up and as slurm.conf has them: %zu", survey.usable);
	report(doctor, &survey.out_of_use, "nodes that ALPS has out of use", NULL);
	report(doctor, &survey.misnamed, "nodes whose names hold no node id",
	       "name each node after its id in ALPS, as in nid00042");
	report(doctor, &survey.absent, "nodes that ALPS does not list",
	       "check the hardware, or remove them from slurm.conf");
	report(doctor, &survey.different, "nodes with other CPUs or less memory than in slurm.conf",
	       "give them ALPS's figures in slurm.conf; until then they get no jobs");
	report(doctor, &survey.short_of_gpus, "nodes with fewer working GPUs than in slurm.conf",
	       "repair the GPUs, or lower Gres= in slurm.conf; until then these nodes get no jobs");
	report(doctor, &unconfigured, "batch nodes that slurm.conf lacks",
	       "add them to slurm.conf, or make them interactive in ALPS");
	free(survey.configured);
}

static bool query(struct doctor *doctor, const struct alps_link *link,
		  const struct berth_basil_request *request, struct berth_basil_reply *reply)
{
	run_apbasil(link, request, reply);
	if (reply->outcome == BERTH_BASIL_SUCCESS)
		return true;
	found_fault(doctor, "%s failed: %s", berth_basil_method_name(request->method),
		    reply->message);
	suggest_fix(doctor, "see that ALPS is up, and that this user is one of its administrators");
	return false;
}

static void ask_alps(struct doctor *doctor, const struct alps_link *link)
{
	struct berth_basil_request request = { .method = BERTH_BASIL_ENGINE };
	struct berth_basil_reply reply;

	if (!query(doctor, link, &request, &reply))
		return;
	request.method = BERTH_BASIL_INVENTORY;
	request.dialect = link->conf.has_engine ? link->conf.dialect : reply.dialect;
	if (request.dialect.minor > reply.dialect.minor) {
		found_fault(doctor, "AlpsEngine implies BASIL 1.%d, but ALPS %s stops at 1.%d",
			    request.dialect.minor, reply.engine, reply.dialect.minor);
		suggest_fix(doctor, "remove AlpsEngine from cray.conf");
		return;
	}
	found_good(doctor, "ALPS %s answers; Berth speaks BASIL 1.%d to it", reply.engine,
		   request.dialect.minor);
	if (query(doctor, link, &request, &reply))
		compare_nodes(doctor, &reply.inventory);
	berth_basil_reply_clear(&reply);
}

static bool can_run(struct doctor *doctor, const char *key, const char *path)
{
	if (access(path, X_OK) == 0)
		return true;
	if (!doctor->is_controller) {
		found_skipped(doctor,
			      "%s cannot be run here; a host of batch scripts needs apbasil", path);
		return false;
	}
	found_fault(doctor, "cannot run %s: %s", path, strerror(errno));
	suggest_fix(doctor, "set %s=PATH in cray.conf", key);
	return false;
}

void check_alps(struct doctor *doctor)
{
	if (!is_selected(doctor, "berth_alps"))
		return;

	struct alps_link link = { .stop_fd = NO_FD, .lease_fd = NO_FD };
	char *path = path_beside(doctor->conf_path, "cray.conf");
	struct berth_conf_error error;

	if (berth_cray_conf_read(path, &link.conf, &error)) {
		found_good(doctor,
			   access(path, F_OK) ? "there is no %s; it is optional" : "%s parses",
			   path);
		can_run(doctor, "apkill", link.conf.apkill);
		if (can_run(doctor, "apbasil", link.conf.apbasil))
			ask_alps(doctor, &link);
	} else {
		found_bad_file(doctor, &error);
	}
	free(path);
}
