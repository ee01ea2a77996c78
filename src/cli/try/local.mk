# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/try.c \
	src/cli/try/allowed.c \
	src/cli/try/allowed.h \
	src/cli/try/blame.c \
	src/cli/try/blame.h \
	src/cli/try/client.c \
	src/cli/try/client.h \
	src/cli/try/confine.c \
	src/cli/try/confine.h \
	src/cli/try/controller.c \
	src/cli/try/controller.h \
	src/cli/try/example.c \
	src/cli/try/example.h \
	src/cli/try/filler.c \
	src/cli/try/filler.h \
	src/cli/try/job_log.c \
	src/cli/try/job_log.h \
	src/cli/try/jobs.c \
	src/cli/try/jobs.h \
	src/cli/try/made_up.c \
	src/cli/try/made_up.h \
	src/cli/try/measure.c \
	src/cli/try/measure.h \
	src/cli/try/partition.c \
	src/cli/try/partition.h \
	src/cli/try/report.h \
	src/cli/try/report_json.c \
	src/cli/try/report_text.c \
	src/cli/try/sacct.c \
	src/cli/try/sacct.h \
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
	src/cli/try/swf.h \
	src/cli/try/trial.c \
	src/cli/try/trial.h

trydir = $(plugindir)/try

if HAVE_SLURM
# Declared as a program, so that libtool installs no .la beside it.
try_PROGRAMS = berth_loopback.so
endif

berth_loopback_so_SOURCES = src/cli/try/loopback.c
berth_loopback_so_CFLAGS = $(AM_CFLAGS) -fPIC
berth_loopback_so_LDFLAGS = -Wc,-shared
berth_loopback_so_LDADD = -ldl
