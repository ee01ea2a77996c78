/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where ALPS's programs are, and on what terms they are run. */
#ifndef BERTH_APBASIL_LINK_H
#define BERTH_APBASIL_LINK_H

#include <berth/basil_conf.h>

#include "system/program.h"

struct alps_link {
	struct berth_cray_conf conf;
	int stop_fd;  /* once it is readable, the program is killed; or NO_FD */
	int lease_fd; /* stays open in the program; or NO_FD */
};

#endif
