/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * torus_site: a cluster's toruses as berth.conf or bluegene.conf describes them,
 * which node is where, and the names of blocks.
 *
 * A block is named like "pod:0-1x6-1x0+2:MMT": the machine, its positions in each
 * dimension (6-1 wraps; + joins ranges) and its connections. ":N04-N07" after that
 * makes it a small block, and "/00000x11111" names cnodes inside it.
 */
#ifndef BERTH_TORUS_SITE_H
#define BERTH_TORUS_SITE_H

#include <berth/conf.h>
#include <berth/torus_cnodes.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BERTH_HOLE UINT32_MAX
#define BERTH_BGQ_DIMS 4

enum berth_layout_mode {
	BERTH_STATIC,
	BERTH_OVERLAP,
	BERTH_DYNAMIC,
};

/* One machine. A block's `machine` is its place among the site's pods. */
struct berth_pod {
	char *name;
	struct berth_torus *torus;
	uint32_t *nodes; /* for each cell; BERTH_HOLE if it has none */
	bool in_a_row;	 /* its cells are consecutive nodes */
	enum berth_layout_mode layout;
	uint32_t block_count; /* configured ones */
	struct berth_block *blocks;
};

/* Read-only. */
struct berth_site {
	uint32_t pod_count;
	struct berth_pod *pods;
	uint32_t node_count;
	char **names;	 /* NULL where the cluster has no node */
	uint64_t *nodes; /* those that are in some pod */
	char *boot_program;

	/* From bluegene.conf: there is then one pod, and its cells are midplanes. */
	struct berth_torus *midplane; /* NULL without that file */
	uint32_t smallest_block;      /* cnodes */
	uint32_t max_error_ratio;     /* per cent */
	bool sub_blocks;
	char *image, *reboot_qos;
	uint32_t block_image_count;
	char **block_images; /* of the first so many configured blocks; NULL where `image` applies
			      */
};

/* Where a job is: a block, or a box of cnodes in a block that it shares. */
struct berth_placement {
	struct berth_block block;
	struct berth_cnode_box box;
};

struct berth_site_source {
	const struct berth_conf *berth, *bluegene; /* either may be NULL */
	const char *const *names; /* the cluster's nodes; if NULL, those that berth.conf lists */
	uint32_t node_count;
};

/* NULL, with *error filled in, if the files are wrong or memory is short. */
struct berth_site *berth_site_create(const struct berth_site_source *source,
				     struct berth_conf_error *error);

/* Accepts NULL. */
void berth_site_destroy(struct berth_site *site);

/* Judges the keys and values of a berth.conf by itself. It need not describe a torus. */
bool berth_site_check_conf(const struct berth_conf *berth, struct berth_conf_error *error);

/* The torus that the block lies in. */
static inline struct berth_torus *berth_site_torus(const struct berth_site *site,
						   const struct berth_block *block)
{
	return site->pods[block->machine].torus;
}

/* The cells of a pod that are in a set of nodes. */
void berth_pod_cells(const struct berth_pod *pod, uint64_t *cells, const uint64_t *nodes);

/* Adds a block's nodes to a set; `cells` is room for a set of its pod's. False if it has a hole. */
bool berth_site_add_nodes(const struct berth_site *site, const struct berth_block *block,
			  uint64_t *cells, uint64_t *nodes);

/* The least number of nodes from `least` up that a block can have with this spec, or 0. */
uint32_t berth_site_next_size(const struct berth_site *site, const struct berth_block_spec *spec,
			      uint32_t least);

/* The cnodes that a job gets if it needs `count`. Only for a site with midplanes. */
uint32_t berth_site_round_cnodes(const struct berth_site *site, uint32_t count);

/* What the block boots: its own MloaderImage, or else the file's, or else NULL. */
const char *berth_site_image(const struct berth_site *site, const struct berth_block *block);

/* The cnodes that a placement has in each of its midplanes. */
struct berth_cnode_box berth_placement_box(const struct berth_placement *placement);

/* The name, for the caller to free; NULL if memory is short. */
char *berth_placement_name(const struct berth_site *site, const struct berth_placement *placement);

/* What users are told of a block, as "0x6x0", "2x4x2" and "MMT". */
struct berth_block_facts {
	char start[BERTH_POINT_TEXT], geometry[BERTH_POINT_TEXT], conn[BERTH_MAX_DIMS + 1];
};

/* Writes those texts for a block. */
struct berth_block_facts berth_block_facts(const struct berth_site *site,
					   const struct berth_block *block);

/* Prints a block's midplanes in Blue Gene's way: "0000x0013" or "0000,0002". */
void berth_print_midplanes(FILE *out, const struct berth_site *site,
			   const struct berth_block *block);

/*
 * Reads a name, in which the connections may be left out, or a list of nodes. With
 * midplanes also "bgq[0000x0013]", "bgq0123[00000x11111]" for cnodes, and
 * "bgq0000[0-3]" for the small block over some I/O nodes. Returns the cause of a
 * failure, a constant text, or else NULL.
 */
const char *berth_placement_parse(const struct berth_site *site, const char *text,
				  struct berth_placement *placement);

#ifdef __cplusplus
}
#endif

#endif
