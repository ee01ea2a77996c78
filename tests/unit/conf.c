/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "berth/conf.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

static struct berth_conf_error error;

/* Each line as "number:key<value>key<value> ", or else the error. Destroys the file. */
static const char *describe(struct berth_conf *conf)
{
	static char text[1024];
	FILE *out;

	if (!conf)
		return error.text;
	text[0] = '\0';
	out = fmemopen(text, sizeof(text), "w");
	for (size_t i = 0; i < conf->nlines; i++) {
		const struct berth_conf_line *line = &conf->lines[i];

		fprintf(out, "%lu:", line->pairs[0].line);
		for (size_t j = 0; j < line->npairs; j++)
			fprintf(out, "%s<%s>", line->pairs[j].key, line->pairs[j].value);
		fputc(' ', out);
	}
	fclose(out);
	berth_conf_destroy(conf);
	return text;
}

static const struct {
	const char *text, *expected;
} files[] = {
	{ "", "" },
	{ "\n  \n# only a comment", "" },
	{ "A=1 b=2\n\n32CN_x=3\n", "1:A<1>b<2> 3:32CN_x<3> " },
	{ "A=1", "1:A<1> " },
	{ "\tA = 1\tB\t=\t2  \n", "1:A<1>B<2> " },
	{ "A=1\r\nB=2\r\n", "1:A<1> 2:B<2> " },
	{ "\xEF\xBB\xBFKey=1\n", "1:Key<1> " },
	{ "A=1# B=2\nC=x\\#y # z", "1:A<1> 2:C<x#y> " },
	{ "A=\"two words\" B=\"\" C=", "1:A<two words>B<>C<> " },
	{ "A=x=y,z", "1:A<x=y,z> " },
	{ "A=caf\xC3\xA9", "1:A<caf\xC3\xA9> " },
	{ "A=1 \\\n B=2,\\\r\n3\nC=4", "1:A<1>B<2,3> 4:C<4> " },
	{ "A=1 \\ # why\nB=2", "1:A<1>B<2> " },
	{ "A=1 # no more \\\nB=2", "1:A<1> 2:B<2> " },
	{ "A=x\\\\\nB=2", "1:A<x\\> 2:B<2> " },
	{ "A=1 \\", "1:A<1> " },
	{ "include  my nodes.conf \nIncluded=1", "1:include<my nodes.conf> 2:Included<1> " },
	{ "A=1\nB 2", "f:2: expected Key=Value, found 'B'" },
	{ "A=1 \\\n=2", "f:1: expected Key=Value, found '=2'" },
	{ "[section]", "f:1: expected Key=Value, found '[section]'" },
	{ "\nA=\"open\nB=\"", "f:2: the quote after A= is never closed" },
	{ "A=1\rB=2\r", "f:1: lines must end in LF or CR LF, not in CR alone" },
};

START_TEST(syntax)
{
	ck_assert_str_eq(describe(berth_conf_parse(files[_i].text, "f", &error)),
			 files[_i].expected);
}

START_TEST(files_on_disk)
{
	char path[] = "/tmp/berth-conf-XXXXXX";
	int file = mkstemp(path);

	ck_assert_int_eq(write(file, "A=1\n", 4), 4);
	ck_assert_str_eq(describe(berth_conf_read(path, &error)), "1:A<1> ");
	ck_assert_int_eq(write(file, "B\0=\0", 4), 4);
	ck_assert_ptr_nonnull(strstr(describe(berth_conf_read(path, &error)), ":2: this is not"));
	ck_assert(!error.no_file);

	close(file);
	unlink(path);
	ck_assert_ptr_null(berth_conf_read(path, &error));
	ck_assert(error.no_file);
	ck_assert_str_eq(describe(berth_conf_read("/", &error)), "/: Is a directory");
	ck_assert(!error.no_file);
}

START_TEST(size_limits)
{
	char *text = calloc(BERTH_CONF_MAX_FILE_BYTES + 2, 1);
	struct berth_conf *conf;

	ck_assert_ptr_nonnull(text);
	memset(text, 'x', BERTH_CONF_MAX_LINE_BYTES);
	text[1] = '=';
	conf = berth_conf_parse(text, "f", &error);
	ck_assert_uint_eq(strlen(conf->pairs[0].value), BERTH_CONF_MAX_LINE_BYTES - 2);
	berth_conf_destroy(conf);

	text[BERTH_CONF_MAX_LINE_BYTES] = 'x';
	ck_assert_str_eq(describe(berth_conf_parse(text, "f", &error)),
			 "f:1: the line is longer than 1048576 bytes");

	memset(text, '#', BERTH_CONF_MAX_FILE_BYTES + 1);
	for (size_t i = 1023; i < BERTH_CONF_MAX_FILE_BYTES; i += 1024)
		text[i] = '\n';
	ck_assert_str_eq(describe(berth_conf_parse(text, "f", &error)),
			 "f:65537: the file is longer than 67108864 bytes");
	free(text);
}

START_TEST(keys)
{
	struct berth_conf *conf = berth_conf_parse("mps=1 Type=x\nBPS=2\nMP=3", "f", &error);

	ck_assert_str_eq(berth_conf_find(conf, "MPs BPs")->value, "2");
	ck_assert_ptr_null(berth_conf_find(conf, "Typ Types"));
	ck_assert_ptr_null(berth_conf_find(NULL, "Type"));
	ck_assert(berth_conf_check_keys(conf, "MPs BPs MP type", &error));
	ck_assert(!berth_conf_check_keys(conf, "MPs BPs Type", &error));
	ck_assert_str_eq(error.text, "f:3: unknown key MP");
	berth_conf_destroy(conf);
}

#define PAIR(value) (&(struct berth_conf_pair){ "Key", value, "f", 7 })

START_TEST(numbers)
{
	static const char *const bad[] = {
		"", "0", "11", "-1", "+1", "1k", "18446744073709551617"
	};
	uint32_t number = 0;

	ck_assert(berth_conf_number(PAIR("010"), 1, 10, &number, &error));
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		ck_assert(!berth_conf_number(PAIR(bad[i]), 1, 10, &number, &error));
	ck_assert(!berth_conf_number(PAIR("1.5"), 1, 10, &number, &error));
	ck_assert_str_eq(error.text, "f:7: Key must be a whole number from 1 to 10, not '1.5'");
	ck_assert_uint_eq(number, 10);
}

START_TEST(words)
{
	unsigned position = 0;
	bool yes = false;

	ck_assert(berth_conf_yes_no(PAIR("YES"), &yes, &error) && yes);
	ck_assert(berth_conf_yes_no(PAIR("0"), &yes, &error) && !yes);
	ck_assert(!berth_conf_yes_no(PAIR(""), &yes, &error));
	ck_assert_str_eq(error.text, "f:7: Key must be Yes or No, not ''");

	ck_assert(berth_conf_choice(PAIR("mesh"), "TORUS MESH", &position, &error));
	ck_assert(!berth_conf_choice(PAIR("tor"), "TORUS MESH", &position, &error));
	ck_assert_str_eq(error.text, "f:7: Key must be one of TORUS MESH, not 'tor'");
	ck_assert_uint_eq(position, 1);

	ck_assert(!berth_conf_yes_no(PAIR("\033[2J\xe9\xc3\xa9"), &yes, &error));
	ck_assert_str_eq(error.text, "f:7: Key must be Yes or No, not '?[2J?\xc3\xa9'");
}

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, syntax, 0, COUNT_OF(files));
	tcase_add_test(tcase, files_on_disk);
	tcase_add_test(tcase, size_limits);
	tcase_add_test(tcase, keys);
	tcase_add_test(tcase, numbers);
	tcase_add_test(tcase, words);
}
