/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When gathering may stop early. */
#ifndef BERTH_CONS_SELECT_SAMPLE_H
#define BERTH_CONS_SELECT_SAMPLE_H

#include "cons/select/context.h"

/* sample.c */
struct berth_sample {
	uint32_t quotas_met; /* classes */
	bool partial;
};

/* Starts a sample. False if the query's policy must see every node. */
bool berth_sample_begin(struct berth_search *search);

/* Counts the groups of the candidate list from `first` on. True once it has enough. */
bool berth_sample_count(struct berth_search *search, struct berth_sample *sample, uint32_t first);

/* The nodes of one word whose class has met its quota. */
uint64_t berth_sample_skipped_nodes(struct berth_search *search, uint32_t word);

#endif
