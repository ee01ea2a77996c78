/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts one test to Berth and to stock, and reports how the answers differ. */
#ifndef BERTH_SLURM_SHADOW_COMPARE_H
#define BERTH_SLURM_SHADOW_COMPARE_H

#include "slurm/job_test/call.h"
#include "slurm/sync/request.h"

#include <berth/decide.h>

/* Has Berth answer a copy of the test. If true, ask stock at once, and then call compare_end(). */
bool compare_begin(const struct job_test *test);
/* Takes stock's answer to that test. */
void compare_end(const struct job_test *test, int code);
/* For plugin_hooks->adjust_query: holds Berth to stock's nodes when it is asked for its bill. */
bool hold_to_stocks_nodes(const struct job_test *test, struct job_request *asked,
			  struct berth_query *query);

#endif
