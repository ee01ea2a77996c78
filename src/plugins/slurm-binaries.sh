#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# slurm-binaries.sh VERSION SLURMCTLD PLUGIN_DIR: prints the C for slurm_binaries[] of built_for.h.
# SLURM_DESTDIR is a folder in which a Slurm that is yet to be installed has been unpacked.
set -eu

echo '#include "system/binaries.h"'
echo '__attribute__((section(BINARIES_SECTION))) const char slurm_binaries[] = ""'
# The slurmctld on this host need not be the one that the headers are of.
if [ -n "${SLURM_DESTDIR:-}" ] || { [ -n "$2" ] && [ "$("$2" -V | sed 's/.* //')" = "$1" ]; }; then
	for file in "$2" "$3/libslurmfull.so"; do
		[ -e "${SLURM_DESTDIR:-}$file" ] || continue
		id=$(LC_ALL=C readelf -n "${SLURM_DESTDIR:-}$file" | sed -n 's/.*Build ID: //p')
		[ -z "$id" ] || printf '"%s %s\\n"\n' "$id" "$(printf %s "$file" | sed 's/["\\]/\\&/g')"
	done
fi
echo ';'
