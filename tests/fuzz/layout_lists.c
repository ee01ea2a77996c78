/* SPDX-License-Identifier: GPL-2.0-or-later */
/* berth layout's lists of hosts and of counts, and its files of hosts. */
#include "cli/layout/lists.h"
#include "command.h"
#include "libslurm.h"

#define NODES 3

enum reading {
	HOSTS,
	HOST_FILE,
	COUNTS,
	READINGS
};

static void check_counts(const char *text)
{
	static const char *const names[NODES] = { "a", "b", "c" };
	struct berth_step step = { .node_count = NODES, .names = names, .tasks = 7 };
	struct berth_layout *layout;

	step.cpus = step.cpus_per_task = read_counts("--cpus", text, NODES);

	const char *fault = berth_layout_create(&layout, &step);

	assert(!fault);
}

static void read_list(const uint8_t *data, size_t size)
{
	enum reading reading = take_choice(&data, &size, READINGS);
	char *text = text_from(data, size);
	struct name_set name_set = { 0 };
	struct hosts hosts = { 0 };
	size_t seen = 0;

	if (reading == HOSTS)
		read_hosts(&hosts, &name_set, "--nodes", text);
	else if (reading == HOST_FILE)
		read_host_file(&hosts, &name_set, scratch_file("hosts", data, size));
	else
		check_counts(text);
	for (size_t i = 0; i < hosts.count; i++) {
		assert(hosts.at[i] <= seen);
		seen += hosts.at[i] == seen;
	}
	assert(seen == name_set.count && hosts.count <= BERTH_LAYOUT_MAX_TASKS);
	/* They are printed as they are, and as JSON. */
	for (size_t i = 0; i < name_set.count; i++)
		assert(*name_set.names[i] && is_printable(name_set.names[i]));
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run_part(read_list, data, size);
	return 0;
}
