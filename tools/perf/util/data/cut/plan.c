// SPDX-License-Identifier: GPL-2.0
/*
 * What a cut has to keep. Records are not stored in order of time, and a mapping
 * comes long before the sample that needs it, so this takes a pass of its own.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "internal.h"
#include "util/binaries/addresses.h"

struct time_span {
	u64	first;
	u64	last;
};

struct pass {
	struct cut_plan		*plan;
	struct data_source	*source;
	/* Selected or not */
	u64			nr_samples;
	size_t			nr_changes;
	struct time_span	times;

	/* Whether a reader sorts the records by time, or takes them as they are stored */
	bool			is_timed;
	u64			nr_spans;
	/* The latest time so far, that at the last round, and the time that a reader has reached */
	u64			latest;
	u64			at_round;
	u64			delivered;

	/* Selected samples in a row of one task. They are added to plan->tasks as one range. */
	bool			has_streak;
	struct cut_task		task;
	struct time_span	streak;
};

static void time_span__add(struct time_span *span, u64 time)
{
	if (!time || time >= DATA_OFF_CPU_TIME)
		return;
	if (!span->first || time < span->first)
		span->first = time;
	span->last = max(span->last, time);
}

/* A record with no time is not queued, so it takes effect ahead of those that are. */
static u64 moment_of(const struct pass *pass, u64 time)
{
	if (!pass->is_timed)
		return pass->nr_spans;
	return time && time != UINT64_MAX ? time : pass->delivered;
}

static int end_streak(struct pass *pass)
{
	if (!pass->has_streak)
		return 0;
	pass->has_streak = false;
	return cut_tasks__need(pass->plan->tasks, pass->task, pass->streak.first,
			       pass->streak.last);
}

static int need_task(struct pass *pass, struct cut_task task, u64 time)
{
	u64 moment = moment_of(pass, time);
	int err = 0;

	if (!pass->has_streak || task.tid != pass->task.tid || task.pid != pass->task.pid) {
		err = end_streak(pass);
		pass->has_streak = true;
		pass->task = task;
		pass->streak = (struct time_span) { moment, moment };
	}
	pass->streak.first = min(pass->streak.first, moment);
	pass->streak.last = max(pass->streak.last, moment);
	return err;
}

static void add_hit(void *hits, bool in_kernel __maybe_unused, u64 address,
		    enum address_use use __maybe_unused)
{
	cut_hits__add(hits, address);
}

/* @sample may also be a deferred callchain. */
static void add_hits(struct cut_hits *hits, const struct data_sample *sample)
{
	struct sample_addresses addresses = sample_addresses__of_record(sample);
	size_t nr_regs = sample->user_regs ? hweight64(sample->event->attr.sample_regs_user) : 0;

	sample_addresses__for_each(&addresses, add_hit, hits);
	/* An unwinder starts from these. During an exec they are still the old program's. */
	for (size_t i = 0; i < nr_regs; i++)
		cut_hits__add(hits, data_field__u64(sample->user_regs + i * sizeof(u64)));
}

static int add_cgroup(struct cut_plan *plan, const void *id)
{
	return min(data_table__add(&plan->cgroups, data_field__u64(id), 0), 0);
}

static int add_cgroups(struct cut_plan *plan, const struct data_sample *sample)
{
	const struct cut_event *event = &plan->filter.events[sample->event->index];
	size_t size, at;

	if (event->places.cgroup &&
	    add_cgroup(plan, sample->record + sample->size - event->places.cgroup))
		return -ENOMEM;
	if (!event->is_off_cpu)
		return 0;

	/* The last word of its raw data is its cgroup. */
	at = data_sample__raw(sample, &size);
	return add_cgroup(plan, sample->record + at + (size / sizeof(u64) - 1) * sizeof(u64));
}

static int add_selected(struct pass *pass, const struct data_sample *sample)
{
	u64 fields = sample->event->attr.sample_type;
	struct cut_plan *plan = pass->plan;
	int err = need_task(pass, plan->filter.task, sample->time);

	plan->nr_samples++;
	plan->binaries.fields |= fields;
	plan->binaries.uses_kernel |= sample->cpumode == PERF_RECORD_MISC_KERNEL;
	time_span__add(&pass->times, sample->time);
	add_hits(&plan->binaries.hits, sample);

	if (!err && (fields & (PERF_SAMPLE_CGROUP | PERF_SAMPLE_RAW)))
		err = add_cgroups(plan, sample);
	if (!err && sample->event->attr.defer_callchain && data_sample__is_deferred(sample))
		err = cut_chains__add_sample(&plan->chains, plan->filter.task, sample);
	return err;
}

static int plan_samples(struct pass *pass, const struct data_span *run)
{
	const struct data_recording *recording = pass->source->recording;
	struct cut_plan *plan = pass->plan;
	int err = cut_filter__meet(&plan->filter, pass->source, run);

	pass->nr_samples += run->nr_samples;
	for (size_t i = 0; !err && i < run->nr_samples; i++) {
		const struct data_sample *sample = &run->samples[i];

		pass->latest = max(pass->latest, sample->time);
		if (sample->event->attr.sample_type & PERF_SAMPLE_READ)
			err = cut_counts__check_order(&plan->counts, sample);
		if (!err && cut_filter__takes(&plan->filter, recording, sample))
			err = add_selected(pass, sample);
	}
	return err;
}

bool cut_plan__takes_switch(struct cut_plan *plan, const struct data_trailer *trailer)
{
	struct cut_task task = { trailer->pid, trailer->tid };

	return !plan->filter.selection->events &&
	       cut_filter__takes_time(&plan->filter, trailer->time) &&
	       cut_filter__takes_task(&plan->filter, task, trailer->cpu);
}

static int plan_kernel_record(struct pass *pass, const union perf_event *event)
{
	struct data_trailer trailer = data_trailer__read(pass->source->recording, event);
	struct cut_task task = { trailer.pid, trailer.tid };
	struct cut_plan *plan = pass->plan;
	struct data_sample chain;

	if (trailer.time != UINT64_MAX)
		pass->latest = max(pass->latest, trailer.time);

	switch (event->header.type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!cut_plan__takes_switch(plan, &trailer))
			return 0;
		return need_task(pass, task, trailer.time);
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		if (!cut_filter__takes_task(&plan->filter, task, /*cpu=*/-1) ||
		    (trailer.time && trailer.time < plan->filter.earliest))
			return 0;
		if (data_sample__peek(&chain, pass->source->recording, event))
			add_hits(&plan->binaries.hits, &chain);
		return cut_chains__add_chain(&plan->chains, &trailer);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (cut_binaries__add(&plan->binaries, event, pass->nr_changes))
			return -ENOMEM;
		fallthrough;
	default:
		if (!data_header__changes_task(&event->header))
			return 0;
		pass->nr_changes++;
		return cut_tasks__add_change(plan->tasks, event, moment_of(pass, trailer.time),
					     cut_filter__takes_time(&plan->filter,
								    trailer.time));
	}
}

static int plan_span(struct pass *pass, const struct data_span *span)
{
	pass->nr_spans++;
	if (span->kind == DATA_SPAN_SAMPLES)
		return plan_samples(pass, span);
	if (span->header.type < PERF_RECORD_USER_TYPE_START)
		return plan_kernel_record(pass, span->bytes);

	switch (span->header.type) {
	case PERF_RECORD_FINISHED_ROUND:
		pass->delivered = pass->at_round;
		pass->at_round = pass->latest;
		return 0;
	case PERF_RECORD_AUXTRACE:
		return data_fail(-EINVAL,
				 "%s has AUX data, which can't be cut; 'perf inject --itrace --strip' turns it into samples, which can",
				 pass->source->name);
	default:
		return data_naming__see(&pass->plan->filter.naming, span);
	}
}

static int time_span(struct pass *pass, const struct data_span *span)
{
	for (size_t i = 0; span->kind == DATA_SPAN_SAMPLES && i < span->nr_samples; i++)
		time_span__add(&pass->times, span->samples[i].time);
	return 0;
}

static int gather_span(struct pass *pass, const struct data_span *span)
{
	const struct data_recording *recording = pass->source->recording;
	struct cut_plan *plan = pass->plan;
	int err = 0;

	for (size_t i = 0; !err && span->kind == DATA_SPAN_SAMPLES && i < span->nr_samples; i++) {
		const struct data_sample *sample = &span->samples[i];

		if (sample->event->attr.sample_type & PERF_SAMPLE_READ)
			err = cut_counts__gather(&plan->counts, recording, sample,
						 cut_filter__takes(&plan->filter, recording,
								   sample));
	}
	return err;
}

/* Show each record and run of samples of pass->source to @see. */
static int read_all(struct pass *pass, int (*see)(struct pass *pass, const struct data_span *span))
{
	struct data_span span;
	int ret;

	if (!pass->source)
		return -EINVAL;

	while ((ret = data_source__next(pass->source, &span)) > 0) {
		if (span.kind == DATA_SPAN_PAUSE || span.kind == DATA_SPAN_PAYLOAD)
			continue;
		ret = see(pass, &span);
		if (ret)
			break;
	}
	return ret;
}

/* Percentages are of the times in the header, as for perf script, or else of the samples. */
static int find_times(struct cut_plan *plan, struct data_origin *origin)
{
	struct pass pass = { .plan = plan, .source = data_origin__open(origin) };
	const struct data_blob *stated;
	int err = 0;

	if (!pass.source)
		return -EINVAL;

	stated = &pass.source->recording->features[HEADER_SAMPLE_TIME];
	if (stated->size >= sizeof(pass.times))
		memcpy(&pass.times, stated->bytes, sizeof(pass.times));
	if (!pass.times.first && !pass.times.last)
		err = read_all(&pass, time_span);
	data_source__delete(pass.source);
	if (err)
		return err;
	return cut_filter__set_times(&plan->filter, pass.times.first, pass.times.last);
}

static bool is_read_by_time(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct perf_event_attr *attr = &recording->events[i]->attr;

		if (attr->sample_id_all && (attr->sample_type & PERF_SAMPLE_TIME))
			return true;
	}
	return false;
}

static int find_needs(struct cut_plan *plan, struct data_origin *origin)
{
	struct pass pass = { .plan = plan, .source = data_origin__open(origin) };
	int err;

	pass.is_timed = pass.source && is_read_by_time(pass.source->recording);
	err = read_all(&pass, plan_span);
	if (!err)
		err = end_streak(&pass);
	if (!err && !pass.nr_samples)
		err = data_fail(-EINVAL, "%s: nothing is selected: it has no samples",
				pass.source->name);
	if (!err && !plan->nr_samples)
		err = data_fail(-EINVAL, "%s: nothing is selected: no sample matches the filter",
				pass.source->name);
	data_source__delete(pass.source);

	plan->first_time = pass.times.first;
	plan->last_time = pass.times.last;
	if (!err)
		err = cut_chains__settle(&plan->chains, plan->tasks);
	if (!err)
		err = cut_tasks__settle(plan->tasks, &plan->binaries.hits);
	return err ? err : cut_binaries__settle(&plan->binaries, plan->tasks);
}

static int order_counts(struct cut_plan *plan, struct data_origin *origin)
{
	struct pass pass = { .plan = plan, .source = data_origin__open(origin) };
	int err = read_all(&pass, gather_span);

	data_source__delete(pass.source);
	if (!err)
		cut_counts__sort(&plan->counts);
	return err;
}

struct cut_plan *cut_plan__new(struct data_origin *origin,
			       const struct data_selection *selection)
{
	struct cut_plan *plan = zalloc(sizeof(*plan));
	int err;

	if (!plan) {
		data_no_memory();
		return NULL;
	}

	cut_binaries__init(&plan->binaries);
	cut_chains__init(&plan->chains);
	cut_counts__init(&plan->counts, &plan->filter);
	data_table__init(&plan->cgroups, 0);
	plan->tasks = cut_tasks__new();
	err = cut_filter__init(&plan->filter, selection);
	if (!err && !plan->tasks)
		err = data_no_memory();
	if (!err && cut_filter__is_relative(&plan->filter))
		err = find_times(plan, origin);
	if (!err)
		err = find_needs(plan, origin);
	if (!err && plan->counts.is_unordered)
		err = order_counts(plan, origin);
	if (!err)
		return plan;

	cut_plan__delete(plan);
	return NULL;
}

void cut_plan__delete(struct cut_plan *plan)
{
	if (!plan)
		return;
	cut_filter__exit(&plan->filter);
	cut_tasks__delete(plan->tasks);
	cut_binaries__exit(&plan->binaries);
	cut_chains__exit(&plan->chains);
	cut_counts__exit(&plan->counts);
	data_table__clear(&plan->cgroups);
	free(plan);
}
