/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps other people's text from breaking a log's line, a terminal or an XML document. */
#ifndef BERTH_CORE_PRINTABLE_H
#define BERTH_CORE_PRINTABLE_H

#include <stddef.h>

/* The bytes in the first character; 0 if that is a control character or is not UTF-8. */
size_t berth_printable_length(const char *start);

/* Puts '?' in place of each byte of such characters, and returns the text. */
char *berth_make_printable(char *text);

#endif
