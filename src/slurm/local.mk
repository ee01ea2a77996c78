# SPDX-License-Identifier: GPL-2.0-or-later

libberth_slurm_la_SOURCES += \
	src/slurm/adapter.h \
	src/slurm/audit.c \
	src/slurm/berth_conf.c \
	src/slurm/controller.h \
	src/slurm/drift.c \
	src/slurm/ends.c \
	src/slurm/ends.h \
	src/slurm/exclusive_topo.c \
	src/slurm/exclusive_topo.h \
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
	src/slurm/referee.c \
	src/slurm/referee.h \
	src/slurm/regrid.c \
	src/slurm/release.h \
	src/slurm/report.c \
	src/slurm/request.c \
	src/slurm/request.h \
	src/slurm/reservations.c \
	src/slurm/reserved.c \
	src/slurm/resize.c \
	src/slurm/resources.c \
	src/slurm/segments.c \
	src/slurm/segments.h \
	src/slurm/terms.h \
	src/slurm/topology_error.c \
	src/slurm/topology_error.h \
	src/slurm/victims.c

EXTRA_DIST += src/slurm/contract.awk src/slurm/contract.txt

if HAVE_SLURM
# No plugin is built for a Slurm that could tell it something of which it has not heard.
slurm_header = $(SLURM_SOURCE)/slurm/slurm.h
contract_stamp = contract.stamp
CLEANFILES += $(contract_stamp)
EXTRA_libberth_slurm_la_DEPENDENCIES = $(contract_stamp)

$(contract_stamp): $(srcdir)/src/slurm/contract.awk $(srcdir)/src/slurm/contract.txt $(slurm_header)
	$(AM_V_GEN)$(AWK) -f $(srcdir)/src/slurm/contract.awk $(srcdir)/src/slurm/contract.txt '$(slurm_header)'
	@touch $@
endif
