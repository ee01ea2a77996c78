# SPDX-License-Identifier: GPL-2.0-or-later

berth_SOURCES += \
	src/cli/doctor.c \
	src/cli/doctor/alps.c \
	src/cli/doctor/alps.h \
	src/cli/doctor/controller.c \
	src/cli/doctor/controller.h \
	src/cli/doctor/doctor.h \
	src/cli/doctor/files.c \
	src/cli/doctor/files.h \
	src/cli/doctor/findings.c \
	src/cli/doctor/findings.h \
	src/cli/doctor/identity.c \
	src/cli/doctor/identity.h \
	src/cli/doctor/plugin_dir.c \
	src/cli/doctor/plugin_dir.h \
	src/cli/doctor/process.c \
	src/cli/doctor/process.h \
	src/cli/doctor/torus.c \
	src/cli/doctor/torus.h
