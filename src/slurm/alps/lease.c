/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An apbasil outlives a controller that is killed, and may reserve after the next
 * controller's first inventory. So each inherits a locked file from its
 * controller, and the next one waits for that lock.
 */
#include "slurm/alps/lease.h"

#include <fcntl.h>
#include <sys/file.h>

#include "system/program.h"
#include "slurm/compat/release.h"
#include "system/clock.h"

/* Returns the descriptor, or NO_FD with errno set. */
static int open_locked(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);

	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
		return fd;

	int cause = errno;

	close(fd);
	errno = cause;
	return NO_FD;
}

bool lease_try(int64_t *waiting_since, const char *path, int64_t timeout, int *fd)
{
	if ((*fd = open_locked(path)) < 0 && errno == EWOULDBLOCK) {
		if (!*waiting_since)
			*waiting_since = monotonic_ms();
		if (monotonic_ms() - *waiting_since < timeout)
			return false;
		info("berth: a program that an earlier controller ran still holds %s; going on",
		     path);
		unlink(path);
		*fd = open_locked(path);
	}
	if (*fd < 0)
		error("berth: cannot lock %s: %m; going on without", path);
	*waiting_since = 0;
	return true;
}
