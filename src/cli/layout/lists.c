/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/layout/lists.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/hosts.h"
#include "cli/lines.h"
#include "cli/text.h"
#include "core/host_syntax.h"

#define MOST_CPUS 65533 /* as in Slurm */

struct member {
	const char *name;
	uint32_t place;
};

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct member *)a)->name, ((const struct member *)b)->name);
}

static uint32_t place_of(struct name_set *name_set, const char *source, const char *name)
{
	struct member **found =
		tfind(&(struct member){ .name = name }, &name_set->tree, compare_members);

	if (found)
		return (*found)->place;
	if (name_set->closed)
		refuse(EXIT_USAGE, "%s names %s, which is not among --nodes", source, name);
	if (name_set->count == BERTH_LAYOUT_MAX_NODES)
		refuse(EXIT_USAGE, "%s names more than %d nodes", source, BERTH_LAYOUT_MAX_NODES);

	struct member *member = allocated(malloc(sizeof(*member)));

	member->place = (uint32_t)name_set->count;
	member->name = *APPEND(name_set->names, name_set->count) = allocated(strdup(name));
	allocated(tsearch(member, &name_set->tree, compare_members));
	return member->place;
}

static void read_item(struct hosts *hosts, struct name_set *name_set, const char *source,
		      char *item)
{
	char *star = strchr(item, '*');
	uint64_t repeats =
		star ? parse_number("'*' after a host", star + 1, 1, BERTH_LAYOUT_MAX_TASKS) : 1;

	if (star)
		*star = '\0';

	struct berth_host_item measured = berth_first_host_item(item);
	double count = measured.malformed || !*item ? 0 : measured.hosts;
	const char *excess = berth_excess_of_hosts(item);

	if (excess)
		refuse(EXIT_USAGE, "%s %s", source, excess);
	if ((double)hosts->count + count * (double)repeats > BERTH_LAYOUT_MAX_TASKS)
		refuse(EXIT_USAGE, "%s is longer than %d hosts", source, BERTH_LAYOUT_MAX_TASKS);

	char *safe = printable(item);
	char **names = expand_hosts(count > 0 && strcmp(safe, item) == 0 ? item : NULL);

	free(safe);
	if (!*names)
		refuse(EXIT_USAGE, "%s: '%s' is not a list of hosts, such as n[1-3]", source, item);
	for (char **name = names; *name; name++) {
		uint32_t place = place_of(name_set, source, *name);

		for (uint64_t i = 0; i < repeats; i++)
			*APPEND(hosts->at, hosts->count) = place;
	}
	free_hosts(names);
}

void read_hosts(struct hosts *hosts, struct name_set *name_set, const char *source,
		const char *list)
{
	while (*(list += strspn(list, BERTH_HOST_SEPARATORS))) {
		size_t length = berth_first_host_item(list).length;
		char *item = allocated(strndup(list, length));

		read_item(hosts, name_set, source, item);
		free(item);
		list += length;
	}
}

void read_host_file(struct hosts *hosts, struct name_set *name_set, const char *path)
{
	struct lines lines;

	if (!lines_open(&lines, path))
		refuse(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
	for (char *line; (line = lines_next(&lines));) {
		char *source = format_text("%s, line %lu", path, lines.place.line);

		line[strcspn(line, "#")] = '\0';
		read_hosts(hosts, name_set, source, line);
		free(source);
	}
	lines_close(&lines);
}

struct berth_counts read_counts(const char *option, const char *text, size_t nodes)
{
	char *copy = allocated(strdup(text));
	uint32_t *values = allocated(calloc(2 * (strlen(text) + 1), sizeof(*values)));
	uint32_t *repeats = values + strlen(text) + 1;
	uint32_t length = 0;
	uint64_t covered = 0;

	for (char *rest = copy, *item; (item = strsep(&rest, ",")); length++) {
		char *times = strstr(item, "(x");

		repeats[length] = strpbrk(text, ",(") ? 1 : (uint32_t)nodes;
		if (times && item[strlen(item) - 1] == ')') {
			item[strlen(item) - 1] = '\0';
			*times = '\0';
			repeats[length] =
				parse_number("(xN)", times + 2, 1, BERTH_LAYOUT_MAX_NODES);
		}
		values[length] = parse_number(option, item, 1, MOST_CPUS);
		covered += repeats[length];
	}
	free(copy);
	if (covered != nodes)
		refuse(EXIT_USAGE, "%s has %s for %s", option, counted(covered, "count").text,
		       counted(nodes, "node").text);
	return (struct berth_counts){ length, values, repeats };
}
