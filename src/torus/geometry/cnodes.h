/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What steps need of boxes of cnodes, beside berth/torus_cnodes.h. */
#ifndef BERTH_TORUS_GEOMETRY_CNODES_H
#define BERTH_TORUS_GEOMETRY_CNODES_H

#include <berth/torus_cnodes.h>

/* Like berth_cnodes_find(), for a box that suits the spec. */
bool berth_cnodes_find_shaped(struct berth_torus *midplane, const struct berth_cnodes *free,
			      const struct berth_block_spec *spec, uint32_t count,
			      struct berth_cnode_box *box);

/* One of a box's cnodes. They are counted from its corner, with E changing fastest. */
struct berth_cnode_box berth_cnode_in(const struct berth_cnode_box *box, uint32_t index);

#endif
