# SPDX-License-Identifier: GPL-2.0-or-later
# Whatever lies in doc/ is distributed and installed. A man page is one .scd file, and a line here.

man_pages =
man_pages += doc/man/berth.1
man_pages += doc/man/berth.conf.5
man_pages += doc/man/berth-alps.7
man_pages += doc/man/berth-cons.7
man_pages += doc/man/berth-torus.7

EXTRA_DIST += $(man_pages)
if HAVE_SLURM
man_MANS = $(man_pages)
endif

dist_doc_DATA = README NEWS
EXTRA_DIST += $(srcdir)/doc
MAINTAINERCLEANFILES = $(man_pages)

SUFFIXES = .scd
.scd:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SCDOC) <$< >$@.tmp && mv $@.tmp $@

manual_files = cd '$(srcdir)/doc' && find . -path ./man -prune -o -type f ! -name local.mk -print

install-data-hook:
	($(manual_files)) | while read -r file; do \
		$(install_sh_DATA) "$(srcdir)/doc/$$file" "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

uninstall-hook:
	($(manual_files)) | while read -r file; do rm -f "$(DESTDIR)$(docdir)/$$file"; done
