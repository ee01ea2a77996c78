/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/live/gres_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support.h"

#define NO_TYPE ":(null)"

static bool read_count(const char *word, uint64_t *count)
{
	static const char units[] = "kmgtp";
	char *end;
	uint64_t number = strtoull(word, &end, 10);
	const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
	/* Each unit is 2^10 of the one before. */
	long shift = unit ? 10 * (unit - units + 1) : 0;

	if (!isdigit((unsigned char)*word) || (*end && (!unit || end[1])))
		return false;
	*count = number > UINT64_MAX >> shift ? UINT64_MAX : number << shift;
	return true;
}

static const char *read_word(const char *text, char *word, size_t room, const char *ends)
{
	size_t length = strcspn(text, ends);

	snprintf(word, room, "%.*s", (int)length, text);
	return text + length;
}

bool next_gres(const char **list, struct gres_item *item)
{
	const char *next = *list ? *list + strspn(*list, ",") : "";

	if (!*next)
		return false;
	*item = (struct gres_item){ .count = 1 };
	if (starts_with(next, "gres:") || starts_with(next, "gres/"))
		next += strlen("gres/");
	next = read_word(next, item->name, sizeof(item->name), ":=,(");
	while (*next == ':' || *next == '=') {
		char word[sizeof(item->type)];

		if (starts_with(next, NO_TYPE)) {
			next += strlen(NO_TYPE);
			continue;
		}
		next = read_word(next + 1, word, sizeof(word), ":=,(");

		/* Only the last word can be the count: "1g.5gb" and "4090" are types too. */
		bool is_last = *next != ':' && *next != '=';

		if (strcmp(word, "no_consume") == 0)
			item->no_consume = true;
		else if (!is_last || !read_count(word, &item->count))
			snprintf(item->type, sizeof(item->type), "%s", word);
	}
	if (*next == '(')
		next = read_word(next + 1, item->detail, sizeof(item->detail), ")");
	if (starts_with(item->detail, "CNT:"))
		read_count(item->detail + strlen("CNT:"), &item->count);
	*list = next + strcspn(next, ",");
	return true;
}

uint64_t named_part(const struct gres_item *item, uint32_t device, uint64_t capacity)
{
	const char *next = item->detail;
	bool indices = starts_with(next, "IDX:");

	if (!indices && !strchr(next, '/'))
		return 0;
	next += indices ? strlen("IDX:") : 0;
	for (uint32_t place = 0; *next; place++) {
		char *end;
		uint64_t first = strtoull(next, &end, 10);
		uint64_t last = *end == '-' ? strtoull(end + 1, NULL, 10) : first;

		if (end == next)
			break;
		if (indices ? first <= device && device <= last : place == device)
			return indices ? capacity : first;
		next += strcspn(next, ",");
		next += *next != '\0';
	}
	return 0;
}
