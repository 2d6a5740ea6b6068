// SPDX-License-Identifier: GPL-2.0
#include "writer.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "problem.h"
#include "util/auxtrace.h"
#include "util/data/format/build-id-entry.h"
#include "util/strbuf.h"
#include "util/vdso.h"
#include "write-file.h"
#include "write-pipe.h"

/* zstd needs about 15 MB to compress at this level, and 700 MB at the highest. */
#define MAX_ZSTD_LEVEL	9

struct data_writer {
	struct data_writer_options	options;
	struct data_source		*source;
	struct data_sink		*sink;
	u64				data_offset;
	bool				is_compressed;

	/* The features of a file that are made from its records */
	struct strbuf			build_ids;
	struct strbuf			aux_index;
	bool				has_aux;
	bool				has_stat;
};

void data_writer__delete(struct data_writer *writer)
{
	if (!writer)
		return;

	data_sink__delete(writer->sink);
	strbuf_release(&writer->build_ids);
	strbuf_release(&writer->aux_index);
	free(writer);
}

static int start(struct data_writer *writer)
{
	const struct data_recording *recording = writer->source->recording;
	const u64 nr_entries = 0;

	if (writer->options.is_pipe)
		return data_write_pipe__start(writer->sink, recording);

	if (strbuf_add(&writer->aux_index, &nr_entries, sizeof(nr_entries)))
		return data_no_memory();
	writer->data_offset = data_write_file__data_offset(recording);
	data_sink__seek(writer->sink, writer->data_offset);
	return data_sink__error(writer->sink);
}

struct data_writer *data_writer__new(const struct data_writer_options *options,
				     struct data_source *source)
{
	struct data_writer *writer = malloc(sizeof(*writer));

	if (!writer) {
		data_no_memory();
		return NULL;
	}

	*writer = (struct data_writer) {
		.options	= *options,
		.source		= source,
		.sink		= data_sink__new(options->fd, options->name),
		.build_ids	= STRBUF_INIT,
		.aux_index	= STRBUF_INIT,
	};
	if (writer->sink ? start(writer) : data_no_memory()) {
		data_writer__delete(writer);
		return NULL;
	}
	return writer;
}

static int start_compressing(struct data_writer *writer, u32 type)
{
	struct data_recording *recording = writer->source->recording;
	const struct data_blob *feature = &recording->features[HEADER_COMPRESSED];
	struct data_compression settings = {
		.type = PERF_COMP_ZSTD, .level = 1, .mmap_len = 512 * 1024,
	};
	bool is_described = feature->size >= sizeof(settings);
	int level = writer->options.zstd_level;

	if (is_described)
		memcpy(&settings, feature->bytes, sizeof(settings));
	if (level)
		settings.level = level;

	if (level || !is_described) {
		if (data_recording__set_feature(recording, HEADER_COMPRESSED, &settings,
						sizeof(settings)))
			return data_no_memory();
		if (writer->options.is_pipe)
			data_write_pipe__feature(writer->sink, recording, HEADER_COMPRESSED);
	}
	if (!level)
		level = min_t(int, settings.level, MAX_ZSTD_LEVEL);

	/* Stock perf has mmap_len bytes of room for what one container holds. */
	data_sink__compress(writer->sink, type, level, max(settings.mmap_len, 4096U));
	writer->is_compressed = true;
	return 0;
}

/*
 * perf record gives the vdso's ID in a record. Readers take a table for the list of
 * all IDs, so that record alone must not make one.
 */
static bool stays_a_record(const struct data_writer *writer, const struct data_span *span,
			   const struct data_build_id *entry)
{
	return span->path && is_vdso_map(entry->path) &&
	       !writer->source->recording->features[HEADER_BUILD_ID].bytes;
}

static int write_build_id(struct data_writer *writer, const struct data_span *span)
{
	union data_build_id_record record;
	struct data_build_id entry;

	if (!data_build_id__parse(&entry, span->bytes, /*legacy=*/false))
		return data_fail(-EINVAL, "%s: a build ID has a path that is too long",
				 writer->source->name);

	data_build_id__format(&entry, &record);
	if (writer->options.is_pipe || stays_a_record(writer, span, &entry)) {
		data_sink__write(writer->sink, &record, record.header.size);
		return 0;
	}

	/* The entries of a table have no type. */
	record.header.type = 0;
	return strbuf_add(&writer->build_ids, &record, record.header.size) ? data_no_memory() : 0;
}

static int index_aux(struct data_writer *writer, size_t size)
{
	struct auxtrace_index_entry entry = { data_sink__tell(writer->sink), size };

	if (strbuf_add(&writer->aux_index, &entry, sizeof(entry)))
		return data_no_memory();
	++*(u64 *)writer->aux_index.buf;
	return 0;
}

/* This writes one of perf's own records, or a piece of its payload. They are never compressed. */
static int write_user_span(struct data_writer *writer, const struct data_span *span)
{
	bool is_pipe = writer->options.is_pipe;
	int err = 0;

	switch (span->header.type) {
	case PERF_RECORD_COMPRESSED:
	case PERF_RECORD_COMPRESSED2:
		if (writer->is_compressed || writer->options.never_compresses)
			return 0;
		return start_compressing(writer, span->header.type);
	case PERF_RECORD_HEADER_BUILD_ID:
		return write_build_id(writer, span);
	case PERF_RECORD_HEADER_ATTR:
	case PERF_RECORD_HEADER_FEATURE:
	case PERF_RECORD_HEADER_TRACING_DATA:
		/* A file gets these from the source's recording, at the end. */
		if (!is_pipe)
			return 0;
		break;
	case PERF_RECORD_AUXTRACE:
		if (!is_pipe && span->kind == DATA_SPAN_RECORD)
			err = index_aux(writer, span->size);
		fallthrough;
	case PERF_RECORD_AUXTRACE_INFO:
		writer->has_aux = true;
		break;
	case PERF_RECORD_STAT_CONFIG:
		writer->has_stat = true;
		break;
	default:
		break;
	}
	data_sink__write(writer->sink, span->bytes, span->size);
	return err;
}

int data_writer__pump(struct data_writer *writer)
{
	struct data_span span;
	int ret, err = 0;

	while (!err && (ret = data_source__next(writer->source, &span)) > 0 &&
	       span.kind != DATA_SPAN_PAUSE) {
		if (span.header.type < PERF_RECORD_USER_TYPE_START)
			data_sink__records(writer->sink, span.bytes, span.size, span.is_lent);
		else
			err = write_user_span(writer, &span);
		if (!err)
			err = data_sink__error(writer->sink);
	}

	data_sink__release(writer->sink);
	if (err || ret < 0)
		return err ? err : ret;
	err = data_sink__error(writer->sink);
	return err ? err : ret;
}

int data_writer__put_sample(struct data_writer *writer, const void *bytes, size_t size)
{
	data_sink__records(writer->sink, bytes, size, /*is_lent=*/false);
	return data_sink__error(writer->sink);
}

int data_writer__flush(struct data_writer *writer)
{
	if (writer->options.is_pipe)
		data_sink__flush(writer->sink);
	return data_sink__error(writer->sink);
}

static bool has_branch_stacks(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (recording->events[i]->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			return true;
	}
	return false;
}

/* Returns 0 or -ENOMEM. */
static int complete_features(struct data_writer *writer)
{
	struct data_recording *recording = writer->source->recording;
	const struct data_blob *table = &recording->features[HEADER_BUILD_ID];
	struct strbuf *ids = &writer->build_ids, *index = &writer->aux_index;
	int err = 0;

	if (ids->len && table->size)
		err = strbuf_add(ids, table->bytes, table->size);
	if (!err && ids->len)
		err = data_recording__set_feature(recording, HEADER_BUILD_ID, ids->buf, ids->len);

	/* A stream can't carry an empty feature. */
	if (!err && has_branch_stacks(recording))
		err = data_recording__set_feature(recording, HEADER_BRANCH_STACK, NULL, 0);
	if (!err && writer->has_stat)
		err = data_recording__set_feature(recording, HEADER_STAT, NULL, 0);

	/* The input's index has the input's offsets. */
	data_recording__clear_feature(recording, HEADER_AUXTRACE);
	if (!err && writer->has_aux)
		err = data_recording__set_feature(recording, HEADER_AUXTRACE, index->buf,
						  index->len);
	return err;
}

int data_writer__finish(struct data_writer *writer)
{
	struct perf_file_section data = { .offset = writer->data_offset };
	int ret, err;

	/*
	 * What has gone into a stream can't be taken back, so it gets all that came
	 * before an error.
	 */
	do {
		ret = data_writer__pump(writer);
		err = data_writer__flush(writer);
	} while (ret > 0 && !err);
	if (ret < 0 || err || writer->options.is_pipe)
		return ret < 0 ? ret : err;

	if (complete_features(writer))
		return data_no_memory();
	data.size = data_sink__tell(writer->sink) - data.offset;
	return data_write_file__description(writer->sink, writer->source->recording, data);
}

int data_writer__copy(const struct data_writer_options *options, struct data_source *source)
{
	struct data_writer *writer = data_writer__new(options, source);
	int err = writer ? data_writer__finish(writer) : -EIO;

	data_writer__delete(writer);
	return err;
}

int data_writer__description(const struct data_writer_options *options,
			     const struct data_recording *recording, struct perf_file_section data)
{
	struct data_sink *sink = data_sink__new(options->fd, options->name);
	int err = sink ? data_write_file__description(sink, recording, data) : data_no_memory();

	data_sink__delete(sink);
	return err;
}
