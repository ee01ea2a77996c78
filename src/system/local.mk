# Processes and threads, for the plugins and the command. libberth has neither.
noinst_LTLIBRARIES += libberth_system.la
libberth_system_la_SOURCES = \
	src/system/clock.h \
	src/system/program.c \
	src/system/program.h \
	src/system/thread.h
