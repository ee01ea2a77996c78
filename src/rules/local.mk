# SPDX-License-Identifier: GPL-2.0-or-later

libberth_core_la_SOURCES += \
	src/rules/partition.c \
	src/rules/partition.h \
	src/rules/records.h \
	src/rules/request.c \
	src/rules/request.h \
	src/rules/size.c \
	src/rules/size.h
