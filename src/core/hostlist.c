/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <berth/hostlist.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Beside a name, the text needs at most a comma and two brackets. */
#define PUNCTUATION 3

struct host {
	const char *name;
	uint64_t number;
	uint32_t prefix; /* length */
	uint32_t digits;
};

struct berth_hostlist {
	char *text;
	char *names;
	struct host hosts[];
};

static struct host split(const char *name, size_t length)
{
	size_t prefix = length;

	while (prefix && name[prefix - 1] >= '0' && name[prefix - 1] <= '9')
		prefix--;
	return (struct host){
		.name = name,
		.number = strtoull(name + prefix, NULL, 10),
		.prefix = (uint32_t)prefix,
		.digits = (uint32_t)(length - prefix),
	};
}

struct berth_hostlist *berth_hostlist_create(const char *const *names, size_t count)
{
	struct berth_hostlist *list = calloc(1, sizeof(*list) + count * sizeof(struct host));
	size_t size = 1;

	if (!list)
		return NULL;
	for (size_t i = 0; i < count; i++)
		size += names[i] ? strlen(names[i]) + PUNCTUATION : 0;
	list->text = malloc(size);
	list->names = malloc(size);
	if (!list->text || !list->names) {
		berth_hostlist_destroy(list);
		return NULL;
	}

	char *next = list->names;

	for (size_t i = 0; i < count; i++) {
		if (!names[i])
			continue;

		size_t length = strlen(names[i]);

		list->hosts[i] = split(memcpy(next, names[i], length + 1), length);
		next += length + 1;
	}
	return list;
}

void berth_hostlist_destroy(struct berth_hostlist *list)
{
	if (!list)
		return;
	free(list->text);
	free(list->names);
	free(list);
}

static bool same_family(const struct host *a, const struct host *b)
{
	return a->digits && b->digits && a->prefix == b->prefix &&
	       !memcmp(a->name, b->name, a->prefix);
}

/* A range keeps the padding of its first number: 9 may run on to 10, but not to 010. */
static bool continues(const struct host *first, const struct host *last, const struct host *next)
{
	return next->number == last->number + 1 &&
	       (next->digits == first->digits ||
		(next->digits > first->digits && next->name[next->prefix] != '0'));
}

static char *append(char *to, const char *text, size_t length)
{
	return (char *)memcpy(to, text, length) + length;
}

static char *append_ranges(char *to, const struct host *all, const uint32_t *hosts, size_t count)
{
	for (size_t i = 0; i < count;) {
		const struct host *first = &all[hosts[i++]];
		const struct host *last = first;

		while (i < count && continues(first, last, &all[hosts[i]]))
			last = &all[hosts[i++]];
		to = append(to, first->name + first->prefix, first->digits);
		if (last != first) {
			*to++ = '-';
			to = append(to, last->name + last->prefix, last->digits);
		}
		if (i < count)
			*to++ = ',';
	}
	return to;
}

const char *berth_hostlist_format(struct berth_hostlist *list, const uint32_t *hosts, size_t count)
{
	char *to = list->text;

	for (size_t i = 0, end = 0; i < count; i = end) {
		const struct host *first = &list->hosts[hosts[i]];

		end = i + 1;
		while (end < count && same_family(first, &list->hosts[hosts[end]]))
			end++;
		if (i)
			*to++ = ',';
		if (end == i + 1) {
			to = append(to, first->name, first->prefix + first->digits);
			continue;
		}
		to = append(to, first->name, first->prefix);
		*to++ = '[';
		to = append_ranges(to, list->hosts, hosts + i, end - i);
		*to++ = ']';
	}
	*to = '\0';
	return list->text;
}
