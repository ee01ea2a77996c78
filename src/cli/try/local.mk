# SPDX-License-Identifier: GPL-2.0-or-later

berth_LDADD += -lm
berth_SOURCES += \
	src/cli/try.c \
	src/cli/try/allowed.c \
	src/cli/try/allowed.h \
	src/cli/try/blame.c \
	src/cli/try/blame.h \
	src/cli/try/cluster.c \
	src/cli/try/cluster.h \
	src/cli/try/controller.c \
	src/cli/try/controller.h \
	src/cli/try/example.c \
	src/cli/try/figures.c \
	src/cli/try/figures.h \
	src/cli/try/job_log.c \
	src/cli/try/job_log.h \
	src/cli/try/jobs.c \
	src/cli/try/jobs.h \
	src/cli/try/lockstep.c \
	src/cli/try/lockstep.h \
	src/cli/try/log_formats.h \
	src/cli/try/made_up.c \
	src/cli/try/made_up.h \
	src/cli/try/numbers.c \
	src/cli/try/numbers.h \
	src/cli/try/report.c \
	src/cli/try/report.h \
	src/cli/try/report_html.c \
	src/cli/try/report_json.c \
	src/cli/try/report_text.c \
	src/cli/try/sacct.c \
	src/cli/try/sacct_table.c \
	src/cli/try/sacct_table.h \
	src/cli/try/sandbox.c \
	src/cli/try/sandbox.h \
	src/cli/try/screen.c \
	src/cli/try/screen.h \
	src/cli/try/setup.c \
	src/cli/try/setup.h \
	src/cli/try/site.c \
	src/cli/try/site.h \
	src/cli/try/steps.c \
	src/cli/try/steps.h \
	src/cli/try/supervisor.c \
	src/cli/try/supervisor.h \
	src/cli/try/swf.c \
	src/cli/try/trial.c \
	src/cli/try/trial.h \
	src/cli/try/tuning.c \
	src/cli/try/tuning.h \
	src/cli/try/words.c \
	src/cli/try/words.h \
	src/cli/try/workload.c \
	src/cli/try/workload.h

trydir = $(plugindir)/try

if HAVE_SLURM
# Declared as programs, so that libtool installs no .la beside them.
try_PROGRAMS = berth_loopback.so berth_replay.so
endif

berth_loopback_so_SOURCES = src/cli/try/replay/loopback.c
berth_loopback_so_CFLAGS = $(AM_CFLAGS) -fPIC
berth_loopback_so_LDFLAGS = -Wc,-shared
berth_loopback_so_LDADD = -ldl

berth_replay_so_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
# Its own names must not take the place of slurmctld's.
berth_replay_so_CFLAGS = $(AM_CFLAGS) -fPIC -pthread -fvisibility=hidden
berth_replay_so_LDFLAGS = -Wc,-shared -Wl,-z,lazy
berth_replay_so_LDADD = -ldl
berth_replay_so_SOURCES = \
	src/cli/try/replay/files.c \
	src/cli/try/replay/files.h \
	src/cli/try/replay/nodes.c \
	src/cli/try/replay/nodes.h \
	src/cli/try/replay/protocol.h \
	src/cli/try/replay/queue.c \
	src/cli/try/replay/queue.h \
	src/cli/try/replay/replay.c \
	src/cli/try/replay/threads.c \
	src/cli/try/replay/threads.h \
	src/slurm/compat/replay.h
