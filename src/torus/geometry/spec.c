/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the shape that a job asks for. */
#include <berth/torus_spec.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "torus/geometry/digits.h"

const char *berth_point_parse(struct berth_point *point, const char **text)
{
	bool commas = (*text)[strspn(*text, "0123456789")] == ',';

	*point = (struct berth_point){ 0 };
	for (;; ++*text) {
		if (point->rank == BERTH_MAX_DIMS)
			return "there are at most 6 dimensions";
		if (**text == '*')
			++*text;
		else if (!berth_read_digits(text, &point->at[point->rank]))
			return "expected numbers joined by x, such as 2x2x4";
		point->rank++;
		if (commas ? **text != ',' || !isdigit((unsigned char)(*text)[1])
			   : tolower((unsigned char)**text) != 'x')
			return NULL;
	}
}

void berth_point_format(char text[BERTH_POINT_TEXT], const struct berth_point *point)
{
	*text = '\0';
	for (uint32_t d = 0, used = 0; d < point->rank; d++)
		used += snprintf(text + used, BERTH_POINT_TEXT - used, d ? "x%u" : "%u",
				 point->at[d]);
}

uint32_t berth_point_volume(const struct berth_point *sides)
{
	uint32_t volume = 1;

	for (uint32_t d = 0; d < sides->rank; d++)
		if (__builtin_mul_overflow(volume, sides->at[d], &volume))
			volume = UINT32_MAX; /* a later side may yet be 0 */
	return volume;
}

static bool read_conn(const char *word, size_t length, enum berth_conn *conn)
{
	static const char *const names[] = {
		[BERTH_CONN_NAV] = "nav",
		[BERTH_CONN_TORUS] = "torus",
		[BERTH_CONN_MESH] = "mesh",
	};

	for (*conn = 0; length && *conn <= BERTH_CONN_MESH; ++*conn)
		if (!strncasecmp(word, names[*conn], length))
			return true;
	return false;
}

const char *berth_conn_parse(struct berth_block_spec *spec, const char **text)
{
	size_t length = strcspn(*text, ",:/");
	enum berth_conn conn;
	bool letters = !read_conn(*text, length, &conn);

	memset(spec->conn, 0, sizeof(spec->conn));
	spec->conn_count = 0;
	if (letters && (!length || strspn(*text, "TMNtmn") < length))
		return "a connection is torus, mesh or nav, or a letter for each dimension, such as TTMT";
	for (const char *word = *text; read_conn(word, letters ? 1 : length, &conn);) {
		if (spec->conn_count == BERTH_MAX_DIMS)
			return "there are at most 6 dimensions";
		spec->conn[spec->conn_count++] = conn;
		*text = word += letters ? 1 : length;
		if (letters)
			continue;
		if (*word++ != ',')
			break;
		length = strcspn(word, ",");
	}
	for (uint32_t d = 1; spec->conn_count == 1 && d < BERTH_MAX_DIMS; d++)
		spec->conn[d] = spec->conn[0];
	return NULL;
}

static bool skip(const char **text, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(*text, word, length) != 0)
		return false;
	*text += length;
	return true;
}

static const char *read_count(const char **text, uint32_t *count)
{
	return berth_read_digits(text, count) && *count ? NULL : "a count must be a number above 0";
}

static const char *read_word(struct berth_block_spec *spec, const char **text)
{
	if (skip(text, "geometry=")) {
		const char *cause = berth_point_parse(&spec->geometry, text);

		return cause || berth_point_volume(&spec->geometry)
			       ? cause
			       : "every side of a geometry must be at least 1";
	}
	if (skip(text, "start="))
		return berth_point_parse(&spec->start, text);
	if (skip(text, "conn=") || skip(text, "conn-type="))
		return berth_conn_parse(spec, text);
	if (skip(text, "cnodes="))
		return read_count(text, &spec->cnodes);
	if (skip(text, "tasks_per_cnode="))
		return read_count(text, &spec->tasks_per_cnode);
	if (skip(text, "norotate") || skip(text, "no-rotate"))
		spec->no_rotate = true;
	else
		*text += strcspn(*text, ",");
	return NULL;
}

const char *berth_block_spec_parse(struct berth_block_spec *spec, const char *text)
{
	*spec = (struct berth_block_spec){ 0 };
	while (text && *(text += strspn(text, ", "))) {
		const char *cause = read_word(spec, &text);

		if (cause)
			return cause;
		text += strspn(text, " ");
		if (*text && *text != ',')
			return "expected a comma after the value, as in geometry=2x2x4,norotate";
	}
	return NULL;
}

bool berth_block_spec_allows(const struct berth_block_spec *spec, const struct berth_point *sides)
{
	uint32_t matched = 0;

	if (!spec->geometry.rank)
		return true;
	if (spec->geometry.rank != sides->rank)
		return false;
	if (spec->no_rotate)
		return !memcmp(spec->geometry.at, sides->at, sides->rank * sizeof(*sides->at));
	for (uint32_t d = 0; d < sides->rank; d++) {
		uint32_t other = 0;

		while (matched >> other & 1 || spec->geometry.at[other] != sides->at[d])
			if (++other == sides->rank)
				return false;
		matched |= 1U << other;
	}
	return true;
}
