# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/map.c \
	src/cli/map/as_json.c \
	src/cli/map/as_json.h \
	src/cli/map/as_svg.c \
	src/cli/map/as_svg.h \
	src/cli/map/as_text.c \
	src/cli/map/as_text.h \
	src/cli/map/causes.c \
	src/cli/map/causes.h \
	src/cli/map/chart.c \
	src/cli/map/chart.h \
	src/cli/map/claim.c \
	src/cli/map/claim.h \
	src/cli/map/figures.c \
	src/cli/map/figures.h \
	src/cli/map/findings.c \
	src/cli/map/findings.h \
	src/cli/map/ordinary_job.c \
	src/cli/map/ordinary_job.h \
	src/cli/map/plans.c \
	src/cli/map/plans.h \
	src/cli/map/reservations.c \
	src/cli/map/reservations.h \
	src/cli/map/states.c \
	src/cli/map/states.h \
	src/cli/map/svg.c \
	src/cli/map/svg.h \
	src/cli/map/svg_node.c \
	src/cli/map/svg_node.h \
	src/cli/map/svg_summary.c \
	src/cli/map/svg_summary.h
