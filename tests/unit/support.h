/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every unit test needs: repeatable random numbers, and its link to main(). */
#ifndef BERTH_TESTS_SUPPORT_H
#define BERTH_TESTS_SUPPORT_H

#include <check.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Unlike ck_assert(), costs nothing when it holds, so it can be used in inner loops. */
#define EXPECT(condition) ((condition) ? (void)0 : (void)ck_abort_msg("%s", #condition))

/* A number from 0 to n - 1, by SplitMix64. Any value of *state is a good seed. */
static inline uint32_t random_below(uint64_t *state, uint32_t n)
{
	uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return (uint32_t)((mixed >> 32) * n >> 32);
}

/* How many seeds to try: BERTH_SEED_SCALE multiplies the usual number. */
static inline int seeds(int usual)
{
	const char *scale = getenv("BERTH_SEED_SCALE");

	return scale ? usual * (int)strtol(scale, NULL, 10) : usual;
}

/* Each test program defines this. main.c calls it, and then runs the tests. */
void add_tests(TCase *tcase);

/* A further case in the program's suite, for tests that need another fixture. */
TCase *add_case(const char *name);

#endif
