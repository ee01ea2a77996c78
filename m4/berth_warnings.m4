# SPDX-License-Identifier: GPL-2.0-or-later

# BERTH_WARNINGS
# Sets WARNING_CFLAGS, and offers --enable-werror.
AC_DEFUN([BERTH_WARNINGS], [
	WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wpointer-arith"
	WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes"
	BERTH_CFLAGS([WARNING_CFLAGS], [-Wduplicated-cond -Wlogical-op])

	AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
	AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
	AC_SUBST([WARNING_CFLAGS])
])
