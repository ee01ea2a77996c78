/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Preloaded into slurmctld, adds up the processor time of select_p_job_test() for each of
 * its three modes. The file $STOPWATCH gets a count and the nanoseconds for each.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MODES 3

/* The first version of dlsym() on x86-64, and on AArch64. */
#ifdef __x86_64__
#define DLSYM_VERSION "GLIBC_2.2.5"
#else
#define DLSYM_VERSION "GLIBC_2.17"
#endif

static int (*job_test)(void *, void *, uint32_t, uint32_t, uint32_t, uint16_t, void *, void *,
		       void *, void *);
static uint64_t (*sums)[2];

static uint64_t thread_nanoseconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static int time_job_test(void *job, void *nodes, uint32_t least, uint32_t most, uint32_t wanted,
			 uint16_t mode, void *candidates, void *victims, void *reserved,
			 void *window)
{
	uint64_t start = thread_nanoseconds();
	int code = job_test(job, nodes, least, most, wanted, mode, candidates, victims, reserved,
			    window);

	sums[mode % MODES][1] += thread_nanoseconds() - start;
	sums[mode % MODES][0]++;
	return code;
}

void *dlsym(void *restrict handle, const char *restrict name)
{
	void *(*look_up)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", DLSYM_VERSION);
	void *symbol = look_up(handle, name);
	const char *path = getenv("STOPWATCH");

	if (!symbol || !path || strcmp(name, "select_p_job_test") != 0)
		return symbol;

	int fd = open(path, O_RDWR);

	sums = mmap(NULL, MODES * sizeof(*sums), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	job_test = symbol;
	return sums == MAP_FAILED ? symbol : (void *)time_job_test;
}
