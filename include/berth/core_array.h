/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * core_array: a set of cores for each node, in one block of memory.
 *
 * Each node's set is a bitstring that starts on a word, indexed by core within
 * the node. A node with no cores is a hole, and has no set. Operations on
 * several arrays need them all to have the same shape. Destinations come first
 * and may be a source too.
 */
#ifndef BERTH_CORE_ARRAY_H
#define BERTH_CORE_ARRAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct berth_core_array;

/* An empty array in which node n has cores[n] cores; NULL if that is too much memory. */
struct berth_core_array *berth_core_array_create(const uint32_t *cores, size_t nodes);

/* Accepts NULL. */
void berth_core_array_destroy(struct berth_core_array *array);

/* How many nodes it was made for, holes included. */
size_t berth_core_array_nodes(const struct berth_core_array *array);

/* The size of a node's set: 0 for a hole. */
uint32_t berth_core_array_cores(const struct berth_core_array *array, size_t node);

/* A node's set, to read or to change; NULL for a hole. It lasts as long as the array. */
uint64_t *berth_core_array_node(const struct berth_core_array *array, size_t node);

/* Adds a node's set to `cores`, a bitstring of its size. */
void berth_core_array_add_to(uint64_t *cores, const struct berth_core_array *array, size_t node);

/* Empties every set. */
void berth_core_array_clear(struct berth_core_array *array);
/* Overwrites every set. */
void berth_core_array_copy(struct berth_core_array *to, const struct berth_core_array *from);

/* The members of all the sets together. */
size_t berth_core_array_count(const struct berth_core_array *array);

/* Node by node: the complement, the intersection, `a` less `b`, and the union. */
void berth_core_array_not(struct berth_core_array *to, const struct berth_core_array *from);
void berth_core_array_and(struct berth_core_array *to, const struct berth_core_array *a,
			  const struct berth_core_array *b);
void berth_core_array_and_not(struct berth_core_array *to, const struct berth_core_array *a,
			      const struct berth_core_array *b);
void berth_core_array_or(struct berth_core_array *to, const struct berth_core_array *a,
			 const struct berth_core_array *b);

/*
 * The flat form is one bitstring for the whole cluster: the nodes' sets end to
 * end, with no padding. Each conversion overwrites all of its destination.
 */
size_t berth_core_array_flat_size(const struct berth_core_array *array);
void berth_core_array_from_flat(struct berth_core_array *array, const uint64_t *flat);
void berth_core_array_to_flat(const struct berth_core_array *array, uint64_t *flat);

/*
 * Writes the sets that are not empty, as in "0:0-3,8 5:1" for nodes 0 and 5,
 * as snprintf() would, and returns the whole length.
 */
size_t berth_core_array_format(char *text, size_t room, const struct berth_core_array *array);

#ifdef __cplusplus
}
#endif

#endif
