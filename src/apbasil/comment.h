/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The first line of a job's SystemComment, which the select plugin writes, and
 * the SPANK plugin and `berth why` read:
 *
 *	resId=7
 *	resId=none (waiting for ALPS: RESERVE failed: ...)
 */
#ifndef BERTH_APBASIL_COMMENT_H
#define BERTH_APBASIL_COMMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Gives the same id to the job itself. */
#define RESERVATION_VARIABLE "BASIL_RESERVATION_ID"

#define RESERVATION_LABEL "resId="
#define WAIT_LABEL "waiting for ALPS: "
/* A cause that begins so keeps every job from starting. */
#define NO_INVENTORY "no recent inventory"

/* Whether the select plugin wrote it. Here and below, the comment may be NULL. */
static inline bool comment_is_labelled(const char *comment)
{
	return comment && !strncmp(comment, RESERVATION_LABEL, strlen(RESERVATION_LABEL));
}

/* The id, or 0. */
static inline uint32_t comment_reservation(const char *comment)
{
	return comment_is_labelled(comment) ? strtoul(comment + strlen(RESERVATION_LABEL), NULL, 10)
					    : 0;
}

/* Why the job waits for ALPS, and that text's length; NULL if the comment does not say. */
static inline const char *comment_wait(const char *comment, int *length)
{
	static const char opening[] = " (" WAIT_LABEL;
	const char *rest = comment_is_labelled(comment) ? comment + strcspn(comment, " \n") : "";

	if (strncmp(rest, opening, strlen(opening)) != 0)
		return NULL;
	rest += strlen(opening);
	*length = (int)strcspn(rest, "\n");
	*length -= *length && rest[*length - 1] == ')';
	return rest;
}

#endif
