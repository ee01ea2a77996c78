/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the elements inside the ResponseData of an inventory. */
#ifndef BERTH_BASIL_READ_INVENTORY_H
#define BERTH_BASIL_READ_INVENTORY_H

#include "basil/reading.h"

/* Takes one start tag. */
void basil_open_inventory(struct berth_basil_reader *reader, const char *name,
			  const char **attributes);

/* After the last: rejects a reply that has no NodeArray, and sorts the reservations. */
void basil_finish_inventory(struct berth_basil_reader *reader);

#endif
