# SPDX-License-Identifier: GPL-2.0-or-later

plugin_files += select_berth_alps:alps/select_berth_alps spank_berth_alps:alps/spank_berth_alps
plugins += select_berth_alps.la spank_berth_alps.la

select_berth_alps_la_SOURCES = \
	src/plugins/alps.c \
	src/slurm/alps/agent.c \
	src/slurm/alps/agent.h \
	src/slurm/alps/barred.c \
	src/slurm/alps/barred.h \
	src/slurm/alps/choose.c \
	src/slurm/alps/choose.h \
	src/slurm/alps/describe.c \
	src/slurm/alps/describe.h \
	src/slurm/alps/hooks.c \
	src/slurm/alps/hooks.h \
	src/slurm/alps/label.c \
	src/slurm/alps/label.h \
	src/slurm/alps/lease.c \
	src/slurm/alps/lease.h \
	src/slurm/alps/life_cycle.c \
	src/slurm/alps/life_cycle.h \
	src/slurm/alps/node_map.c \
	src/slurm/alps/node_map.h \
	src/slurm/alps/node_states.c \
	src/slurm/alps/node_states.h \
	src/slurm/alps/note.c \
	src/slurm/alps/note.h \
	src/slurm/alps/settings.c \
	src/slurm/alps/settings.h \
	src/slurm/alps/shared.c \
	src/slurm/alps/shared.h \
	src/slurm/alps/workers.c \
	src/slurm/alps/workers.h
select_berth_alps_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_berth_alps_la_CFLAGS = $(libberth_slurm_la_CFLAGS) -pthread
select_berth_alps_la_LDFLAGS = $(plugin_link_flags)
select_berth_alps_la_LIBADD = libberth_entry.la libberth_apbasil.la

spank_berth_alps_la_SOURCES = \
	src/plugins/alps_spank.c \
	src/slurm/alps/note.c \
	src/slurm/alps/standing.c \
	src/slurm/alps/standing.h
spank_berth_alps_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
spank_berth_alps_la_LDFLAGS = $(module_link_flags) \
	-export-symbols-regex '^(plugin_|spank_plugin_|slurm_spank_)'
spank_berth_alps_la_LIBADD = libberth_apbasil.la libberth_core.la -ldl
