berth(1)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

berth - try, check and inspect Berth's select plugins for Slurm

# SYNOPSIS

*berth* _command_ [_argument_...]

*berth* [_command_] *--help* | *--version*

# DESCRIPTION

Berth is a suite of select plugins for an unmodified Slurm. *berth* is the command that goes with
them. It is built for one version of Slurm, which *--version* names.

# COMMANDS

## try [SLURM_CONF] [--jobs FILE] [OPTION]...

Replays jobs in simulated time, in private copies of *slurmctld*(8): under stock select/cons_tres,
under Berth, and under Berth with deep backfill. It prints use, waits and the controller's CPU time
side by side, marks the differences that are beyond the noise, and lists the steps that switch Berth
on. It needs no root and contacts no other host, so a production _slurm.conf_ is safe to name. It
needs *slurmctld* and *munged* to be installed.

_SLURM_CONF_
	The cluster to copy. By default, an example with a CPU and a GPU partition.

*--jobs* _FILE_
	The output of *sacct* with its header, or a log in the Standard Workload Format, gzipped or
	not. *berth try --help* gives the *sacct* command. By default, jobs are made up to suit the
	nodes.

*-p*, *--partition* _LIST_
	Replay only the jobs of these partitions.

*--load* _FACTOR_
	Let jobs arrive this many times as fast.

*--set* _KEY_=_VALUE_
	Try one of the *SchedulerParameters*, or a key such as *SelectTypeParameters*, in the tuned
	column. May be repeated.

*--time* _SECONDS_
	Stop after about this long; by default, 120. Every column then covers the stretch that the
	slowest finished.

*--only* _COLUMN_
	Run just one of *stock*, *berth* and *tuned*.

*--html* _FILE_
	Also write the result as one page, with charts.

*--json*
	Print the result as one JSON object.

## doctor [SLURM_CONF] [--json]

Checks this host, and changes nothing: that the configuration files parse, that every folder of
*PluginDir* exists and that Berth's comes first, that the plugin was built for the installed Slurm,
and that the running controller has loaded it. It also checks a torus's files, and that ALPS answers.
Each fault comes with its fix. On a controller's host, run it as root.

_SLURM_CONF_
	By default *$SLURM_CONF*, or else the first that exists of _/etc/slurm/slurm.conf_,
	_etc/slurm.conf_ under Slurm's prefix, and _/run/slurm/conf/slurm.conf_.

*--json*
	Print the findings as one JSON object.

## stats [SLURM_CONF] [--json | --prometheus]

Shows whether the controller on this host has Berth loaded, in which mode and since when; its
decisions and their times; and its victims, index rebuilds, failed checks and refusals. In shadow
mode it adds the disagreements with stock, and says whether it is safe to switch. It reads shared
memory, which only root and *SlurmUser* can, and sends the controller nothing. The exit status is 0
even if Berth is not loaded. See _stats.md_ in the manual.

_SLURM_CONF_
	Names the controller, by *ClusterName* and *SlurmctldPort*. The default is as for *doctor*.

*--json*
	Print the figures as one JSON object.

*--prometheus*
	Print them for node_exporter's textfile collector. The manual's folder has alert rules, in
	_berth-alerts.yml_.

## why [--json] JOBID | -- SBATCH_OPTIONS [SCRIPT] | [-u USER] [-p PARTITION]

Says whether a job would start now, later or never; what keeps it, with numbers; and the smallest
changes that would start it. It goes by free room, the queue, backfill's plans, limits and
preemption. Any user may run it, and it shows nothing that *PrivateData* hides. See _why.md_ in the
manual.

To root and *SlurmUser* on the controller's host, it also says why a job got its nodes, and for whom
and why it was preempted.

_JOBID_
	A job, an array's tasks, or a part of a heterogeneous job, as *squeue*(1) shows it.

_SBATCH_OPTIONS_ [_SCRIPT_]
	A job as it would be given to *sbatch*(1). Nothing is submitted.

*-u*, *--user* _USER_, *-p*, *--partition* _PARTITION_
	Sum up those waiting jobs by cause.

*--json*
	Print JSON. Its _verdict_ is _now_, _later_, _never_ or _unknown_.

## layout --nodes HOSTS --cpus COUNTS [-n TASKS] [-c CPUS] [-m DIST] [--json]

Shows which node *srun*(1) would give each task of a step. It needs no cluster. See _layout.md_ in
the manual.

*--nodes* _HOSTS_, *--cpus* _COUNTS_
	The allocation: its nodes, and its CPUs on each, as in _4,4,2_ or _4(x2),2_.

*-n*, *-c*, *-m*, *-w*, *-O*, *--ntasks-per-node*
	As in *srun*, which also goes for *SLURM_HOSTFILE*. *-w* goes with *-m arbitrary*.

*--pack-nodes*
	As if the cluster had *CR_Pack_Nodes*.

*--json*
	Print the layout as one JSON object.

## map [-p PARTITION] [-t TIME] [--long] [--svg FILE] [--json]

Shows each node's cores, memory and GPUs, grouped by switch, and why each idle GPU is idle: it is free,
planned for a job, reserved, stranded (no cores or memory beside it), or down. Free means that a job with
the partition's defaults could have it now. Any user may run it. See _map.md_ in the manual.

*-p*, *--partition* _NAME_
	Only the nodes of this partition, as its jobs find them.

*-t*, *--time* _TIME_
	That job's time limit, as for *sbatch*(1). Otherwise the partition's default, but at most a day.

*-l*, *--long*
	A row for each node. Otherwise, beyond 64 nodes, each is one character.

*--svg* _FILE_
	Draw a picture instead.

*--json*
	Print the figures as one JSON object.

## block [ACTION] [OPTIONS] [ARGUMENT...]

Works with the blocks of *berth-torus*(7), which also describes the operator's actions. A _REQUEST_ is
a number of nodes, the words of *--network*, or both: _16,conn=mesh_. For *try* it may also be
*at=*_BLOCK_, or an operator's action in quotes.

*list*, *draw*
	List the blocks and faults; draw the machine.

*try* _REQUEST_...
	Place the requests one after another, or say what each waits for. It changes nothing.

*run* _SHAPE_ [_SRUN_OPTION_...] *--* _COMMAND_
	Wait for a free box inside the job, such as _4_ or _2x2x1_, and run a step on it. The
	command's own options go before _SHAPE_.

*box* _REQUEST_
	Print the nodes of a free box inside the job.

*steps* _CNODES_...
	Divide a Blue Gene/Q job's cnodes into boxes.

*-t*, *--time* _TIME_, *--reservation* _NAME_
	Try requests with this time limit; inside this reservation.

*--conf* _FILE_, *--dims* _AxXxYxZ_
	Use an empty machine from a _berth.conf_, or from a _bluegene.conf_ for that many midplanes.

*--draw*, *--svg* _FILE_
	Draw the machine afterwards, as text or as a picture.

*-j*, *--job* _ID_
	The job for *run*, *box* and *steps*. By default *$SLURM_JOB_ID*.

# EXIT STATUS

*0*
	Success.

*1*
	The command failed, or *doctor* found a fault.

*2*
	The command line is wrong.

# LIMITS

A file of Slurm's configuration may have 64 MiB, with *Include* lines 16 deep and 10,000 files in all.
A line of any file may have 1 MiB, and a list of nodes may name 1,048,576. Files are ASCII or UTF-8,
with or without a byte-order mark, and their lines end in LF or CR LF.

# FILES

_PREFIX_ is the folder that holds _bin/berth_: _/usr_ for a package, and by default _/usr/local_
otherwise.

_PREFIX/lib/berth/_
	The plugins, each in a folder of its own.

_PREFIX/share/doc/berth/_
	The manual. It begins at _install.md_.

# SEE ALSO

*berth.conf*(5), *berth-cons*(7), *berth-torus*(7), *berth-alps*(7), *slurm.conf*(5)
