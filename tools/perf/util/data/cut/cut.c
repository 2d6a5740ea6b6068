// SPDX-License-Identifier: GPL-2.0
#include "cut.h"

#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "internal.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/describe.h"
#include "util/data/format/tracing.h"
#include "util/data/stage/stage.h"
#include "util/event.h"

struct data_cut {
	struct data_stage	stage;
	struct cut_plan		*plan;
	size_t			nr_changes;
	/* After two rounds in a row a reader has nothing queued, so more are of no use. */
	unsigned int		nr_idle_rounds;
	u64			copy[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

static struct data_cut *to_cut(struct data_stage *stage)
{
	return container_of(stage, struct data_cut, stage);
}

static int take_counts(struct data_cut *self, const struct data_sample *sample, bool is_selected)
{
	void *copy = is_selected ? memcpy(self->copy, sample->record, sample->size) : NULL;
	int err = cut_counts__rewrite(&self->plan->counts, self->stage.source.recording, sample,
				      copy);

	return err || !copy ? err : data_stage__emit(&self->stage, copy);
}

/* The samples that stay as they are pass as runs. */
static int take_samples(struct data_cut *self, const struct data_span *run)
{
	const struct data_recording *recording = self->stage.source.recording;
	struct cut_plan *plan = self->plan;
	int err = cut_filter__meet(&plan->filter, self->stage.input, run);
	size_t first = 0;

	for (size_t i = 0; !err && i < run->nr_samples; i++) {
		const struct data_sample *sample = &run->samples[i];
		const struct perf_event_attr *attr = &sample->event->attr;
		bool is_selected = cut_filter__takes(&plan->filter, recording, sample);
		bool has_counts = attr->sample_type & PERF_SAMPLE_READ;

		if (is_selected) {
			self->nr_idle_rounds = 0;
			if (attr->defer_callchain && data_sample__is_deferred(sample))
				cut_chains__passed(&plan->chains, plan->filter.task.tid);
			if (!has_counts)
				continue;
		}
		if (i > first)
			err = data_stage__pass_samples(&self->stage, run, first, i - first);
		first = i + 1;
		if (!err && has_counts)
			err = take_counts(self, sample, is_selected);
	}
	if (!err && !first)
		return DATA_STAGE_PASS;
	if (!err)
		err = data_stage__pass_samples(&self->stage, run, first, run->nr_samples - first);
	return err ? err : DATA_STAGE_TAKEN;
}

/* Return whether the record with @trailer tells of something that happened in the selection. */
static bool keeps_incident(struct data_cut *self, const union perf_event *event,
			   const struct data_trailer *trailer)
{
	struct cut_filter *filter = &self->plan->filter;
	const struct data_selection *selection = filter->selection;
	struct cut_task task = { trailer->pid, trailer->tid };

	if (!cut_filter__takes_time(filter, trailer->time) ||
	    !cut_filter__takes_cpu(filter, trailer->cpu))
		return false;

	switch (event->header.type) {
	case PERF_RECORD_LOST:
		/* What a buffer has lost may be of any task and event. */
		return true;
	case PERF_RECORD_LOST_SAMPLES:
		/* One with no time is perf's own sum over the whole recording. */
		if (!trailer->time &&
		    (selection->time || selection->pids || selection->tids || selection->cpus))
			return false;
		return !trailer->id ||
		       cut_filter__names_id(filter, self->stage.source.recording, trailer->id);
	case PERF_RECORD_READ:
		task = (struct cut_task) { event->read.pid, event->read.tid };
		fallthrough;
	default:
		return cut_filter__takes_task(filter, task, trailer->cpu);
	}
}

static bool keeps_kernel_record(struct data_cut *self, const union perf_event *event)
{
	struct cut_plan *plan = self->plan;
	struct data_trailer trailer;

	if (data_header__changes_task(&event->header))
		return cut_tasks__keeps(plan->tasks, self->nr_changes++);

	trailer = data_trailer__read(self->stage.source.recording, event);
	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return cut_binaries__uses_mapping(&plan->binaries, event);
	case PERF_RECORD_KSYMBOL:
		return cut_binaries__uses_kernel_range(&plan->binaries, event->ksymbol.addr,
						       event->ksymbol.len);
	case PERF_RECORD_CGROUP:
		return (plan->binaries.fields & PERF_SAMPLE_AUX) ||
		       data_table__find(&plan->cgroups, event->cgroup.id, 0);
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		return cut_chains__keeps(&plan->chains, &trailer,
					 event->callchain_deferred.cookie);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return cut_plan__takes_switch(plan, &trailer);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_READ:
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return keeps_incident(self, event, &trailer);
	default:
		/* Later samples may depend on it, as on a TEXT_POKE. */
		return !plan->last_time || trailer.time <= plan->last_time;
	}
}

static bool keeps_user_record(struct data_cut *self, const struct data_span *span)
{
	struct data_build_id entry;

	switch (span->header.type) {
	case PERF_RECORD_FINISHED_ROUND:
		return self->nr_idle_rounds++ < 2;
	case PERF_RECORD_THREAD_MAP:
		/*
		 * It has the names of all recorded threads, and no sample refers to it. Its
		 * absence also tells a merge that the counts start again.
		 */
		return false;
	case PERF_RECORD_HEADER_BUILD_ID:
		return !data_build_id__parse(&entry, span->bytes, /*legacy=*/false) ||
		       cut_binaries__uses_id(&self->plan->binaries, &entry);
	default:
		return true;
	}
}

static int cut__take(struct data_stage *stage, struct data_span *span)
{
	struct data_cut *self = to_cut(stage);

	if (span->kind == DATA_SPAN_SAMPLES)
		return take_samples(self, span);
	if (span->header.type >= PERF_RECORD_USER_TYPE_START)
		return keeps_user_record(self, span) ? DATA_STAGE_PASS : DATA_STAGE_TAKEN;
	if (!keeps_kernel_record(self, span->bytes))
		return DATA_STAGE_TAKEN;

	self->nr_idle_rounds = 0;
	return DATA_STAGE_PASS;
}

static void trim_build_ids(struct data_cut *self)
{
	struct data_recording *recording = self->stage.source.recording;
	struct data_blob *table = &recording->features[HEADER_BUILD_ID];
	size_t size = 0, at = 0, next = 0;
	struct data_build_id entry;

	for (; data_build_id__next(&entry, table, &next, /*legacy=*/false); at = next) {
		if (!cut_binaries__uses_id(&self->plan->binaries, &entry))
			continue;
		memmove(table->bytes + size, table->bytes + at, next - at);
		size += next - at;
	}
	table->size = size;
	if (!size)
		data_recording__clear_feature(recording, HEADER_BUILD_ID);
}

/* The tracing data lists the names of the threads that ftrace has seen. */
static int trim_comms(struct data_cut *self)
{
	struct data_recording *recording = self->stage.source.recording;
	struct strbuf kept = STRBUF_INIT;
	struct data_tracing tracing;
	int err = data_tracing__parse(&tracing, &recording->features[HEADER_TRACING_DATA]);
	struct data_text rest = tracing.comms;

	while (!err && rest.size) {
		struct data_text line = data_text__next_line(&rest);
		u32 tid = 0;

		for (size_t i = 0; i < line.size && isdigit(line.start[i]); i++)
			tid = tid * 10 + line.start[i] - '0';
		if (cut_tasks__has_thread(self->plan->tasks, tid))
			err = strbuf_add(&kept, line.start, line.size);
	}
	if (!err && kept.len < tracing.comms.size) {
		tracing.comms = (struct data_text) { kept.buf, kept.len };
		err = data_tracing__store(&tracing, recording);
	}
	strbuf_release(&kept);
	data_tracing__exit(&tracing);
	return err ? data_no_memory() : 0;
}

static int cut__finish(struct data_stage *stage)
{
	struct data_cut *self = to_cut(stage);
	struct data_recording *recording = stage->source.recording;

	data_recording__drop_empty_strings(recording);
	if (data_recording__set_sample_times(recording, self->plan->first_time,
					     self->plan->last_time))
		return data_no_memory();
	return trim_comms(self);
}

static void cut__exit(struct data_stage *stage)
{
	struct data_cut *self = to_cut(stage);

	cut_plan__delete(self->plan);
}

struct data_source *data_cut__open(struct data_origin *origin,
				   const struct data_selection *selection)
{
	static const struct data_stage_ops ops = {
		.take = cut__take, .finish = cut__finish, .exit = cut__exit,
	};
	struct cut_plan *plan = cut_plan__new(origin, selection);
	struct data_source *input = plan ? data_origin__open(origin) : NULL;
	struct data_cut *self = data_stage__new(input, sizeof(*self), &ops);

	if (!self) {
		cut_plan__delete(plan);
		return NULL;
	}

	self->plan = plan;
	trim_build_ids(self);
	return &self->stage.source;
}
