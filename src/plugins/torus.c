/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The torus plugin: the entry points of cons, with blocks to place jobs in. */
#include "slurm/torus/torus.h"

/* No plugin of Slurm's has it, nor has the ALPS plugin. */
#define OWN_ID 130

const char plugin_name[] = "Berth: blocks of a mesh or torus";
const char plugin_type[] = "select/berth_torus";
const uint32_t plugin_id = HAVE_SHARED_PLUGIN_IDS ? SELECT_PLUGIN_CONS_TRES : OWN_ID;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

const struct placer *placer = &(const struct placer){
	.configure = torus_configure,
	.reset = torus_reset,
	.free = torus_free,
	.frame = torus_frame,
	.amend = torus_amend,
	.commit = torus_commit,
	.release = torus_release,
	.reservation_chooser = torus_reservation_chooser,
};
