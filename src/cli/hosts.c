/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/hosts.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Reads the "1-3,7" after the bracket at *text, and stops at the first character that does not
 * belong. */
static double count_ranges(const char **text, struct host_item *item)
{
	double sum = 0;

	do {
		char *end;
		uint64_t first = strtoull(++*text, &end, 10);
		uint64_t last = *end == '-' ? strtoull(end + 1, &end, 10) : first;

		item->endless |= last == UINT64_MAX;
		item->malformed |= !isdigit((unsigned char)**text) || last < first;
		sum += last < first ? 1 : (double)(last - first) + 1;
		*text = end;
	} while (**text == ',');
	return sum;
}

struct host_item first_host_item(const char *list)
{
	struct host_item item = { .hosts = 1 };
	const char *next = list;

	while (*(next += strcspn(next, "[]" HOST_SEPARATORS)) == '[' || *next == ']') {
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

const char *excess_of_hosts(const char *list)
{
	double hosts = 0;

	while (*(list += strspn(list, HOST_SEPARATORS))) {
		struct host_item item = first_host_item(list);

		if (item.endless)
			return "has a number that is too large";
		hosts += item.hosts;
		list += item.length;
	}
	return hosts > 1048576 ? "names more than 1048576 nodes" : NULL;
}
