# SPDX-License-Identifier: GPL-2.0-or-later
# `make bench` builds these. They print times, and never pass or fail on them.

bench: $(EXTRA_PROGRAMS)
.PHONY: bench

EXTRA_PROGRAMS += tests/bench/bitstring
tests_bench_bitstring_LDADD = libberth_core.la

EXTRA_PROGRAMS += tests/bench/cons
tests_bench_cons_LDADD = libberth_core.la

EXTRA_PROGRAMS += tests/bench/layout
tests_bench_layout_LDADD = libberth_core.la

EXTRA_PROGRAMS += tests/bench/packing
tests_bench_packing_CPPFLAGS = $(AM_CPPFLAGS) $(ZLIB_CFLAGS)
tests_bench_packing_LDADD = libberth_core.la $(ZLIB_LIBS)

EXTRA_DIST += tests/bench/answers.py tests/bench/why_queue.py

EXTRA_PROGRAMS += tests/bench/torus_replay
tests_bench_torus_replay_LDADD = libberth_core.la

EXTRA_PROGRAMS += tests/bench/torus_search
tests_bench_torus_search_LDADD = libberth_core.la

EXTRA_PROGRAMS += tests/bench/basil
tests_bench_basil_CPPFLAGS = $(AM_CPPFLAGS) $(EXPAT_CFLAGS)
tests_bench_basil_LDADD = libberth_basil.la libberth_core.la

EXTRA_DIST += tests/bench/controller.py tests/bench/stopwatch.c tests/bench/timing.py
EXTRA_DIST += tests/bench/torus_controller.py
EXTRA_DIST += tests/bench/alps_squeue.py
