/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one instance of the adapter's state. */
#include "slurm/sync/state.h"

struct adapter adapter;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void lock_index(void)
{
	pthread_mutex_lock(&mutex);
}

void unlock_index(void)
{
	pthread_mutex_unlock(&mutex);
}
