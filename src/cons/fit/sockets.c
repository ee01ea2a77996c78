/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides how many cores a job takes on each socket. */
#include "cons/fit/sockets.h"

#include "cons/fit/cpus.h"
#include "cons/fit/gres.h"
#include "cons/fit/work.h"
#include "core/arithmetic.h"

void berth_keep_first_cores(struct berth_fit_work *fit, uint64_t cores)
{
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		fit->sockets[s].cores = berth_min(fit->sockets[s].cores, cores);
		cores -= fit->sockets[s].cores;
	}
}

static uint64_t cores_below(const struct berth_fit_work *fit, uint32_t level)
{
	uint64_t sum = 0;

	for (uint32_t s = 0; s < fit->node->sockets; s++)
		sum += berth_min(fit->sockets[s].cores, level);
	return sum;
}

/* Sockets without the job's devices go first. The rest are cut to an even level. */
void berth_keep_bound_cores(struct berth_fit_work *fit, uint64_t cores)
{
	uint32_t low = 0;
	uint32_t high = fit->node->cores_per_socket;
	uint64_t excess = berth_less(cores_below(fit, high), cores);

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		uint32_t cut = fit->sockets[s].bound ? 0 : berth_min(fit->sockets[s].cores, excess);

		fit->sockets[s].cores -= cut;
		excess -= cut;
	}
	if (!excess)
		return;
	while (high - low > 1) {
		uint32_t level = low + (high - low) / 2;

		if (cores_below(fit, level) < cores)
			low = level;
		else
			high = level;
	}
	excess = cores_below(fit, high) - cores;
	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		if (fit->sockets[s].cores < high)
			continue;
		fit->sockets[s].cores = high - (excess > 0);
		excess -= excess > 0;
	}
}

static uint32_t untaken(const struct berth_fit_work *fit, uint32_t first, uint32_t count)
{
	uint32_t sum = 0;

	for (uint32_t s = first; s < first + count; s++)
		sum += fit->sockets[s].cores - fit->sockets[s].taken;
	return sum;
}

/* The smallest that suffices is best, and failing that the largest. */
static bool fits_better(uint32_t size, uint32_t best, uint32_t cores)
{
	return best >= cores ? size >= cores && size < best : size > best;
}

static uint32_t pack_board(struct berth_fit_work *fit, uint32_t first, uint32_t count,
			   uint32_t cores)
{
	while (cores) {
		uint32_t best = first;

		for (uint32_t s = first + 1; s < first + count; s++)
			if (fits_better(untaken(fit, s, 1), untaken(fit, best, 1), cores))
				best = s;

		uint32_t size = untaken(fit, best, 1);

		if (!size)
			break;
		/* Equal sockets go in one sweep: a node may have a socket for each CPU. */
		for (uint32_t s = best; s < first + count && (s == best || cores >= size); s++) {
			if (untaken(fit, s, 1) == size) {
				fit->sockets[s].taken = berth_min(size, cores);
				cores -= fit->sockets[s].taken;
			}
		}
	}
	return cores;
}

void berth_pack_sockets(struct berth_fit_work *fit, uint32_t cores)
{
	uint32_t sockets = fit->node->sockets;
	uint32_t boards = fit->node->boards;
	uint32_t width = boards > 1 && sockets % boards == 0 ? sockets / boards : sockets;
	uint32_t rounds = width ? sockets / width : 0;

	for (uint32_t s = 0; s < sockets; s++)
		fit->sockets[s].taken = 0;
	for (uint32_t round = 0; cores && round < rounds; round++) {
		uint32_t best = sockets - width;

		for (uint32_t first = best; first;) {
			first -= width;
			if (fits_better(untaken(fit, first, width), untaken(fit, best, width),
					cores))
				best = first;
		}
		cores = pack_board(fit, best, width, cores);
	}
}

/* A job that says how many tasks go on a socket leaves out the sockets that it can do without. */
static void drop_spare_sockets(struct berth_fit_work *fit, uint32_t cores)
{
	uint32_t excess = berth_less(untaken(fit, 0, fit->node->sockets), cores);

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		if (fit->sockets[s].cores <= excess) {
			excess -= fit->sockets[s].cores;
			fit->sockets[s].cores = 0;
		}
	}
}

/* Keeps each task's CPUs on one socket for as long as whole tasks fit. */
static uint32_t take_whole_tasks(struct berth_fit_work *fit, uint32_t cores)
{
	uint32_t per_task = fit->demand->cpus_per_task;

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];
		uint64_t tasks = socket->cores * fit->threads / per_task;

		socket->taken = berth_min(berth_min(socket->cores, cores),
					  berth_fit_cores_for(fit, tasks, tasks * per_task));
		cores -= socket->taken;
	}
	return cores;
}

static void take_in_turn(struct berth_fit_work *fit, uint32_t cores)
{
	while (cores) {
		uint32_t open = 0;

		for (uint32_t s = 0; s < fit->node->sockets; s++)
			open += untaken(fit, s, 1) > 0;
		if (!open)
			return;

		uint32_t rounds = berth_max(cores / open, 1);

		for (uint32_t s = 0; s < fit->node->sockets; s++) {
			uint32_t more = berth_min(berth_min(untaken(fit, s, 1), rounds), cores);

			fit->sockets[s].taken += more;
			cores -= more;
		}
	}
}

void berth_cycle_sockets(struct berth_fit_work *fit, uint32_t cores)
{
	if (fit->demand->tasks_per_socket)
		drop_spare_sockets(fit, cores);
	else if (fit->demand->cpus_per_task > 1)
		cores = take_whole_tasks(fit, cores);
	take_in_turn(fit, cores);
}

void berth_spread_sockets(struct berth_fit_work *fit, uint32_t cores, uint32_t sockets)
{
	bool all = fit->bound_sockets && berth_binds(fit->demand);
	uint64_t wanted = cores;

	for (uint32_t s = 0; s < fit->node->sockets; s++) {
		struct berth_socket *socket = &fit->sockets[s];

		socket->cores = all || wanted || sockets ? socket->open : 0;
		socket->taken = 0;
		wanted = berth_less(wanted, socket->cores);
		sockets = berth_less(sockets, socket->cores > 0);
	}
	take_in_turn(fit, cores);
}
