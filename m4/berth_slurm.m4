# SPDX-License-Identifier: GPL-2.0-or-later

m4_define([berth_slurm_releases], [22.05 24.11 25.05 25.11 26.05])

# BERTH_SLURM
# Offers --with-slurm-build. Sets SLURM_BUILD, SLURM_SOURCE, SLURM_VERSION and HAVE_SLURM.
AC_DEFUN([BERTH_SLURM], [
	AC_ARG_WITH([slurm-build],
		[AS_HELP_STRING([--with-slurm-build=DIR],
			[build the plugins for the Slurm that was configured in DIR])],
		[], [with_slurm_build=no])

	SLURM_BUILD= SLURM_SOURCE= SLURM_VERSION=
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
	])

	AC_SUBST([SLURM_BUILD])
	AC_SUBST([SLURM_SOURCE])
	AC_SUBST([SLURM_VERSION])
	AM_CONDITIONAL([HAVE_SLURM], [test -n "$SLURM_BUILD"])
])
