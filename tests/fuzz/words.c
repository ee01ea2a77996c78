/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The small parsers. Most can also write what they read, and must then read it back. */
#include <berth/basil.h>
#include <berth/bitstring.h>
#include <berth/hostlist.h>
#include <berth/layout.h>

#include <expat.h>

#include "cli/live/gres_text.h"
#include "cli/text.h"
#include "cli/why/constraint.h"
#include "command.h"
#include "core/host_syntax.h"

#define SET_SIZE 200
#define MOST_HOSTS 64

static void read_bits(const char *text)
{
	uint64_t bits[BERTH_WORDS(SET_SIZE)] = { 1 }, again[BERTH_WORDS(SET_SIZE)];
	char written[4 * SET_SIZE];

	if (berth_bits_parse(bits, SET_SIZE, text)) {
		assert(bits[0] == 1 && berth_bits_count(bits, SET_SIZE) == 1);
		return;
	}

	size_t length = berth_bits_format(written, sizeof(written), bits, SET_SIZE);
	const char *cause = berth_bits_parse(again, SET_SIZE, written);

	assert(length <= strlen(text) && !cause && berth_bits_equal(bits, again, SET_SIZE));
}

static void read_distribution(const char *text)
{
	struct berth_distribution read, again;
	char written[64];

	if (berth_distribution_parse(&read, text))
		return;
	berth_distribution_format(written, sizeof(written), &read);

	const char *cause = berth_distribution_parse(&again, written);

	assert(!cause && memcmp(&read, &again, sizeof(read)) == 0);
}

static void read_gres(const char *text)
{
	const char *before = text;

	for (struct gres_item item; next_gres(&text, &item); before = text) {
		struct gres_item again;
		char *written = format_text("gres/%s:%s:4", item.name, item.type);
		const char *rest = written;
		bool found = next_gres(&rest, &again);

		assert(text > before && (!*text || *text == ','));
		assert(found && !*rest && again.count == 4);
		assert(strcmp(item.name, again.name) == 0 && strcmp(item.type, again.type) == 0);
		assert(*item.detail || !named_part(&item, 0, 8));
		named_part(&item, 2, 8);
		free(written);
	}
}

/* There is no "not", so a further feature never hurts. */
static void read_constraint(const char *text)
{
	assert(meets_constraint(NULL, text) <= meets_constraint("a", text));
	assert(meets_constraint("a", text) <= meets_constraint("ib,a,b", text));
}

static void read_alps_names(const char *text)
{
	struct berth_basil_dialect dialect;
	uint32_t nid;

	assert(berth_basil_engine_dialect(text, &dialect) ? dialect.minor <= 3 : !dialect.minor);
	assert(!berth_basil_nid_of(text, &nid) || nid < BERTH_BASIL_NIDS);
}

struct names {
	char *at[MOST_HOSTS];
	uint32_t count;
};

static const char *note_name(void *context, const char *name)
{
	struct names *names = context;

	if (names->count == MOST_HOSTS)
		return "enough";
	names->at[names->count++] = format_text("%s", name);
	return NULL;
}

static void read_host_list(const char *text)
{
	struct names read = { 0 }, again = { 0 };
	uint32_t command[MOST_HOSTS];

	if (berth_each_host(text, note_name, &read))
		return;
	for (uint32_t i = 0; i < read.count; i++)
		command[i] = i;

	struct berth_hostlist *list = berth_hostlist_create((const char **)read.at, read.count);

	/* Digits in brackets may join those before them, and be more than can be read. */
	if (berth_each_host(berth_hostlist_format(list, command, read.count), note_name, &again))
		return;
	assert(read.count == again.count);
	for (uint32_t i = 0; i < read.count; i++)
		assert(strcmp(read.at[i], again.at[i]) == 0);
}

/* Any text stays text in a picture. */
static void write_xml(const char *text)
{
	XML_Parser parser = XML_ParserCreate(NULL);
	char *document;
	size_t size;
	FILE *out = open_memstream(&document, &size);

	fputs("<g title='", out);
	put_xml(out, text);
	fputs("'>", out);
	put_xml(out, text);
	fputs("</g>", out);
	fclose(out);

	enum XML_Status status = XML_Parse(parser, document, (int)size, true);

	assert(status == XML_STATUS_OK && is_printable(document));
	assert(strchr(document + 1, '<') == document + size - strlen("</g>"));
}

/* No mutation would get the checksum right, so it is added. */
static void unpack_layout(const uint8_t *data, size_t size)
{
	uint8_t *sealed = memcpy(allocated(malloc(size + 4)), data, size);
	uint8_t *again = allocated(malloc(size + 4));
	uint32_t sum = UINT32_C(2166136261);
	struct berth_layout *layout;

	berth_layout_unpack(&layout, data, size);
	for (size_t i = 0; i < size; i++)
		sum = (sum ^ data[i]) * UINT32_C(16777619);
	for (int i = 0; i < 4; i++)
		sealed[size++] = (uint8_t)(sum >> 8 * i);
	if (!berth_layout_unpack(&layout, sealed, size)) {
		size_t length = berth_layout_pack(again, size, layout);

		assert(length == size && memcmp(sealed, again, size) == 0);
		for (uint32_t task = 0; task < berth_layout_task_count(layout); task++)
			assert(*berth_layout_host_of(layout, task));
	}
	free(sealed);
	free(again);
}

static void read_one(const uint8_t *data, size_t size)
{
	static void (*const readers[])(const char *text) = {
		read_bits,	 read_distribution, read_gres, read_constraint,
		read_alps_names, read_host_list,    write_xml,
	};
	unsigned choice = take_choice(&data, &size, COUNT_OF(readers) + 1);
	char *text = text_from(data, size);

	choice < COUNT_OF(readers) ? readers[choice](text) : unpack_layout(data, size);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run_part(read_one, data, size);
	return 0;
}
