/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/try/replay/queue.h"

#include "cli/try/replay/nodes.h"
#include "cli/try/replay/threads.h"

#define MIN_JOBS_TO_PURGE 16

enum phase {
	WAITING,
	RUNNING,
	SUSPENDED,
	GONE
};

static struct job {
	job_record_t *record;
	enum phase phase;
	uint32_t index;
	uint32_t run_seconds;
	bool wants_gpus;
	int64_t end;	      /* while it runs */
	int64_t seconds_left; /* while it does not */
	int64_t alarm;	      /* when a delay of Slurm's runs out for it */
	struct shares shares;
} * jobs;

static struct queue_counts counts;
static size_t capacity, unpurged_jobs;

static char *text_or_null(const char *text)
{
	return *text ? xstrdup(text) : NULL;
}

static void describe_size(job_desc_msg_t *message, const struct job_size *size)
{
	uint32_t cpus_per_task = MAX(1, size->cpus_per_task);

	if (size->minutes)
		message->time_limit = size->minutes;
	if (size->nodes)
		message->min_nodes = message->max_nodes = size->nodes;
	message->min_cpus = MAX(size->tasks, size->nodes) * cpus_per_task;
	if (size->tasks) {
		message->num_tasks = size->tasks;
		message->bitflags |= JOB_NTASKS_SET;
	}
	if (cpus_per_task > 1) {
		message->cpus_per_task = message->pn_min_cpus = (uint16_t)cpus_per_task;
		message->bitflags |= JOB_CPUS_SET;
	}
	/* A log does not say how tasks were spread; its memory was divided evenly too. */
	if (size->tasks && size->nodes && size->tasks % size->nodes == 0 &&
	    message->min_cpus / size->nodes < NO_VAL16) {
		message->ntasks_per_node = (uint16_t)(size->tasks / size->nodes);
		message->pn_min_cpus = (uint16_t)(message->min_cpus / size->nodes);
	}
	if (size->megabytes_per_cpu)
		message->pn_min_memory = size->megabytes_per_cpu | MEM_PER_CPU;
	if (size->megabytes_per_node)
		message->pn_min_memory = size->megabytes_per_node;
	if (size->exclusive)
		message->shared = JOB_SHARED_NONE;
}

static void describe_gpus(job_desc_msg_t *message, const struct planned_job *job)
{
	const struct job_size *size = &job->numbers.size;
	bool is_even = size->nodes && size->gpus % size->nodes == 0;

	*(is_even ? &message->tres_per_node : &message->tres_per_job) =
		xstrdup_printf(GPU_TRES "%s%s:%u", *job->gpu_type ? ":" : "", job->gpu_type,
			       size->gpus / (is_even ? size->nodes : 1));
}

/*
 * Asks as salloc does, so that there is nothing to launch. The job is root's, since Slurm refuses
 * some users, and no process ever runs for it. Returns Slurm's code if it is refused.
 */
static int allocate(const struct planned_job *job, bool test_only, job_record_t **record)
{
	job_desc_msg_t *message = xmalloc(sizeof(*message));
	char *explanation = NULL;
	int code;

	slurm_init_job_desc_msg(message);
	message->user_id = 0;
	message->group_id = 0;
	/* Slurm insists on a host and a folder, and uses neither. */
	message->alloc_node = xstrdup(slurm_conf.control_machine[0]);
	message->work_dir = xstrdup(slurm_conf.state_save_location);
	message->partition = text_or_null(job->partition);
	message->features = text_or_null(job->constraint);
	message->het_job_offset = NO_VAL;
	describe_size(message, &job->numbers.size);
	if (job->numbers.size.gpus)
		describe_gpus(message, job);

	*record = NULL;
	code = job_allocate(message, 0, test_only, NULL, true, 0, false, record, &explanation,
			    SLURM_PROTOCOL_VERSION);
	/* Some codes only say why an accepted job must wait. */
	if (code && *record && IS_JOB_PENDING((*record))) {
		code = SLURM_SUCCESS;
		if (test_only)
			purge_job_record((*record)->job_id);
	}
	unpurged_jobs += code != SLURM_SUCCESS;
	slurm_free_job_desc_msg(message);
	xfree(explanation);
	return code;
}

/* It takes a pass over all jobs, so it waits until there is a share of them to remove. */
static void purge_if_worthwhile(void)
{
	if (unpurged_jobs < MIN_JOBS_TO_PURGE + counts.jobs / 16)
		return;
	unpurged_jobs = 0;
	purge_ended_jobs();
	list_flush(purge_files_list);
	agent_purge(); /* the messages for slurmds, which are never sent */
}

static void add_job_event(enum event_kind kind, uint32_t index, int code)
{
	add_event((struct replay_event){ .kind = kind, .job = index, .code = code });
}

void screen_job(const struct planned_job *job)
{
	job_record_t *record;
	int code;

	lock_slurmctld(scheduling_locks());
	code = allocate(job, true, &record);
	unlock_slurmctld(scheduling_locks());
	if (code)
		add_job_event(EVENT_REFUSED, job->index, code);
	purge_if_worthwhile();
}

static void set_phase(struct job *job, enum phase phase)
{
	uint32_t change = (uint32_t)(phase == WAITING) - (job->phase == WAITING);

	counts.waiting += change;
	if (job->wants_gpus)
		counts.waiting_for_gpus += change;
	if (job->phase == RUNNING) {
		job->seconds_left = MAX(1, job->end - simulated_time());
		return_shares(&job->shares);
	}
	job->phase = phase;
	job->end = job->alarm = NEVER;
	if (phase == WAITING)
		job->seconds_left = job->run_seconds;
	if (phase == RUNNING)
		job->end = simulated_time() + job->seconds_left;
	if (phase == RUNNING && job->record->job_resrcs)
		job->shares = take_shares(job->record);
}

void submit_job(const struct planned_job *planned)
{
	struct job job = { .phase = GONE,
			   .index = planned->index,
			   .run_seconds = planned->numbers.run_seconds,
			   .wants_gpus = planned->numbers.size.gpus > 0 };
	int code;

	lock_slurmctld(scheduling_locks());
	code = allocate(planned, false, &job.record);
	unlock_slurmctld(scheduling_locks());
	if (code) {
		add_job_event(EVENT_REFUSED, job.index, code);
		return;
	}
	if (counts.jobs == capacity) {
		capacity = 2 * capacity + 1;
		xrecalloc(jobs, capacity, sizeof(*jobs));
	}
	set_phase(&job, WAITING);
	jobs[counts.jobs++] = job;
}

/* What each node's slurmd would report, at once. */
static void finish_epilogs(job_record_t *record)
{
	int last = record->node_bitmap_cg ? (int)bit_fls(record->node_bitmap_cg) : -1;

	for (int i = last < 0 ? 0 : (int)bit_ffs(record->node_bitmap_cg);
	     i <= last && IS_JOB_COMPLETING(record); i++)
		if (bit_test(record->node_bitmap_cg, i))
			complete_epilog(record, node_record_table_ptr[i]);
}

static void forget_gone_jobs(void)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < counts.jobs; i++)
		if (jobs[i].phase != GONE)
			jobs[kept++] = jobs[i];
	unpurged_jobs += counts.jobs - kept;
	counts.jobs = kept;
	purge_if_worthwhile();
}

bool end_due_jobs(void)
{
	int64_t now = simulated_time();
	bool any = false, grace_is_over = false;

	lock_slurmctld(scheduling_locks());
	for (struct job *job = jobs; job < jobs + counts.jobs; job++) {
		if (job->end <= now) {
			complete_job(job->record);
			finish_epilogs(job->record);
			set_phase(job, GONE);
			any = true;
		} else if (job->alarm <= now) {
			grace_is_over |= job->phase == RUNNING && job->record->preempt_time;
			job->alarm = NEVER;
			any = true;
		}
	}
	if (grace_is_over)
		job_time_limit();
	unlock_slurmctld(scheduling_locks());
	if (any)
		follow_jobs();
	return any;
}

static void note_start(struct job *job)
{
	uint32_t exempt_seconds = slurm_conf.preempt_exempt_time;

	add_job_event(EVENT_STARTED, job->index, 0);
	set_phase(job, RUNNING);
	if (exempt_seconds && exempt_seconds != INFINITE)
		job->alarm = simulated_time() + exempt_seconds + 1;
	/* Only batch jobs are requeued. It is one for as long as that cannot launch it. */
	job->record->batch_flag = 1;
	job->record->details->requeue = slurm_conf.job_requeue != 0;
}

/* The controller has cancelled or requeued it. */
static void note_eviction(struct job *job)
{
	job_record_t *record = job->record;

	finish_epilogs(record);
	add_job_event(EVENT_PREEMPTED, job->index, 0);
	set_phase(job, IS_JOB_PENDING(record) ? WAITING : GONE);
	if (job->phase == WAITING) {
		add_job_event(EVENT_REQUEUED, job->index, 0);
		record->batch_flag = 0;
		job->alarm = record->details->begin_time - START_DATE + 1;
	}
}

/* True if it has lost its resources. */
static bool follow_job(struct job *job)
{
	job_record_t *record = job->record;
	bool is_placed = IS_JOB_RUNNING(record) || IS_JOB_SUSPENDED(record);

	if (job->phase == WAITING) {
		if (IS_JOB_PENDING(record))
			return false;
		if (!is_placed && !IS_JOB_COMPLETING(record)) {
			add_job_event(EVENT_REFUSED, job->index,
				      ESLURM_REQUESTED_NODE_CONFIG_UNAVAILABLE);
			set_phase(job, GONE);
			return false;
		}
		note_start(job);
	}
	if (!is_placed) {
		note_eviction(job);
		return true;
	}
	if (IS_JOB_SUSPENDED(record) && job->phase == RUNNING) {
		add_job_event(EVENT_PREEMPTED, job->index, 0);
		set_phase(job, SUSPENDED);
	} else if (IS_JOB_RUNNING(record) && job->phase == SUSPENDED) {
		set_phase(job, RUNNING);
	}
	if (job->phase == RUNNING && record->preempt_time &&
	    record->end_time - START_DATE > simulated_time())
		job->alarm = record->end_time - START_DATE;
	return false;
}

bool follow_jobs(void)
{
	bool can_evict = slurm_conf.preempt_mode != PREEMPT_MODE_OFF, any_evicted = false;

	lock_slurmctld(scheduling_locks());
	for (struct job *job = jobs; job < jobs + counts.jobs; job++)
		if (job->phase == WAITING || (can_evict && job->phase != GONE))
			any_evicted |= follow_job(job);
	unlock_slurmctld(scheduling_locks());
	forget_gone_jobs();
	return any_evicted;
}

int64_t next_due_time(void)
{
	int64_t next = NEVER;

	for (const struct job *job = jobs; job < jobs + counts.jobs; job++)
		next = MIN(next, MIN(job->end, job->alarm));
	return next;
}

struct queue_counts queue_counts(void)
{
	return counts;
}
