# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += \
	include/berth/basil.h \
	include/berth/basil_conf.h \
	include/berth/basil_mirror.h \
	include/berth/basil_rank.h

# Apart from libberth_core, so that the other plugins do not need expat.
noinst_LTLIBRARIES += libberth_basil.la
libberth_la_LIBADD += libberth_basil.la
libberth_basil_la_CPPFLAGS = $(AM_CPPFLAGS) $(EXPAT_CFLAGS)
libberth_basil_la_LIBADD = $(EXPAT_LIBS)
libberth_basil_la_SOURCES = \
	src/basil/cray_conf.c \
	src/basil/dialect.c \
	src/basil/inventory.c \
	src/basil/mirror.c \
	src/basil/mirror.h \
	src/basil/mirror_inventory.c \
	src/basil/mirror_inventory.h \
	src/basil/mirror_switch.c \
	src/basil/mirror_switch.h \
	src/basil/mirror_tasks.c \
	src/basil/rank.c \
	src/basil/read_answer.c \
	src/basil/read_answer.h \
	src/basil/read_inventory.c \
	src/basil/read_inventory.h \
	src/basil/reader.c \
	src/basil/reading.c \
	src/basil/reading.h \
	src/basil/request.c \
	src/basil/shape.c
