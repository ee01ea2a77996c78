/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/example.h"

static const struct {
	enum conf_file file;
	const char *text;
} example[] = {
	{ SLURM_CONF, "SelectType=select/cons_tres" },
	{ SLURM_CONF, "SelectTypeParameters=CR_Core_Memory" },
	{ SLURM_CONF, "SchedulerParameters=bf_window=2880,bf_resolution=300" },
	{ SLURM_CONF, "DefMemPerCPU=2000" },
	{ SLURM_CONF, "GresTypes=gpu" },
	{ SLURM_CONF, "NodeName=DEFAULT Sockets=2 ThreadsPerCore=1" },
	{ SLURM_CONF, "NodeName=cpu[001-896] CoresPerSocket=64 RealMemory=512000 Weight=10" },
	{ SLURM_CONF, "NodeName=mem[01-64] CoresPerSocket=64 RealMemory=2048000 Weight=20" },
	{ SLURM_CONF, "NodeName=gpu[01-64] CoresPerSocket=32 RealMemory=1024000 Weight=30 "
		      "Gres=gpu:a100:4" },
	{ SLURM_CONF, "PartitionName=batch Nodes=ALL MaxTime=2-00:00:00 Default=YES" },
	{ GRES_CONF, "NodeName=gpu[01-64] Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-31" },
	{ GRES_CONF, "NodeName=gpu[01-64] Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=32-63" },
};

void example_read(struct conf *conf)
{
	for (size_t i = 0; i < COUNT_OF(example); i++)
		conf_add_line(conf, example[i].file, (struct place){ EXAMPLE_NAME, i + 1 },
			      example[i].text);
}
