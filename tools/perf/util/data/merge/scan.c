// SPDX-License-Identifier: GPL-2.0
/* The first pass over an input of a merge: which numbers, paths and times it uses. */
#include <errno.h>
#include <stdint.h>
#include <linux/kernel.h>

#include "plan.h"
#include "util/binaries/jit-memory.h"
#include "util/data/format/build-id-entry.h"

struct scan {
	struct data_merge		*merge;
	struct merge_input		*input;
	struct merge_run		*run;
	const struct data_recording	*recording;
	struct data_naming		*naming;
	/* Records come in runs of one event and one task. */
	const struct data_event		*event;
	struct data_places		places;
	u64				task;
};

static void widen(u64 *first, u64 *last, u64 time)
{
	if (!*first || time < *first)
		*first = time;
	*last = max(*last, time);
}

/* Take note of the pid and the tid at @pair. */
static inline int see_pair(struct scan *scan, const void *pair)
{
	u32 pid = data_field__u32(pair), tid = data_field__u32(pair + sizeof(u32));
	struct data_table *tasks = &scan->run->tasks;

	if (data_field__u64(pair) == scan->task)
		return 0;
	scan->task = data_field__u64(pair);
	if (!data_table__get(tasks, pid, 0) || (tid != pid && !data_table__get(tasks, tid, 0)))
		return -ENOMEM;
	return 0;
}

static int see_counts(struct scan *scan, const struct data_sample *sample)
{
	data_sample__for_each_count(sample, &scan->places, count) {
		struct merge_counter *counter = data_table__get(&scan->input->counters, count.id,
								count.tid);

		if (!counter)
			return -ENOMEM;
		widen(&counter->first, &counter->last, count.value);
		/* The members of a group start and stop with their leader. */
		break;
	}
	return 0;
}

/* A sample in user mode can have branches that start in the kernel. */
static bool has_kernel_branch(const struct data_sample *sample)
{
	for (size_t i = 0; i < sample->nr_branches; i++) {
		if (data_field__u64(sample->branches + i * sizeof(struct perf_branch_entry)) >> 63)
			return true;
	}
	return false;
}

static int see_sample(struct scan *scan, const struct data_sample *sample)
{
	struct merge_input *input = scan->input;
	struct merge_run *run = scan->run;
	const void *record = sample->record;
	int err = 0;

	if (sample->event != scan->event) {
		scan->event = sample->event;
		scan->places = data_attr__places(&sample->event->attr);
	}

	if (sample->time - 1 < DATA_OFF_CPU_TIME - 1)
		widen(&input->first_sample, &input->last_sample, sample->time);
	else if (sample->time && sample->time != UINT64_MAX)
		widen(&input->earliest, &input->latest, sample->time);

	run->kernel.has_samples |= sample->cpumode == PERF_RECORD_MISC_KERNEL;
	run->has_guest_samples |= sample->cpumode >= PERF_RECORD_MISC_GUEST_KERNEL;
	if (sample->nr_branches && !run->kernel.has_samples)
		run->kernel.has_samples = has_kernel_branch(sample);
	/* A CPU of -1 counts as none. */
	if (scan->places.cpu)
		input->nr_cpus_used = max(input->nr_cpus_used,
					  data_field__u32(record + scan->places.cpu) + 1);

	if (scan->places.pid)
		err = see_pair(scan, record + scan->places.pid);
	return err || !scan->places.counts ? err : see_counts(scan, sample);
}

static int see_change(struct scan *scan, const union perf_event *event,
		      const struct data_trailer *trailer)
{
	u32 type = event->header.type;
	bool is_birth = type == PERF_RECORD_FORK ||
			(type == PERF_RECORD_COMM &&
			 (event->header.misc & PERF_RECORD_MISC_COMM_EXEC));
	u64 hash = data_hash(trailer->time, event, trailer->offset);
	struct merge_task *task;
	int err = see_pair(scan, &event->comm.pid);

	if (!err && (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT))
		err = see_pair(scan, &event->fork.tid);
	if (!err && is_birth)
		err = merge_jit__see_birth(scan->run, event);
	if (err)
		return err;

	task = data_table__get(&scan->run->tasks, event->comm.pid, 0);
	if (!task)
		return -ENOMEM;
	task->history += hash;
	if (is_birth && trailer->time)
		task->birth = hash;
	if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
	    !strcmp(data_mapping__path(event), "[vdso]"))
		task->vdso = event->mmap.start;
	return 0;
}

static int see_mapping(struct scan *scan, const union perf_event *event)
{
	int err = merge_binaries__see_mapping(scan->merge, scan->run, event);
	u32 jit_pid = merge_jit__pid(event);

	if (!err && jit_pid) {
		bool *is_doubtful = data_table__get(&scan->run->jit_maps, jit_pid, 0);

		if (!is_doubtful)
			return -ENOMEM;
		*is_doubtful |= !mapping__is_jit_memory(event);
	}
	if (err || (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL)
		return err;
	return merge_kernel__see(&scan->run->kernel, event);
}

static int see_kernel_record(struct scan *scan, const union perf_event *event)
{
	struct data_trailer trailer = data_trailer__read(scan->recording, event);
	const u32 pair[] = { trailer.pid, trailer.tid };
	int err = see_pair(scan, pair);
	u64 *path;

	if (trailer.time && trailer.time != UINT64_MAX)
		widen(&scan->input->earliest, &scan->input->latest, trailer.time);
	if (!err && data_header__changes_task(&event->header))
		err = see_change(scan, event, &trailer);
	if (err)
		return err;

	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return see_mapping(scan, event);
	case PERF_RECORD_KSYMBOL:
		return merge_kernel__see(&scan->run->kernel, event);
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return see_pair(scan, &event->context_switch.next_prev_pid);
	case PERF_RECORD_CGROUP:
		path = data_table__get(&scan->run->cgroups, event->cgroup.id, 0);
		if (path)
			*path = data_hash__string(0, event->cgroup.path);
		return path ? 0 : -ENOMEM;
	default:
		return 0;
	}
}

static int see_user_record(struct scan *scan, const struct data_span *span)
{
	const char *name = scan->input->name;
	struct data_build_id entry;

	switch (span->header.type) {
	case PERF_RECORD_HEADER_BUILD_ID:
		if (!data_build_id__parse(&entry, span->bytes, /*legacy=*/false))
			return 0;
		return merge_binaries__see_id(scan->merge, scan->run, &entry,
					      /*is_listed=*/true);
	case PERF_RECORD_THREAD_MAP:
		scan->input->is_uncut = true;
		return 0;
	case PERF_RECORD_AUXTRACE_INFO:
	case PERF_RECORD_AUXTRACE:
		return data_fail(-EINVAL,
				 "%s has AUX data, which can't be merged; 'perf inject --itrace --strip' turns it into samples, which can",
				 name);
	case PERF_RECORD_STAT_CONFIG:
	case PERF_RECORD_STAT:
	case PERF_RECORD_SCHEDSTAT_CPU:
		return data_fail(-EINVAL,
				 "%s has the counts of 'perf stat' or 'perf sched stats', which can't be merged; leave it out, and report it by itself",
				 name);
	default:
		return data_naming__see(scan->naming, span);
	}
}

static int see_span(struct scan *scan, const struct data_span *span)
{
	int err = 0;

	if (span->kind == DATA_SPAN_RECORD && span->header.type < PERF_RECORD_USER_TYPE_START)
		return see_kernel_record(scan, span->bytes);
	if (span->kind == DATA_SPAN_RECORD)
		return see_user_record(scan, span);

	for (size_t i = 0; !err && span->kind == DATA_SPAN_SAMPLES && i < span->nr_samples; i++)
		err = see_sample(scan, &span->samples[i]);
	return err;
}

int merge_scan(struct data_merge *merge, struct merge_input *input, struct merge_run *run,
	       struct data_source *source, struct data_naming *naming)
{
	const struct data_blob *table = &source->recording->features[HEADER_BUILD_ID];
	struct scan scan = {
		.merge = merge, .input = input, .run = run, .recording = source->recording,
		.naming = naming,
	};
	struct data_build_id entry;
	struct data_span span;
	size_t at = 0;
	int ret;

	merge_run__describe(run, source->recording);
	while ((ret = data_source__next(source, &span)) > 0) {
		ret = see_span(&scan, &span);
		if (ret)
			return ret;
	}
	/* A stream may describe more of itself on the way. */
	merge_run__describe(run, source->recording);
	while (!ret && data_build_id__next(&entry, table, &at, /*legacy=*/false))
		ret = merge_binaries__see_id(merge, run, &entry, /*is_listed=*/true);

	if (input->first_sample) {
		widen(&input->earliest, &input->latest, input->first_sample);
		widen(&input->earliest, &input->latest, input->last_sample);
	}
	return ret;
}
