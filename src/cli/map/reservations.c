/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/reservations.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/live/gres_text.h"
#include "cli/text.h"

/* The GPUs of a type in a list of GRES; of any type if that is 0. */
static uint64_t gpus_in(struct live *live, const char *list, uint32_t type)
{
	uint64_t count = 0;

	for (struct gres_item item; next_gres(&list, &item);)
		if (strcmp(item.name, "gpu") == 0 && (!type || live_word(live, item.type) == type))
			count += item.count;
	return count;
}

/* For each node, the GPUs that the reservation's own jobs hold. The caller frees the array. */
static uint64_t *gpus_in_use(struct live *live, const reserve_info_t *reservation, uint32_t type)
{
	uint64_t *used = allocated(calloc(live->node_count + 1, sizeof(*used)));

	for (uint32_t i = 0; i < live->jobs->record_count; i++) {
		const slurm_job_info_t *job = &live->jobs->job_array[i];
		uint32_t place = 0;

		if (base_state(job) != JOB_RUNNING || !job->resv_name ||
		    strcmp(job->resv_name, reservation->name) != 0)
			continue;

		uint64_t *nodes = live_nodes_in(live, job->nodes);

		BERTH_FOR_EACH_BIT(node, nodes, live->node_count)
			if (place < job->gres_detail_cnt)
				used[node] += gpus_in(live, job->gres_detail_str[place++], type);
		free(nodes);
	}
	return used;
}

/* Slurm shows only the sum of a reservation's GPUs, so they are spread evenly over its nodes. */
static void claim_gpus(struct live *live, struct claims *claims, const reserve_info_t *reservation,
		       struct claim claim)
{
	uint64_t *used = gpus_in_use(live, reservation, claim.gpu_type);
	uint64_t left = claim.gpus;

	claim.cores = "";
	claim.unsure = reservation->core_spec_cnt > 1;
	for (uint32_t i = 0; i < reservation->core_spec_cnt; i++) {
		uint32_t node = live_node_called(live, reservation->core_spec[i].node_name);
		uint64_t part = howmany(left, reservation->core_spec_cnt - i);

		left -= part;
		if (node == live->node_count)
			continue;
		claim.gpus = part - MIN(part, used[node]);
		add_claim(&claims[node], claim);
	}
	free(used);
}

/* The count that has no type includes those that have one. */
static void claim_gpus_by_type(struct live *live, struct claims *claims,
			       const reserve_info_t *reservation, struct claim claim)
{
	const char *list = reservation->tres_str;
	uint64_t all = 0, typed = 0;

	for (struct gres_item item; next_gres(&list, &item);) {
		if (strcmp(item.name, "gpu") != 0)
			continue;
		claim.gpu_type = live_word(live, item.type);
		claim.gpus = item.count;
		*(claim.gpu_type ? &typed : &all) += item.count;
		if (claim.gpu_type)
			claim_gpus(live, claims, reservation, claim);
	}
	claim.gpu_type = 0;
	claim.gpus = all - MIN(all, typed);
	if (claim.gpus)
		claim_gpus(live, claims, reservation, claim);
}

/* It has whole nodes, unless it is new: 22.05 names its cores only once it has saved its state. */
static void claim_without_core_list(const struct live *live, struct claims *claims,
				    const reserve_info_t *reservation, struct claim claim)
{
	uint64_t *nodes = live_nodes_in(live, reservation->node_list);
	uint64_t cores = 0;

	BERTH_FOR_EACH_BIT(node, nodes, live->node_count)
		cores += (uint64_t)live->shapes[node].sockets * live->shapes[node].cores_per_socket;
	if (reservation->core_cnt && reservation->core_cnt < cores) {
		claim.cores = "";
		claim.unnamed_cores = howmany(reservation->core_cnt, MAX(reservation->node_cnt, 1));
		claim.unsure = true;
	}
	BERTH_FOR_EACH_BIT(node, nodes, live->node_count)
		add_claim(&claims[node], claim);
	free(nodes);
}

static void claim_reserved(struct live *live, struct claims *claims,
			   const reserve_info_t *reservation)
{
	bool begun = reservation->start_time <= live->now;
	struct claim claim = outright_claim(
		RESERVED,
		format_text(
			"for %s, %s %s", reservation->name, begun ? "until" : "from",
			date_text(begun ? reservation->end_time : reservation->start_time).text));

	claim.from = reservation->start_time;
	if (!reservation->core_spec_cnt) {
		claim_without_core_list(live, claims, reservation, claim);
		return;
	}
	for (uint32_t i = 0; i < reservation->core_spec_cnt; i++) {
		const resv_core_spec_t *part = &reservation->core_spec[i];
		uint32_t node = live_node_called(live, part->node_name);

		claim.cores = part->core_id ? part->core_id : "";
		if (node < live->node_count)
			add_claim(&claims[node], claim);
	}
	claim_gpus_by_type(live, claims, reservation, claim);
}

void claim_by_reservations(struct live *live, struct claims *claims, time_t horizon)
{
	struct claim hidden = outright_claim(RESERVED, "by a reservation that PrivateData hides");

	for (uint32_t i = 0; live->reservations && i < live->reservations->record_count; i++) {
		const reserve_info_t *reservation = &live->reservations->reservation_array[i];

		if (reservation_meets(reservation, live->now, horizon))
			claim_reserved(live, claims, reservation);
	}
	if (!live_hides(live, PRIVATE_DATA_RESERVATIONS))
		return;
	hidden.unsure = true;
	BERTH_FOR_EACH_BIT(node, live->present, live->node_count)
		if (live->nodes->node_array[node].node_state & NODE_STATE_RES &&
		    !is_claimed(&claims[node], RESERVED, live->now))
			add_claim(&claims[node], hidden);
}
