/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * hostlist: names such as "n[1-4,7],login", written as Slurm writes them.
 */
#ifndef BERTH_HOSTLIST_H
#define BERTH_HOSTLIST_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct berth_hostlist;

/* Copies `count` names; a NULL one is a hole. Returns NULL if memory is short. */
struct berth_hostlist *berth_hostlist_create(const char *const *names, size_t count);

/* Accepts NULL. */
void berth_hostlist_destroy(struct berth_hostlist *list);

/* The text for these hosts, in the order given, each at most once. It lasts until the next call. */
const char *berth_hostlist_format(struct berth_hostlist *list, const uint32_t *hosts, size_t count);

#ifdef __cplusplus
}
#endif

#endif
