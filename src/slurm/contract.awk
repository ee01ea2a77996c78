# SPDX-License-Identifier: GPL-2.0-or-later
# awk -f contract.awk contract.txt slurm.h
# Fails if the header has a job flag or a SelectTypeParameters bit that the contract does not list.

function complain(text) {
	print FILENAME ": " text | "cat >&2"
	failed = 1
}

NR == FNR {
	if (/^\[/)
		section = $0
	else if (!/^#/ && sub(/:.*/, ""))
		for (i = 1; i <= NF; i++)
			listed[section, $i] = 1
	next
}

{
	name = $1 == "#define" ? $2 : /^[ \t]*[A-Z][A-Z0-9_]*[ \t]*=/ ? $1 : ""
	sub(/=.*/, "", name)
}

# The names have no common prefix, so each group is known by its first, and by what follows it.
name == "KILL_INV_DEP" { group = "[job flags]" }
name == "CR_CPU" || name == "SELECT_CPU" { group = "[SelectTypeParameters]" }
group && (name == "X11_FORWARD_ALL" || name == "MEM_PER_CPU") {
	groups++
	group = ""
}

group && name && !((group, name) in listed) {
	complain(name " is not under " group " in " ARGV[1] ": see what stock does with it, and add a row")
}

END {
	if (groups != 2)
		complain("cannot tell which are the job flags and the SelectTypeParameters bits")
	exit failed
}
