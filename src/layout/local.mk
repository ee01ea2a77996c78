# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += include/berth/layout.h

libberth_core_la_SOURCES += \
	src/layout/deal.c \
	src/layout/distribution.c \
	src/layout/pack.c \
	src/layout/step.c \
	src/layout/table.c \
	src/layout/table.h
