/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the short replies: engine, reserve, confirm, release, switch and status. */
#include "basil/read_answer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/printable.h"

#define NEWEST_MINOR 4

/* The highest minor version that both sides speak, or -1. */
static int best_offered(const char *list)
{
	int best = -1;

	while (*(list += strspn(list, ", "))) {
		size_t length = strcspn(list, ", ");

		if (length == 3 && !strncmp(list, "1.", 2) && list[2] - '0' > best &&
		    list[2] - '0' <= NEWEST_MINOR)
			best = list[2] - '0';
		list += length;
	}
	return best;
}

static void read_engine(struct berth_basil_reader *reader, const char **attributes)
{
	struct berth_basil_reply *reply = &reader->reply;
	const char *version = basil_attribute(attributes, "version");
	const char *offered = basil_attribute(attributes, "basil_support");

	reader->has_answer = true;
	snprintf(reply->engine, sizeof(reply->engine), "%s", version ? version : "");
	berth_basil_engine_dialect(berth_make_printable(reply->engine), &reply->dialect);
	if (!offered)
		return;

	int best = best_offered(offered);

	if (best < 0)
		basil_reject(reader, "ALPS speaks %.60s, and Berth 1.0 to 1.%d", offered,
			     NEWEST_MINOR);
	else
		reply->dialect = (struct berth_basil_dialect){ .minor = best, .cookies = !best };
}

static void read_reserved(struct berth_basil_reader *reader, const char **attributes)
{
	reader->has_answer = true;
	reader->reply.reservation = basil_number(reader, attributes, "reservation_id", UINT32_MAX);
	if (!reader->reply.reservation)
		basil_reject(reader, "0 is no reservation id");
}

static void read_reserved_node(struct berth_basil_reader *reader, const char **attributes)
{
	struct berth_basil_reply *reply = &reader->reply;
	uint32_t *nids = basil_grow(reader, reply->nids, reply->nid_count, reply->nid_count + 1,
				    sizeof(*nids));

	if (!nids)
		return;
	reply->nids = nids;
	nids[reply->nid_count++] =
		basil_number(reader, attributes, "node_id", BERTH_BASIL_NIDS - 1);
}

/* 0 if ALPS does not repeat it. */
static uint64_t read_echo(struct berth_basil_reader *reader, const char **attributes,
			  const char *name, uint64_t sent)
{
	if (!basil_attribute(attributes, name))
		return 0;

	uint64_t echoed = basil_number(reader, attributes, name, UINT64_MAX);

	if (echoed != sent)
		basil_reject(reader, "%s is %" PRIu64 ", but %" PRIu64 " was sent", name, echoed,
			     sent);
	return echoed;
}

static void read_reservation_echo(struct berth_basil_reader *reader, const char **attributes)
{
	reader->reply.reservation =
		read_echo(reader, attributes, "reservation_id", reader->request->reservation);
}

static void read_switched(struct berth_basil_reader *reader, const char **attributes)
{
	read_reservation_echo(reader, attributes);
	if (basil_attribute_is(attributes, "status", "FAILURE") ||
	    basil_attribute_is(attributes, "status", "INVALID"))
		reader->reply.outcome = BERTH_BASIL_PERMANENT;
}

const char *berth_basil_status_name(enum berth_basil_status status)
{
	static const char *const names[BERTH_BASIL_STATUSES] = {
		[BERTH_BASIL_STATUS_UNKNOWN] = "UNKNOWN", [BERTH_BASIL_STATUS_RUN] = "RUN",
		[BERTH_BASIL_STATUS_SUSPEND] = "SUSPEND", [BERTH_BASIL_STATUS_SWITCH] = "SWITCH",
		[BERTH_BASIL_STATUS_MIX] = "MIX",	  [BERTH_BASIL_STATUS_EMPTY] = "EMPTY",
		[BERTH_BASIL_STATUS_INVALID] = "INVALID",
	};

	return names[status];
}

static void read_status(struct berth_basil_reader *reader, const char **attributes)
{
	read_reservation_echo(reader, attributes);
	for (enum berth_basil_status status = 0; status < BERTH_BASIL_STATUSES; status++)
		if (basil_attribute_is(attributes, "status", berth_basil_status_name(status)))
			reader->reply.status = status;
}

void basil_open_answer(struct berth_basil_reader *reader, const char *name, const char **attributes)
{
	enum berth_basil_method method = reader->request->method;

	if (method == BERTH_BASIL_ENGINE && !strcmp(name, "Engine")) {
		read_engine(reader, attributes);
	} else if (method == BERTH_BASIL_RESERVE && !strcmp(name, "Reserved")) {
		read_reserved(reader, attributes);
	} else if (method == BERTH_BASIL_RESERVE && !strcmp(name, "ReservedNode")) {
		read_reserved_node(reader, attributes);
	} else if (method == BERTH_BASIL_CONFIRM && !strcmp(name, "Confirmed")) {
		read_reservation_echo(reader, attributes);
		reader->reply.session =
			read_echo(reader, attributes, "pagg_id", reader->request->session);
	} else if (method == BERTH_BASIL_RELEASE && !strcmp(name, "Released")) {
		read_reservation_echo(reader, attributes);
		reader->reply.gone = basil_attribute_is(attributes, "claims", "0");
	} else if ((method == BERTH_BASIL_SWITCH_OUT || method == BERTH_BASIL_SWITCH_IN) &&
		   (!strcmp(name, "Reservation") || !strcmp(name, "Application"))) {
		read_switched(reader, attributes);
	} else if (method == BERTH_BASIL_STATUS && !strcmp(name, "Reservation")) {
		read_status(reader, attributes);
	}
}

static int compare_nids(const void *a, const void *b)
{
	return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

void basil_finish_answer(struct berth_basil_reader *reader)
{
	enum berth_basil_method method = reader->request->method;
	struct berth_basil_reply *reply = &reader->reply;
	size_t distinct = 1;

	if (!reader->has_answer && (method == BERTH_BASIL_ENGINE || method == BERTH_BASIL_RESERVE))
		basil_reject(reader, "there is no %s",
			     method == BERTH_BASIL_ENGINE ? "Engine" : "Reserved");
	if (!reply->nid_count)
		return;
	/* A node may be listed once for each processing element. */
	qsort(reply->nids, reply->nid_count, sizeof(*reply->nids), compare_nids);
	for (size_t i = 1; i < reply->nid_count; i++)
		if (reply->nids[i] != reply->nids[distinct - 1])
			reply->nids[distinct++] = reply->nids[i];
	reply->nid_count = distinct;
}
