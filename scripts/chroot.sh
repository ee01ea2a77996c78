# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Clean Debian systems to test in. Needs root, and common.sh.

# The Debian archive that this machine's apt uses.
mirror() {
	# shellcheck disable=SC2016 # these are apt's fields
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# make_chroot SUITE FOLDER
make_chroot() {
	need_packages mmdebstrap debian-archive-keyring
	[[ $(mirror) ]] || apt-get -qq update || true
	[[ $(mirror) ]] || die "apt has no Debian archive among its sources"

	mkdir -p "$BUILD"
	logged "$BUILD/mmdebstrap.log" mmdebstrap --variant=apt --include=ca-certificates \
		--aptopt="$(apt-config dump --no-empty Acquire::{http,https,Check-Valid-Until,Check-Date})" \
		--dpkgopt=force-unsafe-io "$1" "$2" "$(mirror)"
	cp /etc/hosts "$2/etc/hosts"
}

# in_chroot FOLDER COMMAND...: the mounts are in a namespace of their own, so they end with it.
in_chroot() {
	unshare --mount bash -eus "$ROOT/../shared" "$@" <<-'SCRIPT'
		shared=$1 root=$2
		shift 2
		mount --bind "$root" "$root"
		for folder in dev proc sys; do
			mount --rbind "/$folder" "$root/$folder"
		done
		if [[ -d $shared ]]; then
			mkdir -p "$root/work/shared"
			mount --bind -o ro "$shared" "$root/work/shared"
		fi
		exec chroot "$root" env -u BUILD -u SLURM_BUILD -u TMPDIR LC_ALL=C.UTF-8 \
			PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@" </dev/null
	SCRIPT
}
