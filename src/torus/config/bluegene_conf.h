/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads bluegene.conf. */
#ifndef BERTH_TORUS_CONFIG_BLUEGENE_CONF_H
#define BERTH_TORUS_CONFIG_BLUEGENE_CONF_H

#include <berth/torus_site.h>

/* Adds the one pod, its blocks and the settings to a site that has its nodes, or fills *error. */
bool berth_read_bluegene(struct berth_site *site, const struct berth_conf *conf,
			 struct berth_conf_error *error);

#endif
