// SPDX-License-Identifier: GPL-2.0
#include "checked.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "progress.h"
#include "util/data/salvage/survey.h"
#include "verify.h"

struct data_checked {
	struct data_source	source;
	struct data_reader	reader;
	struct data_rules	rules;
	bool			skips_damage;
	/* Damage is skipped, and no ATTR record has been given yet. */
	bool			awaits_attr;
	bool			has_paused;
	bool			is_among_samples;
	/* The last record; its payload may be yet to come. */
	struct data_record	record;
	/* A TRACING_DATA record, and its payload if that is yet to be given */
	u64			tracing_record[2];
	struct data_blob	tracing_data;
	bool			has_tracing_data;
	/* What follows the first damage in a stream */
	struct data_source	*rest;
	struct data_sample_run	run;
};

static const char *current_path(const struct data_reader *reader)
{
	return reader->files->paths[reader->file];
}

static int give_pause(struct data_checked *checked, struct data_span *span)
{
	const struct data_reader *reader = &checked->reader;
	int err = data_progress__update(data_reader__progress(reader), reader->files->total_size);

	checked->has_paused = true;
	*span = (struct data_span) { .kind = DATA_SPAN_PAUSE };
	span->offset = data_reader__progress(reader);
	return err ? err : 1;
}

/* Most records are samples in a row. The quick look of format/sample.h checks those. */
static bool give_samples(struct data_checked *checked, struct data_span *span)
{
	struct data_reader *reader = &checked->reader;
	struct data_window *window = reader->window;
	struct data_sample_run *run = &checked->run;
	bool was_packed = window == &reader->unpacked;

	data_sample_run__peek(run, &reader->recording, window->pos, data_window__left(window));
	if (!run->nr)
		return false;

	*span = (struct data_span) {
		.kind		= DATA_SPAN_SAMPLES,
		.bytes		= window->pos,
		.size		= run->size,
		.header.type	= PERF_RECORD_SAMPLE,
		.samples	= run->samples,
		.nr_samples	= run->nr,
		.is_lent	= true,
		.was_packed	= was_packed,
		.path		= current_path(reader),
		.offset		= was_packed ? reader->packed_offset :
					       data_input__offset(&reader->input),
	};
	window->pos += run->size;
	return true;
}

static int give_payload(struct data_checked *checked, struct data_span *span)
{
	ssize_t size;

	*span = data_span__of(&checked->record, current_path(&checked->reader));
	span->kind = DATA_SPAN_PAYLOAD;
	if (checked->has_tracing_data) {
		checked->has_tracing_data = false;
		span->bytes = checked->tracing_data.bytes;
		span->size = checked->tracing_data.size;
		return 1;
	}

	size = data_reader__payload(&checked->reader, &span->bytes);
	span->size = size;
	span->is_lent = true;
	return size < 0 ? size : 1;
}

/* Its payload is judged first, since the two stay or go together. Returns 1 if they stay. */
static int take_tracing_data(struct data_checked *checked, struct data_span *span)
{
	struct data_record *record = &checked->record;
	u16 size = min(span->size, sizeof(checked->tracing_record));
	int ret;

	/* Reading the payload moves the record. */
	span->bytes = memcpy(checked->tracing_record, record->bytes, size);
	span->size = size;
	span->header.size = size;
	span->is_lent = false;
	size = data_recording__u16(&checked->reader.recording, &size);
	memcpy((void *)checked->tracing_record + offsetof(struct perf_event_header, size), &size,
	       sizeof(size));

	zfree(&checked->tracing_data.bytes);
	ret = data_verify__tracing_data(&checked->reader, record, &checked->tracing_data);
	checked->has_tracing_data = !ret;
	return ret < 0 ? ret : !ret;
}

/* Returns 1 for a span, 0 at the end, -EAGAIN for a record that is left out, or an error. */
static int give_record(struct data_checked *checked, struct data_span *span)
{
	struct data_reader *reader = &checked->reader;
	struct data_record *record = &checked->record;
	enum data_breach breach;
	int ret = data_reader__next(reader, record);

	checked->is_among_samples = false;
	if (ret <= 0)
		return ret ? ret : data_verify__end(reader);

	*span = data_span__of(record, current_path(reader));
	span->was_packed = data_reader__was_unpacked(reader, record);
	span->is_lent = true;

	breach = data_verify__record(reader, &checked->rules, record);
	if (breach == DATA_BREACH_FEATURE || (breach && checked->skips_damage && span->was_packed))
		return -EAGAIN;
	if (breach)
		return -EINVAL;

	if (record->header.type == PERF_RECORD_HEADER_TRACING_DATA && record->payload_size) {
		ret = take_tracing_data(checked, span);
		return ret ? ret : -EAGAIN;
	}
	checked->is_among_samples = record->header.type == PERF_RECORD_SAMPLE &&
				    !reader->recording.foreign;
	return 1;
}

static int give(struct data_checked *checked, struct data_span *span)
{
	struct data_reader *reader = &checked->reader;
	bool is_at_hand;

	if (checked->is_among_samples && give_samples(checked, span))
		return 1;
	if (checked->has_tracing_data)
		return give_payload(checked, span);

	is_at_hand = reader->payload_left ? data_window__left(reader->window) :
					    data_reader__has_record(reader);
	if (!is_at_hand && !checked->has_paused)
		return give_pause(checked, span);

	checked->has_paused = false;
	return reader->payload_left ? give_payload(checked, span) : give_record(checked, span);
}

static int give_or_salvage(struct data_checked *checked, struct data_span *span)
{
	struct data_reader *reader = &checked->reader;
	int ret;

	if (unlikely(checked->rest))
		return data_source__next(checked->rest, span);

	do {
		ret = give(checked, span);
	} while (unlikely(ret == -EAGAIN));

	if (likely(ret != -EINVAL) || !checked->skips_damage ||
	    reader->problems->worst == DATA_SEVERITY_FATAL)
		return ret;

	checked->rest = data_survey__resume(reader, checked->record.offset);
	return checked->rest ? give_pause(checked, span) : ret;
}

/* Behind damage, records are judged by attrs that were skipped or are yet to come. */
static bool precedes_events(struct data_checked *checked, const struct data_span *span)
{
	if (span->kind == DATA_SPAN_PAUSE)
		return false;
	checked->awaits_attr = span->header.type != PERF_RECORD_HEADER_ATTR;
	return checked->reader.recording.nr_events && !data_header__is_description(&span->header);
}

static int checked__next(struct data_source *source, struct data_span *span)
{
	struct data_checked *checked = container_of(source, struct data_checked, source);
	int ret;

	do {
		ret = give_or_salvage(checked, span);
	} while (ret > 0 && unlikely(checked->awaits_attr) && precedes_events(checked, span));
	return ret;
}

static void checked__delete(struct data_source *source)
{
	struct data_checked *checked = container_of(source, struct data_checked, source);

	data_source__delete(checked->rest);
	data_reader__close(&checked->reader);
	free(checked->tracing_data.bytes);
	free(checked);
}

struct data_source *data_checked__new(struct data_files *files, struct data_problems *problems,
				      enum data_on_damage on_damage)
{
	struct data_checked *checked = files ? zalloc(sizeof(*checked)) : NULL;
	struct data_reader *reader;

	if (!checked) {
		if (files)
			data_no_memory();
		return NULL;
	}

	reader = &checked->reader;
	checked->source = (struct data_source) {
		.next		= checked__next,
		.delete		= checked__delete,
		.recording	= &reader->recording,
		.name		= data_input_name(files->name),
	};

	if (!data_reader__open(reader, files, problems))
		data_verify__sections(reader, /*leaves_out=*/true);
	if (problems->worst >= DATA_SEVERITY_ERROR) {
		checked__delete(&checked->source);
		return NULL;
	}

	checked->skips_damage = on_damage == DATA_DAMAGE_IS_SKIPPED && reader->recording.is_pipe;
	checked->awaits_attr = checked->skips_damage;
	data_rules__init(&checked->rules, &reader->recording);
	return &checked->source;
}
