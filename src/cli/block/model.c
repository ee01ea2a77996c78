/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Models the toruses, from a live cluster or from a file alone. */
#include "cli/block/block.h"

#include <berth/hostlist.h>

#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"

#define COMMENT "Block="

bool runs_torus(const struct live *live)
{
	return strcmp(live->conf->select_type, "select/berth_torus") == 0;
}

static bool read_beside(const char *slurm_conf, const char *name, struct berth_conf **conf,
			struct berth_conf_error *error)
{
	char *path = path_beside(slurm_conf, name);

	*conf = berth_conf_read(path, error);
	free(path);
	return *conf || error->no_file;
}

struct berth_site *site_beside(const char *slurm_conf, const char *const *names, uint32_t count,
			       struct berth_conf_error *error)
{
	struct berth_conf *berth = NULL;
	struct berth_conf *bluegene = NULL;
	struct berth_site *site = NULL;

	if (read_beside(slurm_conf, "berth.conf", &berth, error) &&
	    read_beside(slurm_conf, "bluegene.conf", &bluegene, error))
		site = berth_site_create(
			&(struct berth_site_source){ berth, bluegene, names, count }, error);
	berth_conf_destroy(berth);
	berth_conf_destroy(bluegene);
	return site;
}

static void furnish(struct floor *floor, const uint64_t *up)
{
	size_t count = floor->site->node_count;

	floor->yard = allocated(berth_yard_create(floor->site));
	floor->up = allocated(berth_bits_create(count));
	floor->usable = allocated(berth_bits_create(count));
	berth_bits_and(floor->up, floor->site->nodes, up, count);
	berth_bits_copy(floor->usable, floor->up, count);
}

void floor_add(struct floor *floor, uint32_t id, const struct berth_placement *place)
{
	struct tenant *tenant = allocated(malloc(sizeof(*tenant)));

	*tenant = (struct tenant){ id, *place };
	*APPEND(floor->tenants, floor->tenant_count) = tenant;
	allocated((void *)berth_yard_add(floor->yard, tenant, place));
}

static void read_state(struct floor *floor)
{
	char *path = format_text("%s/" BERTH_TORUS_FOLDER "/" BERTH_TORUS_STATE,
				 floor->live->conf->state_save_location);
	FILE *file = fopen(path, "r");
	char *text = NULL;
	uint32_t dropped;

	floor->state_unread = !file || getdelim(&text, &(size_t){ 0 }, '\0', file) < 0 ||
			      berth_yard_restore(floor->yard, text, &dropped);
	if (file)
		fclose(file);
	free(text);
	free(path);
}

static void add_job(struct floor *floor, const slurm_job_info_t *job, uint64_t *known)
{
	uint32_t state = job->job_state & JOB_STATE_BASE;
	struct berth_placement place;

	if ((state != JOB_RUNNING && state != JOB_SUSPENDED) || !job->system_comment ||
	    !starts_with(job->system_comment, COMMENT))
		return;

	const char *start = job->system_comment + strlen(COMMENT);
	char *name = allocated(strndup(start, strcspn(start, " ")));

	if (!berth_placement_parse(floor->site, name, &place)) {
		uint64_t *nodes = nodes_of_block(floor, &place.block);

		floor_add(floor, JOB_ID(job), &place);
		if (!(job->job_state & JOB_CONFIGURING))
			berth_yard_obey(floor->yard,
					&(struct berth_order){ BERTH_ORDER_BOOTED, place, 0 });
		berth_bits_or(known, known, nodes, floor->site->node_count);
		free(nodes);
	}
	free(name);
}

void floor_from_cluster(struct floor *floor, const struct live *live)
{
	const char *own_conf = getenv("SLURM_CONF");
	struct berth_conf_error error;

	if (!runs_torus(live))
		refuse(EXIT_FAILURE,
		       "this cluster runs %s, not select/berth_torus; --conf tries a file",
		       live->conf->select_type);
	if (!live->nodes)
		refuse(EXIT_FAILURE, "PrivateData hides the nodes from you");

	const char **names = allocated(calloc(live->node_count + 1, sizeof(char *)));
	uint64_t *known = allocated(berth_bits_create(live->node_count));

	BERTH_FOR_EACH_BIT(node, live->present, live->node_count)
		names[node] = live->nodes->node_array[node].name;
	floor->live = live;
	floor->site = site_beside(own_conf ? own_conf : live->conf->slurm_conf, names,
				  live->node_count, &error);
	if (!floor->site)
		refuse(EXIT_FAILURE, "%s", error.text);
	furnish(floor, live->up);
	read_state(floor);
	for (uint32_t i = 0; i < live->jobs->record_count; i++)
		add_job(floor, &live->jobs->job_array[i], known);
	for (uint32_t node = 0; node < live->node_count; node++) {
		uint32_t state = live->nodes->node_array[node].node_state;

		if (!berth_bits_test(known, node) &&
		    ((state & NODE_STATE_BASE) != NODE_STATE_IDLE || state & NODE_STATE_COMPLETING))
			berth_bits_clear(floor->usable, node);
	}
	free(known);
	free(names);
}

static char **name_midplanes(const char *dims, uint32_t *count)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	const char *rest = dims;
	struct berth_point size;
	bool valid = !berth_point_parse(&size, &rest) && !*rest && size.rank == BERTH_BGQ_DIMS;

	for (uint32_t d = 0; valid && d < size.rank; d++)
		valid = size.at[d] && size.at[d] < sizeof(digits);
	if (!valid)
		refuse(EXIT_USAGE,
		       "--dims takes four numbers from 1 to 36, such as 2x3x4x4, not '%s'", dims);
	*count = berth_point_volume(&size);

	char **names = allocated(calloc(*count, sizeof(char *)));

	for (uint32_t node = 0; node < *count; node++) {
		names[node] = format_text("bgq....");
		for (uint32_t d = size.rank, left = node; d--; left /= size.at[d])
			names[node][strlen("bgq") + d] = digits[left % size.at[d]];
	}
	return names;
}

void floor_from_file(struct floor *floor, const char *path, const char *dims)
{
	struct berth_conf_error error;
	struct berth_site_source source = { 0 };
	char **names = dims ? name_midplanes(dims, &source.node_count) : NULL;
	struct berth_conf *conf = berth_conf_read(path, &error);

	if (!dims && berth_conf_find(conf, "IONodesPerMP Numpsets MPs BPs"))
		refuse(EXIT_USAGE,
		       "%s: a bluegene.conf does not say how large the machine is; add --dims",
		       path);
	source.names = (const char *const *)names;
	*(dims ? &source.bluegene : &source.berth) = conf;
	floor->site = conf ? berth_site_create(&source, &error) : NULL;
	if (!floor->site)
		refuse(EXIT_FAILURE, "%s", error.text);
	furnish(floor, floor->site->nodes);
	berth_conf_destroy(conf);
	for (uint32_t node = 0; node < source.node_count; node++)
		free(names[node]);
	free(names);
}

char *place_name(const struct floor *floor, const struct berth_placement *place)
{
	return allocated(berth_placement_name(floor->site, place));
}

uint64_t *nodes_of_block(const struct floor *floor, const struct berth_block *block)
{
	uint64_t *nodes = allocated(berth_bits_create(floor->site->node_count));
	uint64_t *cells = allocated(berth_bits_create(berth_site_torus(floor->site, block)->cells));

	berth_site_add_nodes(floor->site, block, cells, nodes);
	free(cells);
	return nodes;
}

char *node_list(const struct floor *floor, const struct berth_block *block)
{
	const struct berth_site *site = floor->site;
	uint64_t *nodes = nodes_of_block(floor, block);
	size_t room = berth_bits_count(nodes, site->node_count) + 1;
	char **names = allocated(calloc(room, sizeof(char *)));
	uint32_t *order = allocated(calloc(room, sizeof(uint32_t)));
	uint32_t count = 0;

	BERTH_FOR_EACH_BIT(node, nodes, site->node_count) {
		names[count] = site->names[node];
		order[count] = count;
		count++;
	}

	struct berth_hostlist *list =
		allocated(berth_hostlist_create((const char *const *)names, count));
	char *text = format_text("%s", berth_hostlist_format(list, order, count));

	berth_hostlist_destroy(list);
	free(order);
	free(names);
	free(nodes);
	return text;
}
