# SPDX-License-Identifier: GPL-2.0-or-later
# `make fuzz` builds the fuzzers with clang in the folder fuzz, and runs each for FUZZ_SECONDS.
# FUZZ_TARGETS names some of them. An input that fails is saved as fuzz/NAME-crash-*, and
# `fuzz/NAME FILE` runs it again.

EXTRA_DIST += tests/fuzz

FUZZ_CC = clang
FUZZ_SECONDS = 600
FUZZ_TARGETS = basil conf torus
if HAVE_SLURM
FUZZ_TARGETS += job_log layout_lists sbatch slurm_conf words
endif

fuzz:
	@$(MKDIR_P) fuzz
	@$(MAKE) -C fuzz -f '$(abs_top_srcdir)/tests/fuzz/rules.mk' root='$(abs_top_srcdir)' \
		CC='$(FUZZ_CC)' warnings='$(WARNING_CFLAGS)' seconds='$(FUZZ_SECONDS)' \
		targets='$(FUZZ_TARGETS)' slurm_libs='$(LIBSLURM_LIBS)' \
		libs='$(EXPAT_LIBS) $(ZLIB_LIBS)' \
		includes='$(EXPAT_CFLAGS) $(ZLIB_CFLAGS) $(CPPFLAGS) $(fuzz_slurm_includes)'
.PHONY: fuzz

if HAVE_SLURM
fuzz_slurm_includes = $(SLURM_CPPFLAGS)
endif

mostlyclean-local:
	rm -rf fuzz
