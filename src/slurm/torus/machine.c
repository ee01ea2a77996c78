/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the site and its block table, and carries the table's state over to a new one. */
#include "slurm/torus/machine.h"

#include <berth/torus_command.h>

#include "slurm/torus/files.h"

/* A damaged file is kept for the operator to look at. */
static void load_state(const struct torus_machine *machine, struct berth_block_table *table)
{
	char *path = xstrdup_printf("%s/" BERTH_TORUS_STATE, machine->folder);
	char *text = read_file(path);
	const char *cause = text || errno == ENOENT ? NULL : slurm_strerror(errno);
	uint32_t dropped = 0;

	if (text)
		cause = berth_block_table_restore(table, text, &dropped);
	if (cause) {
		char *aside = xstrdup_printf("%s.damaged", path);

		error("berth: cannot use %s: %s. It is set aside as %s. Running jobs keep their blocks; faults and idle blocks are forgotten",
		      path, cause, aside);
		if (rename(path, aside))
			error("berth: cannot rename %s: %m", path);
		xfree(aside);
	}
	if (dropped)
		info("berth: %u lines of %s no longer suit the configuration", dropped, path);
	xfree(text);
	xfree(path);
}

void machine_drop_site(struct torus_machine *machine)
{
	berth_block_table_destroy(machine->table);
	berth_site_destroy(machine->site);
	machine->table = NULL;
	machine->site = NULL;
	xfree(machine->cells);
	xfree(machine->outside);
}

void machine_adopt(struct torus_machine *machine, struct berth_site *site)
{
	bool stood_by = __atomic_exchange_n(&machine->stood_by, false, __ATOMIC_RELAXED);
	char *saved = machine->table && !stood_by ? berth_block_table_save(machine->table) : NULL;
	struct berth_block_table *table = site ? berth_block_table_create(site) : NULL;
	uint32_t dropped;

	if (table && (!saved || berth_block_table_restore(table, saved, &dropped)))
		load_state(machine, table);
	free(saved);
	if (site == machine->site) {
		berth_block_table_destroy(machine->table);
		machine->table = NULL;
		machine->site = NULL;
	}
	machine_drop_site(machine);
	if (!table) {
		berth_site_destroy(site);
		error("berth: there is no usable torus; no job starts until that is corrected and slurmctld is reconfigured");
		return;
	}
	machine->site = site;
	machine->table = table;
	machine->cells = xcalloc(BERTH_WORDS(BERTH_MAX_CELLS), sizeof(uint64_t));
	machine->outside = xcalloc(BERTH_WORDS(site->node_count), sizeof(uint64_t));
	berth_bits_not(machine->outside, site->nodes, site->node_count);
}

bool machine_has_current_nodes(const struct torus_machine *machine)
{
	if (!machine->site || machine->site->node_count != (uint32_t)node_record_count)
		return false;
	for (int i = 0; i < node_record_count; i++)
		if (xstrcmp(machine->site->names[i],
			    node_record_table_ptr[i] ? node_record_table_ptr[i]->name : NULL))
			return false;
	return true;
}

bool touches_torus(const struct torus_machine *machine, const uint64_t *nodes)
{
	return berth_bits_overlap(nodes, machine->site->nodes, machine->site->node_count);
}

bool partition_has_torus(const struct torus_machine *machine, const part_record_t *partition)
{
	return partition && partition->node_bitmap &&
	       size_of_bitmap(partition->node_bitmap) >= machine->site->node_count &&
	       touches_torus(machine, words_of(partition->node_bitmap));
}
