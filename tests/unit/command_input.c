/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the berth command reads from logs of jobs and from lists of GRES and hosts. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/live/gres_text.h"
#include "cli/support.h"
#include "cli/try/job_log.h"
#include "support.h"
#include "core/host_syntax.h"

#define HEADER "JobID|NNodes|ReqCPUS|ReqMem|Timelimit|JobName"
#define FIRST "7|2|64|8G|01:00:00|a"
#define SECOND "8|1|1|1G|05:00|b"
#define SWF_FIRST "1 0 0 9 1 -1 -1 64 3600 2048 1 1 1 1 1 1 -1 -1"
#define SWF_SECOND "2 0 0 300 1 -1 -1 -1 -1 -1 1 1 1 1 1 1 -1 -1"

/* Nodes, tasks, megabytes for a node and for a CPU, and minutes. */
#define SACCT_JOBS "2 64 4096 0 60; 1 1 1024 0 5; "
#define SWF_JOBS "0 64 0 2 60; 0 1 0 0 5; "

static const struct {
	const char *text, *jobs;
} logs[] = {
	{ HEADER "\n" FIRST "\n" SECOND "\n", SACCT_JOBS },
	{ "\xEF\xBB\xBF" HEADER "\r\n" FIRST "\r\n" SECOND, SACCT_JOBS },
	{ "\n# a week\n" HEADER "\n \n" FIRST " \n|||||\n" HEADER "\n" SECOND "\n\n", SACCT_JOBS },
	{ HEADER "|\n" FIRST "|\n" SECOND "|\n", SACCT_JOBS },
	{ "Job Id|nnodes|REQ_CPUS| Req Mem |time-limit|Job Name\n" FIRST "\n" SECOND, SACCT_JOBS },
	{ "JobName|Timelimit|ReqMem|ReqCPUS|NNodes\n# a note\n#1|1:00:00|8g|64|2\n;|b|05:00|1024|1|1",
	  SACCT_JOBS },
	{ "; a note\n" SWF_FIRST "\n" SWF_SECOND "\n", SWF_JOBS },
	{ "\xEF\xBB\xBF" SWF_FIRST " \r\n\r\n\t" SWF_SECOND, SWF_JOBS },
};

START_TEST(a_log_is_read_however_it_was_saved)
{
	char path[] = "/tmp/berth-log-XXXXXX", text[256] = "";
	int file = mkstemp(path);
	struct tally skipped = { 0 };
	struct jobs jobs = { 0 };

	ck_assert_int_gt(dprintf(file, "%s", logs[_i].text), 0);
	close(file);
	job_log_read(path, &jobs, &skipped);
	unlink(path);
	for (const struct job *job = jobs.list; job < jobs.list + jobs.count; job++)
		sprintf(strchr(text, '\0'), "%u %u %u %u %u; ", job->request.nodes,
			job->request.tasks, job->request.megabytes_per_node,
			job->request.megabytes_per_cpu, job->minutes);
	ck_assert_str_eq(text, logs[_i].jobs);
	ck_assert_uint_eq(skipped.jobs, 0);
	free(jobs.list);
}

static const struct {
	const char *text, *type;
	uint64_t count;
} gres[] = {
	{ "gpu", "", 1 },
	{ "gpu:4090", "", 4090 },
	{ "gpu:4090:2(S:0-1)", "4090", 2 },
	{ "gres/gpu:4090=2", "4090", 2 },
	{ "gpu:1g.5gb", "1g.5gb", 1 },
	{ "gpu:80g:no_consume:2k", "80g", 2048 },
	{ "gpu:(null):0(IDX:N/A)", "", 0 },
};

START_TEST(only_the_last_word_of_a_gres_is_its_count)
{
	const char *text = gres[_i].text;
	struct gres_item item;

	ck_assert(next_gres(&text, &item) && !*text);
	ck_assert_str_eq(item.name, "gpu");
	ck_assert_str_eq(item.type, gres[_i].type);
	ck_assert_uint_eq(item.count, gres[_i].count);
}

static const char *const host_lists[][2] = {
	{ "login,r[1-1023]n[1-1000,2001-2024] x[1-1023]", NULL },
	{ "login,r[1-1024]n[1-1024]", "names more than 1048576 nodes" },
	{ "r[1-9999]n[1-9999]x[", "names more than 1048576 nodes" },
	{ "n[1-3,18446744073709551616]n[1-6]", "has a number that is too large" },
};

START_TEST(a_list_of_hosts_is_measured_unexpanded)
{
	ck_assert_pstr_eq(berth_excess_of_hosts(host_lists[_i][0]), host_lists[_i][1]);
}

void add_tests(TCase *tcase)
{
	tcase_add_loop_test(tcase, a_log_is_read_however_it_was_saved, 0, COUNT_OF(logs));
	tcase_add_loop_test(tcase, only_the_last_word_of_a_gres_is_its_count, 0, COUNT_OF(gres));
	tcase_add_loop_test(tcase, a_list_of_hosts_is_measured_unexpanded, 0, COUNT_OF(host_lists));
}
