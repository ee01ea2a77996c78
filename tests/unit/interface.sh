#!/bin/sh
# interface.sh LIBRARY SOURCE HEADER..., with the compilers in CC and CXX.
# The installed headers build together as C and as C++, and libberth exports just what they declare.
set -eu
export LC_ALL=C

library=$1 source=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "FAIL: interface: $*" >&2
	exit 1
}

# Copies, so that no header can lean on one that is not installed.
mkdir "$scratch/berth"
for header; do
	cp "$source/$header" "$scratch/berth"
	echo "#include <berth/${header##*/}>"
done >"$scratch/all.h"

# A program that takes the address of every function. It needs those that are not inline.
$CC -E -P -I"$scratch" -o "$scratch/all.i" "$scratch/all.h"
{
	echo '#include "all.h"'
	echo 'void (*functions[])(void) = {'
	grep -o 'berth_[a-z0-9_]*(' "$scratch/all.i" | sort -u | sed 's/\(.*\)(/(void (*)(void))\1,/'
	echo '};'
} >"$scratch/use.c"
nm -D --defined-only "$library" | awk '$NF !~ /^_/ { print $NF }' | sort >"$scratch/exported"
[ -s "$scratch/exported" ] || fail "$library exports nothing"

# check LANGUAGE COMPILER... In C++, a function that lacks extern "C" has a name that is not exported.
check() {
	language=$1
	shift
	"$@" -x "$language" -Wall -Wextra -Werror -I"$scratch" -c -o "$scratch/use.o" "$scratch/use.c" ||
		fail "the headers do not build together as $language"
	nm -u "$scratch/use.o" | awk '/berth_/ { print $NF }' | sort | diff - "$scratch/exported" >&2 ||
		fail "as $language, the headers declare (<) other functions than are exported (>)"
	echo "PASS: interface, as $language"
}

# The program in a header's opening comment is indented by a tab.
sed -n 's/^ \*\t//p' "$scratch/berth/decide.h" >"$scratch/example.c"
folder=$(cd "$(dirname "$library")" && pwd)
$CC -Wall -Werror -I"$scratch" -o "$scratch/example" "$scratch/example.c" "$library"
LD_LIBRARY_PATH=$folder "$scratch/example" || fail "the program in decide.h gives a wrong answer"
echo "PASS: interface, the program in decide.h"

# shellcheck disable=SC2086 # A compiler may be several words.
check c $CC -std=c11
if command -v "${CXX%% *}" >/dev/null; then
	# shellcheck disable=SC2086
	check c++ $CXX -std=c++11
else
	echo "SKIPPED: interface, as c++, since there is no $CXX"
fi
