/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and gives up a plugin's shared memory. */
#include "stats/segment.h"

#include <ctype.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>

struct stats_controller stats_controller_of(const char *cluster, uint32_t port)
{
	struct stats_controller controller = { .port = port };

	for (size_t i = 0; cluster && cluster[i] && i < sizeof(controller.cluster) - 1; i++)
		controller.cluster[i] = (char)tolower((unsigned char)cluster[i]);
	return controller;
}

struct stats_segment *stats_segment_create(void)
{
	int id = shmget(IPC_PRIVATE, sizeof(struct stats_segment), S_IRUSR | S_IWUSR);

	if (id < 0)
		return NULL;

	void *memory = shmat(id, NULL, 0);
	int failure = errno;

	/* Linux still lets a reader attach, for as long as this process is attached. */
	shmctl(id, IPC_RMID, NULL);
	errno = failure;
	if ((intptr_t)memory == -1)
		return NULL;
	/* So that no later write takes a page fault under Slurm's locks. */
	return memset(memory, 0, sizeof(struct stats_segment));
}

void stats_segment_publish(struct stats_segment *segment, const struct stats_controller *controller)
{
	segment->header.layout = STATS_LAYOUT;
	segment->header.controller = *controller;
	__atomic_store_n(&segment->header.magic, STATS_MAGIC, __ATOMIC_RELEASE);
}

void stats_segment_destroy(struct stats_segment *segment)
{
	__atomic_store_n(&segment->header.magic, 0, __ATOMIC_RELEASE);
	shmdt(segment);
}
