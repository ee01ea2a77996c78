# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += $(srcdir)/tests/cluster/*.py tests/cluster/loopback.c tests/cluster/pytest.ini

if HAVE_SLURM
cluster_stage = $(abs_top_builddir)/tests/cluster/stage

# The tests mostly wait, so there are more workers than cores. A file stays with one worker, to share its clusters.
PYTEST_WORKERS = -n 6 --dist loadfile

check-local: check-cluster
clean-local: clean-cluster

# For one test: make check-cluster PYTEST_FLAGS='-k test_memory'
check-cluster: all
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(cluster_stage)' >/dev/null
	BERTH_PREFIX='$(cluster_stage)$(prefix)' CC='$(CC)' PYTHONDONTWRITEBYTECODE=1 \
		$(PYTEST) $(PYTEST_WORKERS) $(PYTEST_FLAGS) $(top_srcdir)/tests/cluster

clean-cluster:
	rm -rf '$(cluster_stage)'
endif

.PHONY: check-cluster clean-cluster
