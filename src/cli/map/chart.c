/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/map/chart.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/live/model.h"
#include "cli/map/plans.h"
#include "cli/map/reservations.h"
#include "cli/map/states.h"
#include "cli/text.h"

/* The whole cluster, node by node. */
struct survey {
	struct live live;
	uint32_t minutes;
	struct claims *claims;
	struct node_use *uses;
	uint64_t *judged; /* have a use */
	uint64_t *public; /* are in a partition that admits everyone */
};

static void keep_if_more_open(struct survey *survey, uint32_t node, struct node_use use)
{
	if (berth_bits_test(survey->judged, node) && !is_more_open(&use, &survey->uses[node])) {
		node_use_free(&use);
		return;
	}
	node_use_free(&survey->uses[node]);
	survey->uses[node] = use;
	berth_bits_set(survey->judged, node);
}

static void judge_partition(struct survey *survey, const partition_info_t *info,
			    struct chart_partition *partition)
{
	struct live *live = &survey->live;
	struct ordinary_job job = ordinary_job_in(live, info, survey->minutes);
	/* A partition for the few does not open a node that is meant for all. */
	bool bars_public = is_for_members(info) && job.barrier.condition == FREE;
	struct ordinary_job outsider = job;

	if (bars_public)
		outsider.barrier = outright_claim(
			RESERVED, format_text("for the users of partition %s", info->name));
	BERTH_FOR_EACH_BIT(node, partition->nodes, live->node_count) {
		struct node_use use = judge_node(live, node, &survey->claims[node], &job);

		add_figures(&partition->figures, &use.figures);
		partition->node_count++;
		if (bars_public && berth_bits_test(survey->public, node)) {
			node_use_free(&use);
			use = judge_node(live, node, &survey->claims[node], &outsider);
		}
		keep_if_more_open(survey, node, use);
	}
}

static void judge_partitions(struct survey *survey, struct chart *chart,
			     const partition_info_t *infos, size_t count)
{
	const struct live *live = &survey->live;

	for (size_t i = 0; i < count; i++) {
		uint64_t *nodes = live_nodes_in(live, infos[i].nodes);

		*APPEND(chart->partitions, chart->partition_count) = (struct chart_partition){
			.name = infos[i].name,
			.up = infos[i].state_up == PARTITION_UP,
			.nodes = nodes,
		};
		if (!is_for_members(&infos[i]) &&
		    !(infos[i].flags & (PART_FLAG_ROOT_ONLY | PART_FLAG_REQ_RESV)))
			berth_bits_or(survey->public, survey->public, nodes, live->node_count);
	}
	for (size_t i = 0; i < count; i++)
		judge_partition(survey, &infos[i], &chart->partitions[i]);
}

static void judge_other_nodes(struct survey *survey)
{
	struct live *live = &survey->live;
	struct ordinary_job job = ordinary_job_in(live, NULL, survey->minutes);

	if (live->partitions)
		job.barrier = outright_claim(DOWN, "the node is in no partition");
	BERTH_FOR_EACH_BIT(node, live->present, live->node_count)
		if (!berth_bits_test(survey->judged, node))
			keep_if_more_open(survey, node,
					  judge_node(live, node, &survey->claims[node], &job));
}

/* Takes the group's nodes out of those judged, so that one on two switches is counted once. */
static void add_group(struct chart *chart, struct survey *survey, const struct live_switch *leaf)
{
	const struct live *live = &survey->live;
	struct chart_group group = { .name = leaf->name };

	BERTH_FOR_EACH_BIT(index, leaf->nodes, live->node_count) {
		const node_info_t *info = &live->nodes->node_array[index];

		if (!berth_bits_test(survey->judged, index))
			continue;
		berth_bits_clear(survey->judged, index);
		*APPEND(group.nodes, group.node_count) = (struct chart_node){
			.name = info->name,
			.comment = info->comment,
			.reason = info->reason,
			.index = (uint32_t)index,
			.up = berth_bits_test(live->up, index),
			.use = survey->uses[index],
		};
		add_figures(&group.figures, &survey->uses[index].figures);
		chart->estimated |= survey->uses[index].estimated;
	}
	if (!group.node_count)
		return;
	*APPEND(chart->groups, chart->group_count) = group;
	chart->node_count += group.node_count;
	add_figures(&chart->figures, &group.figures);
}

static const partition_info_t *partition_called(const struct live *live, const char *name)
{
	const partition_info_t *partition = live_partition(live, name);

	if (!live->partitions)
		refuse(EXIT_FAILURE, "PrivateData hides the partitions from you");
	if (!partition)
		refuse(EXIT_FAILURE, "there is no partition named '%s'", name);
	return partition;
}

static void begin_survey(struct survey *survey)
{
	struct live *live = &survey->live;

	live_model(live);
	survey->claims = allocated(calloc(live->node_count + 1, sizeof(*survey->claims)));
	survey->uses = allocated(calloc(live->node_count + 1, sizeof(*survey->uses)));
	survey->judged = live_nodes_in(live, NULL);
	survey->public = live_nodes_in(live, NULL);
	claim_by_reservations(live, survey->claims, latest_ordinary_end(live, survey->minutes));
	claim_by_state(live, survey->claims);
	claim_by_plans(live, survey->claims);
}

void chart_load(struct chart *chart, const struct chart_options *options)
{
	static struct survey survey;
	struct live *live = &survey.live;

	live_load(live);
	live_load_accounts(live, getuid());
	if (!live->nodes)
		refuse(EXIT_FAILURE, "PrivateData hides the nodes from you");

	const partition_info_t *only =
		options->partition ? partition_called(live, options->partition) : NULL;

	survey.minutes = options->minutes;
	begin_survey(&survey);
	*chart = (struct chart){ .cluster = live->conf->cluster_name,
				 .partition = options->partition,
				 .time = live->now };
	if (only)
		judge_partitions(&survey, chart, only, 1);
	else if (live->partitions)
		judge_partitions(&survey, chart, live->partitions->partition_array,
				 live->partitions->record_count);
	if (!only)
		judge_other_nodes(&survey);
	for (size_t i = 0; i < live->switch_count; i++)
		if (live->switches[i].level == 0)
			add_group(chart, &survey, &live->switches[i]);
	add_group(chart, &survey, &(struct live_switch){ .nodes = live->present });
}
