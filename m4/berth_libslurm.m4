# SPDX-License-Identifier: GPL-2.0-or-later

# BERTH_LIBSLURM
# Sets LIBSLURM_LIBS for the berth command, which talks to the installed Slurm.
AC_DEFUN([BERTH_LIBSLURM], [
	AC_ARG_VAR([LIBSLURM_LIBS], [how to link with libslurm])
	AS_IF([test -n "$SLURM_BUILD" && test -z "$LIBSLURM_LIBS"], [
		AC_MSG_CHECKING([for libslurm])
		berth_dir=$(dirname "$SLURM_PLUGIN_DIR")
		AS_IF([test -z "$SLURM_PLUGIN_DIR" || test ! -f "$berth_dir/libslurm.so"], [
			AC_MSG_RESULT([no])
			AC_MSG_ERROR([the berth command needs libslurm.so: install libslurm-dev or slurm-devel, put slurmctld on PATH, or set LIBSLURM_LIBS])])
		AS_CASE([$berth_dir],
			[/usr/lib*], [LIBSLURM_LIBS=-lslurm],
			[LIBSLURM_LIBS="-L$berth_dir -R$berth_dir -lslurm"])
		AC_MSG_RESULT([$LIBSLURM_LIBS])
	])
])
