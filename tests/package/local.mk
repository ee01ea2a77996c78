# SPDX-License-Identifier: GPL-2.0-or-later

EXTRA_DIST += \
	tests/package/purge.py \
	tests/package/upgrade.py \
	tests/package/slurm.conf \
	tests/package/steps \
	tests/package/use_library.c
