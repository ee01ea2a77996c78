/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/alps/barred.h"

#include "apbasil/comment.h"
#include "slurm/alps/label.h"
#include "slurm/alps/note.h"

#define NO_INVENTORY "no recent inventory"

char *alps_cause_of_silence(const struct alps *alps, int64_t now)
{
	if (!alps->mirror)
		return xstrdup(NO_INVENTORY ": slurmctld is short of memory");
	if (!alps->has_conf)
		return xstrdup(NO_INVENTORY ": cray.conf has a mistake");
	if (berth_mirror_is_fresh(alps->mirror, now))
		return NULL;

	const char *failure = berth_mirror_query_failure(alps->mirror);

	return xstrdup_printf(NO_INVENTORY ": %s", *failure ? failure : "no answer yet");
}

void alps_note_silence(const char *cause)
{
	for (int i = 0; i < node_record_count; i++) {
		node_record_t *node = node_record_table_ptr[i];

		if (!node || !xstrcmp(comment_note(node->comment), cause))
			continue;

		char *comment = with_note(node->comment, cause);

		if (!*comment)
			xfree(comment);
		xfree(node->comment);
		node->comment = comment;
		last_node_update = time(NULL);
	}
}

/* NULL if nothing bars it. The caller holds the mutex, and passes the text to xfree(). */
static char *cause_of_bar(const struct alps *alps, uint32_t job_id, int64_t now)
{
	char *silence = alps_cause_of_silence(alps, now);

	return !silence && berth_mirror_lingers(alps->mirror, job_id)
		       ? xstrdup("the reservation of its last run is not yet released")
		       : silence;
}

bool alps_bars_job(struct alps *alps, job_record_t *job)
{
	int64_t now;

	lock_mirror(alps, &now);

	char *cause = cause_of_bar(alps, job->job_id, now);
	bool barred = cause;

	alps->has_barred_jobs |= barred;
	pthread_mutex_unlock(&alps->mutex);
	label_wait(job, cause);
	xfree(cause);
	return barred;
}

static int review_job(void *entry, void *alps)
{
	job_record_t *job = entry;
	int length;

	if (!comment_wait(job->system_comment, &length))
		return 0;
	if (IS_JOB_PENDING(job))
		alps_bars_job(alps, job);
	else if (IS_JOB_FINISHED(job))
		label_wait(job, NULL);
	return 0;
}

void alps_review_barred_jobs(struct alps *alps)
{
	pthread_mutex_lock(&alps->mutex);

	bool any = alps->has_barred_jobs;

	alps->has_barred_jobs = false;
	pthread_mutex_unlock(&alps->mutex);
	if (any)
		list_for_each(job_list, review_job, alps);
}
