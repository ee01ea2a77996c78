berth-torus(7)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

berth-torus - Slurm select plugin for blocks of a mesh, a torus or a Blue Gene/Q

# SYNOPSIS

In _slurm.conf_:

```
PluginDir=PREFIX/lib/berth/torus:SLURM_PLUGINS
SelectType=select/berth_torus
SelectTypeParameters=CR_Core_Memory
JobSubmitPlugins=berth_torus
```

In _berth.conf_, beside it:

```
Torus=pod Dims=8x8x8 Kind=ring Nodes=n[0-511]
```

# DESCRIPTION

The plugin gives each job a block: a box of whole nodes, with the wires that join them where wires
have owners. *berth.conf*(5) describes the machine. Without a *Torus* line there, a _bluegene.conf_ is
read, each node is a midplane named like _bgq0123_, and a job of under 512 tasks gets a part of one.

The job_submit plugin is optional. It rounds a job's size up to that of a block, or takes it from the
geometry, before limits are checked, and explains a bad request. A count of tasks or GPUs below the
new size is raised to it.

A reservation that is made with *NodeCnt* is a block, and is moved to another when Slurm replaces a
node or its size is changed, unless it has *STATIC_ALLOC* or *MAINT*. A size that no block has is
rounded up, and that is logged.

Up to Slurm 24.11 the plugin must be installed on every host.

# JOB OPTIONS

These go in *--network*, with commas between them.

*geometry=*_2x2x4_
	The block's sides, in any order.

*norotate*
	Only in the order given.

*conn=*_TYPE_
	_torus_, _mesh_ or _nav_, once or for each dimension, or letters such as _TTMT_. It binds only
	wired dimensions.

*start=*_0x4x0_
	Where the block must start.

*cnodes=*_N_, *tasks_per_cnode=*_N_
	A job's size on Blue Gene/Q.

# STEPS

*berth block run* [*--job* _ID_] _SHAPE_ [_SRUN_OPTION_...] *--* _COMMAND_
	Wait for a box of the job's block that no step has, and become *srun* on it. _SHAPE_ is a
	number of nodes, or sides such as _2x2x1_. On Blue Gene/Q a number or five sides count
	cnodes, and failed ones are avoided. Tasks are laid out from the box's corner.

Up to Slurm 24.11, a plain *srun -N*_4_ is put on a box too, if one is free, and a step on a box of
cnodes gets the cores that stand for them.

# ENVIRONMENT

A job is told *BERTH_BLOCK*, *BERTH_BLOCK_GEOMETRY*, *BERTH_BLOCK_START*, *BERTH_BLOCK_CONN* and, on
Blue Gene/Q, *BERTH_BLOCK_CNODES*. *scontrol show job* gives the block as *SystemComment*.

A step from *berth block run* is told *BERTH_STEP_CORNER*, *BERTH_STEP_GEOMETRY* and, on Blue Gene/Q,
*BERTH_STEP_CNODES* and *BERTH_STEP_TASK_CNODES*.

# OPERATING

These are actions of *berth block*, for root and *SlurmUser*.

*error* _BLOCK_, *resume* _BLOCK_
	Bar the block, and end the jobs in its way; lift that.

*free* _BLOCK_, *recreate* _BLOCK_, *remove* _BLOCK_
	End its jobs, and have it booted anew; also clear its error; forget it.

*break* _NODE_ _DIMENSION_, *repair* _NODE_ _DIMENSION_
	Mark the cable from that node to the next. A break ends the job on it.

*fail* _CNODES_
	Keep new sub-block jobs and steps off cnodes such as _bgq0123[00000x00011]_.

# SWITCHING BACK

. Set *SelectType=select/cons_tres*, remove the job_submit plugin, and leave *PluginDir* as it is.
. Restart *slurmctld* and every *slurmd*.
. Stop *slurmctld* cleanly, take Berth's folder out of *PluginDir*, and start it again.

Up to Slurm 24.11, the saved jobs cannot be read without the plugin until that is done.

# FILES

_StateSaveLocation/berth_torus/state_
	Faults and idle blocks. If it is damaged, it is renamed to _state.damaged_; jobs are kept.

_/tmp/berth-block-run.UID_
	An empty file that *berth block run* locks while it chooses a box.

# SEE ALSO

*berth*(1), *berth.conf*(5), *berth-cons*(7), and _PREFIX/share/doc/berth/torus.md_
