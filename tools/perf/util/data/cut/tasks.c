// SPDX-License-Identifier: GPL-2.0
/*
 * Which of the records about tasks are needed to name some samples. A task gets its
 * name and its mappings from its own records, and from those that its ancestors had
 * when it was forked.
 *
 * Tell it of the samples and of every record for which data_header__changes_task()
 * holds, in any order of time. After cut_tasks__settle(), ask about those
 * records by their number. A "moment" is a time, or a position if there are no times.
 *
 * Settling goes through the records from the last to the first. For each task it tracks
 * what the task's later samples, and those of its descendants, still lack at that point.
 * A record is kept if it supplies some of that.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "internal.h"

/* FOUND is the FORK that perf makes up for a task that was running already. */
enum change_kind { MAPPING, NAME, EXEC, NAMESPACES, FORK, FOUND, EXIT };

struct change {
	u64				moment;
	struct cut_task		task;
	union {
		struct {
			u64		start;
			u64		size;
		};
		struct cut_task	parent;
	};
	u32				index;
	u8				kind;
	bool				is_in_window;
};

enum wanted_mappings {
	NO_MAPPINGS,
	/* A reader keeps the mappings from before an exec, and a stray address can hit one. */
	HIT_MAPPINGS,
	ALL_MAPPINGS,
};

struct task {
	/* The moments of its samples */
	u64	first;
	u64	last;
	bool	is_sampled;
	/* Settling has reached records that are older than its first sample. */
	bool	is_behind;

	bool	wants_name;
	/* Of a thread: a later record that is kept refers to it, so its FORK is needed. */
	bool	is_used;
	/* Of a thread: how many later ones have had its number */
	u32	nr_lives;
	/* Of a process: an enum wanted_mappings, and which sample or fork wants them */
	u8	mappings;
	u32	demand;
};

/* A row of the table has the thread and the process of one number. */
enum task_kind { THREAD, PROCESS, NR_KINDS };

struct cut_tasks {
	struct strbuf		changes;
	size_t			nr_changes;
	struct data_table	tasks;
	u32			nr_demands;
	/* By start address and scope, the u64 size of the largest later mapping that is kept */
	struct data_table	replaced;
	unsigned long		*kept;
};

struct cut_tasks *cut_tasks__new(void)
{
	struct cut_tasks *tasks = zalloc(sizeof(*tasks));

	if (tasks) {
		tasks->changes = (struct strbuf)STRBUF_INIT;
		data_table__init(&tasks->tasks, NR_KINDS * sizeof(struct task));
		data_table__init(&tasks->replaced, sizeof(u64));
	}
	return tasks;
}

void cut_tasks__delete(struct cut_tasks *tasks)
{
	if (!tasks)
		return;
	strbuf_release(&tasks->changes);
	data_table__clear(&tasks->tasks);
	data_table__clear(&tasks->replaced);
	bitmap_free(tasks->kept);
	free(tasks);
}

int cut_tasks__add_change(struct cut_tasks *tasks, const union perf_event *event, u64 moment,
			  bool is_in_window)
{
	struct change change = {
		.moment		= moment,
		.task		= { event->comm.pid, event->comm.tid },
		.index		= tasks->nr_changes++,
		.is_in_window	= is_in_window,
	};
	u16 misc = event->header.misc;

	switch (event->header.type) {
	case PERF_RECORD_COMM:
		change.kind = misc & PERF_RECORD_MISC_COMM_EXEC ? EXEC : NAME;
		break;
	case PERF_RECORD_NAMESPACES:
		change.kind = NAMESPACES;
		break;
	case PERF_RECORD_FORK:
		change.kind = misc & PERF_RECORD_MISC_FORK_EXEC ? FOUND : FORK;
		change.task.tid = event->fork.tid;
		change.parent = (struct cut_task) { event->fork.ppid, event->fork.ptid };
		break;
	case PERF_RECORD_EXIT:
		change.kind = EXIT;
		change.task.tid = event->fork.tid;
		break;
	default:
		change.kind = MAPPING;
		change.start = event->mmap.start;
		change.size = event->mmap.len;
		break;
	}
	return strbuf_add(&tasks->changes, &change, sizeof(change)) ? data_no_memory() : 0;
}

static struct task *find_task(const struct cut_tasks *tasks, u32 number, enum task_kind kind)
{
	struct task *row = data_table__find(&tasks->tasks, number, 0);

	return row ? &row[kind] : NULL;
}

static struct task *get_task(struct cut_tasks *tasks, u32 number, enum task_kind kind)
{
	struct task *row = data_table__get(&tasks->tasks, number, 0);

	return row ? &row[kind] : NULL;
}

static int widen(struct task *task, u64 first, u64 last)
{
	if (!task)
		return -ENOMEM;
	task->first = task->is_sampled ? min(task->first, first) : first;
	task->last = max(task->last, last);
	task->is_sampled = true;
	return 0;
}

int cut_tasks__need(struct cut_tasks *tasks, struct cut_task task, u64 first, u64 last)
{
	int err = widen(get_task(tasks, task.tid, THREAD), first, last);

	return err ? err : widen(get_task(tasks, task.pid, PROCESS), first, last);
}

static void demand(struct cut_tasks *tasks, struct task *process, u8 mappings)
{
	process->mappings = max(process->mappings, mappings);
	process->demand = ++tasks->nr_demands;
}

/* If @task may have a sample after @moment, it needs its name and all its mappings there. */
static void catch_up(struct cut_tasks *tasks, struct task *task, u64 moment)
{
	if (!task->is_sampled || task->is_behind || moment > task->last)
		return;

	task->wants_name = true;
	task->is_used = true;
	task->is_behind = moment < task->first;
	demand(tasks, task, ALL_MAPPINGS);
}

/* Return 1 unless nothing wants the mapping, or a later one covers it before any sample. */
static int keeps_mapping(struct cut_tasks *tasks, const struct change *change,
			 const struct task *thread, const struct task *process,
			 const struct cut_hits *hits)
{
	/* To a reader, the threads that start after their leader has ended share no mappings. */
	const u64 scope[] = { process->demand, change->task.tid, thread->nr_lives };
	u64 *replaced;

	if (process->mappings == NO_MAPPINGS ||
	    (process->mappings == HIT_MAPPINGS && !cut_hits__has(hits, change->start,
								 change->size)))
		return 0;
	if (process->is_sampled && !process->is_behind && change->moment <= process->last)
		return 1;

	replaced = data_table__get(&tasks->replaced, change->start,
				   data_hash(0, scope, sizeof(scope)));
	if (!replaced)
		return -ENOMEM;
	if (*replaced >= change->size)
		return 0;
	*replaced = change->size;
	return 1;
}

/* Hand over to the parent what the new task got from it. Returns 0 or -ENOMEM. */
static int inherit(struct cut_tasks *tasks, const struct change *change, bool name, u8 mappings)
{
	struct task *thread, *process;

	if (!name && mappings == NO_MAPPINGS)
		return 0;

	thread = get_task(tasks, change->parent.tid, THREAD);
	process = thread ? get_task(tasks, change->parent.pid, PROCESS) : NULL;
	if (!process)
		return -ENOMEM;

	thread->wants_name |= name;
	thread->is_used = true;
	if (mappings != NO_MAPPINGS)
		demand(tasks, process, mappings);
	return 0;
}

/* Return 1 if @change is needed, or 0, or an error. A process also needs its leader's records. */
static int keeps_change(struct cut_tasks *tasks, const struct change *change,
			struct task *thread, struct task *process, const struct cut_hits *hits)
{
	bool is_leader = change->task.tid == change->task.pid;
	bool name = thread->wants_name || (is_leader && process->wants_name);
	bool is_used = name || thread->is_used || (is_leader && process->mappings != NO_MAPPINGS);
	bool is_new_process = is_leader && change->task.pid != change->parent.pid;
	u8 mappings = process->mappings;
	int err;

	switch (change->kind) {
	case MAPPING:
		return keeps_mapping(tasks, change, thread, process, hits);
	case EXEC:
		process->mappings = min_t(u8, mappings, HIT_MAPPINGS);
		fallthrough;
	case NAME:
		thread->wants_name = false;
		process->wants_name &= !is_leader;
		return name;
	case NAMESPACES:
		return is_used;
	case EXIT:
		return is_used || (thread->is_sampled && change->is_in_window &&
				   change->moment >= thread->first);
	default:
		/* Earlier records with these numbers are of another task. */
		thread->wants_name = false;
		thread->is_used = false;
		thread->nr_lives++;
		process->wants_name &= !is_leader;
		if (is_new_process)
			process->mappings = NO_MAPPINGS;
		if (!is_new_process || change->kind == FOUND)
			mappings = NO_MAPPINGS;
		err = inherit(tasks, change, name, mappings);
		return err ? err : is_used;
	}
}

static int settle_change(struct cut_tasks *tasks, const struct change *change,
			 const struct cut_hits *hits)
{
	struct task *thread = find_task(tasks, change->task.tid, THREAD);
	struct task *process = find_task(tasks, change->task.pid, PROCESS);
	int ret;

	if (!thread && !process)
		return 0;
	if (!thread)
		thread = get_task(tasks, change->task.tid, THREAD);
	if (!process)
		process = get_task(tasks, change->task.pid, PROCESS);
	if (!thread || !process)
		return -ENOMEM;

	catch_up(tasks, thread, change->moment);
	catch_up(tasks, process, change->moment);
	ret = keeps_change(tasks, change, thread, process, hits);
	if (ret <= 0)
		return ret;

	__set_bit(change->index, tasks->kept);
	thread->is_used |= change->kind < FORK;
	return 0;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (a->moment != b->moment)
		return a->moment < b->moment ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

int cut_tasks__settle(struct cut_tasks *tasks, const struct cut_hits *hits)
{
	struct change *changes = (void *)tasks->changes.buf;
	size_t nr = tasks->nr_changes;
	int err = 0;

	tasks->kept = bitmap_zalloc(nr + 1);
	if (!tasks->kept)
		return data_no_memory();

	qsort(changes, nr, sizeof(*changes), compare_changes);
	while (!err && nr)
		err = settle_change(tasks, &changes[--nr], hits);

	strbuf_release(&tasks->changes);
	data_table__clear(&tasks->replaced);
	return err;
}

bool cut_tasks__keeps(const struct cut_tasks *tasks, size_t index)
{
	return index < tasks->nr_changes && test_bit(index, tasks->kept);
}

bool cut_tasks__has_thread(const struct cut_tasks *tasks, u32 tid)
{
	const struct task *thread = find_task(tasks, tid, THREAD);

	return thread && thread->is_sampled;
}
