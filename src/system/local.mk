# Processes and threads, for the plugins and the command. libberth has neither.
noinst_LTLIBRARIES += libberth_system.la
libberth_system_la_SOURCES = \
	src/system/clock.h \
	src/system/program.c \
	src/system/program.h \
	src/system/thread.h

noinst_LTLIBRARIES += libberth_binaries.la
libberth_binaries_la_SOURCES = src/system/binaries.c src/system/binaries.h
