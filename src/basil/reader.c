/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what every reply has, its status and messages, and keeps the reply within bounds. */
#include "basil/reading.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "basil/read_answer.h"
#include "basil/read_inventory.h"

/* Only the newest expat has 64-bit positions, and no reply may be long enough to need them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* expat copies what it is given, so a large piece goes to it in parts. */
#define PART_SIZE ((size_t)64 << 10)

static void open_data(struct berth_basil_reader *reader, const char **attributes)
{
	const char *asked = berth_basil_method_name(reader->request->method);
	const char *method = basil_attribute(attributes, "method");
	size_t length = strcspn(asked, " ");

	if (reader->has_data)
		basil_reject(reader, "there is a second ResponseData");
	else if (basil_attribute_is(attributes, "status", "FAILURE"))
		reader->reply.outcome = basil_attribute_is(attributes, "error_class", "TRANSIENT")
						? BERTH_BASIL_TRANSIENT
						: BERTH_BASIL_PERMANENT;
	else if (!basil_attribute_is(attributes, "status", "SUCCESS"))
		basil_reject(reader, "the status is neither SUCCESS nor FAILURE");
	else if (!method || strlen(method) != length || strncmp(method, asked, length) != 0)
		basil_reject(reader, "it answers %.40s, not %s", method ? method : "nothing",
			     asked);
	reader->has_data = true;
	reader->data_depth = reader->depth;
}

static void take_text(void *context, const char *text, int size)
{
	struct berth_basil_reader *reader = context;
	size_t taken = MIN((size_t)size, sizeof(reader->text) - 1 - reader->text_length);

	memcpy(reader->text + reader->text_length, text, taken);
	reader->text_length += taken;
}

static void open_message(struct berth_basil_reader *reader, const char **attributes)
{
	reader->message_depth = reader->depth;
	reader->text_length = 0;
	reader->text_is_error = basil_attribute_is(attributes, "severity", "ERROR");
	XML_SetCharacterDataHandler(reader->parser, take_text);
}

/* Keeps the first error, or else the first message of any kind. */
static void close_message(struct berth_basil_reader *reader)
{
	XML_SetCharacterDataHandler(reader->parser, NULL);
	reader->message_depth = 0;
	reader->text[reader->text_length] = '\0';
	if (strstr(reader->text, "No entry for resId") || strstr(reader->text, "cannot find resId"))
		reader->lacks_reservation = true;
	if (!*reader->reply.message || (reader->text_is_error && !reader->message_is_error)) {
		basil_set_message(&reader->reply, reader->text);
		reader->message_is_error = reader->text_is_error;
	}
}

static void open_element(void *context, const char *name, const char **attributes)
{
	struct berth_basil_reader *reader = context;

	if (++reader->depth > BERTH_BASIL_MAX_DEPTH)
		basil_reject(reader, "elements lie more than %d deep", BERTH_BASIL_MAX_DEPTH);
	else if (reader->depth == 1 && strcmp(name, "BasilResponse") != 0)
		basil_reject(reader, "it begins with %.40s, not BasilResponse", name);
	else if (reader->message_depth)
		return;
	else if (*name == 'M' && !strcmp(name, "Message"))
		open_message(reader, attributes);
	else if (!reader->data_depth && !strcmp(name, "ResponseData"))
		open_data(reader, attributes);
	else if (reader->data_depth && reader->reply.outcome == BERTH_BASIL_SUCCESS)
		(reader->request->method == BERTH_BASIL_INVENTORY
			 ? basil_open_inventory
			 : basil_open_answer)(reader, name, attributes);
}

static void close_element(void *context, const char *name)
{
	struct berth_basil_reader *reader = context;
	unsigned depth = reader->depth--;

	(void)name;
	if (reader->broken)
		return;
	if (depth == reader->message_depth)
		close_message(reader);
	else if (depth == reader->node_depth)
		reader->node_depth = 0;
	else if (depth == reader->reservation_depth)
		reader->reservation_depth = 0;
	else if (depth == reader->data_depth)
		reader->data_depth = 0;
}

/* Without one there are no entities, and so no way to make a short reply long. */
static void refuse_doctype(void *context, const char *name, const char *system_id,
			   const char *public_id, int has_subset)
{
	(void)name, (void)system_id, (void)public_id, (void)has_subset;
	basil_reject(context, "a DOCTYPE is not allowed");
}

struct berth_basil_reader *berth_basil_reader_create(const struct berth_basil_request *request)
{
	struct berth_basil_reader *reader = calloc(1, sizeof(*reader));

	if (!reader || !(reader->parser = XML_ParserCreate(NULL))) {
		free(reader);
		return NULL;
	}
	reader->request = request;
	XML_SetUserData(reader->parser, reader);
	XML_SetElementHandler(reader->parser, open_element, close_element);
	XML_SetStartDoctypeDeclHandler(reader->parser, refuse_doctype);
	return reader;
}

static void parse(struct berth_basil_reader *reader, const char *bytes, size_t size, bool last)
{
	if (XML_Parse(reader->parser, bytes, (int)size, last) != XML_STATUS_OK)
		basil_reject(reader, "%s", XML_ErrorString(XML_GetErrorCode(reader->parser)));
}

bool berth_basil_reader_feed(struct berth_basil_reader *reader, const char *bytes, size_t size)
{
	uint64_t most = reader->request->method == BERTH_BASIL_INVENTORY ? BERTH_BASIL_MAX_INVENTORY
									 : BERTH_BASIL_MAX_REPLY;

	while (size && !reader->broken) {
		size_t part = MIN(size, PART_SIZE);

		parse(reader, bytes, part, false);
		bytes += part;
		size -= part;
		reader->bytes += part;

		/* Negative while expat has put off looking at what it was given. */
		XML_Index parsed = XML_GetCurrentByteIndex(reader->parser);

		if (reader->bytes > most)
			basil_reject(reader, "it is longer than %" PRIu64 " MB", most >> 20);
		else if (parsed >= 0 && reader->bytes - parsed > BERTH_BASIL_MAX_TAG)
			basil_reject(reader, "a tag is longer than %" PRIu64 " MB",
				     BERTH_BASIL_MAX_TAG >> 20);
	}
	return !reader->broken;
}

static void judge(struct berth_basil_reader *reader)
{
	struct berth_basil_reply *reply = &reader->reply;

	if (!reader->has_data)
		basil_reject(reader, "there is no ResponseData");
	else if (reply->outcome != BERTH_BASIL_SUCCESS && reader->lacks_reservation)
		reply->outcome = BERTH_BASIL_NO_RESERVATION;
	else if (reply->outcome != BERTH_BASIL_SUCCESS && !*reply->message)
		basil_set_message(reply, "ALPS gave no reason");
	else if (reply->outcome == BERTH_BASIL_SUCCESS)
		(reader->request->method == BERTH_BASIL_INVENTORY ? basil_finish_inventory
								  : basil_finish_answer)(reader);
}

void berth_basil_reader_finish(struct berth_basil_reader *reader, struct berth_basil_reply *reply)
{
	if (!reader->bytes) {
		basil_set_message(&reader->reply, "there was no reply");
		reader->broken = true;
	}
	if (!reader->broken)
		parse(reader, NULL, 0, true);
	if (!reader->broken)
		judge(reader);
	if (reader->broken)
		reader->reply.outcome = BERTH_BASIL_UNKNOWN;
	*reply = reader->reply;
	if (reply->outcome != BERTH_BASIL_SUCCESS) {
		berth_basil_reply_clear(reply);
		reply->outcome = reader->reply.outcome;
		memcpy(reply->message, reader->reply.message, sizeof(reply->message));
	}
	XML_ParserFree(reader->parser);
	free(reader);
}

void berth_basil_reply_clear(struct berth_basil_reply *reply)
{
	free(reply->nids);
	berth_basil_inventory_clear(&reply->inventory);
	*reply = (struct berth_basil_reply){ 0 };
}
