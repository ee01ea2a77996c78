/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The accounts, QOSs and licences of a live cluster, with their limits and their use. */
#ifndef BERTH_CLI_LIVE_ACCOUNTS_H
#define BERTH_CLI_LIVE_ACCOUNTS_H

#include "cli/live/live.h"

struct live_accounts {
	uint32_t tres_count;
	char **tres_names; /* such as "cpu", "gres/gpu:a100" and "license/matlab" */
	slurmdb_qos_rec_t **qoss;
	size_t qos_count;
	slurmdb_assoc_rec_t *
		*associations; /* by account; an account's own comes before its users' */
	size_t association_count;
	license_info_msg_t *licences;
	bool privileged; /* PrivateData hides nothing from the caller */
};

/* Asks the controller. Of users' associations it loads those of one user, or all for NO_VAL. */
void live_load_accounts(struct live *live, uint32_t user);

/* Whether PrivateData hides that from the caller: PRIVATE_DATA_JOBS, say. */
bool live_hides(const struct live *live, uint32_t what);

/* NULL if the name is NULL or unknown. */
const slurmdb_qos_rec_t *live_qos(const struct live *live, const char *name);

/* The QOS of a job that names none, or NULL. The association may be NULL. */
const slurmdb_qos_rec_t *live_default_qos(const struct live *live,
					  const slurmdb_assoc_rec_t *association);

/* The one that a job is charged to, or NULL. A NULL account means the user's default. */
const slurmdb_assoc_rec_t *live_association(const struct live *live, uint32_t user,
					    const char *account, const char *partition);

/* An account's own association. NULL if the name is NULL, unknown or hidden. */
const slurmdb_assoc_rec_t *live_account(const struct live *live, const char *name);

/* The next one up the tree. NULL above the root, or if it is hidden. */
const slurmdb_assoc_rec_t *live_parent(const struct live *live,
				       const slurmdb_assoc_rec_t *association);

/* Whether an account, which may be NULL, is `ancestor` or lies below it. */
bool live_account_within(const struct live *live, const char *account, const char *ancestor);

#endif
