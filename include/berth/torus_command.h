/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_order: changes to a yard that come from outside, such as "error pod:0-1x0-3",
 * and the saved state, which is a list of them.
 */
#ifndef BERTH_TORUS_ORDER_H
#define BERTH_TORUS_ORDER_H

#include <berth/torus_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Under StateSaveLocation. An order is NAME.order there, and its outcome NAME.answer. */
#define BERTH_TORUS_FOLDER "berth_torus"
#define BERTH_TORUS_STATE "state"
#define BERTH_ORDER_SUFFIX ".order"
#define BERTH_ANSWER_SUFFIX ".answer"
#define BERTH_ANSWER_DONE "done"

enum berth_verb {
	BERTH_ORDER_ERROR,    /* no job may use the block, or any that conflicts with it */
	BERTH_ORDER_RESUME,   /* undoes that */
	BERTH_ORDER_FREE,     /* the next job boots it; clears its failed cnodes */
	BERTH_ORDER_RECREATE, /* free and resume */
	BERTH_ORDER_REMOVE,   /* a small block takes all on its midplane with it */
	BERTH_ORDER_BREAK,    /* the cable from one cell along a dimension */
	BERTH_ORDER_REPAIR,
	BERTH_ORDER_FAIL,   /* cnodes */
	BERTH_ORDER_IDLE,   /* the block exists */
	BERTH_ORDER_BOOTED, /* and is ready */
};

struct berth_order {
	enum berth_verb verb;
	struct berth_placement place;
	uint32_t dim;
};

/* These two return the cause of a failure, a constant text, or else NULL. */

/* "VERB BLOCK", or "break NODE DIMENSION" with a dimension from 1 to 6 or one of AXYZ. */
const char *berth_order_parse(const struct berth_site *site, const char *text,
			      struct berth_order *order);
/* Leaves the jobs in the yard: ending them is up to the caller. */
const char *berth_yard_obey(struct berth_yard *yard, const struct berth_order *order);

/* Whether a job that is there must end. */
bool berth_order_ends(const struct berth_site *site, const struct berth_order *order,
		      const struct berth_placement *job);

/* The blocks and faults as text, for the caller to free; NULL if memory is short. */
char *berth_yard_save(const struct berth_yard *yard);

/*
 * Loads such a text into a new yard, and counts the lines that no longer suit the
 * site. If it is damaged, returns the cause and leaves the yard as it was.
 */
const char *berth_yard_restore(struct berth_yard *yard, const char *text, uint32_t *dropped);

#ifdef __cplusplus
}
#endif

#endif
