/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own cons_tres, as the shadow plugin has loaded it. */
#ifndef BERTH_SLURM_SHADOW_STOCK_H
#define BERTH_SLURM_SHADOW_STOCK_H

#include "slurm/compat/stock_calls.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE_CALL(type, name, parameters, arguments) type(*name) parameters;

/* Its entry points, named without "select_p_". They are set between the two calls below. */
extern struct stock {
	STOCK_CALLS(DECLARE_CALL)
} stock;

/* Loads and starts the cons_tres that Slurm would without Berth. False, with an error, if none. */
bool stock_load(void);
/* Stops and unloads it, if it is loaded. */
void stock_unload(void);

#endif
