# SPDX-License-Identifier: GPL-2.0-or-later

# BERTH_CFLAGS(VARIABLE, FLAGS)
# Appends FLAGS to VARIABLE if the compiler and the linker take them all without a warning.
AC_DEFUN([BERTH_CFLAGS], [
	AC_MSG_CHECKING([whether $CC accepts $2])
	berth_saved_CFLAGS=$CFLAGS
	CFLAGS="$CFLAGS -Werror $2"
	AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
		[AC_MSG_RESULT([yes]); $1="${$1:+$$1 }$2"],
		[AC_MSG_RESULT([no])])
	CFLAGS=$berth_saved_CFLAGS
])
