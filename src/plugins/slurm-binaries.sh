#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# slurm-binaries.sh VERSION SLURMCTLD PLUGIN_DIR: prints the C for slurm_binaries[] of built_for.h.
# SLURM_DESTDIR is a folder in which a Slurm that is yet to be installed has been unpacked.
set -eu
export LC_ALL=C
root=${SLURM_DESTDIR:-}

# Debian's slurmctld is a link that no package holds.
unpacked() {
	echo "$root$(readlink -m "$1")"
}

list() {
	notes=$(readelf -n "$(unpacked "$1")")
	id=$(echo "$notes" | sed -n 's/.*Build ID: //p')
	[ -z "$id" ] || printf '"%s %s\\n"\n' "$id" "$(printf %s "$1" | sed 's/["\\]/\\&/g')"
}

echo '#include "system/binaries.h"'
echo '__attribute__((section(BINARIES_SECTION))) const char slurm_binaries[] = ""'
# The slurmctld on this host need not be the one that the headers are of.
if [ -n "$root" ] || { [ -n "$2" ] && [ "$("$2" -V | sed 's/.* //')" = "$1" ]; }; then
	list "$2"
	# It is installed even where slurmctld has a copy of its own.
	if readelf -d "$(unpacked "$2")" | grep -q 'NEEDED.*libslurmfull' && [ -e "$root$3/libslurmfull.so" ]; then
		list "$3/libslurmfull.so"
	fi
fi
echo ';'
