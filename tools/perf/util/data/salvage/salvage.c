// SPDX-License-Identifier: GPL-2.0
#include "salvage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <internal/lib.h>
#include <linux/kernel.h>

#include "util/data/io/progress.h"
#include "zstd.h"
#include "util/event.h"

#define BUFFER_SIZE	(1024 * 1024)
#define HEADER_SIZE	sizeof(struct perf_event_header)
/*
 * A chain is a row of records in which each starts where the last one ends. This many
 * exact records in a chain are not there by chance, nor quoted by another record.
 */
#define MIN_CHAIN	3
/* No chain is followed further, so the work for each byte of garbage is bounded. */
#define MAX_CHAIN	32

struct scan {
	struct data_source		source;
	struct data_salvage_options	options;
	struct data_evidence		*evidence;
	int				err;

	/* The file that is being read: the reader's own input, or @part */
	size_t				file;
	const struct data_input		*input;
	struct data_input		part;
	/* Where the next record is looked for, and the ends of that file's data */
	u64				offset;
	u64				end;
	u64				stated_end;

	/* @buffer holds a part of the file. @far has room for one record from outside it. */
	u8				*buffer;
	u64				buffer_start;
	u64				buffer_end;
	u8				*far;

	/* The record that was last kept, and how much of its payload is yet to be given */
	struct data_record		kept;
	bool				has_kept;
	u64				payload_left;
	struct data_blob		tracing_data;

	struct data_salvage_zstd	*zstd;
	/* The recording has containers. */
	bool				is_packed;
	/* The container that is being unpacked; its size is 0 if there is none. */
	struct data_record		container;
	bool				container_is_cut;
};

static const char *current_path(const struct scan *scan)
{
	return scan->options.reader->files->paths[scan->file];
}

static void drop(struct scan *scan, u64 offset, u64 size, const char *cause)
{
	if (scan->options.drop)
		scan->options.drop(scan->options.arg, current_path(scan), offset, size, cause);
}

static void load(struct scan *scan, void *buffer, u64 offset, size_t size)
{
	errno = EIO;
	if (preadn(scan->input->fd, buffer, size, offset) != (ssize_t)size) {
		scan->err = -errno;
		memset(buffer, 0, size);
	}
}

/* Buffer the largest record that could be at @offset, and the header that follows it. */
static void move_to(struct scan *scan, u64 offset)
{
	u64 needed = min(offset + PERF_SAMPLE_MAX_SIZE + HEADER_SIZE, scan->end);

	if (offset >= scan->buffer_start && needed <= scan->buffer_end)
		return;

	scan->buffer_start = offset;
	scan->buffer_end = min(offset + BUFFER_SIZE, scan->end);
	load(scan, scan->buffer, offset, scan->buffer_end - offset);
	if (data_progress__update(offset, scan->end))
		scan->err = -EINTR;
}

static const u8 *view(struct scan *scan, u64 offset, size_t size)
{
	if (offset >= scan->buffer_start && offset + size <= scan->buffer_end)
		return scan->buffer + (offset - scan->buffer_start);

	load(scan, scan->far, offset, size);
	return scan->far;
}

static bool has_header(const struct scan *scan, u64 offset)
{
	return scan->end - offset >= HEADER_SIZE;
}

static struct perf_event_header header_at(struct scan *scan, u64 offset)
{
	return data_evidence__header(scan->evidence, view(scan, offset, HEADER_SIZE));
}

static bool is_end(const struct scan *scan, u64 offset)
{
	return offset == scan->end || offset == scan->stated_end;
}

static u64 end_of(const struct data_record *record)
{
	return record->offset + record->header.size + record->payload_size;
}

/* What the bytes at some offset look like */
enum finding {
	/* No record has such a header. */
	GARBAGE,
	/* The file ends inside the record. */
	CUT,
	/* It has a size, but nothing else about it is right. */
	MALFORMED,
	/* A newer perf or kernel may have written it. */
	POSSIBLE,
	/* It is just as this perf knows it. */
	EXACT,
};

static enum finding look(struct scan *scan, u64 offset, struct data_record *record)
{
	const struct data_recording *recording = scan->evidence->rules.walk.recording;
	u64 left = scan->end - offset;
	enum data_fit fit;

	*record = (struct data_record) { .offset = offset };
	if (left < HEADER_SIZE)
		return CUT;
	record->header = header_at(scan, offset);
	if (!data_header__is_framed(&record->header))
		return GARBAGE;
	if (record->header.size > left)
		return data_header__is_known(&record->header) ? CUT : GARBAGE;

	record->bytes = view(scan, offset, record->header.size);
	fit = data_evidence__judge(scan->evidence, record);
	if (fit == DATA_FIT_NONE)
		return MALFORMED;

	record->payload_size = data_record__payload_size(record, recording);
	if (record->payload_size > left - record->header.size)
		return CUT;
	return fit == DATA_FIT_EXACT ? EXACT : POSSIBLE;
}

/* Return whether a chain of records starts at @offset, and gets as far as @goal. */
static bool starts_chain(struct scan *scan, u64 offset, u64 goal)
{
	bool has_sample = false;
	int nr_exact = 0;

	for (int link = 0; link < MAX_CHAIN; link++) {
		struct data_record record;
		enum finding finding = look(scan, offset, &record);

		if (!link &&
		    (finding != EXACT || data_evidence__is_overgrown(scan->evidence, &record)))
			return false;
		/*
		 * A shorter chain will do at the end of the file. It needs a sample or
		 * two other records, since garbage too easily passes for one record
		 * with a string.
		 */
		if (finding == CUT)
			return has_sample || nr_exact >= MIN_CHAIN - 1;
		if (finding == GARBAGE ||
		    (finding == MALFORMED && !data_header__is_known(&record.header)))
			return false;

		if (finding == EXACT && record.header.size > HEADER_SIZE) {
			has_sample |= record.header.type == PERF_RECORD_SAMPLE;
			nr_exact++;
		}
		offset = end_of(&record);
		if (is_end(scan, offset) || (nr_exact >= MIN_CHAIN && offset >= goal))
			return true;
	}
	return nr_exact >= MIN_CHAIN;
}

/* Return the first offset from @offset on where a chain to @goal starts, or else @limit. */
static u64 search(struct scan *scan, u64 offset, u64 limit, u64 goal)
{
	const struct data_recording *recording = scan->evidence->rules.walk.recording;

	for (; offset < limit && has_header(scan, offset) && !scan->err; offset++) {
		struct perf_event_header header;
		u32 type;

		move_to(scan, offset);
		type = data_recording__u32(recording, view(scan, offset, HEADER_SIZE));
		if (type - 1 >= PERF_RECORD_HEADER_MAX - 1)
			continue;
		/* Compressed data holds pieces of samples as they were, which are no records. */
		if (type == PERF_RECORD_SAMPLE && scan->is_packed)
			continue;

		header = header_at(scan, offset);
		if (data_header__is_known(&header) && starts_chain(scan, offset, goal))
			return offset;
	}
	return limit;
}

/* Return whether a record, or what follows the data, seems to start at @offset. */
static bool is_boundary(struct scan *scan, u64 offset)
{
	const struct data_recording *recording = scan->evidence->rules.walk.recording;
	struct perf_event_header header;

	if (!has_header(scan, offset))
		return true;
	/* The table of features is here, and its first entry points just behind the table. */
	if (offset == scan->stated_end)
		return data_recording__u64(recording, view(scan, offset, sizeof(u64))) - offset <=
		       HEADER_FEAT_BITS * sizeof(struct perf_file_section);

	header = header_at(scan, offset);
	/* Any small number looks like a type, so the rest of the header must not be zero. */
	return data_header__is_known(&header) && (header.misc || header.size);
}

/* Return whether a boundary is at @offset, or behind records of unknown type that start there. */
static bool leads_to_boundary(struct scan *scan, u64 offset)
{
	for (int link = 0; link < MAX_CHAIN && !is_boundary(scan, offset); link++) {
		struct perf_event_header header = header_at(scan, offset);

		if (!data_header__is_framed(&header) || header.size > scan->end - offset)
			return false;
		offset += header.size;
	}
	return true;
}

/* @record fits its layout, but no known record follows it. Returns why to drop it, or NULL. */
static const char *doubt(struct scan *scan, struct data_record *record, enum finding finding)
{
	u64 end = end_of(record);

	if (leads_to_boundary(scan, end)) {
		if (!scan->evidence->is_complete)
			return NULL;
	} else if (finding == POSSIBLE) {
		return "no record starts here";
	}

	if (data_evidence__is_touched(scan->evidence, record, view(scan, end, HEADER_SIZE)))
		return "the damage begins inside this record";
	/* Where bytes are missing, the next record starts early. */
	if (search(scan, record->offset + HEADER_SIZE, end, end + 1) < end)
		return "a part of this record is missing";

	move_to(scan, record->offset);
	look(scan, record->offset, record);
	return NULL;
}

/* Return the offset at which to go on if @record is not to be kept. */
static u64 find_next(struct scan *scan, const struct data_record *record, enum finding finding)
{
	u64 from = record->offset + 1, end = end_of(record);
	struct data_record next;

	/*
	 * A stack or a payload may hold anything, even records. If the size of
	 * what holds them looks right, only a chain that outlasts it proves it wrong.
	 */
	if (finding == CUT)
		return search(scan, from, scan->end, scan->end);
	if (record->header.size < HEADER_SIZE || end > scan->end)
		return search(scan, from, scan->end, 0);
	if (is_end(scan, end) || look(scan, end, &next) == EXACT)
		return search(scan, from, end, data_header__is_known(&record->header) ? end : 0);
	return search(scan, from, scan->end, finding == EXACT ? end : 0);
}

/* Start to unpack the container @record, of which only @size bytes may be there. */
static void unpack(struct scan *scan, const struct data_record *record, size_t size)
{
	int err = data_salvage_zstd__feed(scan->zstd, record, size);

	scan->is_packed = true;
	scan->container_is_cut = size < record->header.size;
	if (!err)
		scan->container = *record;
	else if (err != -EBADMSG)
		scan->err = err;
	else if (!scan->container_is_cut)
		drop(scan, record->offset, size, "compressed data that depends on what is lost");
}

static u64 skip(struct scan *scan, struct data_record *record, enum finding finding,
		const char *why)
{
	bool is_container = data_header__is_container(&record->header);
	char cause[sizeof(scan->evidence->cause)];
	u64 next, size;

	/* The search overwrites the text that @why points to. */
	snprintf(cause, sizeof(cause), "%s", why);
	next = find_next(scan, record, finding);
	size = next - record->offset;
	drop(scan, record->offset, size, cause);

	if (finding == CUT && next == scan->end && is_container) {
		/* zstd gives what it can of a container that is cut. */
		move_to(scan, record->offset);
		record->bytes = view(scan, record->offset, size);
		unpack(scan, record, size);
	} else if (size > HEADER_SIZE && (next != end_of(record) || is_container ||
					  !data_header__is_known(&record->header))) {
		/*
		 * A container may have been among these bytes, and later ones would
		 * depend on it.
		 */
		data_salvage_zstd__interrupt(scan->zstd);
	}
	return next;
}

/* Tracing data is kept only if all of it is valid. */
static bool load_tracing_data(struct scan *scan, const struct data_record *record)
{
	struct data_blob *data = &scan->tracing_data;
	struct data_rules rules = scan->evidence->rules;

	free(data->bytes);
	data->size = record->payload_size;
	data->bytes = malloc(data->size);
	if (!data->bytes) {
		scan->err = -ENOMEM;
		return false;
	}

	load(scan, data->bytes, end_of(record) - data->size, data->size);
	if (!data_rules__feature(&rules, HEADER_TRACING_DATA, data->bytes, data->size))
		return true;
	drop(scan, record->offset, end_of(record) - record->offset, rules.cause);
	return false;
}

static void keep(struct scan *scan, const struct data_record *record)
{
	u32 type = record->header.type;

	/* Rounds with nothing in them would only break up the report. */
	if (type == PERF_RECORD_FINISHED_ROUND && data_salvage_zstd__is_lost(scan->zstd)) {
		drop(scan, record->offset, record->header.size, "an empty round");
		return;
	}
	if (type == PERF_RECORD_HEADER_TRACING_DATA && record->payload_size &&
	    !load_tracing_data(scan, record))
		return;
	if (data_header__is_container(&record->header))
		unpack(scan, record, record->header.size);

	scan->kept = *record;
	scan->has_kept = true;
	scan->payload_left = record->payload_size;
}

/* Deal with what is at @offset. Returns the offset of what follows it. */
static u64 step(struct scan *scan, u64 offset)
{
	struct data_evidence *evidence = scan->evidence;
	struct data_record record;
	enum finding finding;
	const char *cause;
	u64 end;

	move_to(scan, offset);
	finding = look(scan, offset, &record);
	if (finding == GARBAGE)
		return skip(scan, &record, finding, "no record starts here");
	if (finding == CUT)
		return skip(scan, &record, finding, "the data ends inside a record");
	if (finding == MALFORMED || data_evidence__is_overgrown(evidence, &record))
		return skip(scan, &record, MALFORMED, evidence->cause);

	end = end_of(&record);
	if ((record.header.type != PERF_RECORD_SAMPLE || is_boundary(scan, end)) &&
	    data_evidence__learn(evidence, &record))
		scan->err = -ENOMEM;

	cause = is_boundary(scan, end) ? NULL : doubt(scan, &record, finding);
	if (cause)
		return skip(scan, &record, finding, cause);

	keep(scan, &record);
	return end;
}

/* Deal with the next record of the container. */
static void step_in_container(struct scan *scan)
{
	struct data_record record;
	int ret = data_salvage_zstd__next(scan->zstd, &record);

	if (ret > 0 && !data_evidence__judge(scan->evidence, &record)) {
		drop(scan, record.offset, 0, scan->evidence->cause);
	} else if (ret > 0) {
		scan->err = data_evidence__learn(scan->evidence, &record);
		scan->kept = record;
		scan->has_kept = true;
	} else {
		/* A container that is cut short has been reported already. */
		if (scan->container_is_cut)
			data_salvage_zstd__interrupt(scan->zstd);
		else if (ret)
			drop(scan, scan->container.offset, scan->container.header.size,
			     "the compressed data is damaged, or depends on what is lost");
		scan->container.header.size = 0;
	}
}

/* Returns 1 if there is another file to read, 0 if not, or an error that has been reported. */
static int next_file(struct scan *scan)
{
	struct data_reader *reader = scan->options.reader;
	int err;

	if (data_salvage_zstd__is_inside_record(scan->zstd))
		drop(scan, scan->end, 0, "the compressed data ends inside it");
	data_salvage_zstd__interrupt(scan->zstd);
	if (scan->file + 1 >= reader->nr_files)
		return 0;

	data_input__close(&scan->part);
	err = data_files__read(reader->files, ++scan->file, &scan->part, reader->problems);
	if (err)
		return err;

	scan->input = &scan->part;
	scan->offset = 0;
	scan->end = scan->part.size;
	scan->stated_end = scan->end;
	scan->buffer_start = 0;
	scan->buffer_end = 0;
	return 1;
}

static void give_payload(struct scan *scan, struct data_span *span)
{
	*span = data_span__of(&scan->kept, current_path(scan));
	span->kind = DATA_SPAN_PAYLOAD;
	if (scan->kept.header.type == PERF_RECORD_HEADER_TRACING_DATA) {
		span->bytes = scan->tracing_data.bytes;
		span->size = scan->tracing_data.size;
	} else {
		span->bytes = scan->far;
		span->size = min_t(u64, scan->payload_left, PERF_SAMPLE_MAX_SIZE);
		load(scan, scan->far, end_of(&scan->kept) - scan->payload_left, span->size);
	}
	scan->payload_left -= span->size;
}

static int report_error(struct scan *scan)
{
	struct data_problems *problems = scan->options.reader->problems;

	if (scan->err == -EINTR)
		return -EINTR;
	if (scan->err == -EOPNOTSUPP)
		return data_problems__add(problems, DATA_PROBLEM_UNREADABLE, current_path(scan), 0,
					  "it is compressed, and this perf is built without zstd");
	return data_problems__unreadable(problems, current_path(scan), scan->err);
}

static int scan__next(struct data_source *source, struct data_span *span)
{
	struct scan *scan = container_of(source, struct scan, source);
	bool was_packed = false;

	if (scan->payload_left) {
		give_payload(scan, span);
		return scan->err ? report_error(scan) : 1;
	}

	for (scan->has_kept = false; !scan->has_kept && !scan->err;) {
		was_packed = scan->container.header.size;
		if (was_packed) {
			step_in_container(scan);
		} else if (scan->offset < scan->end) {
			scan->offset = step(scan, scan->offset);
		} else {
			int ret = next_file(scan);

			if (ret <= 0)
				return ret;
		}
	}
	if (scan->err)
		return report_error(scan);

	*span = data_span__of(&scan->kept, current_path(scan));
	span->was_packed = was_packed;
	return 1;
}

static void scan__delete(struct data_source *source)
{
	struct scan *scan = container_of(source, struct scan, source);

	data_salvage_zstd__delete(scan->zstd);
	data_input__close(&scan->part);
	free(scan->tracing_data.bytes);
	free(scan->buffer);
	free(scan->far);
	free(scan);
}

struct data_source *data_salvage__new(const struct data_salvage_options *options)
{
	struct data_reader *reader = options->reader;
	struct scan *scan = malloc(sizeof(*scan));

	if (!scan) {
		data_no_memory();
		return NULL;
	}

	*scan = (struct scan) {
		.source		= { scan__next, scan__delete, &reader->recording,
				    data_input_name(reader->files->name) },
		.options	= *options,
		.evidence	= options->evidence,
		.input		= &reader->input,
		.offset		= options->start,
		.end		= options->end,
		.stated_end	= options->stated_end,
		.buffer		= malloc(BUFFER_SIZE),
		.far		= malloc(PERF_SAMPLE_MAX_SIZE),
		.zstd		= data_salvage_zstd__new(options->evidence),
		.is_packed	= reader->packed_type,
	};
	if (!scan->buffer || !scan->far || !scan->zstd) {
		data_no_memory();
		scan__delete(&scan->source);
		return NULL;
	}

	if (options->resumes_zstd && reader->zstd) {
		data_salvage_zstd__resume(scan->zstd, reader->zstd, reader->unpacked.pos,
					  data_window__left(&reader->unpacked));
		reader->zstd = NULL;
	}
	return &scan->source;
}
