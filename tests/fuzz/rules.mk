# SPDX-License-Identifier: GPL-2.0-or-later
# Run by `make fuzz`. It stands apart from automake, since it needs another compiler.

CPPFLAGS = -D_GNU_SOURCE -I$(root)/include -I$(root)/src $(includes) -MMD -MP
CFLAGS = -std=gnu11 -O1 -g $(warnings) -Wno-unknown-warning-option \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

library = $(patsubst $(root)/%.c,%.o,$(wildcard \
	$(foreach part,basil core layout torus/*,$(root)/src/$(part)/*.c)))
command = tests/fuzz/command.o $(addprefix src/cli/,arguments.o lines.o support.o text.o)

.PHONY: all
all: $(addprefix run-,$(targets))

basil conf torus: %: tests/fuzz/%.o library.a
job_log layout_lists sbatch slurm_conf words: %: tests/fuzz/%.o $(command) library.a
job_log: $(addprefix src/cli/try/,job_log.o jobs.o sacct.o sacct_table.o swf.o) src/cli/live/gres_text.o
layout_lists: src/cli/hosts.o src/cli/layout/lists.o
sbatch: $(addprefix src/cli/,live/gres_text.o why/options.o why/settings.o)
slurm_conf: $(addprefix src/cli/,plugin_folders.o slurm_conf.o try/allowed.o try/example.o try/site.o)
words: $(addprefix src/cli/,live/gres_text.o why/constraint.o)

# -R is libtool's spelling.
rpath = -Wl,-rpath,
job_log layout_lists sbatch slurm_conf words: LDLIBS = $(patsubst -R%,$(rpath)%,$(slurm_libs))

basil conf job_log layout_lists sbatch slurm_conf torus words:
	$(CC) $(CFLAGS) -o $@ $(filter %.o,$^) library.a $(libs) $(LDLIBS)

library.a: $(library)
	rm -f $@ && $(AR) rcs $@ $^

# command.c stands in for these.
src/cli/%.o: CPPFLAGS += $(foreach call,access err errx exit warnx,-D$(call)=fuzz_$(call))

# Only its name is used.
src/cli/plugin_folders.o: CPPFLAGS += -DBERTH_SLURM_PLUGIN_DIR='"/usr/lib/slurm"'

vpath %.c $(root)
%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# Inputs that are large but valid take long, so they are tried less often.
run-%: %
	@mkdir -p corpus/$*
	./$* -max_total_time=$(seconds) -max_len=4096 -timeout=60 -entropic_scale_per_exec_time=1 \
		-close_fd_mask=2 -dict=$(root)/tests/fuzz/$*.dict -artifact_prefix=$*- \
		corpus/$* $(root)/tests/fuzz/seeds/$* >$*.log 2>&1 || { tail -n 60 $*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $*.log)"

-include $(wildcard src/*/*.d src/*/*/*.d tests/fuzz/*.d)
