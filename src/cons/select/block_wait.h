/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How long a job must wait at least, for the nodes that it needs within blocks. */
#ifndef BERTH_CONS_SELECT_BLOCK_WAIT_H
#define BERTH_CONS_SELECT_BLOCK_WAIT_H

#include "cons/select/context.h"

/*
 * A time before which the job cannot fit, no sooner than the search's moment: just that if nothing
 * is known, and INT64_MAX if it cannot fit by `until`. Drops the picks, and gathers anew.
 */
int64_t berth_wait_for_blocks(struct berth_search *search, int64_t until);

#endif
