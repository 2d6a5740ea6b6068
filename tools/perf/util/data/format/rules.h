/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What makes a record or a feature valid. Every command goes by these rules, so
 * all of them reach the same verdict on a recording.
 *
 * Call data_rules__init() once, and again if the recording's events are
 * replaced. Then ask about any number of records and features.
 */
#ifndef __PERF_DATA_FORMAT_RULES_H
#define __PERF_DATA_FORMAT_RULES_H

#include "record.h"
#include "walk.h"

enum data_breach {
	DATA_BREACH_NONE,
	/* The record doesn't fit its layout, or holds an impossible value. */
	DATA_BREACH_RECORD,
	/* The record belongs to an ID that no event has. */
	DATA_BREACH_OWN_ID,
	/* The record is well-formed, but tells of an ID that no event has. */
	DATA_BREACH_LISTED_ID,
	/* A record of the kernel's comes before any event has been described. */
	DATA_BREACH_NO_EVENT,
	/* The events contradict each other, so that no sample can be read. */
	DATA_BREACH_EVENTS,
	/* A feature is malformed. */
	DATA_BREACH_FEATURE,
};

struct data_rules {
	/* What was found in the last record or feature */
	struct data_walk	walk;
	/* In the last THREAD_MAP record */
	u64			nr_threads;
	/* The last feature has a string of no bytes, which older versions of perf refuse. */
	bool			has_empty_string;
	/* Why the last breach is one, as the end of a sentence */
	char			cause[160];
	/* This many events are known to agree with each other. */
	size_t			nr_agreed;
};

/* Prepare @rules for the records and features of @recording. */
void data_rules__init(struct data_rules *rules, const struct data_recording *recording);

/* Judge @record, whose header is framed and whose bytes are all there. */
enum data_breach data_rules__record(struct data_rules *rules, const struct data_record *record);

/* Judge the @size bytes at @bytes as the contents of @feature. */
enum data_breach data_rules__feature(struct data_rules *rules, u64 feature, const void *bytes,
				     size_t size);

/* Return how many bytes at the start of the build-ID @table are valid entries. */
size_t data_rules__intact_build_ids(struct data_rules *rules, const struct data_blob *table);

#endif /* __PERF_DATA_FORMAT_RULES_H */
