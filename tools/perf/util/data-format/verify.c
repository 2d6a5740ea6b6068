// SPDX-License-Identifier: GPL-2.0
#include "verify.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "util/data.h"
#include "util/strbuf.h"

static int verify_feature(struct data_reader *reader, int feature, const struct data_blob *blob)
{
	const char *name = data_layout__feature_name(feature);
	struct data_walk walk;
	char why[128];

	data_walk__init(&walk, &reader->recording, reader->recording.foreign, NULL);
	data_walk__feature(&walk, feature, blob->bytes, blob->size);

	if (walk.flaw)
		return data_reader__problem(reader, BAD_FEATURE, blob->offset, "feature %s: %s",
					    name, data_walk__explain(&walk, why, sizeof(why)));
	if (!name)
		data_reader__problem(reader, UNKNOWN_FEATURE, blob->offset,
				     "feature %d is unknown to this perf", feature);
	else if (walk.unknown & DATA_UNKNOWN_TAIL)
		data_reader__problem(reader, UNKNOWN_FIELDS, blob->offset,
				     "feature %s holds more than this perf knows", name);
	return 0;
}

static void verify_event(struct data_reader *reader, size_t index)
{
	const struct data_event *event = reader->recording.events[index];
	const struct data_blob *attr = &event->recorded;
	struct data_walk walk;

	if (event->attr.size > attr->size ||
	    (event->attr.size && event->attr.size < PERF_ATTR_SIZE_VER0))
		data_reader__problem(reader, BAD_ATTR, attr->offset,
				     "event %zu has an attr of %zu bytes that claims %u",
				     index, attr->size, event->attr.size);

	data_walk__init(&walk, NULL, reader->recording.foreign, NULL);
	data_walk__attr(&walk, attr->bytes, attr->size);
	if (walk.unknown)
		data_reader__problem(reader, UNKNOWN_FIELDS, attr->offset,
				     "the attr of event %zu holds more than this perf knows",
				     index);
}

static bool overlap(const struct perf_file_section *a, const struct perf_file_section *b)
{
	if (!a->size || !b->size)
		return false;
	return a->offset < b->offset ? b->offset - a->offset < a->size :
				       a->offset - b->offset < b->size;
}

void data_verify__sections(struct data_reader *reader)
{
	const struct data_recording *recording = &reader->recording;
	const struct data_blob *dir_format = &recording->features[HEADER_DIR_FORMAT];

	if (recording->is_dir && !reader->nr_parts && dir_format->size >= sizeof(u64) &&
	    data_recording__u64(recording, dir_format->bytes) == PERF_DIR_VERSION)
		data_reader__problem(reader, TRUNCATED, reader->input.size,
				     "the data.N files that hold its samples are missing");

	if (overlap(&recording->header.attrs, &recording->header.data))
		data_reader__problem(reader, BAD_HEADER, offsetof(struct perf_file_header, data),
				     "the data overlaps the attrs");

	for (size_t i = 0; i < recording->nr_events; i++)
		verify_event(reader, i);

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		if (recording->features[feature].bytes)
			verify_feature(reader, feature, &recording->features[feature]);
	}
}

int data_verify__report_record(struct data_reader *reader, const struct data_walk *walk,
			       const struct data_record *record)
{
	const char *name = data_layout__record_name(record->header.type);
	enum data_problem_id id = DATA_PROBLEM_BAD_RECORD;
	char why[128];

	if (walk->flaw) {
		if (record->header.type == PERF_RECORD_HEADER_FEATURE)
			id = DATA_PROBLEM_BAD_FEATURE;
		else if (walk->flaw == DATA_FLAW_UNKNOWN_ID)
			id = DATA_PROBLEM_UNKNOWN_ID;
		data_problems__add(reader->problems, id, reader->input.path, record->offset,
				   "%s record of %u bytes: %s", name, record->header.size,
				   data_walk__explain(walk, why, sizeof(why)));
	} else if (walk->unknown & DATA_UNKNOWN_RECORD) {
		data_reader__problem(reader, UNKNOWN_RECORD, record->offset,
				     "record type %u is unknown to this perf", record->header.type);
	} else if (walk->unknown & DATA_UNKNOWN_FEATURE) {
		data_reader__problem(reader, UNKNOWN_FEATURE, record->offset,
				     "feature %" PRIu64 " is unknown to this perf",
				     walk->vars[DATA_VAR_TAG]);
	} else if (walk->unknown & (DATA_UNKNOWN_TAIL | DATA_UNKNOWN_ATTR)) {
		data_reader__problem(reader, UNKNOWN_FIELDS, record->offset,
				     "this %s record holds more than this perf knows", name);
	}
	return walk->flaw >= DATA_FLAW_OVERRUN ? -EINVAL : 0;
}

int data_verify__tracing_data(struct data_reader *reader, const struct data_record *record,
			      struct data_blob *data)
{
	struct strbuf all = STRBUF_INIT;
	const void *piece;
	ssize_t size;

	/* Grow with what arrives: in a pipe, nothing vouches for the stated size. */
	while ((size = data_reader__payload(reader, &piece)) > 0) {
		if (strbuf_add(&all, piece, size)) {
			size = data_reader__problem(reader, UNREADABLE, 0, "%s", strerror(ENOMEM));
			break;
		}
	}
	data->offset = record->offset + record->header.size;
	data->bytes = strbuf_detach(&all, &data->size);
	return size ?: verify_feature(reader, HEADER_TRACING_DATA, data);
}
