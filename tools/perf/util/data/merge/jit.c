// SPDX-License-Identifier: GPL-2.0
/*
 * The JIT maps of a merge. A reader names generated code from /tmp/perf-PID.map on the
 * host that the header gives. There is one such file for a pid, and nothing in it says
 * which process wrote it. So it is used only if no other process can have done that.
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

static int add_claims(struct data_table *claims, const struct merge_run *run)
{
	struct data_table_row *row;

	data_table__for_each(&run->jit_maps, row) {
		struct claim *claim = data_table__get(claims, row->key, 0);

		if (!claim)
			return -ENOMEM;
		if (claim->first)
			claim->is_disputed |= !is_same_process(claim->first, run, row->key);
		else
			claim->first = run;
	}
	return 0;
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
		data_table__for_each(&run->jit_maps, row) {
			const struct claim *claim = data_table__find(&claims, row->key, 0);
			bool *is_doubtful = (void *)row->value;

			/* A map that an earlier merge has named can't be moved. */
			if (!merge->moves_jit_maps)
				*is_doubtful = merge->loses_dates || is_elsewhere(merge, run) ||
					       !claim || claim->is_disputed;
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
