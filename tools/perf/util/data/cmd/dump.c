// SPDX-License-Identifier: GPL-2.0
#include "dump.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "print.h"
#include "util/data/format/event-names.h"
#include "util/data/io/problem-log.h"
#include "util/data/io/verify.h"

struct dump {
	const struct data_dump_options	*options;
	struct data_problem_log		log;
	struct data_reader		reader;
	struct data_printer		printer;
	struct data_rules		rules;
	/* Records that start in this range are selected. */
	u64				start;
	u64				end;
	/* The first of them must be at @start. */
	bool				expect_start;
};

/* Start the object for a part that is no record. In text, it has an offset and a @title. */
static void begin_part(struct dump *dump, const char *section, const char *title, u64 offset,
		       unsigned int tall_depth)
{
	struct data_printer *printer = &dump->printer;

	data_printer__begin(printer, tall_depth);
	if (printer->json) {
		data_printer__string(printer, "section", section);
		data_printer__number(printer, "offset", offset);
	} else {
		data_print__address(offset);
		printf(" %s", title);
	}
}

static void dump_header(struct dump *dump)
{
	const struct data_recording *recording = &dump->reader.recording;
	struct data_printer *printer = &dump->printer;
	const struct data_blob *names = &recording->event_types;
	int feature;

	if (!recording->recorded_header_size)
		return;

	begin_part(dump, "header", "header", 0, 1);
	data_walk__fields(&printer->walk, data_layout__file_header, &recording->recorded_header,
			  recording->recorded_header_size);
	data_printer__string(printer, "byte_order", data_recording__byte_order(recording));

	if (!recording->is_pipe) {
		data_printer__open(printer, "features", true);
		for_each_set_bit(feature, recording->header.adds_features, HEADER_FEAT_BITS) {
			if (data_layout__feature(feature))
				data_printer__string(printer, NULL,
						     data_layout__feature_name(feature));
			else
				data_printer__number(printer, NULL, feature);
		}
		data_printer__close(printer, true);
	}
	data_printer__end(printer);

	if (names->size) {
		begin_part(dump, "event_types", "event_types", names->offset, 2);
		data_walk__fields(&printer->walk, data_layout__event_types,
				  names->bytes, names->size);
		data_printer__end(printer);
	}
}

static int dump_attrs(struct dump *dump)
{
	const struct data_recording *recording = &dump->reader.recording;
	struct data_printer *printer = &dump->printer;
	char **names = data_event_names__new(recording);

	if (!names)
		return data_reader__problem(&dump->reader, UNREADABLE, 0, "%s", strerror(ENOMEM));

	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct data_event *event = recording->events[i];

		begin_part(dump, "attrs", "attr", event->recorded.offset, 2);
		data_printer__number(printer, "event", i);
		if (names[i])
			data_printer__string(printer, "name", names[i]);

		data_printer__open(printer, "attr", false);
		data_walk__attr(&printer->walk, event->recorded.bytes, event->recorded.size);
		data_printer__close(printer, false);

		data_printer__open(printer, "ids", true);
		for (size_t id = 0; id < event->nr_ids; id++)
			data_printer__number(printer, NULL, event->ids[id]);
		data_printer__close(printer, true);
		data_printer__end(printer);
	}
	data_event_names__delete(names, recording);
	return 0;
}

static void dump_features(struct dump *dump)
{
	struct data_printer *printer = &dump->printer;

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		const struct data_blob *blob = &dump->reader.recording.features[feature];
		const char *name = data_layout__feature_name(feature) ?: "UNKNOWN";
		bool is_malformed;

		if (!blob->bytes)
			continue;

		is_malformed = data_walk__feature(&dump->rules.walk, feature,
						  blob->bytes, blob->size);
		begin_part(dump, "features", "feature ", blob->offset, 2);
		if (printer->json)
			data_printer__string(printer, "feature", name);
		else
			fputs(name, stdout);
		data_printer__number(printer, "feat_id", feature);
		data_printer__number(printer, "size", blob->size);
		/* A malformed feature is walked as an unknown one, which is shown in hex. */
		data_walk__feature(&printer->walk, is_malformed ? HEADER_FEAT_BITS : feature,
				   blob->bytes, blob->size);
		data_printer__end(printer);
	}
}

static void print_record_header(struct dump *dump, const struct data_record *record)
{
	static const struct data_field cpumode = {
		.name = "cpumode", .show = DATA_SHOW_ENUM, .names = data_layout__cpumodes,
	};
	const struct perf_event_header *header = &record->header;
	const struct data_layout *layout = data_layout__record(header->type);
	const char *name = data_layout__record_name(header->type) ?: "UNKNOWN";
	const struct data_reader *reader = &dump->reader;
	struct data_printer *printer = &dump->printer;
	u16 mode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (printer->json) {
		data_printer__number(printer, "offset", record->offset);
		data_printer__string(printer, "type", name);
	} else {
		data_print__address(record->offset);
		putchar_unlocked(' ');
		fputs_unlocked(name, stdout);
	}
	if (!layout)
		data_printer__number(printer, "type_id", header->type);
	if (printer->json)
		data_printer__number(printer, "misc", header->misc);
	data_printer__number(printer, "size", header->size);

	if (mode)
		data_printer__int(printer, &cpumode, mode, 16);
	if (header->misc != mode) {
		const struct data_field flags = {
			.name	= "misc_flags",
			.show	= DATA_SHOW_FLAGS,
			.names	= layout ? layout->misc_flags : NULL,
		};

		data_printer__int(printer, &flags, header->misc - mode, 16);
	}

	if (reader->recording.is_dir)
		data_printer__string(printer, "file", strrchr(reader->input.path, '/') + 1);
	if (data_reader__was_unpacked(reader, record))
		data_printer__bool(printer, "compressed", true);
	if (header->type == PERF_RECORD_SAMPLE && dump->rules.walk.event)
		data_printer__number(printer, "event", dump->rules.walk.event->index);
}

static int print_payload(struct dump *dump, const struct data_record *record)
{
	struct data_printer *printer = &dump->printer;
	struct data_blob data;
	const void *piece;
	ssize_t size;

	if (record->header.type == PERF_RECORD_HEADER_TRACING_DATA) {
		size = data_verify__tracing_data(&dump->reader, record, &data);
		data_printer__open(printer, "TRACING_DATA", false);
		data_walk__feature(&printer->walk, size ? HEADER_FEAT_BITS : HEADER_TRACING_DATA,
				   data.bytes, data.size);
		data_printer__close(printer, false);
		free(data.bytes);
		return size ? -EINVAL : 0;
	}

	data_printer__begin_hex(printer, "data");
	while ((size = data_reader__payload(&dump->reader, &piece)) > 0)
		data_print__hex(piece, size);
	data_printer__end_hex(printer);
	return size;
}

static int print_record(struct dump *dump, const struct data_record *record)
{
	int err = 0;

	data_printer__begin(&dump->printer, 0);
	print_record_header(dump, record);
	data_walk__record(&dump->printer.walk, record->bytes);
	if (record->payload_size)
		err = print_payload(dump, record);
	data_printer__end(&dump->printer);
	return err;
}

static bool is_selected(const struct data_dump_options *options, u32 type)
{
	for (unsigned int i = 0; i < options->nr_types; i++) {
		if (options->types[i] == type)
			return true;
	}
	return !options->nr_types;
}

static int no_record_at_start(struct dump *dump, u64 next)
{
	char hint[64] = "";

	if (next)
		snprintf(hint, sizeof(hint), "; try --seek-bytes %#" PRIx64, next);
	data_print__flush();
	return data_fail(-ERANGE, "%s: no record starts at offset %#" PRIx64 "%s",
			 dump->reader.input.path, dump->start, hint);
}

/* Return the size of the exact record that starts @at bytes into the window, or 0. */
static size_t exact_size(struct dump *dump, size_t at)
{
	const struct data_window *window = &dump->reader.input.window;
	size_t size, left = data_window__left(window) - at;

	if (left < sizeof(struct perf_event_header))
		return 0;
	size = data_recording__u16(&dump->reader.recording,
				   window->pos + at + offsetof(struct perf_event_header, size));
	if (size > left || !data_walk__is_exact_record(&dump->rules.walk, window->pos + at))
		return 0;
	return size;
}

/*
 * Nothing marks where a record starts. Refuse an offset whose bytes have no
 * known type, unless they lead on to a sound record or to the end.
 */
static int check_start(struct dump *dump)
{
	const struct data_recording *recording = &dump->reader.recording;
	struct data_input *input = &dump->reader.input;
	size_t left, at = 0, size = 0;
	int err = data_input__fill(input, DATA_WINDOW_SIZE / 2);

	if (err)
		return data_reader__problem(&dump->reader, UNREADABLE, 0, "%s", strerror(-err));

	left = data_window__left(&input->window);
	for (; at + sizeof(struct perf_event_header) <= left; at += size) {
		const u8 *header = input->window.pos + at;
		u32 type = data_recording__u32(recording, header);

		size = data_recording__u16(recording,
					   header + offsetof(struct perf_event_header, size));
		if (!type || type > DATA_MAX_RECORD_TYPE || size < sizeof(struct perf_event_header))
			break;
		if (data_layout__record(type) && (!at || exact_size(dump, at)))
			return 0;
	}
	if (at == left)
		return 0;

	for (at = 1; at < left; at++) {
		size = exact_size(dump, at);
		if (size && (at + size == left || exact_size(dump, at + size)))
			return no_record_at_start(dump, dump->start + at);
	}
	return no_record_at_start(dump, 0);
}

static int jump_to_start(struct dump *dump)
{
	int err = data_reader__seek(&dump->reader, dump->start);

	if (err)
		return err;

	dump->expect_start = false;
	return check_start(dump);
}

/* A zstd stream can only be read from its beginning, and a stream's attrs come first. */
static bool can_jump(const struct dump *dump)
{
	const struct data_reader *reader = &dump->reader;

	return dump->expect_start && reader->input.seekable && !reader->packed_type &&
	       !reader->recording.features[HEADER_COMPRESSED].bytes;
}

static int choose_range(struct dump *dump)
{
	const struct data_dump_options *options = dump->options;
	const struct data_reader *reader = &dump->reader;
	u64 first = data_input__offset(&reader->input);
	int err = data_dump__start(options, &reader->input, &dump->start);

	if (err)
		return err;

	/* In a directory the range is that of each file, whose records start at 0. */
	if (!reader->recording.is_dir) {
		if (dump->start > reader->input.limit)
			return data_fail(-ERANGE,
					 "%s: offset %#" PRIx64
					 " is past the data's end, %#" PRIx64,
					 reader->input.path, dump->start, reader->input.limit);
		dump->expect_start = dump->start > first;
		if (!options->seek)
			dump->start = first;
	}
	dump->end = dump->start + min(options->size_bytes, UINT64_MAX - dump->start);
	return can_jump(dump) && !reader->recording.is_pipe ? jump_to_start(dump) : 0;
}

/* Report only what leaves the fields in doubt. An odd value is for the user to judge. */
static int verify_record(struct dump *dump, const struct data_record *record)
{
	enum data_breach breach = data_rules__record(&dump->rules, record);
	enum data_flaw flaw = dump->rules.walk.flaw;

	if (flaw > DATA_FLAW_IMPLAUSIBLE || breach == DATA_BREACH_LISTED_ID ||
	    breach == DATA_BREACH_FEATURE)
		data_verify__report(&dump->reader, &dump->rules, record, breach);
	return flaw >= DATA_FLAW_OVERRUN ? -EINVAL : 0;
}

static int dump_records(struct dump *dump)
{
	const struct data_dump_options *options = dump->options;
	u64 skip = options->skip, count = options->count;
	struct data_reader *reader = &dump->reader;
	struct data_record record;
	int ret = choose_range(dump);

	while (!ret && count && !ferror_unlocked(stdout)) {
		/* Don't wait for a record that is out of range, nor blame its damage. */
		if (reader->window == &reader->input.window && !reader->recording.is_dir &&
		    !dump->expect_start && data_input__offset(&reader->input) >= dump->end)
			return 0;

		/* Show a live stream's records as they come. */
		if (!reader->input.seekable && !data_reader__has_record(reader))
			fflush(stdout);

		ret = data_reader__next(reader, &record);
		if (!ret && dump->expect_start && reader->input.end_offset != dump->start)
			return no_record_at_start(dump, 0);
		if (ret <= 0)
			return ret;

		ret = 0;
		if (record.offset < dump->start) {
			if (record.header.type == PERF_RECORD_SAMPLE && can_jump(dump))
				ret = jump_to_start(dump);
			continue;
		}
		if (dump->expect_start && record.offset != dump->start)
			return no_record_at_start(dump, record.offset);
		dump->expect_start = false;
		if (record.offset >= dump->end)
			continue;

		ret = verify_record(dump, &record);
		if (ret || !is_selected(options, record.header.type))
			continue;
		if (skip) {
			skip--;
			continue;
		}
		ret = print_record(dump, &record);
		count--;
	}
	return ret;
}

/* A stream's attrs and features are among its records. */
static int read_stream(struct dump *dump)
{
	struct data_record record;
	int ret;

	while ((ret = data_reader__next(&dump->reader, &record)) > 0) {
		if (record.header.type >= PERF_RECORD_USER_TYPE_START)
			verify_record(dump, &record);
	}
	return ret;
}

static unsigned int choose_sections(const struct data_dump_options *options)
{
	if (options->sections)
		return options->sections;
	if (options->nr_types || options->seek)
		return DATA_DUMP_DATA;
	return DATA_DUMP_HEADER | DATA_DUMP_ATTRS | DATA_DUMP_DATA | DATA_DUMP_FEATURES;
}

static int dump_sections(struct dump *dump, int err)
{
	unsigned int sections = choose_sections(dump->options);
	struct data_reader *reader = &dump->reader;

	if (sections & DATA_DUMP_HEADER)
		dump_header(dump);

	if (!err && reader->recording.is_pipe) {
		if (sections & DATA_DUMP_DATA)
			return dump_records(dump);
		if (sections & (DATA_DUMP_ATTRS | DATA_DUMP_FEATURES))
			err = read_stream(dump);
	}

	if (sections & DATA_DUMP_ATTRS && dump_attrs(dump))
		err = -ENOMEM;
	if (sections & DATA_DUMP_DATA && !err)
		err = dump_records(dump);
	if (sections & DATA_DUMP_FEATURES)
		dump_features(dump);
	return err;
}

int data_dump__recording(const struct data_dump_options *options)
{
	struct dump dump = { .options = options };
	const struct data_recording *recording = &dump.reader.recording;
	struct data_files *files;
	int err;

	data_problem_log__init(&dump.log);
	files = data_files__open(options->input, /*force=*/true, &dump.log.problems);
	err = files ? data_reader__open(&dump.reader, files, &dump.log.problems) : -EINVAL;
	dump.reader.shows_any_value = true;
	if (!err)
		data_verify__sections(&dump.reader, /*leaves_out=*/false);

	data_rules__init(&dump.rules, recording);
	data_printer__init(&dump.printer, recording, recording->foreign, options->json);

	err = dump_sections(&dump, err);
	if (data_print__flush())
		err = -EIO;
	data_problem_log__print_damage(&dump.log);

	data_reader__close(&dump.reader);
	data_files__delete(files);
	data_problem_log__exit(&dump.log);
	if (err && dump.log.problems.worst == DATA_SEVERITY_NOTE)
		return 1;
	return data_problems__exit_status(&dump.log.problems);
}
