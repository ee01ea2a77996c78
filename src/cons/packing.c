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

/* The first price of a stranded GPU: more than an empty node is worth, so that it comes first. */
#define STRANDED_WORTH 64
/* That price falls to nothing over this many jobs that show what else GPUs are wanted for. */
#define ENOUGH_JOBS 32
/* Jobs are told apart by their GPUs on a node, up to this many. */
#define MOST_GPUS 16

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
	float gpus_per_cpu; /* how many free GPUs a free CPU is presumed to keep in use */
	float gpus_per_megabyte;
	uint64_t epoch;	      /* of the prices, which are copied here when first needed */
	lanes prices[BLOCKS]; /* 0 for a shape that can never run here */
};

struct berth_packing {
	struct berth_mix seen;
	struct berth_mix whole_nodes;
	uint64_t jobs;
	uint32_t gpu_jobs;		    /* these two fade with the mix */
	uint32_t heavy_jobs[MOST_GPUS + 1]; /* by their GPUs; shares are at 0 */
	uint64_t epoch;
	uint64_t epoch_ends; /* at this many jobs */
	float gpus;
	float cpu_worth;
	float megabyte_worth;
	float cpus_per_gpu; /* the least of any kind */
	float megabytes_per_gpu;
	float stranded_price;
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

/* False if no node could take it. */
static bool add_demand(const struct berth_packing *packing, struct berth_mix *mix,
		       struct berth_appetite appetite, uint32_t nodes)
{
	if (!appetite.cpus)
		appetite.cpus = 1;
	if (appetite.gpus)
		appetite.share = 0;
	if (appetite.share > WHOLE_GPU)
		return false;

	struct berth_mix_shape *shape = berth_mix_find(mix, &appetite);

	if (!shape) {
		float places = places_in_cluster(packing, &appetite);

		if (places < 1)
			return false;
		shape = berth_mix_add(mix, &appetite, places);
	}
	shape->demand += (float)nodes;
	return true;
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

/*
 * Heavy jobs of one width, or jobs without GPUs, teach neither what a stranded GPU loses nor what
 * the other nodes are needed for. Until other jobs do, stranding has a price of its own.
 */
static float price_of_stranding(const struct berth_packing *packing)
{
	uint32_t alike = 0;

	for (uint32_t gpus = 0; gpus <= MOST_GPUS; gpus++)
		if (packing->heavy_jobs[gpus] > alike)
			alike = packing->heavy_jobs[gpus];

	uint32_t others = packing->gpu_jobs - alike;

	return others < ENOUGH_JOBS ? STRANDED_WORTH * (1 - (float)others / ENOUGH_JOBS) : 0;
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

	packing->stranded_price = price_of_stranding(packing);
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

static float least_of(float a, float b)
{
	return a < b ? a : b;
}

/* A GPU is presumed to want its part of its node, or of the average node if that is less. */
static void presume_needs(struct berth_packing *packing)
{
	float all_cpus = 0, all_memory = 0;

	for (uint32_t k = 0; k < packing->kind_count; k++) {
		const struct kind *kind = &packing->kinds[k];

		if (!kind->capacity.gpus)
			continue;
		all_cpus += (float)kind->nodes * (float)kind->capacity.cpus;
		all_memory += (float)kind->nodes * (float)kind->capacity.memory;
	}
	packing->cpus_per_gpu = packing->megabytes_per_gpu = UNLIMITED;
	for (uint32_t k = 0; k < packing->kind_count; k++) {
		struct kind *kind = &packing->kinds[k];
		const struct berth_room *node = &kind->capacity;

		if (!node->gpus || !kind->nodes)
			continue;

		float gpus = (float)node->gpus;
		float cpus = least_of((float)node->cpus / gpus, all_cpus / packing->gpus);
		float memory = least_of((float)node->memory / gpus, all_memory / packing->gpus);

		kind->gpus_per_cpu = GPU_SLACK * reciprocal(cpus);
		kind->gpus_per_megabyte = GPU_SLACK * reciprocal(memory);
		packing->cpus_per_gpu = least_of(packing->cpus_per_gpu, cpus);
		packing->megabytes_per_gpu = least_of(packing->megabytes_per_gpu, memory);
	}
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
	presume_needs(packing);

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

/* With a share for its part of a GPU. */
static float gpus_of(const struct berth_appetite *appetite)
{
	return appetite->gpus ? (float)appetite->gpus : (float)appetite->share / WHOLE_GPU;
}

/* A job is heavy if it takes more CPUs or memory with each GPU than some node has. */
static void count_gpu_job(struct berth_packing *packing, const struct berth_appetite *appetite)
{
	float gpus = gpus_of(appetite);

	packing->gpu_jobs++;
	if ((float)appetite->cpus > gpus * packing->cpus_per_gpu ||
	    (float)appetite->memory > gpus * packing->megabytes_per_gpu)
		packing->heavy_jobs[appetite->gpus < MOST_GPUS ? appetite->gpus : MOST_GPUS]++;
}

static void fade(struct berth_packing *packing)
{
	berth_mix_fade(&packing->seen);
	packing->gpu_jobs /= 2;
	for (uint32_t gpus = 0; gpus <= MOST_GPUS; gpus++)
		packing->heavy_jobs[gpus] /= 2;
}

void berth_packing_learn(struct berth_packing *packing, const struct berth_appetite *appetite,
			 uint32_t nodes)
{
	if (add_demand(packing, &packing->seen, *appetite, nodes) &&
	    (appetite->gpus || appetite->share))
		count_gpu_job(packing, appetite);
	if (++packing->jobs % HALF_LIFE == 0)
		fade(packing);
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

static float free_gpus(const struct berth_room *room)
{
	uint32_t parts = 0;

	for (uint32_t i = 0; i < room->partial_count; i++)
		parts += room->partial[i];
	return (float)room->gpus + (float)parts / WHOLE_GPU;
}

/* What best fit minimises. */
static float left_over(const struct berth_packing *packing, const struct berth_room *room)
{
	return free_gpus(room) + (float)room->cpus * packing->cpu_worth;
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

static int64_t fixed_point(float worth)
{
	worth = worth > MOST_WORTH ? MOST_WORTH : worth < -MOST_WORTH ? -MOST_WORTH : worth;
	return (int64_t)(worth * WORTH_SCALE) * RARITY_STEPS;
}

/* How many of `gpus` lack the CPUs or memory that they are presumed to need. */
static float stranded_of(const struct kind *kind, float gpus, uint64_t cpus, uint64_t memory)
{
	float served = least_of((float)cpus * kind->gpus_per_cpu,
				((float)memory + 0.5F) * kind->gpus_per_megabyte);

	return gpus - least_of(gpus, served);
}

int64_t berth_packing_stranding(const struct berth_packing *packing, const struct berth_room *room,
				const struct berth_appetite *appetite)
{
	const struct kind *kind = &packing->kinds[room->kind];

	if (packing->stranded_price <= 0 || !kind->capacity.gpus)
		return 0;

	float gpus = free_gpus(room);
	float before = stranded_of(kind, gpus, room->cpus, room->memory);
	float after = stranded_of(kind, gpus - gpus_of(appetite), less(room->cpus, appetite->cpus),
				  less(room->memory, appetite->memory));

	return fixed_point(packing->stranded_price * (after - before));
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

	return fixed_point(cost) + kind->rarity +
	       (packing->stranded_price > 0 ? berth_packing_stranding(packing, room, appetite) : 0);
}
