/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/causes.h"

#include <stdlib.h>
#include <sys/param.h>

#include <berth/explain.h>

#include "cli/support.h"

/* One node and one job. */
struct judging {
	struct live *live;
	uint32_t node;
	const struct berth_node *shape;
	const struct claims *claims;
	const struct ordinary_job *job;

	struct claim whole;	  /* the weightiest on the whole node; FREE for none */
	const struct claim *part; /* one on some cores, or NULL */
	uint64_t *reserved_cores; /* by all such */
	uint64_t *unused_cores, *unused_slots;
	uint64_t *gpus_left; /* for each claim, how many it is still to be given */
	bool took_any_type;  /* one of them has GPUs, and does not say of which type */
	struct node_use use;
};

static uint32_t cores_of(const struct judging *judging)
{
	return (uint32_t)judging->shape->sockets * judging->shape->cores_per_socket;
}

/* Such a claim keeps out even the shortest job, so whether the node has room does not matter. */
static bool is_outright(const struct judging *judging, const struct claim *claim)
{
	return claim->condition > PLANNED && claim->from <= judging->live->now;
}

static bool outweighs(const struct judging *judging, const struct claim *a, const struct claim *b)
{
	if (b->condition == FREE)
		return true;
	if (is_outright(judging, a) != is_outright(judging, b))
		return is_outright(judging, a);
	return is_outright(judging, a) ? a->condition > b->condition : a->from < b->from;
}

static void reserve_cores(struct judging *judging, const struct claim *claim)
{
	uint64_t *listed = allocated(berth_bits_create(cores_of(judging)));
	uint32_t unnamed = claim->unnamed_cores;

	berth_bits_parse(listed, cores_of(judging), claim->cores);
	berth_bits_or(judging->reserved_cores, judging->reserved_cores, listed, cores_of(judging));
	free(listed);
	BERTH_FOR_EACH_BIT(core, judging->unused_cores, cores_of(judging)) {
		if (!unnamed || berth_bits_test(judging->reserved_cores, core))
			continue;
		berth_bits_set(judging->reserved_cores, core);
		unnamed--;
	}
}

static void weigh_claims(struct judging *judging)
{
	judging->whole = outright_claim(FREE, NULL);
	for (size_t i = 0; i < judging->claims->count; i++) {
		const struct claim *claim = &judging->claims->at[i];

		if (claim->from >= judging->job->end || claim->tier < judging->job->tier)
			continue;
		if (claim->cores) {
			reserve_cores(judging, claim);
			judging->part = claim;
			judging->gpus_left[i] = claim->gpus;
			judging->use.estimated |= claim->unsure;
		} else if (outweighs(judging, claim, &judging->whole)) {
			judging->whole = *claim;
		}
	}
	if (judging->job->barrier.condition != FREE &&
	    outweighs(judging, &judging->job->barrier, &judging->whole))
		judging->whole = judging->job->barrier;
	judging->use.why = judging->whole.why;
	judging->use.estimated |= judging->whole.unsure;
}

static void split_cores_and_memory(struct judging *judging)
{
	struct berth_vacancy vacancy;
	uint64_t *cores = judging->use.figures.of[CORES];
	uint64_t *memory = judging->use.figures.of[MEMORY];

	if (!berth_find_vacancy(judging->live->cluster, judging->node, &vacancy))
		allocated(NULL);
	cores[USED] = vacancy.cores.used;
	memory[USED] = vacancy.memory.used;
	memory[judging->whole.condition] = vacancy.memory.total - vacancy.memory.used;
	if (!is_outright(judging, &judging->whole)) {
		cores[RESERVED] = berth_bits_count_and(judging->unused_cores,
						       judging->reserved_cores, cores_of(judging));
		cores[STRANDED] =
			vacancy.cores.stranded - MIN(vacancy.cores.stranded, cores[RESERVED]);
	}
	cores[judging->whole.condition] +=
		vacancy.cores.total - MIN(vacancy.cores.total, total_of(cores));
}

static void withhold_reserved(void *context, uint32_t node, uint64_t *cores, uint64_t *slots)
{
	const struct judging *judging = context;

	(void)node;
	(void)slots;
	berth_bits_or(cores, cores, judging->reserved_cores, cores_of(judging));
}

/* What stands in a job's way, each with all those before it. */
enum hurdle {
	USED_CORES,
	USED_MEMORY,
	RESERVED_CORES,
};

/* How many of `count` GPUs of a type the job could have. */
static uint64_t gpus_past(struct judging *judging, enum hurdle hurdle, uint32_t type,
			  uint64_t count)
{
	struct berth_request request = judging->job->request;
	struct berth_gres gpu = judging->job->gpu;
	struct berth_query query = { .request = &request };

	gpu.type = type;
	request.gres = &gpu;
	if (hurdle < USED_MEMORY)
		request.demand.memory = request.demand.memory_per_cpu = gpu.memory_each = 0;
	if (hurdle == RESERVED_CORES && judging->part)
		query.overlay = (struct berth_overlay){ judging->live->present, withhold_reserved,
							judging };
	if (count && !berth_find_most_gres(judging->live->cluster, &query, judging->node, &count))
		allocated(NULL);
	return count;
}

static void count_gpus(struct judging *judging, uint32_t type, enum condition condition,
		       const char *why, uint64_t count)
{
	struct node_use *use = &judging->use;
	const char *name = type ? judging->live->words[type - 1] : NULL;

	add_gpus(&use->figures, name, condition, count);
	if (count && why)
		*APPEND(use->causes, use->cause_count) =
			(struct cause){ name, condition, why, count };
}

/* Returns how many of the idle GPUs are left. */
static uint64_t count_reserved_gpus(struct judging *judging, uint32_t type, uint64_t idle)
{
	for (size_t i = 0; i < judging->claims->count; i++) {
		const struct claim *claim = &judging->claims->at[i];
		uint64_t count = MIN(idle, judging->gpus_left[i]);

		if (claim->gpu_type && claim->gpu_type != type)
			continue;
		count_gpus(judging, type, RESERVED, claim->why, count);
		judging->gpus_left[i] -= count;
		idle -= count;
		judging->took_any_type |= count && !claim->gpu_type;
	}
	return idle;
}

static void split_idle_gpus(struct judging *judging, uint32_t type, uint64_t idle)
{
	if (!is_outright(judging, &judging->whole)) {
		idle = count_reserved_gpus(judging, type, idle);

		uint64_t open = gpus_past(judging, RESERVED_CORES, type, idle);
		uint64_t with_memory =
			open < idle ? MAX(open, gpus_past(judging, USED_MEMORY, type, idle)) : idle;
		uint64_t with_cores =
			with_memory < idle
				? MAX(with_memory, gpus_past(judging, USED_CORES, type, idle))
				: idle;

		count_gpus(judging, type, STRANDED, "no cores beside them", idle - with_cores);
		count_gpus(judging, type, STRANDED, "no memory beside them",
			   with_cores - with_memory);
		if (judging->part)
			count_gpus(judging, type, RESERVED, judging->part->why, with_memory - open);
		idle = open;
	}
	count_gpus(judging, type, judging->whole.condition, judging->whole.why, idle);
}

static bool is_gpu(const struct berth_slot *slot)
{
	return slot->flags & BERTH_SLOT_GPU;
}

/* Slurm lists each type once, so its slots lie together. */
static void split_gpus(struct judging *judging)
{
	const struct berth_slot *slots = judging->shape->slots;

	for (uint32_t first = 0, s; first < judging->shape->slot_count; first = MAX(s, first + 1)) {
		uint32_t type = slots[first].type;
		uint64_t total = 0, idle = 0;

		for (s = first;
		     s < judging->shape->slot_count && is_gpu(&slots[s]) && slots[s].type == type;
		     s++) {
			total += slots[s].capacity;
			idle += judging->unused_slots[s];
		}
		count_gpus(judging, type, USED, NULL, total - idle);
		if (idle)
			split_idle_gpus(judging, type, idle);
	}
}

struct node_use judge_node(struct live *live, uint32_t node, const struct claims *claims,
			   const struct ordinary_job *job)
{
	struct judging judging = { .live = live,
				   .node = node,
				   .shape = &live->shapes[node],
				   .claims = claims,
				   .job = job };
	size_t words = BERTH_WORDS(cores_of(&judging));
	uint64_t *block = allocated(
		calloc(2 * words + judging.shape->slot_count + claims->count, sizeof(uint64_t)));
	struct node_use *use = &judging.use;

	judging.reserved_cores = block;
	judging.unused_cores = block + words;
	judging.unused_slots = block + 2 * words;
	judging.gpus_left = judging.unused_slots + judging.shape->slot_count;
	berth_find_unused(live->cluster, node, judging.unused_cores, judging.unused_slots);
	weigh_claims(&judging);
	split_cores_and_memory(&judging);
	split_gpus(&judging);
	free(block);
	use->estimated |= berth_bits_test(live->guessed, node) || !live->partitions;
	/* Which type a reservation holds is shown only if that type is accounted for. */
	use->estimated |= judging.took_any_type && use->figures.type_count > 1;
	use->estimated &= total_of(use->figures.of[GPUS]) > use->figures.of[GPUS][USED];
	return *use;
}

bool is_more_open(const struct node_use *a, const struct node_use *b)
{
	static const enum condition nearest_first[] = { FREE, PLANNED, STRANDED, RESERVED };
	static const enum resource scarcest_first[] = { GPUS, CORES, MEMORY };

	for (size_t r = 0; r < COUNT_OF(scarcest_first); r++) {
		const uint64_t *of_a = a->figures.of[scarcest_first[r]];
		const uint64_t *of_b = b->figures.of[scarcest_first[r]];

		for (size_t c = 0; c < COUNT_OF(nearest_first); c++)
			if (of_a[nearest_first[c]] != of_b[nearest_first[c]])
				return of_a[nearest_first[c]] > of_b[nearest_first[c]];
	}
	return !a->why && b->why;
}

void node_use_free(struct node_use *use)
{
	free(use->figures.types);
	free(use->causes);
}
