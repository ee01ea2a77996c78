/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libberth needs of blocks, beyond torus.h. */
#ifndef BERTH_TORUS_GEOMETRY_BLOCK_H
#define BERTH_TORUS_GEOMETRY_BLOCK_H

#include <berth/torus.h>

/* Notes in the torus that the block's cells and wires are taken. False if some were before. */
bool berth_block_claim(struct berth_torus *torus, const struct berth_block *block);

#endif
