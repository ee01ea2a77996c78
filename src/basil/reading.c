/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads attributes, and rejects a reply. */
#include "basil/reading.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/array.h"
#include "core/printable.h"

/* Only the newest expat has 64-bit positions, and no reply may be long enough to need them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

void basil_set_message(struct berth_basil_reply *reply, const char *text)
{
	size_t length = 0;

	for (; *text && length < sizeof(reply->message) - 1; text++) {
		if ((unsigned char)*text > ' ' && *text != '\x7f')
			reply->message[length++] = *text;
		else if (length && reply->message[length - 1] != ' ')
			reply->message[length++] = ' ';
	}
	/* Bytes of the form 10xxxxxx continue a UTF-8 character, which then goes as a whole. */
	if ((*text & 0xc0) == 0x80)
		while (length && (reply->message[--length] & 0xc0) == 0x80)
			continue;
	while (length && reply->message[length - 1] == ' ')
		length--;
	reply->message[length] = '\0';
	berth_make_printable(reply->message);
}

void basil_reject(struct berth_basil_reader *reader, const char *format, ...)
{
	char text[2 * BERTH_BASIL_MESSAGE_SIZE];
	va_list arguments;

	if (reader->broken)
		return;

	int length = snprintf(text, sizeof(text), "line %lu of the reply: ",
			      (unsigned long)XML_GetCurrentLineNumber(reader->parser));

	va_start(arguments, format);
	vsnprintf(text + length, sizeof(text) - length, format, arguments);
	va_end(arguments);
	basil_set_message(&reader->reply, text);
	reader->broken = true;
	XML_StopParser(reader->parser, XML_FALSE);
}

const char *basil_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (!strcmp(*attributes, name))
			return attributes[1];
	return NULL;
}

bool basil_attribute_is(const char **attributes, const char *name, const char *value)
{
	const char *found = basil_attribute(attributes, name);

	return found && !strcmp(found, value);
}

bool basil_decimal(const char *text, uint64_t most, uint64_t *value)
{
	uint64_t number = 0;

	do {
		if (*text < '0' || *text > '9' || __builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *text - '0', &number) || number > most)
			return false;
	} while (*++text);
	*value = number;
	return true;
}

uint64_t basil_number(struct berth_basil_reader *reader, const char **attributes, const char *name,
		      uint64_t most)
{
	const char *text = basil_attribute(attributes, name);
	uint64_t value = 0;

	if (!text)
		basil_reject(reader, "%s is missing", name);
	else if (!basil_decimal(text, most, &value))
		basil_reject(reader, "%s=\"%.40s\" is not a number up to %" PRIu64, name, text,
			     most);
	return value;
}

void *basil_grow(struct berth_basil_reader *reader, void *array, size_t count, size_t wanted,
		 size_t size)
{
	void *grown = berth_array_grow(array, count, wanted, size);

	if (!grown)
		basil_reject(reader, "out of memory");
	return grown;
}
