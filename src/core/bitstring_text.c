/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets to and from text such as "0-3,8". */
#include <berth/bitstring.h>

#include <stdio.h>

size_t berth_bits_format(char *text, size_t room, const uint64_t *bits, size_t size)
{
	size_t length = 0;
	size_t first = berth_bits_next(bits, size, 0);

	if (room)
		text[0] = '\0';

	while (first < size) {
		size_t end = berth_bits_next_clear(bits, size, first);
		size_t left = length < room ? room - length : 0;
		char *at = left ? text + length : NULL;
		const char *comma = length ? "," : "";

		if (end - first == 1)
			length += (size_t)snprintf(at, left, "%s%zu", comma, first);
		else
			length += (size_t)snprintf(at, left, "%s%zu-%zu", comma, first, end - 1);
		first = berth_bits_next(bits, size, end);
	}
	return length;
}

/* Reads a number below `size`, and moves *text past it. */
static const char *read_member(const char **text, size_t size, size_t *member)
{
	const char *at = *text;
	size_t value = 0;

	for (; *at >= '0' && *at <= '9'; at++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *at - '0', &value) || value >= size)
			return "a number is too large";
	if (at == *text)
		return "a number is missing";

	*text = at;
	*member = value;
	return NULL;
}

/* Adds the ranges to `bits`; with no `bits`, only checks them. */
static const char *read_ranges(uint64_t *bits, size_t size, const char *text)
{
	if (!*text)
		return NULL;

	for (;; text++) {
		size_t first = 0;
		const char *cause = read_member(&text, size, &first);
		size_t last = first;

		if (!cause && *text == '-') {
			text++;
			cause = read_member(&text, size, &last);
		}
		if (cause)
			return cause;
		if (last < first)
			return "a range runs backwards";

		if (bits)
			berth_bits_set_range(bits, first, last + 1);
		if (!*text)
			return NULL;
		if (*text != ',')
			return "a comma is missing";
	}
}

const char *berth_bits_parse(uint64_t *bits, size_t size, const char *text)
{
	const char *cause = read_ranges(NULL, size, text);

	if (cause)
		return cause;
	berth_bits_clear_all(bits, size);
	return read_ranges(bits, size, text);
}
