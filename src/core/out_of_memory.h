/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cause that a function gives when an allocation fails. */
#ifndef BERTH_CORE_OUT_OF_MEMORY_H
#define BERTH_CORE_OUT_OF_MEMORY_H

#define BERTH_OUT_OF_MEMORY "out of memory"

#endif
