/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into slurmctld, adds up the processor time spent in the select plugin whose path
 * ends in $STOPWATCH_PLUGIN. The file $STOPWATCH gets a count and the nanoseconds for each dial.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* The first version of dlsym() on x86-64, and on AArch64. */
#ifdef __x86_64__
#define DLSYM_VERSION "GLIBC_2.2.5"
#else
#define DLSYM_VERSION "GLIBC_2.17"
#endif

/* A job test's mode is its dial. */
enum dial {
	NOW,
	EVER,
	WHEN,
	BEGIN,
	COMMIT,
	END,
	REPORT,
	INIT,
	RECONFIGURE,
	DIALS
};

static int (*job_test)(void *, void *, uint32_t, uint32_t, uint32_t, uint16_t, void *, void *,
		       void *, void *);
static int (*others[DIALS])(void *);
static uint64_t (*sums)[2];

static uint64_t thread_nanoseconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void stop(enum dial dial, uint64_t start)
{
	sums[dial][1] += thread_nanoseconds() - start;
	sums[dial][0]++;
}

static int time_job_test(void *job, void *nodes, uint32_t least, uint32_t most, uint32_t wanted,
			 uint16_t mode, void *candidates, void *victims, void *reserved,
			 void *window)
{
	uint64_t start = thread_nanoseconds();
	int code = job_test(job, nodes, least, most, wanted, mode, candidates, victims, reserved,
			    window);

	stop(mode % BEGIN, start);
	return code;
}

#define DEFINE_TIMER(dial)                             \
	static int time_##dial(void *argument)         \
	{                                              \
		uint64_t start = thread_nanoseconds(); \
		int code = others[dial](argument);     \
                                                       \
		stop(dial, start);                     \
		return code;                           \
	}
DEFINE_TIMER(BEGIN)
DEFINE_TIMER(COMMIT)
DEFINE_TIMER(END)
DEFINE_TIMER(REPORT)
DEFINE_TIMER(INIT)
DEFINE_TIMER(RECONFIGURE)

/* After a restart Slurm shuns nodes that are powering up, as a benchmark's always are. */
static int make_available_and_report(void *argument)
{
	void (*set_all)(void *) = dlsym(RTLD_DEFAULT, "slurm_bit_set_all");

	set_all(*(void **)dlsym(RTLD_DEFAULT, "avail_node_bitmap"));
	return time_REPORT(argument);
}

static const struct {
	const char *name;
	int (*timer)(void *);
} timers[DIALS] = {
	[BEGIN] = { "select_p_job_begin", time_BEGIN },
	[COMMIT] = { "select_p_select_nodeinfo_set", time_COMMIT },
	[END] = { "select_p_job_fini", time_END },
	[REPORT] = { "select_p_select_nodeinfo_set_all", make_available_and_report },
	[INIT] = { "select_p_node_init", time_INIT },
	[RECONFIGURE] = { "select_p_reconfigure", time_RECONFIGURE },
};

void *dlsym(void *restrict handle, const char *restrict name)
{
	void *(*look_up)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
	void *symbol = look_up(handle, name);
	const char *plugin = getenv("STOPWATCH_PLUGIN");
	const char *path = getenv("STOPWATCH");
	Dl_info owner;

	if (!symbol || !plugin || !path || !dladdr(symbol, &owner) ||
	    !strstr(owner.dli_fname, plugin))
		return symbol;
	if (!sums) {
		int fd = open(path, O_RDWR);

		sums = mmap(NULL, DIALS * sizeof(*sums), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (sums == MAP_FAILED)
			abort();
		close(fd);
	}
	if (!strcmp(name, "select_p_job_test")) {
		job_test = symbol;
		return time_job_test;
	}
	for (int dial = BEGIN; dial < DIALS; dial++) {
		if (!strcmp(name, timers[dial].name)) {
			others[dial] = symbol;
			return timers[dial].timer;
		}
	}
	return symbol;
}
