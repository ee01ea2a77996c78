/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's licences and hierarchical resources. Where a release does not show them to the
 * plugin, no job seems to have any, and the other names are there only to let callers compile.
 */
#ifndef BERTH_SLURM_COMPAT_LICENCES_H
#define BERTH_SLURM_COMPAT_LICENCES_H

#include "slurm/compat/release.h"

#if HAVE_LICENCE_TESTS
/* The licences that the plugin must test for a job, or NULL. */
#define JOB_LICENCES(job) ((job)->license_list)
#else
#define JOB_LICENCES(job) ((void)(job), (list_t *)NULL)
#endif

#if HAVE_LACKING_LICENCES
/* Those that the last test found lacking, or NULL. */
#define JOB_LACKING_LICENCES(job) ((job)->licenses_to_preempt)
#define FORGET_LACKING_LICENCES(job) FREE_NULL_LIST((job)->licenses_to_preempt)
#else
#define JOB_LACKING_LICENCES(job) ((void)(job), (list_t *)NULL)
#define FORGET_LACKING_LICENCES(job) ((void)(job))
#endif

/* SLURM_SUCCESS if the job could have its licences from `list`; EAGAIN if not yet. */
#if HAVE_OPTIONAL_LICENCE_NOTES
#define TEST_LICENCES(job, now, list, note_lacking) \
	license_job_test_with_list(job, now, true, list, note_lacking)
#elif HAVE_LICENCE_TESTS
#define TEST_LICENCES(job, now, list, note_lacking) \
	((void)(note_lacking), license_job_test_with_list(job, now, true, list))
#else
#define TEST_LICENCES(job, now, list, note_lacking) \
	((void)(job), (void)(list), (void)(note_lacking), SLURM_SUCCESS)
#endif

/* A copy of the cluster's licences, and the return of a job's to such a copy. */
#if SLURM_SINCE(25, 5)
#define copy_licences() cluster_license_copy()
#define return_licences(job, list) license_job_return_to_list(job, list, false, true)
#elif HAVE_LICENCE_TESTS
#define copy_licences() license_copy(cluster_license_list)
#define return_licences(job, list) license_job_return_to_list(job, list)
#else
#define copy_licences() NULL
#define return_licences(job, list) ((void)(job), (void)(list))
#endif

#if HAVE_LICENCES_BY_NODE
/* The hierarchical resources of which a job takes some for each node, or NULL. */
#define JOB_HRES(job) ((job)->hres_select)
#else
typedef struct hres_select hres_select_t;
#define JOB_HRES(job) ((void)(job), (hres_select_t *)NULL)
#define hres_pre_select(job, test_only) ((void)(job))
#define hres_select_find_leaf(hres, node) ((void)(hres), 0)
#define hres_select_check(hres, leaf) ((void)(hres), (void)(leaf), true)
#define hres_select_return(hres, leaf) ((void)(hres), (void)(leaf))
#endif

#endif
