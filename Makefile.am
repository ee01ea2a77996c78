# SPDX-License-Identifier: GPL-2.0-or-later
# Common settings. Each folder lists its own files in its local.mk.

ACLOCAL_AMFLAGS = -I m4

# Not $(libdir): PluginDir is then spelt the same on every distribution.
plugindir = $(prefix)/lib/berth

# Autoconf's own definitions (VERSION, PACKAGE_NAME, ...) would clash with Slurm's config.h.
DEFS = -D_GNU_SOURCE -DBERTH_VERSION='"$(PACKAGE_VERSION)"'

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/src $(CHECK_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(SPEED_CFLAGS)
AM_LDFLAGS = $(NO_LTO_LDFLAGS)

# Where things are once installed. Slurm's folder and version are empty if unknown.
PATH_CPPFLAGS = \
	-DBERTH_PLUGIN_DIR='"$(plugindir)"' \
	-DBERTH_SLURM_PLUGIN_DIR='"$(SLURM_PLUGIN_DIR)"' \
	-DBERTH_SLURM_VERSION='"$(SLURM_VERSION)"'

SLURM_CPPFLAGS = -isystem $(SLURM_BUILD) -isystem $(SLURM_BUILD)/slurm -isystem $(SLURM_SOURCE) \
	$(SLURM_FEATURES)

bin_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
noinst_HEADERS =
pkginclude_HEADERS =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = berth.spec debian scripts src/layers.txt
EXTRA_PROGRAMS =
TESTS =

# What `make check` does beside TESTS.
check_targets =
check-local: $(check_targets)

# All of libberth, to be embedded in the plugins, the command and the tests.
noinst_LTLIBRARIES = libberth_core.la
libberth_core_la_SOURCES =
libberth_core_la_CFLAGS = $(AM_CFLAGS) $(LTO_CFLAGS)

lib_LTLIBRARIES = libberth.la
libberth_la_SOURCES =
libberth_la_LIBADD = libberth_core.la
libberth_la_LDFLAGS = $(LTO_CFLAGS) -version-info 1:0:0 -export-symbols libberth.sym
EXTRA_libberth_la_DEPENDENCIES = libberth.sym
CLEANFILES += libberth.sym

# The functions that the installed headers declare. libberth's others also begin with berth_.
libberth.sym: $(pkginclude_HEADERS)
	$(AM_V_GEN)printf '#include "%s"\n' $(pkginclude_HEADERS) | \
		$(CC) -E -P -I$(top_srcdir) -I$(top_srcdir)/include -o $@.i -x c -
	$(AM_V_at)sed -n '/^static/d; s/^\([a-z_].*[ *]\)\{0,1\}\(berth_[a-z0-9_]*\)(.*/\2/p' $@.i >$@
	$(AM_V_at)rm $@.i

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = berth.pc

# The adapter between Slurm and libberth, to be embedded in the plugins.
if HAVE_SLURM
noinst_LTLIBRARIES += libberth_slurm.la
endif
libberth_slurm_la_SOURCES =
libberth_slurm_la_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
libberth_slurm_la_CFLAGS = $(AM_CFLAGS) $(LTO_CFLAGS)

include src/core/local.mk
include src/cons/local.mk
include src/rules/local.mk
include src/layout/local.mk
include src/torus/local.mk
include src/basil/local.mk
include src/system/local.mk
include src/stats/local.mk
include src/apbasil/local.mk
include src/slurm/local.mk
include src/plugins/local.mk
include src/slurm/shadow/local.mk
include src/slurm/torus/local.mk
include src/slurm/alps/local.mk
include src/cli/local.mk
include tests/unit/local.mk
include tests/fuzz/local.mk
include tests/bench/local.mk
include tests/cluster/local.mk
include tests/package/local.mk
include doc/local.mk

AM_DISTCHECK_CONFIGURE_FLAGS = PYTEST=true
if HAVE_SLURM
AM_DISTCHECK_CONFIGURE_FLAGS += --with-slurm-build='$(SLURM_BUILD)'
endif

dist-hook:
	grep -qx 'Version: $(VERSION)' '$(distdir)/berth.spec'
	head -n 1 '$(distdir)/debian/changelog' | grep -qF '($(VERSION))'

# For scripts/lint: flags with which any file of the project compiles, one a line.
print-tidy-flags:
	@printf '%s\n' -std=gnu11 $(DEFS) $(AM_CPPFLAGS) $(PATH_CPPFLAGS) $(SLURM_CPPFLAGS) \
		$(EXPAT_CFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(CPPFLAGS)
.PHONY: print-tidy-flags
