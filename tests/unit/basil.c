/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BASIL protocol: requests, replies, cray.conf and ALPS's order of nodes. */
#include "support.h"

#include <berth/basil_conf.h>
#include <berth/basil_rank.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef BASIL_SAMPLES
#define BASIL_SAMPLES "../shared/data/basil"
#endif

#define assert_has(text, part) ck_assert_msg(strstr(text, part), "no '%s' in: %s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' in: %s", part, text)

#define REPLY(method, body)                                                                      \
	"<BasilResponse protocol='1.3'><ResponseData status='SUCCESS' method='" method "'>" body \
	"</ResponseData></BasilResponse>"
#define FAILURE(attributes, body)                                                                  \
	"<BasilResponse protocol=''><ResponseData status='FAILURE' method='UNDEFINED' " attributes \
	">" body "</ResponseData></BasilResponse>"
#define NODES(nodes) REPLY("QUERY", "<Inventory><NodeArray>" nodes "</NodeArray></Inventory>")

/* Requests */

static const struct berth_basil_host two_hosts[] = { { 2, 32, 2, 65536 }, { 3, 32, 2, 65536 } };

static char *reserve(struct berth_basil_job job, int minor, const char *user)
{
	if (!job.hosts) {
		job.hosts = two_hosts;
		job.host_count = 2;
	}
	job.id = 77;
	return berth_basil_write(&(struct berth_basil_request){
		.method = BERTH_BASIL_RESERVE, .dialect.minor = minor, .job = &job, .user = user });
}

static const struct {
	struct berth_basil_job job;
	unsigned width, depth, nppn, nppcu, size_mb;
} reserves[] = {
	{ { 0 }, 64, 1, 32, 0, 0 },
	{ { .node_memory_mb = 16000 }, 64, 1, 32, 0, 500 },
	{ { .node_memory_mb = 16000, .tasks_per_core = 1 }, 32, 1, 16, 1, 1000 },
	{ { .node_memory_mb = 10 }, 64, 1, 32, 0, 1 },
	{ { .tasks = 64, .cpu_memory_mb = 100 }, 64, 1, 32, 0, 100 },
	{ { .tasks = 6, .cpus_per_task = 4, .node_memory_mb = 12000, .sub_allocate = true },
	  6,
	  4,
	  3,
	  0,
	  4000 },
	{ { .cpu_memory_mb = 100 }, 64, 1, 32, 0, 0 },
	{ { .node_memory_mb = 999999 }, 64, 1, 32, 0, 2048 },
	{ { .tasks_per_core = 4 }, 64, 1, 32, 2, 0 },
	{ { .sub_allocate = true }, 2, 1, 1, 0, 0 },
	{ { .tasks = 5, .sub_allocate = true }, 6, 1, 3, 0, 0 },
	{ { .tasks_per_node = 64, .cpus_per_task = 2, .sub_allocate = true }, 32, 2, 16, 0, 0 },
};

START_TEST(a_job_becomes_these_numbers)
{
	char *text = reserve(reserves[_i].job, 3, "ann"), wanted[128];

	sprintf(wanted, "width=\"%u\" depth=\"%u\" nppn=\"%u\" nppcu=\"%u\">", reserves[_i].width,
		reserves[_i].depth, reserves[_i].nppn, reserves[_i].nppcu);
	assert_has(text, wanted);
	assert_has(text, "<ReserveParamArray user_name=\"ann\" batch_id=\"77\">");
	assert_has(text, "<NodeParam>2-3</NodeParam>");
	sprintf(wanted, "<MemoryParam type=\"OS\" size_mb=\"%u\"/>", reserves[_i].size_mb);
	if (reserves[_i].size_mb)
		assert_has(text, wanted);
	else
		assert_lacks(text, "MemoryParam");
	free(text);
}
END_TEST

START_TEST(each_kind_of_node_has_its_own_param)
{
	static const struct berth_basil_host hosts[] = {
		{ 1, 8, 1, 800 }, { 2, 8, 1, 400 }, { 3, 4, 1, 800 },
		{ 4, 8, 1, 800 }, { 9, 4, 1, 800 },
	};
	char *text = reserve(
		(struct berth_basil_job){ .hosts = hosts, .host_count = 5, .node_memory_mb = 600 },
		2, "ann");
	const char *large = strstr(text, "width=\"24\" depth=\"1\" nppn=\"8\">");

	assert_has(
		text,
		"width=\"8\" depth=\"1\" nppn=\"4\">\n<MemoryParamArray><MemoryParam type=\"OS\" size_mb=\"150\"");
	assert_has(text, ">3,9<");
	ck_assert_ptr_nonnull(large);
	assert_has(large, "size_mb=\"50\"");
	assert_has(large, ">1-2,4<");
	free(text);
}
END_TEST

START_TEST(a_protocol_gets_only_what_it_knows)
{
	struct berth_basil_job job = { .gpus = true, .gpu_memory_mb = 4000, .tasks_per_core = 1 };
	char *text = reserve(job, _i, "ann");

	ck_assert_int_eq(!!strstr(text, "batch_id"), _i >= 1);
	ck_assert_int_eq(!!strstr(text, "<AccelParam type=\"GPU\" memory_mb=\"4000\"/>"), _i >= 2);
	assert_has(text, _i >= 3 ? "nppn=\"16\" nppcu=\"1\">" : "nppn=\"32\">");
	free(text);
}
END_TEST

START_TEST(names_stay_text)
{
	char *text = reserve((struct berth_basil_job){ .account = "\"/><x y='&\n\x01\xc3\xa9" }, 3,
			     "a<b");

	assert_has(text, "user_name=\"a&#60;b\"");
	assert_has(text, "account_name=\"&#34;/&#62;&#60;x y=&#39;&#38;&#10;?\xc3\xa9\">");
	free(text);

	text = reserve((struct berth_basil_job){ .account = "caf\xe9\xef\xbf\xbe" }, 3, "u");
	assert_has(text, "account_name=\"caf????\">");
	free(text);
}
END_TEST

static const struct {
	struct berth_basil_request request;
	const char *text;
} short_requests[] = {
	{ { BERTH_BASIL_ENGINE, .dialect.minor = 3 },
	  "protocol=\"1.0\" method=\"QUERY\" type=\"ENGINE\"/>" },
	{ { BERTH_BASIL_INVENTORY, .dialect.minor = 4 },
	  "protocol=\"1.4\" method=\"QUERY\" type=\"INVENTORY\"/>" },
	{ { BERTH_BASIL_CONFIRM, .dialect.minor = 2, .reservation = 7, .session = UINT64_MAX },
	  "reservation_id=\"7\" pagg_id=\"18446744073709551615\"/>" },
	{ { BERTH_BASIL_CONFIRM, { 1, true }, .reservation = 7, .session = 6 },
	  "admin_cookie=\"6\"/>" },
	{ { BERTH_BASIL_CONFIRM, { 0, true }, .job_id = 9, .session = 6 },
	  "admin_cookie=\"6\" job_name=\"9\"/>" },
	{ { BERTH_BASIL_RELEASE, .reservation = 8 }, "method=\"RELEASE\" reservation_id=\"8\"/>" },
	{ { BERTH_BASIL_SWITCH_OUT, .reservation = 8 }, "reservation_id=\"8\" action=\"OUT\"/>" },
	{ { BERTH_BASIL_SWITCH_IN, .reservation = 8 }, "reservation_id=\"8\" action=\"IN\"/>" },
	{ { BERTH_BASIL_STATUS, .reservation = 8 },
	  "method=\"QUERY\" type=\"STATUS\">\n<ReservationArray><Reservation reservation_id=\"8\"/>" },
};

START_TEST(short_requests_are_written_so)
{
	char *text = berth_basil_write(&short_requests[_i].request);

	assert_has(text, short_requests[_i].text);
	free(text);
}
END_TEST

/* Replies */

static struct berth_basil_reply read_in_pieces(struct berth_basil_request request, const char *text,
					       size_t size, size_t piece)
{
	struct berth_basil_reader *reader = berth_basil_reader_create(&request);
	struct berth_basil_reply reply;

	for (size_t at = 0; at < size; at += piece)
		berth_basil_reader_feed(reader, text + at, size - at < piece ? size - at : piece);
	berth_basil_reader_finish(reader, &reply);
	return reply;
}

/* For reservation 20 and session 1234. */
static struct berth_basil_reply read_reply(enum berth_basil_method method, const char *text)
{
	struct berth_basil_request request = { method, .reservation = 20, .session = 1234 };

	return read_in_pieces(request, text, strlen(text), 7);
}

static const struct {
	const char *attributes;
	struct berth_basil_dialect dialect;
} engines[] = {
	{ "version='1.0.9'", { 0, true } },
	{ "version='odd'", { 0, true } },
	{ "version='1.2.0'", { 1, true } },
	{ "version='1.3.0'", { 1, false } },
	{ "version='3.1.0'", { 1, false } },
	{ "version='4.1.0'", { 2, false } },
	{ "version='5.0.3'", { 2, false } },
	{ "version='5.1.0'", { 3, false } },
	{ "version='6.0'", { 3, false } },
	{ "version='latest'", { 3, false } },
	{ "version='6.0' basil_support='1.0, 1.12, 1.2,1.1'", { 2, false } },
	{ "version='4.0' basil_support='1.7,1.4,1.0'", { 4, false } },
};

START_TEST(an_engine_gives_its_dialect)
{
	char text[256];

	sprintf(text, REPLY("QUERY", "<Engine name='ALPS' %s/>"), engines[_i].attributes);

	struct berth_basil_reply reply = read_reply(BERTH_BASIL_ENGINE, text);

	ck_assert_int_eq(reply.outcome, BERTH_BASIL_SUCCESS);
	ck_assert_int_eq(reply.dialect.minor, engines[_i].dialect.minor);
	ck_assert_int_eq(reply.dialect.cookies, engines[_i].dialect.cookies);
}
END_TEST

START_TEST(an_engines_version_cannot_break_a_log)
{
	struct berth_basil_reply reply = read_reply(
		BERTH_BASIL_ENGINE, REPLY("QUERY", "<Engine version='5.2&#10;error: x'/>"));

	ck_assert_str_eq(reply.engine, "5.2?error: x");
}
END_TEST

static const struct {
	enum berth_basil_method method;
	enum berth_basil_outcome outcome;
	const char *text, *message;
} outcomes[] = {
	{ BERTH_BASIL_RESERVE, BERTH_BASIL_TRANSIENT,
	  FAILURE("error_class='TRANSIENT'",
		  "<Message severity='DEBUG'>x</Message><a><Message severity='ERROR'>\n too\n\tbusy </Message></a>"),
	  "too busy" },
	{ BERTH_BASIL_RESERVE, BERTH_BASIL_PERMANENT, FAILURE("", ""), "no reason" },
	{ BERTH_BASIL_RESERVE, BERTH_BASIL_PERMANENT,
	  FAILURE("", "<Message>a&#x9b;2J&#x2028;b</Message>"), "a??2J???b" },
	{ BERTH_BASIL_CONFIRM, BERTH_BASIL_NO_RESERVATION,
	  FAILURE("", "<Message>cannot find resId 20</Message>"), "resId" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_SUCCESS,
	  REPLY("RELEASE", "<Message severity='WARNING'>hm</Message>"), "hm" },
	{ BERTH_BASIL_SWITCH_IN, BERTH_BASIL_SUCCESS,
	  REPLY("SWITCH", "<Reservation reservation_id='20' status='SUCCESS'/>"), "" },
	{ BERTH_BASIL_SWITCH_OUT, BERTH_BASIL_PERMANENT,
	  REPLY("SWITCH", "<Application application_id='5' status='FAILURE'/>"), "no reason" },
	{ BERTH_BASIL_SWITCH_OUT, BERTH_BASIL_PERMANENT,
	  REPLY("SWITCH", "<Reservation reservation_id='20' status='INVALID'/>"), "no reason" },
	{ BERTH_BASIL_STATUS, BERTH_BASIL_UNKNOWN,
	  REPLY("QUERY", "<Reservation reservation_id='21' status='RUN'/>"), "is 21, but 20" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN, "", "no reply" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN, "\nSegmentation fault\n",
	  "line 2 of the reply: syntax error" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN, "<html/>", "begins with html" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN, "<BasilResponse/>", "no ResponseData" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN,
	  "<!DOCTYPE a [<!ENTITY b 'c'>]>" REPLY("RELEASE", ""), "DOCTYPE" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN, REPLY("RESERVE", ""),
	  "answers RESERVE, not RELEASE" },
	{ BERTH_BASIL_RELEASE, BERTH_BASIL_UNKNOWN,
	  REPLY("RELEASE", "<Released reservation_id='21'/>"), "is 21, but 20" },
	{ BERTH_BASIL_CONFIRM, BERTH_BASIL_UNKNOWN, REPLY("CONFIRM", "<Confirmed pagg_id='1'/>"),
	  "is 1, but 1234" },
	{ BERTH_BASIL_RESERVE, BERTH_BASIL_UNKNOWN, REPLY("RESERVE", ""), "no Reserved" },
	{ BERTH_BASIL_RESERVE, BERTH_BASIL_UNKNOWN,
	  REPLY("RESERVE", "<Reserved reservation_id='0'/>"), "0 is no" },
	{ BERTH_BASIL_RESERVE, BERTH_BASIL_UNKNOWN,
	  REPLY("RESERVE", "<Reserved reservation_id='-1'/>"), "not a number" },
	{ BERTH_BASIL_ENGINE, BERTH_BASIL_UNKNOWN, REPLY("QUERY", "<Engine basil_support='1.7'/>"),
	  "speaks 1.7" },
	{ BERTH_BASIL_INVENTORY, BERTH_BASIL_UNKNOWN, REPLY("QUERY", "<Inventory/>"),
	  "no NodeArray" },
	{ BERTH_BASIL_INVENTORY, BERTH_BASIL_UNKNOWN, NODES("<Node/>"), "node_id is missing" },
	{ BERTH_BASIL_INVENTORY, BERTH_BASIL_UNKNOWN,
	  NODES("<Node node_id='99999999999999999999'/>"), "not a number" },
	{ BERTH_BASIL_INVENTORY, BERTH_BASIL_UNKNOWN,
	  NODES("<Node node_id='4'/><Node node_id='4'/>"), "4 is listed twice" },
};

START_TEST(a_reply_has_this_outcome)
{
	struct berth_basil_reply reply = read_reply(outcomes[_i].method, outcomes[_i].text);

	assert_has(reply.message, outcomes[_i].message);
	ck_assert_int_eq(reply.outcome, outcomes[_i].outcome);
	ck_assert_uint_eq(reply.inventory.node_count, 0);
	ck_assert(!reply.gone);
}
END_TEST

START_TEST(only_zero_claims_mean_gone)
{
	ck_assert(read_reply(BERTH_BASIL_RELEASE, REPLY("RELEASE", "<Released claims='0'/>")).gone);
	ck_assert(
		!read_reply(BERTH_BASIL_RELEASE, REPLY("RELEASE", "<Released claims='2'/>")).gone);
}
END_TEST

static const struct {
	const char *word;
	enum berth_basil_status status;
} statuses[] = {
	{ "RUN", BERTH_BASIL_STATUS_RUN },	 { "SUSPEND", BERTH_BASIL_STATUS_SUSPEND },
	{ "SWITCH", BERTH_BASIL_STATUS_SWITCH }, { "MIX", BERTH_BASIL_STATUS_MIX },
	{ "EMPTY", BERTH_BASIL_STATUS_EMPTY },	 { "INVALID", BERTH_BASIL_STATUS_INVALID },
	{ "NEW", BERTH_BASIL_STATUS_UNKNOWN },
};

START_TEST(the_status_is_the_reservations)
{
	char text[512];

	sprintf(text,
		REPLY("QUERY",
		      "<Reservation reservation_id='20' status='%s'/><Application status='RUN'/>"),
		statuses[_i].word);
	ck_assert_int_eq(read_reply(BERTH_BASIL_STATUS, text).status, statuses[_i].status);
}
END_TEST

START_TEST(a_gpu_is_down_unless_it_is_up)
{
	struct berth_basil_reply reply = read_reply(
		BERTH_BASIL_INVENTORY,
		NODES("<Node node_id='0'><Accelerator state='UP'/><Accelerator state='DOWN'/><Accelerator state='UNKNOWN'/></Node>"));

	ck_assert(reply.inventory.nodes[0].gpus == 3 && reply.inventory.nodes[0].gpus_down == 2);
	berth_basil_reply_clear(&reply);
}
END_TEST

static const struct {
	const char *attributes, *reason;
} conditions[] = {
	{ "state='UP' role='BATCH' architecture='XT'", NULL },
	{ "state='DOWN' role='INTERACTIVE'", "ALPS marked it DOWN" },
	{ "state='UNAVAILABLE'", "node is UNAVAILABLE" },
	{ "state='ROUTING'", "node does ROUTING" },
	{ "state='SUSPECT'", "entered SUSPECT mode" },
	{ "state='ADMIN'", "node is ADMINDOWN" },
	{ "state='NEW' role='BATCH' architecture='XT'", "state not UP" },
	{ "state='UP' role='INTERACTIVE' architecture='X2'", "mode not BATCH" },
	{ "state='UP' role='BATCH' architecture='X2'", "arch not XT/XE" },
};

START_TEST(the_first_fault_of_a_node_is_its_reason)
{
	char text[512];

	sprintf(text, NODES("<Node node_id='0' %s/>"), conditions[_i].attributes);

	struct berth_basil_reply reply = read_reply(BERTH_BASIL_INVENTORY, text);

	ck_assert_pstr_eq(berth_basil_reason(reply.inventory.nodes[0].condition),
			  conditions[_i].reason);
	berth_basil_reply_clear(&reply);
}
END_TEST

static const char inventory_text[] = REPLY(
	"QUERY",
	"<Inventory><NodeArray>"
	"<Node node_id='70'><New x='y'>text<Processor/></New><Processor/>"
	"<Memory type='OS' page_size_kb='4' page_count='128'><MemoryAllocation reservation_id='5'/></Memory>"
	"<Memory type='OS' page_size_kb='4' page_count='128'/><Memory type='HUGEPAGE'/></Node>"
	"<Node node_id='3'/></NodeArray><Processor/><ReservationArray>"
	"<Reservation reservation_id='9' batch_id='12.server'><Application application_id='90'/></Reservation>"
	"<Reservation reservation_id='5' batch_id='12'><Application application_id='1' time_stamp='0'/>"
	"<Application application_id='50' time_stamp='8'/></Reservation>"
	"</ReservationArray></Inventory>");

START_TEST(an_inventory_keeps_its_order_and_skips_the_unknown)
{
	struct berth_basil_reply reply = read_reply(BERTH_BASIL_INVENTORY, inventory_text);
	const struct berth_basil_inventory *inventory = &reply.inventory;
	const struct berth_basil_reservation *ours = berth_basil_find_reservation(inventory, 5);

	ck_assert_ptr_eq(berth_basil_find_node(inventory, 70), &inventory->nodes[0]);
	ck_assert_ptr_null(berth_basil_find_node(inventory, 4));
	ck_assert_ptr_null(berth_basil_find_node(inventory, 9999));
	ck_assert(inventory->nodes[0].cpus == 2 && inventory->nodes[0].memory_mb == 1);
	ck_assert(inventory->nodes[0].held_by == 5 && inventory->nodes[1].cpus == 0);
	ck_assert(ours->job_id == 12 && ours->apid_count == 1);
	ck_assert_uint_eq(inventory->apids[ours->first_apid], 50);
	ck_assert_uint_eq(berth_basil_find_reservation(inventory, 9)->job_id, 0);
	berth_basil_reply_clear(&reply);
}
END_TEST

START_TEST(no_part_of_a_cut_inventory_is_kept)
{
	for (size_t size = 0; size < strlen(inventory_text); size++) {
		struct berth_basil_reply reply = read_in_pieces(
			(struct berth_basil_request){ .method = BERTH_BASIL_INVENTORY },
			inventory_text, size, 64);

		ck_assert_int_eq(reply.outcome, BERTH_BASIL_UNKNOWN);
		ck_assert(!reply.inventory.nodes && !reply.inventory.reservations);
	}
}
END_TEST

static const struct {
	const char *opening, *repeated, *message;
} endless[] = {
	{ "", "<a>", "more than 32 deep" },
	{ "<a b='", "c", "tag is longer than 1 MB" },
	{ "<Message>", "c", "longer than 64 MB" },
};

START_TEST(an_endless_reply_is_given_up)
{
	static const char head[] =
		"<BasilResponse><ResponseData status='SUCCESS' method='RELEASE'>";
	static char filler[3 << 14];
	struct berth_basil_request request = { .method = BERTH_BASIL_RELEASE };
	struct berth_basil_reader *reader = berth_basil_reader_create(&request);
	struct berth_basil_reply reply;
	uint64_t fed = 0;

	for (size_t i = 0; i < sizeof(filler); i++)
		filler[i] = endless[_i].repeated[i % strlen(endless[_i].repeated)];
	berth_basil_reader_feed(reader, head, strlen(head));
	berth_basil_reader_feed(reader, endless[_i].opening, strlen(endless[_i].opening));
	while (berth_basil_reader_feed(reader, filler, sizeof(filler)))
		ck_assert_uint_le(fed += sizeof(filler), BERTH_BASIL_MAX_REPLY);
	berth_basil_reader_finish(reader, &reply);
	ck_assert_int_eq(reply.outcome, BERTH_BASIL_UNKNOWN);
	assert_has(reply.message, endless[_i].message);
}
END_TEST

/* Replies from other clients' tests. They are not ours to distribute. */

static bool sample_path(char *path, size_t room, const char *name)
{
	snprintf(path, room, "%s/%s",
		 getenv("BASIL_SAMPLES") ? getenv("BASIL_SAMPLES") : BASIL_SAMPLES, name);
	return !access(path, R_OK);
}

static struct berth_basil_reply sample(enum berth_basil_method method, const char *name)
{
	static char text[1 << 16];
	char path[4096];

	ck_assert(sample_path(path, sizeof(path), name));

	FILE *file = fopen(path, "r");

	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return read_reply(method, text);
}

static void assert_node(const struct berth_basil_reply *reply, struct berth_basil_node wanted)
{
	const struct berth_basil_node *node = berth_basil_find_node(&reply->inventory, wanted.nid);

	ck_assert_ptr_nonnull(node);
	ck_assert_uint_eq(node->cpus, wanted.cpus);
	ck_assert_uint_eq(node->gpus, wanted.gpus);
	ck_assert_uint_eq(node->memory_mb, wanted.memory_mb);
	ck_assert_uint_eq(node->held_by, wanted.held_by);
	ck_assert_int_eq(node->condition, BERTH_BASIL_USABLE);
}

START_TEST(cobalts_samples)
{
	struct berth_basil_reply reply = sample(BERTH_BASIL_ENGINE, "cobalt-resp-engine.xml");

	ck_assert_str_eq(reply.engine, "5.1.0");
	ck_assert_int_eq(reply.dialect.minor, 4);
	reply = sample(BERTH_BASIL_CONFIRM, "cobalt-resp-confirmed.xml");
	ck_assert(reply.reservation == 20 && reply.session == 1234);
	reply = sample(BERTH_BASIL_RESERVE, "cobalt-resp-reserved.xml");
	ck_assert(reply.reservation == 19 && reply.nid_count == 1 && reply.nids[0] == 9);
	berth_basil_reply_clear(&reply);

	reply = sample(BERTH_BASIL_INVENTORY, "cobalt-resp-inventory.xml");
	assert_node(&reply, (struct berth_basil_node){ .nid = 249, .cpus = 8, .memory_mb = 16000 });
	assert_node(&reply, (struct berth_basil_node){ .nid = 101, .cpus = 4 });

	const struct berth_basil_reservation *only = reply.inventory.reservations;

	ck_assert(reply.inventory.reservation_count == 1 && only->id == 643);
	ck_assert(only->labelled && !only->job_id);
	ck_assert(only->apid_count == 1 && reply.inventory.apids[0] == 2208);
	berth_basil_reply_clear(&reply);
}
END_TEST

START_TEST(torques_samples)
{
	struct berth_basil_reply reply =
		sample(BERTH_BASIL_INVENTORY, "torque-resp-inventory-1.3.xml");

	assert_node(&reply,
		    (struct berth_basil_node){ .nid = 6142, .cpus = 32, .memory_mb = 32768 });
	berth_basil_reply_clear(&reply);
	reply = sample(BERTH_BASIL_INVENTORY, "torque-resp-inventory-1.0-gpu.xml");
	for (uint32_t nid = 6142; nid <= 6145; nid++)
		assert_node(&reply, (struct berth_basil_node){ .nid = nid,
							       .cpus = 24,
							       .gpus = 2,
							       .memory_mb = 32000,
							       .held_by = 2869 });
	ck_assert_uint_eq(reply.inventory.reservation_count, 3);
	berth_basil_reply_clear(&reply);

	reply = sample(BERTH_BASIL_INVENTORY, "torque-resp-system-1.7.xml");
	ck_assert_int_eq(reply.outcome, BERTH_BASIL_UNKNOWN);
	assert_has(reply.message, "answers SYSTEM");
	reply = sample(BERTH_BASIL_RESERVE, "torque-resp-reserved-1.0.xml");
	ck_assert_uint_eq(reply.reservation, 777);
	reply = sample(BERTH_BASIL_RESERVE, "torque-resp-reserve-failure-bare.xml");
	ck_assert_int_eq(reply.outcome, BERTH_BASIL_PERMANENT);
	reply = sample(BERTH_BASIL_RELEASE, "torque-resp-release-no-entry.xml");
	ck_assert_int_eq(reply.outcome, BERTH_BASIL_NO_RESERVATION);
}
END_TEST

/* cray.conf */

static bool read_conf(const char *text, struct berth_cray_conf *conf,
		      struct berth_conf_error *error)
{
	FILE *file = tmpfile();
	char path[32];

	fputs(text, file);
	fflush(file);
	sprintf(path, "/dev/fd/%d", fileno(file));

	bool sound = berth_cray_conf_read(path, conf, error);

	fclose(file);
	return sound;
}

START_TEST(cray_conf_has_defaults_and_every_old_key)
{
	struct berth_cray_conf conf;
	struct berth_conf_error error;

	ck_assert(berth_cray_conf_read("/nonexistent/cray.conf", &conf, &error));
	ck_assert_str_eq(conf.apbasil, "/usr/bin/apbasil");
	ck_assert(conf.timeout == 60 && conf.sync_timeout == 3600 && !conf.has_engine);
	ck_assert(read_conf(
		"# site\r\nAPBASIL=/opt/a\r\napkill=/opt/k\nAlpsDir=/opt\napbasilTimeout=0\n"
		"SDBhost=sdb SDBport=1 SDBdb=XTAdmin\nSDBuser=u\nSDBpass=p\nAlpsEngine=4.1.0\n"
		"synctimeout=0\nSubAllocate=Yes\nNoAPIDSignalOnKill=yes",
		&conf, &error));
	ck_assert(!strcmp(conf.apbasil, "/opt/a") && !strcmp(conf.apkill, "/opt/k"));
	ck_assert(conf.timeout == 60 && conf.sync_timeout == 0 && conf.dialect.minor == 2);
	ck_assert(conf.has_engine && conf.sub_allocate && conf.no_apid_signal_on_kill);
}
END_TEST

static const struct {
	const char *text;
	uint32_t timeout, sync_timeout;
} numbers_of_seconds[] = {
	{ "apbasilTimeout=INFINITE SyncTimeout=unlimited", UINT16_MAX, 0 },
	{ "apbasilTimeout=0x5a SyncTimeout=2k", 90, 2048 },
	{ "apbasilTimeout=+5 SyncTimeout=090", 5, 90 },
};

START_TEST(cray_conf_has_slurms_numbers)
{
	struct berth_cray_conf conf;
	struct berth_conf_error error;

	ck_assert(read_conf(numbers_of_seconds[_i].text, &conf, &error));
	ck_assert_uint_eq(conf.timeout, numbers_of_seconds[_i].timeout);
	ck_assert_uint_eq(conf.sync_timeout, numbers_of_seconds[_i].sync_timeout);
}
END_TEST

/* The first file includes the second, which has `text`, or with NULL includes itself. */
static bool read_included(const char *text, struct berth_cray_conf *conf,
			  struct berth_conf_error *error)
{
	FILE *file = tmpfile();
	char outer[128];

	if (text)
		fputs(text, file);
	else
		fprintf(file, "Include /dev/fd/%d", fileno(file));
	fflush(file);
	sprintf(outer, "SyncTimeout=1 apbasilTimeout=1\ninclude %d\nSyncTimeout=3", fileno(file));

	bool sound = read_conf(outer, conf, error);

	fclose(file);
	return sound;
}

START_TEST(an_included_file_stands_in_its_lines_place)
{
	struct berth_cray_conf conf;
	struct berth_conf_error error;

	ck_assert(read_included("SyncTimeout=2 apbasilTimeout=2", &conf, &error));
	ck_assert(conf.timeout == 2 && conf.sync_timeout == 3);
	ck_assert(!read_included(NULL, &conf, &error));
	assert_has(error.text, "circle");
	ck_assert(!read_included("\n\n\nSDBpass=top secret", &conf, &error));
	assert_has(error.text, ":4: ");
	assert_lacks(error.text, "secret");
}
END_TEST

static const char *const mistakes[][2] = {
	{ "\nInclude /nonexistent", ":2: cannot include /nonexistent" },
	{ "apbasilTimeout=64K", ":1: apbasilTimeout" },
	{ "SyncTimeout=-1", ":1: SyncTimeout" },
	{ "SyncTimeout=K", ":1: SyncTimeout" },
	{ "SyncTimeout=0x", ":1: SyncTimeout" },
	{ "SyncTimeout=99999999999999999999K", ":1: SyncTimeout" },
	{ "\napbasil=apbasil", ":2: apbasil must be an absolute path" },
	{ "AlpsEngine=new", ":1: AlpsEngine must be a version" },
	{ "SyncTimeout=1h", ":1: SyncTimeout" },
	{ "SubAlocate=Yes", "SubAlocate" },
	{ "SDBpass=\"secret", ":1: " },
	{ "SDBpass secret", ":1: " },
	{ "SDBpass=top secret", ":1: " },
};

START_TEST(a_mistake_in_cray_conf_is_placed)
{
	struct berth_cray_conf conf = { .timeout = 5 };
	struct berth_conf_error error;

	ck_assert(!read_conf(mistakes[_i][0], &conf, &error));
	assert_has(error.text, mistakes[_i][1]);
	assert_lacks(error.text, "secret");
	ck_assert_uint_eq(conf.timeout, 5);
}
END_TEST

/* Nodes */

START_TEST(only_nid_names_have_a_nid)
{
	uint32_t nid = 0;

	ck_assert(berth_basil_nid_of("nid00042", &nid) && nid == 42);
	ck_assert(!berth_basil_nid_of("nid", &nid) && !berth_basil_nid_of("nid4a", &nid));
	ck_assert(!berth_basil_nid_of("n42", &nid) && !berth_basil_nid_of("nid99999999999", &nid));
}
END_TEST

static bool span_meets(const uint16_t *cpus, size_t first, size_t end, struct berth_rank_need need,
		       bool *has_gap)
{
	uint32_t nodes = 0, total = 0;

	for (size_t i = first; i < end; i++) {
		nodes += cpus[i] != 0;
		total += cpus[i];
	}
	*has_gap = nodes < end - first;
	return nodes >= need.nodes && total >= need.cpus;
}

START_TEST(the_chosen_span_is_the_best_of_all)
{
	enum {
		COUNT = 24
	};
	uint64_t seed = _i;
	uint16_t cpus[COUNT + 1] = { 0 };
	struct berth_rank_need need = { 1 + random_below(&seed, 12), random_below(&seed, 40) };
	struct berth_rank_span span;
	size_t shortest_run = SIZE_MAX, narrowest = SIZE_MAX;
	bool has_gap;

	for (size_t i = 0; i < COUNT; i++)
		cpus[i] = random_below(&seed, 3) * 2;
	for (size_t width = COUNT; width; width--)
		for (size_t first = 0, end = width; end <= COUNT; first++, end++) {
			if (!span_meets(cpus, first, end, need, &has_gap))
				continue;
			narrowest = width;
			if (!has_gap && !cpus[end] && (!first || !cpus[first - 1]))
				shortest_run = width;
		}
	ck_assert_int_eq(berth_rank_choose(cpus, COUNT, need, &span), narrowest != SIZE_MAX);
	if (narrowest == SIZE_MAX)
		return;
	ck_assert_uint_eq(span.end - span.first,
			  shortest_run != SIZE_MAX ? shortest_run : narrowest);
	ck_assert(span_meets(cpus, span.first, span.enough, need, &has_gap));
	ck_assert(!span_meets(cpus, span.first, span.enough - 1, need, &has_gap));
}
END_TEST

void add_tests(TCase *tcase)
{
	char path[4096];

	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, a_job_becomes_these_numbers, 0, COUNT_OF(reserves));
	tcase_add_test(tcase, each_kind_of_node_has_its_own_param);
	tcase_add_loop_test(tcase, a_protocol_gets_only_what_it_knows, 0, 5);
	tcase_add_test(tcase, names_stay_text);
	tcase_add_loop_test(tcase, short_requests_are_written_so, 0, COUNT_OF(short_requests));
	tcase_add_loop_test(tcase, an_engine_gives_its_dialect, 0, COUNT_OF(engines));
	tcase_add_test(tcase, an_engines_version_cannot_break_a_log);
	tcase_add_loop_test(tcase, a_reply_has_this_outcome, 0, COUNT_OF(outcomes));
	tcase_add_test(tcase, only_zero_claims_mean_gone);
	tcase_add_loop_test(tcase, the_status_is_the_reservations, 0, COUNT_OF(statuses));
	tcase_add_test(tcase, a_gpu_is_down_unless_it_is_up);
	tcase_add_loop_test(tcase, the_first_fault_of_a_node_is_its_reason, 0,
			    COUNT_OF(conditions));
	tcase_add_test(tcase, an_inventory_keeps_its_order_and_skips_the_unknown);
	tcase_add_test(tcase, no_part_of_a_cut_inventory_is_kept);
	tcase_add_loop_test(tcase, an_endless_reply_is_given_up, 0, COUNT_OF(endless));
	tcase_add_test(tcase, cray_conf_has_defaults_and_every_old_key);
	tcase_add_loop_test(tcase, cray_conf_has_slurms_numbers, 0, COUNT_OF(numbers_of_seconds));
	tcase_add_test(tcase, an_included_file_stands_in_its_lines_place);
	tcase_add_loop_test(tcase, a_mistake_in_cray_conf_is_placed, 0, COUNT_OF(mistakes));
	tcase_add_test(tcase, only_nid_names_have_a_nid);
	tcase_add_loop_test(tcase, the_chosen_span_is_the_best_of_all, 0, seeds(100));
	if (sample_path(path, sizeof(path), "SOURCES.md")) {
		tcase_add_test(tcase, cobalts_samples);
		tcase_add_test(tcase, torques_samples);
	} else {
		printf("SKIPPED: other clients' samples, since there is no %s\n", path);
	}
}
