/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A room is worth what the usual requests could make of it, and a placement costs the worth that
 * it destroys. Worth is counted in GPUs. Sums are taken in a fixed order, so the same history
 * always gives the same costs.
 */
#include <berth/packing.h>

#include "mix.h"

#include <stdbool.h>
#include <stdlib.h>

#define WHOLE_GPU 1000
#define UNLIMITED 1e12F

/* Learning, in jobs. */
#define LONGEST_EPOCH 256
#define HALF_LIFE 4096

/* Whole nodes count as asked for this often, so that they are kept before anyone needs them. */
#define PRESUMED_JOBS 4
#define PRESUMED_PART (1.0F / 128)

/* All the CPUs or memory of a cluster, as a part of the worth of all its GPUs. */
#define HOST_WORTH 0.25F
/* The price of a place for a share, in GPUs: high, since a sliver left on a GPU is lost. */
#define SHARE_WORTH 12
/* Free GPUs keep their worth while they have 1/slack of the CPUs and memory that a shape would
 * want beside them, because leaner jobs can make up the difference. */
#define GPU_SLACK 2
#define SHARE_SLACK 4
/* What a room is worth to a shape that all but fits: one job ending may be enough. */
#define NEAR_MISS 0.75F
/* The weight of plain best fit, which decides where the usual requests are indifferent. */
#define BEST_FIT (1.0F / 256)

/* A cost is worth in fixed point, and below that the rarity of the kind of node. */
#define WORTH_SCALE 0x1p26F
#define MOST_WORTH 0x1p16F
#define RARITY_STEPS 1024

#define PRICED_SHAPES 48
#define LANES 4
#define BLOCKS (PRICED_SHAPES / LANES)

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef int32_t lane_mask __attribute__((vector_size(LANES * sizeof(int32_t))));

/* One shape to a lane, as factors that turn a free amount into a number of places. */
struct block {
	lanes per_cpu;
	lanes per_megabyte;
	lanes per_gpu;
	lanes without_gpus; /* UNLIMITED for a shape that needs none */
	lanes least_part;   /* the smallest part of a GPU that is of use to it */
	lanes slack;
};

struct priced_shape {
	struct berth_appetite appetite;
	float weight;
	float price; /* of one place */
};

struct kind {
	struct berth_room capacity;
	uint32_t nodes;
	uint32_t rarity;
	uint64_t epoch;	      /* of the prices, which are copied here when first needed */
	lanes prices[BLOCKS]; /* 0 for a shape that can never run here */
};

struct berth_packing {
	struct berth_mix seen;
	struct berth_mix whole_nodes;
	uint64_t jobs;
	uint64_t epoch;
	uint64_t epoch_ends; /* at this many jobs */
	float gpus;
	float cpu_worth;
	float megabyte_worth;
	uint32_t priced_count;
	struct priced_shape priced[PRICED_SHAPES];
	struct block blocks[BLOCKS];
	uint32_t kind_count;
	struct kind kinds[];
};

static uint64_t at_most(uint64_t limit, uint64_t available, uint64_t each)
{
	return each && available / each < limit ? available / each : limit;
}

static bool can_ever_run(const struct berth_room *capacity, const struct berth_appetite *appetite)
{
	return appetite->kinds >> capacity->kind % 64 & 1 && appetite->cpus <= capacity->cpus &&
	       appetite->memory <= capacity->memory && appetite->gpus <= capacity->gpus &&
	       (!appetite->share || capacity->gpus);
}

static uint64_t places_on_node(const struct berth_room *capacity,
			       const struct berth_appetite *appetite)
{
	if (!can_ever_run(capacity, appetite))
		return 0;

	uint64_t places = capacity->cpus / appetite->cpus;

	places = at_most(places, capacity->memory, appetite->memory);
	return at_most(places, capacity->gpus, appetite->gpus);
}

static float places_in_cluster(const struct berth_packing *packing,
			       const struct berth_appetite *appetite)
{
	float total = 0;

	for (uint32_t k = 0; k < packing->kind_count; k++) {
		const struct kind *kind = &packing->kinds[k];

		total += (float)places_on_node(&kind->capacity, appetite) * (float)kind->nodes;
	}
	if (!appetite->share || total < 1)
		return total;

	/* Shares are priced high already. Were they also dearer for being hard to place, they would
	 * outweigh wide jobs, which would then find no empty node. */
	uint32_t to_a_gpu = WHOLE_GPU / appetite->share;

	return packing->gpus * (float)to_a_gpu;
}

static void add_demand(const struct berth_packing *packing, struct berth_mix *mix,
		       struct berth_appetite appetite, uint32_t nodes)
{
	if (!appetite.cpus)
		appetite.cpus = 1;
	if (appetite.gpus)
		appetite.share = 0;
	if (appetite.share > WHOLE_GPU)
		return;

	struct berth_mix_shape *shape = berth_mix_find(mix, &appetite);

	if (!shape) {
		float places = places_in_cluster(packing, &appetite);

		if (places < 1)
			return;
		shape = berth_mix_add(mix, &appetite, places);
	}
	shape->demand += (float)nodes;
}

static float size_in_gpus(const struct berth_packing *packing,
			  const struct berth_appetite *appetite)
{
	if (appetite->gpus)
		return (float)appetite->gpus;
	if (appetite->share)
		return (float)appetite->share / WHOLE_GPU;

	float cpus = (float)appetite->cpus * packing->cpu_worth;
	float memory = (float)appetite->memory * packing->megabyte_worth;

	return cpus > memory ? cpus : memory;
}

/* Keeps the shapes with the most demand for each place, heaviest first. */
static void rank_shape(struct berth_packing *packing, const struct berth_mix_shape *shape,
		       float demand)
{
	float size = size_in_gpus(packing, &shape->appetite);
	float weight = demand / shape->places * (shape->appetite.share ? SHARE_WORTH / size : 1);
	uint32_t rank = packing->priced_count;

	if (weight <= 0)
		return;
	if (rank < PRICED_SHAPES)
		packing->priced_count++;
	else if (weight <= packing->priced[--rank].weight)
		return;
	for (; rank && packing->priced[rank - 1].weight < weight; rank--)
		packing->priced[rank] = packing->priced[rank - 1];
	packing->priced[rank] = (struct priced_shape){ shape->appetite, weight, weight * size };
}

/* Rounded up, so that an exact fit never comes to less than one place. */
static float reciprocal(float amount)
{
	return amount > 0 ? (1 + 0x1p-21F) / amount : UNLIMITED;
}

static void fill_lane(struct block *block, uint32_t lane, const struct berth_appetite *appetite)
{
	float part = (float)appetite->share / WHOLE_GPU;
	float gpus = (float)appetite->gpus + part;

	block->per_cpu[lane] = reciprocal((float)appetite->cpus);
	block->per_megabyte[lane] = reciprocal((float)appetite->memory);
	block->per_gpu[lane] = reciprocal(gpus);
	block->without_gpus[lane] = gpus > 0 ? 0 : UNLIMITED;
	block->least_part[lane] = appetite->share ? (float)appetite->share : UNLIMITED;
	block->slack[lane] = appetite->gpus ? GPU_SLACK : appetite->share ? SHARE_SLACK : 1;
}

static void start_epoch(struct berth_packing *packing)
{
	const struct berth_mix *seen = &packing->seen;
	const struct berth_mix *whole_nodes = &packing->whole_nodes;
	float presumed = PRESUMED_JOBS;
	float total_weight = 0;

	packing->priced_count = 0;
	for (uint32_t i = 0; i < seen->count; i++) {
		rank_shape(packing, &seen->shapes[i], seen->shapes[i].demand);
		presumed += seen->shapes[i].demand * PRESUMED_PART;
	}
	for (uint32_t i = 0; i < whole_nodes->count; i++)
		rank_shape(packing, &whole_nodes->shapes[i], presumed / (float)whole_nodes->count);

	for (uint32_t i = 0; i < packing->priced_count; i++)
		total_weight += packing->priced[i].weight;
	for (uint32_t i = 0; i < packing->priced_count; i++) {
		packing->priced[i].price /= total_weight;
		fill_lane(&packing->blocks[i / LANES], i % LANES, &packing->priced[i].appetite);
	}

	packing->epoch++;
	packing->epoch_ends = packing->jobs + at_most(LONGEST_EPOCH, packing->jobs, 1);
}

/* Relates CPUs and memory to GPUs, and kinds to each other. */
static void weigh_cluster(struct berth_packing *packing)
{
	float nodes = 0, cpus = 0, memory = 0, gpus = 0;

	for (uint32_t k = 0; k < packing->kind_count; k++) {
		const struct kind *kind = &packing->kinds[k];

		nodes += (float)kind->nodes;
		cpus += (float)kind->nodes * (float)kind->capacity.cpus;
		memory += (float)kind->nodes * (float)kind->capacity.memory;
		gpus += (float)kind->nodes * (float)kind->capacity.gpus;
	}

	float hosts_worth = HOST_WORTH * (gpus > 0 ? gpus : nodes);

	packing->gpus = gpus;
	packing->cpu_worth = cpus > 0 ? hosts_worth / cpus : 0;
	packing->megabyte_worth = memory > 0 ? hosts_worth / memory : 0;
	for (uint32_t k = 0; k < packing->kind_count; k++)
		packing->kinds[k].rarity = RARITY_STEPS / (packing->kinds[k].nodes + 1ULL);
}

struct berth_packing *berth_packing_create(const struct berth_room *capacity,
					   const uint32_t *nodes_of_kind, uint32_t kinds)
{
	struct berth_packing *packing = calloc(1, sizeof(*packing) + kinds * sizeof(struct kind));

	if (!packing)
		return NULL;
	packing->kind_count = kinds;
	for (uint32_t k = 0; k < kinds; k++) {
		packing->kinds[k].capacity = capacity[k];
		packing->kinds[k].capacity.kind = k;
		packing->kinds[k].nodes = nodes_of_kind[k];
	}
	weigh_cluster(packing);

	/* Any node as large will do, so a node is never cheaper than one that it could replace. */
	for (uint32_t k = 0; k < kinds; k++) {
		struct berth_appetite whole_node = { .cpus = capacity[k].cpus,
						     .memory = capacity[k].memory,
						     .gpus = capacity[k].gpus,
						     .kinds = UINT64_MAX };

		add_demand(packing, &packing->whole_nodes, whole_node, nodes_of_kind[k]);
	}
	start_epoch(packing);
	return packing;
}

void berth_packing_destroy(struct berth_packing *packing)
{
	free(packing);
}

void berth_packing_learn(struct berth_packing *packing, const struct berth_appetite *appetite,
			 uint32_t nodes)
{
	add_demand(packing, &packing->seen, *appetite, nodes);
	if (++packing->jobs % HALF_LIFE == 0)
		berth_mix_fade(&packing->seen);
	if (packing->jobs >= packing->epoch_ends)
		start_epoch(packing);
}

uint64_t berth_packing_epoch(const struct berth_packing *packing)
{
	return packing->epoch;
}

static void copy_prices(const struct berth_packing *packing, struct kind *kind)
{
	for (uint32_t i = 0; i < PRICED_SHAPES; i++) {
		const struct priced_shape *shape = &packing->priced[i];
		bool wanted = i < packing->priced_count &&
			      can_ever_run(&kind->capacity, &shape->appetite);

		kind->prices[i / LANES][i % LANES] = wanted ? shape->price : 0;
	}
	kind->epoch = packing->epoch;
}

static lanes only_where(lane_mask mask, lanes values)
{
	return (lanes)(mask & (lane_mask)values);
}

/* Compilers make one instruction of this loop. */
static lanes lesser(lanes a, lanes b)
{
	lanes result;

	for (int i = 0; i < LANES; i++)
		result[i] = a[i] < b[i] ? a[i] : b[i];
	return result;
}

static float worth_of(const struct berth_packing *packing, const struct berth_room *room)
{
	const lanes *prices = packing->kinds[room->kind].prices;
	float cpus = (float)room->cpus;
	/* Never quite 0, or a shape that needs no memory would find too little. */
	float memory = (float)room->memory + 0.5F;
	lanes gpus = (lanes){ 0 } + (float)room->gpus;
	lanes sum = { 0 };

	for (uint32_t b = 0; b * LANES < packing->priced_count; b++) {
		const struct block *block = &packing->blocks[b];
		lanes parts = { 0 };

		for (uint32_t i = 0; i < room->partial_count; i++) {
			lanes part = (lanes){ 0 } + (float)room->partial[i];

			parts += only_where(part >= block->least_part, part);
		}

		lanes by_gpus =
			(gpus + parts * (1.0F / WHOLE_GPU)) * block->per_gpu + block->without_gpus;
		lanes by_host = lesser(cpus * block->per_cpu, memory * block->per_megabyte);
		lanes fit = lesser(by_gpus, by_host);
		lane_mask fits = fit >= 1;
		lanes places = only_where(fits, lesser(by_gpus, by_host * block->slack)) +
			       only_where(~fits, NEAR_MISS * fit * fit);

		sum += prices[b] * places;
	}
	return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

/* What best fit minimises. */
static float left_over(const struct berth_packing *packing, const struct berth_room *room)
{
	uint32_t parts = 0;

	for (uint32_t i = 0; i < room->partial_count; i++)
		parts += room->partial[i];
	return (float)room->gpus + (float)parts / WHOLE_GPU +
	       (float)room->cpus * packing->cpu_worth;
}

/* Higher for a better room to leave behind. */
static float merit_of(const struct berth_packing *packing, const struct berth_room *room)
{
	return worth_of(packing, room) - BEST_FIT * left_over(packing, room);
}

/* The best merit that `room` can keep when it gives up `share` of one GPU. */
static float choose_device(const struct berth_packing *packing, struct berth_room *room,
			   uint32_t share, uint32_t *device)
{
	uint32_t fresh = room->partial_count;
	float best = -UNLIMITED;

	*device = fresh;
	for (uint32_t i = 0; i < fresh; i++) {
		uint16_t part = room->partial[i];

		if (part < share || (*device != fresh && part == room->partial[*device]))
			continue;
		room->partial[i] = (uint16_t)(part - share);

		float merit =
			merit_of(packing, room) - BEST_FIT * (float)(part - share) / WHOLE_GPU;

		room->partial[i] = part;
		if (merit > best) {
			best = merit;
			*device = i;
		}
	}
	if (!room->gpus)
		return best;

	room->gpus--;
	if (fresh < BERTH_PACKING_DEVICES)
		room->partial[room->partial_count++] = (uint16_t)(WHOLE_GPU - share);

	float merit = merit_of(packing, room) - BEST_FIT * (float)(WHOLE_GPU - share) / WHOLE_GPU;

	if (merit <= best)
		return best;
	*device = fresh;
	return merit;
}

static uint64_t less(uint64_t amount, uint64_t taken)
{
	return amount > taken ? amount - taken : 0;
}

int64_t berth_packing_cost(struct berth_packing *packing, const struct berth_room *room,
			   const struct berth_appetite *appetite, uint32_t *device)
{
	struct kind *kind = &packing->kinds[room->kind];
	struct berth_room after = *room;

	if (kind->epoch != packing->epoch)
		copy_prices(packing, kind);
	after.cpus = (uint32_t)less(room->cpus, appetite->cpus);
	after.memory = less(room->memory, appetite->memory);
	after.gpus = (uint32_t)less(room->gpus, appetite->gpus);

	float cost = worth_of(packing, room);

	if (appetite->share && !appetite->gpus)
		cost -= choose_device(packing, &after, appetite->share, device);
	else
		cost -= merit_of(packing, &after);

	cost = cost > MOST_WORTH ? MOST_WORTH : cost < -MOST_WORTH ? -MOST_WORTH : cost;
	return (int64_t)(cost * WORTH_SCALE) * RARITY_STEPS + kind->rarity;
}
