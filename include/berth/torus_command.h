/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_command: changes to a block table that come from outside, such as "error pod:0-1x0-3",
 * and the saved state, which is a list of them.
 */
#ifndef BERTH_TORUS_COMMAND_H
#define BERTH_TORUS_COMMAND_H

#include <berth/torus_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Under StateSaveLocation. A command is NAME.order there, and its outcome NAME.answer. */
#define BERTH_TORUS_FOLDER "berth_torus"
#define BERTH_TORUS_STATE "state"
#define BERTH_COMMAND_SUFFIX ".order"
#define BERTH_ANSWER_SUFFIX ".answer"
#define BERTH_ANSWER_DONE "done"

enum berth_verb {
	BERTH_COMMAND_ERROR,	/* no job may use the block, or any that conflicts with it */
	BERTH_COMMAND_RESUME,	/* undoes that */
	BERTH_COMMAND_FREE,	/* the next job boots it; clears its failed cnodes */
	BERTH_COMMAND_RECREATE, /* free and resume */
	BERTH_COMMAND_REMOVE,	/* a small block takes all on its midplane with it */
	BERTH_COMMAND_BREAK,	/* the cable from one cell along a dimension */
	BERTH_COMMAND_REPAIR,
	BERTH_COMMAND_FAIL,   /* cnodes */
	BERTH_COMMAND_IDLE,   /* the block exists */
	BERTH_COMMAND_BOOTED, /* and is ready */
};

struct berth_block_command {
	enum berth_verb verb;
	struct berth_placement place;
	uint32_t dim;
};

/* These two return the cause of a failure, a constant text, or else NULL. */

/* "VERB BLOCK", or "break NODE DIMENSION" with a dimension from 1 to 6 or one of AXYZ. */
const char *berth_block_command_parse(const struct berth_site *site, const char *text,
				      struct berth_block_command *command);
/* Leaves the jobs in the block table: ending them is up to the caller. */
const char *berth_block_table_apply(struct berth_block_table *table,
				    const struct berth_block_command *command);

/* Whether a job that is there must end. */
bool berth_block_command_ends_job(const struct berth_site *site,
				  const struct berth_block_command *command,
				  const struct berth_placement *job);

/* The blocks and faults as text, for the caller to free; NULL if memory is short. */
char *berth_block_table_save(const struct berth_block_table *table);

/*
 * Loads such a text into a new block table, and counts the lines that no longer suit the
 * site. If it is damaged, returns the cause and leaves the block table as it was.
 */
const char *berth_block_table_restore(struct berth_block_table *table, const char *text,
				      uint32_t *dropped);

#ifdef __cplusplus
}
#endif

#endif
