/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says of the daemons on this host. */
#ifndef BERTH_CLI_DOCTOR_PROCESS_H
#define BERTH_CLI_DOCTOR_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#define NO_LISTENER 0
#define HIDDEN_LISTENER (-1) /* another program, or one that this user may not inspect */

/* The slurmctld that listens on this port. A host may run those of several clusters. */
pid_t find_slurmctld(unsigned long port);

#endif
