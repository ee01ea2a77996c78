/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef BERTH_SLURM_ALPS_COMMENT_H
#define BERTH_SLURM_ALPS_COMMENT_H

/* A job's SystemComment begins so. The SPANK plugin reads the id that follows. */
#define RESERVATION_LABEL "resId="

#endif
