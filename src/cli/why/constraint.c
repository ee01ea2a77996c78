/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/constraint.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support.h"

#define MOST_NESTING 16

static bool has_feature(const char *features, const char *name, size_t length)
{
	while (features && *features) {
		size_t span = strcspn(features, ",");

		if (span == length && strncmp(features, name, length) == 0)
			return true;
		features += span + (features[span] != '\0');
	}
	return false;
}

/* Slurm goes from left to right. A term with a count need hold on only some nodes. */
static bool satisfies(const char *features, const char **text, int depth)
{
	bool result = true;

	for (char joint = '&'; **text && !strchr(")]", **text);) {
		size_t length = strcspn(*text, "&,|()[]*");
		bool term = has_feature(features, *text, length);

		*text += length;
		if (**text && strchr("([", **text)) {
			++*text;
			term = depth < MOST_NESTING && satisfies(features, text, depth + 1);
			*text += **text != '\0';
		}
		if (**text == '*') {
			*text += 1 + strspn(*text + 1, "0123456789");
			term = true;
		}
		result = joint == '|' ? result || term : result && term;
		if (**text && strchr("&,|", **text))
			joint = *(*text)++;
	}
	return result;
}

bool meets_constraint(const char *features, const char *constraint)
{
	return !constraint || satisfies(features, &constraint, 0);
}

/* The length of a feature, or of a whole expression in parentheses. */
static size_t term_length(const char *text)
{
	size_t length = 0;

	for (int depth = 0; text[length] && (depth > 0 || !strchr("&,|[]*", text[length]));
	     length++)
		depth += (text[length] == '(') - (text[length] == ')');
	return length;
}

struct constraint_term *constraint_terms(const char *constraint, size_t *count)
{
	struct constraint_term *terms = NULL;
	bool choices = false;

	*count = 0;
	for (const char *next = constraint ? constraint : ""; *next;) {
		size_t length = term_length(next);
		uint32_t nodes =
			next[length] == '*' ? (uint32_t)strtoul(next + length + 1, NULL, 10) : 0;

		if (length && (nodes || (choices && (next[-1] == '|' || next[length] == '|'))))
			*APPEND(terms, *count) =
				(struct constraint_term){ allocated(strndup(next, length)), nodes };
		next += length;
		if (*next == '*')
			next += 1 + strspn(next + 1, "0123456789");
		if (*next == '[' || *next == ']')
			choices = *next == '[';
		next += *next != '\0';
	}
	return terms;
}
