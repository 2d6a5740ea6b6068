/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each process has mapped, now and at earlier moments of the round, so that
 * the samples of a round can be tested in any order.
 *
 * For each round, call inject_processes__apply() on its changes in order of
 * time, then inject_processes__ranges_at() for its samples, and then
 * inject_processes__settle() on the same changes.
 */
#ifndef __PERF_DATA_BUILD_IDS_PROCESSES_H
#define __PERF_DATA_BUILD_IDS_PROCESSES_H

#include <sys/types.h>

#include "space.h"

struct inject_processes;
struct inject_ranges;

enum inject_change_kind {
	INJECT_CHANGE__MAP,
	INJECT_CHANGE__MAP_KERNEL,
	INJECT_CHANGE__NEW_PROCESS,
	/* perf found the process running, so some of its threads may be unknown. */
	INJECT_CHANGE__FOUND_PROCESS,
	INJECT_CHANGE__NEW_THREAD,
	INJECT_CHANGE__MAIN_THREAD_EXIT,
	INJECT_CHANGE__OTHER_THREAD_EXIT,
};

/* What an MMAP, MMAP2, FORK or EXIT record does to the process @pid. */
struct inject_change {
	struct inject_moment	when;
	/* These three describe a mapping. */
	struct inject_binary	*binary;
	u64			start;
	u64			last;
	pid_t			pid;
	/* A new task gets the mappings of this process, unless it is @pid itself. */
	pid_t			parent;
	enum inject_change_kind	kind;
	/* A sample may need what the process had mapped just before. */
	bool			keeps_past;
};

/* Return an empty set of processes, or NULL if there is no memory. */
struct inject_processes *inject_processes__new(void);

/* Free @processes, which may be NULL. */
void inject_processes__delete(struct inject_processes *processes);

/* Carry out @change. A kernel mapping is left to the caller. Returns 0 or -ENOMEM. */
int inject_processes__apply(struct inject_processes *processes, const struct inject_change *change);

/*
 * Return what @pid had mapped at @when, or NULL if that has nothing left to hit.
 * The result is valid until the next change is applied or settled.
 */
struct inject_ranges *inject_processes__ranges_at(struct inject_processes *processes, pid_t pid,
						  const struct inject_moment *when);

/* Free what only samples from before @change could need. */
void inject_processes__settle(struct inject_processes *processes,
			      const struct inject_change *change);

#endif /* __PERF_DATA_BUILD_IDS_PROCESSES_H */
