# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += src/plugins/exports.map src/plugins/function_order.ld src/plugins/slurm-binaries.sh

# Without an -rpath, libtool makes no shared object.
module_link_flags = -module -avoid-version -shared -rpath '$(plugindir)' $(LTO_CFLAGS)
# Lazy binding lets Slurm's clients load a plugin that calls functions of slurmctld's.
plugin_link_flags = $(module_link_flags) -Wl,-z,lazy \
	-Wl,--version-script=$(top_srcdir)/src/plugins/exports.map
if ORDER_FUNCTIONS
plugin_link_flags += -Wc,-ffunction-sections -Wl,-T,$(top_srcdir)/src/plugins/function_order.ld
endif

plugins = select_cons_tres.la select_berth_cons_tres.la select_placeholder.la
$(plugins): src/plugins/exports.map src/plugins/function_order.ld

# Each is BUILT:INSTALLED. By hand, because libtool would put its .la file beside the plugin.
plugin_files = \
	select_cons_tres:cons/select_cons_tres \
	select_berth_cons_tres:named/select_berth_cons_tres \
	select_placeholder:named/select_cons_tres

if HAVE_SLURM
noinst_LTLIBRARIES += libberth_built_for.la libberth_entry.la $(plugins)

install-data-local: $(noinst_LTLIBRARIES)
	set -e; for pair in $(plugin_files); do \
		target='$(DESTDIR)$(plugindir)'/$${pair#*:}.so; \
		$(MKDIR_P) "$${target%/*}"; \
		$(INSTALL_PROGRAM) ".libs/$${pair%:*}.so" "$$target"; \
	done

uninstall-local:
	for pair in $(plugin_files); do rm -f '$(DESTDIR)$(plugindir)'/$${pair#*:}.so; done
endif

libberth_built_for_la_SOURCES = src/plugins/built_for.c src/plugins/built_for.h
nodist_libberth_built_for_la_SOURCES = slurm_binaries.c
libberth_built_for_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
libberth_built_for_la_LIBADD = libberth_binaries.la
CLEANFILES += slurm_binaries.c

# Looked at every time, since a package's files may be older than those that they replace. Only
# configure may pair new binaries with the headers.
slurm_binaries.c: always
	@set -e; trap 'rm -f $@.$$$$' EXIT; \
	$(SHELL) $(srcdir)/src/plugins/slurm-binaries.sh '$(SLURM_VERSION)' '$(SLURMCTLD)' \
		'$(SLURM_PLUGIN_DIR)' >$@.$$$$; \
	if cmp -s $@.$$$$ $@; then exit; elif [ $@ -nt config.status ]; then \
		echo 'Slurm has changed since configure ran: run it again, with the source of the new Slurm.' >&2; \
		exit 1; \
	fi; \
	grep -q '^"' $@.$$$$ || \
		echo 'No build id of slurmctld $(SLURM_VERSION) was found, so the plugins will not notice another build of it.' >&2; \
	mv $@.$$$$ $@

# For packages, which promise to serve the installed Slurm and no other.
check-build-id: slurm_binaries.c
	@grep -q '^"' slurm_binaries.c || { \
		echo 'The source is of Slurm $(SLURM_VERSION), and no such slurmctld with a build id is installed.' >&2; \
		exit 1; \
	}
.PHONY: always check-build-id

libberth_entry_la_SOURCES = \
	src/plugins/berth_conf.c \
	src/plugins/berth_conf.h \
	src/plugins/cons.c \
	src/plugins/entry_points.h \
	src/plugins/nodeinfo.c \
	src/plugins/unused.c
libberth_entry_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
libberth_entry_la_CFLAGS = $(libberth_slurm_la_CFLAGS)
libberth_entry_la_LIBADD = libberth_built_for.la libberth_slurm.la libberth_core.la

select_cons_tres_la_SOURCES = src/plugins/cons_identity.c
select_cons_tres_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_cons_tres_la_LDFLAGS = $(plugin_link_flags)
select_cons_tres_la_LIBADD = libberth_entry.la

select_berth_cons_tres_la_SOURCES = src/plugins/named_identity.c
select_berth_cons_tres_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_berth_cons_tres_la_LDFLAGS = $(plugin_link_flags)
select_berth_cons_tres_la_LIBADD = libberth_entry.la

select_placeholder_la_SOURCES = src/plugins/placeholder.c
select_placeholder_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_placeholder_la_LDFLAGS = $(plugin_link_flags)
select_placeholder_la_LIBADD = libberth_entry.la
