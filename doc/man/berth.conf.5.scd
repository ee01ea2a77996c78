berth.conf(5)

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

berth.conf - optional settings of Berth's select plugins

# DESCRIPTION

Berth is tuned with Slurm's own *SelectTypeParameters*, *SchedulerParameters* and partition options.
Slurm refuses new words there, so the few settings that are Berth's alone go in _berth.conf_, in the
folder that holds _slurm.conf_. The controller reads it at its start and at *scontrol reconfigure*.
Under *berth-torus*(7), *berth block* and *berth why* read it too, so their hosts need a copy.

The file is optional. *berth-cons*(7) has no settings in it, but every plugin reports its mistakes.

# SYNTAX

The same rules hold for _bluegene.conf_ and _cray.conf_, but that the last may have *Include* lines.

- A line has one or more _Key_=_Value_ pairs, with blanks between them. Keys are in any letter case.
- A value with blanks goes in double quotes.
- A comment runs from # to the end of the line. A backslash makes the next character plain, so \\# is
  a # in a value.
- A line that ends in a backslash goes on in the next.
- The text is ASCII or UTF-8, with or without a byte-order mark. Lines end in LF or CR LF.
- A line may have 1 MiB, and a file 64 MiB.
- There is no *Include*.

# SETTINGS

These are for *berth-torus*(7). Each machine is one line that begins with *Torus*.

*Torus=*_NAME_ *Dims=*_8x8x8_ *Kind=*_KIND_ *Nodes=*_LIST_
	One to six dimensions. _KIND_ is _mesh_, _ring_, _wired_ or _switched_, once or for each
	dimension. The nodes fill the cells with the last dimension changing fastest.

*Holes=*_0x0x3,4-7x0-7x7_
	Boxes of cells that have no node.

*Shapes=*_2x2x1,\*x2x2_
	The only geometries allowed; a star is any side.

*DefaultConnType=*_TORUS_|_MESH_, *DenyPassthrough=*_1,3_|_ALL_
	For wired dimensions.

*LayoutMode=*_DYNAMIC_|_STATIC_|_OVERLAP_
	The last two allow only the whole machine and the blocks of *Block* lines; _STATIC_ ones may not
	conflict.

On lines of their own:

*Block=*_pod:0-3x0-3x0-7_
	A block of a fixed layout.

*BootProgram=*_PATH_
	Run with a block's name, its nodes and any *MloaderImage* before its first job starts. It also
	serves a _bluegene.conf_.

# ERRORS

An unknown key, a bad value, or a setting with two different values is logged by the controller with
the file, line and cause. Only the values of *DenyPassthrough* add up.

```
error: berth: /etc/slurm/berth.conf:2: unknown key Tours; expected Torus, Block or BootProgram
```

Under *berth-torus*(7) a mistake stops the first start. It never ends a controller that is
reconfiguring. *berth doctor* reports the same mistakes, so run it after an edit.

# SEE ALSO

*berth*(1), *berth-cons*(7), *berth-torus*(7), *slurm.conf*(5)
