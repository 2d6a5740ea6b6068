// SPDX-License-Identifier: GPL-2.0
/*
 * The JIT maps of a merge. A reader names generated code from /tmp/perf-PID.map on the
 * host that the header gives. There is one such file for a pid, and nothing in it says
 * which process wrote it. So it is used only if no other process can have done that.
 *
 * A forked child needs its own map and those of its ancestors, and a reader finds them by
 * the pids in the fork. If that would go wrong, the memory that it inherits gets no names.
 */
#include <errno.h>

#include "plan.h"
#include "util/binaries/jit-memory.h"
#include "util/debug.h"
#include "util/dso.h"

u32 merge_jit__pid(const union perf_event *event)
{
	int pid;

	if (!data_header__changes_task(&event->header))
		return 0;
	if (mapping__is_jit_memory(event))
		return event->mmap.pid;
	/* An earlier merge has renumbered the process. */
	return perf_pid_map_tid(data_mapping__path(event), &pid) ? pid : 0;
}

/* @event is a fork or an exec. */
int merge_jit__see_birth(struct merge_run *run, const union perf_event *event)
{
	bool is_fork = event->header.type == PERF_RECORD_FORK;
	struct merge_birth *birth;

	/* Neither a thread nor a process that was there before the recording gets copies. */
	if (is_fork && (event->fork.pid == event->fork.ppid ||
			(event->header.misc & PERF_RECORD_MISC_FORK_EXEC)))
		return 0;

	birth = data_table__get(&run->births, event->comm.pid, 0);
	if (!birth)
		return -ENOMEM;
	if (is_fork)
		birth->parent = event->fork.ppid;
	else
		birth->has_exec = true;
	return 0;
}

/* Return the nearest ancestor whose JIT memory @pid goes on using, or 0. */
static u32 donor_of(const struct merge_run *run, u32 pid)
{
	for (int i = 0; i < JIT_MAX_GENERATIONS; i++) {
		const struct merge_birth *birth = data_table__find(&run->births, pid, 0);

		if (!birth || birth->has_exec)
			break;
		pid = birth->parent;
		if (data_table__find(&run->jit_maps, pid, 0))
			return pid;
	}
	return 0;
}

/* A server may be recorded twice. Each exec puts the vdso at a new, random address. */
static bool is_same_process(const struct merge_run *run, const struct merge_run *other, u32 pid)
{
	const struct merge_task *a = data_table__find(&run->tasks, pid, 0);
	const struct merge_task *b = data_table__find(&other->tasks, pid, 0);

	return a && b && a->vdso && a->vdso == b->vdso && !(a->birth && b->birth);
}

/* The runs of the header's host that have JIT code with one pid */
struct claim {
	const struct merge_run	*first;
	bool			is_disputed;
};

static bool is_elsewhere(const struct data_merge *merge, const struct merge_run *run)
{
	return run->host && run->host != merge->inputs[0].run->host;
}

static int add_claim(struct data_table *claims, const struct merge_run *run, u32 pid)
{
	struct claim *claim = data_table__get(claims, pid, 0);

	if (!claim)
		return -ENOMEM;
	if (!claim->first)
		claim->first = run;
	else if (claim->first != run)
		claim->is_disputed |= !is_same_process(claim->first, run, pid);
	return 0;
}

static int add_claims(struct data_table *claims, const struct merge_run *run)
{
	struct data_table_row *row;
	int err = 0;

	data_table__for_each(&run->jit_maps, row)
		err = err ?: add_claim(claims, run, row->key);
	data_table__for_each(&run->births, row) {
		if (!err && donor_of(run, row->key))
			err = add_claim(claims, run, row->key);
	}
	return err;
}

static bool is_disputed(const struct data_table *claims, u32 pid)
{
	const struct claim *claim = data_table__find(claims, pid, 0);

	return !claim || claim->is_disputed;
}

static bool will_be_renumbered(const struct data_merge *merge, const struct merge_run *run, u32 pid)
{
	const struct merge_run *earlier;

	list_for_each_entry(earlier, &merge->runs, node) {
		if (earlier == run)
			break;
		if (data_table__find(&earlier->tasks, pid, 0))
			return true;
	}
	return false;
}

/* Doubt the maps that would name the code of @child in place of its own. */
static void doubt_donors(const struct data_merge *merge, struct merge_run *run,
			 const struct data_table *claims, u32 child)
{
	u32 donor = donor_of(run, child);

	for (int i = 0; donor && i < JIT_MAX_GENERATIONS; i++, donor = donor_of(run, donor)) {
		bool *is_doubtful = data_table__find(&run->jit_maps, donor, 0);

		*is_doubtful = *is_doubtful || is_disputed(claims, child) ||
			       will_be_renumbered(merge, run, child) ||
			       will_be_renumbered(merge, run, donor);
	}
}

static void doubt_maps(const struct data_merge *merge, struct merge_run *run,
		       const struct data_table *claims)
{
	struct data_table_row *row;

	data_table__for_each(&run->jit_maps, row) {
		bool *is_doubtful = (void *)row->value;

		*is_doubtful = merge->loses_dates || is_elsewhere(merge, run) ||
			       is_disputed(claims, row->key);
	}
	data_table__for_each(&run->births, row)
		doubt_donors(merge, run, claims, row->key);
}

int merge_jit__settle(struct data_merge *merge)
{
	const struct merge_run *doubted = NULL;
	struct data_table_row *row;
	struct data_table claims;
	struct merge_run *run;
	int err = 0;

	data_table__init(&claims, sizeof(struct claim));
	list_for_each_entry(run, &merge->runs, node) {
		if (!err && !is_elsewhere(merge, run))
			err = add_claims(&claims, run);
	}
	list_for_each_entry(run, &merge->runs, node) {
		/* Of maps that are moved, only those that an earlier merge has named are lost. */
		if (!merge->moves_jit_maps)
			doubt_maps(merge, run, &claims);
		data_table__for_each(&run->jit_maps, row) {
			const bool *is_doubtful = (void *)row->value;

			if (*is_doubtful && !doubted)
				doubted = run;
		}
	}
	data_table__clear(&claims);

	if (!err && doubted)
		pr_warning("Warning: JIT code will show as addresses where /tmp/perf-PID.map may be that of another run or host, first in %s; merge the bundles of the inputs with 'perf data pack' to keep its names\n",
			   doubted->name);
	return err;
}
