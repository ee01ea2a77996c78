/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entry points that each release's cons_tres has, for a plugin that passes calls on. */
#ifndef BERTH_SLURM_COMPAT_STOCK_CALLS_H
#define BERTH_SLURM_COMPAT_STOCK_CALLS_H

#include "slurm/compat/arguments.h"

/* Each list applies CALL to a result type, a name after "select_p_", parameters and arguments. */

// clang-format off
#if HAVE_PLUGIN_DATA
#define PLUGIN_DATA_CALLS(CALL) \
	CALL(int, state_save, (char *folder), (folder)) \
	CALL(int, state_restore, (char *folder), (folder)) \
	CALL(int, job_init, (list_t *jobs), (jobs)) \
	CALL(bitstr_t *, step_pick_nodes, \
	     (job_record_t *job, select_jobinfo_t *info, uint32_t count, bitstr_t **nodes), \
	     (job, info, count, nodes)) \
	CALL(int, step_start, (step_record_t *step), (step)) \
	CALL(int, step_finish, (step_record_t *step, bool killing), (step, killing)) \
	CALL(select_nodeinfo_t *, select_nodeinfo_alloc, (void), ()) \
	CALL(int, select_nodeinfo_free, (select_nodeinfo_t *info), (info)) \
	CALL(int, select_nodeinfo_pack, (select_nodeinfo_t *info, buf_t *buffer, uint16_t protocol), \
	     (info, buffer, protocol)) \
	CALL(int, select_nodeinfo_unpack, \
	     (select_nodeinfo_t **info, buf_t *buffer, uint16_t protocol), (info, buffer, protocol)) \
	CALL(int, select_nodeinfo_get, \
	     (select_nodeinfo_t *info, enum select_nodedata_type what, enum node_states state, \
	      void *result), (info, what, state, result)) \
	CALL(select_jobinfo_t *, select_jobinfo_alloc, (void), ()) \
	CALL(int, select_jobinfo_free, (select_jobinfo_t *info), (info)) \
	CALL(int, select_jobinfo_set, \
	     (select_jobinfo_t *info, enum select_jobdata_type what, void *value), \
	     (info, what, value)) \
	CALL(int, select_jobinfo_get, \
	     (select_jobinfo_t *info, enum select_jobdata_type what, void *result), \
	     (info, what, result)) \
	CALL(select_jobinfo_t *, select_jobinfo_copy, (select_jobinfo_t *info), (info)) \
	CALL(int, select_jobinfo_pack, (select_jobinfo_t *info, buf_t *buffer, uint16_t protocol), \
	     (info, buffer, protocol)) \
	CALL(int, select_jobinfo_unpack, \
	     (select_jobinfo_t **info, buf_t *buffer, uint16_t protocol), (info, buffer, protocol)) \
	CALL(int, get_info_from_plugin, \
	     (enum select_plugindata_info what, job_record_t *job, void *result), \
	     (what, job, result))
#else
#define PLUGIN_DATA_CALLS(CALL)
#endif

#if HAVE_NOTICES
#define NOTICE_CALLS(CALL) \
	CALL(int, job_signal, (job_record_t *job, int signal), (job, signal)) \
	CALL(char *, select_jobinfo_sprint, \
	     (select_jobinfo_t *info, char *text, size_t size, int mode), (info, text, size, mode)) \
	CALL(char *, select_jobinfo_xstrdup, (select_jobinfo_t *info, int mode), (info, mode))
#define REGISTRATION_CALLS(CALL) CALL(int, update_node_config, (int index), (index))
#else
#define NOTICE_CALLS(CALL)
#define REGISTRATION_CALLS(CALL)
#endif

#if HAVE_RESERVATION_JOBS
#define RESERVATION_CALLS(CALL)
#else
#define RESERVATION_CALLS(CALL) \
	CALL(bitstr_t *, resv_test, \
	     (resv_desc_msg_t *wanted, uint32_t count, bitstr_t *nodes, bitstr_t **cores), \
	     (wanted, count, nodes, cores))
#endif

#if HAVE_MEMORY_REDUCTION
#define MEMORY_CALLS(CALL) CALL(void, job_mem_reduce, (job_record_t *job), (job))
#else
#define MEMORY_CALLS(CALL)
#endif

/* Those that say nothing of what is in use. */
#define STOCK_CALLS_PASSED_ON(CALL) \
	CALL(int, job_begin, (job_record_t *job), (job)) \
	CALL(int, job_ready, (job_record_t *job), (job)) \
	CALL(int, select_nodeinfo_set_all, (void), ()) \
	PLUGIN_DATA_CALLS(CALL) NOTICE_CALLS(CALL) RESERVATION_CALLS(CALL)

/* All of them. */
#define STOCK_CALLS(CALL) \
	CALL(int, node_init, (void), ()) \
	CALL(int, reconfigure, (void), ()) \
	CALL(int, job_test, (JOB_TEST_PARAMETERS), (JOB_TEST_NAMES)) \
	CALL(int, select_nodeinfo_set, (job_record_t *job), (job)) \
	CALL(int, job_fini, (job_record_t *job), (job)) \
	CALL(int, job_suspend, (job_record_t *job, bool indefinitely), (job, indefinitely)) \
	CALL(int, job_resume, (job_record_t *job, bool indefinitely), (job, indefinitely)) \
	CALL(int, job_resized, (job_record_t *job, node_record_t *node), (job, node)) \
	CALL(int, job_expand, (job_record_t *from, job_record_t *to), (from, to)) \
	MEMORY_CALLS(CALL) REGISTRATION_CALLS(CALL) STOCK_CALLS_PASSED_ON(CALL)
// clang-format on

#endif
