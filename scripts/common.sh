# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Shared by the scripts. Sets ROOT and BUILD, both absolute.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")
export BUILD
# Slurm's and MUNGE's daemons are not on an ordinary user's PATH.
export PATH=$PATH:/usr/sbin:/sbin

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# logged LOG COMMAND...: shows the command's output only if it fails.
logged() {
	local log=$1
	shift
	"$@" >"$log" 2>&1 && return
	tail -n 30 "$log" >&2
	die "$1 failed; its whole output is in $log"
}

# Installs those of the named Debian packages that are missing.
need_packages() {
	local package missing=() sudo=()

	if ! command -v dpkg-query >/dev/null; then
		say "this is not Debian; make sure that you have the equivalents of: $*"
		return
	fi
	for package; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	if ((EUID)); then
		command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
		sudo=(sudo)
	fi
	say "installing ${missing[*]}"
	"${sudo[@]}" "$ROOT/scripts/install-packages" "${missing[@]}"
}
