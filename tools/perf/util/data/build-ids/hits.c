// SPDX-License-Identifier: GPL-2.0
#include "hits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "ids.h"
#include "processes.h"
#include "ranges.h"
#include "util/binaries/addresses.h"
#include "util/data/stage/stage.h"
#include "util/debug.h"
#include "util/off_cpu.h"

#define MODE_BITS	3
/* With more changes in a flush, a second pass over the samples is worth the memory it saves. */
#define MANY_CHANGES	16384

/* What is kept of a sample. The callchain and the branches follow. */
struct waiting_sample {
	u64	time;
	u64	nr_changes;
	u64	ip;
	pid_t	pid;
	u16	nr_chain;
	u16	branches_and_mode;
	u64	frames[];
};

/* One pass over the samples that a flush delivers. */
struct visit {
	struct inject_hits	*hits;
	/* Samples outside these times belong to another flush. */
	u64			first_time;
	u64			last_time;
	/* The moment of the current sample, and what its process had mapped then */
	struct inject_moment	when;
	struct inject_ranges	*ranges;
	/* The flush applies this many of hits->changes. */
	size_t			nr_changes;
};

static int fail(int err)
{
	pr_err("Can't keep records until their round ends: %s\n", strerror(-err));
	return err;
}

int inject_hits__init(struct inject_hits *hits, struct inject_ids *ids)
{
	*hits = (struct inject_hits) {
		.ids		= ids,
		.processes	= inject_processes__new(),
		.min_time	= UINT64_MAX,
	};
	return hits->processes ? 0 : fail(-ENOMEM);
}

void inject_hits__exit(struct inject_hits *hits)
{
	inject_processes__delete(hits->processes);
	inject_space__exit(&hits->kernel);
	inject_backlog__exit(&hits->this_round);
	inject_backlog__exit(&hits->last_round);
	free(hits->changes);
}

static int apply_change(struct inject_hits *hits, const struct inject_change *change)
{
	int err = inject_processes__apply(hits->processes, change);

	if (err || change->kind != INJECT_CHANGE__MAP_KERNEL)
		return err;
	return inject_space__add(&hits->kernel, change->start, change->last, change->binary,
				 &change->when);
}

static __always_inline void touch(void *arg, bool in_kernel, u64 addr,
				  enum address_use use __maybe_unused)
{
	struct visit *visit = arg;

	if (in_kernel)
		inject_space__touch(&visit->hits->kernel, visit->hits->ids, addr, &visit->when);
	else if (visit->ranges)
		inject_ranges__touch(visit->ranges, visit->hits->ids, addr);
}

static size_t waiting_size(size_t nr_chain, size_t nr_branches)
{
	return sizeof(struct waiting_sample) + nr_chain * sizeof(u64) +
	       nr_branches * sizeof(struct perf_branch_entry);
}

/* Step to the next sample of this flush between *@pos and @end. Returns NULL after the last. */
static __always_inline const struct waiting_sample *next_sample(struct visit *visit,
								const void **pos, const void *end)
{
	while (*pos < end) {
		const struct waiting_sample *sample = *pos;

		*pos += waiting_size(sample->nr_chain, sample->branches_and_mode >> MODE_BITS);
		if (sample->time >= visit->first_time && sample->time <= visit->last_time) {
			visit->when.time = sample->time;
			visit->when.change = sample->nr_changes;
			return sample;
		}
	}
	return NULL;
}

static void test_samples(void *arg, const void *items, size_t size)
{
	const struct waiting_sample *sample, *previous = NULL;
	const void *end = items + size;
	struct visit *visit = arg;
	struct inject_hits *hits = visit->hits;

	while ((sample = next_sample(visit, &items, end))) {
		struct sample_addresses addresses;

		/* In a flush with no changes, a process has the same ranges at all times. */
		if (!previous || previous->pid != sample->pid || visit->nr_changes)
			visit->ranges = inject_processes__ranges_at(hits->processes, sample->pid,
								    &visit->when);
		previous = sample;
		if (!visit->ranges && inject_space__is_empty(&hits->kernel))
			continue;

		addresses = (struct sample_addresses) {
			.ip		= sample->ip,
			.cpumode	= sample->branches_and_mode & PERF_RECORD_MISC_CPUMODE_MASK,
			.nr_chain	= sample->nr_chain,
			.chain		= sample->frames,
			.nr_branches	= sample->branches_and_mode >> MODE_BITS,
			.branches	= sample->frames + sample->nr_chain,
		};
		sample_addresses__for_each(&addresses, touch, visit);
	}
}

static int visit_samples(struct visit *visit, inject_backlog_fn fn)
{
	struct inject_hits *hits = visit->hits;
	int err;

	visit->first_time = hits->flushed_time + 1;
	err = inject_backlog__visit(&hits->last_round, fn, visit);
	if (err || hits->min_time > visit->last_time)
		return err;

	visit->first_time = 0;
	return inject_backlog__visit(&hits->this_round, fn, visit);
}

static int compare_moments(const void *a, const void *b)
{
	const struct inject_change *x = a, *y = b;

	if (inject_moment__is_before(&x->when, &y->when))
		return -1;
	return inject_moment__is_before(&y->when, &x->when);
}

static int compare_pids_and_moments(const void *a, const void *b)
{
	const struct inject_change *x = a, *y = b;

	if (x->pid != y->pid)
		return x->pid < y->pid ? -1 : 1;
	return compare_moments(a, b);
}

/* This is the order of compare_pids_and_moments(). */
static bool follows_sample(const struct inject_change *change, pid_t pid,
			   const struct inject_moment *when)
{
	if (change->pid != pid)
		return change->pid > pid;
	return inject_moment__is_before(when, &change->when);
}

/* For each sample, mark the next change to its process. The changes are sorted by pid. */
static void mark_needed_pasts(void *arg, const void *items, size_t size)
{
	const struct waiting_sample *sample;
	const void *end = items + size;
	struct visit *visit = arg;
	struct inject_change *changes = visit->hits->changes;
	size_t nr = visit->nr_changes, next = 0;

	while ((sample = next_sample(visit, &items, end))) {
		size_t low = 0, high = nr;

		/* Most samples have the same answer as the one before. */
		if (next && !follows_sample(&changes[next - 1], sample->pid, &visit->when))
			low = next;
		if (next < nr && follows_sample(&changes[next], sample->pid, &visit->when))
			high = next;

		while (low < high) {
			size_t middle = low + (high - low) / 2;

			if (follows_sample(&changes[middle], sample->pid, &visit->when))
				high = middle;
			else
				low = middle + 1;
		}
		next = low;
		if (next < nr && changes[next].pid == sample->pid)
			changes[next].keeps_past = true;
	}
}

/* Bring the changes that @visit delivers to the front, in order of time, and count them. */
static int prepare_changes(struct visit *visit)
{
	struct inject_hits *hits = visit->hits;
	struct inject_change *changes = hits->changes;
	size_t nr = 0;
	int err = 0;

	for (size_t i = 0; i < hits->nr_changes; i++) {
		struct inject_change change = changes[i];

		if (change.when.time > visit->last_time)
			continue;
		change.when.flush = hits->nr_flushes;
		changes[i] = changes[nr];
		changes[nr++] = change;
	}
	visit->nr_changes = nr;

	if (nr > MANY_CHANGES) {
		qsort(changes, nr, sizeof(*changes), compare_pids_and_moments);
		err = visit_samples(visit, mark_needed_pasts);
	} else {
		for (size_t i = 0; i < nr; i++)
			changes[i].keeps_past = true;
	}
	if (nr)
		qsort(changes, nr, sizeof(*changes), compare_moments);
	return err;
}

/* Apply the changes and test the samples up to @time, and drop those changes. */
static int deliver(struct inject_hits *hits, u64 time)
{
	struct visit visit = { .hits = hits, .when.flush = hits->nr_flushes, .last_time = time };
	int err = prepare_changes(&visit);

	for (size_t i = 0; i < visit.nr_changes && !err; i++)
		err = apply_change(hits, &hits->changes[i]);
	if (err)
		return err;

	err = visit_samples(&visit, test_samples);
	if (err || !visit.nr_changes)
		return err;

	for (size_t i = 0; i < visit.nr_changes; i++)
		inject_processes__settle(hits->processes, &hits->changes[i]);
	hits->nr_changes -= visit.nr_changes;
	memmove(hits->changes, hits->changes + visit.nr_changes,
		hits->nr_changes * sizeof(*hits->changes));
	return 0;
}

/* End a round and deliver the records up to @time, as ordered_events__flush() would. */
static int flush(struct inject_hits *hits, u64 time)
{
	struct inject_backlog emptied;
	int err = deliver(hits, time);

	if (err)
		return fail(err);

	inject_backlog__clear(&hits->last_round);
	emptied = hits->last_round;
	hits->last_round = hits->this_round;
	hits->this_round = emptied;
	hits->min_time = UINT64_MAX;

	hits->nr_flushes++;
	hits->flushed_time = time;
	hits->flush_time = hits->max_time;
	return hits->ids->stage->err;
}

static int add_change(struct inject_hits *hits, struct inject_change *change, u64 time)
{
	/* A record that has no time is delivered at once. */
	if (!time) {
		int err = apply_change(hits, change);

		inject_processes__settle(hits->processes, change);
		return err ? fail(err) : 0;
	}

	if (hits->nr_changes == hits->max_changes) {
		size_t max = 2 * hits->max_changes + 64;
		void *changes = reallocarray(hits->changes, max, sizeof(*change));

		if (!changes)
			return fail(-ENOMEM);
		hits->changes = changes;
		hits->max_changes = max;
	}

	change->when.time = time;
	change->when.change = ++hits->nr_changes_ever;
	hits->changes[hits->nr_changes++] = *change;
	return 0;
}

static int add_mapping(struct inject_hits *hits, const struct inject_mapping *mapping, u64 time)
{
	struct inject_change change = {
		.kind	= mapping->in_kernel ? INJECT_CHANGE__MAP_KERNEL : INJECT_CHANGE__MAP,
		.pid	= mapping->pid,
		.binary	= mapping->binary,
		.start	= mapping->start,
		.last	= mapping->last,
	};

	return add_change(hits, &change, time);
}

static int add_fork_or_exit(struct inject_hits *hits, const struct perf_record_fork *task, u64 time)
{
	/* The flag marks what perf synthesized for a task that was already running. */
	bool was_running = task->header.misc & PERF_RECORD_MISC_FORK_EXEC;
	bool is_main = task->pid == task->tid;
	struct inject_change change = {
		.pid	= task->pid,
		.parent	= was_running ? task->pid : task->ppid,
	};

	if (task->header.type == PERF_RECORD_EXIT && is_main)
		change.kind = INJECT_CHANGE__MAIN_THREAD_EXIT;
	else if (task->header.type == PERF_RECORD_EXIT)
		change.kind = INJECT_CHANGE__OTHER_THREAD_EXIT;
	else if (!is_main)
		change.kind = INJECT_CHANGE__NEW_THREAD;
	else if (was_running)
		change.kind = INJECT_CHANGE__FOUND_PROCESS;
	else
		change.kind = INJECT_CHANGE__NEW_PROCESS;
	return add_change(hits, &change, time);
}

/* Return the time by which perf sorts a record, or 0. Without sample_id_all it sorts nothing. */
static __always_inline u64 note_time(struct inject_hits *hits, const struct data_sample *sample)
{
	if (sample->time == UINT64_MAX || !sample->event->attr.sample_id_all)
		return 0;
	hits->max_time = max(hits->max_time, sample->time);
	return sample->time;
}

static noinline void test_at_once(struct inject_hits *hits, const void *waiting, size_t size)
{
	struct visit visit = { .hits = hits, .when.flush = hits->nr_flushes };

	test_samples(&visit, waiting, size);
	hits->this_round.size -= size;
}

/* These addresses are too rare for fields of their own, so they extend the callchain. */
static u64 *add_to_chain(u64 *chain, u64 address)
{
	if (!address)
		return chain;
	*chain++ = (s64)address < 0 ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	*chain++ = address;
	return chain;
}

static __always_inline int add_sample(struct inject_hits *hits, const struct data_sample *sample)
{
	const struct sample_addresses addresses = sample_addresses__of_record(sample);
	size_t nr_chain = addresses.nr_chain + 2 * (!!addresses.link_register + !!addresses.data);
	size_t size = waiting_size(nr_chain, addresses.nr_branches);
	struct waiting_sample *waiting = inject_backlog__add(&hits->this_round, size);
	u64 time = note_time(hits, sample);
	u64 *frames;

	if (!waiting)
		return fail(-ENOMEM);

	waiting->time = time;
	waiting->nr_changes = hits->nr_changes_ever;
	waiting->ip = addresses.ip;
	waiting->pid = addresses.pid;
	waiting->nr_chain = nr_chain;
	waiting->branches_and_mode = addresses.nr_branches << MODE_BITS | addresses.cpumode;

	frames = waiting->frames;
	if (addresses.nr_chain)
		frames = mempcpy(frames, addresses.chain, addresses.nr_chain * sizeof(u64));
	frames = add_to_chain(add_to_chain(frames, addresses.link_register), addresses.data);
	if (addresses.nr_branches)
		memcpy(frames, addresses.branches,
		       addresses.nr_branches * sizeof(struct perf_branch_entry));

	if (time)
		hits->min_time = min(hits->min_time, time);
	else
		test_at_once(hits, waiting, size);
	return 0;
}

int inject_hits__samples(struct inject_hits *hits, const struct data_sample *samples, size_t nr)
{
	int err = 0;

	for (size_t i = 0; i < nr && !err; i++)
		err = add_sample(hits, &samples[i]);
	return err;
}

/* The sums of off-CPU time come last, when their processes may have ended. */
static bool may_have_off_cpu_sums(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (data_attr__is_off_cpu(&recording->events[i]->attr, OFFCPU_EVENT))
			return true;
	}
	return false;
}

int inject_hits__record(struct inject_hits *hits, const void *record,
			const struct inject_mapping *mapping)
{
	const struct data_recording *recording = hits->ids->stage->source.recording;
	struct perf_event_header header;
	struct data_sample sample;
	u64 time;

	memcpy(&header, record, sizeof(header));
	if (header.type == PERF_RECORD_FINISHED_ROUND)
		return flush(hits, hits->flush_time);
	if (header.type >= PERF_RECORD_USER_TYPE_START ||
	    !data_sample__peek(&sample, recording, record))
		return 0;

	if (header.type == PERF_RECORD_SAMPLE || header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return add_sample(hits, &sample);

	time = note_time(hits, &sample);
	if (inject_ids__is_guest(header.misc))
		return 0;
	if (header.type == PERF_RECORD_FORK ||
	    (header.type == PERF_RECORD_EXIT && !may_have_off_cpu_sums(recording)))
		return add_fork_or_exit(hits, record, time);
	if (mapping)
		return add_mapping(hits, mapping, time);
	return 0;
}

int inject_hits__finish(struct inject_hits *hits)
{
	return flush(hits, UINT64_MAX);
}
