berth-cons(7)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

berth-cons - Slurm select plugin for CPUs, cores, sockets, memory and GPUs

# SYNOPSIS

In _slurm.conf_, either as a drop-in:

```
PluginDir=PREFIX/lib/berth/cons:SLURM_PLUGINS
SelectType=select/cons_tres
```

or by name:

```
PluginDir=PREFIX/lib/berth/named:SLURM_PLUGINS
SelectType=select/berth_cons_tres
```

or in shadow mode, in which stock decides and Berth only reports where it would differ:

```
PluginDir=PREFIX/lib/berth/shadow:SLURM_PLUGINS
SelectType=select/cons_tres
```

_PREFIX_ is _/usr_ for a package. _SLURM_PLUGINS_ is the folder of Slurm's own plugins, which
*scontrol show config* gives as *PluginDir* before the switch. *berth doctor* prints the whole line.

# DESCRIPTION

The plugin takes the place of select/cons_tres. It is tuned with the same *SelectTypeParameters*,
*SchedulerParameters* and partition options, and has no settings of its own.

The first two forms are the same code. The drop-in is needed only on the controllers, and if Slurm cannot
load it, Slurm runs stock. The form by name never gives way to stock: the controller does not start
without it. Up to Slurm 24.11 that form must be installed on every host.

A plugin serves only the build of Slurm that it was made for. After any update of Slurm, the drop-in
and shadow mode leave the work to stock until Berth is built again. See _operations.md_ in the manual.

# SWITCHING

. Create Berth's folder on every host that reads _slurm.conf_, even if it stays empty. If a folder of
  *PluginDir* is missing, no Slurm command works on that host.
. Edit _slurm.conf_ as above.
. Restart *slurmctld*, and run *scontrol reconfigure*. For the form by name, restart every *slurmd* too.
. Run *berth doctor* on the controller's host.

To switch back, undo the edit and restart the same daemons. Running, suspended and pending jobs and
reservations are kept both ways.

# DIAGNOSTICS

Every message begins with "berth:". At its start the controller logs:

```
berth: Berth VERSION for Slurm VERSION is choosing nodes
```

If that line is missing, stock is running.

# SEE ALSO

*berth*(1), *berth.conf*(5), *slurm.conf*(5), and the manual in _PREFIX/share/doc/berth/_
