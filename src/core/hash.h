/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A quick hash for tables and checksums. It is no defence against chosen keys. */
#ifndef BERTH_CORE_HASH_H
#define BERTH_CORE_HASH_H

#include <stdint.h>
#include <string.h>

/* 2^64 over the golden ratio, which spreads near values far apart. */
#define BERTH_HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
/* A product's low bits depend on low bits alone, and tables use those: fold the high ones in. */
#define BERTH_HASH_FOLD 29

/* Continues `hash` over `size` bytes, which must be a multiple of 8. */
static inline uint64_t berth_hash(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, (const char *)bytes + i, sizeof(word));
		hash = (hash ^ word) * BERTH_HASH_MULTIPLIER;
		hash ^= hash >> BERTH_HASH_FOLD;
	}
	return hash;
}

#endif
