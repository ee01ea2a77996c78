/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rearranges a job's GRES lists when its nodes change. */
#ifndef BERTH_SLURM_GRES_RESIZE_H
#define BERTH_SLURM_GRES_RESIZE_H

#include "slurm/compat/release.h"

/* Moves a list's arrays from one set of a job's nodes to another. The list may be NULL. */
void resize_gres(list_t *list, bitstr_t *before, bitstr_t *after);
/* Moves all that `from` holds to *to. Both must be on the same nodes. */
void merge_gres(list_t *from, list_t **to);

#endif
