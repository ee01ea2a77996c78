/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds to a site as its files are read. Where there is an *error, a failure blames `where` in it.
 */
#ifndef BERTH_TORUS_CONFIG_BUILD_H
#define BERTH_TORUS_CONFIG_BUILD_H

#include <berth/torus_site.h>

/* Adds a pod with no nodes yet, named by the value of `where`. NULL on failure. */
struct berth_pod *berth_site_add_pod(struct berth_site *site, const struct berth_grid *grid,
				     const struct berth_conf_pair *where,
				     struct berth_conf_error *error);

/* Adds a configured block, unless it cannot exist or its layout forbids it. */
bool berth_site_add_block(struct berth_site *site, const struct berth_block *block,
			  const struct berth_conf_pair *where, struct berth_conf_error *error);

/* Adds the whole machine to a fixed layout, if it can be a block. False if memory is short. */
bool berth_site_imply_whole(struct berth_site *site, uint32_t machine);

/* Copies the value of a pair that may be NULL. False if memory is short. */
bool berth_copy_setting(char **setting, const struct berth_conf_pair *pair);

#endif
