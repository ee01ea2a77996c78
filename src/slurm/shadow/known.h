/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises the differences that doc/differences.md lists. */
#ifndef BERTH_SLURM_SHADOW_KNOWN_H
#define BERTH_SLURM_SHADOW_KNOWN_H

#include "slurm/shadow/difference.h"

/* How the subject of the row for a difference begins, without its markup; or NULL. */
const char *known_row(const struct difference *difference);

#endif
