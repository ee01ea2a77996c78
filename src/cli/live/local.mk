# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/live/accounts.c \
	src/cli/live/accounts.h \
	src/cli/live/block_levels.c \
	src/cli/live/block_levels.h \
	src/cli/live/gres_text.c \
	src/cli/live/gres_text.h \
	src/cli/live/jobs.c \
	src/cli/live/jobs.h \
	src/cli/live/live.c \
	src/cli/live/live.h \
	src/cli/live/model.c \
	src/cli/live/model.h \
	src/cli/live/nodes.c \
	src/cli/live/nodes.h \
	src/cli/live/switches.c \
	src/cli/live/switches.h
