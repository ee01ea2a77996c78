/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/host_syntax.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_HOSTS 1048576
#define MOST_DIGITS 9 /* of a number that is expanded */
#define LONGEST_NAME 255
#define MALFORMED "expected a list of nodes, such as n[0-7,12],rack[1-2]n[1-4]"

/* "7" or "01-12", inside brackets. */
struct range {
	uint64_t first, last;
	int width;  /* of the first number, to which all are padded */
	bool plain; /* each number is just digits, and at most MOST_DIGITS of them */
};

/* Signs and spaces are read as libslurm reads them, so that no list is measured too small. */
static uint64_t read_number(const char **text, bool *plain)
{
	size_t digits = strspn(*text, "0123456789");
	char *end;
	uint64_t number = strtoull(*text, &end, 10);

	*plain &= digits && digits <= MOST_DIGITS;
	*text = end;
	return number;
}

/* Moves *text to the first character that does not belong to the range. */
static struct range read_range(const char **text)
{
	const char *start = *text;
	struct range range = { .plain = true };

	range.first = range.last = read_number(text, &range.plain);
	range.width = (int)(*text - start);
	if (**text == '-') {
		++*text;
		range.last = read_number(text, &range.plain);
	}
	return range;
}

/* Counts the "1-3,7" after the bracket at *text. */
static double count_ranges(const char **text, struct berth_host_item *item)
{
	double sum = 0;

	do {
		++*text;
		item->malformed |= !isdigit((unsigned char)**text);

		struct range range = read_range(text);

		item->endless |= range.last == UINT64_MAX;
		item->malformed |= range.last < range.first;
		sum += range.last < range.first ? 1 : (double)(range.last - range.first) + 1;
	} while (**text == ',');
	return sum;
}

struct berth_host_item berth_first_host_item(const char *list)
{
	struct berth_host_item item = { .hosts = 1 };
	const char *next = list;

	while (*(next += strcspn(next, "[]" BERTH_HOST_SEPARATORS)) == '[' || *next == ']') {
		if (*next == '[')
			item.hosts *= count_ranges(&next, &item);
		else
			item.malformed = true;
		item.malformed |= *next != ']';
		next += strcspn(next, "]");
		next += *next != '\0';
	}
	item.length = (size_t)(next - list);
	return item;
}

const char *berth_excess_of_hosts(const char *list)
{
	double hosts = 0;

	while (*(list += strspn(list, BERTH_HOST_SEPARATORS))) {
		struct berth_host_item item = berth_first_host_item(list);

		if (item.endless)
			return "has a number that is too large";
		hosts += item.hosts;
		list += item.length;
	}
	return hosts > MOST_HOSTS ? "names more than 1048576 nodes" : NULL;
}

struct expansion {
	const char *(*visit)(void *context, const char *name);
	void *context;
	const char *end; /* of the item */
	char name[LONGEST_NAME + MOST_DIGITS + 1];
};

static const char *expand(struct expansion *expansion, const char *text, size_t length)
{
	size_t plain = strcspn(text, "[],");

	if (length + plain > LONGEST_NAME)
		return "a node's name is too long";
	memcpy(expansion->name + length, text, plain);
	length += plain;
	text += plain;
	if (*text == ']' || (!length && *text != '['))
		return MALFORMED;
	if (*text != '[') {
		expansion->name[length] = '\0';
		expansion->end = text;
		return expansion->visit(expansion->context, expansion->name);
	}

	const char *close = strchr(text, ']');

	while (close && text != close) {
		text++;

		struct range range = read_range(&text);

		if (!range.plain || range.last < range.first || (*text != ',' && text != close))
			return MALFORMED;
		for (uint64_t number = range.first; number <= range.last; number++) {
			int digits = snprintf(expansion->name + length, MOST_DIGITS + 1,
					      "%0*" PRIu64, range.width, number);
			const char *cause = expand(expansion, close + 1, length + digits);

			if (cause)
				return cause;
		}
	}
	return close ? NULL : MALFORMED;
}

const char *berth_each_host(const char *list, const char *(*visit)(void *context, const char *name),
			    void *context)
{
	struct expansion expansion = { .visit = visit, .context = context, .end = list };

	for (;; list = expansion.end + 1) {
		const char *cause = expand(&expansion, list, 0);

		if (cause || !*expansion.end)
			return cause;
	}
}
