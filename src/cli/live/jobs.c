/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells libberth what the running jobs hold. */

/* libslurm hands over a job's cores and memory in a record that slurm.h only names. */
#include "config.h"
#include "src/common/job_resources.h"

#include <stdlib.h>
#include <string.h>

#include "cli/live/gres_text.h"
#include "cli/live/jobs.h"
#include "cli/support.h"

struct holding {
	uint64_t memory;
	uint64_t *cores, *slots;
};

static uint32_t cores_in(const struct berth_node *node)
{
	return (uint32_t)node->sockets * node->cores_per_socket;
}

/* The slots lie behind the cores, and are freed with them. */
static struct holding empty_holding(const struct berth_node *node)
{
	size_t words = BERTH_WORDS(cores_in(node));
	uint64_t *block = allocated(calloc(words + node->slot_count + 1, sizeof(uint64_t)));

	return (struct holding){ .cores = block, .slots = block + words };
}

/* What an item does not name by device comes from the first slots that `others` leave free. */
static void read_gres(struct live *live, const struct berth_node *node, const char *list,
		      const uint64_t *others, uint64_t *slots)
{
	for (struct gres_item item; next_gres(&list, &item);) {
		uint32_t name = live_word(live, item.name);
		uint32_t type = live_word(live, item.type);

		for (uint32_t turn = 0; turn < 2U * node->slot_count && item.count; turn++) {
			bool by_device = turn < node->slot_count;
			uint32_t s = by_device ? turn : turn - node->slot_count;
			const struct berth_slot *slot = &node->slots[s];
			uint64_t taken = slots[s] + (by_device || !others ? 0 : others[s]);
			uint64_t part = by_device ? named_part(&item, slot->device, slot->capacity)
						  : item.count;

			if (slot->name != name || (type && slot->type && slot->type != type) ||
			    taken >= slot->capacity || (by_device && slot->device == BERTH_NONE))
				continue;
			part = MIN(MIN(part, item.count), slot->capacity - taken);
			slots[s] += part;
			item.count -= part;
		}
	}
}

static void add_holding(struct holding *sum, const struct holding *part,
			const struct berth_node *node, bool suspended)
{
	if (!suspended)
		berth_bits_or(sum->cores, sum->cores, part->cores, cores_in(node));
	sum->memory += part->memory;
	for (uint32_t s = 0; s < node->slot_count; s++)
		sum->slots[s] += part->slots[s];
}

static struct berth_share share_of(uint32_t node, const struct holding *holding)
{
	return (struct berth_share){
		.node = node,
		.memory = holding->memory,
		.cores = holding->cores,
		.slots = holding->slots,
	};
}

static void record(struct live *live, const struct berth_job *job, struct berth_share *shares,
		   size_t count)
{
	if (!berth_cluster_add(live->cluster, job,
			       &(struct berth_allocation){ (uint32_t)count, shares }))
		allocated(NULL);
	for (size_t i = 0; i < count; i++)
		free((void *)shares[i].cores);
}

static int compare_shares(const void *a, const void *b)
{
	return (int)((const struct berth_share *)a)->node -
	       (int)((const struct berth_share *)b)->node;
}

static void add_job(struct live *live, slurm_job_info_t *info, struct holding *seen)
{
	const job_resources_t *resources = info->job_resrcs;
	struct berth_partition_record partition =
		live_partition_record(live, live_partition(live, info->partition));
	bool paused = base_state(info) == JOB_SUSPENDED;
	/* A job that gang scheduling has paused keeps its priority, and its cores. */
	bool suspended = paused && !info->priority;
	struct berth_job job = {
		.key = info,
		.end = paused || info->time_limit == INFINITE ? UNKNOWN_END : info->end_time,
		.partition = berth_rules_partition(&live->settings, &partition),
		.sharing = berth_rules_sharing(&partition, info->shared == JOB_SHARED_OK),
		.suspended = suspended,
	};
	struct berth_share *shares = allocated(calloc(resources->nhosts + 1, sizeof(*shares)));
	host_list names = slurm_hostlist_create(resources->nodes);
	uint32_t run = 0, in_run = 0, first_core = 0, count = 0;
	char *name;

	for (uint32_t i = 0; i < resources->nhosts && (name = slurm_hostlist_shift(names)); i++) {
		uint32_t node = live_node_called(live, name);

		free(name);
		for (; in_run >= resources->sock_core_rep_count[run]; run++)
			in_run = 0;
		in_run++;

		uint32_t cores = (uint32_t)resources->sockets_per_node[run] *
				 resources->cores_per_socket[run];

		first_core += cores;
		if (node == live->node_count)
			continue;

		const struct berth_node *shape = &live->shapes[node];
		struct holding holding = empty_holding(shape);

		for (uint32_t core = 0; core < MIN(cores, cores_in(shape)); core++)
			if (slurm_bit_test(resources->core_bitmap, first_core - cores + core))
				berth_bits_set(holding.cores, core);
		holding.memory = resources->memory_allocated ? resources->memory_allocated[i] : 0;
		if (i < info->gres_detail_cnt)
			read_gres(live, shape, info->gres_detail_str[i], seen[node].slots,
				  holding.slots);
		add_holding(&seen[node], &holding, shape, suspended);
		shares[count++] = share_of(node, &holding);
	}
	slurm_hostlist_destroy(names);
	qsort(shares, count, sizeof(*shares), compare_shares);
	record(live, &job, shares, count);
	free(shares);
}

/* Takes free cores of one socket, and returns how many of `count` are left over. */
static uint32_t take_cores(const struct berth_node *node, const struct holding *seen,
			   struct holding *hidden, uint32_t socket, uint32_t count)
{
	for (uint32_t i = 0; i < node->cores_per_socket && count; i++) {
		uint32_t core = socket * node->cores_per_socket + i;

		if (berth_bits_test(seen->cores, core) || berth_bits_test(hidden->cores, core) ||
		    (node->specialised && berth_bits_test(node->specialised, core)))
			continue;
		berth_bits_set(hidden->cores, core);
		count--;
	}
	return count;
}

/* Only their number is known. They most likely lie beside the hidden jobs' devices. */
static void guess_cores(const struct berth_node *node, const struct holding *seen,
			struct holding *hidden, uint32_t count)
{
	for (uint32_t s = 0; s < node->slot_count; s++)
		if (hidden->slots[s] && node->slots[s].first_socket != BERTH_NONE)
			count = take_cores(node, seen, hidden, node->slots[s].first_socket, count);
	for (uint32_t socket = 0; socket < node->sockets; socket++)
		count = take_cores(node, seen, hidden, socket, count);
}

/* What a node's own totals show beyond the jobs in sight becomes one nameless job. */
static void add_hidden(struct live *live, uint32_t index, const struct holding *seen)
{
	node_info_t *info = &live->nodes->node_array[index];
	const struct berth_node *node = &live->shapes[index];
	struct holding hidden = empty_holding(node);
	uint32_t seen_cores = berth_bits_count(seen->cores, cores_in(node));
	uint16_t cpus = 0;
	bool any = false;

	node_allocation(info, &cpus, &hidden.memory);
	hidden.memory -= MIN(hidden.memory, seen->memory);
	read_gres(live, node, info->gres_used, NULL, hidden.slots);
	for (uint32_t s = 0; s < node->slot_count; s++) {
		hidden.slots[s] -= MIN(hidden.slots[s], seen->slots[s]);
		any |= hidden.slots[s] != 0;
	}

	uint32_t cores = (cpus + node->threads - 1U) / node->threads;

	cores -= MIN(cores, seen_cores);
	if (!any && !cores && !hidden.memory) {
		free(hidden.cores);
		return;
	}
	guess_cores(node, seen, &hidden, cores);
	berth_bits_set(live->guessed, index);

	struct berth_partition_record unknown = live_partition_record(live, NULL);
	struct berth_job job = {
		.key = info,
		.end = UNKNOWN_END,
		.partition = berth_rules_partition(&live->settings, &unknown),
	};
	struct berth_share share = share_of(index, &hidden);

	record(live, &job, &share, 1);
}

void live_add_jobs(struct live *live)
{
	struct holding *seen = allocated(calloc(live->node_count + 1, sizeof(*seen)));

	live->guessed = allocated(berth_bits_create(live->node_count + 1));
	for (uint32_t node = 0; node < live->node_count; node++)
		seen[node] = empty_holding(&live->shapes[node]);
	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		slurm_job_info_t *job = &live->jobs->job_array[i];
		uint32_t state = base_state(job);

		if ((state == JOB_RUNNING || state == JOB_SUSPENDED) && job->job_resrcs &&
		    job->job_resrcs->core_bitmap && job->job_resrcs->nodes)
			add_job(live, job, seen);
	}
	for (uint32_t node = 0; node < live->node_count; node++) {
		if (live->conf->private_data & PRIVATE_DATA_JOBS &&
		    berth_bits_test(live->present, node))
			add_hidden(live, node, &seen[node]);
		free(seen[node].cores);
	}
	free(seen);
}
