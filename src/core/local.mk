# SPDX-License-Identifier: GPL-2.0-or-later

pkginclude_HEADERS += \
	include/berth/bitstring.h \
	include/berth/conf.h \
	include/berth/core_array.h \
	include/berth/hostlist.h

libberth_core_la_SOURCES += \
	src/core/arithmetic.h \
	src/core/array.c \
	src/core/array.h \
	src/core/bitstring.c \
	src/core/bitstring_avx2.c \
	src/core/bitstring_kernels.h \
	src/core/bitstring_text.c \
	src/core/conf.c \
	src/core/conf_values.c \
	src/core/core_array.c \
	src/core/hash.h \
	src/core/host_syntax.c \
	src/core/host_syntax.h \
	src/core/hostlist.c \
	src/core/out_of_memory.h \
	src/core/prefetch.h \
	src/core/printable.c \
	src/core/printable.h
