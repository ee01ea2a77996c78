/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the values that berth.conf and bluegene.conf have in common. */
#include "torus/config/settings.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

uint32_t berth_dim_called(char name, uint32_t rank)
{
	static const char letters[] = "AXYZ";

	for (uint32_t d = 0; d < rank; d++)
		if (name == (char)('1' + d) ||
		    (rank == BERTH_BGQ_DIMS && toupper((unsigned char)name) == letters[d]))
			return d;
	return rank;
}

bool berth_read_conn(const struct berth_conf_pair *pair, uint32_t rank,
		     struct berth_block_spec *spec, struct berth_conf_error *error)
{
	const char *text = pair->value;

	if (!berth_conn_parse(spec, &text) && !*text && spec->conn_count <= rank)
		return true;
	return berth_conf_fail(pair, error,
			       "%s=%s: expected TORUS or MESH, once or for each of %u dimensions",
			       pair->key, pair->value, rank);
}

static bool deny_passthrough(const struct berth_conf_pair *pair, struct berth_grid *grid,
			     struct berth_conf_error *error)
{
	for (const char *word = pair->value; *(word += strspn(word, ", "));) {
		size_t length = strcspn(word, ", ");
		bool all = length == 3 && !strncasecmp(word, "ALL", length);
		uint32_t named = length == 1 ? berth_dim_called(*word, grid->rank) : grid->rank;

		if (!all && named == grid->rank)
			return berth_conf_fail(pair, error, "%s=%s: expected ALL, or a list of %s",
					       pair->key, pair->value,
					       grid->rank == BERTH_BGQ_DIMS ? "A, X, Y and Z"
									    : "dimensions, from 1");
		for (uint32_t d = 0; d < grid->rank; d++)
			grid->dims[d].no_passthrough |= all || d == named;
		word += length;
	}
	return true;
}

bool berth_read_wiring(const struct berth_conf_pair *pair, struct berth_grid *grid,
		       struct berth_conf_error *error)
{
	struct berth_block_spec spec;

	if (berth_conf_is(pair, "DenyPassthrough"))
		return deny_passthrough(pair, grid, error);
	if (!berth_conf_is(pair, "DefaultConnType"))
		return true;
	if (!berth_read_conn(pair, grid->rank, &spec, error))
		return false;
	for (uint32_t d = 0; d < grid->rank; d++)
		grid->dims[d].mesh_by_default = spec.conn[d] == BERTH_CONN_MESH;
	return true;
}

bool berth_read_layout(const struct berth_conf_pair *pair, enum berth_layout_mode *layout,
		       struct berth_conf_error *error)
{
	unsigned position = *layout;

	if (pair && !berth_conf_choice(pair, "STATIC OVERLAP DYNAMIC", &position, error))
		return false;
	*layout = position;
	return true;
}

static bool has_one_value(const struct berth_conf *conf, const char *keys,
			  struct berth_conf_error *error)
{
	const struct berth_conf_pair *first = NULL;

	for (size_t i = 0; i < conf->npairs; i++) {
		const struct berth_conf_pair *pair = &conf->pairs[i];

		if (!berth_conf_is(pair, keys))
			continue;
		if (!first)
			first = pair;
		if (strcmp(first->value, pair->value) != 0)
			return berth_conf_fail(pair, error, "%s is given twice: line %lu has %s=%s",
					       pair->key, first->line, first->key, first->value);
	}
	return true;
}

bool berth_check_repeats(const struct berth_conf *conf, const char *const *settings,
			 struct berth_conf_error *error)
{
	for (; *settings; settings++)
		if (!has_one_value(conf, *settings, error))
			return false;
	return true;
}

bool berth_check_block_line(const struct berth_conf_line *line, const char *block_keys,
			    const char *own_keys, struct berth_conf_error *error)
{
	bool in_block = false;

	for (size_t i = 0; i < line->npairs; i++) {
		const struct berth_conf_pair *pair = &line->pairs[i];

		if (berth_conf_is(pair, block_keys))
			in_block = true;
		else if (in_block && !berth_conf_is(pair, own_keys))
			return berth_conf_fail(
				pair, error,
				"%s cannot be set for one block; give it a line of its own",
				pair->key);
	}
	return true;
}
