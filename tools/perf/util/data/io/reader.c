// SPDX-License-Identifier: GPL-2.0
#include "reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "sections.h"
#include "util/compress.h"
#include "util/data.h"
#include "util/data/format/describe.h"
#include "util/data/format/simpleperf.h"
#include "util/event.h"

/* Fewer printable bytes than this may well be chance. */
#define MIN_TEXT_SIZE 6

static int unreadable(struct data_reader *reader, int err)
{
	/* A read that a signal has ended is no fault of the recording's. */
	if (err == -EINTR)
		return err;
	return data_problems__unreadable(reader->problems, reader->input.path, err);
}

/* perf record numbers the parts from 0. Nothing tells how many there were. */
static void verify_parts(struct data_reader *reader)
{
	const struct data_files *files = reader->files;
	size_t nr = 0;

	while (1 + nr < files->nr &&
	       strtoul(strrchr(files->paths[1 + nr], '.') + 1, NULL, 10) <= nr)
		nr++;
	if (!nr || 1 + nr < files->nr)
		data_reader__problem(reader, TRUNCATED, reader->input.size,
				     "the file data.%zu is missing", nr);
}

static int choose_files(struct data_reader *reader)
{
	const struct data_recording *recording = &reader->recording;
	const struct data_blob *format = &recording->features[HEADER_DIR_FORMAT];
	bool has_parts = format->size >= sizeof(u64) &&
			 data_recording__u64(recording, format->bytes) != PERF_DIR_SINGLE_FILE;

	/* If features are lost, there is only the directory to go by. */
	if (!format->size && reader->problems->worst > DATA_SEVERITY_NOTE)
		has_parts = reader->files->nr > 1;

	if (has_parts && !recording->is_dir)
		return data_reader__problem(reader, UNREADABLE, 0,
					    "only a part of a recording; give the name of its directory");
	reader->recording.has_parts = has_parts;
	if (has_parts)
		verify_parts(reader);
	else
		reader->nr_files = 1;
	return 0;
}

#ifdef HAVE_ZSTD_SUPPORT
static void forget_zstd(struct data_reader *reader)
{
	ZSTD_freeDStream(reader->zstd);
	reader->zstd = NULL;
}

/* Unpacks a window at a time, for flat memory. Returns whether that gave any bytes. */
static int unpack(struct data_reader *reader)
{
	struct data_window *window = &reader->unpacked;
	ZSTD_inBuffer in = { reader->packed, reader->packed_size, 0 };
	ZSTD_outBuffer out = {};
	size_t status;

	if (!reader->zstd)
		reader->zstd = ZSTD_createDStream();
	if (!reader->zstd || (!window->buffer && data_window__init(window)))
		return unreadable(reader, -ENOMEM);

	out.size = data_window__slide(window);
	out.dst = window->end;
	do {
		status = ZSTD_decompressStream(reader->zstd, &out, &in);
	} while (!ZSTD_isError(status) && !out.pos && in.pos < in.size);
	if (ZSTD_isError(status))
		return data_reader__problem(reader, BAD_COMPRESSION, reader->packed_offset,
					    "%s (%u) record can't be decompressed: %s",
					    perf_event__name(reader->packed_type),
					    reader->packed_type, ZSTD_getErrorName(status));

	reader->packed += in.pos;
	reader->packed_size -= in.pos;
	window->end += out.pos;
	return out.pos > 0;
}
#else
static void forget_zstd(struct data_reader *reader __maybe_unused)
{
}

static int unpack(struct data_reader *reader)
{
	return data_reader__problem(reader, UNREADABLE, reader->packed_offset,
				    "it is compressed, and this perf is built without zstd");
}
#endif

void data_reader__close(struct data_reader *reader)
{
	forget_zstd(reader);
	free(reader->unpacked.buffer);
	data_input__close(&reader->input);
	data_recording__exit(&reader->recording);
}

/* Try to have @size bytes in the current window. Returns whether they are there. */
static int fill(struct data_reader *reader, size_t size)
{
	int ret;

	if (data_window__left(reader->window) >= size)
		return 1;

	if (reader->window == &reader->unpacked) {
		do {
			ret = unpack(reader);
		} while (ret > 0 && data_window__left(reader->window) < size);
		return ret;
	}

	if (reader->files->is_skimmed && reader->input.seekable)
		ret = data_input__map(&reader->input, size);
	else
		ret = data_input__fill(&reader->input, size);
	if (ret)
		return unreadable(reader, ret);
	return data_window__left(reader->window) >= size;
}

static int cut_payload(struct data_reader *reader, u64 offset, u32 type)
{
	return data_reader__problem(reader, TRUNCATED, offset,
				    "the payload of this %s (%u) record runs past the end of the data",
				    perf_event__name(type), type);
}

ssize_t data_reader__payload(struct data_reader *reader, const void **bytes)
{
	ssize_t size;

	if (!reader->payload_left)
		return 0;

	size = fill(reader, 1);
	if (!size)
		return cut_payload(reader, reader->input.end_offset, reader->payload_type);
	if (size < 0)
		return size;

	size = min_t(u64, data_window__left(reader->window), reader->payload_left);
	*bytes = reader->window->pos;
	reader->window->pos += size;
	reader->payload_left -= size;
	return size;
}

int data_reader__seek(struct data_reader *reader, u64 offset)
{
	int err = data_input__seek(&reader->input, offset);

	reader->payload_left = 0;
	return err ? unreadable(reader, err) : 0;
}

/* Return how many bytes of text there are at the front of @window, up to a line's end. */
static size_t text_size(const struct data_window *window)
{
	size_t size = 0;

	for (; size < data_window__left(window); size++) {
		u8 byte = window->pos[size];

		/* The kernel's isprint() takes Latin-1 too, and so most of what is not text. */
		if (isascii(byte) && isprint(byte))
			continue;
		if (byte != '\t' && (byte != '\n' || size >= sizeof(u64)))
			break;
	}
	return size;
}

/* 'perf record -o - 2>&1' and a workload that prints leave text among the records. */
static int no_record(struct data_reader *reader, const struct data_record *record)
{
	const struct data_window *window = reader->window;
	char quote[DATA_QUOTE_SIZE];
	u64 magic;

	memcpy(&magic, window->pos, sizeof(magic));
	if (is_perf_magic(magic))
		return data_reader__problem(reader, BAD_RECORD, record->offset,
					    "another recording starts here");
	if (text_size(window) >= MIN_TEXT_SIZE)
		return data_reader__problem(reader, BAD_RECORD, record->offset,
					    "there is text among the records: %s",
					    data_quote(quote, window->pos, text_size(window)));
	return data_reader__problem(reader, BAD_RECORD, record->offset,
				    "no record has type %u and size %u",
				    record->header.type, record->header.size);
}

/* Returns 1 if the current window has a whole record, without consuming it. */
static int peek(struct data_reader *reader, struct data_record *record)
{
	struct perf_event_header *header = &record->header;
	struct data_window *window = reader->window;
	int ret = fill(reader, sizeof(*header));

	record->offset = window == &reader->unpacked ? reader->packed_offset :
						       data_input__offset(&reader->input);
	if (ret <= 0)
		return ret;

	*header = data_header__read(window->pos, reader->recording.foreign);
	if (!data_header__is_framed(header))
		return no_record(reader, record);

	ret = fill(reader, header->size);
	record->bytes = window->pos;
	record->payload_size = 0;
	return ret;
}

static int learn(struct data_reader *reader, const struct data_record *record)
{
	int err = data_recording__learn(&reader->recording, record);

	if (err == -E2BIG)
		return data_reader__problem(reader, BAD_ATTR, record->offset,
					    "more than %u events", DATA_MAX_EVENTS);
	if (err == -EINVAL)
		return data_reader__problem(reader, BAD_RECORD, record->offset,
					    "%s (%u) record of %u bytes is too small for what it holds",
					    perf_event__name(record->header.type),
					    record->header.type, record->header.size);
	return err ? unreadable(reader, err) : 0;
}

static int expect_payload(struct data_reader *reader, struct data_record *record)
{
	const struct data_input *input = &reader->input;

	record->payload_size = data_record__payload_size(record, &reader->recording);
	if (input->seekable &&
	    record->payload_size > min(input->limit, input->size) - data_input__offset(input))
		return cut_payload(reader, record->offset, record->header.type);

	reader->payload_left = record->payload_size;
	reader->payload_type = record->header.type;
	return 0;
}

static void start_unpacking(struct data_reader *reader, const struct data_record *record)
{
	reader->packed = data_record__packed(record, record->header.size, &reader->recording,
					     &reader->packed_size);
	reader->packed_offset = record->offset;
	reader->packed_type = record->header.type;
	reader->window = &reader->unpacked;
}

/* Act on the records that say how to read others. */
static int interpret(struct data_reader *reader, struct data_record *record)
{
	const struct perf_event_header *header = &record->header;

	if (!data_header__is_container(header) && !data_header__has_payload(header))
		return reader->recording.is_pipe ? learn(reader, record) : 0;

	if (reader->window == &reader->unpacked)
		return data_reader__problem(reader, BAD_RECORD, record->offset,
					    "compressed data can't hold a %s record",
					    perf_event__name(header->type));
	if (data_header__has_payload(header))
		return expect_payload(reader, record);

	start_unpacking(reader, record);
	return 0;
}

/* Returns 1 if there is another file to read. */
static int finish_file(struct data_reader *reader)
{
	struct data_input *input = &reader->input;
	int err;

	if (data_window__left(&input->window))
		return data_reader__problem(reader, TRUNCATED, data_input__offset(input),
					    "the data is cut short, and ends inside a record");
	/* perf record used to finish with the end of its last buffer still inside zstd. */
	if (data_window__left(&reader->unpacked))
		data_reader__problem(reader, COMPRESSED_TAIL, reader->packed_offset,
				     "the compressed data ends inside a record");
	reader->unpacked.pos = reader->unpacked.end;
	if (reader->file + 1 == reader->nr_files)
		return 0;

	/* Each file has a zstd stream of its own. */
	forget_zstd(reader);
	reader->finished_size += input->size;
	data_input__close(input);
	err = data_files__read(reader->files, ++reader->file, input, reader->problems);
	return err ? err : 1;
}

int __data_reader__next(struct data_reader *reader, struct data_record *record)
{
	const void *skipped;
	int ret;

	do {
		ret = data_reader__payload(reader, &skipped);
	} while (ret > 0);

	while (ret >= 0) {
		ret = peek(reader, record);
		if (ret > 0) {
			reader->window->pos += record->header.size;
			ret = interpret(reader, record);
			return ret ? ret : 1;
		}
		if (!ret && reader->window == &reader->unpacked) {
			/* The rest of a partial record is in the next compressed one. */
			reader->window = &reader->input.window;
		} else if (!ret) {
			ret = finish_file(reader);
			if (!ret)
				break;
		}
	}
	return ret;
}

static int start_again(struct data_reader *reader)
{
	forget_zstd(reader);
	reader->packed_type = 0;
	reader->packed_size = 0;
	reader->unpacked.pos = reader->unpacked.end;
	reader->window = &reader->input.window;
	return data_reader__seek(reader, reader->recording.header.data.offset);
}

static bool is_by_simpleperf(struct data_reader *reader)
{
	const struct data_recording *recording = &reader->recording;
	const struct data_window *window = &reader->input.window;
	struct perf_event_header first;

	if (recording->is_pipe || recording->has_parts)
		return false;
	if (simpleperf__wrote_features(recording))
		return true;
	if (data_input__fill(&reader->input, sizeof(first)) ||
	    data_window__left(window) < sizeof(first))
		return false;

	first = data_header__read(window->pos, recording->foreign);
	return simpleperf__wrote_record(&first);
}

static void ignore(struct data_problems *problems __maybe_unused,
		   const struct data_problem *problem __maybe_unused)
{
}

/* A part of simpleperf's description is among its records. Damage is left for the next pass. */
static int scan_simpleperf(struct data_reader *reader)
{
	struct data_problems *problems = reader->problems, unheard = { .report = ignore };
	struct simpleperf_scan scan;
	struct data_record record;
	const void *piece = NULL;
	ssize_t size;

	reader->problems = &unheard;
	simpleperf_scan__init(&scan, &reader->recording);
	while (data_reader__next(reader, &record) > 0) {
		if (!simpleperf_scan__record(&scan, &record))
			continue;
		while ((size = data_reader__payload(reader, &piece)) > 0)
			simpleperf_scan__payload(&scan, piece, size);
	}
	reader->problems = problems;
	return simpleperf_scan__finish(&scan) ? unreadable(reader, -ENOMEM) : start_again(reader);
}

int data_reader__open(struct data_reader *reader, struct data_files *files,
		      struct data_problems *problems)
{
	int err;

	*reader = (struct data_reader) {
		.problems	= problems,
		.files		= files,
		.nr_files	= files->nr,
		.window		= &reader->input.window,
	};
	data_recording__init(&reader->recording);
	reader->recording.is_dir = files->is_dir;
	problems->input_name = files->name;

	err = data_files__read(files, 0, &reader->input, problems);
	if (err)
		return err;
	err = data_sections__read(&reader->recording, &reader->input, problems);
	if (err)
		return err;

	reader->data_end = reader->input.limit;
	err = choose_files(reader);
	if (err || !is_by_simpleperf(reader))
		return err;

	reader->recording.is_by_simpleperf = true;
	return scan_simpleperf(reader);
}
