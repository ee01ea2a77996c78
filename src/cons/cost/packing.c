/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node's free resources are worth what the usual requests could make of them, and a placement
 * costs the worth that it destroys. Worth is counted in GPUs. Sums are taken in a fixed order, so
 * the same history always gives the same costs.
 */
#include "cons/cost/histogram.h"
#include "core/arithmetic.h"

#include <berth/packing.h>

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
#define CPU_MEMORY_WORTH 0.25F
/* The price of a place for a share, in GPUs: high, since a sliver left on a GPU is lost. */
#define SHARE_WORTH 12
/* Free GPUs keep their worth while they have 1/slack of the CPUs and memory that a request would
 * want beside them, because leaner jobs can make up the difference. */
#define GPU_SLACK 2
#define SHARE_SLACK 4
/* What free resources are worth to a request that all but fits: one job ending may be enough. */
#define NEAR_MISS 0.75F
/* The weight of plain best fit, which decides where the usual requests are indifferent. */
#define BEST_FIT (1.0F / 256)

/* A cost is worth in fixed point, and below that the rarity of the class of node. */
#define WORTH_SCALE 0x1p26F
#define MOST_WORTH 0x1p16F
#define RARITY_STEPS 1024

#define PRICED_BINS 48
#define LANES 4
#define BLOCKS (PRICED_BINS / LANES)

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef int32_t lane_mask __attribute__((vector_size(LANES * sizeof(int32_t))));

/* One bin to a lane, as factors that turn a free amount into a number of places. */
struct block {
	lanes per_cpu;
	lanes per_megabyte;
	lanes per_gpu;
	lanes without_gpus; /* UNLIMITED for a bin that needs none */
	lanes least_part;   /* the smallest part of a GPU that is of use to it */
	lanes slack;
};

struct priced_bin {
	struct berth_footprint footprint;
	float weight;
	float price; /* of one place */
};

struct node_class {
	struct berth_free_resources capacity;
	uint32_t nodes;
	uint32_t rarity;
	float gpus_per_cpu; /* how many free GPUs a free CPU is presumed to keep in use */
	float gpus_per_megabyte;
	uint64_t epoch;	      /* of the prices, which are copied here when first needed */
	lanes prices[BLOCKS]; /* 0 for a bin that can never run here */
};

struct berth_packing {
	struct berth_histogram seen;
	struct berth_histogram whole_nodes;
	uint64_t jobs;
	uint32_t gpu_jobs;		    /* these two fade with the histogram */
	uint32_t heavy_jobs[MOST_GPUS + 1]; /* by their GPUs; shares are at 0 */
	uint64_t epoch;
	uint64_t epoch_ends; /* at this many jobs */
	float gpus;
	float cpu_worth;
	float megabyte_worth;
	float cpus_per_gpu; /* the least of any class */
	float megabytes_per_gpu;
	float stranded_price;
	uint32_t priced_count;
	struct priced_bin priced[PRICED_BINS];
	struct block blocks[BLOCKS];
	uint32_t class_count;
	struct node_class classes[];
};

static uint64_t at_most(uint64_t limit, uint64_t available, uint64_t each)
{
	return each && available / each < limit ? available / each : limit;
}

static bool can_ever_run(const struct berth_free_resources *capacity,
			 const struct berth_footprint *footprint)
{
	return footprint->classes >> capacity->node_class % 64 & 1 &&
	       footprint->cpus <= capacity->cpus && footprint->memory <= capacity->memory &&
	       footprint->gpus <= capacity->gpus && (!footprint->share || capacity->gpus);
}

static uint64_t places_on_node(const struct berth_free_resources *capacity,
			       const struct berth_footprint *footprint)
{
	if (!can_ever_run(capacity, footprint))
		return 0;

	uint64_t places = capacity->cpus / footprint->cpus;

	places = at_most(places, capacity->memory, footprint->memory);
	return at_most(places, capacity->gpus, footprint->gpus);
}

static float places_in_cluster(const struct berth_packing *packing,
			       const struct berth_footprint *footprint)
{
	float total = 0;

	for (uint32_t k = 0; k < packing->class_count; k++) {
		const struct node_class *node_class = &packing->classes[k];

		total += (float)places_on_node(&node_class->capacity, footprint) *
			 (float)node_class->nodes;
	}
	if (!footprint->share || total < 1)
		return total;

	/* Shares are priced high already. Were they also dearer for being hard to place, they would
	 * outweigh wide jobs, which would then find no empty node. */
	uint32_t to_a_gpu = WHOLE_GPU / footprint->share;

	return packing->gpus * (float)to_a_gpu;
}

/* False if no node could take it. */
static bool count_request(const struct berth_packing *packing, struct berth_histogram *histogram,
			  struct berth_footprint footprint, uint32_t nodes)
{
	if (!footprint.cpus)
		footprint.cpus = 1;
	if (footprint.gpus)
		footprint.share = 0;
	if (footprint.share > WHOLE_GPU)
		return false;

	struct berth_histogram_bin *bin = berth_histogram_find(histogram, &footprint);

	if (!bin) {
		float places = places_in_cluster(packing, &footprint);

		if (places < 1)
			return false;
		bin = berth_histogram_add(histogram, &footprint, places);
	}
	bin->frequency += (float)nodes;
	return true;
}

static float size_in_gpus(const struct berth_packing *packing,
			  const struct berth_footprint *footprint)
{
	if (footprint->gpus)
		return (float)footprint->gpus;
	if (footprint->share)
		return (float)footprint->share / WHOLE_GPU;

	float cpus = (float)footprint->cpus * packing->cpu_worth;
	float memory = (float)footprint->memory * packing->megabyte_worth;

	return cpus > memory ? cpus : memory;
}

/* Keeps the bins that are asked for most often for each place, heaviest first. */
static void rank_bin(struct berth_packing *packing, const struct berth_histogram_bin *bin,
		     float frequency)
{
	float size = size_in_gpus(packing, &bin->footprint);
	float weight = frequency / bin->places * (bin->footprint.share ? SHARE_WORTH / size : 1);
	uint32_t rank = packing->priced_count;

	if (weight <= 0)
		return;
	if (rank < PRICED_BINS)
		packing->priced_count++;
	else if (weight <= packing->priced[--rank].weight)
		return;
	for (; rank && packing->priced[rank - 1].weight < weight; rank--)
		packing->priced[rank] = packing->priced[rank - 1];
	packing->priced[rank] = (struct priced_bin){ bin->footprint, weight, weight * size };
}

/* Rounded up, so that an exact fit never comes to less than one place. */
static float reciprocal(float amount)
{
	return amount > 0 ? (1 + 0x1p-21F) / amount : UNLIMITED;
}

static void fill_lane(struct block *block, uint32_t lane, const struct berth_footprint *footprint)
{
	float part = (float)footprint->share / WHOLE_GPU;
	float gpus = (float)footprint->gpus + part;

	block->per_cpu[lane] = reciprocal((float)footprint->cpus);
	block->per_megabyte[lane] = reciprocal((float)footprint->memory);
	block->per_gpu[lane] = reciprocal(gpus);
	block->without_gpus[lane] = gpus > 0 ? 0 : UNLIMITED;
	block->least_part[lane] = footprint->share ? (float)footprint->share : UNLIMITED;
	block->slack[lane] = footprint->gpus ? GPU_SLACK : footprint->share ? SHARE_SLACK : 1;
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
	const struct berth_histogram *seen = &packing->seen;
	const struct berth_histogram *whole_nodes = &packing->whole_nodes;
	float presumed = PRESUMED_JOBS;
	float total_weight = 0;

	packing->priced_count = 0;
	for (uint32_t i = 0; i < seen->count; i++) {
		rank_bin(packing, &seen->bins[i], seen->bins[i].frequency);
		presumed += seen->bins[i].frequency * PRESUMED_PART;
	}
	for (uint32_t i = 0; i < whole_nodes->count; i++)
		rank_bin(packing, &whole_nodes->bins[i], presumed / (float)whole_nodes->count);

	for (uint32_t i = 0; i < packing->priced_count; i++)
		total_weight += packing->priced[i].weight;
	for (uint32_t i = 0; i < packing->priced_count; i++) {
		packing->priced[i].price /= total_weight;
		fill_lane(&packing->blocks[i / LANES], i % LANES, &packing->priced[i].footprint);
	}

	packing->stranded_price = price_of_stranding(packing);
	packing->epoch++;
	packing->epoch_ends = packing->jobs + at_most(LONGEST_EPOCH, packing->jobs, 1);
}

/* Relates CPUs and memory to GPUs, and classes to each other. */
static void weigh_cluster(struct berth_packing *packing)
{
	float nodes = 0, cpus = 0, memory = 0, gpus = 0;

	for (uint32_t k = 0; k < packing->class_count; k++) {
		const struct node_class *node_class = &packing->classes[k];

		nodes += (float)node_class->nodes;
		cpus += (float)node_class->nodes * (float)node_class->capacity.cpus;
		memory += (float)node_class->nodes * (float)node_class->capacity.memory;
		gpus += (float)node_class->nodes * (float)node_class->capacity.gpus;
	}

	float cpu_memory_worth = CPU_MEMORY_WORTH * (gpus > 0 ? gpus : nodes);

	packing->gpus = gpus;
	packing->cpu_worth = cpus > 0 ? cpu_memory_worth / cpus : 0;
	packing->megabyte_worth = memory > 0 ? cpu_memory_worth / memory : 0;
	for (uint32_t k = 0; k < packing->class_count; k++)
		packing->classes[k].rarity = RARITY_STEPS / (packing->classes[k].nodes + 1ULL);
}

static float least_of(float a, float b)
{
	return a < b ? a : b;
}

/* A GPU is presumed to want its part of its node, or of the average node if that is less. */
static void presume_needs(struct berth_packing *packing)
{
	float all_cpus = 0, all_memory = 0;

	for (uint32_t k = 0; k < packing->class_count; k++) {
		const struct node_class *node_class = &packing->classes[k];

		if (!node_class->capacity.gpus)
			continue;
		all_cpus += (float)node_class->nodes * (float)node_class->capacity.cpus;
		all_memory += (float)node_class->nodes * (float)node_class->capacity.memory;
	}
	packing->cpus_per_gpu = packing->megabytes_per_gpu = UNLIMITED;
	for (uint32_t k = 0; k < packing->class_count; k++) {
		struct node_class *node_class = &packing->classes[k];
		const struct berth_free_resources *node = &node_class->capacity;

		if (!node->gpus || !node_class->nodes)
			continue;

		float gpus = (float)node->gpus;
		float cpus = least_of((float)node->cpus / gpus, all_cpus / packing->gpus);
		float memory = least_of((float)node->memory / gpus, all_memory / packing->gpus);

		node_class->gpus_per_cpu = GPU_SLACK * reciprocal(cpus);
		node_class->gpus_per_megabyte = GPU_SLACK * reciprocal(memory);
		packing->cpus_per_gpu = least_of(packing->cpus_per_gpu, cpus);
		packing->megabytes_per_gpu = least_of(packing->megabytes_per_gpu, memory);
	}
}

struct berth_packing *berth_packing_create(const struct berth_free_resources *capacity,
					   const uint32_t *nodes_of_class, uint32_t classes)
{
	struct berth_packing *packing =
		calloc(1, sizeof(*packing) + classes * sizeof(struct node_class));

	if (!packing)
		return NULL;
	packing->class_count = classes;
	for (uint32_t k = 0; k < classes; k++) {
		packing->classes[k].capacity = capacity[k];
		packing->classes[k].capacity.node_class = k;
		packing->classes[k].nodes = nodes_of_class[k];
	}
	weigh_cluster(packing);
	presume_needs(packing);

	/* Any node as large will do, so a node is never cheaper than one that it could replace. */
	for (uint32_t k = 0; k < classes; k++) {
		struct berth_footprint whole_node = { .cpus = capacity[k].cpus,
						      .memory = capacity[k].memory,
						      .gpus = capacity[k].gpus,
						      .classes = UINT64_MAX };

		count_request(packing, &packing->whole_nodes, whole_node, nodes_of_class[k]);
	}
	start_epoch(packing);
	return packing;
}

void berth_packing_destroy(struct berth_packing *packing)
{
	free(packing);
}

/* With a share for its part of a GPU. */
static float gpus_of(const struct berth_footprint *footprint)
{
	return footprint->gpus ? (float)footprint->gpus : (float)footprint->share / WHOLE_GPU;
}

/* A job is heavy if it takes more CPUs or memory with each GPU than some node has. */
static void count_gpu_job(struct berth_packing *packing, const struct berth_footprint *footprint)
{
	float gpus = gpus_of(footprint);

	packing->gpu_jobs++;
	if ((float)footprint->cpus > gpus * packing->cpus_per_gpu ||
	    (float)footprint->memory > gpus * packing->megabytes_per_gpu)
		packing->heavy_jobs[footprint->gpus < MOST_GPUS ? footprint->gpus : MOST_GPUS]++;
}

static void fade(struct berth_packing *packing)
{
	berth_histogram_fade(&packing->seen);
	packing->gpu_jobs /= 2;
	for (uint32_t gpus = 0; gpus <= MOST_GPUS; gpus++)
		packing->heavy_jobs[gpus] /= 2;
}

void berth_packing_learn(struct berth_packing *packing, const struct berth_footprint *footprint,
			 uint32_t nodes)
{
	if (count_request(packing, &packing->seen, *footprint, nodes) &&
	    (footprint->gpus || footprint->share))
		count_gpu_job(packing, footprint);
	if (++packing->jobs % HALF_LIFE == 0)
		fade(packing);
	if (packing->jobs >= packing->epoch_ends)
		start_epoch(packing);
}

uint64_t berth_packing_epoch(const struct berth_packing *packing)
{
	return packing->epoch;
}

static void copy_prices(const struct berth_packing *packing, struct node_class *node_class)
{
	for (uint32_t i = 0; i < PRICED_BINS; i++) {
		const struct priced_bin *bin = &packing->priced[i];
		bool wanted = i < packing->priced_count &&
			      can_ever_run(&node_class->capacity, &bin->footprint);

		node_class->prices[i / LANES][i % LANES] = wanted ? bin->price : 0;
	}
	node_class->epoch = packing->epoch;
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

static float worth_of(const struct berth_packing *packing,
		      const struct berth_free_resources *resources)
{
	const lanes *prices = packing->classes[resources->node_class].prices;
	float cpus = (float)resources->cpus;
	/* Never quite 0, or a bin that needs no memory would find too little. */
	float memory = (float)resources->memory + 0.5F;
	lanes gpus = (lanes){ 0 } + (float)resources->gpus;
	lanes sum = { 0 };

	for (uint32_t b = 0; b * LANES < packing->priced_count; b++) {
		const struct block *block = &packing->blocks[b];
		lanes parts = { 0 };

		for (uint32_t i = 0; i < resources->partial_count; i++) {
			lanes part = (lanes){ 0 } + (float)resources->partial[i];

			parts += only_where(part >= block->least_part, part);
		}

		lanes by_gpus =
			(gpus + parts * (1.0F / WHOLE_GPU)) * block->per_gpu + block->without_gpus;
		lanes by_cpus_or_memory =
			lesser(cpus * block->per_cpu, memory * block->per_megabyte);
		lanes fit = lesser(by_gpus, by_cpus_or_memory);
		lane_mask fits = fit >= 1;
		lanes places = only_where(fits, lesser(by_gpus, by_cpus_or_memory * block->slack)) +
			       only_where(~fits, NEAR_MISS * fit * fit);

		sum += prices[b] * places;
	}
	return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

static float free_gpus(const struct berth_free_resources *resources)
{
	uint32_t parts = 0;

	for (uint32_t i = 0; i < resources->partial_count; i++)
		parts += resources->partial[i];
	return (float)resources->gpus + (float)parts / WHOLE_GPU;
}

/* What best fit minimises. */
static float left_over(const struct berth_packing *packing,
		       const struct berth_free_resources *resources)
{
	return free_gpus(resources) + (float)resources->cpus * packing->cpu_worth;
}

/* Higher where what is left free is of more use. */
static float merit_of(const struct berth_packing *packing,
		      const struct berth_free_resources *resources)
{
	return worth_of(packing, resources) - BEST_FIT * left_over(packing, resources);
}

/* The best merit that `resources` can keep when it gives up `share` of one GPU. */
static float choose_device(const struct berth_packing *packing,
			   struct berth_free_resources *resources, uint32_t share, uint32_t *device)
{
	uint32_t fresh = resources->partial_count;
	float best = -UNLIMITED;

	*device = fresh;
	for (uint32_t i = 0; i < fresh; i++) {
		uint16_t part = resources->partial[i];

		if (part < share || (*device != fresh && part == resources->partial[*device]))
			continue;
		resources->partial[i] = (uint16_t)(part - share);

		float merit =
			merit_of(packing, resources) - BEST_FIT * (float)(part - share) / WHOLE_GPU;

		resources->partial[i] = part;
		if (merit > best) {
			best = merit;
			*device = i;
		}
	}
	if (!resources->gpus)
		return best;

	resources->gpus--;
	if (fresh < BERTH_PACKING_DEVICES)
		resources->partial[resources->partial_count++] = (uint16_t)(WHOLE_GPU - share);

	float merit =
		merit_of(packing, resources) - BEST_FIT * (float)(WHOLE_GPU - share) / WHOLE_GPU;

	if (merit <= best)
		return best;
	*device = fresh;
	return merit;
}

static int64_t fixed_point(float worth)
{
	worth = worth > MOST_WORTH ? MOST_WORTH : worth < -MOST_WORTH ? -MOST_WORTH : worth;
	return (int64_t)(worth * WORTH_SCALE) * RARITY_STEPS;
}

/* How many of `gpus` lack the CPUs or memory that they are presumed to need. */
static float stranded_of(const struct node_class *node_class, float gpus, uint64_t cpus,
			 uint64_t memory)
{
	float served = least_of((float)cpus * node_class->gpus_per_cpu,
				((float)memory + 0.5F) * node_class->gpus_per_megabyte);

	return gpus - least_of(gpus, served);
}

int64_t berth_packing_stranding(const struct berth_packing *packing,
				const struct berth_free_resources *resources,
				const struct berth_footprint *footprint)
{
	const struct node_class *node_class = &packing->classes[resources->node_class];

	if (packing->stranded_price <= 0 || !node_class->capacity.gpus)
		return 0;

	float gpus = free_gpus(resources);
	float before = stranded_of(node_class, gpus, resources->cpus, resources->memory);
	float after = stranded_of(node_class, gpus - gpus_of(footprint),
				  berth_less(resources->cpus, footprint->cpus),
				  berth_less(resources->memory, footprint->memory));

	return fixed_point(packing->stranded_price * (after - before));
}

int64_t berth_packing_cost(struct berth_packing *packing,
			   const struct berth_free_resources *resources,
			   const struct berth_footprint *footprint, uint32_t *device)
{
	struct node_class *node_class = &packing->classes[resources->node_class];
	struct berth_free_resources after = *resources;
	uint32_t unwanted;

	if (node_class->epoch != packing->epoch)
		copy_prices(packing, node_class);
	after.cpus = (uint32_t)berth_less(resources->cpus, footprint->cpus);
	after.memory = berth_less(resources->memory, footprint->memory);
	after.gpus = (uint32_t)berth_less(resources->gpus, footprint->gpus);

	float cost = worth_of(packing, resources);

	if (footprint->share && !footprint->gpus)
		cost -= choose_device(packing, &after, footprint->share,
				      device ? device : &unwanted);
	else
		cost -= merit_of(packing, &after);

	return fixed_point(cost) + node_class->rarity +
	       (packing->stranded_price > 0 ? berth_packing_stranding(packing, resources, footprint)
					    : 0);
}
