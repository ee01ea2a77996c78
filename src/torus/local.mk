# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += \
	include/berth/torus.h \
	include/berth/torus_cnodes.h \
	include/berth/torus_explain.h \
	include/berth/torus_order.h \
	include/berth/torus_site.h \
	include/berth/torus_wish.h \
	include/berth/torus_yard.h

libberth_core_la_SOURCES += \
	src/torus/berth_conf.c \
	src/torus/block.c \
	src/torus/bluegene_conf.c \
	src/torus/cnodes.c \
	src/torus/digits.h \
	src/torus/erode.c \
	src/torus/explain.c \
	src/torus/find.c \
	src/torus/grid.c \
	src/torus/hosts.c \
	src/torus/order.c \
	src/torus/order_text.c \
	src/torus/parse.c \
	src/torus/place.c \
	src/torus/print.c \
	src/torus/save.c \
	src/torus/settings.c \
	src/torus/site.c \
	src/torus/site.h \
	src/torus/small.c \
	src/torus/step.c \
	src/torus/wish.c \
	src/torus/workshop.h \
	src/torus/yard.c \
	src/torus/yard.h
