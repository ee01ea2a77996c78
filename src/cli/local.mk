# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += src/cli/completion.bash
CLEANFILES += src/cli/completions/berth

completiondir = $(datadir)/bash-completion/completions

src/cli/completions/berth: src/cli/completion.bash
	$(AM_V_GEN)$(install_sh_DATA) $(srcdir)/src/cli/completion.bash $@

if HAVE_SLURM
bin_PROGRAMS += berth
completion_DATA = src/cli/completions/berth
endif

berth_CPPFLAGS = $(AM_CPPFLAGS) $(PATH_CPPFLAGS) $(SLURM_CPPFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
berth_LDADD = libberth_binaries.la libberth_apbasil.la libberth_stats.la libberth_core.la $(LIBSLURM_LIBS) $(JANSSON_LIBS) $(ZLIB_LIBS) -ldl
berth_SOURCES = \
	src/cli/arguments.c \
	src/cli/arguments.h \
	src/cli/commands.h \
	src/cli/conf_path.c \
	src/cli/conf_path.h \
	src/cli/hosts.c \
	src/cli/hosts.h \
	src/cli/installation.c \
	src/cli/installation.h \
	src/cli/json_text.c \
	src/cli/json_text.h \
	src/cli/layout.c \
	src/cli/layout/lists.c \
	src/cli/layout/lists.h \
	src/cli/lines.c \
	src/cli/lines.h \
	src/cli/main.c \
	src/cli/plugin_folders.c \
	src/cli/plugin_folders.h \
	src/cli/slurm_conf.c \
	src/cli/slurm_conf.h \
	src/cli/support.c \
	src/cli/support.h \
	src/cli/text.c \
	src/cli/text.h

include src/cli/block/local.mk
include src/cli/doctor/local.mk
include src/cli/live/local.mk
include src/cli/map/local.mk
include src/cli/stats/local.mk
include src/cli/try/local.mk
include src/cli/why/local.mk
