/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/cluster.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cli/text.h"

static void *read_array(FILE *file, size_t count, size_t size)
{
	void *array = allocated(calloc(count + 1, size));

	if (fread(array, size, count, file) != count)
		errx(EXIT_FAILURE, "the controller's list of nodes is cut short");
	return array;
}

static void find_classes(struct partition *partition, const struct cluster *cluster)
{
	for (uint32_t i = 0; i < partition->limits.nnodes; i++) {
		const struct node_size *size = &cluster->nodes[partition->nodes[i]];
		size_t found = 0;

		while (found < partition->nclasses &&
		       memcmp(&partition->classes[found].size, size, sizeof(*size)) != 0)
			found++;
		if (found == partition->nclasses)
			APPEND(partition->classes, partition->nclasses)->size = *size;
		partition->classes[found].count++;
	}
}

static int compare_partitions(const void *left, const void *right)
{
	const struct partition *a = left, *b = right;

	if (a->limits.is_default != b->limits.is_default)
		return a->limits.is_default ? -1 : 1;
	if (a->limits.nnodes != b->limits.nnodes)
		return a->limits.nnodes > b->limits.nnodes ? -1 : 1;
	return strcmp(a->name, b->name);
}

void cluster_read(struct cluster *cluster, FILE *file)
{
	uint32_t *count = read_array(file, 1, sizeof(*count));
	struct partition partition = { 0 };
	size_t capacity = 0;
	char *name = NULL;

	*cluster = (struct cluster){ .nnodes = *count };
	cluster->nodes = read_array(file, *count, sizeof(*cluster->nodes));
	while (fread(&partition.limits, sizeof(partition.limits), 1, file) == 1) {
		partition.nodes = read_array(file, partition.limits.nnodes, sizeof(uint32_t));
		if (getdelim(&name, &capacity, '\0', file) > 1 && partition.limits.nnodes) {
			partition.name = format_text("%s", name);
			find_classes(&partition, cluster);
			*APPEND(cluster->partitions, cluster->npartitions) = partition;
		} else {
			free(partition.nodes);
		}
		partition = (struct partition){ 0 };
	}
	if (cluster->npartitions)
		qsort(cluster->partitions, cluster->npartitions, sizeof(partition),
		      compare_partitions);
	fclose(file);
	free(name);
	free(count);
}

struct partition *find_partition(const struct cluster *cluster, const char *name)
{
	size_t length = strlen(name), matches = 0;
	struct partition *found = NULL;

	for (size_t i = 0; i < cluster->npartitions; i++) {
		struct partition *partition = &cluster->partitions[i];

		if (strcmp(partition->name, name) == 0)
			return partition;
		if (length && name[length - 1] == '+' && strlen(partition->name) > length &&
		    strncmp(partition->name, name, length - 1) == 0) {
			found = partition;
			matches++;
		}
	}
	return matches == 1 ? found : NULL;
}

void cluster_choose(struct cluster *cluster, const char *names)
{
	char *copy = names ? format_text("%s", names) : NULL, *rest = copy, *known = NULL;

	for (size_t i = 0; i < cluster->npartitions; i++) {
		cluster->partitions[i].is_chosen = !names;
		append_item(&known, ", ", cluster->partitions[i].name);
	}
	for (const char *name; (name = strsep(&rest, ","));) {
		struct partition *partition = find_partition(cluster, name);

		if (!partition)
			refuse(EXIT_FAILURE, "there is no partition '%s' with nodes, only %s", name,
			       known);
		partition->is_chosen = true;
	}
	free(known);
	free(copy);
}

uint32_t count_nodes(const struct partition *partition, struct node_size least)
{
	uint32_t count = 0;

	for (size_t i = 0; i < partition->nclasses; i++) {
		const struct node_size *size = &partition->classes[i].size;

		if (size->cpus >= least.cpus && size->megabytes >= least.megabytes &&
		    size->gpus >= least.gpus)
			count += partition->classes[i].count;
	}
	return count;
}

struct capacity used_capacity(const struct cluster *cluster)
{
	bool *is_counted = allocated(calloc(cluster->nnodes, sizeof(*is_counted)));
	struct capacity capacity = { 0 };

	for (size_t i = 0; i < cluster->npartitions; i++) {
		const struct partition *partition = &cluster->partitions[i];

		for (uint32_t j = 0; partition->has_jobs && j < partition->limits.nnodes; j++) {
			uint32_t node = partition->nodes[j];

			if (is_counted[node])
				continue;
			is_counted[node] = true;
			capacity.nodes++;
			capacity.cpus += cluster->nodes[node].cpus;
			capacity.gpus += cluster->nodes[node].gpus;
		}
	}
	free(is_counted);
	return capacity;
}
