# SPDX-License-Identifier: GPL-2.0-or-later
# The shared memory that the plugins write and the command reads.

noinst_LTLIBRARIES += libberth_stats.la
libberth_stats_la_SOURCES = \
	src/stats/counts.h \
	src/stats/reader.c \
	src/stats/reader.h \
	src/stats/ring.c \
	src/stats/ring.h \
	src/stats/segment.c \
	src/stats/segment.h
