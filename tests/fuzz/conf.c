/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The reader of configuration files, as berth.conf, bluegene.conf and cray.conf. */
#include <berth/basil_conf.h>
#include <berth/torus_table.h>

#include "fuzz.h"

#define PATH "file"
#define BYTE_COMMAND_MARK "\xEF\xBB\xBF"

enum reading {
	SYNTAX,
	BERTH_OFFLINE,
	BERTH_LIVE,
	BLUEGENE,
	CRAY,
	READINGS
};

static void check_error(const struct berth_conf_error *error, const char *path)
{
	assert(strncmp(error->text, path, strlen(path)) == 0 && is_printable(error->text));
	assert(!error->no_file);
}

/* The same text, as Windows saves it, has the same pairs. */
static void check_windows_twin(const char *text, const struct berth_conf *conf)
{
	struct berth_conf_error error;
	char *twin = malloc(sizeof(BYTE_COMMAND_MARK) + 2 * strlen(text));
	char *to = *text == *BYTE_COMMAND_MARK ? twin : stpcpy(twin, BYTE_COMMAND_MARK);

	for (; *text; *to++ = *text++)
		if (*text == '\n')
			*to++ = '\r';
	*to = '\0';

	struct berth_conf *other = berth_conf_parse(twin, PATH, &error);

	assert(other && other->npairs == conf->npairs && other->nlines == conf->nlines);
	for (size_t i = 0; i < conf->npairs; i++) {
		assert(*conf->pairs[i].key && conf->pairs[i].line == other->pairs[i].line);
		assert(strcmp(conf->pairs[i].key, other->pairs[i].key) == 0);
		assert(strcmp(conf->pairs[i].value, other->pairs[i].value) == 0);
	}
	berth_conf_destroy(other);
	free(twin);
}

static bool is_whole(const struct berth_pod *pod, const struct berth_block *block)
{
	return !block->boards && berth_block_size(pod->torus, block) == pod->torus->cells;
}

static void check_blocks(const struct berth_site *site, const struct berth_block_table *table,
			 const struct berth_pod *pod)
{
	for (uint32_t i = 0; i < pod->block_count; i++) {
		const struct berth_block *block = &pod->blocks[i];
		struct berth_placement place = { .block = *block };
		char *name = berth_placement_name(site, &place);
		const char *cause = berth_placement_parse(site, name, &place);

		assert(!cause && berth_blocks_equal(pod->torus, block, &place.block));
		assert(berth_block_table_find(table, block)->configured);
		for (uint32_t j = 0; pod->layout == BERTH_STATIC && j < i; j++)
			assert(is_whole(pod, block) || is_whole(pod, &pod->blocks[j]) ||
			       !berth_blocks_conflict(pod->torus, block, &pod->blocks[j]));
		free(name);
	}
}

static void read_site(const struct berth_conf *conf, enum reading reading)
{
	static const char *const names[] = {
		"login",   NULL,      "n0",	 "n1",	    "n2",      "n3",	  "n4",
		"n5",	   "n6",      "n7",	 "bgq0000", "bgq0001", "bgq0002", "bgq0003",
		"bgq0010", "bgq0011", "bgq0012", "bgq0013", "bgq1000", "bgq1001",
	};
	struct berth_site_source source = { 0 };
	struct berth_conf_error error;

	*(reading == BLUEGENE ? &source.bluegene : &source.berth) = conf;
	if (reading != BERTH_OFFLINE) {
		source.names = names;
		source.node_count = sizeof(names) / sizeof(*names);
	}

	struct berth_site *site = berth_site_create(&source, &error);

	if (!site) {
		check_error(&error, PATH);
		return;
	}

	struct berth_block_table *table = berth_block_table_create(site);

	for (const struct berth_pod *pod = site->pods; pod < site->pods + site->pod_count; pod++) {
		for (uint32_t cell = 0; cell < pod->torus->cells; cell++)
			assert(pod->nodes[cell] == BERTH_HOLE || site->names[pod->nodes[cell]]);
		check_blocks(site, table, pod);
	}
	berth_block_table_destroy(table);
	berth_site_destroy(site);
}

static void read_cray(const uint8_t *data, size_t size)
{
	const char *path = scratch_file("cray.conf", data, size);
	struct berth_conf_error error;
	struct berth_cray_conf cray;

	if (berth_cray_conf_read(path, &cray, &error))
		assert(*cray.apbasil == '/' && *cray.apkill == '/' && cray.timeout);
	else
		check_error(&error, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum reading reading = take_choice(&data, &size, READINGS);
	struct berth_conf_error error;

	if (reading == CRAY) {
		read_cray(data, size);
		return 0;
	}

	char *text = text_from(data, size);
	struct berth_conf *conf = berth_conf_parse(text, PATH, &error);

	if (!conf)
		check_error(&error, PATH);
	else if (reading == SYNTAX)
		check_windows_twin(text, conf);
	else
		read_site(conf, reading);
	berth_conf_destroy(conf);
	free(text);
	return 0;
}
