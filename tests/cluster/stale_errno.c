/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded beside loopback.c on Slurm 23.11. Without accounting, its controller takes a stale
 * errno for a failure to reach the database. The main scheduler then finds every job's account
 * invalid, under any select plugin, and only backfill starts queued jobs.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>

int assoc_mgr_init(void *connection, void *arguments, int code);

int assoc_mgr_init(void *connection, void *arguments, int code)
{
	__typeof__(&assoc_mgr_init) slurms =
		(__typeof__(&assoc_mgr_init))dlsym(RTLD_NEXT, "assoc_mgr_init");

	return slurms(connection, arguments, connection ? code : 0);
}
