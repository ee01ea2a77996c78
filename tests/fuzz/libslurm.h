/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For the fuzzers whose lists of hosts go on to libslurm. */
#ifndef BERTH_TESTS_FUZZ_LIBSLURM_H
#define BERTH_TESTS_FUZZ_LIBSLURM_H

#include <sanitizer/lsan_interface.h>
#include <slurm/slurm.h>

/* Its first complaint sets up its log, which run_part() must not free. */
__attribute__((constructor)) static void make_libslurm_complain(void)
{
	__lsan_disable(); /* libslurm 22.05 leaks a part of a list that it refuses */
	slurm_hostlist_create("n[2-1]");
	__lsan_enable();
}

#endif
