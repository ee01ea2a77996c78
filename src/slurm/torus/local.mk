# SPDX-License-Identifier: GPL-2.0-or-later

plugin_files += \
	select_berth_torus:torus/select_berth_torus \
	job_submit_berth_torus:torus/job_submit_berth_torus
plugins += select_berth_torus.la job_submit_berth_torus.la

select_berth_torus_la_SOURCES = \
	src/plugins/torus.c \
	src/slurm/sync/job_env.h \
	src/slurm/compat/reservations.c \
	src/slurm/compat/reservations.h \
	src/slurm/torus/agent.c \
	src/slurm/torus/agent.h \
	src/slurm/torus/boot.c \
	src/slurm/torus/boot.h \
	src/slurm/torus/companion.h \
	src/slurm/torus/conf_files.c \
	src/slurm/torus/conf_files.h \
	src/slurm/torus/evict.c \
	src/slurm/torus/evict.h \
	src/slurm/torus/files.c \
	src/slurm/torus/files.h \
	src/slurm/torus/hooks.c \
	src/slurm/torus/hooks.h \
	src/slurm/torus/jobs.c \
	src/slurm/torus/jobs.h \
	src/slurm/torus/label.c \
	src/slurm/torus/label.h \
	src/slurm/torus/machine.c \
	src/slurm/torus/machine.h \
	src/slurm/torus/place.c \
	src/slurm/torus/place.h \
	src/slurm/torus/plan.c \
	src/slurm/torus/plan.h \
	src/slurm/torus/reservations.c \
	src/slurm/torus/reservations.h \
	src/slurm/torus/step_cores.c \
	src/slurm/torus/step_cores.h \
	src/slurm/torus/steps.c \
	src/slurm/torus/steps.h \
	src/slurm/torus/submitted_size.c \
	src/slurm/torus/submitted_size.h \
	src/slurm/torus/validate.c \
	src/slurm/torus/validate.h
select_berth_torus_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_berth_torus_la_CFLAGS = $(libberth_slurm_la_CFLAGS) -pthread
select_berth_torus_la_LDFLAGS = $(plugin_link_flags)
select_berth_torus_la_LIBADD = libberth_entry.la libberth_system.la

job_submit_berth_torus_la_SOURCES = src/plugins/torus_submit.c
job_submit_berth_torus_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
job_submit_berth_torus_la_LDFLAGS = $(plugin_link_flags)
job_submit_berth_torus_la_LIBADD = -ldl
