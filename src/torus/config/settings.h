/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the values that berth.conf and bluegene.conf have in common. Failures fill *error. */
#ifndef BERTH_TORUS_CONFIG_SETTINGS_H
#define BERTH_TORUS_CONFIG_SETTINGS_H

#include <berth/torus_site.h>

/* Reads connections for `rank` dimensions into the spec. */
bool berth_read_conn(const struct berth_conf_pair *pair, uint32_t rank,
		     struct berth_block_spec *spec, struct berth_conf_error *error);

/* Applies DefaultConnType or DenyPassthrough, and passes over any other pair. */
bool berth_read_wiring(const struct berth_conf_pair *pair, struct berth_grid *grid,
		       struct berth_conf_error *error);

/* Reads LayoutMode. A NULL pair leaves *layout alone. */
bool berth_read_layout(const struct berth_conf_pair *pair, enum berth_layout_mode *layout,
		       struct berth_conf_error *error);

/* Each of `settings`, such as "MPs BPs", may have only one value in `conf`. The list ends in NULL.
 */
bool berth_check_repeats(const struct berth_conf *conf, const char *const *settings,
			 struct berth_conf_error *error);

/* On a line that has one of `block_keys`, all that follows it must be one of `own_keys`. */
bool berth_check_block_line(const struct berth_conf_line *line, const char *block_keys,
			    const char *own_keys, struct berth_conf_error *error);

/* The dimension called 1 to 6, or A, X, Y or Z of four; `rank` if there is none. */
uint32_t berth_dim_called(char name, uint32_t rank);

#endif
