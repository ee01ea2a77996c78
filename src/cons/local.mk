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
	src/cons/balance.c \
	src/cons/binding.c \
	src/cons/binding.h \
	src/cons/blocks.c \
	src/cons/calendar.c \
	src/cons/check.c \
	src/cons/choose.c \
	src/cons/chooser.c \
	src/cons/chooser_victims.c \
	src/cons/cluster.c \
	src/cons/compact.c \
	src/cons/contiguous.c \
	src/cons/decide.c \
	src/cons/devices.c \
	src/cons/explain_obstacle.c \
	src/cons/explain_remedies.c \
	src/cons/explain_vacancy.c \
	src/cons/fewest.c \
	src/cons/fewest.h \
	src/cons/fit.c \
	src/cons/fit.h \
	src/cons/gres.c \
	src/cons/index.h \
	src/cons/load.c \
	src/cons/lookahead.c \
	src/cons/machine.c \
	src/cons/mix.c \
	src/cons/mix.h \
	src/cons/offer.c \
	src/cons/packing.c \
	src/cons/pick.c \
	src/cons/place.c \
	src/cons/pool.c \
	src/cons/preempt.c \
	src/cons/preference.c \
	src/cons/preference.h \
	src/cons/quest.h \
	src/cons/referee.c \
	src/cons/referee.h \
	src/cons/sample.c \
	src/cons/search.h \
	src/cons/segments.c \
	src/cons/settle.c \
	src/cons/shape.c \
	src/cons/shape.h \
	src/cons/sockets.c \
	src/cons/split.c \
	src/cons/split.h \
	src/cons/split_choice.c \
	src/cons/split_choice.h \
	src/cons/state.c \
	src/cons/tasks.c \
	src/cons/tasks.h \
	src/cons/timeline.c \
	src/cons/topology.c \
	src/cons/topology.h \
	src/cons/usage.c \
	src/cons/victims.c \
	src/cons/view.c
