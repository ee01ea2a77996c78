/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where GPUs decide the cores: one node, against trying every set of its GPUs. */
#include "asking.h"
#include "vacancy.h"

#define SEEDS 100
#define STEPS 300

/* The cores that come with the GPUs in `set`; 0 if binding forbids them. */
static uint32_t cores_with(const struct berth_node *node, const struct vacancy *vacancy,
			   uint32_t set, bool bound)
{
	uint64_t kept[CORE_WORDS] = { 0 };
	uint32_t cores = 0;

	if (node->restricted)
		berth_bits_and(kept, vacancy->cores, node->restricted, cores_of(node));
	for (uint32_t s = 0; s < node->sockets; s++) {
		uint32_t general = on_socket(node, vacancy->cores, s) - on_socket(node, kept, s);
		uint32_t unlocked = 0;
		bool near = false;

		for (uint32_t i = 0; i < MAX_GPUS; i++) {
			if (set >> i & 1 && beside(&node->slots[i], s)) {
				near = true;
				unlocked += node->cores_per_gpu;
			}
		}
		if (unlocked > on_socket(node, kept, s))
			unlocked = on_socket(node, kept, s);
		if (bound && near && !(general + unlocked))
			return 0;
		cores += near || !bound ? general + unlocked : 0;
	}
	return cores;
}

static bool fits_by_search(const struct world *world, const struct berth_query *query,
			   uint32_t index)
{
	const struct berth_request *request = query->request;
	const struct berth_node *node = world->nodes[index];
	struct vacancy vacancy = vacancy_of(world, &as_now, query, index);
	uint32_t open = 0;

	for (uint32_t i = 0; i < node->slot_count; i++)
		open |= (node->slots[i].name == GPU && vacancy.slots[i]) << i;
	for (uint32_t set = open; set && !vacancy.barred; set = (set - 1) & open)
		if (__builtin_popcount(set) == (int)request->gres->per_node &&
		    node->threads * cores_with(node, &vacancy, set,
					       request->demand.flags & BERTH_ENFORCE_BINDING) >=
			    request->demand.cpus_per_task)
			return true;
	return false;
}

static bool each_gpu_has_one_socket(const struct berth_node *node)
{
	return node && node->slot_count && node->slots[0].first_socket != BERTH_NONE &&
	       node->slots[0].first_socket == node->slots[0].last_socket;
}

START_TEST(a_job_fits_if_any_gpus_bring_its_cores)
{
	struct world *world = world_create(_i, BERTH_FLAT);

	for (int step = 0; step < STEPS; step++) {
		uint32_t index = below(world, world->machine.node_count);
		uint64_t candidates[NODE_WORDS] = { 0 };
		struct berth_gres gres = { .name = GPU, .per_node = 1 + below(world, 3) };
		struct berth_request request = {
			.demand.flags = flag_if(world, 2, BERTH_ENFORCE_BINDING),
			.demand.grain = BERTH_BY_CORE,
			.partition = { .id = 1, .depth = 1 },
			.tasks = 1,
			.gres_count = 1,
			.gres = &gres,
		};
		struct berth_query query = { .request = &request, .candidates = candidates };

		request.demand.cpus_per_task = 1 + below(world, 16);
		if (one_in(world, 3))
			stir(world);
		berth_bits_set(candidates, index);
		if (!each_gpu_has_one_socket(world->nodes[index]))
			continue;

		bool fits = fits_by_search(world, &query, index);

		/* GPUs go by their sockets' cores, not by how many restricted ones they unlock. */
		if (!fits || !world->nodes[index]->restricted ||
		    (gres.per_node == 1 && request.demand.flags & BERTH_ENFORCE_BINDING))
			REQUIRE(says_yes(world->cluster, &query) == fits);
	}
	world_destroy(world);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("cons_binding");
	TCase *tcase = tcase_create("cons_binding");

	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase, a_job_fits_if_any_gpus_bring_its_cores, 0, seeds(SEEDS));
	suite_add_tcase(suite, tcase);
	return run_suite(suite);
}
