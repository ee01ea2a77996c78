/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/printable.h"

#include <stdbool.h>
#include <stdint.h>

static bool is_unprintable(uint32_t code)
{
	bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool breaks_or_reorders_line =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	bool surrogate = code >= 0xd800 && code < 0xe000;
	bool not_in_xml = code == 0xfffe || code == 0xffff || code > 0x10ffff;

	return control || breaks_or_reorders_line || surrogate || not_in_xml;
}

/* mbrtowc() would depend on the locale. */
size_t berth_printable_length(const char *start)
{
	/* By length in bytes: a lower code has a shorter form, and so is not valid in this one. */
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *text = (const unsigned char *)start;
	size_t length = 0;

	if (text[0] < 0x80)
		return !is_unprintable(text[0]);
	/* The leading ones of the first byte count the bytes. Each later one is 10, then six bits.
	 */
	while (text[0] & 0x80 >> length)
		length++;
	if (length < 2 || length > 4)
		return 0;

	uint32_t code = text[0] & 0x7f >> length;

	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < least[length] || is_unprintable(code) ? 0 : length;
}

char *berth_make_printable(char *text)
{
	for (char *next = text; *next;) {
		size_t length = berth_printable_length(next);

		if (!length)
			*next++ = '?';
		next += length;
	}
	return text;
}
