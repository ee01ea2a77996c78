# SPDX-License-Identifier: GPL-2.0-or-later

# BERTH_SPEED
# Sets SPEED_CFLAGS, LTO_CFLAGS and NO_LTO_LDFLAGS, and the conditional ORDER_FUNCTIONS.
AC_DEFUN([BERTH_SPEED], [
	AC_REQUIRE([AC_CANONICAL_HOST])
	BERTH_CFLAGS([SPEED_CFLAGS], [-fno-semantic-interposition])

	# Bits are counted all over the hot paths, too finely for a choice at run time.
	AC_ARG_ENABLE([popcnt],
		[AS_HELP_STRING([--disable-popcnt], [run on x86-64 CPUs that lack POPCNT])])
	AS_IF([test "$host_cpu" = x86_64 && test "$enable_popcnt" != no],
		[BERTH_CFLAGS([SPEED_CFLAGS], [-mpopcnt])])

	# GCC clears a structure with REP STOS, which takes longer to begin than memset() to finish.
	AS_IF([test "$host_cpu" = x86_64],
		[BERTH_CFLAGS([SPEED_CFLAGS], [-mstringop-strategy=libcall])])

	# Fat objects suit any archiver, and let programs skip the slow link.
	AC_ARG_ENABLE([lto], [AS_HELP_STRING([--disable-lto], [do not optimise at link time])])
	AS_IF([test "$enable_lto" != no],
		[BERTH_CFLAGS([LTO_CFLAGS], [-flto=auto -ffat-lto-objects])])
	AS_IF([test -n "$LTO_CFLAGS"], [NO_LTO_LDFLAGS=-fno-lto])

	AC_SUBST([SPEED_CFLAGS])
	AC_SUBST([LTO_CFLAGS])
	AC_SUBST([NO_LTO_LDFLAGS])

	AC_MSG_CHECKING([whether the linker takes an order of functions])
	berth_ldflags=$LDFLAGS
	LDFLAGS="$LDFLAGS -ffunction-sections -Wl,-T,$srcdir/src/plugins/function_order.ld"
	AC_LINK_IFELSE([AC_LANG_PROGRAM()], [berth_order=yes], [berth_order=no])
	LDFLAGS=$berth_ldflags
	AC_MSG_RESULT([$berth_order])
	AM_CONDITIONAL([ORDER_FUNCTIONS], [test "$berth_order" = yes])
])
