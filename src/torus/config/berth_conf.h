/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the Torus and Block lines of berth.conf. */
#ifndef BERTH_TORUS_CONFIG_BERTH_CONF_H
#define BERTH_TORUS_CONFIG_BERTH_CONF_H

#include <berth/torus_site.h>

/* Adds the pods and blocks of source->berth to the site, or fills *error. */
bool berth_read_toruses(struct berth_site *site, const struct berth_site_source *source,
			struct berth_conf_error *error);

#endif
