/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that read a reply share. */
#ifndef BERTH_BASIL_READING_H
#define BERTH_BASIL_READING_H

#include <berth/basil.h>

#include <expat.h>

struct berth_basil_reader {
	const struct berth_basil_request *request;
	struct berth_basil_reply reply;
	XML_Parser parser;
	uint64_t bytes;
	bool broken; /* reply.message says how */

	/* Each is the depth of the open element of its kind, or 0. */
	unsigned depth, data_depth, message_depth, node_depth, reservation_depth;
	bool has_data, has_answer, has_nodes, lacks_reservation;

	char text[4 * BERTH_BASIL_MESSAGE_SIZE]; /* of the open Message */
	size_t text_length;
	bool text_is_error, message_is_error;
	uint64_t memory_kb; /* of the open Node */
};

/* It goes into logs and job records, so it is made one line, with no character cut in two. */
void basil_set_message(struct berth_basil_reply *reply, const char *text);

/* Stops the parser. Only the first cause is kept. */
void basil_reject(struct berth_basil_reader *reader, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The attribute's value; NULL if there is none. */
const char *basil_attribute(const char **attributes, const char *name);

/* Whether there is one, with just that value. */
bool basil_attribute_is(const char **attributes, const char *name, const char *value);

/* Reads a text of digits alone. False, with *value untouched, if it is none or is over `most`. */
bool basil_decimal(const char *text, uint64_t most, uint64_t *value);
/* Rejects the reply, and gives 0, if the attribute is missing or is no number up to `most`. */
uint64_t basil_number(struct berth_basil_reader *reader, const char **attributes, const char *name,
		      uint64_t most);
/* As berth_array_grow(), but it also rejects the reply if memory is short. */
void *basil_grow(struct berth_basil_reader *reader, void *array, size_t count, size_t wanted,
		 size_t size);

#endif
