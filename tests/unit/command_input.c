/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the berth command reads from logs of jobs and from lists of GRES and hosts. */
#include <search.h>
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

/* Nodes, tasks, megabytes for a node and for a CPU, and minutes; then whatever else is known. */
#define SACCT_JOBS "2 64 4096 0 60; 1 1 1024 0 5; "
#define SWF_JOBS "0 64 0 2 60 at=0 run=9; 0 1 0 0 0 at=0 run=300; "

/* One job as `sacct -P --delimiter` writes it, whose cells hold all the delimiters. */
#define WIDE(d)                                                                                  \
	"AllocTRES" d "Comment" d "Constraints" d "Elapsed" d "JobID" d "JobName" d "NodeList" d \
	"Partition" d "ReqTRES" d "Submit" d "Timelimit\n"                                       \
	"cpu=8,gres/gpu=2,node=2" d "a|b,c;d" d "ib|opa" d "00:01:40" d "9" d "x|y,z;" d         \
	"n[1,3]" d "gpu" d "cpu=4,gres/gpu:a100=2,gres/gpu=2,mem=2G,node=2" d                    \
	"1970-01-02T00:00:00" d "1-00:00:00\n"
#define WIDE_JOB "2 4 1024 0 1440 at=86400 run=100 got=8 gpus=2 type=a100 in=gpu with=ib|opa; "

/* Columns in the order of `sacct -o ALL`, where a name comes again in SubmitLine. */
#define ALL(d)                                                                                    \
	"Comment" d "Constraints" d "ConsumedEnergy" d "Container" d "Elapsed" d "JobName" d      \
	"MinCPUTask" d "NCPUS" d "NNodes" d "NodeList" d "NTasks" d "Partition" d "QOSRAW" d      \
	"QOSREQ" d "ReqCPUS" d "SubmitLine" d "Suspended" d "SystemComment" d "SystemCPU" d       \
	"Timelimit" d "TimelimitRaw" d "TotalCPU" d "TRESUsageInAve" d "WCKey" d "WorkDir\n"      \
	"x" d "y" d d d d "00:09" d "a" d "b" d d "8" d "2" d "n[1,3]" d d "gpu" d "1" d "long" d \
	"4" d "sbatch --comment=x" d "y -J a" d "b" d "c" d "00:00:00" d d "00:00:00" d           \
	"01:00:00" d "60" d "00:00:00" d d d "/home\n"
#define ALL_JOB "2 4 0 0 60 run=9 got=8 in=gpu; "

static const struct {
	const char *text, *jobs;
} logs[] = {
	{ ALL("|"), ALL_JOB },
	{ ALL(","), ALL_JOB },
	{ ALL(";"), ALL_JOB },
	{ HEADER "\n" FIRST "\n" SECOND "\n", SACCT_JOBS },
	{ "\xEF\xBB\xBF" HEADER "\r\n" FIRST "\r\n" SECOND, SACCT_JOBS },
	{ "\n# a week\n" HEADER "\n \n" FIRST " \n|||||\n" HEADER "\n" SECOND "\n\n", SACCT_JOBS },
	{ HEADER "|\n" FIRST "|\n" SECOND "|\n", SACCT_JOBS },
	{ "Job Id|nnodes|REQ_CPUS| Req Mem |time-limit|Job Name\n" FIRST "\n" SECOND, SACCT_JOBS },
	{ "JobName|Timelimit|ReqMem|ReqCPUS|NNodes\n# a note\n#1|1:00:00|8g|64|2\n;|b|05:00|1024|1|1",
	  SACCT_JOBS },
	{ WIDE("|"), WIDE_JOB },
	{ WIDE(","), WIDE_JOB },
	{ WIDE(";"), WIDE_JOB },
	{ WIDE("\t"), WIDE_JOB },
	{ "\"ReqTRES\",JobName,Timelimit\n\"cpu=4,node=2\",\"a \"\"b\"\",c\",05:00\n",
	  "2 4 0 0 5; " },
	{ "ReqTRES,AllocTRES,Partition\ncpu=1,node=1,cpu=2,node=1,a,b\n",
	  "1 1 0 0 0 got=2 in=a,b; " },
	{ "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode \n"
	  "------------ ---------- ---------- ---------- ---------- ---------- -------- \n"
	  "7               my job+ general-c+                     4 CANCELLED+      0:0 \n"
	  "7.batch           batch                                4  COMPLETED      0:0 \n"
	  "12345678_99+      batch                                4  COMPLETED      0:0\n",
	  "0 4 0 0 0 got=4 in=general-c+; " },
	{ "NNodes|ReqGRES\n2|gpu:v100:2\n2|PER_JOB:gpu:3\n1|nic:1,gpu\n1|gpu:0\n",
	  "2 0 0 0 0 gpus=4 type=v100; 2 0 0 0 0 gpus=3; 1 0 0 0 0 gpus=1; 1 0 0 0 0; " },
	{ "NNodes|ReqGRES|AllocGRES\n2|PER_TASK:gpu:1|gpu:6\n", "2 0 0 0 0 gpus=6; " },
	{ "NNodes|Submit|Eligible|Start|End|Exclusive\n1|10|20|30|90|NODE\n1|10|Unknown|30|30|USER\n",
	  "1 0 0 0 0 at=20 run=60 exclusive; 1 0 0 0 0 at=10 run=1; " },
	{ "; a note\n" SWF_FIRST "\n" SWF_SECOND "\n", SWF_JOBS },
	{ "\xEF\xBB\xBF" SWF_FIRST " \r\n\r\n\t" SWF_SECOND, SWF_JOBS },
};

static void print_job(FILE *out, const struct job *job)
{
	const struct request *request = &job->request;
	const struct job_size *size = &request->size;

	fprintf(out, "%u %u %u %u %u", size->nodes, size->tasks, size->megabytes_per_node,
		size->megabytes_per_cpu, size->minutes);
	if (job->submit != UNKNOWN_TIME)
		fprintf(out, " at=%lld", (long long)job->submit);
	if (job->run_seconds)
		fprintf(out, " run=%u", job->run_seconds);
	if (job->allocated_cpus)
		fprintf(out, " got=%u", job->allocated_cpus);
	if (size->gpus)
		fprintf(out, " gpus=%u", size->gpus);
	if (request->gpu_type)
		fprintf(out, " type=%s", request->gpu_type);
	if (request->partition)
		fprintf(out, " in=%s", request->partition);
	if (request->constraint)
		fprintf(out, " with=%s", request->constraint);
	fputs(size->exclusive ? " exclusive; " : "; ", out);
}

START_TEST(a_log_is_read_however_it_was_saved)
{
	char path[] = "/tmp/berth-log-XXXXXX", text[256] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");
	int file = mkstemp(path);
	struct tally skipped = { 0 };
	struct texts texts = { 0 };
	struct jobs jobs = { 0 };

	ck_assert_int_gt(dprintf(file, "%s", logs[_i].text), 0);
	close(file);
	job_log_read(path, &jobs, &texts, &skipped);
	unlink(path);
	for (const struct job *job = jobs.list; job < jobs.list + jobs.count; job++)
		print_job(out, job);
	fclose(out);
	ck_assert_str_eq(text, logs[_i].jobs);
	ck_assert_uint_eq(skipped.jobs, 0);
	tdestroy(texts.tree, free);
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
