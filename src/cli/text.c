/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/text.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"

/* Controls, marks that reorder or break a line, and what XML forbids. */
static bool is_unprintable(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || (code >= 0xd800 && code < 0xe000) ||
	       code == 0xfffe || code == 0xffff || code > 0x10ffff;
}

/* In bytes; 0 if the first character is unprintable. mbrtowc() would depend on the locale. */
static size_t printable_length(const unsigned char *text)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = 0;

	if (text[0] < 0x80)
		return !is_unprintable(text[0]);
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

char *printable(const char *text)
{
	char *copy = allocated(strdup(text));

	for (char *next = copy; *next;) {
		size_t length = printable_length((const unsigned char *)next);

		if (!length)
			*next++ = '?';
		next += length;
	}
	return copy;
}

__attribute__((format(printf, 1, 0))) static char *format_printable(const char *format,
								    va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;

	char *safe = printable(allocated(text));

	free(text);
	return safe;
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *line = format_printable(format, arguments);

	va_end(arguments);
	puts(line);
	free(line);
}

void refuse(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *line = format_printable(format, arguments);

	va_end(arguments);
	warnx("%s", line);
	free(line);
	exit(status);
}

void put_xml(FILE *out, const char *text)
{
	char *safe = printable(text);

	for (const char *next = safe; *next; next++) {
		if (strchr("<>&\"'", *next))
			fprintf(out, "&#%d;", *next);
		else
			putc(*next, out);
	}
	free(safe);
}

void finish_output(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the result");
}

int next_option(int argc, char **argv, const char *letters, const struct option *known)
{
	opterr = 0; /* its message would quote control characters */

	int place = optind ? optind : 1;
	int option = getopt_long(argc, argv, letters, known, NULL);

	while (option == '?' && place < argc - 1 && argv[place][0] != '-')
		place++;
	if (option == '?')
		refuse(EXIT_USAGE, "option '%s' is unknown, or its value is missing or not wanted",
		       argv[place]);
	return option;
}

uint64_t parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
	char *end;

	errno = 0;

	uint64_t number = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || errno || number < least || number > most)
		refuse(EXIT_USAGE, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		       option, least, most, text);
	return number;
}

struct short_text memory_text(uint64_t megabytes)
{
	struct short_text result;
	const char *unit = "MGT";

	for (; megabytes && megabytes % 1024 == 0 && unit[1]; unit++)
		megabytes /= 1024;
	snprintf(result.text, sizeof(result.text), "%" PRIu64 "%c", megabytes, *unit);
	return result;
}

struct short_text counted(uint64_t count, const char *noun)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 " %.40s%s", count, noun,
		 count == 1 ? "" : "s");
	return result;
}
