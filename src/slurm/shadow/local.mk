# SPDX-License-Identifier: GPL-2.0-or-later

plugin_files += select_shadow:shadow/select_cons_tres
plugins += select_shadow.la

select_shadow_la_SOURCES = \
	src/plugins/berth_conf.c \
	src/plugins/shadow.c \
	src/slurm/shadow/answer.c \
	src/slurm/shadow/answer.h \
	src/slurm/shadow/breaches.c \
	src/slurm/shadow/breaches.h \
	src/slurm/shadow/compare.c \
	src/slurm/shadow/compare.h \
	src/slurm/shadow/difference.h \
	src/slurm/shadow/follow.c \
	src/slurm/shadow/follow.h \
	src/slurm/shadow/job_notes.c \
	src/slurm/shadow/job_notes.h \
	src/slurm/shadow/known.c \
	src/slurm/shadow/known.h \
	src/slurm/shadow/lost_cores.c \
	src/slurm/shadow/lost_cores.h \
	src/slurm/shadow/neighbours.c \
	src/slurm/shadow/neighbours.h \
	src/slurm/shadow/options_text.c \
	src/slurm/shadow/options_text.h \
	src/slurm/shadow/report.c \
	src/slurm/shadow/report.h \
	src/slurm/shadow/stock.c \
	src/slurm/shadow/stock.h \
	src/slurm/shadow/test_copy.c \
	src/slurm/shadow/test_copy.h
select_shadow_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_shadow_la_CFLAGS = $(libberth_slurm_la_CFLAGS)
select_shadow_la_LDFLAGS = $(plugin_link_flags)
select_shadow_la_LIBADD = libberth_built_for.la libberth_slurm.la libberth_core.la -ldl
