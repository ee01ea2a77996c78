# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += $(srcdir)/tests/cluster/*.py tests/cluster/loopback.c tests/cluster/pytest.ini \
	tests/cluster/stale_errno.c tests/cluster/torus_state_1

if HAVE_SLURM
cluster_stage = $(abs_top_builddir)/tests/cluster/stage

# The tests mostly wait, so there are more workers than cores. A file stays with one worker, to share its clusters.
PYTEST_WORKERS = -n 6 --dist loadfile

# The cons plugin with a way to damage its index. It is never installed.
check_LTLIBRARIES += select_saboteur.la
select_saboteur_la_SOURCES = src/plugins/cons_identity.c tests/cluster/saboteur.c
select_saboteur_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS)
select_saboteur_la_LDFLAGS = $(plugin_link_flags) $(NO_LTO_LDFLAGS)
select_saboteur_la_LIBADD = libberth_entry.la -ldl

check_LTLIBRARIES += select_shadow_saboteur.la
select_shadow_saboteur_la_SOURCES = $(select_shadow_la_SOURCES) tests/cluster/saboteur.c
select_shadow_saboteur_la_CPPFLAGS = $(libberth_slurm_la_CPPFLAGS) -DWRAPS_SHADOW
select_shadow_saboteur_la_LDFLAGS = $(select_saboteur_la_LDFLAGS) -Wl,--wrap=compare_begin
select_shadow_saboteur_la_LIBADD = $(select_shadow_la_LIBADD)

check_targets += check-cluster
clean-local: clean-cluster

# For one test: make check-cluster PYTEST_FLAGS='-k test_memory'
check-cluster: all select_saboteur.la select_shadow_saboteur.la
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(cluster_stage)' >/dev/null
	$(MKDIR_P) '$(cluster_stage)$(plugindir)/saboteur'
	cp .libs/select_saboteur.so '$(cluster_stage)$(plugindir)/saboteur/select_cons_tres.so'
	$(MKDIR_P) '$(cluster_stage)$(plugindir)/saboteur-shadow'
	cp .libs/select_shadow_saboteur.so '$(cluster_stage)$(plugindir)/saboteur-shadow/select_cons_tres.so'
	BERTH_PREFIX='$(cluster_stage)$(prefix)' CC='$(CC)' PYTHONDONTWRITEBYTECODE=1 \
		$(PYTEST) $(PYTEST_WORKERS) $(PYTEST_FLAGS) $(top_srcdir)/tests/cluster

clean-cluster:
	rm -rf '$(cluster_stage)'
endif

.PHONY: check-cluster clean-cluster
