/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the controller's copy of the accounting database, so slurmdbd need not be in reach. */
#include "cli/live/accounts.h"

#include <err.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/support.h"

/* The records of one of libslurm's lists, which may be NULL. */
static void *array_of(void *list, size_t *count)
{
	void **array = NULL;

	if (!list)
		return NULL;

	void *entries = slurm_list_iterator_create(list);

	for (void *entry; (entry = slurm_list_next(entries));)
		*APPEND(array, *count) = entry;
	slurm_list_iterator_destroy(entries);
	return array;
}

static int compare_associations(const void *a, const void *b)
{
	const slurmdb_assoc_rec_t *first = *(slurmdb_assoc_rec_t *const *)a;
	const slurmdb_assoc_rec_t *second = *(slurmdb_assoc_rec_t *const *)b;
	int order = strcasecmp(first->acct, second->acct);

	return order ? order : !!first->user - !!second->user;
}

static bool is_operator(void *user_list)
{
	size_t count = 0;
	slurmdb_user_rec_t **users = array_of(user_list, &count);
	bool found = false;

	for (size_t i = 0; i < count; i++)
		found |= users[i]->uid == getuid() &&
			 users[i]->admin_level >= SLURMDB_ADMIN_OPERATOR;
	free(users);
	return found;
}

static void add_name(void *list, uint32_t user)
{
	const struct passwd *entry = getpwuid(user);

	if (entry)
		slurm_list_append(list, format_text("%s", entry->pw_name));
}

static void load_associations(const struct live *live, uint32_t user)
{
	struct live_accounts *accounts = live->accounts;
	const char *storage = live->conf->accounting_storage_type;
	assoc_mgr_info_msg_t *reply = NULL;
	assoc_mgr_info_request_msg_t request = { .user_list = slurm_list_create(free) };

	/* Without slurmdbd there are only the names of TRES, and 23.11 crashes if asked for more.
	 */
	if (storage && strstr(storage, "slurmdbd"))
		request.flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS |
				ASSOC_MGR_INFO_FLAG_USERS;
	if (user != NO_VAL) {
		add_name(request.user_list, user);
		add_name(request.user_list, getuid());
	}
	/* Under PrivateData, a user who has no association gets no answer. */
	if (slurm_load_assoc_mgr_info(&request, &reply) == SLURM_SUCCESS && reply) {
		accounts->tres_count = reply->tres_cnt;
		accounts->tres_names = reply->tres_names;
		accounts->qoss = array_of(reply->qos_list, &accounts->qos_count);
		accounts->associations = array_of(reply->assoc_list, &accounts->association_count);
		accounts->privileged |= is_operator(reply->user_list);
	}
	slurm_list_destroy(request.user_list);
	if (accounts->associations)
		qsort(accounts->associations, accounts->association_count, sizeof(void *),
		      compare_associations);
}

void live_load_accounts(struct live *live, uint32_t user)
{
	live->accounts = allocated(calloc(1, sizeof(*live->accounts)));
	live->accounts->privileged = !getuid() || getuid() == live->conf->slurm_user_id;
	load_associations(live, user);
	if (slurm_load_licenses(0, &live->accounts->licences, SHOW_ALL) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "cannot read the licences from slurmctld: %s",
		     slurm_strerror(errno));
}

bool live_hides(const struct live *live, uint32_t what)
{
	return live->conf->private_data & what && !live->accounts->privileged;
}

const slurmdb_qos_rec_t *live_qos(const struct live *live, const char *name)
{
	for (size_t i = 0; name && i < live->accounts->qos_count; i++)
		if (live->accounts->qoss[i]->name &&
		    strcasecmp(live->accounts->qoss[i]->name, name) == 0)
			return live->accounts->qoss[i];
	return NULL;
}

const slurmdb_qos_rec_t *live_default_qos(const struct live *live,
					  const slurmdb_assoc_rec_t *association)
{
	uint32_t id = association ? given32(association->def_qos_id) : 0;

	/* The list has the ids of those that the user may have. */
	if (!id && association && association->qos_list &&
	    slurm_list_count(association->qos_list) == 1) {
		size_t count = 0;
		char **ids = array_of(association->qos_list, &count);

		id = count ? (uint32_t)strtoul(ids[0], NULL, 10) : 0;
		free(ids);
	}
	for (size_t i = 0; id && i < live->accounts->qos_count; i++)
		if (live->accounts->qoss[i]->id == id)
			return live->accounts->qoss[i];
	return live_qos(live, "normal");
}

/* Where the account's associations begin, if it has any. */
static size_t first_of(const struct live_accounts *accounts, const char *account)
{
	size_t low = 0, high = accounts->association_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcasecmp(accounts->associations[middle]->acct, account) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const char *default_account(const struct live_accounts *accounts, uint32_t user)
{
	for (size_t i = 0; i < accounts->association_count; i++) {
		const slurmdb_assoc_rec_t *own = accounts->associations[i];

		if (own->user && own->uid == user && own->is_def == 1)
			return own->acct;
	}
	return "";
}

const slurmdb_assoc_rec_t *live_association(const struct live *live, uint32_t user,
					    const char *account, const char *partition)
{
	const struct live_accounts *accounts = live->accounts;
	const slurmdb_assoc_rec_t *general = NULL;

	account = account ? account : default_account(accounts, user);
	for (size_t i = first_of(accounts, account); i < accounts->association_count; i++) {
		const slurmdb_assoc_rec_t *own = accounts->associations[i];

		if (strcasecmp(own->acct, account) != 0)
			break;
		if (!own->user || own->uid != user)
			continue;
		if (!own->partition || !*own->partition)
			general = own;
		else if (strcasecmp(own->partition, partition) == 0)
			return own;
	}
	return general;
}

const slurmdb_assoc_rec_t *live_account(const struct live *live, const char *name)
{
	const struct live_accounts *accounts = live->accounts;
	size_t first = name ? first_of(accounts, name) : accounts->association_count;

	if (first == accounts->association_count || accounts->associations[first]->user ||
	    strcasecmp(accounts->associations[first]->acct, name) != 0)
		return NULL;
	return accounts->associations[first];
}

const slurmdb_assoc_rec_t *live_parent(const struct live *live,
				       const slurmdb_assoc_rec_t *association)
{
	const slurmdb_assoc_rec_t *parent = live_account(
		live, association->user ? association->acct : association->parent_acct);

	return parent == association ? NULL : parent;
}

bool live_account_within(const struct live *live, const char *account, const char *ancestor)
{
	for (const slurmdb_assoc_rec_t *up = live_account(live, account); up;
	     up = live_parent(live, up))
		if (strcasecmp(up->acct, ancestor) == 0)
			return true;
	return account && strcasecmp(account, ancestor) == 0;
}
