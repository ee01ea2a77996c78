# SPDX-License-Identifier: GPL-2.0-or-later

libberth_slurm_la_SOURCES += \
	src/slurm/compat/arguments.h \
	src/slurm/compat/controller.h \
	src/slurm/compat/denied_cores.c \
	src/slurm/compat/denied_cores.h \
	src/slurm/compat/fields.h \
	src/slurm/compat/libslurm.h \
	src/slurm/compat/job_copy.c \
	src/slurm/compat/job_copy.h \
	src/slurm/compat/licences.h \
	src/slurm/compat/node_usage.c \
	src/slurm/compat/node_usage.h \
	src/slurm/compat/release.h \
	src/slurm/compat/segments.c \
	src/slurm/compat/segments.h \
	src/slurm/compat/stock_calls.h \
	src/slurm/compat/terms.h \
	src/slurm/compat/topology.c \
	src/slurm/compat/topology.h \
	src/slurm/compat/topology_eval.c \
	src/slurm/compat/topology_eval.h \
	src/slurm/stats/counters.c \
	src/slurm/stats/counters.h \
	src/slurm/sync/buffer.h \
	src/slurm/sync/ends.c \
	src/slurm/sync/ends.h \
	src/slurm/sync/exclusive_topo.c \
	src/slurm/sync/exclusive_topo.h \
	src/slurm/sync/exemption.c \
	src/slurm/sync/exemption.h \
	src/slurm/sync/fingerprints.c \
	src/slurm/sync/fingerprints.h \
	src/slurm/sync/gres.c \
	src/slurm/sync/gres.h \
	src/slurm/sync/gres_accounting.c \
	src/slurm/sync/gres_accounting.h \
	src/slurm/sync/gres_resize.c \
	src/slurm/sync/gres_resize.h \
	src/slurm/sync/hooks.c \
	src/slurm/sync/hooks.h \
	src/slurm/sync/index.c \
	src/slurm/sync/index.h \
	src/slurm/sync/job_env.h \
	src/slurm/sync/jobs.c \
	src/slurm/sync/jobs.h \
	src/slurm/sync/learn.c \
	src/slurm/sync/learn.h \
	src/slurm/sync/network.c \
	src/slurm/sync/network.h \
	src/slurm/sync/nodes.c \
	src/slurm/sync/nodes.h \
	src/slurm/sync/partitions.c \
	src/slurm/sync/partitions.h \
	src/slurm/sync/preempt_mode.c \
	src/slurm/sync/preempt_mode.h \
	src/slurm/sync/request.c \
	src/slurm/sync/request.h \
	src/slurm/sync/resize.c \
	src/slurm/sync/resize.h \
	src/slurm/sync/resources.c \
	src/slurm/sync/resources.h \
	src/slurm/sync/state.c \
	src/slurm/sync/state.h \
	src/slurm/sync/usage.c \
	src/slurm/sync/usage.h \
	src/slurm/job_test/audit.c \
	src/slurm/job_test/audit.h \
	src/slurm/job_test/call.h \
	src/slurm/job_test/hierarchical_resources.c \
	src/slurm/job_test/hierarchical_resources.h \
	src/slurm/job_test/job_test.c \
	src/slurm/job_test/job_test.h \
	src/slurm/job_test/licences.c \
	src/slurm/job_test/licences.h \
	src/slurm/job_test/penalties.c \
	src/slurm/job_test/penalties.h \
	src/slurm/job_test/recent.c \
	src/slurm/job_test/recent.h \
	src/slurm/job_test/repeat.c \
	src/slurm/job_test/repeat.h \
	src/slurm/job_test/reservations.c \
	src/slurm/job_test/reservations.h \
	src/slurm/job_test/reserved.c \
	src/slurm/job_test/reserved.h \
	src/slurm/job_test/topology_error.c \
	src/slurm/job_test/topology_error.h \
	src/slurm/job_test/topology_filter.c \
	src/slurm/job_test/topology_filter.h \
	src/slurm/job_test/victims.c \
	src/slurm/job_test/victims.h \
	src/slurm/job_test/write_result.c \
	src/slurm/job_test/write_result.h

libberth_slurm_la_LIBADD = libberth_stats.la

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
