// SPDX-License-Identifier: GPL-2.0
/*
 * The stage that turns one input of a merge into its share of the result. It rewrites
 * each record, and sees to it that a reader takes the records in the right order.
 *
 * The inputs are written one after another, though their times may overlap. A reader
 * sorts records by time, up to where FINISHED_ROUND says that none are to come. So a
 * round is left out where another input has records on its other side.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "plan.h"
#include "util/binaries/kernel-name.h"
#include "util/data/stage/stage.h"
#include "util/event.h"

#define MAX_RECORD_SIZE	(PERF_SAMPLE_MAX_SIZE + MERGE_MAX_GROWTH)

struct merge_stage {
	struct data_stage		stage;
	const struct data_merge		*merge;
	const struct merge_input	*input;
	struct merge_rewriter		rewriter;
	bool				changes_samples;
	/* By a record's hash and by run, the index of the input that has written it, plus 1 */
	struct data_table		*written;
	/* The threads that this input describes anew. A leader stands for its process. */
	struct data_table		restarted;

	/* The latest time so far, that at the last round, and the time that a reader has reached */
	u64				latest;
	u64				at_round;
	u64				delivered;
	/* The input has no sample_id_all. @clocks then has the latest sample time of each pid. */
	bool				lacks_trailers;
	struct data_table		clocks;

	struct strbuf			run_bytes;
	struct data_sample		samples[DATA_SAMPLE_RUN_MAX];
	u64				copy[MAX_RECORD_SIZE / sizeof(u64)];
};

static struct merge_stage *to_merge_stage(struct data_stage *stage)
{
	return container_of(stage, struct merge_stage, stage);
}

static int set_clocks(struct merge_stage *self, const struct data_span *run)
{
	for (size_t i = 0; i < run->nr_samples; i++) {
		u64 *clock = data_table__get(&self->clocks, (u32)run->samples[i].pid, 0);

		if (!clock)
			return -ENOMEM;
		*clock = max(*clock, run->samples[i].time);
	}
	return 0;
}

static int rewrite_samples(struct merge_stage *self, struct data_span *run)
{
	void *start, *out;

	if (strbuf_grow(&self->run_bytes, run->size + run->nr_samples * sizeof(u64)))
		return data_no_memory();

	start = self->run_bytes.buf;
	out = start;
	for (size_t i = 0; i < run->nr_samples; i++) {
		int err = merge_rewrite__sample(&self->rewriter, self->stage.source.recording,
						&self->samples[i], out);

		if (err)
			return err;
		out += self->samples[i].size;
	}
	run->bytes = start;
	run->size = out - start;
	run->is_lent = false;
	return DATA_STAGE_PASS;
}

static int take_samples(struct merge_stage *self, struct data_span *run)
{
	struct data_event **events = self->stage.source.recording->events;

	if (self->lacks_trailers && set_clocks(self, run))
		return -ENOMEM;

	for (size_t i = 0; i < run->nr_samples; i++) {
		struct data_sample *sample = &self->samples[i];

		*sample = run->samples[i];
		if (sample->time != UINT64_MAX)
			self->latest = max(self->latest, sample->time);
		if (!self->changes_samples)
			sample->event = events[self->input->members[sample->event->index].index];
	}
	run->samples = self->samples;
	return self->changes_samples ? rewrite_samples(self, run) : DATA_STAGE_PASS;
}

/*
 * Return 1 if an earlier input has written the record with @hash for @scope, or else 0
 * or an error. Unless @may_come_again is set, this one is not remembered.
 */
static int is_repeated(struct merge_stage *self, u64 hash, const void *scope, bool may_come_again)
{
	size_t *writer = data_table__find(self->written, hash, (uintptr_t)scope);

	if (writer || !may_come_again)
		return writer && *writer != self->input->index + 1;

	writer = data_table__get(self->written, hash, (uintptr_t)scope);
	if (!writer)
		return -ENOMEM;
	*writer = self->input->index + 1;
	return 0;
}

/* The image is mapped once, and again only if that adds its build ID. Returns as above. */
static int is_repeated_kernel_mapping(struct merge_stage *self, const union perf_event *out)
{
	const char *path = data_mapping__path(out);
	u64 hash = out->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;

	if (kernel_name__is_image(path))
		hash += out->mmap.start || out->mmap.pgoff;
	else
		hash = data_hash__string(out->mmap.start, path);
	return is_repeated(self, hash, /*scope=*/NULL, /*may_come_again=*/true);
}

/*
 * A part starts with what each process has at that moment, in records with no time.
 * One of them is a repeat only if nothing has changed the process since it was written:
 * the way back may be in a part that is left out, or have been overwritten.
 */
static int is_still_so(struct merge_stage *self, u64 hash, size_t describer)
{
	size_t *writer = data_table__get(self->written, hash, (uintptr_t)self->input->run);

	if (!writer)
		return -ENOMEM;
	if (describer && *writer == describer && describer != self->input->index + 1)
		return 1;
	*writer = self->input->index + 1;
	return 0;
}

/*
 * A cut may reach back into the time of an earlier cut of the same part. What that one has
 * written still holds there, and writing it again would undo the changes that followed it.
 */
static bool is_in_overlapping_input(struct merge_stage *self, u64 hash)
{
	const struct merge_input *input = self->input, *other;
	const size_t *writer = data_table__find(self->written, hash, (uintptr_t)input->run);

	if (!writer || *writer == input->index + 1)
		return false;
	other = &self->merge->inputs[*writer - 1];
	return input->earliest <=
	       (other->latest < DATA_OFF_CPU_TIME ? other->latest : other->last_sample);
}

/* As is_repeated(), for the record @out about a task, which has @hash and @time. */
static int is_repeated_change(struct merge_stage *self, const union perf_event *out, u64 hash,
			      u64 time)
{
	const struct merge_input *input = self->input;
	bool is_fork = out->header.type == PERF_RECORD_FORK;
	u32 pid = out->comm.pid, tid = is_fork ? out->fork.tid : out->comm.tid;
	/* The input that has described the process last, plus 1, or 0 if it has changed since */
	size_t *describer = data_table__get(self->written, data_hash(0, &pid, sizeof(pid)),
					    (uintptr_t)input->run);
	int ret;

	if (!describer)
		return -ENOMEM;

	if (time)
		ret = is_repeated(self, hash, input->run, time >= input->earliest_after);
	else if (data_table__find(&self->restarted, pid, 0) ||
		 data_table__find(&self->restarted, tid, 0))
		ret = is_still_so(self, hash, /*describer=*/0);
	else if (!input->is_uncut && is_in_overlapping_input(self, hash))
		ret = 1;
	else
		ret = is_still_so(self, hash, *describer);
	if (ret)
		return ret;

	*describer = time ? 0 : input->index + 1;
	/* A reader forgets a task at its fork, so all that follows about it is needed. */
	return !time && is_fork ? min(data_table__add(&self->restarted, tid, 0), 0) : 0;
}

/* Each cut of a recording has what led up to it, and each part what was there at its start. */
static int is_repeated_in_run(struct merge_stage *self, union perf_event *out,
			      const struct data_trailer *trailer)
{
	const struct merge_input *input = self->input;
	const size_t header = sizeof(out->header);
	u64 hash;

	if (!input->run->newest->older_in_run || !trailer->event->attr.sample_id_all ||
	    self->lacks_trailers)
		return 0;

	hash = data_hash(trailer->time + out->header.type, (void *)out + header,
			 trailer->offset - header);
	if (data_header__changes_task(&out->header))
		return is_repeated_change(self, out, hash, trailer->time);
	return is_repeated(self, hash, input->run,
			   !trailer->time || trailer->time >= input->earliest_after);
}

/* Return 1 if the result has no use for @out, or else 0 or an error. */
static int is_needless(struct merge_stage *self, union perf_event *out,
		       const struct data_trailer *trailer)
{
	const struct merge_run *run = self->input->run;
	u16 cpumode = out->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;

	switch (out->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (cpumode == PERF_RECORD_MISC_KERNEL)
			return run->kernel.is_kept ? is_repeated_kernel_mapping(self, out) : 1;
		break;
	case PERF_RECORD_BPF_EVENT:
		/* The header describes only the first input's programs. */
		if (run != self->merge->inputs[0].run)
			return 1;
		fallthrough;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_TEXT_POKE:
		if (!run->kernel.is_kept)
			return 1;
		break;
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_LOST:
		break;
	default:
		if (!data_header__changes_task(&out->header))
			return 0;
	}
	return is_repeated_in_run(self, out, trailer);
}

/*
 * An input without sample_id_all is read in the order in which it is stored. The result
 * is read by time, so give a task's record the time of that task's latest sample.
 */
static int make_up_trailer(struct merge_stage *self, const union perf_event *event,
			   struct data_trailer *trailer)
{
	bool has_parent = event->header.type == PERF_RECORD_FORK ||
			  event->header.type == PERF_RECORD_EXIT;
	u64 *clock, *parent;

	if (!data_header__changes_task(&event->header))
		return 0;

	clock = data_table__get(&self->clocks, event->comm.pid, 0);
	if (!clock)
		return -ENOMEM;
	parent = has_parent ? data_table__find(&self->clocks, event->fork.ppid, 0) : NULL;
	if (parent)
		*clock = max(*clock, *parent);

	trailer->pid = event->comm.pid;
	trailer->tid = has_parent ? event->fork.tid : event->comm.tid;
	trailer->time = *clock ? max(*clock, self->delivered) : 0;
	return 0;
}

static int take_kernel_record(struct merge_stage *self, struct data_span *span)
{
	struct data_trailer trailer = data_trailer__read(self->stage.input->recording, span->bytes);
	const struct merge_input *input = self->input;
	union perf_event *out = (void *)self->copy;
	int ret = self->lacks_trailers ? make_up_trailer(self, span->bytes, &trailer) : 0;

	if (ret)
		return ret;
	if (trailer.time != UINT64_MAX)
		self->latest = max(self->latest, trailer.time);

	merge_rewrite__body(&self->rewriter, span->bytes, &trailer, out);
	ret = is_needless(self, out, &trailer);
	if (ret)
		return ret < 0 ? ret : DATA_STAGE_TAKEN;

	/* With no time it would take effect at once, on samples of the part before. */
	if (!trailer.time && !input->starts_run && input->earliest &&
	    (data_header__changes_task(&out->header) || out->header.type == PERF_RECORD_KSYMBOL))
		trailer.time = max(self->delivered, input->earliest - 1);

	ret = merge_rewrite__end(&self->rewriter, &trailer, out);
	span->bytes = out;
	span->header = out->header;
	span->size = out->header.size;
	span->is_lent = false;
	return ret;
}

static int take_round(struct merge_stage *self)
{
	self->delivered = self->at_round;
	self->at_round = self->latest;
	if (self->latest < self->input->latest_before ||
	    self->latest >= self->input->earliest_after)
		return DATA_STAGE_TAKEN;
	return DATA_STAGE_PASS;
}

static int take_event_info(struct merge_stage *self, struct data_span *span)
{
	int ret;

	span->bytes = memcpy(self->copy, span->bytes, span->size);
	span->is_lent = false;
	if (!merge_rewrite__event_info(&self->rewriter, (void *)self->copy))
		return DATA_STAGE_TAKEN;

	ret = is_repeated(self, data_hash(0, span->bytes, span->size), /*scope=*/NULL,
			  /*may_come_again=*/true);
	return ret > 0 ? DATA_STAGE_TAKEN : ret;
}

static int merge_stage__take(struct data_stage *stage, struct data_span *span)
{
	struct merge_stage *self = to_merge_stage(stage);
	const struct data_merge *merge = self->merge;

	if (stage->input->recording->nr_events > self->input->nr_members)
		return data_fail(-EINVAL, "%s has changed while it was read", self->input->name);

	if (span->path)
		span->path = self->input->name;
	if (span->kind == DATA_SPAN_SAMPLES)
		return take_samples(self, span);
	if (span->header.type < PERF_RECORD_USER_TYPE_START)
		return take_kernel_record(self, span);
	if (data_header__is_description(&span->header) || data_naming__is_name(span))
		return DATA_STAGE_TAKEN;

	switch (span->header.type) {
	case PERF_RECORD_FINISHED_ROUND:
		return take_round(self);
	case PERF_RECORD_ID_INDEX:
	case PERF_RECORD_EVENT_UPDATE:
		return take_event_info(self, span);
	case PERF_RECORD_HEADER_BUILD_ID:
		return merge->has_table || merge->ids_go_to_mappings ? DATA_STAGE_TAKEN :
								       DATA_STAGE_PASS;
	case PERF_RECORD_THREAD_MAP:
	case PERF_RECORD_CPU_MAP:
	case PERF_RECORD_TIME_CONV:
	case PERF_RECORD_FINISHED_INIT:
		/* A file has one of each, and they count as part of its header. */
		return self->input->index ? DATA_STAGE_TAKEN : DATA_STAGE_PASS;
	default:
		return DATA_STAGE_PASS;
	}
}

static void merge_stage__exit(struct data_stage *stage)
{
	struct merge_stage *self = to_merge_stage(stage);

	data_table__clear(&self->restarted);
	data_table__clear(&self->clocks);
	strbuf_release(&self->run_bytes);
}

struct data_source *merge_stage__new(struct data_source *source, const struct data_merge *merge,
				     const struct merge_input *input, struct data_recording *merged,
				     struct data_table *written)
{
	static const struct data_stage_ops ops = {
		.take = merge_stage__take, .exit = merge_stage__exit,
	};
	struct merge_stage *self = data_stage__new(source, sizeof(*self), &ops);

	if (!self)
		return NULL;

	self->stage.source.recording = merged;
	self->merge = merge;
	self->input = input;
	self->written = written;
	self->rewriter = (struct merge_rewriter) { .merge = merge, .input = input };
	self->changes_samples = merge_rewrite__changes_samples(&self->rewriter);
	self->lacks_trailers = merge->adds_trailers && source->recording->nr_events &&
			       !source->recording->events[0]->attr.sample_id_all;
	self->run_bytes = (struct strbuf)STRBUF_INIT;
	data_table__init(&self->restarted, 0);
	data_table__init(&self->clocks, sizeof(u64));
	return &self->stage.source;
}
