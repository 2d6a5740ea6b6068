// SPDX-License-Identifier: GPL-2.0
#include "check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>

#include "print.h"
#include "util/data/format/sample.h"
#include "util/data/io/problem-log.h"
#include "util/data/io/progress.h"
#include "util/data/io/verify.h"

#define BAR_WIDTH		30
#define NAME_AND_NUMBER_WIDTH	34
#define RECORDS_PER_UPDATE	4096

struct tally {
	u64	count;
	u64	bytes;
};

struct section {
	const char	*name;
	u64		offset;
	u64		size;
};

struct check {
	struct data_problem_log	log;
	struct data_reader	reader;
	struct data_printer	printer;
	/* The index is the type. No record has type 0, so unknown types are counted there. */
	struct tally		records[PERF_RECORD_HEADER_MAX];
	struct tally		simpleperfs[SIMPLEPERF_RECORD_MAX - SIMPLEPERF_RECORD_FIRST];
	/* Header, IDs, attrs, event types, data, the feature table and the features */
	struct section		sections[6 + HEADER_FEAT_BITS];
	size_t			nr_sections;
};

static const char * const verdicts[] = { "sound", "damaged", "unreadable" };

static struct tally *find_tally(struct check *check, u32 type)
{
	if (type < ARRAY_SIZE(check->records))
		return &check->records[type];
	return &check->simpleperfs[type - SIMPLEPERF_RECORD_FIRST];
}

/* Count the samples that come next, as far as the quick look can vouch for them. */
static int skip_valid_samples(struct check *check)
{
	struct data_window *window = check->reader.window;
	struct tally *tally = &check->records[PERF_RECORD_SAMPLE];
	struct data_sample_run run;
	int nr = 0;

	do {
		data_sample_run__peek(&run, &check->reader.recording, window->pos,
				      data_window__left(window));
		window->pos += run.size;
		tally->bytes += run.size;
		nr += run.nr;
	} while (run.nr == DATA_SAMPLE_RUN_MAX);

	tally->count += nr;
	return nr;
}

static void check_records(struct check *check)
{
	struct data_reader *reader = &check->reader;
	struct data_record record;
	struct data_rules rules;
	int ret;

	data_rules__init(&rules, &reader->recording);
	for (int nr = 1; (ret = data_reader__next(reader, &record)) > 0; nr++) {
		enum data_breach breach = data_verify__record(reader, &rules, &record);
		u32 type = record.header.type;
		struct tally *tally;

		tally = find_tally(check, type == PERF_RECORD_SAMPLE || data_layout__record(type) ?
					  type : 0);
		tally->count++;
		tally->bytes += record.header.size + record.payload_size;

		if (unlikely(type == PERF_RECORD_HEADER_TRACING_DATA)) {
			struct data_blob data;

			ret = data_verify__tracing_data(reader, &record, &data);
			free(data.bytes);
			if (ret < 0)
				return;
		}
		if (type == PERF_RECORD_SAMPLE && !breach && !rules.walk.unknown &&
		    !reader->recording.foreign)
			nr += skip_valid_samples(check);
		if (unlikely(nr >= RECORDS_PER_UPDATE)) {
			data_progress__update(data_reader__progress(reader),
					      reader->files->total_size);
			nr = 0;
		}
	}
	if (!ret)
		data_verify__end(reader);
}

static void add_section(struct check *check, const char *name, u64 offset, u64 size)
{
	check->sections[check->nr_sections++] = (struct section) { name, offset, size };
}

static int section__cmp(const void *_a, const void *_b)
{
	const struct section *a = _a, *b = _b;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return (a->size > b->size) - (a->size < b->size);
}

/* List the sections that are really there. The header of a damaged file may say otherwise. */
static void map_sections(struct check *check, u64 file_size)
{
	const struct data_recording *recording = &check->reader.recording;
	const struct perf_file_header *header = &recording->header;
	u64 data_end = min(check->reader.data_end, file_size);
	u64 ids_offset = UINT64_MAX, ids_size = 0, table_size;

	add_section(check, "header", 0, header->size);
	if (recording->is_pipe) {
		add_section(check, "data", header->size, file_size - header->size);
		return;
	}

	for (size_t i = 0; i < recording->nr_events; i++) {
		size_t nr_ids = recording->events[i]->nr_ids - recording->events[i]->nr_added_ids;

		if (nr_ids)
			ids_offset = min(ids_offset, recording->events[i]->ids_offset);
		ids_size += nr_ids * sizeof(u64);
	}
	if (ids_size)
		add_section(check, "ids", ids_offset, ids_size);
	add_section(check, "attrs", header->attrs.offset, header->attrs.size);
	if (recording->event_types.size)
		add_section(check, "event_types", recording->event_types.offset,
			    recording->event_types.size);
	add_section(check, "data", header->data.offset,
		    data_end - min(header->data.offset, data_end));

	table_size = bitmap_weight(header->adds_features, HEADER_FEAT_BITS) *
		     sizeof(struct perf_file_section);
	if (table_size && data_end < file_size)
		add_section(check, "feature_table", data_end,
			    min(table_size, file_size - data_end));

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		const struct data_blob *blob = &recording->features[feature];

		if (blob->bytes)
			add_section(check, data_layout__feature_name(feature) ?: "UNKNOWN",
				    blob->offset, blob->size);
	}
	qsort(check->sections, check->nr_sections, sizeof(*check->sections), section__cmp);
}

static void print_text(const char *text)
{
	data_fputs(text, stdout);
}

static void print_fact(struct check *check, const char *key, const char *label, const char *value)
{
	if (check->printer.json) {
		data_printer__string(&check->printer, key, value);
		return;
	}
	printf("%-14s", label);
	print_text(value ?: "(not recorded)");
	putchar('\n');
}

static void print_number(struct check *check, const char *key, const char *label, u64 value)
{
	if (check->printer.json)
		data_printer__number(&check->printer, key, value);
	else
		printf("%-14s%" PRIu64 "\n", label, value);
}

static void print_writer(struct check *check)
{
	const struct data_recording *recording = &check->reader.recording;

	print_fact(check, "format", "Format:",
		   recording->is_dir ? "directory" : recording->is_pipe ? "pipe" : "file");
	print_fact(check, "magic", "Magic:", recording->legacy ? "PERFFILE" : "PERFILE2");
	print_fact(check, "byte_order", "Byte order:", data_recording__byte_order(recording));
	print_number(check, "attr_size", "Attr size:",
		     recording->nr_events ? recording->events[0]->recorded.size : 0);
	print_number(check, "events", "Events:", recording->nr_events);
	if (recording->is_by_simpleperf)
		print_fact(check, "writer", "Written by:", "simpleperf");
	print_fact(check, "perf_version", "Perf version:",
		   data_recording__string(recording, HEADER_VERSION));
	print_fact(check, "host", "Host:", data_recording__string(recording, HEADER_HOSTNAME));
	print_fact(check, "kernel", "Kernel:", data_recording__string(recording, HEADER_OSRELEASE));
	print_fact(check, "arch", "Architecture:", data_recording__string(recording, HEADER_ARCH));
}

/* Print one line of the map, or one object of its array in JSON. */
static void print_row(struct check *check, const char *name_key, const char *name,
		      const char *number_key, u64 number, u64 bytes, u64 total)
{
	static const char bar[BAR_WIDTH + 1] = { [0 ... BAR_WIDTH - 1] = '#' };
	struct data_printer *printer = &check->printer;
	double share = total ? (double)min(bytes, total) / total : 0;
	int width = share * BAR_WIDTH + 0.5, room;

	if (printer->json) {
		data_printer__open(printer, NULL, false);
		data_printer__string(printer, name_key, name);
		data_printer__number(printer, number_key, number);
		data_printer__number(printer, "bytes", bytes);
		data_printer__close(printer, false);
		return;
	}

	/* A long name takes its room from the number. */
	room = max(NAME_AND_NUMBER_WIDTH - printf("  %s ", name), 0);
	printf(strcmp(number_key, "offset") ? "%*" PRIu64 : "%#*" PRIx64, room, number);
	printf("%14" PRIu64 " %5.1f%%%s%.*s\n", bytes, 100 * share, width ? " " : "", width, bar);
}

static void begin_table(struct check *check, const char *key, const char *title, const char *column)
{
	if (check->printer.json)
		data_printer__open(&check->printer, key, true);
	else
		printf("\n%-22s%12s%14s\n", title, column, "Bytes");
}

static void end_table(struct check *check)
{
	if (check->printer.json)
		data_printer__close(&check->printer, true);
}

static void print_map(struct check *check, u64 file_size)
{
	u64 total = 0, all_files = max(file_size, check->reader.files->total_size);
	u32 type = 0;

	map_sections(check, file_size);
	begin_table(check, "sections", "Sections", "Offset");
	for (size_t i = 0; i < check->nr_sections; i++) {
		const struct section *section = &check->sections[i];

		print_row(check, "name", section->name, "offset", section->offset, section->size,
			  all_files);
	}
	if (check->reader.recording.has_parts)
		print_row(check, "name", "data.*", "offset", 0, all_files - file_size, all_files);
	end_table(check);

	do {
		total += find_tally(check, type)->bytes;
	} while ((type = data_layout__next_record(type)));

	begin_table(check, "records", "Records", "Count");
	do {
		const struct tally *tally = find_tally(check, type);

		if (tally->count)
			print_row(check, "type", data_layout__record_name(type) ?: "UNKNOWN",
				  "count", tally->count, tally->bytes, total);
	} while ((type = data_layout__next_record(type)));
	end_table(check);
}

static void print_problem(struct check *check, const struct data_logged_problem *entry)
{
	static const char * const severities[] = { "note", "warning", "error", "fatal" };
	const struct data_problem *problem = &entry->problem;
	const struct data_problem_kind *kind = problem->kind;
	struct data_printer *printer = &check->printer;
	char *repair = data_repair_command(check->log.problems.input_name);
	const char *advice = kind->advice;

	if (!advice)
		advice = repair ? repair : "perf data repair";

	if (printer->json) {
		data_printer__open(printer, NULL, false);
		data_printer__string(printer, "name", kind->name);
		data_printer__string(printer, "severity", severities[kind->severity]);
		data_printer__string(printer, "file", problem->path);
		data_printer__number(printer, "offset", problem->offset);
		data_printer__string(printer, "cause", problem->cause);
		data_printer__string(printer, "advice", advice);
		data_printer__number(printer, "count", 1 + entry->more);
		data_printer__close(printer, false);
	} else {
		printf("\n%s: %s: ", severities[kind->severity], kind->name);
		print_text(problem->path);
		printf(": at offset %#" PRIx64 ": %s\n", problem->offset, problem->cause);
		if (entry->more)
			printf("  ... and %" PRIu64 " more like it\n", entry->more);
		printf("  What to do: %s\n", advice);
	}
	free(repair);
}

static void print_problems(struct check *check)
{
	if (check->printer.json)
		data_printer__open(&check->printer, "problems", true);
	for (size_t i = 0; i < check->log.nr_entries; i++)
		print_problem(check, &check->log.entries[i]);
	end_table(check);
}

int data_check(const char *path, bool json)
{
	struct check check = {};
	struct data_reader *reader = &check.reader;
	struct data_files *files;
	u64 file_size = 0;
	int err, status;

	data_problem_log__init(&check.log);
	data_printer__init(&check.printer, NULL, false, json);
	files = data_files__open(path, /*force=*/true, &check.log.problems);
	err = files ? data_reader__open(reader, files, &check.log.problems) : -EINVAL;
	if (!err) {
		file_size = reader->input.size;
		data_verify__sections(reader, /*leaves_out=*/false);
		data_progress__start();
		check_records(&check);
		data_progress__clear();
		if (!file_size)
			file_size = reader->input.end_offset;
	}
	status = data_problems__exit_status(&check.log.problems);

	data_printer__begin(&check.printer, 0);
	print_fact(&check, "file", "File:", path);
	if (reader->recording.header.magic)
		print_writer(&check);
	if (!err)
		print_map(&check, file_size);
	print_problems(&check);
	if (!json)
		putchar('\n');
	print_fact(&check, "verdict", "Verdict:", verdicts[status]);
	if (json)
		data_printer__end(&check.printer);

	data_reader__close(reader);
	data_files__delete(files);
	data_problem_log__exit(&check.log);
	return data_print__flush() ? 2 : status;
}
