# SPDX-License-Identifier: GPL-2.0-or-later
AC_PREREQ([2.69])
AC_INIT([Berth], [0.1.0], [], [berth])
AC_CONFIG_SRCDIR([include/berth/bitstring.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])

# serial-tests shows the tests' output on the console.
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects nostdinc serial-tests tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

BERTH_WARNINGS
BERTH_SPEED
BERTH_SLURM
BERTH_SLURM_PLUGIN_DIR
BERTH_LIBSLURM

PKG_CHECK_MODULES([EXPAT], [expat])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

# Only a clone needs it: the tarball has the man pages.
AM_MISSING_PROG([SCDOC], [scdoc])

AC_ARG_VAR([PYTEST], [the command that runs the cluster tests])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest], [pytest])

AC_CONFIG_FILES([Makefile berth.pc:src/berth.pc.in])
AC_OUTPUT

AS_IF([test -n "$SLURM_VERSION"],
	[AC_MSG_NOTICE([the plugins will be built for Slurm $SLURM_VERSION])],
	[AC_MSG_NOTICE([only libberth will be built; the plugins and the berth command need --with-slurm-build=DIR])])
