# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/why.c \
	src/cli/why/alps.c \
	src/cli/why/alps.h \
	src/cli/why/answer.c \
	src/cli/why/answer.h \
	src/cli/why/candidates.c \
	src/cli/why/candidates.h \
	src/cli/why/constraint.c \
	src/cli/why/constraint.h \
	src/cli/why/obstacle.c \
	src/cli/why/obstacle.h \
	src/cli/why/options.c \
	src/cli/why/options.h \
	src/cli/why/partition_limits.c \
	src/cli/why/partition_limits.h \
	src/cli/why/past.c \
	src/cli/why/past.h \
	src/cli/why/prepare.c \
	src/cli/why/prepare.h \
	src/cli/why/record.c \
	src/cli/why/record.h \
	src/cli/why/remedies.c \
	src/cli/why/remedies.h \
	src/cli/why/request.c \
	src/cli/why/request.h \
	src/cli/why/settings.c \
	src/cli/why/settings.h \
	src/cli/why/submission.h \
	src/cli/why/torus.c \
	src/cli/why/torus.h \
	src/cli/why/trial.c \
	src/cli/why/trial.h
