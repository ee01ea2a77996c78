/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * basil_conf: cray.conf, as Slurm's own ALPS plugin knew it.
 */
#ifndef BERTH_BASIL_CONF_H
#define BERTH_BASIL_CONF_H

#include <berth/basil.h>
#include <berth/conf.h>

#ifdef __cplusplus
extern "C" {
#endif

struct berth_cray_conf {
	char apbasil[1024], apkill[1024];
	uint32_t timeout;      /* seconds; never 0 */
	uint32_t sync_timeout; /* seconds; 0 waits for ever */
	bool has_engine;       /* AlpsEngine gave the dialect */
	struct berth_basil_dialect dialect;
	bool sub_allocate, no_apid_signal_on_kill;
};

/* Follows Include lines. A missing file gives the defaults, but a missing included one is a
 * mistake. On a mistake, fills *error and leaves *cray alone. */
bool berth_cray_conf_read(const char *path, struct berth_cray_conf *cray,
			  struct berth_conf_error *error);

#ifdef __cplusplus
}
#endif

#endif
