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
	src/torus/alloc/boards.c \
	src/torus/alloc/boards.h \
	src/torus/alloc/command.c \
	src/torus/alloc/command_text.c \
	src/torus/alloc/comment.c \
	src/torus/alloc/comment.h \
	src/torus/alloc/explain.c \
	src/torus/alloc/inside.c \
	src/torus/alloc/inside.h \
	src/torus/alloc/place.c \
	src/torus/alloc/pod_search.h \
	src/torus/alloc/save.c \
	src/torus/alloc/size.c \
	src/torus/alloc/size.h \
	src/torus/alloc/small.c \
	src/torus/alloc/small.h \
	src/torus/alloc/srun_options.c \
	src/torus/alloc/srun_options.h \
	src/torus/alloc/step.c \
	src/torus/alloc/table.c \
	src/torus/alloc/table.h \
	src/torus/alloc/whole.c \
	src/torus/alloc/whole.h \
	src/torus/config/berth_conf.c \
	src/torus/config/berth_conf.h \
	src/torus/config/bluegene_conf.c \
	src/torus/config/bluegene_conf.h \
	src/torus/config/build.c \
	src/torus/config/build.h \
	src/torus/config/load.c \
	src/torus/config/parse.c \
	src/torus/config/parse.h \
	src/torus/config/print.c \
	src/torus/config/settings.c \
	src/torus/config/settings.h \
	src/torus/config/site.c \
	src/torus/geometry/block.c \
	src/torus/geometry/block.h \
	src/torus/geometry/cnodes.c \
	src/torus/geometry/cnodes.h \
	src/torus/geometry/digits.h \
	src/torus/geometry/erode.c \
	src/torus/geometry/erode.h \
	src/torus/geometry/find.c \
	src/torus/geometry/grid.c \
	src/torus/geometry/grid.h \
	src/torus/geometry/span.c \
	src/torus/geometry/span.h \
	src/torus/geometry/spec.c \
	src/torus/geometry/workspace.h
