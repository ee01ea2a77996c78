/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a site from its files, and destroys it. */
#include <berth/torus_site.h>

#include <stdlib.h>
#include <string.h>

#include "core/out_of_memory.h"
#include "torus/config/berth_conf.h"
#include "torus/config/bluegene_conf.h"
#include "torus/config/build.h"

static bool copy_names(struct berth_site *site, const struct berth_site_source *source)
{
	site->names = calloc(source->node_count + 1, sizeof(char *));
	if (!site->names)
		return false;
	site->node_count = source->node_count;
	for (uint32_t node = 0; node < source->node_count; node++)
		if (source->names[node] && !(site->names[node] = strdup(source->names[node])))
			return false;
	return true;
}

static bool collect_nodes(struct berth_site *site)
{
	site->nodes = berth_bits_create(site->node_count);
	for (uint32_t i = 0; site->nodes && i < site->pod_count; i++) {
		struct berth_pod *pod = &site->pods[i];

		pod->in_a_row = true;
		for (uint32_t cell = 0; cell < pod->torus->cells; cell++) {
			uint32_t node = pod->nodes[cell];

			pod->in_a_row &= node != BERTH_HOLE && node - cell == pod->nodes[0];
			if (node != BERTH_HOLE)
				berth_bits_set(site->nodes, node);
		}
	}
	return site->nodes;
}

static struct berth_conf_pair whole_file(const struct berth_site_source *source)
{
	return (struct berth_conf_pair){ .path = source->berth ? source->berth->path
							       : "berth.conf" };
}

static bool read_berth_conf(struct berth_site *site, const struct berth_site_source *source,
			    struct berth_conf_error *error)
{
	struct berth_conf_pair file = whole_file(source);
	const struct berth_conf_pair *program = berth_conf_find(source->berth, "BootProgram");

	if (!site || (source->names && !copy_names(site, source)) ||
	    !berth_copy_setting(&site->boot_program, program))
		return berth_conf_fail(&file, error, BERTH_OUT_OF_MEMORY);
	if (site->boot_program && *site->boot_program != '/')
		return berth_conf_fail(program, error, "BootProgram must be a full path");
	return !source->berth || berth_read_toruses(site, source, error);
}

bool berth_site_check_conf(const struct berth_conf *berth, struct berth_conf_error *error)
{
	struct berth_site *site = calloc(1, sizeof(*site));
	bool good = read_berth_conf(site, &(struct berth_site_source){ .berth = berth }, error);

	berth_site_destroy(site);
	return good;
}

static bool assemble(struct berth_site *site, const struct berth_site_source *source,
		     struct berth_conf_error *error)
{
	struct berth_conf_pair file = whole_file(source);

	if (!read_berth_conf(site, source, error))
		return false;
	if (!site->pod_count && !source->bluegene)
		return berth_conf_fail(
			&file, error,
			"no torus is described: write a line such as \"Torus=pod Dims=8x8x8 Kind=ring Nodes=n[0-511]\", or a bluegene.conf");
	if (!site->pod_count && !berth_read_bluegene(site, source->bluegene, error))
		return false;
	return collect_nodes(site) || berth_conf_fail(&file, error, BERTH_OUT_OF_MEMORY);
}

struct berth_site *berth_site_create(const struct berth_site_source *source,
				     struct berth_conf_error *error)
{
	struct berth_site *site = calloc(1, sizeof(*site));

	if (assemble(site, source, error))
		return site;
	berth_site_destroy(site);
	return NULL;
}

void berth_site_destroy(struct berth_site *site)
{
	if (!site)
		return;
	for (uint32_t i = 0; i < site->pod_count; i++) {
		free(site->pods[i].name);
		berth_torus_destroy(site->pods[i].torus);
		free(site->pods[i].nodes);
		free(site->pods[i].blocks);
	}
	for (uint32_t node = 0; node < site->node_count; node++)
		free(site->names[node]);
	berth_torus_destroy(site->midplane);
	free(site->pods);
	free(site->names);
	free(site->nodes);
	free(site->boot_program);
	for (uint32_t i = 0; i < site->block_image_count; i++)
		free(site->block_images[i]);
	free(site->block_images);
	free(site->image);
	free(site->reboot_qos);
	free(site);
}
