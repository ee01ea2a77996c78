# SPDX-License-Identifier: GPL-2.0-or-later

m4_define([berth_slurm_releases], [22.05 23.11 24.11 25.05 25.11 26.05 26.11])

# BERTH_SLURM_PROBE(MACRO, DESCRIPTION, EXPRESSION, [HEADER])
# Adds MACRO to SLURM_FEATURES: 1 if the expression compiles with slurmctld's headers, or else 0.
# Take the address of a function: a plain call compiles even if it is not declared.
AC_DEFUN([BERTH_SLURM_PROBE], [
	AC_MSG_CHECKING([whether Slurm has $2])
	AC_COMPILE_IFELSE([AC_LANG_DEFINES_PROVIDED[
		#include "config.h"
		#include "src/slurmctld/slurmctld.h"
		#include "]m4_default([$4], [src/slurmctld/licenses.h])["
		extern job_record_t job;
		int size = sizeof($3);]],
		[berth_found=1; AC_MSG_RESULT([yes])],
		[berth_found=0; AC_MSG_RESULT([no])])
	SLURM_FEATURES="$SLURM_FEATURES -D$1=$berth_found"
])

# BERTH_SLURM_FEATURES
# Probes for what came in the middle of a release, where a distribution may have patched it in.
AC_DEFUN([BERTH_SLURM_FEATURES], [
	berth_cppflags=$CPPFLAGS
	CPPFLAGS="$CPPFLAGS -D_GNU_SOURCE -isystem $SLURM_BUILD -isystem $SLURM_BUILD/slurm -isystem $SLURM_SOURCE"
	BERTH_SLURM_PROBE([HAVE_HEADERS], [headers that compile], [job.job_id])
	AS_IF([test $berth_found = 0], [AC_MSG_FAILURE([Slurm's headers do not compile])])
	SLURM_FEATURES=
	BERTH_SLURM_PROBE([HAVE_NODE_UPDATE_USER], [a user for each update of a node], [(&update_node)(0, 0)])
	BERTH_SLURM_PROBE([HAVE_JOB_STATE_CALLS], [job_state_set_flag], [&job_state_set_flag])
	BERTH_SLURM_PROBE([HAVE_LACKING_LICENCES], [licenses_to_preempt], [job.licenses_to_preempt])
	BERTH_SLURM_PROBE([HAVE_OPTIONAL_LICENCE_NOTES], [a choice of filling it], [(&license_job_test_with_list)(0, 0, 0, 0, 0)])
	BERTH_SLURM_PROBE([HAVE_PLANNED_NODE_COPY], [node_bitmap_preempt], [job.node_bitmap_preempt])
	BERTH_SLURM_PROBE([HAVE_NAMELESS_GRES_DETAILS], [details of GRES that need no names of nodes],
		[(&gres_ctld_job_build_details)(0, 0, 0, 0)], [src/slurmctld/gres_ctld.h])
	CPPFLAGS=$berth_cppflags
])

# BERTH_SLURM
# Offers --with-slurm-build. Sets SLURM_BUILD, SLURM_SOURCE, SLURM_VERSION, SLURM_FEATURES and HAVE_SLURM.
AC_DEFUN([BERTH_SLURM], [
	AC_ARG_WITH([slurm-build],
		[AS_HELP_STRING([--with-slurm-build=DIR],
			[build the plugins for the Slurm that was configured in DIR])],
		[], [with_slurm_build=no])

	SLURM_BUILD= SLURM_SOURCE= SLURM_VERSION= SLURM_FEATURES=
	AS_IF([test "$with_slurm_build" != no], [
		for berth_file in Makefile config.h slurm/slurm_version.h; do
			AS_IF([test ! -f "$with_slurm_build/$berth_file"],
				[AC_MSG_ERROR([$with_slurm_build has no $berth_file: name the folder in which Slurm's configure ran])])
		done
		SLURM_BUILD=$(cd "$with_slurm_build" && pwd)

		AC_MSG_CHECKING([for Slurm's source])
		SLURM_SOURCE=$(cd "$SLURM_BUILD" && cd "$($SED -n 's/^top_srcdir = //p' Makefile)" && pwd)
		AC_MSG_RESULT([${SLURM_SOURCE:-no}])
		AS_IF([test ! -f "$SLURM_SOURCE/src/slurmctld/slurmctld.h"],
			[AC_MSG_ERROR([the source from which $SLURM_BUILD was configured is gone])])

		AC_MSG_CHECKING([for Slurm's version])
		SLURM_VERSION=$($SED -n 's/^@%:@define SLURM_VERSION_STRING "\(.*\)"/\1/p' "$SLURM_BUILD/config.h")
		AC_MSG_RESULT([$SLURM_VERSION])
		berth_release=$(echo "$SLURM_VERSION" | cut -d. -f1,2)
		AS_CASE([" berth_slurm_releases "], [*" $berth_release "*], [],
			[AC_MSG_ERROR([Slurm $berth_release is not supported; these releases are: berth_slurm_releases])])

		BERTH_SLURM_FEATURES
	])

	AC_SUBST([SLURM_BUILD])
	AC_SUBST([SLURM_SOURCE])
	AC_SUBST([SLURM_VERSION])
	AC_SUBST([SLURM_FEATURES])
	AM_CONDITIONAL([HAVE_SLURM], [test -n "$SLURM_BUILD"])
])
