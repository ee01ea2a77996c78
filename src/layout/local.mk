# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += include/berth/layout.h

libberth_core_la_SOURCES += src/layout/deal.c
