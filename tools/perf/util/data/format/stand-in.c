// SPDX-License-Identifier: GPL-2.0
#include "stand-in.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "util/util.h"

static bool tracing_data_has(const struct data_recording *recording, const char *text)
{
	const struct data_blob *blob = &recording->features[HEADER_TRACING_DATA];

	return blob->size && memmem(blob->bytes, blob->size, text, strlen(text));
}

bool data_stand_in__is_needed(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct perf_event_attr *attr = &recording->events[i]->attr;
		char line[32];

		snprintf(line, sizeof(line), "\nID: %" PRIu64 "\n", (u64)attr->config);
		if (attr->type == PERF_TYPE_TRACEPOINT && !tracing_data_has(recording, line))
			return true;
	}
	return false;
}

bool data_stand_in__is_in(const struct data_recording *recording)
{
	return tracing_data_has(recording, DATA_LOST_FORMAT);
}

static void put_number(FILE *file, u64 value, size_t size, bool is_big_endian)
{
	for (size_t i = 0; i < size; i++)
		fputc(value >> 8 * (is_big_endian ? size - 1 - i : i), file);
}

static void put_text(FILE *file, const char *text, bool is_big_endian)
{
	put_number(file, strlen(text), sizeof(u64), is_big_endian);
	fputs(text, file);
}

/* Write a system that has one tracepoint, named after @id, with only the common fields. */
static void put_system(FILE *file, u64 id, bool is_big_endian)
{
	char format[512];

	snprintf(format, sizeof(format),
		 "name: id_%" PRIu64 "\nID: %" PRIu64 "\nformat:\n"
		 "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		 "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		 "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		 "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
		 "\n\nprint fmt: \"" DATA_LOST_FORMAT "\"\n", id, id);
	fwrite("unknown", sizeof("unknown"), 1, file);
	put_number(file, 1, sizeof(u32), is_big_endian);
	put_text(file, format, is_big_endian);
}

int data_stand_in__add(struct data_recording *recording, bool is_foreign)
{
	static const char page[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				   "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				   "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n";
	static const char magic[] = "\027\010Dtracing0.5";
	struct data_blob *blob = &recording->features[HEADER_TRACING_DATA];
	bool is_big_endian = is_foreign != host_is_bigendian();
	size_t nr = 0;
	FILE *file;

	for (size_t i = 0; i < recording->nr_events; i++)
		nr += recording->events[i]->attr.type == PERF_TYPE_TRACEPOINT;

	data_recording__clear_feature(recording, HEADER_TRACING_DATA);
	file = open_memstream((char **)&blob->bytes, &blob->size);
	if (!file)
		return -ENOMEM;

	/* The sizes of a long and of a page matter only to ftrace's own buffers. */
	fwrite(magic, sizeof(magic), 1, file);
	fputc(is_big_endian, file);
	fputc(sizeof(u64), file);
	put_number(file, 4096, sizeof(u32), is_big_endian);
	fwrite("header_page", sizeof("header_page"), 1, file);
	put_text(file, page, is_big_endian);
	fwrite("header_event", sizeof("header_event"), 1, file);
	put_text(file, "", is_big_endian);
	put_number(file, 0, sizeof(u32), is_big_endian);

	put_number(file, nr, sizeof(u32), is_big_endian);
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (recording->events[i]->attr.type == PERF_TYPE_TRACEPOINT)
			put_system(file, recording->events[i]->attr.config, is_big_endian);
	}
	/* No kallsyms and no printk formats */
	put_number(file, 0, 2 * sizeof(u32), is_big_endian);
	return fclose(file) ? -ENOMEM : 0;
}
