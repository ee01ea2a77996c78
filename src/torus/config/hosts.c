/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Expands a list of hosts, in the order written. */
#include "torus/geometry/digits.h"
#include "torus/config/site.h"

#define LONGEST_NAME 255
#define MALFORMED "expected a list of nodes, such as n[0-7,12],rack[1-2]n[1-4]"

struct expansion {
	const char *(*visit)(void *context, const char *name);
	void *context;
	const char *end; /* of the item */
	char name[LONGEST_NAME + BERTH_MOST_DIGITS + 1];
};

static const char *expand(struct expansion *expansion, const char *text, size_t length)
{
	size_t plain = strcspn(text, "[],");

	if (length + plain > LONGEST_NAME)
		return "a node's name is too long";
	memcpy(expansion->name + length, text, plain);
	length += plain;
	text += plain;
	if (*text == ']' || (!length && *text != '['))
		return MALFORMED;
	if (*text != '[') {
		expansion->name[length] = '\0';
		expansion->end = text;
		return expansion->visit(expansion->context, expansion->name);
	}

	const char *close = strchr(text, ']');

	while (close && text != close) {
		uint32_t first = 0;
		uint32_t last;

		text++;

		int width = berth_read_digits(&text, &first);

		last = first;
		if (!width || (*text == '-' && (text++, !berth_read_digits(&text, &last))) ||
		    last < first || (*text != ',' && text != close))
			return MALFORMED;
		for (; first <= last; first++) {
			int digits = snprintf(expansion->name + length, BERTH_MOST_DIGITS + 1,
					      "%0*u", width, first);
			const char *cause = expand(expansion, close + 1, length + digits);

			if (cause)
				return cause;
		}
	}
	return close ? NULL : MALFORMED;
}

const char *berth_each_host(const char *list, const char *(*visit)(void *context, const char *name),
			    void *context)
{
	struct expansion expansion = { .visit = visit, .context = context, .end = list };

	for (;; list = expansion.end + 1) {
		const char *cause = expand(&expansion, list, 0);

		if (cause || !*expansion.end)
			return cause;
	}
}
