/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files that read a reply share. */
#ifndef BERTH_BASIL_READER_H
#define BERTH_BASIL_READER_H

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

/* reader.c */
void basil_reject(struct berth_basil_reader *reader, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* NULL if there is none. */
const char *basil_attribute(const char **attributes, const char *name);
bool basil_attribute_is(const char **attributes, const char *name, const char *value);
bool basil_decimal(const char *text, uint64_t most, uint64_t *value);
/* Rejects the reply, and gives 0, if the attribute is missing or is no number up to `most`. */
uint64_t basil_number(struct berth_basil_reader *reader, const char **attributes, const char *name,
		      uint64_t most);
/* As berth_array_grow(), but it also rejects the reply if memory is short. */
void *basil_grow(struct berth_basil_reader *reader, void *array, size_t count, size_t wanted,
		 size_t size);

/* read_answer.c: the elements inside ResponseData, for all but an inventory. */
void basil_open_answer(struct berth_basil_reader *reader, const char *name,
		       const char **attributes);
void basil_finish_answer(struct berth_basil_reader *reader);

/* read_inventory.c */
void basil_open_inventory(struct berth_basil_reader *reader, const char *name,
			  const char **attributes);
void basil_finish_inventory(struct berth_basil_reader *reader);

#endif
