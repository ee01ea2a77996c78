# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += src/plugins/torus_exports.map

torusdir = $(plugindir)/torus
plugin_files += \
	select_berth_torus:torus/select_berth_torus \
	job_submit_berth_torus:torus/job_submit_berth_torus
torus_link_flags = -module -avoid-version -shared -Wl,-z,lazy -rpath '$(torusdir)' \
	-Wl,--version-script=$(top_srcdir)/src/plugins/torus_exports.map

if HAVE_SLURM
noinst_LTLIBRARIES += select_berth_torus.la job_submit_berth_torus.la
endif

select_berth_torus_la_SOURCES = \
	src/plugins/torus.c \
	src/slurm/torus/boot.c \
	src/slurm/torus/files.c \
	src/slurm/torus/keeper.c \
	src/slurm/torus/label.c \
	src/slurm/torus/place.c \
	src/slurm/torus/plan.c \
	src/slurm/torus/setup.c \
	src/slurm/torus/tenants.c \
	src/slurm/torus/torus.h \
	src/slurm/torus/vet.c \
	src/slurm/torus/vet.h
select_berth_torus_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_berth_torus_la_CFLAGS = $(libberth_slurm_la_CFLAGS) -pthread
select_berth_torus_la_LDFLAGS = $(torus_link_flags)
select_berth_torus_la_LIBADD = libberth_entry.la
EXTRA_select_berth_torus_la_DEPENDENCIES = src/plugins/torus_exports.map

job_submit_berth_torus_la_SOURCES = src/plugins/torus_submit.c
job_submit_berth_torus_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
job_submit_berth_torus_la_LDFLAGS = $(torus_link_flags)
job_submit_berth_torus_la_LIBADD = -ldl
EXTRA_job_submit_berth_torus_la_DEPENDENCIES = src/plugins/torus_exports.map
