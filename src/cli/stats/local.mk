# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/stats.c \
	src/cli/stats/as_json.c \
	src/cli/stats/as_json.h \
	src/cli/stats/as_prometheus.c \
	src/cli/stats/as_prometheus.h \
	src/cli/stats/as_text.c \
	src/cli/stats/as_text.h \
	src/cli/stats/figures.c \
	src/cli/stats/figures.h
