# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for berth. The words come from its own --help, so they never fall behind.

_berth() {
	local berth=$1 word=$2 words

	if ((COMP_CWORD == 1)); then
		words="--help --version $("$berth" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
	elif [[ $word == -* ]]; then
		words="--help $("$berth" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')"
	else
		return # to file names
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
}

complete -o default -F _berth berth
