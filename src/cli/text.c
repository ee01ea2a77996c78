/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/text.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/printable.h"

char *printable(const char *text)
{
	return berth_make_printable(allocated(strdup(text)));
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *line = berth_make_printable(format_arguments(format, arguments));

	va_end(arguments);
	puts(line);
	free(line);
}

void refuse(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *line = berth_make_printable(format_arguments(format, arguments));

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

FILE *create_file(const char *path)
{
	FILE *out = fopen(path, "we");

	if (!out)
		refuse(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
	return out;
}

void finish_file(FILE *out, const char *path)
{
	if (ferror(out) | fclose(out))
		refuse(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
}

void finish_output(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the result");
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

struct short_text date_text(int64_t seconds)
{
	struct short_text result = { "an unknown time" };
	time_t moment = seconds;
	struct tm parts;

	if (localtime_r(&moment, &parts))
		strftime(result.text, sizeof(result.text), "%Y-%m-%d %H:%M:%S", &parts);
	return result;
}

struct short_text counted(uint64_t count, const char *noun)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%" PRIu64 " %.40s%s", count, noun,
		 count == 1 ? "" : "s");
	return result;
}
