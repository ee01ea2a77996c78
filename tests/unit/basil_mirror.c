/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The mirror, between a model of ALPS and a model of the scheduler, on a clock of their own. */
#include "support.h"

#include <berth/basil_mirror.h>

#include <signal.h>
#include <string.h>

enum {
	NODES = 8,
	IDS = 32,
	JOBS = 6,
	TICK = 100,
	KILL_WAIT = 3000,
	SECOND = 1000
};
enum fault {
	NONE,
	TRANSIENT,
	PERMANENT,
	REQUEST_LOST,
	REPLY_LOST
};

/* By id. ALPS gives out the lowest free one, which is the worst for a client. */
struct reservation {
	uint32_t job, nodes; /* a bit for each node; 0 for a free id */
	bool confirmed, released, out, application, stubborn;
	bool switching; /* from `out` to its opposite */
	int64_t switched_at;
};

struct job {
	uint32_t nodes; /* 0 unless it has begun */
	uint32_t reservation;
	bool interactive, suspended;
	enum berth_mirror_verdict verdict;
};

/* ALPS acts on a task at one moment, and the mirror hears of it at a later one. */
struct flight {
	bool used, acted;
	struct berth_mirror_task task;
	struct berth_basil_reply reply;
};

static struct world {
	struct berth_mirror *mirror;
	int64_t now;
	uint64_t seed;
	struct reservation alps[IDS];
	struct job jobs[JOBS + 1];
	struct flight flights[BERTH_MIRROR_WORKERS];
	unsigned fault_percent, delay_percent;
	enum fault always[BERTH_BASIL_STATUS + 1];
	unsigned sent[BERTH_BASIL_STATUS + 1];
	int64_t switch_time;
	int64_t empty_until; /* before which STATUS wrongly says EMPTY */
	int64_t signalled_at[65];
	bool signalled_before_release;
} world;

static const struct berth_mirror_settings settings = { .inventory_interval = 60 * SECOND,
						       .request_timeout = 10 * SECOND,
						       .kill_wait = KILL_WAIT };

static bool chance(unsigned percent)
{
	return random_below(&world.seed, 100) < percent;
}

/* ALPS */

static uint32_t holder(uint32_t nodes)
{
	for (uint32_t id = 1; id < IDS; id++)
		if (world.alps[id].nodes & nodes &&
		    (!world.alps[id].out || world.alps[id].switching))
			return id;
	return 0;
}

static unsigned reservations_left(void)
{
	unsigned count = 0;

	for (uint32_t id = 1; id < IDS; id++)
		count += world.alps[id].nodes != 0;
	return count;
}

static void take_inventory(struct berth_basil_inventory *inventory)
{
	*inventory = (struct berth_basil_inventory){
		.nodes = calloc(NODES, sizeof(*inventory->nodes)),
		.reservations = calloc(IDS, sizeof(*inventory->reservations)),
		.apids = calloc(IDS, sizeof(*inventory->apids)),
		.ranks = calloc(NODES, sizeof(*inventory->ranks)),
		.node_count = NODES,
		.rank_count = NODES,
	};
	for (uint32_t nid = 0; nid < NODES; nid++) {
		inventory->nodes[nid] =
			(struct berth_basil_node){ nid, .held_by = holder(1U << nid) };
		inventory->ranks[nid] = nid + 1;
	}
	for (uint32_t id = 1; id < IDS; id++) {
		inventory->apids[id] = (uint64_t)world.alps[id].job * IDS + id;
		if (world.alps[id].nodes)
			inventory->reservations[inventory->reservation_count++] =
				(struct berth_basil_reservation){ id, world.alps[id].job, true, id,
								  world.alps[id].application };
	}
}

static void reserve(const struct berth_basil_job *job, struct berth_basil_reply *reply)
{
	uint32_t nodes = 0, id = 1;

	for (uint32_t i = 0; i < job->host_count; i++)
		nodes |= 1U << job->hosts[i].nid;
	for (uint32_t other = 1; other < IDS; other++)
		ck_assert_msg(world.alps[other].job != job->id, "job %u is reserved twice",
			      job->id);
	if (holder(nodes)) {
		reply->outcome = BERTH_BASIL_TRANSIENT;
		return;
	}
	while (world.alps[id].nodes)
		id++;
	world.alps[id] = (struct reservation){ .job = job->id, .nodes = nodes };
	reply->reservation = id;
}

static void tidy(struct reservation *reservation)
{
	if (reservation->released && !reservation->application)
		*reservation = (struct reservation){ 0 };
}

static void finish_switches(void)
{
	for (struct reservation *each = world.alps; each < world.alps + IDS; each++) {
		if (each->switching && world.now >= each->switched_at) {
			each->switching = false;
			each->out = !each->out;
		}
	}
}

static void begin_switch(struct reservation *reservation, bool out, struct berth_basil_reply *reply)
{
	if (reservation->switching) {
		reply->outcome = BERTH_BASIL_TRANSIENT;
	} else if (reservation->out != out) {
		ck_assert_msg(out || !holder(reservation->nodes),
			      "job %u is switched in on top of another", reservation->job);
		reservation->switching = true;
		reservation->switched_at = world.now + world.switch_time;
	}
}

static enum berth_basil_status status_of(const struct reservation *reservation)
{
	if (world.now < world.empty_until)
		return BERTH_BASIL_STATUS_EMPTY;
	if (reservation->switching)
		return BERTH_BASIL_STATUS_SWITCH;
	if (!reservation->application)
		return BERTH_BASIL_STATUS_EMPTY;
	return reservation->out ? BERTH_BASIL_STATUS_SUSPEND : BERTH_BASIL_STATUS_RUN;
}

static void answer(const struct berth_basil_request *request, struct berth_basil_reply *reply)
{
	struct reservation *reservation = &world.alps[request->reservation];

	if (request->method == BERTH_BASIL_ENGINE) {
		reply->dialect.minor = 3;
	} else if (request->method == BERTH_BASIL_INVENTORY) {
		take_inventory(&reply->inventory);
	} else if (request->method == BERTH_BASIL_RESERVE) {
		reserve(request->job, reply);
	} else if (!reservation->nodes) {
		reply->outcome = BERTH_BASIL_NO_RESERVATION;
	} else {
		ck_assert_msg(reservation->job == request->job_id, "%s for job %u hit job %u",
			      berth_basil_method_name(request->method), request->job_id,
			      reservation->job);
		reservation->confirmed |= request->method == BERTH_BASIL_CONFIRM;
		reservation->released |= request->method == BERTH_BASIL_RELEASE;
		if (request->method == BERTH_BASIL_STATUS)
			reply->status = status_of(reservation);
		else if (request->method >= BERTH_BASIL_SWITCH_OUT)
			begin_switch(reservation, request->method == BERTH_BASIL_SWITCH_OUT, reply);
		tidy(reservation);
		reply->gone = !reservation->nodes;
	}
}

static void deliver_signals(const struct berth_mirror_task *task)
{
	struct reservation *reservation = &world.alps[task->apids[0] % IDS];

	for (size_t i = 0; i < task->signal_count && reservation->job == task->apids[0] / IDS;
	     i++) {
		int signal = task->signals[i];

		world.signalled_before_release |= !reservation->released;
		if (!world.signalled_at[signal])
			world.signalled_at[signal] = world.now;
		if (signal == SIGKILL || (signal == SIGTERM && !reservation->stubborn))
			reservation->application = false;
		tidy(reservation);
	}
}

static void act(struct flight *flight)
{
	static const enum berth_basil_outcome outcomes[] = { [TRANSIENT] = BERTH_BASIL_TRANSIENT,
							     [PERMANENT] = BERTH_BASIL_PERMANENT,
							     [REQUEST_LOST] = BERTH_BASIL_UNKNOWN,
							     [REPLY_LOST] = BERTH_BASIL_UNKNOWN };
	enum berth_basil_method method = flight->task.request.method;
	enum fault fault = chance(world.fault_percent) ? 1 + random_below(&world.seed, REPLY_LOST)
						       : world.always[method];

	flight->acted = true;
	if (flight->task.signal_count) {
		if (!fault)
			deliver_signals(&flight->task);
		return;
	}
	world.sent[method]++;
	if (fault == NONE || fault == REPLY_LOST)
		answer(&flight->task.request, &flight->reply);
	if (fault) {
		berth_basil_reply_clear(&flight->reply);
		flight->reply.outcome = outcomes[fault];
		strcpy(flight->reply.message, "a fault");
	}
}

/* The scheduler */

static void announce(uint32_t id, enum berth_mirror_past past)
{
	const struct job *job = &world.jobs[id];
	struct berth_basil_host hosts[NODES];
	struct berth_mirror_job described = {
		.basil = { .id = id, .hosts = hosts },
		.session = job->interactive,
		.past = past,
		.reservation = job->reservation,
		.suspended = job->suspended,
		.ever_suspended = past == BERTH_MIRROR_WAS_RUNNING,
	};

	for (uint32_t nid = 0; nid < NODES; nid++)
		if (job->nodes >> nid & 1)
			hosts[described.basil.host_count++] =
				(struct berth_basil_host){ nid, 4, 1, 8 };
	ck_assert(berth_mirror_begin(world.mirror, &described, world.now));
}

static void begin(uint32_t id, uint32_t nodes, bool interactive)
{
	world.jobs[id] = (struct job){ .nodes = nodes, .interactive = interactive };
	announce(id, BERTH_MIRROR_NEW);
}

static void end(uint32_t id)
{
	ck_assert_int_eq(berth_mirror_end(world.mirror, id, world.now),
			 !world.jobs[id].reservation);
	world.jobs[id] = (struct job){ .verdict = world.jobs[id].verdict };
}

static void suspend(uint32_t id, bool suspended)
{
	ck_assert(berth_mirror_suspend(world.mirror, id, suspended));
	world.jobs[id].suspended = suspended;
}

static void collect_result(void)
{
	struct berth_mirror_result result;

	while (berth_mirror_take_result(world.mirror, &result)) {
		struct job *job = &world.jobs[result.job_id];
		const struct reservation *reservation = &world.alps[result.reservation];

		ck_assert(job->nodes);
		job->verdict = result.verdict;
		if (result.verdict != BERTH_MIRROR_START) {
			end(result.job_id);
			continue;
		}
		ck_assert(!job->reservation && !reservation->released);
		ck_assert(reservation->job == result.job_id && reservation->nodes == job->nodes);
		ck_assert_int_eq(reservation->confirmed, job->interactive);
		job->reservation = result.reservation;
	}
}

static void land(struct flight *flight)
{
	berth_mirror_finish(world.mirror, &flight->task, &flight->reply, world.now);
	berth_basil_reply_clear(&flight->reply);
	*flight = (struct flight){ 0 };
}

static void pass(int64_t time)
{
	for (int64_t until = world.now + time; world.now < until; world.now += TICK) {
		finish_switches();
		for (struct flight *f = world.flights; f < world.flights + BERTH_MIRROR_WORKERS;
		     f++) {
			f->used = f->used || berth_mirror_next(world.mirror, world.now, &f->task);
			if (f->used && !f->acted && !chance(world.delay_percent))
				act(f);
			if (f->acted && !chance(world.delay_percent))
				land(f);
		}
		collect_result();
	}
}

/* What is in flight takes effect, and no one hears of it. */
static void drop_mirror(void)
{
	for (struct flight *f = world.flights; f < world.flights + BERTH_MIRROR_WORKERS; f++) {
		if (f->used && !f->acted)
			act(f);
		if (f->used)
			land(f);
	}
	berth_mirror_destroy(world.mirror);
}

static void restart(void)
{
	drop_mirror();
	world.mirror = berth_mirror_create(&settings);
	for (uint32_t id = 1; id <= JOBS; id++)
		if (world.jobs[id].nodes)
			announce(id, world.jobs[id].reservation ? BERTH_MIRROR_WAS_RUNNING
								: BERTH_MIRROR_WAS_STARTING);
}

static enum berth_mirror_hold hold_on(uint32_t nid)
{
	int64_t since;

	return berth_mirror_hold_on(world.mirror, nid, &since);
}

static void set_up(void)
{
	world = (struct world){ .mirror = berth_mirror_create(&settings), .now = SECOND };
	ck_assert(!berth_mirror_is_fresh(world.mirror, world.now));
	pass(SECOND);
}

/* Job 1 on nodes 0 and 1, with an application. */
static struct reservation *run_job(void)
{
	begin(1, 3, true);
	pass(SECOND);
	ck_assert_uint_eq(world.jobs[1].reservation, 1);
	world.alps[1].application = true;
	return &world.alps[1];
}

START_TEST(a_kill_is_cont_and_term_and_later_kill)
{
	run_job()->stubborn = true;
	end(1);
	pass(KILL_WAIT);
	ck_assert(!world.signalled_before_release);
	ck_assert(hold_on(1) == BERTH_MIRROR_RELEASING && hold_on(2) == BERTH_MIRROR_CLEAR);
	ck_assert(berth_mirror_lingers(world.mirror, 1));
	ck_assert(world.signalled_at[SIGTERM] &&
		  world.signalled_at[SIGCONT] == world.signalled_at[SIGTERM]);
	ck_assert(!world.signalled_at[SIGKILL]);
	pass(10 * SECOND);
	ck_assert_int_ge(world.signalled_at[SIGKILL] - world.signalled_at[SIGTERM],
			 KILL_WAIT - TICK);
	ck_assert(!reservations_left() && !hold_on(1) && !berth_mirror_lingers(world.mirror, 1));
}
END_TEST

START_TEST(only_a_fatal_signal_releases)
{
	const struct reservation *reservation = run_job();

	ck_assert(!berth_mirror_signal(world.mirror, 1, SIGUSR1, world.now));
	pass(SECOND);
	ck_assert(world.signalled_at[SIGUSR1] && !reservation->released);
	ck_assert(berth_mirror_signal(world.mirror, 1, SIGHUP, world.now));
	pass(100 * SECOND);
	ck_assert(world.signalled_at[SIGHUP] && reservation->released && world.jobs[1].nodes);
	ck_assert(!world.signalled_at[SIGKILL] && !hold_on(0));
}
END_TEST

START_TEST(batch_applications_can_be_spared)
{
	struct berth_mirror_settings sparing = settings;

	sparing.spare_batch_applications = true;
	berth_mirror_configure(world.mirror, &sparing);
	begin(1, 1, false);
	pass(SECOND);
	world.alps[1].application = true;
	ck_assert(!berth_mirror_signal(world.mirror, 1, SIGTERM, world.now));
	end(1);
	pass(100 * SECOND);
	ck_assert(world.alps[1].released && world.alps[1].application);
	/* At 0, 1, 3, 7, 15, 31, 63 and 95 seconds. */
	ck_assert_uint_eq(world.sent[BERTH_BASIL_RELEASE], 8);
}
END_TEST

static const struct {
	enum berth_basil_method method;
	enum fault fault;
	enum berth_mirror_verdict verdict;
	unsigned sent;
} failures[] = {
	{ BERTH_BASIL_RESERVE, TRANSIENT, BERTH_MIRROR_REQUEUE, BERTH_MIRROR_ATTEMPTS },
	{ BERTH_BASIL_RESERVE, PERMANENT, BERTH_MIRROR_HOLD, 1 },
	{ BERTH_BASIL_RESERVE, REQUEST_LOST, BERTH_MIRROR_REQUEUE, BERTH_MIRROR_ATTEMPTS },
	{ BERTH_BASIL_RESERVE, REPLY_LOST, BERTH_MIRROR_START, 1 },
	{ BERTH_BASIL_CONFIRM, TRANSIENT, BERTH_MIRROR_REQUEUE, BERTH_MIRROR_ATTEMPTS },
	{ BERTH_BASIL_CONFIRM, PERMANENT, BERTH_MIRROR_HOLD, 1 },
};

START_TEST(a_lasting_fault_has_this_verdict)
{
	world.always[failures[_i].method] = failures[_i].fault;
	begin(1, 1, true);
	pass(100 * SECOND);
	ck_assert_int_eq(world.jobs[1].verdict, failures[_i].verdict);
	ck_assert_uint_eq(world.sent[failures[_i].method], failures[_i].sent);
	ck_assert_uint_eq(reservations_left(), failures[_i].verdict == BERTH_MIRROR_START);
}
END_TEST

START_TEST(an_orphan_goes_at_the_second_look_and_others_stay)
{
	world.alps[1] = (struct reservation){
		.job = 99, .nodes = 1, .application = true, .stubborn = true
	};
	world.alps[2] = (struct reservation){ .nodes = 2 };
	berth_mirror_configure(world.mirror, &settings);
	pass(SECOND);
	ck_assert(hold_on(0) == BERTH_MIRROR_RELEASING && !world.alps[1].released);
	pass(10 * SECOND);
	ck_assert(world.signalled_at[SIGKILL] && !world.signalled_at[SIGTERM]);
	ck_assert(!hold_on(0) && hold_on(1) == BERTH_MIRROR_FOREIGN && !world.alps[2].released);
}
END_TEST

START_TEST(a_job_that_loses_its_reservation_is_requeued)
{
	*run_job() = (struct reservation){ 0 };
	if (_i)
		begin(2, 4, false); /* which is given the same id */
	pass(_i ? SECOND : 70 * SECOND);
	ck_assert_int_eq(world.jobs[1].verdict, BERTH_MIRROR_REQUEUE);
	ck_assert_uint_eq(world.sent[BERTH_BASIL_RELEASE], 0);
}
END_TEST

START_TEST(jobs_take_turns_on_a_node)
{
	run_job();
	begin(2, 2, false);
	pass(SECOND);
	ck_assert_uint_eq(world.sent[BERTH_BASIL_RESERVE], 1);
	suspend(1, true);
	pass(SECOND);
	ck_assert_uint_eq(holder(2), 2);
	suspend(1, false);
	pass(SECOND);
	ck_assert(world.alps[1].out);
	suspend(2, true);
	pass(3 * SECOND); /* It has no application, and the status EMPTY is doubted at first. */
	ck_assert(!world.alps[1].out && world.alps[2].out);
}
END_TEST

/* Job 2 preempts job 1. */
static void preempt(void)
{
	run_job();
	suspend(1, true);
	begin(2, 2, false);
}

static const char *delay_of(uint32_t id)
{
	static char latest[JOBS + 1][BERTH_BASIL_MESSAGE_SIZE];
	struct berth_mirror_delay delay;

	while (berth_mirror_take_delay(world.mirror, &delay))
		memcpy(latest[delay.job_id], delay.why, sizeof(delay.why));
	return latest[id];
}

START_TEST(a_slow_switch_is_waited_for)
{
	world.switch_time = 100 * SECOND;
	world.empty_until = _i ? world.now + 5 * SECOND / 2 : 0;
	preempt();
	pass(5 * SECOND);
	ck_assert(!hold_on(0));
	pass(94 * SECOND);
	ck_assert(hold_on(0) == BERTH_MIRROR_UNSWITCHED && !world.jobs[2].verdict);
	ck_assert(strstr(delay_of(1), "SWITCH OUT is SWITCH"));
	ck_assert(strstr(delay_of(2), "not been switched out"));
	pass(8 * SECOND);
	ck_assert(!hold_on(0) && world.jobs[2].verdict == BERTH_MIRROR_START);
	ck_assert(!*delay_of(1) && !*delay_of(2));
	ck_assert(world.sent[BERTH_BASIL_RESERVE] == 2 && world.sent[BERTH_BASIL_SWITCH_OUT] == 1);
	ck_assert_uint_lt(world.sent[BERTH_BASIL_STATUS], 70);
}
END_TEST

START_TEST(a_switch_that_fails_is_never_taken_for_done)
{
	enum berth_basil_method method = _i % 2 ? BERTH_BASIL_STATUS : BERTH_BASIL_SWITCH_OUT;

	world.always[method] = TRANSIENT + _i / 2;
	preempt();
	pass(400 * SECOND);
	ck_assert(hold_on(0) == BERTH_MIRROR_UNSWITCHED && !world.jobs[2].verdict);
	ck_assert_uint_eq(world.sent[BERTH_BASIL_RESERVE], 1);
	ck_assert(strstr(delay_of(1), "failed: a fault"));
	world.always[method] = NONE;
	pass(40 * SECOND);
	ck_assert(!hold_on(0) && world.jobs[2].verdict == BERTH_MIRROR_START);
}
END_TEST

START_TEST(a_job_does_not_wait_for_ever_for_a_switch)
{
	world.always[BERTH_BASIL_SWITCH_OUT] = PERMANENT;
	preempt();
	pass(510 * SECOND);
	ck_assert_int_eq(world.jobs[2].verdict, BERTH_MIRROR_REQUEUE);
	suspend(1, false);
	pass(SECOND);
	ck_assert(!hold_on(0) && !*delay_of(1) && world.jobs[1].reservation);
}
END_TEST

START_TEST(a_resume_follows_an_unfinished_suspend)
{
	const struct reservation *reservation = run_job();

	world.switch_time = 20 * SECOND;
	suspend(1, true);
	pass(SECOND);
	suspend(1, false);
	pass(45 * SECOND);
	ck_assert(!reservation->out && !reservation->switching && !hold_on(0));
	ck_assert_uint_eq(world.sent[BERTH_BASIL_SWITCH_IN], 1);
}
END_TEST

START_TEST(a_job_that_is_resumed_just_after_a_restart_is_switched_in)
{
	const struct reservation *reservation = run_job();

	suspend(1, true);
	pass(SECOND);
	restart();
	suspend(1, false);
	pass(SECOND);
	ck_assert(!reservation->out);
}
END_TEST

START_TEST(a_job_that_vanishes_in_a_switch_makes_way)
{
	world.switch_time = 100 * SECOND;
	preempt();
	pass(SECOND);
	world.alps[1] = (struct reservation){ 0 };
	pass(5 * SECOND);
	ck_assert_int_eq(world.jobs[1].verdict, BERTH_MIRROR_REQUEUE);
	ck_assert_int_eq(world.jobs[2].verdict, BERTH_MIRROR_START);
}
END_TEST

START_TEST(an_old_protocol_cannot_suspend)
{
	struct berth_mirror_settings old = settings;

	old.assume_dialect = true;
	old.dialect.minor = 1;
	berth_mirror_configure(world.mirror, &old);
	run_job();
	ck_assert(!berth_mirror_suspend(world.mirror, 1, true));
}
END_TEST

START_TEST(failing_inventories_stop_starts_but_not_releases)
{
	run_job()->application = false;
	world.always[BERTH_BASIL_INVENTORY] = REQUEST_LOST;
	pass(120 * SECOND);
	/* The first, and then at 60, 61, 63, 67, 75 and 91 seconds. */
	ck_assert_uint_eq(world.sent[BERTH_BASIL_INVENTORY], 7);
	ck_assert(berth_mirror_is_fresh(world.mirror, world.now));
	pass(20 * SECOND);
	ck_assert(!berth_mirror_is_fresh(world.mirror, world.now));
	end(1);
	pass(TICK);
	ck_assert_uint_eq(reservations_left(), 0);
}
END_TEST

static bool may_take(uint32_t id, uint32_t nodes)
{
	for (uint32_t other = 1; other <= JOBS; other++)
		if (world.jobs[other].nodes & nodes && !world.jobs[other].suspended)
			return false;
	for (uint32_t nid = 0; nid < NODES; nid++)
		if (nodes >> nid & 1 && hold_on(nid))
			return false;
	return berth_mirror_is_fresh(world.mirror, world.now) &&
	       !berth_mirror_lingers(world.mirror, id);
}

static void do_something(void)
{
	uint32_t id = 1 + random_below(&world.seed, JOBS);
	uint32_t nodes = (1 + random_below(&world.seed, 3)) << random_below(&world.seed, NODES - 1);
	struct job *job = &world.jobs[id];

	if (chance(1)) {
		restart();
	} else if (!job->nodes) {
		if (may_take(id, nodes))
			begin(id, nodes, chance(50));
	} else if (chance(25)) {
		end(id);
	} else if (job->reservation && chance(30)) {
		suspend(id, !job->suspended);
	} else if (job->reservation) {
		world.alps[job->reservation].application = true;
		world.alps[job->reservation].stubborn = chance(50);
	}
}

START_TEST(random_history)
{
	world.seed = _i;
	world.fault_percent = 1 + _i % 30;
	world.delay_percent = _i * 7 % 90;
	world.switch_time = _i % 4 * SECOND;
	for (int step = 0; step < 1000; step++) {
		do_something();
		pass(TICK * random_below(&world.seed, 4));
		for (uint32_t id = 1; id <= JOBS; id++) {
			const struct reservation *its = &world.alps[world.jobs[id].reservation];

			if (world.jobs[id].reservation && (its->job != id || its->released))
				ck_abort_msg("job %u runs without a reservation", id);
		}
	}
	for (uint32_t id = 1; id <= JOBS; id++)
		if (world.jobs[id].nodes)
			end(id);
	world.fault_percent = world.delay_percent = 0;
	pass(200 * SECOND);
	ck_assert_uint_gt(world.sent[BERTH_BASIL_RESERVE], 5);
	ck_assert_uint_eq(reservations_left(), 0);
	for (uint32_t nid = 0; nid < NODES; nid++)
		ck_assert_int_eq(hold_on(nid), BERTH_MIRROR_CLEAR);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_set_timeout(tcase, 60);
	tcase_add_checked_fixture(tcase, set_up, drop_mirror);
	tcase_add_test(tcase, a_kill_is_cont_and_term_and_later_kill);
	tcase_add_test(tcase, only_a_fatal_signal_releases);
	tcase_add_test(tcase, batch_applications_can_be_spared);
	tcase_add_loop_test(tcase, a_lasting_fault_has_this_verdict, 0,
			    sizeof(failures) / sizeof(*failures));
	tcase_add_test(tcase, an_orphan_goes_at_the_second_look_and_others_stay);
	tcase_add_loop_test(tcase, a_job_that_loses_its_reservation_is_requeued, 0, 2);
	tcase_add_test(tcase, jobs_take_turns_on_a_node);
	tcase_add_loop_test(tcase, a_slow_switch_is_waited_for, 0, 2);
	tcase_add_loop_test(tcase, a_switch_that_fails_is_never_taken_for_done, 0, 2 * REPLY_LOST);
	tcase_add_test(tcase, a_job_does_not_wait_for_ever_for_a_switch);
	tcase_add_test(tcase, a_resume_follows_an_unfinished_suspend);
	tcase_add_test(tcase, a_job_that_is_resumed_just_after_a_restart_is_switched_in);
	tcase_add_test(tcase, a_job_that_vanishes_in_a_switch_makes_way);
	tcase_add_test(tcase, an_old_protocol_cannot_suspend);
	tcase_add_test(tcase, failing_inventories_stop_starts_but_not_releases);
	tcase_add_loop_test(tcase, random_history, 0, seeds(150));
}
