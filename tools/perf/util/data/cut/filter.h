/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which samples a selection takes. The rules are those of perf script.
 *
 * Call cut_filter__init(), and cut_filter__set_times() if that is needed.
 * Before cut_filter__takes(), pass each run to cut_filter__meet() once. One
 * filter serves any number of passes over a recording.
 */
#ifndef __PERF_DATA_CUT_FILTER_H
#define __PERF_DATA_CUT_FILTER_H

#include "selection.h"
#include "util/data/io/problem.h"
#include "util/data/stage/naming.h"
#include "util/data/stage/records.h"
#include "util/time-utils.h"

struct cut_event {
	struct data_places	places;
	/* --event names it, or is not given. */
	bool			is_named;
	bool			is_off_cpu;
	/* Its samples were checked for the fields that the options need. */
	bool			is_fit;
};

struct cut_task {
	u32	pid;
	u32	tid;
};

struct cut_filter {
	const struct data_selection	*selection;
	struct perf_time_interval	*ranges;
	int				nr_ranges;
	/* No time outside of these is selected. */
	u64				earliest;
	u64				latest;
	struct intlist			*pids;
	struct intlist			*tids;
	struct perf_cpu_map		*cpus;
	struct data_naming		naming;
	struct cut_event		*events;
	size_t				nr_events;

	/* Samples come in runs of one task on one CPU, so the last answer is kept. */
	struct cut_task			task;
	u32				cpu;
	bool				has_answer;
	bool				answer;
};

/* Parse @selection. Exit the filter in either case. Returns 0, or an error after a message. */
int cut_filter__init(struct cut_filter *filter, const struct data_selection *selection);

void cut_filter__exit(struct cut_filter *filter);

/* Return whether the time is given in percent, so that cut_filter__set_times() is needed. */
bool cut_filter__is_relative(const struct cut_filter *filter);

/* Give the times of the first and the last sample. Returns 0, or an error after a message. */
int cut_filter__set_times(struct cut_filter *filter, u64 first, u64 last);

/* Return the length of the first name in @list. A comma between slashes is part of a name. */
size_t cut_filter__first_name_len(const char *list);

/* Is @word the @name of an event of @type without its modifiers, its terms or its PMU? */
bool cut_filter__is_bare_name(u32 type, const char *name, const char *word, size_t len);

/* Fail, after a message about @input, if the samples of @attr lack a field that is looked at. */
int cut_filter__check_fields(const struct cut_filter *filter, const char *input,
			     const struct perf_event_attr *attr);

/* Get ready for the samples in @run. Fails after a message if a name or a field is missing. */
int cut_filter__meet(struct cut_filter *filter, const struct data_source *source,
		     const struct data_span *run);

/* Return whether --event names the event of @recording that has @id. */
bool cut_filter__names_id(const struct cut_filter *filter,
			  const struct data_recording *recording, u64 id);

/* Return whether @task on @cpu is selected. A CPU of -1 always is. */
bool cut_filter__takes_task(struct cut_filter *filter, struct cut_task task, u32 cpu);

/* Return whether @cpu is selected. */
bool cut_filter__takes_cpu(const struct cut_filter *filter, u32 cpu);

/* Return whether @time is selected. A time of 0 always is. */
static inline bool cut_filter__takes_time(const struct cut_filter *filter, u64 time)
{
	if (time < filter->earliest || time > filter->latest)
		return !time;
	return filter->nr_ranges <= 1 ||
	       !perf_time__ranges_skip_sample(filter->ranges, filter->nr_ranges, time);
}

/* Return the task that the off-CPU @sample is about. */
struct cut_task cut_filter__off_cpu_task(const struct data_sample *sample);

/* Return the task of @sample, which is -1 if it has none. */
static inline struct cut_task cut_filter__task(const struct cut_filter *filter,
					       const struct data_sample *sample)
{
	const struct cut_event *event = &filter->events[sample->event->index];
	size_t tid = event->places.tid;

	if (unlikely(event->is_off_cpu))
		return cut_filter__off_cpu_task(sample);
	return (struct cut_task) {
		sample->pid, tid ? data_field__u32(sample->record + tid) : -1U,
	};
}

/* Return whether @sample holds the count of an event that --event names. */
bool cut_filter__names_count(const struct cut_filter *filter,
			     const struct data_recording *recording,
			     const struct data_sample *sample);

/* Return whether @sample of @recording is selected. If so, filter->task is its task. */
static inline bool cut_filter__takes(struct cut_filter *filter,
				     const struct data_recording *recording,
				     const struct data_sample *sample)
{
	const struct cut_event *event = &filter->events[sample->event->index];
	struct cut_task task;
	u32 cpu;

	if (!cut_filter__takes_time(filter, sample->time))
		return false;
	if (event->places.counts ? !cut_filter__names_count(filter, recording, sample) :
				   !event->is_named)
		return false;

	task = cut_filter__task(filter, sample);
	cpu = filter->cpus ? data_field__u32(sample->record + event->places.cpu) : -1U;
	if (likely(filter->has_answer && task.tid == filter->task.tid &&
		   task.pid == filter->task.pid && cpu == filter->cpu))
		return filter->answer;
	return cut_filter__takes_task(filter, task, cpu);
}

#endif /* __PERF_DATA_CUT_FILTER_H */
