/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compares bitstring with loops over single bits. The loop index of a test is its seed. */
#include <berth/bitstring.h>

#include <string.h>

#include "core/bitstring_kernels.h"
#include "support.h"

#define SEEDS 300

static uint32_t random_size(uint64_t *state)
{
	static const uint32_t edges[] = { 0, 1, 63, 64, 65, 128, 448, 449, 512, 513, 768 };

	if (random_below(state, 3))
		return random_below(state, 2000);
	return edges[random_below(state, sizeof(edges) / sizeof(*edges))];
}

/* Exactly as long as needed, so that a sanitizer sees any overrun. */
static uint64_t *random_set(uint64_t *state, size_t size)
{
	static const uint32_t per_mille[] = { 0, 2, 50, 500, 998, 1000 };
	uint32_t density = per_mille[random_below(state, sizeof(per_mille) / sizeof(*per_mille))];
	uint64_t *bits = berth_bits_create(size);

	ck_assert_ptr_nonnull(bits);
	for (size_t bit = 0; bit < size; bit++)
		if (random_below(state, 1000) < density)
			berth_bits_set(bits, bit);
	return bits;
}

static uint64_t *duplicate(const uint64_t *bits, size_t size)
{
	uint64_t *copy = berth_bits_create(size);

	ck_assert_ptr_nonnull(copy);
	berth_bits_copy(copy, bits, size);
	return copy;
}

/* Runs to the end of the last word, because the bits past the size must stay clear. */
#define EXPECT_BITS(bits, size, expected)                         \
	for (size_t bit = 0; bit < BERTH_WORDS(size) * 64; bit++) \
	EXPECT(berth_bits_test(bits, bit) == (bit < (size) && (expected)))

START_TEST(combining)
{
	uint64_t state = _i;
	size_t size = random_size(&state);
	uint64_t *a = random_set(&state, size);
	uint64_t *b = random_set(&state, size);
	uint64_t *to = random_set(&state, size);

	/* The destination is first apart from the sources, then stands in for each. */
	for (int alias = 0; alias < 3; alias++) {
		const uint64_t *left = alias == 1 ? to : a;
		const uint64_t *right = alias == 2 ? to : b;
		const uint64_t *start = alias == 1 ? a : b;

		berth_bits_copy(to, start, size);
		berth_bits_and(to, left, right, size);
		EXPECT_BITS(to, size, berth_bits_test(a, bit) && berth_bits_test(b, bit));

		berth_bits_copy(to, start, size);
		berth_bits_and_not(to, left, right, size);
		EXPECT_BITS(to, size, berth_bits_test(a, bit) && !berth_bits_test(b, bit));

		berth_bits_copy(to, start, size);
		berth_bits_or(to, left, right, size);
		EXPECT_BITS(to, size, berth_bits_test(a, bit) || berth_bits_test(b, bit));

		berth_bits_copy(to, start, size);
		berth_bits_not(to, left, size);
		EXPECT_BITS(to, size, !berth_bits_test(a, bit));
	}
	berth_bits_clear_all(to, size);
	EXPECT_BITS(to, size, false);

	free(a);
	free(b);
	free(to);
}
END_TEST

START_TEST(questions)
{
	uint64_t state = _i;
	size_t size = random_size(&state);
	uint64_t *a = random_set(&state, size);
	uint64_t *b = random_set(&state, size);
	size_t in_a = 0, in_b = 0, in_both = 0;

	for (size_t bit = 0; bit < size; bit++) {
		in_a += berth_bits_test(a, bit);
		in_b += berth_bits_test(b, bit);
		in_both += berth_bits_test(a, bit) && berth_bits_test(b, bit);
	}
	ck_assert_uint_eq(berth_bits_count(a, size), in_a);
	ck_assert_uint_eq(berth_bits_count_and(a, b, size), in_both);
	ck_assert(berth_bits_any(a, size) == (in_a > 0));
	ck_assert(berth_bits_overlap(a, b, size) == (in_both > 0));
	ck_assert(berth_bits_subset(a, b, size) == (in_both == in_a));
	ck_assert(berth_bits_equal(a, b, size) == (in_both == in_a && in_both == in_b));

	free(a);
	free(b);
}
END_TEST

START_TEST(one_bit_decides_wherever_it_is)
{
	uint64_t state = _i;
	size_t size = random_size(&state);
	uint64_t *one = berth_bits_create(size);
	uint64_t *none = berth_bits_create(size);

	for (size_t bit = 0; bit < size; bit++) {
		berth_bits_set(one, bit);
		EXPECT(berth_bits_count(one, size) == 1);
		EXPECT(berth_bits_any(one, size));
		EXPECT(!berth_bits_subset(one, none, size));
		EXPECT(!berth_bits_equal(one, none, size));
		berth_bits_clear(one, bit);
	}
	free(one);
	free(none);
}
END_TEST

START_TEST(ranges)
{
	uint64_t state = _i;
	uint32_t size = random_size(&state);
	uint64_t *before = random_set(&state, size);
	uint64_t *bits = duplicate(before, size);
	size_t first = random_below(&state, size + 1);
	size_t end = _i % 2 ? random_below(&state, size + 1) : first + random_below(&state, 70);
	size_t count = 0;

	if (end > size)
		end = size;
	for (size_t bit = first; bit < end; bit++)
		count += berth_bits_test(bits, bit);
	ck_assert_uint_eq(berth_bits_count_range(bits, first, end), count);

	berth_bits_set_range(bits, first, end);
	EXPECT_BITS(bits, size, berth_bits_test(before, bit) || (bit >= first && bit < end));
	berth_bits_clear_range(bits, first, end);
	EXPECT_BITS(bits, size, berth_bits_test(before, bit) && (bit < first || bit >= end));

	free(before);
	free(bits);
}
END_TEST

START_TEST(copying_a_range)
{
	uint64_t state = _i;
	size_t count = random_size(&state) % 300;
	size_t to_first = random_below(&state, 130);
	size_t from_first = random_below(&state, 130);
	size_t size = to_first + count + random_below(&state, 70);
	uint64_t *from = random_set(&state, from_first + count);
	uint64_t *before = random_set(&state, size);
	uint64_t *to = duplicate(before, size);

	berth_bits_copy_range(to, to_first, from, from_first, count);
	EXPECT_BITS(to, size,
		    bit >= to_first && bit < to_first + count
			    ? berth_bits_test(from, bit - to_first + from_first)
			    : berth_bits_test(before, bit));
	free(from);
	free(before);
	free(to);
}
END_TEST

START_TEST(searching)
{
	uint64_t state = _i;
	size_t size = random_size(&state);
	uint64_t *bits = random_set(&state, size);
	size_t member = size, other = size, previous = SIZE_MAX, visited = 0;

	ck_assert_uint_eq(berth_bits_next(bits, size, size), size);
	ck_assert_uint_eq(berth_bits_next_clear(bits, size, size), size);
	for (size_t from = size; from-- > 0;) {
		if (berth_bits_test(bits, from))
			member = from;
		else
			other = from;
		EXPECT(berth_bits_next(bits, size, from) == member);
		EXPECT(berth_bits_next_clear(bits, size, from) == other);
	}

	for (size_t end = 0; end <= size; end++) {
		if (end && berth_bits_test(bits, end - 1))
			previous = end - 1;
		EXPECT(berth_bits_previous(bits, end) == previous);
	}

	BERTH_FOR_EACH_BIT(bit, bits, size) {
		EXPECT(berth_bits_test(bits, bit));
		EXPECT(berth_bits_count_range(bits, 0, bit) == visited);
		visited++;
	}
	ck_assert_uint_eq(visited, berth_bits_count(bits, size));
	free(bits);
}
END_TEST

START_TEST(text_round_trip)
{
	uint64_t state = _i;
	size_t size = random_size(&state);
	uint64_t *bits = random_set(&state, size);
	uint64_t *parsed = random_set(&state, size);
	size_t length = berth_bits_format(NULL, 0, bits, size);
	size_t room = 1 + random_below(&state, (uint32_t)length + 1);
	char *whole = malloc(length + 1);
	char *cut = malloc(room);

	ck_assert_uint_eq(berth_bits_format(whole, length + 1, bits, size), length);
	ck_assert_ptr_null(berth_bits_parse(parsed, size, whole));
	ck_assert(berth_bits_equal(parsed, bits, size));

	ck_assert_uint_eq(berth_bits_format(cut, room, bits, size), length);
	ck_assert_uint_eq(strlen(cut), room - 1);
	ck_assert(strncmp(cut, whole, room - 1) == 0);

	free(bits);
	free(parsed);
	free(whole);
	free(cut);
}
END_TEST

START_TEST(ranges_are_merged_and_sorted)
{
	uint64_t bits[BERTH_WORDS(100)];
	char text[32];

	ck_assert_ptr_null(berth_bits_parse(bits, 100, "99,8,2-3,0-2,63,64"));
	berth_bits_format(text, sizeof(text), bits, 100);
	ck_assert_str_eq(text, "0-3,8,63-64,99");
}
END_TEST

static const struct {
	const char *text;
	const char *cause;
} bad_texts[] = {
	{ "64", "a number is too large" },
	{ "1-64", "a number is too large" },
	{ "18446744073709551617", "a number is too large" },
	{ "1,", "a number is missing" },
	{ ",1", "a number is missing" },
	{ "1-", "a number is missing" },
	{ "-1", "a number is missing" },
	{ "x", "a number is missing" },
	{ "3-1", "a range runs backwards" },
	{ "1 2", "a comma is missing" },
	{ "1-2-3", "a comma is missing" },
};

START_TEST(bad_text_changes_nothing)
{
	uint64_t bits = 0xf0;

	ck_assert_pstr_eq(berth_bits_parse(&bits, 64, bad_texts[_i].text), bad_texts[_i].cause);
	ck_assert_uint_eq(bits, 0xf0);
}
END_TEST

static void turn_vectors_off(void)
{
	berth_bits_use_vectors(false);
}

static void turn_vectors_on(void)
{
	berth_bits_use_vectors(true);
}

static void add_kernel_case(const char *name, SFun choose_kernels)
{
	TCase *tcase = add_case(name);

	tcase_add_checked_fixture(tcase, choose_kernels, NULL);
	tcase_add_loop_test(tcase, combining, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, questions, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, one_bit_decides_wherever_it_is, 0, seeds(SEEDS / 10));
}

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, ranges, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, copying_a_range, 0, seeds(SEEDS));
	tcase_add_loop_test(tcase, searching, 0, seeds(SEEDS / 3));
	tcase_add_loop_test(tcase, text_round_trip, 0, seeds(SEEDS / 3));
	tcase_add_test(tcase, ranges_are_merged_and_sorted);
	tcase_add_loop_test(tcase, bad_text_changes_nothing, 0,
			    sizeof(bad_texts) / sizeof(*bad_texts));
	add_kernel_case("plain", turn_vectors_off);
	add_kernel_case("vector", turn_vectors_on);
}
