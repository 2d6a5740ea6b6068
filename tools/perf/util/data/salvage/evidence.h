/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The evidence for whether some bytes are a record as it was written. The format has no
 * checksums, so it consists of the rules, and of what is usual among the recording's
 * own intact records.
 *
 * In the survey, pass each record to data_evidence__judge() and the intact ones to
 * data_evidence__learn(). Then set is_complete, and judge them all again.
 */
#ifndef __PERF_DATA_SALVAGE_EVIDENCE_H
#define __PERF_DATA_SALVAGE_EVIDENCE_H

#include "util/data/format/rules.h"

enum data_fit {
	DATA_FIT_NONE,
	/* A newer perf or kernel may have written it. */
	DATA_FIT_POSSIBLE,
	DATA_FIT_EXACT,
};

struct data_evidence {
	/* The caller sets this once the survey is over. Nothing more is learned. */
	bool			is_complete;
	/* Why the last record was refused */
	char			cause[224];
	/* Its walk is that of the record that was last judged. */
	struct data_rules	rules;

	/* The rest is what the survey has learned. These are the times of the samples. */
	u64			first_time;
	u64			last_time;
	u64			previous_time;
	/* This many samples have the ID of an event, and this many don't. */
	u64			nr_listed_ids;
	u64			nr_stray_ids;
	/* This maps an event and a number of zeros to the way in which such samples end. */
	struct hashmap		endings;
	/* An AUXTRACE_INFO record is intact. */
	bool			has_aux_info;
};

/* Start with no evidence about the records of @recording. */
void data_evidence__init(struct data_evidence *evidence, const struct data_recording *recording);

/* Free what @evidence has learned. */
void data_evidence__exit(struct data_evidence *evidence);

/* Return the header at @bytes, which are in the recording's byte order. */
static inline struct perf_event_header data_evidence__header(const struct data_evidence *evidence,
							     const void *bytes)
{
	return data_header__read(bytes, evidence->rules.walk.foreign);
}

/* Return how well @record fits. It has a framed header, and all of its bytes. */
enum data_fit data_evidence__judge(struct data_evidence *evidence,
				   const struct data_record *record);

/* Count the record that was last judged among the intact ones. Returns 0 or -ENOMEM. */
int data_evidence__learn(struct data_evidence *evidence, const struct data_record *record);

/*
 * @record fits its layout, but the 4 bytes that follow it, @damage, start no
 * record. Return whether that damage began inside it.
 */
bool data_evidence__is_touched(struct data_evidence *evidence, const struct data_record *record,
			       const u8 *damage);

/* Return whether @record spans the start of another, as it may if its size is damaged. */
bool data_evidence__is_overgrown(struct data_evidence *evidence, const struct data_record *record);

#endif /* __PERF_DATA_SALVAGE_EVIDENCE_H */
