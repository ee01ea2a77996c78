/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the notes that apbasil/comment.h describes. */
#ifndef BERTH_SLURM_ALPS_NOTE_H
#define BERTH_SLURM_ALPS_NOTE_H

/* A copy, for xfree(), with this cause as its note, or with none for NULL. Never NULL. */
char *with_note(const char *comment, const char *cause);

#endif
