# SPDX-License-Identifier: GPL-2.0-or-later
# A test is one source file that defines add_tests(), and one line in unit_tests.
LDADD = libunit_main.la libberth_core.la $(CHECK_LIBS)
libunit_main_la_SOURCES = tests/unit/main.c
noinst_HEADERS += tests/unit/support.h
noinst_HEADERS += tests/unit/asking.h tests/unit/vacancy.h tests/unit/world.h

if HAVE_CHECK
check_LTLIBRARIES += libunit_main.la
check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)

check-unit: $(unit_tests)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(unit_tests)'
else
check-unit:
	@echo 'The unit tests need libcheck: install it and run configure again.' >&2; exit 1

check: check-unit
endif
.PHONY: check-unit

unit_tests =
unit_tests += tests/unit/array
unit_tests += tests/unit/basil
unit_tests += tests/unit/basil_mirror
unit_tests += tests/unit/bitstring
unit_tests += tests/unit/command_input
unit_tests += tests/unit/conf
unit_tests += tests/unit/cons_allocation
unit_tests += tests/unit/cons_binding
unit_tests += tests/unit/cons_cases
unit_tests += tests/unit/cons_extremes
unit_tests += tests/unit/cons_history
unit_tests += tests/unit/cons_memory
unit_tests += tests/unit/cons_network
unit_tests += tests/unit/cons_reason
unit_tests += tests/unit/cons_shortcuts
unit_tests += tests/unit/cons_verdict
unit_tests += tests/unit/cons_victims
unit_tests += tests/unit/core_array
unit_tests += tests/unit/deal
unit_tests += tests/unit/hostlist
unit_tests += tests/unit/explain
unit_tests += tests/unit/layout
unit_tests += tests/unit/packing
unit_tests += tests/unit/rules

noinst_HEADERS += tests/unit/torus_support.h
unit_tests += tests/unit/stats
unit_tests += tests/unit/torus_examples
unit_tests += tests/unit/torus_histories
unit_tests += tests/unit/torus_table

# This one makes allocations fail.
tests_unit_cons_memory_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=free

tests_unit_basil_CPPFLAGS = $(AM_CPPFLAGS) -DBASIL_SAMPLES='"$(abs_top_srcdir)/../shared/data/basil"'
tests_unit_basil_LDADD = libberth_basil.la $(LDADD)
tests_unit_basil_mirror_LDADD = libberth_basil.la $(LDADD)

# The parts of the berth command that need no Slurm.
tests_unit_command_input_CPPFLAGS = $(AM_CPPFLAGS) $(ZLIB_CFLAGS)
tests_unit_command_input_LDADD = $(LDADD) $(ZLIB_LIBS)
tests_unit_command_input_SOURCES = \
	tests/unit/command_input.c \
	src/cli/lines.c \
	src/cli/live/gres_text.c \
	src/cli/support.c \
	src/cli/try/job_log.c \
	src/cli/try/jobs.c \
	src/cli/try/sacct.c \
	src/cli/try/sacct_table.c \
	src/cli/try/swf.c

EXTRA_DIST += tests/unit/interface.sh
check_targets += check-interface
check-interface: libberth.la
	cxx='$(CXX)'; CC='$(CC)' CXX="$${cxx:-c++}" $(SHELL) $(srcdir)/tests/unit/interface.sh \
		.libs/libberth.so '$(srcdir)' $(pkginclude_HEADERS)
.PHONY: check-interface

EXTRA_DIST += tests/unit/contract.sh

if HAVE_SLURM
check_targets += check-contract
check-contract: libberth_slurm.la
	$(SHELL) $(srcdir)/tests/unit/contract.sh '$(MAKE)' '$(srcdir)' '$(slurm_header)'
endif
.PHONY: check-contract

tests_unit_stats_LDADD = libberth_stats.la $(LDADD)
