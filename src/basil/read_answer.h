/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the elements inside ResponseData, for all but an inventory. */
#ifndef BERTH_BASIL_READ_ANSWER_H
#define BERTH_BASIL_READ_ANSWER_H

#include "basil/reading.h"

/* Takes one start tag. */
void basil_open_answer(struct berth_basil_reader *reader, const char *name,
		       const char **attributes);

/* After the last: rejects a reply that lacks its element, and sorts the nodes. */
void basil_finish_answer(struct berth_basil_reader *reader);

#endif
