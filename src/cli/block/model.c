/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Models the toruses, from a live cluster or from a file alone. */

#include "cli/block/model.h"

#include <berth/hostlist.h>

#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include <berth/torus_command.h>

#include "cli/text.h"
#include "torus/alloc/comment.h"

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

static void start_empty(struct block_model *model, const uint64_t *up)
{
	size_t count = model->site->node_count;

	model->table = allocated(berth_block_table_create(model->site));
	model->up = allocated(berth_bits_create(count));
	model->usable = allocated(berth_bits_create(count));
	berth_bits_and(model->up, model->site->nodes, up, count);
	berth_bits_copy(model->usable, model->up, count);
}

void model_add_job(struct block_model *model, uint32_t id, const struct berth_placement *place)
{
	struct block_job *job = allocated(malloc(sizeof(*job)));

	*job = (struct block_job){ id, *place };
	*APPEND(model->jobs, model->job_count) = job;
	allocated((void *)berth_block_table_add(model->table, job, place));
}

static void read_state(struct block_model *model)
{
	char *path = format_text("%s/" BERTH_TORUS_FOLDER "/" BERTH_TORUS_STATE,
				 model->live->conf->state_save_location);
	FILE *file = fopen(path, "r");
	char *text = NULL;
	uint32_t dropped;

	model->state_unread = !file || getdelim(&text, &(size_t){ 0 }, '\0', file) < 0 ||
			      berth_block_table_restore(model->table, text, &dropped);
	if (file)
		fclose(file);
	free(text);
	free(path);
}

bool holds_nodes(const slurm_job_info_t *job)
{
	uint32_t state = base_state(job);

	return state == JOB_RUNNING || state == JOB_SUSPENDED;
}

void model_add_failures(const struct block_model *model, const slurm_job_info_t *job)
{
	const char *failed = berth_comment_value(job->system_comment, BERTH_COMMENT_FAILED);

	if (failed)
		berth_failures_parse(model->table, failed);
}

static bool place_in_comment(const struct block_model *model, const slurm_job_info_t *job,
			     const char *key, struct berth_placement *place)
{
	const char *start = berth_comment_value(job->system_comment, key);
	char *name = start ? allocated(strndup(start, strcspn(start, " "))) : NULL;
	bool found = name && !berth_placement_parse(model->site, name, place);

	free(name);
	return found;
}

static void add_job(struct block_model *model, const slurm_job_info_t *job, uint64_t *known)
{
	struct berth_placement place;

	if (is_waiting(job) && job->priority &&
	    place_in_comment(model, job, BERTH_COMMENT_PLANNED, &place))
		model->plan = (struct block_plan){ JOB_ID(job), job->start_time, place };
	if (!holds_nodes(job) || !place_in_comment(model, job, BERTH_COMMENT_BLOCK, &place))
		return;

	uint64_t *nodes = nodes_of_block(model, &place.block);

	model_add_job(model, JOB_ID(job), &place);
	model_add_failures(model, job);
	if (!(job->job_state & JOB_CONFIGURING))
		berth_block_table_apply(model->table, &(struct berth_block_command){
							      BERTH_COMMAND_BOOTED, place, 0 });
	berth_bits_or(known, known, nodes, model->site->node_count);
	free(nodes);
}

void model_from_cluster(struct block_model *model, const struct live *live)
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
	model->live = live;
	model->site = site_beside(own_conf ? own_conf : live->conf->slurm_conf, names,
				  live->node_count, &error);
	if (!model->site)
		refuse(EXIT_FAILURE, "%s", error.text);
	start_empty(model, live->up);
	read_state(model);
	for (uint32_t i = 0; i < live->jobs->record_count; i++)
		add_job(model, &live->jobs->job_array[i], known);
	for (uint32_t node = 0; node < live->node_count; node++) {
		uint32_t state = live->nodes->node_array[node].node_state;

		if (!berth_bits_test(known, node) &&
		    ((state & NODE_STATE_BASE) != NODE_STATE_IDLE || state & NODE_STATE_COMPLETING))
			berth_bits_clear(model->usable, node);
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

void model_from_file(struct block_model *model, const char *path, const char *dims)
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
	model->site = conf ? berth_site_create(&source, &error) : NULL;
	if (!model->site)
		refuse(EXIT_FAILURE, "%s", error.text);
	start_empty(model, model->site->nodes);
	berth_conf_destroy(conf);
	for (uint32_t node = 0; node < source.node_count; node++)
		free(names[node]);
	free(names);
}

const struct block_job *named_job(const struct block_model *model, const char *id)
{
	if (!id)
		refuse(EXIT_USAGE, "run this inside a job, or give --job");

	uint64_t number = parse_number("--job", id, 1, UINT32_MAX);

	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i]->id == number)
			return model->jobs[i];
	refuse(EXIT_FAILURE, "job %s is not running in a block", id);
}

char *place_name(const struct block_model *model, const struct berth_placement *place)
{
	return allocated(berth_placement_name(model->site, place));
}

uint64_t *nodes_of_block(const struct block_model *model, const struct berth_block *block)
{
	uint64_t *nodes = allocated(berth_bits_create(model->site->node_count));
	uint64_t *cells = allocated(berth_bits_create(berth_site_torus(model->site, block)->cells));

	berth_site_add_nodes(model->site, block, cells, nodes);
	free(cells);
	return nodes;
}

char *host_list_of(const struct block_model *model, const uint64_t *nodes)
{
	const struct berth_site *site = model->site;
	size_t room = berth_bits_count(nodes, site->node_count) + 1;
	char **names = allocated(calloc(room, sizeof(char *)));
	uint32_t *indexes = allocated(calloc(room, sizeof(uint32_t)));
	uint32_t count = 0;

	BERTH_FOR_EACH_BIT(node, nodes, site->node_count) {
		names[count] = site->names[node];
		indexes[count] = count;
		count++;
	}

	struct berth_hostlist *list =
		allocated(berth_hostlist_create((const char *const *)names, count));
	char *text = format_text("%s", berth_hostlist_format(list, indexes, count));

	berth_hostlist_destroy(list);
	free(indexes);
	free(names);
	return text;
}

char *node_list(const struct block_model *model, const struct berth_block *block)
{
	uint64_t *nodes = nodes_of_block(model, block);
	char *text = host_list_of(model, nodes);

	free(nodes);
	return text;
}
