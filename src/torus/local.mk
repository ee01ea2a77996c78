# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += \
	include/berth/torus.h \
	include/berth/torus_cnodes.h \
	include/berth/torus_explain.h \
	include/berth/torus_command.h \
	include/berth/torus_site.h \
	include/berth/torus_spec.h \
	include/berth/torus_table.h

libberth_core_la_SOURCES += \
	src/torus/alloc/command.c \
	src/torus/alloc/command_text.c \
	src/torus/alloc/explain.c \
	src/torus/alloc/place.c \
	src/torus/alloc/save.c \
	src/torus/alloc/small.c \
	src/torus/alloc/step.c \
	src/torus/alloc/table.c \
	src/torus/alloc/table.h \
	src/torus/config/berth_conf.c \
	src/torus/config/bluegene_conf.c \
	src/torus/config/parse.c \
	src/torus/config/print.c \
	src/torus/config/settings.c \
	src/torus/config/site.c \
	src/torus/config/site.h \
	src/torus/geometry/block.c \
	src/torus/geometry/cnodes.c \
	src/torus/geometry/digits.h \
	src/torus/geometry/erode.c \
	src/torus/geometry/find.c \
	src/torus/geometry/grid.c \
	src/torus/geometry/spec.c \
	src/torus/geometry/workspace.h
