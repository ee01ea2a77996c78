/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "apbasil.h"
#include "child.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool feed(void *reader, const char *bytes, size_t size)
{
	return berth_basil_reader_feed(reader, bytes, size);
}

void run_apbasil(const struct alps_link *link, const struct berth_basil_request *request,
		 struct berth_basil_reply *reply)
{
	char *document = berth_basil_write(request);
	struct child child = {
		.arguments = (const char *[]){ link->conf.apbasil, NULL },
		.input = document,
		.take_output = feed,
		.context = document ? berth_basil_reader_create(request) : NULL,
	};

	if (!child.context) {
		*reply = (struct berth_basil_reply){ .outcome = BERTH_BASIL_TRANSIENT,
						     .message = "out of memory" };
		free(document);
		return;
	}
	run_child(link, &child);
	berth_basil_reader_finish(child.context, reply);
	free(document);
	/* A whole document decides, however the program ended. */
	if (*child.trouble && (reply->outcome == BERTH_BASIL_UNKNOWN || !*reply->message))
		memcpy(reply->message, child.trouble, sizeof(reply->message));
	if (!child.started)
		reply->outcome = BERTH_BASIL_TRANSIENT;
}

bool run_apkill(const struct alps_link *link, int signal, uint64_t apid, char *trouble)
{
	char option[16], target[24];
	struct child child = {
		.arguments = (const char *[]){ link->conf.apkill, option, target, NULL },
		.input = "",
	};

	snprintf(option, sizeof(option), "-%d", signal);
	snprintf(target, sizeof(target), "%" PRIu64, apid);
	run_child(link, &child);
	memcpy(trouble, child.trouble, sizeof(child.trouble));
	return !*trouble;
}
