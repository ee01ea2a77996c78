#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# contract.sh MAKE SOURCE SLURM_H, from the build folder.
# The adapter is not built for a Slurm with a flag that src/slurm/contract.txt lacks, and the tests named there exist.
set -eu
make=$1 source=$2 header=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "FAIL: contract: $*" >&2
	exit 1
}

# Makes a target, with the header as a sed script leaves it.
build() {
	rm -f "$scratch/stamp"
	sed "$2" "$header" >"$scratch/slurm.h"
	$make slurm_header="$scratch/slurm.h" contract_stamp="$scratch/stamp" "$1" >"$scratch/log" 2>&1
}

stops() {
	! build libberth_slurm.la "$1" || fail "the adapter was built after $1"
	grep -q "$2" "$scratch/log" || fail "no word of '$2' in: $(cat "$scratch/log")"
}

build "$scratch/stamp" '' || fail "Slurm's own header is refused: $(cat "$scratch/log")"
stops '/^#define X11_FORWARD_ALL/i #define NOVEL_FLAG SLURM_BIT(63)' 'NOVEL_FLAG is not under .job flags'
stops '/^#define MEM_PER_CPU/i #define CR_NOVEL 0x2000' 'CR_NOVEL is not under .SelectTypeParameters'
stops '/^#define MEM_PER_CPU/i SELECT_NOVEL = SLURM_BIT(13),' 'SELECT_NOVEL is not under .SelectTypeParameters'
stops '/^#define KILL_INV_DEP/d' 'cannot tell'

# shellcheck disable=SC2013 # The names are words, not lines.
for test in $(sed -n '/^#/d; /: no[, ]/d; s/^[^:]*: //p' "$source/src/slurm/contract.txt"); do
	case $test in
	*::*) pattern="^def test_${test#*::}(" ;;
	*) pattern='^def test_' ;;
	esac
	grep -qs "$pattern" "$source/tests/cluster/test_${test%%::*}.py" || fail "there is no test $test"
done
echo 'PASS: contract'
