// SPDX-License-Identifier: GPL-2.0
#include "processes.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "ranges.h"
#include "util/hashmap.h"

/* A few samples follow a process's EXIT record, so this many are kept after their end. */
#define NR_ENDED_TO_KEEP 1024

struct past {
	struct inject_ranges	ranges;
	struct inject_moment	until;
};

enum life {
	/* It may have threads that no record tells of, so it is never taken to have ended. */
	LIFE__UNKNOWN,
	LIFE__RUNNING,
	LIFE__MAIN_THREAD_EXITED,
	LIFE__ENDED,
};

struct process {
	struct inject_ranges	now;
	/* What it had mapped earlier in this round, oldest first */
	struct past		*pasts;
	size_t			nr_pasts;
	long			nr_other_threads;
	enum life		life;
	/* Its place in inject_processes.ended, once it has ended */
	unsigned int		ended_slot;
};

struct inject_processes {
	struct hashmap	by_pid;
	/* The result of the last lookup, which may be NULL */
	pid_t		cached_pid;
	struct process	*cached;
	/* A ring of the pids that ended last */
	pid_t		ended[NR_ENDED_TO_KEEP];
	unsigned int	next_ended_slot;
};

static size_t pid_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool pid_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

struct inject_processes *inject_processes__new(void)
{
	struct inject_processes *processes = zalloc(sizeof(*processes));

	if (processes)
		hashmap__init(&processes->by_pid, pid_hash, pid_equal, NULL);
	return processes;
}

static void process__forget_pasts(struct process *process)
{
	while (process->nr_pasts)
		inject_ranges__clear(&process->pasts[--process->nr_pasts].ranges);
	zfree(&process->pasts);
}

static void process__delete(struct process *process)
{
	process__forget_pasts(process);
	inject_ranges__clear(&process->now);
	free(process);
}

void inject_processes__delete(struct inject_processes *processes)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!processes)
		return;

	hashmap__for_each_entry(&processes->by_pid, entry, bucket)
		process__delete(entry->pvalue);
	hashmap__clear(&processes->by_pid);
	free(processes);
}

static struct process *find_process(struct inject_processes *processes, pid_t pid)
{
	if (pid != processes->cached_pid) {
		processes->cached_pid = pid;
		if (!hashmap__find(&processes->by_pid, (long)pid, &processes->cached))
			processes->cached = NULL;
	}
	return processes->cached;
}

static struct process *findnew_process(struct inject_processes *processes, pid_t pid)
{
	if (!find_process(processes, pid)) {
		processes->cached = zalloc(sizeof(*processes->cached));
		if (processes->cached &&
		    hashmap__add(&processes->by_pid, (long)pid, processes->cached))
			zfree(&processes->cached);
	}
	return processes->cached;
}

static void remove_process(struct inject_processes *processes, pid_t pid)
{
	process__delete(find_process(processes, pid));
	hashmap__delete(&processes->by_pid, (long)pid, NULL, NULL);
	processes->cached = NULL;
}

static int process__keep_past(struct process *process, const struct inject_moment *until)
{
	size_t nr = process->nr_pasts;

	/* The array doubles, so it is full when its length is 0 or a power of two. */
	if (!(nr & (nr - 1))) {
		struct past *pasts = reallocarray(process->pasts, nr ? 2 * nr : 1, sizeof(*pasts));

		if (!pasts)
			return -ENOMEM;
		process->pasts = pasts;
	}

	process->pasts[nr].ranges = inject_ranges__copy(&process->now);
	process->pasts[nr].until = *until;
	process->nr_pasts++;
	return 0;
}

static int inherit(struct inject_processes *processes, struct process *child,
		   const struct inject_change *change)
{
	struct process *parent = find_process(processes, change->parent);

	if (!parent || parent == child)
		return 0;
	return inject_ranges__map_all(&child->now, &parent->now);
}

int inject_processes__apply(struct inject_processes *processes, const struct inject_change *change)
{
	struct process *process = findnew_process(processes, change->pid);

	if (!process)
		return -ENOMEM;
	if (change->keeps_past && process__keep_past(process, &change->when))
		return -ENOMEM;

	switch (change->kind) {
	case INJECT_CHANGE__MAP:
		return inject_ranges__map(&process->now, change->start, change->last,
					  change->binary);
	case INJECT_CHANGE__NEW_PROCESS:
		inject_ranges__clear(&process->now);
		process->nr_other_threads = 0;
		process->life = LIFE__RUNNING;
		return inherit(processes, process, change);
	case INJECT_CHANGE__FOUND_PROCESS:
		inject_ranges__clear(&process->now);
		process->life = LIFE__UNKNOWN;
		return 0;
	case INJECT_CHANGE__NEW_THREAD:
		process->nr_other_threads++;
		return inherit(processes, process, change);
	case INJECT_CHANGE__MAIN_THREAD_EXIT:
		if (process->life == LIFE__RUNNING)
			process->life = LIFE__MAIN_THREAD_EXITED;
		return 0;
	case INJECT_CHANGE__OTHER_THREAD_EXIT:
		process->nr_other_threads--;
		return 0;
	case INJECT_CHANGE__MAP_KERNEL:
	default:
		return 0;
	}
}

static struct inject_ranges *process__ranges_at(struct process *process,
						const struct inject_moment *when)
{
	size_t low = 0, high = process->nr_pasts;

	if (!high || !inject_moment__is_before(when, &process->pasts[high - 1].until))
		return &process->now;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (inject_moment__is_before(when, &process->pasts[middle].until))
			high = middle;
		else
			low = middle + 1;
	}
	return &process->pasts[low].ranges;
}

struct inject_ranges *inject_processes__ranges_at(struct inject_processes *processes, pid_t pid,
						  const struct inject_moment *when)
{
	struct process *process = find_process(processes, pid);
	struct inject_ranges *ranges;

	if (!process)
		return NULL;

	/* It still runs a round after its end, so the FORK record of a thread may be lost. */
	if (process->life == LIFE__ENDED)
		process->life = LIFE__UNKNOWN;

	ranges = process__ranges_at(process, when);
	return inject_ranges__is_empty(ranges) ? NULL : ranges;
}

/* Give @process a place in the ring, and free the one that had that place. */
static void note_end(struct inject_processes *processes, struct process *process, pid_t pid)
{
	unsigned int slot = processes->next_ended_slot;
	struct process *oldest = find_process(processes, processes->ended[slot]);

	/* Its pid may have been used again since. */
	if (oldest && oldest->life == LIFE__ENDED && oldest->ended_slot == slot)
		remove_process(processes, processes->ended[slot]);

	process->life = LIFE__ENDED;
	process->ended_slot = slot;
	processes->ended[slot] = pid;
	processes->next_ended_slot = (slot + 1) % NR_ENDED_TO_KEEP;
}

void inject_processes__settle(struct inject_processes *processes,
			      const struct inject_change *change)
{
	struct process *process = find_process(processes, change->pid);

	if (!process)
		return;

	process__forget_pasts(process);
	if (process->life == LIFE__MAIN_THREAD_EXITED && !process->nr_other_threads)
		note_end(processes, process, change->pid);
	else if (process->life == LIFE__UNKNOWN && inject_ranges__is_empty(&process->now))
		remove_process(processes, change->pid);
}
