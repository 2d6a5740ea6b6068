// SPDX-License-Identifier: GPL-2.0
#include "verify.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/strbuf.h"

/* This is asked of a feature that breaks a rule. */
static bool is_left_out(const struct data_reader *reader, const struct data_rules *rules)
{
	return rules->walk.flaw || !reader->shows_any_value;
}

static void report_feature(struct data_reader *reader, const struct data_rules *rules, u64 feature,
			   u64 offset, enum data_breach breach)
{
	const char *name = data_layout__feature_name(feature);

	if (breach && is_left_out(reader, rules))
		data_reader__problem(reader, BAD_FEATURE, offset,
				     "feature %s is left out by readers: %s", name, rules->cause);
	else if (!name)
		data_reader__problem(reader, UNKNOWN_FEATURE, offset,
				     "feature %" PRIu64 " is unknown to this perf", feature);
	else if (rules->walk.unknown & DATA_UNKNOWN_TAIL)
		data_reader__problem(reader, UNKNOWN_FIELDS, offset,
				     "feature %s holds more than this perf knows", name);
}

static enum data_breach verify_feature(struct data_reader *reader, struct data_rules *rules,
				       int feature, const struct data_blob *blob)
{
	enum data_breach breach = data_rules__feature(rules, feature, blob->bytes, blob->size);

	report_feature(reader, rules, feature, blob->offset, breach);
	return breach;
}

static void leave_out(struct data_recording *recording, struct data_rules *rules, int feature)
{
	struct data_blob *blob = &recording->features[feature];

	/* Each ID that is kept saves a binary from being mistaken for another. */
	blob->size = feature == HEADER_BUILD_ID ? data_rules__intact_build_ids(rules, blob) : 0;
	if (!blob->size)
		data_recording__clear_feature(recording, feature);
}

static void verify_event(struct data_reader *reader, size_t index)
{
	const struct data_event *event = reader->recording.events[index];
	const struct data_blob *attr = &event->recorded;
	struct data_walk walk;
	int err;

	data_walk__init(&walk, NULL, reader->recording.foreign, NULL);
	err = data_walk__attr(&walk, attr->bytes, attr->size);

	if (event->attr.size > attr->size ||
	    (event->attr.size && event->attr.size < PERF_ATTR_SIZE_VER0) || err)
		data_reader__problem(reader, BAD_ATTR, attr->offset,
				     "event %zu: the attr does not fit: it has %zu bytes and claims %u",
				     index, attr->size, event->attr.size);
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

void data_verify__sections(struct data_reader *reader, bool leaves_out)
{
	struct data_recording *recording = &reader->recording;
	struct data_blob *tracing = &recording->tracing_data_in_records;
	struct data_rules rules;

	if (overlap(&recording->header.attrs, &recording->header.data))
		data_reader__problem(reader, BAD_HEADER, offsetof(struct perf_file_header, data),
				     "the data overlaps the attrs");

	for (size_t i = 0; i < recording->nr_events; i++)
		verify_event(reader, i);

	data_rules__init(&rules, recording);
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		const struct data_blob *blob = &recording->features[feature];

		if (blob->bytes && verify_feature(reader, &rules, feature, blob) && leaves_out)
			leave_out(recording, &rules, feature);
	}
	if (tracing->size && verify_feature(reader, &rules, HEADER_TRACING_DATA, tracing) &&
	    leaves_out)
		tracing->size = 0;
}

void data_verify__report(struct data_reader *reader, const struct data_rules *rules,
			 const struct data_record *record, enum data_breach breach)
{
	const struct perf_event_header *header = &record->header;
	const char *name = data_layout__record_name(header->type);
	unsigned int unknown = rules->walk.unknown;

	if (!name)
		name = "UNKNOWN";

	if (breach == DATA_BREACH_EVENTS)
		data_reader__problem(reader, BAD_ATTR, record->offset,
				     "no sample can be read: %s", rules->cause);
	else if (breach == DATA_BREACH_RECORD || breach == DATA_BREACH_NO_EVENT)
		data_reader__problem(reader, BAD_RECORD, record->offset,
				     "%s (%u) record of %u bytes is malformed: %s",
				     name, header->type, header->size, rules->cause);
	else if (breach == DATA_BREACH_OWN_ID || breach == DATA_BREACH_LISTED_ID)
		data_reader__problem(reader, UNKNOWN_ID, record->offset,
				     "%s (%u) record of %u bytes: %s",
				     name, header->type, header->size, rules->cause);
	else if (header->type == PERF_RECORD_HEADER_FEATURE)
		report_feature(reader, rules, rules->walk.vars[DATA_VAR_TAG], record->offset,
			       breach);
	else if (unknown & DATA_UNKNOWN_RECORD)
		data_reader__problem(reader, UNKNOWN_RECORD, record->offset,
				     "record type %u is unknown to this perf", header->type);
	else if (unknown & (DATA_UNKNOWN_TAIL | DATA_UNKNOWN_ATTR | DATA_UNKNOWN_REGS_ABI))
		data_reader__problem(reader, UNKNOWN_FIELDS, record->offset,
				     "this %s record holds more than this perf knows", name);
}

int data_verify__end(struct data_reader *reader)
{
	if (!data_recording__lacks_events(&reader->recording))
		return 0;
	return data_reader__problem(reader, TRUNCATED, reader->input.end_offset,
				    "ends before it describes any event");
}

int data_verify__tracing_data(struct data_reader *reader, const struct data_record *record,
			      struct data_blob *data)
{
	struct strbuf all = STRBUF_INIT;
	struct data_rules rules;
	const void *piece;
	ssize_t size;

	/* Grow with what arrives: in a pipe, nothing vouches for the stated size. */
	while ((size = data_reader__payload(reader, &piece)) > 0) {
		if (strbuf_add(&all, piece, size)) {
			size = data_problems__unreadable(reader->problems, reader->input.path,
							 -ENOMEM);
			break;
		}
	}
	data->offset = record->offset + record->header.size;
	data->bytes = strbuf_detach(&all, &data->size);
	if (size)
		return size;

	data_rules__init(&rules, &reader->recording);
	return verify_feature(reader, &rules, HEADER_TRACING_DATA, data) &&
	       is_left_out(reader, &rules);
}
