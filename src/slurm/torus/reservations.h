/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps each reservation that was asked for by a number of nodes a block. */
#ifndef BERTH_SLURM_TORUS_RESERVATIONS_H
#define BERTH_SLURM_TORUS_RESERVATIONS_H

#include <berth/decide.h>

#include "slurm/torus/machine.h"

/* The reservation for which Slurm seeks `count` more nodes with this job without an id, or NULL. */
const slurmctld_resv_t *reservation_behind(const struct torus_machine *machine,
					   const job_record_t *job, const uint64_t *candidates,
					   uint32_t count);

/* Whether it has a number of whole nodes, all on toruses, that may be exchanged. Accepts NULL. */
bool is_kept_as_block(const struct torus_machine *machine, const slurmctld_resv_t *reservation);

/* Whether it is such a one, and is no block for now. Accepts NULL. */
bool has_lost_shape(const struct torus_machine *machine, const slurmctld_resv_t *reservation);

/* Whether it can be a block again once Slurm has added so many nodes, or put them in for others. */
bool can_take_nodes(const struct torus_machine *machine, const slurmctld_resv_t *reservation,
		    uint32_t count);

/* Rounds a new reservation's size up to a block's, and logs that. False if none is so large. */
bool round_reservation(const struct torus_machine *machine, struct berth_request *request);

/* Moves those that have lost their shape to blocks. Returns how many must wait for one. */
uint32_t reshape_reservations(const struct torus_machine *machine, bool log_waits);

#endif
