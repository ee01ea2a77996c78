/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The mirror's lock, and the start of a thread. */
#include "slurm/alps/shared.h"

#include "slurm/compat/release.h"
#include "system/thread.h"
#include "system/clock.h"

struct berth_mirror *lock_mirror(struct alps *alps, int64_t *now)
{
	pthread_mutex_lock(&alps->mutex);
	*now = monotonic_ms();
	return alps->mirror;
}

void unlock_and_wake(struct alps *alps)
{
	pthread_cond_signal(&alps->work);
	pthread_mutex_unlock(&alps->mutex);
}

bool alps_start_thread(pthread_t *thread, void *(*run)(void *), void *context)
{
	int failure = start_thread(thread, run, context);

	if (failure)
		error("berth: cannot start a thread for ALPS: %s", slurm_strerror(failure));
	return !failure;
}
