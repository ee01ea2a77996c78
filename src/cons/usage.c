/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records which job holds what. */
#include "index.h"

#define FIRST_BUCKETS 1024
#define FIRST_HOLDINGS 4

static struct berth_tenant **bucket_of(const struct berth_tenants *tenants, const void *key)
{
	uint64_t address = (uintptr_t)key;

	return &tenants->buckets[berth_hash(0, &address, sizeof(address)) &
				 (tenants->bucket_count - 1)];
}

static void link_tenant(struct berth_tenants *tenants, struct berth_tenant *tenant)
{
	struct berth_tenant **bucket = bucket_of(tenants, tenant->job.key);

	tenant->next = *bucket;
	*bucket = tenant;
}

static bool make_room_for_tenant(struct berth_tenants *tenants)
{
	if (tenants->count < tenants->bucket_count / 2)
		return true;

	uint32_t count = tenants->bucket_count ? 4 * tenants->bucket_count : FIRST_BUCKETS;
	struct berth_tenant **buckets = calloc(count, sizeof(struct berth_tenant *));

	if (!buckets)
		return false;
	free(tenants->buckets);
	tenants->buckets = buckets;
	tenants->bucket_count = count;
	for (uint32_t i = 0; i < tenants->entries; i++)
		if (tenants->calendar[i].tenant)
			link_tenant(tenants, tenants->calendar[i].tenant);
	return true;
}

static bool make_room_for_holding(struct berth_host *host)
{
	if (host->count < host->room)
		return true;

	uint32_t room = host->room ? 2 * host->room : FIRST_HOLDINGS;
	char *holdings = realloc(host->holdings, (size_t)room * host->kind->holding_size);

	if (!holdings)
		return false;
	host->holdings = holdings;
	host->room = room;
	return true;
}

struct berth_tenant *berth_tenant_find(const struct berth_cluster *cluster, const void *key)
{
	struct berth_tenant *tenant =
		cluster->tenants.count ? *bucket_of(&cluster->tenants, key) : NULL;

	while (tenant && tenant->job.key != key)
		tenant = tenant->next;
	return tenant;
}

bool berth_cluster_holds(const struct berth_cluster *cluster, const void *key)
{
	return berth_tenant_find(cluster, key);
}

uint32_t berth_cluster_job_count(const struct berth_cluster *cluster)
{
	return cluster->tenants.count;
}

uint32_t berth_cluster_jobs_on(const struct berth_cluster *cluster, uint32_t node)
{
	return cluster->hosts[node].count;
}

void *berth_cluster_job_on(const struct berth_cluster *cluster, uint32_t node, uint32_t place)
{
	return berth_holding_at(&cluster->hosts[node], place)->tenant->job.key;
}

/* Opens a gap where a holding with this end belongs. There must be room. */
static struct berth_holding *open_holding(struct berth_host *host, int64_t end)
{
	uint32_t index = host->count;

	while (index && berth_holding_at(host, index - 1)->end > end)
		index--;
	if (index < host->count)
		memmove(berth_holding_at(host, index + 1), berth_holding_at(host, index),
			(size_t)(host->count - index) * host->kind->holding_size);
	host->count++;
	return berth_holding_at(host, index);
}

/* Takes a tenant's holding out of the list, for good unless `saved` is set to get a copy. */
static void close_holding(struct berth_host *host, const struct berth_tenant *tenant, void *saved)
{
	uint32_t index = 0;

	while (berth_holding_at(host, index)->tenant != tenant)
		index++;
	if (saved)
		memcpy(saved, berth_holding_at(host, index), host->kind->holding_size);
	else
		host->print -= berth_holding_print(host, berth_holding_at(host, index));
	host->count--;
	memmove(berth_holding_at(host, index), berth_holding_at(host, index + 1),
		(size_t)(host->count - index) * host->kind->holding_size);
}

static void hold(struct berth_host *host, struct berth_tenant *tenant,
		 const struct berth_share *share)
{
	const struct berth_kind *kind = host->kind;
	struct berth_holding *holding = open_holding(host, tenant->job.end);

	*holding = (struct berth_holding){
		.tenant = tenant,
		.end = tenant->job.end,
		.memory = share->memory,
		.partition = tenant->job.partition,
		.sharing = (uint8_t)tenant->job.sharing,
		.suspended = tenant->job.suspended,
		.whole_blocks = tenant->job.whole_blocks,
	};
	for (uint32_t word = 0; word < kind->words; word++)
		holding->data[word] = share->cores[word];
	for (uint32_t slot = 0; slot < kind->node.slot_count; slot++)
		holding->data[kind->words + slot] = berth_consumed(kind, share, slot);
	host->print += berth_holding_print(host, holding);
}

bool berth_cluster_add(struct berth_cluster *cluster, const struct berth_job *job,
		       const struct berth_allocation *allocation)
{
	struct berth_tenants *tenants = &cluster->tenants;

	berth_cluster_remove(cluster, job->key);
	for (uint32_t i = 0; i < allocation->count; i++)
		if (!make_room_for_holding(&cluster->hosts[allocation->shares[i].node]))
			return false;

	struct berth_tenant *tenant =
		malloc(sizeof(*tenant) + allocation->count * sizeof(uint32_t));

	if (!tenant)
		return false;
	*tenant = (struct berth_tenant){ .job = *job, .node_count = allocation->count };
	if (!make_room_for_tenant(tenants) || !berth_calendar_add(tenants, tenant)) {
		free(tenant);
		return false;
	}
	link_tenant(tenants, tenant);
	tenants->count++;
	tenants->holdings += allocation->count;
	tenants->whole_block_jobs += job->whole_blocks;
	for (uint32_t i = 0; i < allocation->count; i++) {
		uint32_t node = allocation->shares[i].node;

		tenant->nodes[i] = node;
		hold(&cluster->hosts[node], tenant, &allocation->shares[i]);
		berth_bits_set(cluster->changed, node);
	}
	berth_views_touch(cluster, tenant, false);
	return true;
}

bool berth_cluster_remove(struct berth_cluster *cluster, const void *key)
{
	struct berth_tenants *tenants = &cluster->tenants;
	struct berth_tenant *tenant = berth_tenant_find(cluster, key);

	if (!tenant)
		return false;

	struct berth_tenant **link = bucket_of(tenants, key);

	while (*link != tenant)
		link = &(*link)->next;
	*link = tenant->next;
	tenants->calendar[tenant->place].tenant = NULL;
	tenants->count--;
	tenants->holdings -= tenant->node_count;
	tenants->whole_block_jobs -= tenant->job.whole_blocks;
	if (tenant->eviction)
		cluster->offered[tenant->victim].tenant = NULL;
	for (uint32_t i = 0; i < tenant->node_count; i++) {
		close_holding(&cluster->hosts[tenant->nodes[i]], tenant, NULL);
		berth_bits_set(cluster->changed, tenant->nodes[i]);
	}
	berth_views_touch(cluster, tenant, false);
	free(tenant);
	return true;
}

static void move_end(struct berth_cluster *cluster, struct berth_tenant *tenant, int64_t end)
{
	/* The draft state is idle here, and is never smaller than a holding. */
	struct berth_holding *saved = (void *)cluster->states.draft;

	for (uint32_t i = 0; i < tenant->node_count; i++) {
		struct berth_host *host = &cluster->hosts[tenant->nodes[i]];

		close_holding(host, tenant, saved);
		saved->end = end;
		memcpy(open_holding(host, end), saved, host->kind->holding_size);
	}
	tenant->job.end = end;
	cluster->tenants.calendar[tenant->place].end = end;
	cluster->tenants.sorted = berth_min(cluster->tenants.sorted, tenant->place);
	berth_views_touch(cluster, tenant, false);
}

void berth_cluster_retime(struct berth_cluster *cluster, int64_t (*end_of)(void *key), bool all)
{
	struct berth_tenants *tenants = &cluster->tenants;

	for (uint32_t i = all ? 0 : tenants->sorted; i < tenants->entries; i++) {
		struct berth_tenant *tenant = tenants->calendar[i].tenant;

		if (!tenant)
			continue;

		int64_t end = end_of(tenant->job.key);

		if (end != tenant->job.end)
			move_end(cluster, tenant, end);
	}
}

struct berth_usage berth_cluster_usage(struct berth_cluster *cluster, uint32_t node)
{
	const struct berth_rule idle = { 0 };
	const struct berth_load *load = berth_load_at(cluster, node, &idle, &BERTH_PRESENT);
	const struct berth_kind *kind = load->host->kind;

	return (struct berth_usage){
		.cores = berth_min(berth_bits_count(load->busy, kind->cores), kind->usable_cores),
		.jobs = load->host->count,
		.memory = load->memory,
	};
}

uint64_t *berth_cluster_changed(struct berth_cluster *cluster)
{
	return cluster->changed;
}

void berth_tenants_free(struct berth_cluster *cluster)
{
	for (uint32_t i = 0; i < cluster->tenants.entries; i++)
		free(cluster->tenants.calendar[i].tenant);
	free(cluster->tenants.calendar);
	free(cluster->tenants.buckets);
}
