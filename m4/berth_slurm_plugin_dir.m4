# SPDX-License-Identifier: GPL-2.0-or-later

# BERTH_SLURM_PLUGIN_DIR
# Sets SLURM_PLUGIN_DIR to the folder of Slurm's own plugins, or to nothing if none is found.
AC_DEFUN([BERTH_SLURM_PLUGIN_DIR], [
	AC_ARG_VAR([SLURM_PLUGIN_DIR], [the folder of Slurm's own plugins])
	AC_PATH_PROG([SLURMCTLD], [slurmctld], [], [$PATH:/usr/local/sbin:/usr/sbin])

	AC_MSG_CHECKING([for Slurm's own plugins])
	AS_IF([test -z "$SLURM_PLUGIN_DIR" && test -n "$SLURMCTLD"], [
		berth_prefix=$(dirname "$(dirname "$(readlink -f "$SLURMCTLD")")")
		for berth_dir in "$berth_prefix"/lib*/slurm* "$berth_prefix"/lib/*/slurm*; do
			AS_IF([test -f "$berth_dir/select_cons_tres.so"],
				[SLURM_PLUGIN_DIR=$berth_dir; break])
		done
	])
	AC_MSG_RESULT([${SLURM_PLUGIN_DIR:-no}])
])
