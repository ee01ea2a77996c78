/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm 23.11's blocks are all of one size. Level N joins 2 to the power of N of them. */
#include "cli/live/block_levels.h"

#include <err.h>

#include "cli/conf_path.h"
#include "cli/slurm_conf.h"

#define LEVELS 16
#define DEFAULT_LEVELS "0-4"

/* The value of the last line of topology.conf that begins with this key, or NULL. */
static const char *value_of(const struct conf *conf, const char *key)
{
	for (size_t i = conf->nstatements; i-- > 0;) {
		const struct statement *line = &conf->statements[i];

		if (line->file == TOPOLOGY_CONF && is_one_of(line->settings[0].key, key))
			return line->settings[0].value;
	}
	return NULL;
}

static uint64_t configured_levels(void)
{
	static struct conf conf; /* never freed */
	struct berth_conf_error error;
	const char *cause = NULL;
	uint64_t levels = 0;

	berth_bits_parse(&levels, LEVELS, DEFAULT_LEVELS);
	if (!conf_read(&conf, usual_slurm_conf(), &error))
		cause = error.text;
	else if (!value_of(&conf, "BlockName"))
		cause = "no topology.conf beside slurm.conf has the blocks";
	else if (value_of(&conf, "BlockLevels"))
		cause = berth_bits_parse(&levels, LEVELS, value_of(&conf, "BlockLevels"));
	if (cause)
		warnx("BlockLevels is taken to be " DEFAULT_LEVELS ": %s", cause);
	return levels;
}

void live_read_block_levels(struct live *live)
{
	uint32_t size = (uint32_t)berth_bits_count(live->switches[0].nodes, live->node_count);
	uint64_t levels = configured_levels();

	for (size_t i = 0; i < live->switch_count; i++)
		live->switches[i].size = size;
	live->only_aggregates_bind = levels && !(levels & 1);
	for (unsigned level = 1; level < LEVELS && (size_t)1 << level < live->switch_count; level++)
		if (berth_bits_test(&levels, level))
			*APPEND(live->block_sizes, live->block_size_count) = size << level;
}
