/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the switches or blocks. From 23.11 libslurm gives them only as lines of Key=value. */
#include "cli/live/switches.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/live/block_levels.h"
#include "cli/support.h"

static void read_line(struct live *live, char *line)
{
	const char *name = NULL;
	const char *nodes = NULL;
	uint32_t level = 0, size = 0;
	bool aggregated = false;

	for (char *key; (key = strsep(&line, " "));) {
		char *value = strchr(key, '=');

		if (!value)
			continue;
		*value++ = '\0';
		if (is_one_of(key, "SwitchName BlockName RingName"))
			name = value;
		else if (is_one_of(key, "Nodes"))
			nodes = value;
		else if (is_one_of(key, "Level"))
			level = (uint32_t)strtoul(value, NULL, 10);
		else if (is_one_of(key, "BlockSize"))
			size = (uint32_t)strtoul(value, NULL, 10);
		if (is_one_of(key, "BlockName RingName"))
			live->network = BERTH_BLOCKS;
		aggregated |= is_one_of(key, "AggregatedBlock");
	}
	if (aggregated &&
	    (!live->block_size_count || size > live->block_sizes[live->block_size_count - 1]))
		*APPEND(live->block_sizes, live->block_size_count) = size;
	if (name && nodes)
		*APPEND(live->switches, live->switch_count) = (struct live_switch){
			.name = allocated(strdup(name)),
			.level = level,
			.size = size,
			.nodes = live_nodes_in(live, nodes),
		};
}

/* Topology plugins need helpers that libslurm keeps to itself, and it crashes if one fails to load.
 */
static bool topology_plugins_can_load(void)
{
	return !TOPOLOGY_NEEDS_PLUGIN ||
	       dlopen(BERTH_SLURM_PLUGIN_DIR "/libslurmfull.so", RTLD_LAZY | RTLD_GLOBAL);
}

void live_read_switches(struct live *live)
{
	const char *parameters = live->conf->topology_param;
	topo_info_response_msg_t *response = NULL;
	char *text = NULL;
	size_t size = 0;

	if (!topology_plugins_can_load()) {
		warnx("switches are left out: %s", dlerror());
		return;
	}
	if (load_topology(&response) != SLURM_SUCCESS || !response)
		return;

	FILE *out = allocated(open_memstream(&text, &size));

	unsetenv("SLURM_TOPO_LEN"); /* would cut the lines short */
	print_topology(out, response);
	fclose(out);
	slurm_free_topo_info_msg(response);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		read_line(live, line);
	free(text);
	if (!BLOCK_SIZES_ARE_PUBLISHED && live->switch_count && live->network == BERTH_BLOCKS)
		live_read_block_levels(live);
	if (live->switch_count && live->network == BERTH_FLAT)
		live->network = parameters && strcasestr(parameters, "dragonfly") ? BERTH_DRAGONFLY
										  : BERTH_TREE;
}
