/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes requests. */
#include <berth/basil.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/printable.h"

const char *berth_basil_method_name(enum berth_basil_method method)
{
	static const char *const names[] = {
		[BERTH_BASIL_ENGINE] = "QUERY ENGINE", [BERTH_BASIL_INVENTORY] = "QUERY INVENTORY",
		[BERTH_BASIL_RESERVE] = "RESERVE",     [BERTH_BASIL_CONFIRM] = "CONFIRM",
		[BERTH_BASIL_RELEASE] = "RELEASE",     [BERTH_BASIL_SWITCH_OUT] = "SWITCH OUT",
		[BERTH_BASIL_SWITCH_IN] = "SWITCH IN", [BERTH_BASIL_STATUS] = "QUERY STATUS",
	};

	return names[method];
}

static void write_text(FILE *out, const char *name, const char *value)
{
	fprintf(out, " %s=\"", name);
	while (*value) {
		size_t length = berth_printable_length(value);

		if (strchr("&<>\"'\t\n\r", *value))
			fprintf(out, "&#%d;", *value);
		else if (length)
			fwrite(value, 1, length, out);
		else /* XML has no way to write other controls, or bytes that are not UTF-8. */
			fputc('?', out);
		value += length ? length : 1;
	}
	fputc('"', out);
}

static void write_nodes(FILE *out, const struct berth_basil_request *request, uint32_t cpus)
{
	const struct berth_basil_job *job = request->job;
	const char *separator = "";

	for (uint32_t i = 0; i < job->host_count; i++) {
		uint32_t first = i;

		if (berth_basil_usable_cpus(job, request->dialect, i) != cpus)
			continue;
		while (i + 1 < job->host_count && job->hosts[i + 1].nid == job->hosts[i].nid + 1 &&
		       berth_basil_usable_cpus(job, request->dialect, i + 1) == cpus)
			i++;
		fprintf(out, "%s%u", separator, job->hosts[first].nid);
		if (i > first)
			fprintf(out, "-%u", job->hosts[i].nid);
		separator = ",";
	}
}

static void write_shape(FILE *out, const struct berth_basil_request *request,
			const struct berth_basil_shape *shape)
{
	fprintf(out, "<ReserveParam architecture=\"XT\" width=\"%u\" depth=\"%u\" nppn=\"%u\"",
		shape->width, shape->depth, shape->nppn);
	if (request->dialect.minor >= 3)
		fprintf(out, " nppcu=\"%u\"", shape->nppcu);
	fputs(">\n", out);
	if (shape->size_mb)
		fprintf(out,
			"<MemoryParamArray><MemoryParam type=\"OS\" size_mb=\"%" PRIu64
			"\"/></MemoryParamArray>\n",
			shape->size_mb);
	fputs("<NodeParamArray><NodeParam>", out);
	write_nodes(out, request, shape->cpus);
	fputs("</NodeParam></NodeParamArray>\n", out);
	if (request->job->gpus && request->dialect.minor >= 2) {
		fputs("<AccelParamArray><AccelParam type=\"GPU\"", out);
		if (request->job->gpu_memory_mb)
			fprintf(out, " memory_mb=\"%" PRIu64 "\"", request->job->gpu_memory_mb);
		fputs("/></AccelParamArray>\n", out);
	}
	fputs("</ReserveParam>\n", out);
}

static void write_reserve(FILE *out, const struct berth_basil_request *request)
{
	const struct berth_basil_job *job = request->job;
	struct berth_basil_shape shape = { 0 };

	fputs("method=\"RESERVE\">\n<ReserveParamArray", out);
	write_text(out, "user_name", request->user);
	if (request->dialect.minor)
		fprintf(out, " batch_id=\"%u\"", job->id);
	if (job->account && *job->account)
		write_text(out, "account_name", job->account);
	fputs(">\n", out);
	while (berth_basil_next_shape(job, request->dialect, &shape))
		write_shape(out, request, &shape);
	fputs("</ReserveParamArray>\n</BasilRequest>\n", out);
}

static void write_confirm(FILE *out, const struct berth_basil_request *request)
{
	fprintf(out, "method=\"CONFIRM\" reservation_id=\"%u\" %s=\"%" PRIu64 "\"",
		request->reservation, request->dialect.cookies ? "admin_cookie" : "pagg_id",
		request->session);
	if (!request->dialect.minor)
		fprintf(out, " job_name=\"%u\"", request->job_id);
	fputs("/>\n", out);
}

char *berth_basil_write(const struct berth_basil_request *request)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	fprintf(out, "<?xml version=\"1.0\"?>\n<BasilRequest protocol=\"1.%d\" ",
		request->method == BERTH_BASIL_ENGINE ? 0 : request->dialect.minor);
	switch (request->method) {
	case BERTH_BASIL_ENGINE:
		fputs("method=\"QUERY\" type=\"ENGINE\"/>\n", out);
		break;
	case BERTH_BASIL_INVENTORY:
		fputs("method=\"QUERY\" type=\"INVENTORY\"/>\n", out);
		break;
	case BERTH_BASIL_RESERVE:
		write_reserve(out, request);
		break;
	case BERTH_BASIL_CONFIRM:
		write_confirm(out, request);
		break;
	case BERTH_BASIL_RELEASE:
		fprintf(out, "method=\"RELEASE\" reservation_id=\"%u\"/>\n", request->reservation);
		break;
	case BERTH_BASIL_SWITCH_OUT:
	case BERTH_BASIL_SWITCH_IN:
		fprintf(out,
			"method=\"SWITCH\">\n<ReservationArray><Reservation reservation_id=\"%u\" action=\"%s\"/></ReservationArray>\n</BasilRequest>\n",
			request->reservation,
			request->method == BERTH_BASIL_SWITCH_OUT ? "OUT" : "IN");
		break;
	case BERTH_BASIL_STATUS:
		fprintf(out,
			"method=\"QUERY\" type=\"STATUS\">\n<ReservationArray><Reservation reservation_id=\"%u\"/></ReservationArray>\n</BasilRequest>\n",
			request->reservation);
		break;
	}

	bool failed = ferror(out);

	if (fclose(out) || failed) {
		free(text);
		return NULL;
	}
	return text;
}
