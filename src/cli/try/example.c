/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cluster that is tried when the user names none: small, so that stock gets through days. */
#include "cli/try/site.h"

static const struct {
	enum conf_file file;
	const char *text;
} example[] = {
	{ SLURM_CONF, "SelectType=select/cons_tres" },
	{ SLURM_CONF, "SelectTypeParameters=CR_Core_Memory" },
	{ SLURM_CONF, "SchedulerParameters=bf_interval=300,bf_window=2880,bf_max_job_test=50" },
	{ SLURM_CONF, "DefMemPerCPU=2000" },
	{ SLURM_CONF, "GresTypes=gpu" },
	{ SLURM_CONF, "NodeName=DEFAULT Sockets=2 ThreadsPerCore=1 CoresPerSocket=32" },
	{ SLURM_CONF, "NodeName=cpu[01-44] RealMemory=256000 Weight=10" },
	{ SLURM_CONF, "NodeName=mem[1-4] RealMemory=1024000 Weight=20" },
	{ SLURM_CONF, "NodeName=gpu[01-16] RealMemory=512000 Gres=gpu:a100:4" },
	{ SLURM_CONF,
	  "PartitionName=cpu Nodes=cpu[01-44],mem[1-4] MaxTime=2-00:00:00 Default=YES" },
	{ SLURM_CONF, "PartitionName=gpu Nodes=gpu[01-16] MaxTime=1-00:00:00" },
	{ GRES_CONF, "NodeName=gpu[01-16] Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-31" },
	{ GRES_CONF, "NodeName=gpu[01-16] Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=32-63" },
};

void example_read(struct conf *conf)
{
	for (size_t i = 0; i < COUNT_OF(example); i++)
		conf_add_line(conf, example[i].file, (struct place){ EXAMPLE_NAME, i + 1 },
			      example[i].text);
}
