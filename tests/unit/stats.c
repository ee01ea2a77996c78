/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The shared memory: what a reader finds, and what it must not believe. */
#include <check.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stats/reader.h"
#include "support.h"

static struct stats_segment copy;

/* No real controller has such a port, nor has another run of these tests. */
static struct stats_controller ours(const char *cluster)
{
	return stats_controller_of(cluster, 65536 + getpid());
}

static enum stats_finding find(struct stats_controller controller)
{
	return stats_read(&controller, geteuid(), &copy);
}

static struct stats_segment *publish(struct stats_controller controller)
{
	struct stats_segment *segment = stats_segment_create();

	ck_assert_ptr_nonnull(segment);
	stats_segment_publish(segment, &controller);
	return segment;
}

START_TEST(controllers_do_not_mix)
{
	struct stats_controller other_port = ours("a");

	other_port.port += 1U << 30;

	struct stats_segment *segments[] = { publish(ours("a")), publish(ours("b")),
					     publish(other_port) };

	for (int i = 0; i < 3; i++)
		segments[i]->since = i + 1;
	ck_assert(find(ours("A")) == STATS_FOUND && copy.since == 1);
	ck_assert(find(ours("b")) == STATS_FOUND && copy.since == 2);
	ck_assert(find(other_port) == STATS_FOUND && copy.since == 3);
	for (int i = 0; i < 3; i++)
		stats_segment_destroy(segments[i]);
	ck_assert_int_eq(find(ours("a")), STATS_ABSENT);
}
END_TEST

/* Marked for removal, as a plugin's is. */
static void *attach(int id)
{
	void *memory = shmat(id, NULL, 0);

	ck_assert((intptr_t)memory != -1);
	shmctl(id, IPC_RMID, NULL);
	return memory;
}

static const struct {
	size_t size;
	int mode;
	uint32_t layout;
	enum stats_finding finding;
} odd_segments[] = {
	{ sizeof(struct stats_segment), 0600, STATS_LAYOUT, STATS_FOUND },
	{ sizeof(struct stats_segment), 0600, STATS_LAYOUT + 1, STATS_UNREADABLE },
	{ sizeof(struct stats_segment), 0606, STATS_LAYOUT, STATS_ABSENT },
	{ sizeof(struct stats_segment) + 1, 0600, STATS_LAYOUT, STATS_UNREADABLE },
	{ sizeof(struct stats_header), 0600, STATS_LAYOUT, STATS_UNREADABLE },
	{ 1, 0600, STATS_LAYOUT, STATS_ABSENT },
};

START_TEST(odd_segment)
{
	struct stats_header *header =
		attach(shmget(IPC_PRIVATE, odd_segments[_i].size, odd_segments[_i].mode));

	/* Even the shortest has a whole page. */
	*header = (struct stats_header){ STATS_MAGIC, odd_segments[_i].layout, ours("odd") };
	ck_assert_int_eq(find(ours("odd")), odd_segments[_i].finding);
	shmdt(header);
}
END_TEST

START_TEST(dead_controller_is_absent_though_its_memory_is_held)
{
	struct stats_controller controller = ours("dead");
	int ends[2], id;

	ck_assert_int_eq(pipe(ends), 0);

	pid_t maker = fork();

	if (!maker) {
		id = shmget(IPC_PRIVATE, sizeof(struct stats_segment), 0600);
		if (write(ends[1], &id, sizeof(id)) == sizeof(id))
			pause();
		_exit(EXIT_FAILURE);
	}
	ck_assert_int_eq(read(ends[0], &id, sizeof(id)), sizeof(id));

	struct stats_segment *held = attach(id);

	stats_segment_publish(held, &controller);

	enum stats_finding while_alive = find(controller);

	kill(maker, SIGKILL);
	waitpid(maker, NULL, 0);
	ck_assert_int_eq(while_alive, STATS_FOUND);
	ck_assert_int_eq(find(controller), STATS_ABSENT);
	shmdt(held);
}
END_TEST

START_TEST(rubbish_is_made_safe)
{
	struct stats_segment *segment = publish(ours("rubbish"));

	memset((char *)segment + sizeof(segment->header), 0xff,
	       sizeof(*segment) - sizeof(segment->header));
	ck_assert_int_eq(find(ours("rubbish")), STATS_UNREADABLE);
	segment->plugin = STATS_CONS;
	ck_assert_int_eq(find(ours("rubbish")), STATS_FOUND);
	ck_assert_uint_eq(strlen(copy.version), sizeof(copy.version) - 1);
	ck_assert_uint_eq(strlen(copy.why_off), sizeof(copy.why_off) - 1);
	ck_assert_uint_eq(strlen(stats_ring_find_start(&copy.ring, UINT32_MAX)->runner_up.name),
			  STATS_NAME_SIZE - 1);
	ck_assert_uint_eq(strlen(stats_ring_find_preemption(&copy.ring, UINT32_MAX)->node),
			  STATS_NAME_SIZE - 1);
	stats_segment_destroy(segment);
}
END_TEST

START_TEST(ring_keeps_the_latest)
{
	static struct stats_ring ring;

	for (uint32_t id = 1; id <= STATS_STARTS + 1; id++)
		stats_ring_add_start(&ring, &(struct stats_start){ .job_id = id });
	stats_ring_add_start(&ring, &(struct stats_start){ .job_id = 9, .time = 77 });
	stats_ring_copy(&copy.ring, &ring);
	ck_assert_ptr_null(stats_ring_find_start(&copy.ring, 2));
	ck_assert_ptr_nonnull(stats_ring_find_start(&copy.ring, 3));
	ck_assert_int_eq(stats_ring_find_start(&copy.ring, 9)->time, 77);
	ck_assert_ptr_null(stats_ring_find_preemption(&copy.ring, 0));
}
END_TEST

#define RACING_STARTS 3000000

START_TEST(no_record_is_read_half_written)
{
	struct stats_segment *segment = publish(ours("race"));
	uint64_t whole = 0, torn = 0;
	pid_t writer = fork();

	if (!writer) {
		for (uint32_t id = 1; id <= RACING_STARTS; id++)
			stats_ring_add_start(
				&segment->ring,
				&(struct stats_start){ .job_id = id, .runner_up.free_cpus = id });
		_exit(EXIT_SUCCESS);
	}
	for (bool last = false; !last;) {
		last = waitpid(writer, NULL, WNOHANG);
		stats_ring_copy(&copy.ring, &segment->ring);
		for (size_t i = 0; i < STATS_STARTS; i++) {
			const struct stats_start *start = &copy.ring.starts[i];

			whole += start->serial != 0;
			torn += start->job_id != start->serial ||
				start->runner_up.free_cpus != start->serial;
		}
	}
	ck_assert_uint_ge(whole, STATS_STARTS);
	ck_assert_uint_eq(torn, 0);
	stats_segment_destroy(segment);
}
END_TEST

void add_tests(TCase *tcase)
{
	tcase_add_test(tcase, controllers_do_not_mix);
	tcase_add_loop_test(tcase, odd_segment, 0, sizeof(odd_segments) / sizeof(*odd_segments));
	tcase_add_test(tcase, dead_controller_is_absent_though_its_memory_is_held);
	tcase_add_test(tcase, rubbish_is_made_safe);
	tcase_add_test(tcase, ring_keeps_the_latest);
	tcase_add_test(tcase, no_record_is_read_half_written);
}
