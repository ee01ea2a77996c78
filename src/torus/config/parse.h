/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the parts of blocks' names. A text that is returned is the cause of a failure. */
#ifndef BERTH_TORUS_CONFIG_PARSE_H
#define BERTH_TORUS_CONFIG_PARSE_H

#include <berth/torus_site.h>

/* Reads the four coordinates at the start of a text such as "01A3". */
bool berth_read_midplane(const char *text, struct berth_point *point);

/* Reads "[0000x0013,0020]", with or without the brackets. */
const char *berth_parse_midplanes(const struct berth_site *site, const char *text,
				  const struct berth_block_spec *spec, struct berth_block *block);

/* Reads "0-1x6-1x0+2" from *text, and moves that on. */
const char *berth_parse_spans(const struct berth_torus *torus, const char **text,
			      struct berth_block *block);

#endif
