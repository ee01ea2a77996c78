berth-alps(7)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

berth-alps - Slurm select plugin that mirrors allocations as Cray ALPS reservations

# SYNOPSIS

In _slurm.conf_:

```
PluginDir=PREFIX/lib/berth/alps:SLURM_PLUGINS
SelectType=select/berth_alps
SelectTypeParameters=CR_Core_Memory
NodeName=nid[00008-00191] CPUs=32 RealMemory=65536
```

In _plugstack.conf_:

```
required PREFIX/lib/berth/alps/spank_berth_alps.so
```

# DESCRIPTION

The plugin gives each job whole nodes, close together in ALPS's order, and reserves them through
*apbasil* with BASIL 1.0 to 1.4. The job is CONFIGURING until ALPS has answered; slurmctld never
waits. The reservation is confirmed for the job's session, switched out and in when the job is
suspended and resumed, and released when it ends. A switch counts only once ALPS reports it done.

A node that ALPS has out of use, holds for someone else, or finds short of CPUs, memory or working
GPUs is drained until that ends; *sinfo -R* gives the cause.

The reservation's id is in the job's *SystemComment*, and for batch scripts, *salloc*'s command and
*srun*'s tasks in *BASIL_RESERVATION_ID*. While a job waits for ALPS, *berth why* says why. Jobs
cannot be resized or heterogeneous.

Every node needs a name like nid00042 and a slurmd. *SlurmUser* must be an ALPS administrator.
Install the plugin on every host, restart slurmctld and every slurmd, and run *berth doctor*.

The plugin has been tested against an emulator and other BASIL clients' samples, not against hardware.

# CONFIGURATION

_cray.conf_ lies beside _slurm.conf_, and is optional. It may have *Include* lines, and _SECONDS_
may be *INFINITE*.

*apbasil*=_PATH_, *apkill*=_PATH_
	The programs; by default in _/usr/bin_.

*apbasilTimeout*=_SECONDS_
	Until either program is killed. The default, and the meaning of 0, is 60.

*AlpsEngine*=_VERSION_
	The engine to assume, rather than ask.

*SyncTimeout*=_SECONDS_
	Until a node that someone else holds in ALPS is logged as an error. The default is 3600; 0 is
	never.

*SubAllocate*=Yes
	Reserve only what the tasks need. The job still has whole nodes.

*NoAPIDSignalOnKill*=Yes
	Never send TERM or KILL to a batch job's applications.

*AlpsDir* and the *SDB* keys are accepted and unused. In _slurm.conf_,
*SchedulerParameters*=inventory_interval=_SECONDS_ spaces the inventories; the default is 60.

# SWITCHING BACK

. Set every partition DOWN, and wait until no job runs and ALPS has no reservation of Slurm's.
. Remove the line from _plugstack.conf_, set *SelectType*=select/cons_tres, and leave *PluginDir*.
  Restart slurmctld and every slurmd.
. Stop them cleanly, restore *PluginDir*, and start them again.
. Set the partitions UP.

# FILES

_StateSaveLocation/berth_alps.lock_
	Makes a new controller wait for any *apbasil* of the last one.

# SEE ALSO

*berth*(1), *berth-cons*(7), *slurm.conf*(5), and _PREFIX/share/doc/berth/alps.md_
