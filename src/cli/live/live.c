/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks the controller for its records, and finds things among them by name. */
#include "cli/live/live.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support.h"
#include "cli/hosts.h"

static void check(int result, const char *what)
{
	if (result != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "cannot read %s from slurmctld: %s", what,
		     slurm_strerror(errno));
}

static void check_unless_private(int result, const char *what)
{
	if (errno != ESLURM_ACCESS_DENIED)
		check(result, what);
}

static bool is_up(const node_info_t *node)
{
	uint32_t base = node->node_state & NODE_STATE_BASE;

	return base != NODE_STATE_DOWN && base != NODE_STATE_FUTURE && base != NODE_STATE_UNKNOWN &&
	       !(node->node_state &
		 (NODE_STATE_DRAIN | NODE_STATE_FAIL | NODE_STATE_POWERING_DOWN)) &&
	       (!(node->node_state & NODE_STATE_NO_RESPOND) ||
		node->node_state & (NODE_STATE_POWERING_UP | NODE_STATE_POWERED_DOWN));
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(const node_info_t *const *)a)->name,
		      (*(const node_info_t *const *)b)->name);
}

static void index_nodes(struct live *live)
{
	live->node_count = live->nodes ? live->nodes->record_count : 0;
	live->by_name = allocated(calloc(live->node_count + 1, sizeof(node_info_t *)));
	live->present = allocated(berth_bits_create(live->node_count + 1));
	live->completing = allocated(berth_bits_create(live->node_count + 1));
	live->up = allocated(berth_bits_create(live->node_count + 1));
	for (uint32_t i = 0; i < live->node_count; i++) {
		const node_info_t *node = &live->nodes->node_array[i];

		if (!node->name || !*node->name || !node->sockets || !node->cores)
			continue;
		live->by_name[live->named_count++] = node;
		berth_bits_set(live->present, i);
		if (node->node_state & NODE_STATE_COMPLETING)
			berth_bits_set(live->completing, i);
		if (is_up(node))
			berth_bits_set(live->up, i);
	}
	qsort(live->by_name, live->named_count, sizeof(node_info_t *), compare_names);
}

void live_load(struct live *live)
{
	slurm_init(NULL);
	check(slurm_load_ctl_conf(0, &live->conf), "the configuration");
	check(slurm_load_jobs(0, &live->jobs, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL), "the jobs");
	check_unless_private(slurm_load_node(0, &live->nodes, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL),
			     "the nodes");
	check_unless_private(slurm_load_partitions(0, &live->partitions, SHOW_ALL | SHOW_LOCAL),
			     "the partitions");
	check_unless_private(slurm_load_reservations(0, &live->reservations), "the reservations");
	live->settings = conf_record(live->conf);
	live->now = time(NULL);
	index_nodes(live);
}

uint32_t live_node_called(const struct live *live, const char *name)
{
	const node_info_t *key = &(node_info_t){ .name = (char *)name };
	const node_info_t **found = bsearch(&key, live->by_name, live->named_count,
					    sizeof(node_info_t *), compare_names);

	return found ? (uint32_t)(*found - live->nodes->node_array) : live->node_count;
}

uint64_t *live_nodes_in(const struct live *live, const char *hostlist)
{
	uint64_t *nodes = allocated(berth_bits_create(live->node_count + 1));

	if (!hostlist)
		return nodes;

	char **names = expand_hosts(hostlist);

	for (char **name = names; *name; name++) {
		uint32_t node = live_node_called(live, *name);

		if (node < live->node_count)
			berth_bits_set(nodes, node);
	}
	free_hosts(names);
	return nodes;
}

void live_add_nodes_of(const struct live *live, const slurm_job_info_t *job, uint64_t *nodes)
{
	for (const int32_t *range = job->node_inx; range && *range >= 0; range += 2)
		if ((uint32_t)range[1] < live->node_count)
			berth_bits_set_range(nodes, range[0], range[1] + 1);
}

const partition_info_t *live_partition(const struct live *live, const char *name)
{
	for (uint32_t i = 0; live->partitions && i < live->partitions->record_count; i++) {
		const partition_info_t *partition = &live->partitions->partition_array[i];

		if (name ? strcmp(name, partition->name) == 0
			 : (partition->flags & PART_FLAG_DEFAULT) != 0)
			return partition;
	}
	return NULL;
}

const partition_info_t *live_next_partition(const struct live *live, const slurm_job_info_t *job,
					    size_t *place)
{
	const partition_info_t *partition = NULL;

	while (!partition && job->partition && job->partition[*place]) {
		size_t length = strcspn(job->partition + *place, ",");
		char *name = allocated(strndup(job->partition + *place, length));

		partition = live_partition(live, name);
		free(name);
		*place += length + (job->partition[*place + length] == ',');
	}
	return partition;
}

uint64_t *live_named_nodes(const struct live *live, const slurm_job_info_t *job)
{
	uint64_t *nodes = job->req_nodes ? live_nodes_in(live, job->req_nodes) : NULL;

	if (nodes && berth_bits_any(nodes, live->node_count) &&
	    berth_bits_count(nodes, live->node_count) >= job->num_nodes)
		return nodes;
	free(nodes);
	return NULL;
}

static const uint64_t *kept_nodes(const struct live *live, uint64_t **kept, const char *hostlist)
{
	if (!*kept)
		*kept = live_nodes_in(live, hostlist);
	return *kept;
}

const uint64_t *live_partition_nodes(struct live *live, const partition_info_t *partition)
{
	const partition_info_msg_t *all = live->partitions;

	if (!live->partition_nodes)
		live->partition_nodes = allocated(calloc(all->record_count, sizeof(uint64_t *)));
	return kept_nodes(live, &live->partition_nodes[partition - all->partition_array],
			  partition->nodes);
}

const reserve_info_t *live_reservation(const struct live *live, const char *name)
{
	for (uint32_t i = 0; name && live->reservations && i < live->reservations->record_count;
	     i++)
		if (strcmp(name, live->reservations->reservation_array[i].name) == 0)
			return &live->reservations->reservation_array[i];
	return NULL;
}

const uint64_t *live_reservation_nodes(struct live *live, const reserve_info_t *reservation)
{
	const reserve_info_msg_t *all = live->reservations;

	if (!live->reservation_nodes)
		live->reservation_nodes = allocated(calloc(all->record_count, sizeof(uint64_t *)));
	return kept_nodes(live, &live->reservation_nodes[reservation - all->reservation_array],
			  reservation->node_list);
}

struct berth_partition_record live_partition_record(const struct live *live,
						    const partition_info_t *partition)
{
	return partition ? PARTITION_RECORD(partition,
					    partition - live->partitions->partition_array + 1)
			 : BERTH_UNKNOWN_PARTITION(UINT16_MAX);
}

uint32_t parameter_in(const char *list, const char *key, uint32_t standard)
{
	const char *found = list ? strcasestr(list, key) : NULL;

	return found ? (uint32_t)strtoul(found + strlen(key), NULL, 10) : standard;
}

/* An interval of -1 turns it off. */
bool live_backfills(const struct live *live)
{
	return has_word(live->conf->schedtype, "backfill") &&
	       parameter_in(live->conf->sched_params, "bf_interval=", 0) != UINT32_MAX;
}

uint32_t live_word(struct live *live, const char *word)
{
	if (!*word)
		return 0;
	for (size_t i = 0; i < live->word_count; i++)
		if (strcmp(live->words[i], word) == 0)
			return (uint32_t)i + 1;
	*APPEND(live->words, live->word_count) = allocated(strdup(word));
	return (uint32_t)live->word_count;
}
