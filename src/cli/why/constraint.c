/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/why/constraint.h"

#include <string.h>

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
