/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * conf: reads files that are written like slurm.conf.
 *
 *	# A comment runs to the end of the line, and \# is a plain #.
 *	Key=Value  other = "two words" \
 *		Third=continued
 *
 * The text is ASCII or UTF-8, with or without a byte-order mark. Lines end in LF or CR LF; the
 * last needs no ending. A key has letters, digits and underscores. "Include PATH" is handed over
 * as the pair Include=PATH, and is not followed. What the keys mean is the caller's business.
 */
#ifndef BERTH_CONF_H
#define BERTH_CONF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_CONF_MAX_FILE_BYTES (64 << 20)
#define BERTH_CONF_MAX_LINE_BYTES (1 << 20) /* with the lines that continue it */

struct berth_conf_pair {
	const char *key;    /* as written: compare it with berth_conf_is() */
	const char *value;  /* without its quotes; may be empty */
	const char *path;   /* of the file */
	unsigned long line; /* from 1; where a continued line begins */
};

/* Blank lines and comments are left out, so there is at least one pair. */
struct berth_conf_line {
	const struct berth_conf_pair *pairs;
	size_t npairs;
};

/* Read-only. Its texts last until it is destroyed. */
struct berth_conf {
	const char *path;
	const struct berth_conf_line *lines;
	size_t nlines;
	const struct berth_conf_pair *pairs; /* those of all the lines, in order */
	size_t npairs;
};

struct berth_conf_error {
	char text[1024]; /* "path:line: cause", or "path: cause" for the whole file; printable */
	bool no_file;	 /* it does not exist, which is no fault in an optional file */
};

/* Returns NULL and fills *error on the first mistake, or if memory is short. */
struct berth_conf *berth_conf_read(const char *path, struct berth_conf_error *error);

/* Likewise for a text in memory. `path` is only for messages. */
struct berth_conf *berth_conf_parse(const char *text, const char *path,
				    struct berth_conf_error *error);

/* Accepts NULL. */
void berth_conf_destroy(struct berth_conf *conf);

/* Whether the key is one of `keys`, in any letter case. `keys` is like "MPs BPs". */
bool berth_conf_is(const struct berth_conf_pair *pair, const char *keys);

/* The last pair with one of `keys`, or NULL. A NULL `conf` stands for an empty file. */
const struct berth_conf_pair *berth_conf_find(const struct berth_conf *conf, const char *keys);

/* The rest return false and fill *error if something is wrong, and leave the result alone. */

/* Every key in the file must be one of `keys`. */
bool berth_conf_check_keys(const struct berth_conf *conf, const char *keys,
			   struct berth_conf_error *error);

/* A decimal number from `least` to `most`. */
bool berth_conf_number(const struct berth_conf_pair *pair, uint32_t least, uint32_t most,
		       uint32_t *number, struct berth_conf_error *error);

/* Yes, true, up or 1; no, false, down or 0. */
bool berth_conf_yes_no(const struct berth_conf_pair *pair, bool *yes,
		       struct berth_conf_error *error);

/* The position of the value among `words`, such as "STATIC OVERLAP", in any letter case. */
bool berth_conf_choice(const struct berth_conf_pair *pair, const char *words, unsigned *position,
		       struct berth_conf_error *error);

/* For the caller's own objections. Always returns false. It uses only pair->path and pair->line,
 * so a made-up pair with line 0 blames the whole file. */
__attribute__((format(printf, 3, 4))) bool berth_conf_fail(const struct berth_conf_pair *pair,
							   struct berth_conf_error *error,
							   const char *format, ...);

#ifdef __cplusplus
}
#endif

#endif
