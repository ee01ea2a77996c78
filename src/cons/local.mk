# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += \
	include/berth/cluster.h \
	include/berth/decide.h \
	include/berth/explain.h \
	include/berth/machine.h \
	include/berth/network.h \
	include/berth/packing.h \
	include/berth/request.h

libberth_core_la_SOURCES += \
	src/cons/index/end_queue.c \
	src/cons/index/job_table.c \
	src/cons/index/machine.c \
	src/cons/index/node_usage.c \
	src/cons/index/preemptees.c \
	src/cons/index/state.c \
	src/cons/index/view.c \
	src/cons/fit/binding.c \
	src/cons/fit/binding.h \
	src/cons/fit/cpus.c \
	src/cons/fit/devices.c \
	src/cons/fit/gres.c \
	src/cons/fit/node_fit.c \
	src/cons/fit/place.c \
	src/cons/fit/shape.c \
	src/cons/fit/shape.h \
	src/cons/fit/sockets.c \
	src/cons/cost/histogram.c \
	src/cons/cost/histogram.h \
	src/cons/cost/packing.c \
	src/cons/cost/preference.c \
	src/cons/cost/preference.h \
	src/cons/select/balance.c \
	src/cons/select/candidates.c \
	src/cons/select/choose.c \
	src/cons/select/compact.c \
	src/cons/select/compact.h \
	src/cons/select/contiguous.c \
	src/cons/select/distribute.c \
	src/cons/select/fewest.c \
	src/cons/select/fewest.h \
	src/cons/select/fill.c \
	src/cons/select/node_filter.c \
	src/cons/select/node_filter.h \
	src/cons/select/node_selector.c \
	src/cons/select/sample.c \
	src/cons/select/segments.c \
	src/cons/select/split.c \
	src/cons/select/split.h \
	src/cons/select/split_choice.c \
	src/cons/select/split_choice.h \
	src/cons/select/tasks.c \
	src/cons/select/tasks.h \
	src/cons/select/timeline.c \
	src/cons/select/topology.c \
	src/cons/select/topology.h \
	src/cons/select/whole_blocks.c \
	src/cons/plan/lookahead.c \
	src/cons/plan/preempt.c \
	src/cons/plan/selector_preempt.c \
	src/cons/check.c \
	src/cons/cluster.c \
	src/cons/decide.c \
	src/cons/fit.h \
	src/cons/index.h \
	src/cons/search.h \
	src/cons/explain/obstacle.c \
	src/cons/explain/remedies.c \
	src/cons/explain/vacancy.c
