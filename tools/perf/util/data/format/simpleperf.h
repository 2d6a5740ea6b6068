/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the records and features of Android's simpleperf mean to perf.
 * layout-simpleperf.h has their layouts.
 *
 * simpleperf puts its tracing data, and some IDs of its events, among the records,
 * where perf has them in the header. So the reader first shows all records of such a
 * file to a scan, and the native stage calls simpleperf__describe().
 */
#ifndef __PERF_DATA_FORMAT_SIMPLEPERF_H
#define __PERF_DATA_FORMAT_SIMPLEPERF_H

#include "record.h"
#include "util/strbuf.h"

/* Which record the SPLIT records that are passing are the pieces of */
enum simpleperf_split {
	SIMPLEPERF_SPLIT_NONE,
	SIMPLEPERF_SPLIT_TRACING_DATA,
	SIMPLEPERF_SPLIT_OTHER,
};

/* An entry of an EVENT_ID record: from there on, @id belongs to the event at index @event. */
struct simpleperf_id {
	u64	event;
	u64	id;
};

struct simpleperf_scan {
	struct data_recording	*recording;
	enum simpleperf_split	split;
	/* The record of the tracing data, as it was before any split */
	struct strbuf		whole;
	int			err;
};

/* Return whether only simpleperf writes a record with @header. */
bool simpleperf__wrote_record(const struct perf_event_header *header);

/* Return whether the features of the file @recording are simpleperf's. */
bool simpleperf__wrote_features(const struct data_recording *recording);

/*
 * Return whether @record is simpleperf's tracing data, or a piece of it. Ask about
 * each record in turn, with a @split that starts as SIMPLEPERF_SPLIT_NONE.
 */
bool simpleperf__holds_tracing_data(enum simpleperf_split *split, const struct data_record *record,
				    const struct data_recording *recording);

/* Start a scan that completes @recording. */
void simpleperf_scan__init(struct simpleperf_scan *scan, struct data_recording *recording);

/* Look at the next @record. Returns whether its payload is wanted too. */
bool simpleperf_scan__record(struct simpleperf_scan *scan, const struct data_record *record);

/* Take the next piece of a payload that is wanted. */
void simpleperf_scan__payload(struct simpleperf_scan *scan, const void *bytes, size_t size);

/* End @scan, and free what it holds. Returns 0, or -ENOMEM if any step lacked memory. */
int simpleperf_scan__finish(struct simpleperf_scan *scan);

/* Return whether the EVENT_ID @record has an entry @index, and store that in @entry. */
bool simpleperf__get_id(const struct data_recording *recording, const struct data_record *record,
			size_t index, struct simpleperf_id *entry);

/* Return why the IDs of the EVENT_ID @record can't go to the events that it names, or NULL. */
const char *simpleperf__check_ids(const struct data_recording *recording,
				  const struct data_record *record);

/*
 * Return whether @record, whose size is not a multiple of 8, is a sample whose user
 * stack an older simpleperf has cut to the bytes in use.
 */
bool simpleperf__has_cut_stack(const struct data_recording *recording,
			       const struct data_record *record);

/* Pad such a @sample, which is valid and in host order, in place. Any other stays as it is. */
void simpleperf__pad_stack(const struct data_recording *recording, void *sample);

/*
 * Give @out, which is a copy of @in in host order, the features that perf would
 * have written: the tracing data, or else the names, and the AUX index. Returns 0
 * or -ENOMEM.
 */
int simpleperf__describe(struct data_recording *out, const struct data_recording *in);

#endif /* __PERF_DATA_FORMAT_SIMPLEPERF_H */
