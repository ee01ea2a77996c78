/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The main() of every unit test. BERTH_PLAIN_KERNELS turns vectors off. */
#include "support.h"

#include <errno.h>

#include "core/bitstring_kernels.h"

static Suite *suite;

TCase *add_case(const char *name)
{
	TCase *tcase = tcase_create(name);

	suite_add_tcase(suite, tcase);
	return tcase;
}

int main(void)
{
	suite = suite_create(program_invocation_short_name);
	add_tests(add_case("all"));
	if (getenv("BERTH_PLAIN_KERNELS"))
		berth_bits_use_vectors(false);

	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
