/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "system/binaries.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Linkers put the notes right after the headers, so that a core dump has them. */
#define NOTES_END 4096

struct build_id {
	unsigned char bytes[64];
	size_t size;
};

/* Reads a line, and moves *list past it. False at the end. */
static bool read_line(const char **list, struct build_id *id, char path[PATH_MAX])
{
	const char *line = *list;
	size_t digits = strspn(line, "0123456789abcdef"), length = strcspn(line, "\n");

	if (line[digits] != ' ' || digits > 2 * sizeof(id->bytes))
		return false;
	for (id->size = 0; id->size < digits / 2; id->size++) {
		char pair[] = { line[2 * id->size], line[2 * id->size + 1], '\0' };

		id->bytes[id->size] = (unsigned char)strtoul(pair, NULL, 16);
	}
	snprintf(path, PATH_MAX, "%.*s", (int)(length - digits - 1), line + digits + 1);
	*list = line + length + (line[length] == '\n');
	return true;
}

static int has_id(struct dl_phdr_info *object, size_t size, void *wanted)
{
	const struct build_id *id = wanted;

	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		const void *notes = (void *)(object->dlpi_addr + segment->p_vaddr);

		if (segment->p_type == PT_NOTE &&
		    memmem(notes, segment->p_memsz, id->bytes, id->size))
			return true;
	}
	return false;
}

bool find_binary_not_loaded(const char *list, char path[PATH_MAX])
{
	for (struct build_id id; read_line(&list, &id, path);)
		if (!dl_iterate_phdr(has_id, &id))
			return true;
	return false;
}

bool find_binary_replaced(const char *list, char path[PATH_MAX])
{
	for (struct build_id id; read_line(&list, &id, path);) {
		FILE *file = fopen(path, "re");
		char head[NOTES_END];

		if (!file)
			continue;

		size_t size = fread(head, 1, sizeof(head), file);

		fclose(file);
		if (!memmem(head, size, id.bytes, id.size))
			return true;
	}
	return false;
}
