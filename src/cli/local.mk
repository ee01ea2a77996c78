# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += src/cli/completion.bash
CLEANFILES += src/cli/completions/berth

completiondir = $(datadir)/bash-completion/completions

src/cli/completions/berth: src/cli/completion.bash
	$(AM_V_GEN)$(install_sh_DATA) $(srcdir)/src/cli/completion.bash $@

trydir = $(plugindir)/try

if HAVE_SLURM
bin_PROGRAMS += berth
completion_DATA = src/cli/completions/berth
# Declared as a program, so that libtool installs no .la beside it.
try_PROGRAMS = berth_loopback.so
endif

berth_CPPFLAGS = $(AM_CPPFLAGS) $(PATH_CPPFLAGS) $(SLURM_CPPFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
berth_LDADD = libberth_apbasil.la libberth_stats.la libberth_core.la $(LIBSLURM_LIBS) $(JANSSON_LIBS) $(ZLIB_LIBS) -ldl
berth_SOURCES = \
	src/cli/arguments.c \
	src/cli/arguments.h \
	src/cli/block.c \
	src/cli/block/draw.c \
	src/cli/block/draw.h \
	src/cli/block/inside.c \
	src/cli/block/inside.h \
	src/cli/block/list.c \
	src/cli/block/list.h \
	src/cli/block/model.c \
	src/cli/block/model.h \
	src/cli/block/operate.c \
	src/cli/block/operate.h \
	src/cli/block/options.h \
	src/cli/block/request.c \
	src/cli/block/request.h \
	src/cli/commands.h \
	src/cli/conf_path.c \
	src/cli/conf_path.h \
	src/cli/doctor.c \
	src/cli/doctor/alps.c \
	src/cli/doctor/alps.h \
	src/cli/doctor/controller.c \
	src/cli/doctor/controller.h \
	src/cli/doctor/doctor.h \
	src/cli/doctor/files.c \
	src/cli/doctor/files.h \
	src/cli/doctor/findings.c \
	src/cli/doctor/findings.h \
	src/cli/doctor/identity.c \
	src/cli/doctor/identity.h \
	src/cli/doctor/plugin_dir.c \
	src/cli/doctor/plugin_dir.h \
	src/cli/doctor/process.c \
	src/cli/doctor/process.h \
	src/cli/doctor/torus.c \
	src/cli/doctor/torus.h \
	src/cli/hosts.c \
	src/cli/hosts.h \
	src/cli/installation.c \
	src/cli/installation.h \
	src/cli/layout.c \
	src/cli/layout/lists.c \
	src/cli/layout/lists.h \
	src/cli/lines.c \
	src/cli/lines.h \
	src/cli/live/gres_text.c \
	src/cli/live/gres_text.h \
	src/cli/live/jobs.c \
	src/cli/live/jobs.h \
	src/cli/live/live.c \
	src/cli/live/live.h \
	src/cli/live/model.c \
	src/cli/live/model.h \
	src/cli/live/nodes.c \
	src/cli/live/nodes.h \
	src/cli/live/switches.c \
	src/cli/live/switches.h \
	src/cli/main.c \
	src/cli/map.c \
	src/cli/map/as_json.c \
	src/cli/map/as_json.h \
	src/cli/map/as_svg.c \
	src/cli/map/as_svg.h \
	src/cli/map/as_text.c \
	src/cli/map/as_text.h \
	src/cli/map/chart.c \
	src/cli/map/chart.h \
	src/cli/slurm_conf.c \
	src/cli/slurm_conf.h \
	src/cli/stats.c \
	src/cli/stats/as_json.c \
	src/cli/stats/as_json.h \
	src/cli/stats/as_prometheus.c \
	src/cli/stats/as_prometheus.h \
	src/cli/stats/as_text.c \
	src/cli/stats/as_text.h \
	src/cli/stats/figures.c \
	src/cli/stats/figures.h \
	src/cli/support.c \
	src/cli/support.h \
	src/cli/text.c \
	src/cli/text.h \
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
	src/cli/try/trial.h \
	src/cli/why.c \
	src/cli/why/answer.c \
	src/cli/why/answer.h \
	src/cli/why/candidates.c \
	src/cli/why/candidates.h \
	src/cli/why/constraint.c \
	src/cli/why/constraint.h \
	src/cli/why/obstacle.c \
	src/cli/why/obstacle.h \
	src/cli/why/options.c \
	src/cli/why/options.h \
	src/cli/why/partition_limits.c \
	src/cli/why/partition_limits.h \
	src/cli/why/past.c \
	src/cli/why/past.h \
	src/cli/why/prepare.c \
	src/cli/why/prepare.h \
	src/cli/why/record.c \
	src/cli/why/record.h \
	src/cli/why/remedies.c \
	src/cli/why/remedies.h \
	src/cli/why/request.c \
	src/cli/why/request.h \
	src/cli/why/settings.c \
	src/cli/why/settings.h \
	src/cli/why/submission.h \
	src/cli/why/torus.c \
	src/cli/why/torus.h \
	src/cli/why/trial.c \
	src/cli/why/trial.h

berth_loopback_so_SOURCES = src/cli/try/loopback.c
berth_loopback_so_CFLAGS = $(AM_CFLAGS) -fPIC
berth_loopback_so_LDFLAGS = -Wc,-shared
berth_loopback_so_LDADD = -ldl
