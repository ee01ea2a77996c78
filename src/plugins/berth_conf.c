/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reports mistakes in berth.conf, also under a plugin that takes nothing from it. */
#include "berth_conf.h"

#include <berth/torus_site.h>

void report_conf_mistakes(void)
{
	char *path = get_extra_conf_path("berth.conf");
	struct berth_conf_error problem;
	struct berth_conf *conf = berth_conf_read(path, &problem);

	if (conf ? !berth_site_check_conf(conf, &problem) : !problem.no_file)
		error("berth: %s", problem.text);
	berth_conf_destroy(conf);
	xfree(path);
}
