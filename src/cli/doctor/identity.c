/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/doctor/identity.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <slurm/slurm_version.h>

#include "cli/support.h"
#include "system/binaries.h"

#define BERTH_NAME_START "Berth"
#define SHADOW_NAME_START "Berth: shadow"

static bool read_at(int file, size_t offset, void *data, size_t size)
{
	return pread(file, data, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int file, size_t index, ElfW(Shdr) * section)
{
	ElfW(Ehdr) header;

	return read_at(file, 0, &header, sizeof(header)) &&
	       memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && index < header.e_shnum &&
	       read_at(file, header.e_shoff + index * sizeof(*section), section, sizeof(*section));
}

static bool find_symbols(int file, ElfW(Shdr) * section)
{
	for (size_t i = 0; read_section(file, i, section); i++)
		if (section->sh_type == SHT_DYNSYM)
			return true;
	return false;
}

/* The first `size` bytes of an exported variable. */
static bool read_variable(int file, const char *name, void *value, size_t size)
{
	ElfW(Shdr) symbols, names, home;
	ElfW(Sym) symbol;
	char found[32];

	if (!find_symbols(file, &symbols) || !read_section(file, symbols.sh_link, &names))
		return false;
	for (size_t at = 0; at < symbols.sh_size; at += sizeof(symbol)) {
		if (!read_at(file, symbols.sh_offset + at, &symbol, sizeof(symbol)) ||
		    !read_at(file, names.sh_offset + symbol.st_name, found, sizeof(found)))
			return false;
		if (strncmp(found, name, sizeof(found)) == 0)
			return read_section(file, symbol.st_shndx, &home) &&
			       read_at(file, home.sh_offset + symbol.st_value - home.sh_addr, value,
				       size);
	}
	return false;
}

/* Leaves `list` as it is if the plugin has none. */
static void read_binaries(int file, char *list, size_t room)
{
	ElfW(Ehdr) header;
	ElfW(Shdr) names, section;
	char name[sizeof(BINARIES_SECTION)];

	if (!read_at(file, 0, &header, sizeof(header)) ||
	    !read_section(file, header.e_shstrndx, &names))
		return;
	for (size_t i = 0; read_section(file, i, &section); i++)
		if (read_at(file, names.sh_offset + section.sh_name, name, sizeof(name)) &&
		    memcmp(name, BINARIES_SECTION, sizeof(name)) == 0 && section.sh_size < room)
			read_at(file, section.sh_offset, list, section.sh_size);
}

struct identity identify_plugin(const char *path)
{
	struct identity identity = { 0 };
	char name[sizeof(SHADOW_NAME_START)] = "";
	char binaries[2 * PATH_MAX] = "";
	int file = open(path, O_RDONLY | O_CLOEXEC);
	uint32_t version;

	if (file < 0)
		return identity;
	if (read_variable(file, "plugin_version", &version, sizeof(version)) &&
	    read_variable(file, "plugin_name", name, sizeof(name) - 1)) {
		identity.is_plugin = true;
		identity.is_berth = strncmp(name, BERTH_NAME_START, strlen(BERTH_NAME_START)) == 0;
		identity.is_shadow = strcmp(name, SHADOW_NAME_START) == 0;
		snprintf(identity.slurm_version, sizeof(identity.slurm_version), "%u.%02u.%u",
			 SLURM_VERSION_MAJOR(version), SLURM_VERSION_MINOR(version),
			 SLURM_VERSION_MICRO(version));
		read_binaries(file, binaries, sizeof(binaries));
		identity.is_stale = find_binary_replaced(binaries, identity.replaced);
	}
	close(file);
	return identity;
}

struct identity identify_in(const char *folder, const char *select_type)
{
	char *path = format_text("%s/select_%s.so", folder, select_type);
	struct identity identity = identify_plugin(path);

	free(path);
	return identity;
}
