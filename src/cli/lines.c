/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool lines_open(struct lines *lines, const char *path)
{
	*lines = (struct lines){ .place.path = path, .file = gzopen(path, "rbe") };
	if (!lines->file)
		return false;
	lines->buffer = allocated(malloc(MAX_LINE_BYTES + 1));
	return true;
}

static void check_clean_end(const struct lines *lines)
{
	int code;

	gzerror(lines->file, &code);
	if (code == Z_ERRNO)
		fail_at((struct place){ .path = lines->place.path }, "%s", strerror(errno));
	if (code != Z_OK)
		fail_at(lines->place, "the compressed data is damaged or cut short");
}

char *lines_next(struct lines *lines)
{
	char *text = lines->buffer;
	size_t length = 0;
	int byte;

	lines->place.line++;
	while ((byte = gzgetc(lines->file)) >= 0 && byte != '\n') {
		if (byte == '\0')
			fail_at(lines->place,
				"this is not ASCII or UTF-8 text: it has a zero byte");
		if (length == MAX_LINE_BYTES)
			fail_at(lines->place, "the line is longer than %d bytes", MAX_LINE_BYTES);
		if (length > 0 && text[length - 1] == '\r' && byte != '\r')
			fail_at(lines->place, "lines must end in LF or CR LF, not in CR alone");
		text[length++] = (char)byte;
	}
	if (byte < 0) {
		check_clean_end(lines);
		if (length == 0)
			return NULL;
	}
	while (length > 0 && text[length - 1] == '\r')
		length--;
	text[length] = '\0';
	return starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

void lines_close(struct lines *lines)
{
	gzclose(lines->file);
	free(lines->buffer);
}
