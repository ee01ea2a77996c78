# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/block.c \
	src/cli/block/draw.c \
	src/cli/block/draw.h \
	src/cli/block/inside.c \
	src/cli/block/inside.h \
	src/cli/block/launch.c \
	src/cli/block/launch.h \
	src/cli/block/list.c \
	src/cli/block/list.h \
	src/cli/block/model.c \
	src/cli/block/model.h \
	src/cli/block/operate.c \
	src/cli/block/operate.h \
	src/cli/block/options.h \
	src/cli/block/request.c \
	src/cli/block/request.h \
	src/cli/block/reserved.c \
	src/cli/block/reserved.h \
	src/cli/block/run.c \
	src/cli/block/run.h \
	src/cli/block/step_box.c \
	src/cli/block/step_box.h \
	src/cli/block/turn.c \
	src/cli/block/turn.h
