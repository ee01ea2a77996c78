# SPDX-License-Identifier: GPL-2.0-or-later

libberth_slurm_la_SOURCES += \
	src/slurm/adapter.h \
	src/slurm/audit.c \
	src/slurm/berth_conf.c \
	src/slurm/controller.h \
	src/slurm/drift.c \
	src/slurm/ends.c \
	src/slurm/ends.h \
	src/slurm/exemption.c \
	src/slurm/gres.c \
	src/slurm/hand_over.c \
	src/slurm/index.c \
	src/slurm/job_test.c \
	src/slurm/jobs.c \
	src/slurm/learn.c \
	src/slurm/ledger.c \
	src/slurm/licences.c \
	src/slurm/network.c \
	src/slurm/nodes.c \
	src/slurm/partitions.c \
	src/slurm/penalties.c \
	src/slurm/pools.c \
	src/slurm/regrid.c \
	src/slurm/release.h \
	src/slurm/report.c \
	src/slurm/request.c \
	src/slurm/request.h \
	src/slurm/reservations.c \
	src/slurm/reserved.c \
	src/slurm/resize.c \
	src/slurm/resources.c \
	src/slurm/terms.h \
	src/slurm/victims.c
