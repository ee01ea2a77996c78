# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += src/plugins/exports.map

# Lazy binding lets Slurm's clients load a plugin that calls functions of slurmctld's.
plugin_link_flags = -module -avoid-version -shared -Wl,-z,lazy \
	-Wl,--version-script=$(top_srcdir)/src/plugins/exports.map
