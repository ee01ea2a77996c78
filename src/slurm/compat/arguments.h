/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arguments of the entry points that differ between releases. */
#ifndef BERTH_SLURM_ARGUMENTS_H
#define BERTH_SLURM_ARGUMENTS_H

#include "slurm/compat/release.h"

/* The last parameters of select_p_job_test(), and macros that read them. */
#if HAVE_TIME_WINDOW
#define JOB_TEST_LIMITS resv_exc_t *reserved, will_run_data_t *window
#define JOB_TEST_LIMIT_NAMES reserved, window
#define WINDOW_START(window) ((window) ? (window)->start : 0)
#define WINDOW_END(window) ((window) ? (window)->end : 0)
#else
#if HAVE_RESERVED_GRES
#define JOB_TEST_LIMITS resv_exc_t *reserved
#else
#define JOB_TEST_LIMITS bitstr_t *reserved
#endif
#define JOB_TEST_LIMIT_NAMES reserved
#define WINDOW_START(window) 0
#define WINDOW_END(window) 0
#endif

/* All its parameters, and their names. */
#define JOB_TEST_PARAMETERS                                                                 \
	job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, uint32_t max_nodes,         \
		uint32_t wanted_nodes, uint16_t mode, list_t *preemptees, list_t **victims, \
		JOB_TEST_LIMITS
#define JOB_TEST_NAMES                                                             \
	job, nodes, min_nodes, max_nodes, wanted_nodes, mode, preemptees, victims, \
		JOB_TEST_LIMIT_NAMES

#if HAVE_RESERVED_GRES
/* Its core_bitmap will not do: that lacks the cores denied to a job of a FLEX reservation. */
#define DENIED_CORES(reserved)                                       \
	{                                                            \
		.by_node = (reserved) ? (reserved)->exc_cores : NULL \
	}
#define DENIED_GRES(reserved) ((reserved) ? (reserved)->gres_list_exc : NULL)
#define GRANTED_GRES(reserved) ((reserved) ? (reserved)->gres_list_inc : NULL)
#else
#define DENIED_CORES(reserved)     \
	{                          \
		.flat = (reserved) \
	}
#define DENIED_GRES(reserved) NULL
#define GRANTED_GRES(reserved) NULL
#endif

/* Whether select_p_get_info_from_plugin() is asked if nodes of all weights may come in one call. */
#if HAVE_NOTICES
#define ASKS_SINGLE_JOB_TEST(what) ((what) == SELECT_SINGLE_JOB_TEST)
#else
#define ASKS_SINGLE_JOB_TEST(what) false
#endif

#endif
