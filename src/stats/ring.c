/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes and reads the records of the ring, each guarded by its serial. */
#include "stats/ring.h"

#include <string.h>

/*
 * Both kinds of record begin with their serial, which is 0 while they change. Each word is ordered
 * on its own, because ThreadSanitizer cannot follow a fence.
 */
static void write_record(uint64_t *place, const void *record, size_t size, uint64_t serial)
{
	__atomic_store_n(place, 0, __ATOMIC_RELAXED);
	for (size_t i = 1; i < size / sizeof(*place); i++) {
		uint64_t word;

		memcpy(&word, (const char *)record + i * sizeof(word), sizeof(word));
		__atomic_store_n(place + i, word, __ATOMIC_RELEASE);
	}
	__atomic_store_n(place, serial, __ATOMIC_RELEASE);
}

static void read_record(void *copy, const uint64_t *place, size_t size)
{
	uint64_t serial = __atomic_load_n(place, __ATOMIC_ACQUIRE);

	for (size_t i = 0; i < size / sizeof(*place); i++) {
		uint64_t word = __atomic_load_n(place + i, __ATOMIC_ACQUIRE);

		memcpy((char *)copy + i * sizeof(word), &word, sizeof(word));
	}
	if (!serial || serial != __atomic_load_n(place, __ATOMIC_RELAXED))
		memset(copy, 0, size);
}

void stats_ring_add_start(struct stats_ring *ring, const struct stats_start *start)
{
	uint64_t count = ring->start_count++;

	write_record((void *)&ring->starts[count % STATS_STARTS], start, sizeof(*start), count + 1);
}

uint32_t stats_ring_add_preemption(struct stats_ring *ring,
				   const struct stats_preemption *preemption)
{
	uint64_t count = ring->preemption_count++;
	uint32_t place = count % STATS_PREEMPTIONS;

	write_record((void *)&ring->preemptions[place], preemption, sizeof(*preemption), count + 1);
	return place;
}

void stats_ring_copy(struct stats_ring *copy, const struct stats_ring *ring)
{
	copy->start_count = ring->start_count;
	copy->preemption_count = ring->preemption_count;
	for (size_t i = 0; i < STATS_STARTS; i++) {
		struct stats_start *start = &copy->starts[i];

		read_record(start, (const void *)&ring->starts[i], sizeof(*start));
		start->chosen.name[STATS_NAME_SIZE - 1] = '\0';
		start->runner_up.name[STATS_NAME_SIZE - 1] = '\0';
	}
	for (size_t i = 0; i < STATS_PREEMPTIONS; i++) {
		struct stats_preemption *preemption = &copy->preemptions[i];

		read_record(preemption, (const void *)&ring->preemptions[i], sizeof(*preemption));
		preemption->node[STATS_NAME_SIZE - 1] = '\0';
	}
}

const struct stats_start *stats_ring_find_start(const struct stats_ring *ring, uint32_t job_id)
{
	const struct stats_start *latest = NULL;

	for (const struct stats_start *at = ring->starts; at < ring->starts + STATS_STARTS; at++)
		if (at->job_id == job_id && at->serial > (latest ? latest->serial : 0))
			latest = at;
	return latest;
}

const struct stats_preemption *stats_ring_find_preemption(const struct stats_ring *ring,
							  uint32_t job_id)
{
	const struct stats_preemption *latest = NULL;

	for (size_t i = 0; i < STATS_PREEMPTIONS; i++) {
		const struct stats_preemption *at = &ring->preemptions[i];

		if (at->victim.job_id == job_id && at->serial > (latest ? latest->serial : 0))
			latest = at;
	}
	return latest;
}
