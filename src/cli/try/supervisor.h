/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cleans up after the trial, however that ends. */
#ifndef BERTH_CLI_TRY_SUPERVISOR_H
#define BERTH_CLI_TRY_SUPERVISOR_H

/* Makes a private folder, forks, and returns the folder's path in the child, which is then
 * inside it. The parent waits for the child's end or a signal, kills all its descendants,
 * removes the folder, and ends in the same way. So the child is free to exit anywhere. */
char *start_supervisor(void);

#endif
