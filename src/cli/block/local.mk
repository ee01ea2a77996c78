# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/block.c \
	src/cli/block/draw.c \
	src/cli/block/draw.h \
	src/cli/block/inside.c \
	src/cli/block/inside.h \
	src/cli/block/list.c \
	src/cli/block/list.h \
	src/cli/block/model.c \
	src/cli/block/model.h \
	src/cli/block/operate.c \
	src/cli/block/operate.h \
	src/cli/block/options.h \
	src/cli/block/request.c \
	src/cli/block/request.h
