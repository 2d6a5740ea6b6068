// SPDX-License-Identifier: GPL-2.0
#include "inject-hits.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "data-format/sample.h"
#include "data-format/writer.h"
#include "debug.h"
#include "inject-frames.h"
#include "inject-ids.h"

#define NO_PID		INT_MIN
#define MODE_BITS	3

struct inject_change {
	struct inject_moment	when;
	/* Of a fork, only the pid is set. */
	struct inject_mapping	mapping;
	bool			is_fork;
	bool			is_new_process;
	pid_t			inherits_from;
};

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

static size_t pid_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool pid_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void inject_hits__init(struct inject_hits *hits, struct inject_ids *ids)
{
	*hits = (struct inject_hits) { .ids = ids, .cached_pid = NO_PID, .min_time = UINT64_MAX };
	hashmap__init(&hits->processes, pid_hash, pid_equal, NULL);
}

void inject_hits__exit(struct inject_hits *hits)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&hits->processes, entry, bucket) {
		inject_space__exit(entry->pvalue);
		free(entry->pvalue);
	}
	hashmap__clear(&hits->processes);
	inject_space__exit(&hits->kernel);
	inject_backlog__exit(&hits->this_round);
	inject_backlog__exit(&hits->last_round);
	free(hits->changes);
}

static int fail(int err)
{
	pr_err("Can't keep samples until their round ends, in memory or in $TMPDIR: %s\n",
	       strerror(-err));
	return err;
}

static struct inject_space *find_space(struct inject_hits *hits, pid_t pid)
{
	if (pid != hits->cached_pid) {
		hits->cached_pid = pid;
		if (!hashmap__find(&hits->processes, (long)pid, &hits->cached_space))
			hits->cached_space = NULL;
	}
	return hits->cached_space;
}

static struct inject_space *findnew_space(struct inject_hits *hits, pid_t pid)
{
	if (!find_space(hits, pid)) {
		hits->cached_space = zalloc(sizeof(*hits->cached_space));
		if (hits->cached_space &&
		    hashmap__add(&hits->processes, (long)pid, hits->cached_space))
			zfree(&hits->cached_space);
	}
	return hits->cached_space;
}

static int apply_change(struct inject_hits *hits, struct inject_change *change)
{
	const struct inject_mapping *mapping = &change->mapping;
	struct inject_moment *when = &change->when;
	struct inject_space *space, *parent;
	int err;

	when->flush = hits->nr_flushes;

	/* The kernel's mapping may span its modules, so these replace nothing. */
	if (mapping->in_kernel)
		return inject_space__add(&hits->kernel, mapping->start, mapping->last,
					 mapping->binary, when);

	space = findnew_space(hits, mapping->pid);
	if (!space)
		return -ENOMEM;
	if (!change->is_fork)
		return inject_space__remove(space, mapping->start, mapping->last, when) ?:
		       inject_space__add(space, mapping->start, mapping->last, mapping->binary,
					 when);

	err = change->is_new_process ? inject_space__remove(space, 0, UINT64_MAX, when) : 0;
	parent = find_space(hits, change->inherits_from);
	return err || !parent ? err : inject_space__inherit(space, parent, when);
}

static void forget_change(struct inject_hits *hits, const struct inject_change *change)
{
	pid_t pid = change->mapping.pid;
	struct inject_space *space = find_space(hits, pid);

	if (!space)
		return;

	inject_space__forget_replaced(space);
	if (inject_space__is_empty(space)) {
		hashmap__delete(&hits->processes, (long)pid, NULL, NULL);
		zfree(&hits->cached_space);
	}
}

struct visit {
	struct inject_hits	*hits;
	struct inject_space	*space;
	struct inject_moment	when;
	/* Of the samples to test: after the first, and up to the second */
	u64			after;
	u64			up_to;
};

static __always_inline void touch(void *arg, bool in_kernel, u64 addr)
{
	struct visit *visit = arg;
	struct inject_space *space = in_kernel ? &visit->hits->kernel : visit->space;

	if (space)
		inject_space__touch(space, visit->hits->ids, addr, &visit->when);
}

static size_t waiting_size(size_t nr_chain, size_t nr_branches)
{
	return sizeof(struct waiting_sample) + nr_chain * sizeof(u64) +
	       nr_branches * sizeof(struct perf_branch_entry);
}

static void test_samples(void *arg, const void *items, size_t size)
{
	struct visit *visit = arg;

	for (size_t at = 0; at < size;) {
		const struct waiting_sample *sample = items + at;
		size_t nr_branches = sample->branches_and_mode >> MODE_BITS;
		struct inject_frames frames;

		at += waiting_size(sample->nr_chain, nr_branches);
		if (sample->time < visit->after || sample->time > visit->up_to)
			continue;

		visit->space = find_space(visit->hits, sample->pid);
		if (visit->space && inject_space__is_empty(visit->space))
			visit->space = NULL;
		if (!visit->space && inject_space__is_empty(&visit->hits->kernel))
			continue;

		visit->when.time = sample->time;
		visit->when.change = sample->nr_changes;
		frames = (struct inject_frames) {
			.ip		= sample->ip,
			.cpumode	= sample->branches_and_mode & PERF_RECORD_MISC_CPUMODE_MASK,
			.nr_chain	= sample->nr_chain,
			.chain		= sample->frames,
			.nr_branches	= nr_branches,
			.branches	= (const void *)(sample->frames + sample->nr_chain),
		};
		inject_frames__for_each(&frames, touch, visit);
	}
}

static int compare_changes(const void *a, const void *b)
{
	const struct inject_moment *x = &((const struct inject_change *)a)->when;
	const struct inject_moment *y = &((const struct inject_change *)b)->when;

	if (x->time != y->time)
		return x->time < y->time ? -1 : 1;
	return x->change < y->change ? -1 : x->change > y->change;
}

/* Deliver all up to @time, as ordered_events__flush() would. */
static int flush(struct inject_hits *hits, u64 time)
{
	struct visit visit = { .hits = hits, .when.flush = hits->nr_flushes, .up_to = time };
	struct inject_backlog emptied;
	size_t nr = 0;
	int err = 0;

	if (hits->nr_changes)
		qsort(hits->changes, hits->nr_changes, sizeof(*hits->changes), compare_changes);
	for (; !err && nr < hits->nr_changes && hits->changes[nr].when.time <= time; nr++)
		err = apply_change(hits, &hits->changes[nr]);

	visit.after = hits->flushed_time + 1;
	err = err ?: inject_backlog__visit(&hits->last_round, test_samples, &visit);
	visit.after = 0;
	if (!err && hits->min_time <= time)
		err = inject_backlog__visit(&hits->this_round, test_samples, &visit);
	if (err)
		return fail(err);

	for (size_t i = 0; i < nr; i++)
		forget_change(hits, &hits->changes[i]);
	hits->nr_changes -= nr;
	if (nr)
		memmove(hits->changes, hits->changes + nr,
			hits->nr_changes * sizeof(*hits->changes));

	inject_backlog__clear(&hits->last_round);
	emptied = hits->last_round;
	hits->last_round = hits->this_round;
	hits->this_round = emptied;
	hits->min_time = UINT64_MAX;

	hits->nr_flushes++;
	hits->flushed_time = time;
	hits->flush_time = hits->max_time;
	return hits->ids->writer->err;
}

/* A record that has no time is delivered at once. */
static int add_change(struct inject_hits *hits, struct inject_change *change, u64 time)
{
	if (!time) {
		int err = apply_change(hits, change);

		forget_change(hits, change);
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

static int add_fork(struct inject_hits *hits, const struct perf_record_fork *fork, u64 time)
{
	/* The flag marks what perf synthesized for a task that was already running. */
	bool inherits = fork->pid != fork->ppid &&
			!(fork->header.misc & PERF_RECORD_MISC_FORK_EXEC);
	struct inject_change change = {
		.mapping.pid	= fork->pid,
		.is_fork	= true,
		.is_new_process	= fork->pid == fork->tid,
		.inherits_from	= inherits ? (pid_t)fork->ppid : NO_PID,
	};

	return change.is_new_process || inherits ? add_change(hits, &change, time) : 0;
}

/* If mappings have no time, perf does not sort at all. */
static __always_inline u64 note_time(struct inject_hits *hits, const struct data_sample *sample)
{
	if (sample->time == UINT64_MAX || !sample->event->attr.sample_id_all)
		return 0;
	hits->max_time = max(hits->max_time, sample->time);
	return sample->time;
}

static __always_inline bool has_link_register(const struct data_sample *sample)
{
	return sample->user_regs && sample->event->attr.sample_regs_user == INJECT_ARM64_LR_MASK;
}

static noinline void test_at_once(struct inject_hits *hits, const void *waiting, size_t size)
{
	struct visit visit = { .hits = hits, .when.flush = hits->nr_flushes };

	test_samples(&visit, waiting, size);
	hits->this_round.size -= size;
}

static __always_inline int add_sample(struct inject_hits *hits, const struct data_sample *sample)
{
	size_t nr_chain = sample->nr_chain + has_link_register(sample);
	size_t size = waiting_size(nr_chain, sample->nr_branches);
	struct waiting_sample *waiting = inject_backlog__add(&hits->this_round, size);
	u64 time = note_time(hits, sample);
	void *frames;

	if (!waiting)
		return fail(-errno);

	waiting->time = time;
	waiting->nr_changes = hits->nr_changes_ever;
	waiting->ip = sample->ip;
	waiting->pid = sample->pid;
	waiting->nr_chain = nr_chain;
	waiting->branches_and_mode = sample->nr_branches << MODE_BITS | sample->cpumode;

	/* A chain starts in user space unless it says otherwise. */
	frames = waiting->frames;
	if (has_link_register(sample))
		frames = mempcpy(frames, sample->user_regs, sizeof(u64));
	if (sample->nr_chain)
		frames = mempcpy(frames, sample->chain, sample->nr_chain * sizeof(u64));
	if (sample->nr_branches)
		memcpy(frames, sample->branches,
		       sample->nr_branches * sizeof(struct perf_branch_entry));

	if (time)
		hits->min_time = min(hits->min_time, time);
	else
		test_at_once(hits, waiting, size);
	return 0;
}

int inject_hits__samples(struct inject_hits *hits, const struct data_sample_run *run)
{
	int err = 0;

	for (size_t i = 0; i < run->nr && !err; i++)
		err = add_sample(hits, &run->samples[i]);
	return err;
}

int inject_hits__record(struct inject_hits *hits, const void *record,
			const struct inject_mapping *mapping)
{
	const struct data_recording *recording = &hits->ids->writer->recording;
	struct perf_event_header header;
	struct data_sample sample;
	u64 time;

	memcpy(&header, record, sizeof(header));
	if (header.type == PERF_RECORD_FINISHED_ROUND)
		return flush(hits, hits->flush_time);
	if (header.type >= PERF_RECORD_USER_TYPE_START ||
	    !data_sample__peek(&sample, recording, record))
		return 0;

	/* A deferred callchain has no IP of its own. */
	if (header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
		sample.cpumode = PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	if (header.type == PERF_RECORD_SAMPLE || header.type == PERF_RECORD_CALLCHAIN_DEFERRED)
		return add_sample(hits, &sample);

	time = note_time(hits, &sample);
	if (header.type == PERF_RECORD_FORK && !inject_ids__is_guest(header.misc))
		return add_fork(hits, record, time);
	if (mapping && !mapping->in_guest)
		return add_change(hits, &(struct inject_change) { .mapping = *mapping }, time);
	return 0;
}

int inject_hits__finish(struct inject_hits *hits)
{
	return flush(hits, UINT64_MAX);
}
