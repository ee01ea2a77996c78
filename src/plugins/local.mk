# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += src/plugins/exports.map

# Lazy binding lets Slurm's clients load a plugin that calls functions of slurmctld's.
plugin_link_flags = -module -avoid-version -shared -Wl,-z,lazy \
	-Wl,--version-script=$(top_srcdir)/src/plugins/exports.map

consdir = $(plugindir)/cons

# Installed by hand, because libtool would put its .la file beside the plugin.
if HAVE_SLURM
noinst_LTLIBRARIES += select_cons_tres.la

install-data-local: select_cons_tres.la
	$(MKDIR_P) '$(DESTDIR)$(consdir)'
	$(INSTALL_PROGRAM) .libs/select_cons_tres.so '$(DESTDIR)$(consdir)'

uninstall-local:
	rm -f '$(DESTDIR)$(consdir)/select_cons_tres.so'
endif

select_cons_tres_la_SOURCES = \
	src/plugins/cons.c \
	src/plugins/cons_identity.c \
	src/plugins/entry_points.h \
	src/plugins/nodeinfo.c \
	src/plugins/operations.h \
	src/plugins/unused.c
select_cons_tres_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_cons_tres_la_CFLAGS = $(libberth_slurm_la_CFLAGS)
select_cons_tres_la_LDFLAGS = $(plugin_link_flags) -rpath '$(consdir)'
select_cons_tres_la_LIBADD = libberth_slurm.la libberth_core.la
EXTRA_select_cons_tres_la_DEPENDENCIES = src/plugins/exports.map
