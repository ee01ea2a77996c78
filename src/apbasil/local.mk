# SPDX-License-Identifier: GPL-2.0-or-later

noinst_LTLIBRARIES += libberth_apbasil.la
libberth_apbasil_la_LIBADD = libberth_basil.la libberth_system.la
libberth_apbasil_la_SOURCES = \
	src/apbasil/apbasil.c \
	src/apbasil/apbasil.h \
	src/apbasil/child.c \
	src/apbasil/child.h \
	src/apbasil/comment.h \
	src/apbasil/link.h
