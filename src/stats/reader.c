/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looks through the host's shared memory for one controller's. */
#include "stats/reader.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>

/* The kernel vouches for all of this, whatever the segment holds. */
static bool may_be_a_plugins(const struct shmid_ds *status, uid_t slurm_user)
{
	return (status->shm_perm.cuid == 0 || status->shm_perm.cuid == slurm_user) &&
	       status->shm_perm.mode & SHM_DEST && !(status->shm_perm.mode & (S_IRWXG | S_IRWXO)) &&
	       status->shm_segsz >= sizeof(struct stats_header);
}

/* Another reader can keep a segment in being. A maker in another PID namespace shows as 0. */
static bool maker_lives(const struct shmid_ds *status)
{
	return !status->shm_cpid || kill(status->shm_cpid, 0) == 0 || errno != ESRCH;
}

static enum stats_finding copy_from(const struct stats_segment *segment, size_t size,
				    const struct stats_controller *controller,
				    struct stats_segment *copy)
{
	const struct stats_header *header = (const void *)segment;

	if (__atomic_load_n(&header->magic, __ATOMIC_ACQUIRE) != STATS_MAGIC ||
	    memcmp(&header->controller, controller, sizeof(*controller)) != 0)
		return STATS_ABSENT;
	if (header->layout != STATS_LAYOUT || size != sizeof(*segment))
		return STATS_UNREADABLE;
	copy->plugin = __atomic_load_n(&segment->plugin, __ATOMIC_RELAXED);
	if (copy->plugin >= STATS_PLUGINS)
		return STATS_UNREADABLE;
	copy->is_off = __atomic_load_n(&segment->is_off, __ATOMIC_ACQUIRE);
	copy->since = segment->since;
	copy->backup = segment->backup;
	memcpy(copy->version, segment->version, sizeof(copy->version));
	copy->version[sizeof(copy->version) - 1] = '\0';
	memcpy(copy->why_off, segment->why_off, sizeof(copy->why_off));
	copy->why_off[sizeof(copy->why_off) - 1] = '\0';

	/* Word by word, so that no count is half old and half new. */
	const uint64_t *from = (const void *)&segment->counts;
	uint64_t *to = (void *)&copy->counts;

	for (size_t i = 0; i < sizeof(copy->counts) / sizeof(*to); i++)
		to[i] = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
	stats_ring_copy(&copy->ring, &segment->ring);
	return STATS_FOUND;
}

enum stats_finding stats_read(const struct stats_controller *controller, uid_t slurm_user,
			      struct stats_segment *copy)
{
	enum stats_finding best = STATS_ABSENT;
	struct shmid_ds status;
	union {
		struct shm_info info;
		struct shmid_ds as_declared;
	} totals;
	int last = shmctl(0, SHM_INFO, &totals.as_declared);

	for (int index = 0; index <= last && best != STATS_FOUND; index++) {
		int id = shmctl(index, SHM_STAT, &status);

		if (id < 0 || !may_be_a_plugins(&status, slurm_user) || !maker_lives(&status))
			continue;

		const void *memory = shmat(id, NULL, SHM_RDONLY);

		if ((intptr_t)memory == -1)
			continue;

		enum stats_finding finding = copy_from(memory, status.shm_segsz, controller, copy);

		shmdt(memory);
		if (finding != STATS_ABSENT)
			best = finding;
	}
	return best;
}
