/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/bitstring_kernels.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define LANES 4

/*
 * Most kernels finish with a vector that ends on the last word, and so may cover some words twice.
 * That is harmless, and cheaper than a loop over the remainder.
 */
_Static_assert(BERTH_VECTOR_MIN_WORDS >= LANES, "the last vector must lie within the set");

AVX2 static __m256i load(const uint64_t *words)
{
	return _mm256_loadu_si256((const void *)words);
}

AVX2 static void store(uint64_t *words, __m256i value)
{
	_mm256_storeu_si256((void *)words, value);
}

/* In these three the last vector is read first, because `to` may be a source. */
AVX2 static void both(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t words)
{
	size_t last = words - LANES;
	__m256i tail = load(a + last) & load(b + last);

	for (size_t i = 0; i < last; i += LANES)
		store(to + i, load(a + i) & load(b + i));
	store(to + last, tail);
}

AVX2 static void first_only(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t words)
{
	size_t last = words - LANES;
	__m256i tail = load(a + last) & ~load(b + last);

	for (size_t i = 0; i < last; i += LANES)
		store(to + i, load(a + i) & ~load(b + i));
	store(to + last, tail);
}

AVX2 static void either(uint64_t *to, const uint64_t *a, const uint64_t *b, size_t words)
{
	size_t last = words - LANES;
	__m256i tail = load(a + last) | load(b + last);

	for (size_t i = 0; i < last; i += LANES)
		store(to + i, load(a + i) | load(b + i));
	store(to + last, tail);
}

/* The members in each of the four words, by looking up every half byte in a table. */
AVX2 static __m256i count_lanes(__m256i value)
{
	const __m256i table = _mm256_broadcastsi128_si256(
		_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	const __m256i half = _mm256_set1_epi8(0x0f);
	__m256i low = _mm256_shuffle_epi8(table, value & half);
	__m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi16(value, 4) & half);

	return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

AVX2 static size_t count_both(const uint64_t *a, const uint64_t *b, size_t words)
{
	__m256i sums = _mm256_setzero_si256();
	size_t i = 0;

	for (; i + LANES <= words; i += LANES)
		sums += count_lanes(load(a + i) & load(b + i));

	size_t count = (size_t)(sums[0] + sums[1] + sums[2] + sums[3]);

	for (; i < words; i++)
		count += (size_t)__builtin_popcountll(a[i] & b[i]);
	return count;
}

AVX2 static bool overlap(const uint64_t *a, const uint64_t *b, size_t words)
{
	size_t last = words - LANES;

	for (size_t i = 0; i < last; i += LANES)
		if (!_mm256_testz_si256(load(a + i), load(b + i)))
			return true;
	return !_mm256_testz_si256(load(a + last), load(b + last));
}

AVX2 static bool subset(const uint64_t *part, const uint64_t *whole, size_t words)
{
	size_t last = words - LANES;

	for (size_t i = 0; i < last; i += LANES)
		if (!_mm256_testc_si256(load(whole + i), load(part + i)))
			return false;
	return _mm256_testc_si256(load(whole + last), load(part + last));
}

const struct berth_bits_kernels *berth_bits_vector_kernels(void)
{
	static const struct berth_bits_kernels avx2 = {
		.both = both,
		.first_only = first_only,
		.either = either,
		.count_both = count_both,
		.overlap = overlap,
		.subset = subset,
	};

	/* Needed because the caller may be a constructor. */
	__builtin_cpu_init();
	return __builtin_cpu_supports("avx2") ? &avx2 : NULL;
}

#else

const struct berth_bits_kernels *berth_bits_vector_kernels(void)
{
	return NULL;
}

#endif
