/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which binaries the samples hit, without sorting the samples.
 *
 * At the end of a round, perf sorts and delivers the records that are no later
 * than the latest one of the round before. This sorts only the few records that
 * change mappings, and applies them. It then tests each sample of that time
 * against what its process had mapped at the sample's moment.
 *
 * Call inject_hits__init(), pass every record to inject_hits__record() or
 * inject_hits__samples() in the order of the input, and then call
 * inject_hits__finish() and inject_hits__exit(). Each hit is reported through
 * inject_ids__hit().
 */
#ifndef __PERF_DATA_BUILD_IDS_HITS_H
#define __PERF_DATA_BUILD_IDS_HITS_H

#include "backlog.h"
#include "space.h"

struct data_sample;
struct inject_change;
struct inject_mapping;
struct inject_processes;

struct inject_hits {
	struct inject_ids	*ids;
	struct inject_space	kernel;
	struct inject_processes	*processes;

	/* What waits for the end of a round */
	struct inject_change	*changes;
	size_t			nr_changes;
	size_t			max_changes;
	struct inject_backlog	this_round;
	struct inject_backlog	last_round;

	u64			nr_flushes;
	u64			nr_changes_ever;
	/* The earliest time of a sample in @this_round */
	u64			min_time;
	/* The latest time of any record so far */
	u64			max_time;
	/* The next flush delivers the records up to this time. */
	u64			flush_time;
	/* The last flush delivered the records up to this time. */
	u64			flushed_time;
};

/* Prepare @hits to report to @ids. Returns 0, or -ENOMEM after a message. */
int inject_hits__init(struct inject_hits *hits, struct inject_ids *ids);

/* Free all that @hits holds, even if inject_hits__init() failed. */
void inject_hits__exit(struct inject_hits *hits);

/*
 * Take note of @record. Call this before the record is written, so that an ID
 * precedes the samples that need it. @mapping describes an MMAP or MMAP2 record,
 * and is NULL for any other. Returns 0, or a negative errno after a message.
 */
int inject_hits__record(struct inject_hits *hits, const void *record,
			const struct inject_mapping *mapping);

/* Take note of @nr samples. Returns 0, or a negative errno after a message. */
int inject_hits__samples(struct inject_hits *hits, const struct data_sample *samples, size_t nr);

/* Test the samples that still wait. Returns 0, or a negative errno after a message. */
int inject_hits__finish(struct inject_hits *hits);

#endif /* __PERF_DATA_BUILD_IDS_HITS_H */
