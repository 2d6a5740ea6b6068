// SPDX-License-Identifier: GPL-2.0
#include "stage.h"

#include <stdlib.h>
#include <linux/kernel.h>

#include "util/data/format/build-id-entry.h"

struct queued_span {
	struct data_span	span;
	/* Where its copy is in stage->bytes, if span.bytes is NULL */
	size_t			at;
};

int data_stage__no_memory(struct data_stage *stage)
{
	if (!stage->err)
		stage->err = data_no_memory();
	return stage->err;
}

static int enqueue(struct data_stage *stage, const struct data_span *span, size_t at)
{
	struct queued_span queued = { *span, at };

	if (strbuf_add(&stage->queue, &queued, sizeof(queued)))
		return data_stage__no_memory(stage);
	return stage->err;
}

int data_stage__emit_span(struct data_stage *stage, const struct data_span *span)
{
	static const u64 padding;
	struct data_span copy = *span;
	size_t at = stage->bytes.len;

	if (strbuf_add(&stage->bytes, span->bytes, span->size) ||
	    strbuf_add(&stage->bytes, &padding, -span->size % sizeof(u64)))
		return data_stage__no_memory(stage);

	copy.bytes = NULL;
	copy.is_lent = false;
	return enqueue(stage, &copy, at);
}

int data_stage__emit(struct data_stage *stage, const void *record)
{
	struct data_span span = { .bytes = record };

	span.header = data_header__read(record, /*foreign=*/false);
	span.size = span.header.size;
	return data_stage__emit_span(stage, &span);
}

int data_stage__emit_build_id(struct data_stage *stage, const struct data_build_id *entry)
{
	union data_build_id_record record;

	data_build_id__format(entry, &record);
	return data_stage__emit(stage, &record);
}

int data_stage__pass_samples(struct data_stage *stage, const struct data_span *run, size_t first,
			     size_t nr)
{
	struct data_span part = *run;
	const struct data_sample *last;

	if (!nr)
		return 0;

	last = &run->samples[first + nr - 1];
	part.samples += first;
	part.nr_samples = nr;
	part.bytes = part.samples->record;
	part.size = last->record + last->size - part.bytes;
	if (!part.was_packed)
		part.offset += part.bytes - run->bytes;
	return enqueue(stage, &part, 0);
}

void data_span__make_run(struct data_span *span, const struct data_recording *recording,
			 struct data_sample *sample)
{
	/* The peek fails only for a sample layout that is too new. Leave its fields unknown. */
	if (!data_sample__peek(sample, recording, span->bytes))
		*sample = (struct data_sample) {
			.record	= span->bytes,
			.size	= span->size,
			.event	= sample->event ? sample->event : recording->events[0],
			.pid	= -1,
		};

	span->kind = DATA_SPAN_SAMPLES;
	span->samples = sample;
	span->nr_samples = 1;
}

static bool dequeue(struct data_stage *stage, struct data_span *span)
{
	const struct queued_span *queued = (const void *)stage->queue.buf;

	if (stage->nr_given == stage->queue.len / sizeof(*queued)) {
		stage->nr_given = 0;
		stage->queue.len = 0;
		stage->bytes.len = 0;
		return false;
	}

	queued += stage->nr_given++;
	*span = queued->span;
	if (!span->bytes)
		span->bytes = stage->bytes.buf + queued->at;
	if (span->kind == DATA_SPAN_RECORD && span->header.type == PERF_RECORD_SAMPLE)
		data_span__make_run(span, stage->source.recording, &stage->sample);
	return true;
}

static int take(struct data_stage *stage, struct data_span *span)
{
	int ret;

	if (span->kind == DATA_SPAN_PAUSE)
		return DATA_STAGE_PASS;

	if (span->kind == DATA_SPAN_PAYLOAD) {
		if (stage->drops_payload)
			return DATA_STAGE_TAKEN;
		return stage->ops->see_payload ? stage->ops->see_payload(stage, span) : 0;
	}

	ret = stage->ops->take(stage, span);
	stage->drops_payload = ret == DATA_STAGE_TAKEN;
	return ret;
}

/* Returns 1 if @span is to be given, 0 if the queue is to be looked at again, or an error. */
static int pull(struct data_stage *stage, struct data_span *span)
{
	int ret = data_source__next(stage->input, span);

	if (ret <= 0) {
		stage->has_ended = true;
		stage->end = ret;
		if (stage->ops->finish && (!ret || stage->ops->finishes_after_error))
			return stage->ops->finish(stage);
		return 0;
	}

	ret = take(stage, span);
	if (ret != DATA_STAGE_PASS)
		return min(ret, 0);
	return stage->queue.len ? enqueue(stage, span, 0) : 1;
}

static int stage__next(struct data_source *source, struct data_span *span)
{
	struct data_stage *stage = container_of(source, struct data_stage, source);
	int ret = 0;

	while (!ret && !stage->err) {
		if (stage->queue.len && dequeue(stage, span))
			return 1;

		if (stage->has_ended)
			return stage->end;
		ret = pull(stage, span);
	}
	return stage->err ? stage->err : ret;
}

static void stage__delete(struct data_source *source)
{
	struct data_stage *stage = container_of(source, struct data_stage, source);

	strbuf_release(&stage->queue);
	strbuf_release(&stage->bytes);
	if (stage->ops->exit)
		stage->ops->exit(stage);
	data_source__delete(stage->input);
	free(stage);
}

static void init(struct data_stage *stage, struct data_source *input,
		 const struct data_stage_ops *ops)
{
	*stage = (struct data_stage) {
		.source	= { stage__next, stage__delete, input->recording, input->name },
		.input	= input,
		.ops	= ops,
		.queue	= STRBUF_INIT,
		.bytes	= STRBUF_INIT,
	};
}

void *data_stage__new(struct data_source *input, size_t size, const struct data_stage_ops *ops)
{
	struct data_stage *stage = input ? calloc(1, size) : NULL;

	if (stage) {
		init(stage, input, ops);
	} else if (input) {
		data_no_memory();
		data_source__delete(input);
	}
	return stage;
}

void data_stage__restart(struct data_stage *stage, struct data_source *input)
{
	strbuf_release(&stage->queue);
	strbuf_release(&stage->bytes);
	data_source__delete(stage->input);
	init(stage, input, stage->ops);
}

struct data_source *data_stage__started(struct data_stage *stage, int err)
{
	if (!err && !stage->err)
		return &stage->source;

	stage__delete(&stage->source);
	return NULL;
}
