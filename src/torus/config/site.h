/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the readers of a site's files share. */
#ifndef BERTH_TORUS_SITE_INSIDE_H
#define BERTH_TORUS_SITE_INSIDE_H

#include "torus/geometry/workspace.h"

#include <berth/torus_site.h>

#include "core/array.h"

#define BERTH_OUT_OF_MEMORY "out of memory"

/* site.c: these fail, with *error filled in and `where` blamed, if something is wrong. */
struct berth_pod *berth_site_add_pod(struct berth_site *site, const struct berth_grid *grid,
				     const struct berth_conf_pair *where,
				     struct berth_conf_error *error);
bool berth_site_add_block(struct berth_site *site, const struct berth_block *block,
			  const struct berth_conf_pair *where, struct berth_conf_error *error);
/* Adds the whole machine to a fixed layout, if it can be a block. */
bool berth_site_imply_whole(struct berth_site *site, uint32_t machine);
/* Copies the value of a pair that may be NULL. False if memory is short. */
bool berth_copy_setting(char **setting, const struct berth_conf_pair *pair);

/* settings.c: values that both files have. */
bool berth_read_conn(const struct berth_conf_pair *pair, uint32_t rank,
		     struct berth_block_spec *spec, struct berth_conf_error *error);
/* Applies DefaultConnType or DenyPassthrough, and passes over any other pair. */
bool berth_read_wiring(const struct berth_conf_pair *pair, struct berth_grid *grid,
		       struct berth_conf_error *error);
bool berth_read_layout(const struct berth_conf_pair *pair, enum berth_layout_mode *layout,
		       struct berth_conf_error *error);
/* The dimension called 1 to 6, or A, X, Y or Z of four; `rank` if there is none. */
uint32_t berth_dim_called(char name, uint32_t rank);

/* berth_conf.c and bluegene_conf.c */
bool berth_read_toruses(struct berth_site *site, const struct berth_site_source *source,
			struct berth_conf_error *error);
bool berth_read_bluegene(struct berth_site *site, const struct berth_conf *conf,
			 struct berth_conf_error *error);

/* parse.c */
bool berth_read_midplane(const char *text, struct berth_point *point);
/* Reads "[0000x0013,0020]", with or without the brackets. */
const char *berth_parse_midplanes(const struct berth_site *site, const char *text,
				  const struct berth_block_spec *spec, struct berth_block *block);
/* Reads "0-1x6-1x0+2" from *text, and moves that on. */
const char *berth_parse_spans(const struct berth_torus *torus, const char **text,
			      struct berth_block *block);

#endif
