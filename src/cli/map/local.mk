# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/map.c \
	src/cli/map/as_json.c \
	src/cli/map/as_json.h \
	src/cli/map/as_svg.c \
	src/cli/map/as_svg.h \
	src/cli/map/as_text.c \
	src/cli/map/as_text.h \
	src/cli/map/chart.c \
	src/cli/map/chart.h
