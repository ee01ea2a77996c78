/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The hooks of a plugin that defines none. */
#include "slurm/sync/hooks.h"

__attribute__((weak)) const struct plugin_hooks *plugin_hooks = &(const struct plugin_hooks){ 0 };
