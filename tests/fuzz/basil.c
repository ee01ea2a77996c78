/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ALPS's replies to each method, and a user's text in a request. */
#include <berth/basil.h>

#include <expat.h>

#include "fuzz.h"

#define METHODS (BERTH_BASIL_STATUS + 1)

static struct berth_basil_reply read_reply(enum berth_basil_method method, const uint8_t *data,
					   size_t size, size_t cut)
{
	struct berth_basil_request request = { .method = method, .reservation = 7, .session = 9 };
	struct berth_basil_reader *reader = berth_basil_reader_create(&request);
	struct berth_basil_reply reply;

	if (berth_basil_reader_feed(reader, (const char *)data, cut))
		berth_basil_reader_feed(reader, (const char *)data + cut, size - cut);
	berth_basil_reader_finish(reader, &reply);
	return reply;
}

static void check_inventory(const struct berth_basil_inventory *inventory)
{
	size_t apids = 0;

	for (size_t i = 0; i < inventory->node_count; i++)
		assert(berth_basil_find_node(inventory, inventory->nodes[i].nid) ==
		       &inventory->nodes[i]);
	for (size_t i = 0; i < inventory->reservation_count; i++) {
		const struct berth_basil_reservation *one = &inventory->reservations[i];

		assert(berth_basil_find_reservation(inventory, one->id)->id == one->id);
		assert(one->first_apid + one->apid_count <= inventory->apid_count);
		apids += one->apid_count;
	}
	assert(apids == inventory->apid_count);
}

static void check_reply(enum berth_basil_method method, const uint8_t *data, size_t size)
{
	struct berth_basil_reply whole = read_reply(method, data, size, size);
	struct berth_basil_reply halves = read_reply(method, data, size, size / 2);

	assert(is_printable(whole.message) && is_printable(whole.engine));
	if (whole.outcome != BERTH_BASIL_SUCCESS)
		assert(*whole.message && !whole.reservation && !whole.nid_count &&
		       !whole.inventory.node_count && !whole.inventory.reservation_count);
	for (size_t i = 1; i < whole.nid_count; i++)
		assert(whole.nids[i - 1] < whole.nids[i]);
	check_inventory(&whole.inventory);

	assert(whole.outcome == halves.outcome && whole.reservation == halves.reservation);
	assert(whole.status == halves.status && whole.nid_count == halves.nid_count &&
	       whole.inventory.node_count == halves.inventory.node_count);
	assert(whole.outcome == BERTH_BASIL_UNKNOWN || !strcmp(whole.message, halves.message));
	berth_basil_reply_clear(&whole);
	berth_basil_reply_clear(&halves);
}

static void check_element(void *account, const char *name, const char **attributes)
{
	if (strcmp(name, "ReserveParamArray") != 0)
		return;
	assert(strcmp(attributes[2], "account_name") == 0 && !attributes[4]);
	assert(strlen(attributes[3]) == strlen(account));
	assert(!is_printable(account) || strcmp(attributes[3], account) == 0);
}

/* Whatever an account is called, the request is XML, and has the name as one value. */
static void check_request(char *account)
{
	struct berth_basil_host host = { .nid = 1, .cpus = 1, .threads = 1 };
	struct berth_basil_job job = { .account = account, .hosts = &host, .host_count = 1 };
	char *document = berth_basil_write(&(struct berth_basil_request){
		.method = BERTH_BASIL_RESERVE, .job = &job, .user = "user" });
	XML_Parser parser = XML_ParserCreate(NULL);

	XML_SetUserData(parser, account);
	XML_SetStartElementHandler(parser, check_element);

	enum XML_Status status = XML_Parse(parser, document, (int)strlen(document), true);

	assert(status == XML_STATUS_OK);
	XML_ParserFree(parser);
	free(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	unsigned choice = take_choice(&data, &size, METHODS + 1);
	char *text = text_from(data, size);

	if (choice < METHODS)
		check_reply(choice, data, size);
	else if (*text)
		check_request(text);
	free(text);
	return 0;
}
