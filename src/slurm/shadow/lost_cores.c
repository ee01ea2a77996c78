/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remembers the nodes on which stock's books may be wrong after a shrink. */
#include "slurm/shadow/lost_cores.h"

/* Of a partition in which a job has shrunk. */
struct books {
	struct books *next;
	const part_record_t *partition;
	bitstr_t *shed, *lost; /* sets of nodes, or NULL for none */
};

static struct books *all_books;

static struct books *books_of(const job_record_t *job)
{
	struct books *books = all_books;

	while (books && books->partition != job->part_ptr)
		books = books->next;
	return books;
}

void lost_cores_note_shed(const job_record_t *job, const node_record_t *node)
{
	struct books *books = books_of(job);

	if (!books) {
		books = xmalloc(sizeof(*books));
		*books = (struct books){ .next = all_books, .partition = job->part_ptr };
		all_books = books;
	}
	if (!books->shed)
		books->shed = bit_alloc(node_record_count);
	bit_set(books->shed, node->index);
}

void lost_cores_note_release(const job_record_t *job)
{
	struct books *books = books_of(job);

	if (!books || !books->shed)
		return;
	if (books->lost)
		bit_or(books->lost, books->shed);
	else
		books->lost = bit_copy(books->shed);
	FREE_NULL_BITMAP(books->shed);
}

static void clear(struct books *books)
{
	FREE_NULL_BITMAP(books->shed);
	FREE_NULL_BITMAP(books->lost);
}

/* In freeing cores that were shed, stock makes the partition's books anew. */
void lost_cores_note_test(void)
{
	for (struct books *books = all_books; books; books = books->next)
		if (books->shed)
			clear(books);
}

void lost_cores_forget(void)
{
	for (struct books *books; (books = all_books);) {
		all_books = books->next;
		clear(books);
		xfree(books);
	}
}

bool has_lost_cores(bitstr_t *nodes)
{
	for (const struct books *books = all_books; nodes && books; books = books->next)
		if (books->lost && bit_overlap_any(books->lost, nodes))
			return true;
	return false;
}
