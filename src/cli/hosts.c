/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/hosts.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Reads the "1-3,7" after the bracket at *text, and stops at the first character that does not
 * belong. */
static double count_ranges(const char **text, bool *malformed)
{
	double sum = 0;

	do {
		char *end;
		uint64_t first = strtoull(++*text, &end, 10);
		uint64_t last = *end == '-' ? strtoull(end + 1, &end, 10) : first;

		*malformed |= !isdigit((unsigned char)**text) || last < first;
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
			item.hosts *= count_ranges(&next, &item.malformed);
		else
			item.malformed = true;
		item.malformed |= *next != ']';
		next += strcspn(next, "]");
		next += *next != '\0';
	}
	item.length = (size_t)(next - list);
	return item;
}

bool has_too_many_hosts(const char *list)
{
	double hosts = 0;

	while (*(list += strspn(list, HOST_SEPARATORS))) {
		struct host_item item = first_host_item(list);

		hosts += item.hosts;
		list += item.length;
	}
	return hosts > MAX_LISTED_HOSTS;
}
