berth.conf(5)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

berth.conf - optional settings of Berth's select plugins

# DESCRIPTION

Berth is tuned with Slurm's own *SelectTypeParameters*, *SchedulerParameters* and partition options.
Slurm refuses new words there, so the few settings that are Berth's alone go in _berth.conf_, in the
folder that holds _slurm.conf_. Only the controller reads it, at its start and at *scontrol
reconfigure*.

The file is optional. *berth-cons*(7) has no settings in it, but every plugin reports its mistakes.

# SYNTAX

The same rules hold for _bluegene.conf_ and _cray.conf_.

- A line has one or more _Key_=_Value_ pairs, with blanks between them. Keys are in any letter case.
- A value with blanks goes in double quotes.
- A comment runs from # to the end of the line. A backslash makes the next character plain, so \\# is
  a # in a value.
- A line that ends in a backslash goes on in the next.
- The text is ASCII or UTF-8, with or without a byte-order mark. Lines end in LF or CR LF.
- A line may have 1 MiB, and a file 64 MiB.
- There is no *Include*.

# ERRORS

An unknown key or a bad value is logged by the controller with the file, line and cause:

```
error: berth: /etc/slurm/berth.conf:2: unknown key Tours; expected Torus, Block or BootProgram
```

A mistake never ends a controller that is reconfiguring. *berth doctor* reports the same mistakes, so
run it after an edit.

# SEE ALSO

*berth*(1), *berth-cons*(7), *slurm.conf*(5)
