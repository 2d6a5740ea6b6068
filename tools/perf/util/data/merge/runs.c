// SPDX-License-Identifier: GPL-2.0
/* Which inputs of a merge are of one run, their order, and the numbers that runs can't share. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "plan.h"
#include "util/debug.h"

/* No kernel hands out a pid above this, so a new one is never taken for a running process. */
#define PID_MAX_LIMIT		(1U << 22)
/* Without -v, this many new pids are listed for each run. */
#define MAX_LISTED		8

struct merge_run *merge_run__new(const char *name)
{
	struct merge_run *run = zalloc(sizeof(*run));

	if (!run) {
		data_no_memory();
		return NULL;
	}

	run->name = name;
	run->kernel.regions = (struct strbuf)STRBUF_INIT;
	data_table__init(&run->tasks, sizeof(struct merge_task));
	data_table__init(&run->binaries, sizeof(struct merge_binary));
	data_table__init(&run->cgroups, sizeof(u64));
	data_table__init(&run->jit_maps, sizeof(bool));
	data_table__init(&run->births, sizeof(struct merge_birth));
	data_table__init(&run->new_tasks, sizeof(u64));
	data_table__init(&run->new_cgroups, sizeof(u64));
	return run;
}

void merge_run__delete(struct merge_run *run)
{
	if (!run)
		return;
	strbuf_release(&run->kernel.regions);
	data_table__clear(&run->tasks);
	data_table__clear(&run->binaries);
	data_table__clear(&run->cgroups);
	data_table__clear(&run->jit_maps);
	data_table__clear(&run->births);
	data_table__clear(&run->new_tasks);
	data_table__clear(&run->new_cgroups);
	free(run);
}

static u64 duration(const struct merge_input *input)
{
	return input->last_sample - input->first_sample;
}

static bool overlap(const struct merge_input *a, const struct merge_input *b)
{
	u64 first = max(a->first_sample, b->first_sample);
	u64 last = min(a->last_sample, b->last_sample);

	if (first > last)
		return false;
	/* The end of one part and the start of the next overlap a little. */
	return !a->is_uncut || !b->is_uncut || last - first > max(duration(a), duration(b)) / 2;
}

static bool overlaps_run(const struct merge_input *input, const struct merge_run *run)
{
	for (const struct merge_input *other = run->newest; other; other = other->older_in_run) {
		if (overlap(other, input))
			return true;
	}
	return false;
}

/* Machines that are copies of one image can have equal headers, so compare the tasks too. */
static bool has_same_tasks(const struct merge_run *run, const struct merge_run *own)
{
	struct data_table_row *row;
	bool differs = false;

	data_table__for_each(&own->tasks, row) {
		const struct merge_task *a = data_table__find(&run->tasks, row->key, 0);
		const struct merge_task *b = (const void *)row->value;

		if (!a || !a->history || !b->history)
			continue;
		/* Only one run has a fork at that nanosecond. */
		if (run->has_command && a->birth && a->birth == b->birth)
			return true;
		differs |= a->history != b->history;
		if (differs && !run->has_command)
			break;
	}
	return !differs;
}

static bool belongs_to(const struct merge_input *input, const struct merge_run *own,
		       const struct merge_run *run)
{
	const struct build_id *a = merge_binaries__kernel_id(run);
	const struct build_id *b = merge_binaries__kernel_id(own);

	if (run->signature != own->signature || (a && b && build_id__cmp(a, b)) ||
	    (run->kernel.anchor && own->kernel.anchor && run->kernel.anchor != own->kernel.anchor))
		return false;
	if (overlaps_run(input, run))
		return has_same_tasks(run, own) && !merge_binaries__differ(run, own);
	/* A program may be rebuilt between two parts. */
	return input->is_uncut || !merge_binaries__differ(run, own);
}

static int copy_rows(struct data_table *to, const struct data_table *from)
{
	struct data_table_row *row;

	data_table__for_each(from, row) {
		void *value = data_table__get(to, row->key, row->subkey);

		if (!value)
			return -ENOMEM;
		if (!memchr_inv(value, 0, from->value_size))
			memcpy(value, row->value, from->value_size);
	}
	return 0;
}

static int join(struct data_merge *merge, struct merge_input *input, const struct merge_run *own)
{
	struct merge_run *run = input->run;
	int err = copy_rows(&run->tasks, &own->tasks);

	input->older_in_run = run->newest;
	run->newest = input;
	run->has_guest_samples |= own->has_guest_samples;
	if (!err)
		err = copy_rows(&run->cgroups, &own->cgroups);
	if (!err)
		err = copy_rows(&run->jit_maps, &own->jit_maps);
	if (!err)
		err = copy_rows(&run->births, &own->births);
	if (!err)
		err = merge_kernel__join(&run->kernel, &own->kernel);
	return err ? err : merge_binaries__join(merge, input, own);
}

int merge_runs__add(struct data_merge *merge, struct merge_input *input, struct merge_run *own)
{
	struct merge_run *run;
	int err;

	list_for_each_entry(run, &merge->runs, node) {
		if (!belongs_to(input, own, run))
			continue;
		input->run = run;
		err = join(merge, input, own);
		merge_run__delete(own);
		return err;
	}

	input->run = own;
	own->newest = input;
	list_add_tail(&own->node, &merge->runs);
	if (own->has_guest_samples && input->index)
		return data_fail(-EINVAL,
				 "%s has samples of a guest, which can be merged only from the first input's run; name it first, or merge the others without it",
				 input->name);
	return 0;
}

static int compare_numbers(const void *left, const void *right)
{
	u64 a = *(const u64 *)left, b = *(const u64 *)right;

	return a < b ? -1 : a > b;
}

static void tell_new_tasks(const struct merge_run *run, const u64 *old, size_t nr, u64 first_new)
{
	size_t nr_listed = verbose > 0 ? nr : min_t(size_t, nr, MAX_LISTED);

	fprintf(stderr, "%s: renumbered the pids and tids that an earlier input has too:",
		run->name);
	for (size_t i = 0; i < nr_listed; i++)
		fprintf(stderr, "%s %u to %u", i ? "," : "", (u32)old[i], (u32)(first_new + i));
	if (nr > nr_listed)
		fprintf(stderr, ", and %zu more that -v lists", nr - nr_listed);
	fputc('\n', stderr);
}

/* Give new numbers, from *@next on, to the tasks of @run that are in @taken. */
static int renumber_tasks(struct merge_run *run, struct data_table *taken, u64 *next)
{
	u64 *old = calloc(run->tasks.map.sz + 1, sizeof(*old));
	struct data_table_row *row;
	size_t nr = 0;
	int ret = 0;

	if (!old)
		return data_no_memory();

	data_table__for_each(&run->tasks, row) {
		/* These two stand for the idle task, and for none. */
		if (ret < 0 || !row->key || row->key == UINT32_MAX)
			continue;
		ret = data_table__add(taken, row->key, 0);
		if (!ret)
			old[nr++] = row->key;
	}
	if (ret >= 0 && *next + nr > DATA_MAX_PID)
		ret = data_fail(-E2BIG,
				"%s: no pids are left to tell its tasks apart; merge fewer runs",
				run->name);

	qsort(old, nr, sizeof(*old), compare_numbers);
	for (size_t i = 0; ret >= 0 && i < nr; i++) {
		u64 *number = data_table__get(&run->new_tasks, old[i], 0);

		if (number)
			*number = *next + i;
		else
			ret = -ENOMEM;
	}
	if (ret >= 0 && nr)
		tell_new_tasks(run, old, nr, *next);
	*next += nr;
	free(old);
	return min(ret, 0);
}

/* @taken has the hash of the path for each ID. */
static int renumber_cgroups(struct merge_run *run, struct data_table *taken)
{
	struct data_table_row *row;

	data_table__for_each(&run->cgroups, row) {
		u64 *path = data_table__get(taken, row->key, 0), *id;

		if (!path)
			return -ENOMEM;
		if (!*path)
			*path = row->value[0];
		if (*path == row->value[0])
			continue;

		/* The hash serves as an ID, which all runs then agree on. */
		id = data_table__get(&run->new_cgroups, row->key, 0);
		if (!id)
			return -ENOMEM;
		*id = row->value[0] >> 1;
	}
	return 0;
}

static int renumber(struct data_merge *merge)
{
	struct data_table tasks, cgroups;
	u64 next = PID_MAX_LIMIT + 1;
	struct data_table_row *row;
	struct merge_run *run;
	int err = 0;

	list_for_each_entry(run, &merge->runs, node) {
		data_table__for_each(&run->tasks, row) {
			if (row->key <= DATA_MAX_PID)
				next = max(next, row->key + 1);
		}
	}

	data_table__init(&tasks, 0);
	data_table__init(&cgroups, sizeof(u64));
	list_for_each_entry(run, &merge->runs, node) {
		if (!err)
			err = renumber_tasks(run, &tasks, &next);
		if (!err)
			err = renumber_cgroups(run, &cgroups);
		data_table__clear(&run->tasks);
	}
	data_table__clear(&tasks);
	data_table__clear(&cgroups);
	return err;
}

/* A part may have no samples, and still have what the next one relies on. */
static u64 start_of(const struct merge_input *input)
{
	return input->first_sample ? input->first_sample : input->earliest;
}

static int compare_inputs(const void *left, const void *right)
{
	const struct merge_input *a = *(void *const *)left, *b = *(void *const *)right;

	if (start_of(a) != start_of(b))
		return start_of(a) < start_of(b) ? -1 : 1;
	return a->index < b->index ? -1 : 1;
}

int merge_runs__settle(struct data_merge *merge)
{
	struct merge_input **order = merge->order;
	u64 latest = 0, earliest = UINT64_MAX;

	qsort(order, merge->nr_inputs, sizeof(*order), compare_inputs);
	for (size_t i = 0; i < merge->nr_inputs; i++) {
		size_t before = 0;

		while (order[before]->run != order[i]->run)
			before++;
		order[i]->starts_run = before == i;
		order[i]->latest_before = latest;
		latest = max(latest, order[i]->latest);
	}
	for (size_t i = merge->nr_inputs; i--;) {
		order[i]->earliest_after = earliest;
		if (order[i]->earliest)
			earliest = min(earliest, order[i]->earliest);
	}
	return renumber(merge);
}
